"""What a word adds to a hypothesis' score, by the n-gram models and the dictionary."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from efir.folding import AS_CYRILLIC
from efir.knowledge.dictionary import begins_word, is_word
from efir.knowledge.ngrams import NUMBER, NGrams, shipped

OWN_SHARE = 0.5  # of a user's model, beside the shipped one
LEAST_CHANCE = 2e-9  # of a word that no model has seen
_CYRILLIC = re.compile("[а-яіїєґ]")


class Signs(NamedTuple):
    """What is known of a word, or the weight of each such sign."""

    log_chance: float = 0.0
    word: float = 0.0
    letters: float = 0.0  # the recognizer charges for each letter too, by a language model of its own
    unlisted: float = 0.0  # in the dictionary and in the user's text
    unlisted_letters: float = 0.0
    attested: float = 0.0  # unlisted, but the shipped model has it
    is_jot: float = 0.0  # the recognizer writes і for most of the й that were said


# In natural logarithms, beside the recognizer's own. From training/decoding/tune.py.
WEIGHTS = Signs(0.3, 0.08, 0.56, -0.06, 0.0, 1.8, 1.3)


class Scorer:
    """For Ukrainian or Russian, with the model that a user made, if there is one."""

    def __init__(self, language: str, own: NGrams | None, weights: Signs = WEIGHTS) -> None:
        self.language, self._general, self._own, self._weights = language, shipped(language), own, weights
        self._models = [(1 - OWN_SHARE, self._general), (OWN_SHARE, own)] if own else [(1.0, self._general)]
        self._key = lru_cache(50_000)(partial(_key, language))
        self.word = lru_cache(50_000)(lambda word, context: self._weighed(self.signs(word, context)))
        self.lookahead = lru_cache(50_000)(self._lookahead)

    def is_listed(self, word: str) -> bool:
        word = self._key(word)
        return word == NUMBER or is_word(word, self.language) or bool(self._own and word in self._own)

    def signs(self, word: str, context: Sequence[str]) -> Signs:
        word, context = self._key(word), [self._key(earlier) for earlier in context]
        chance = sum(share * model.chance(word, context, LEAST_CHANCE) for share, model in self._models)
        return _signs(word, chance, self.is_listed(word), word in self._general)

    def _lookahead(self, letters: str) -> float:
        """About the best that a word which begins so can get."""
        letters = self._key(letters)
        chance = sum(share * model.chance_of_prefix(letters) for share, model in self._models)
        is_listed = chance > LEAST_CHANCE or begins_word(letters, self.language)
        return self._weighed(_signs(letters, max(chance, LEAST_CHANCE), is_listed, False))

    def _weighed(self, signs: Signs) -> float:
        return sum(weight * sign for weight, sign in zip(self._weights, signs, strict=True))


def _signs(word: str, chance: float, is_listed: bool, is_attested: bool) -> Signs:
    if is_listed:
        return Signs(math.log(chance), 1, len(word), is_jot=word == "й")
    return Signs(math.log(chance), 1, 0, 1, len(word), is_attested)


def _key(language: str, word: str) -> str:
    """The recognizer's unknown sign comes as an apostrophe; in Russian it is ё, which the models have as е."""
    if any(map(str.isdigit, word)):
        return NUMBER
    word = word.replace("'", "е") if language == "ru" else word.strip("'")
    return word.translate(AS_CYRILLIC) if _CYRILLIC.search(word) else word

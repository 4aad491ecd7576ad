"""All that steers the decoder's search: a scorer for each language, and the lexicon's terms that may be near."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from efir.knowledge import Knowledge
from efir.knowledge.dictionary import LANGUAGES, homophone
from efir.knowledge.lexicon import Lexicon, Reading, is_ordinary
from efir.knowledge.ngrams import ORDER, NGrams
from efir.knowledge.scoring import WEIGHTS, Scorer, Signs

# A term's score, in natural logarithms. Chosen on the dev sets, with their own names and with 5,000 others.
TERM_WORD, TERM_LETTER = 2.0, 0.9
INFLECTED = 2.0  # less for a form other than the typed one
ORDINARY_GAIN = 1.5  # at most, where the form is also an ordinary word
CROWDING = 1.6  # less for each unit of the lexicon's crowding

Languages = Callable[[Sequence[str]], list[str]]  # of each of a turn's words


class Prefix(NamedTuple):
    """The start of a text."""

    words: tuple[str, ...]
    letters: str = ""  # of the word that is not finished
    settled: float = 0.0  # the score of the words
    score: float = 0.0  # and with it, of the best that the letters can lead to


class Boost(NamedTuple):
    """One reading's scores, by the key of a word or of its first letters."""

    key: Callable[[str], str]
    words: dict[str, float]
    prefixes: dict[str, float]
    endings: dict[str, set[str]]


class Guide:
    """Several threads may share one."""

    def __init__(self, knowledge: Knowledge, languages: Languages, weights: Signs = WEIGHTS) -> None:
        self._knowledge, self.languages, self._weights = knowledge, languages, weights
        self.lexicon = Lexicon(knowledge.terms)
        self._boost = lru_cache(5_000)(self._boost_of)
        self._scorers: dict[str, Scorer] = {}
        self._lock = Lock()

    def prepare(self, language: str) -> None:
        if scorer := self.scorer(language):
            scorer.is_listed("")
            if self.lexicon:
                self.lexicon.candidates([""])
                self.lexicon.match([""], language)

    def scorer(self, language: str) -> Scorer | None:
        """Other languages than Ukrainian and Russian have none."""
        with self._lock:
            if language in LANGUAGES and language not in self._scorers:
                packed = self._knowledge.language_models.get(language)
                self._scorers[language] = Scorer(language, NGrams.from_bytes(packed) if packed else None, self._weights)
        return self._scorers.get(language)

    def fusion(self, language: str, readings: Iterable[Reading], own: Iterable[str], foreign: Iterable[str]) -> Fusion:
        """For a stretch whose greedy words are `own` in this language, and `foreign` in others."""
        homophones = {word: other for word in own if (other := homophone(word, language))}
        boosts = [self._boost(reading, language) for reading in dict.fromkeys(readings)]
        return Fusion(self.scorer(language), [boost for boost in boosts if boost.words], set(foreign), homophones)

    def _boost_of(self, reading: Reading, language: str) -> Boost:
        """All forms of a word earn the same, or a following і or у would pay to be taken for its ending."""
        boost = Boost(reading.key, {}, {}, {})
        crowding = CROWDING * self.lexicon.crowding
        for forms in reading.forms(language):
            score = TERM_WORD + TERM_LETTER * len(forms[0]) - crowding
            for form in reversed(forms):
                boost.words[reading.key(form)] = score - INFLECTED * (form != forms[0])
                for length in range(len(form) + 1):
                    key = reading.key(form[:length])
                    boost.prefixes[key] = min(score, TERM_LETTER * length - crowding)
                    boost.endings.setdefault(key, set()).add(form[length:])
        return boost


class Fusion:
    """Scores the texts of one stretch. Its `foreign` words, of another language, are not held against the models.

    A greedy word counts as its homophone in the dictionary, or мароканських would lose to американських.
    """

    def __init__(
        self, scorer: Scorer | None, boosts: Sequence[Boost], foreign: set[str], homophones: Mapping[str, str]
    ) -> None:
        self._homophones = homophones
        self.scorer, self.foreign, self._boosts = scorer, foreign, boosts
        self._words: dict[tuple[str, tuple[str, ...]], float] = {}
        self._lookaheads: dict[str, float] = {}

    def extended(self, prefix: Prefix, letters: str) -> Prefix:
        """A space among the letters ends a word."""
        words, settled = prefix.words, prefix.settled
        *ended, rest = (prefix.letters + letters).split(" ")
        for word in filter(None, ended):
            if (key := (word, words[1 - ORDER :])) not in self._words:
                self._words[key] = self._word(*key)
            settled += self._words[key]
            words += (word,)
        if rest not in self._lookaheads:
            self._lookaheads[rest] = self._lookahead(rest) if rest else 0.0
        return Prefix(words, rest, settled, settled + self._lookaheads[rest])

    def is_listed(self, word: str) -> bool:
        is_term = any(boost.key(word) in boost.words for boost in self._boosts)
        return is_term or word in self.foreign or not self.scorer or self.scorer.is_listed(word)

    def term_endings(self, letters: str) -> list[str]:
        """How each form of a term that begins like the letters goes on."""
        return [ending for boost in self._boosts for ending in boost.endings.get(boost.key(letters), ())]

    def _word(self, word: str, context: tuple[str, ...]) -> float:
        spelling = self._homophones.get(word, word)
        score = self.scorer.word(spelling, context) if self.scorer and word not in self.foreign else 0.0
        boosted = max((boost.words.get(boost.key(word), score) for boost in self._boosts), default=score)
        if boosted > score and is_ordinary(word, self.scorer.language if self.scorer else "en"):
            return min(boosted, score + ORDINARY_GAIN)
        return max(boosted, score)

    def _lookahead(self, letters: str) -> float:
        scores = [
            self.scorer.lookahead(letters) if self.scorer else 0.0,
            *(0.0 for word in self.foreign if word.startswith(letters)),
        ]
        scores += [self._word(word, ()) for word in self._homophones if word.startswith(letters)]
        return float(max(scores + [boost.prefixes.get(boost.key(letters), scores[0]) for boost in self._boosts]))

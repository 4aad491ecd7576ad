"""Lexicons for measuring the boost: a text's own names, and unrelated ones."""

import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from efir.folding import aligned, folded_words
from efir.knowledge import Term
from efir.knowledge.dictionary import headwords
from efir.knowledge.terms import typed_term
from training.corpus import documents

_NAME = r"[A-ZА-ЯІЇЄҐ][\w'’]+(?:-[\w'’]+)*"
_INNER_NAMES = re.compile(rf"(?<=[\w,] )(?:{_NAME} ){{0,2}}{_NAME}")


def names_in(texts: Iterable[str]) -> list[str]:
    """Capitalised words and runs of them inside sentences, as they stand."""
    return list(dict.fromkeys(name for text in texts for name in _INNER_NAMES.findall(text)))


def as_terms(names: Iterable[str]) -> list[Term]:
    """As a user would type them: a lone word in its dictionary form."""
    heads = ((name, headwords(name.lower(), "uk") or [name.lower()]) for name in names)
    return [typed_term(name if name.lower() in own else own[0].capitalize()) for name, own in heads]


def unrelated_terms(data: Path, texts: Iterable[str], count: int = 5_000) -> list[Term]:
    """Names from other texts, none of which begins like a capitalised word of these."""
    taken = {word[:4] for text in texts for name in re.findall(_NAME, text) for word in folded_words(name)}
    sources = ("uk-gec", "uk-ntrex", "uk-rada", "uk-speeches", "uk-brown")
    names = names_in(text for source in sources for text in documents(data, source, "train"))
    names = [name for name in names if not any(word[:4] in taken for word in folded_words(name))]
    random.Random(0).shuffle(names)
    return list(dict.fromkeys(as_terms(names[: 2 * count])))[:count]


def name_errors(said: Sequence[str], heard: Sequence[str], names: Iterable[str]) -> int:
    wanted = {word for name in names for word in folded_words(name)}
    pairs = (
        (said[at], None if other is None else heard[other]) for at, other in aligned(said, heard) if at is not None
    )
    return sum(word in wanted and word != found for word, found in pairs)

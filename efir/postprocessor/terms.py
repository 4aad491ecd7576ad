"""Writes the lexicon's terms with their own spelling and case."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, takewhile

from efir.folding import folded_words
from efir.knowledge.dictionary import LANGUAGES
from efir.knowledge.lexicon import Lexicon, Match, is_ordinary
from efir.knowledge.terms import MOST_WORDS
from efir.transcript import Turn, Word, merged

LONGEST_PAUSE_MS = 1_000  # inside a term
_EDGES = re.compile(r"(\W*).*?(\W*)")


def with_terms(run: Turn, lexicon: Lexicon) -> Iterator[tuple[Sequence[Word], bool]]:
    """The run's words in pieces, and whether each piece is a term."""
    words, done, index = run.words, 0, 0
    while lexicon and index < len(words):
        if match := term_at(words[index : index + MOST_WORDS], lexicon, run.language):
            yield words[done:index], False
            starts_sentence = index == 0 or words[index - 1].ends_sentence
            done = index + match.length
            yield _written(words[index:done], match.text, starts_sentence), True
        index = max(index + 1, done)
    yield words[done:], False


def term_at(words: Sequence[Word], lexicon: Lexicon, around: str) -> Match | None:
    """`around` is the language of the speech, which a name in Latin letters does not share."""
    language = words[0].language if words[0].language in LANGUAGES else around

    def goes_on(pair: tuple[Word, Word]) -> bool:
        """A mark between ordinary words is meant. In a name that the punctuator does not know, it is a slip."""
        is_marked = not pair[0].text[-1].isalnum() and all(is_ordinary(word.spoken, language) for word in pair)
        return not is_marked and pair[1].start_ms - pair[0].end_ms <= LONGEST_PAUSE_MS

    following = (word for _, word in takewhile(goes_on, pairwise(words)))
    return lexicon.match([_folded(word.text) for word in (words[0], *following)], language)


@lru_cache(maxsize=1_000)
def _folded(text: str) -> str:
    return " ".join(folded_words(text))


def _written(heard: Sequence[Word], text: str, starts_sentence: bool) -> list[Word]:
    lead, trail = (_EDGES.fullmatch(word.text)[side] for side, word in ((1, heard[0]), (2, heard[-1])))  # type: ignore[index]
    if "«" in text or '"' in text:
        lead, trail = lead.replace("«", ""), trail.replace("»", "")
    if not text[-1].isalnum():  # Yahoo!, Inc., Дія+
        trail = trail.removeprefix(text[-1])
    if starts_sentence and text.islower():
        text = text[0].upper() + text[1:]
    inner = "".join(word.text for word in heard)
    # A quotation mark that stood inside the term still has its partner outside.
    lead += "«" * (inner.count("«") - inner.count("»") - (lead + trail).count("«") + (lead + trail).count("»") > 0)
    trail = (
        "»" * (inner.count("»") - inner.count("«") - (lead + trail).count("»") + (lead + trail).count("«") > 0) + trail
    )
    parts = re.split(r" (?=\S*\w)", text)
    if len(parts) != len(heard):
        return [merged(heard, lead + text + trail)]
    parts[0] = lead + parts[0]
    parts[-1] += trail
    return [replace(word, text=part) for word, part in zip(heard, parts, strict=True)]

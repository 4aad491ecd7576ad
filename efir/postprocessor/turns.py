"""Mends each decoded stretch of words, then joins the stretches into turns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from efir.postprocessor.language import main_language, word_languages
from efir.postprocessor.spelling import repaired, spoken_form
from efir.transcript import Turn, Word

PARAGRAPH_PAUSE_MS = 2_000
PARAGRAPH_MS = 45_000  # a longer turn ends at its next cut, so that a lecture is not one paragraph


def postprocess(stretches: Iterable[Sequence[Word]], expected_language: str | None) -> tuple[Turn, ...]:
    groups: list[list[Word]] = []
    for stretch in stretches:
        if words := _mended(stretch, expected_language):
            if not groups or not _continues(groups[-1], words):
                groups.append([])
            groups[-1] += words
    return tuple(Turn("S1", _language(words), tuple(words)) for words in groups)


def _mended(words: Sequence[Word], expected_language: str | None) -> list[Word]:
    mended = []
    for word, language in zip(words, word_languages([word.text for word in words], expected_language), strict=True):
        text = repaired(word.text, language)
        if spoken := spoken_form(text):
            mended.append(replace(word, text=text, spoken=spoken, language=language))
    return mended


def _continues(turn: Sequence[Word], words: Sequence[Word]) -> bool:
    return (
        words[0].start_ms - turn[-1].end_ms < PARAGRAPH_PAUSE_MS
        and turn[-1].end_ms - turn[0].start_ms < PARAGRAPH_MS
        and _language(turn) == _language(words)
    )


def _language(words: Sequence[Word]) -> str:
    return main_language(word.language for word in words)

"""Mends each decoded stretch of words, then joins the stretches into turns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise

from efir.postprocessor.language import main_language, word_languages
from efir.postprocessor.spelling import repaired, spoken_form
from efir.transcript import Turn, Word

PARAGRAPH_PAUSE_MS = 2_000
PARAGRAPH_MS = 45_000  # a longer turn ends at its next cut, so that a lecture is not one paragraph


def postprocess(stretches: Iterable[Turn]) -> tuple[Turn, ...]:
    """A stretch comes with the language to expect of it."""
    turns: list[Turn] = []
    for stretch in stretches:
        for language, words in _by_language(_mended(stretch.words, stretch.language)):
            turn = Turn(stretch.speaker, language, words)
            if turns and _continues(turns[-1], turn):
                turn = replace(turn, words=turns.pop().words + words)
            turns.append(turn)
    return tuple(turn for _, run in groupby(turns, key=lambda turn: turn.speaker) for turn in _as_sentences(list(run)))


def _as_sentences(turns: list[Turn]) -> list[Turn]:
    """One speaker's turns in a row, from a capital to a closing mark: the recognizer heard them among other words."""
    first, *rest = turns[0].words
    if first.text[1:] == first.text[1:].lower():  # not iPhone
        turns[0] = replace(turns[0], words=(replace(first, text=first.text[0].upper() + first.text[1:]), *rest))
    *rest, last = turns[-1].words
    if not last.ends_sentence:
        turns[-1] = replace(turns[-1], words=(*rest, replace(last, text=last.text.rstrip(",:; —") + ".")))
    return turns


def _mended(words: Sequence[Word], expected_language: str | None) -> list[Word]:
    mended = []
    for word, language in zip(words, word_languages([word.text for word in words], expected_language), strict=True):
        text = repaired(word.text, language)
        if spoken := spoken_form(text):
            mended.append(replace(word, text=text, spoken=spoken, language=language))
    return mended


def _by_language(words: Sequence[Word]) -> Iterator[tuple[str, tuple[Word, ...]]]:
    """Runs of sentences in one language. A word or a name in another one stays inside its sentence."""
    ends = [index for index, word in enumerate(words, 1) if word.ends_sentence or index == len(words)]
    sentences = (words[first:stop] for first, stop in pairwise([0, *ends]))
    for language, run in groupby(sentences, key=lambda sentence: main_language(word.language for word in sentence)):
        yield language, tuple(chain.from_iterable(run))


def _continues(turn: Turn, following: Turn) -> bool:
    return (
        (turn.speaker, turn.language) == (following.speaker, following.language)
        and following.start_ms - turn.end_ms < PARAGRAPH_PAUSE_MS
        and turn.end_ms - turn.start_ms < PARAGRAPH_MS
    )

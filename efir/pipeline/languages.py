"""Finds where a speaker changes language in mid-turn.

Given two languages at once, the recognizer rewrites one as the other, and is unsure of the result. So an unsure
phrase is heard again, alone, leaning toward another language.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from efir.audio import crop
from efir.pipeline.chunks import Chunk
from efir.postprocessor.language import ukrainian_odds, word_languages
from efir.recognizer.protocol import Recognizer
from efir.settings import MAIN_LANGUAGES
from efir.transcript import Span, Word, main_language, mean_confidence

PHRASE_PAUSE_MS = 250
# Chosen on phrases of the two languages spliced together, against Ukrainian alone in noise.
UNSURE = (0.85, 0.5)  # the mean confidence under which a phrase is tried in one other language, and in a second
SWITCH_GAIN = 0.5  # by which the other language must be likelier, as a natural logarithm
SWITCH_CONFIDENCE = 0.8  # and how sure of it the recognizer must be: in noise, one poor hearing often beats another
# A phrase is plain if so many of its words, and such a share, are this sure and this typical of its language.
PLAIN_WORDS, PLAIN_SHARE, PLAIN_CONFIDENCE, PLAIN_ODDS = 2, 0.3, 0.9, 3.0
KEPT_LETTERS = 0.7  # a shorter hearing is likelier only because it dropped words

REPLY_MS = 3_000  # a turn no longer than this gives the recognizer too little to go by
SETTLED_WORDS = 20  # heard with this many in its own language, it has not drifted
REPLY_MARGIN_MS = 500


class Reply(NamedTuple):
    """A short turn's audio, kept until its speaker's usual language is known."""

    start_ms: int
    samples: NDArray[np.float16]
    turn: Span  # counted from `start_ms`

    @classmethod
    def from_chunk(cls, chunk: Chunk, turn: Span) -> Reply:
        kept = Span(max(turn.start_ms - REPLY_MARGIN_MS, 0), turn.end_ms + REPLY_MARGIN_MS)
        samples = crop(chunk.samples, kept).astype(np.float16)
        return cls(chunk.start_ms + kept.start_ms, samples, turn.shifted(-kept.start_ms))


def may_have_drifted(words: Sequence[Word], turn: Span, heard_with: Sequence[Word]) -> bool:
    if not words or turn.duration_ms > REPLY_MS:
        return False
    return len(heard_with) < SETTLED_WORDS or language_of(words) != language_of(heard_with)


def with_switches(words: Sequence[Word], turn: Span, prepared: Any, recognizer: Recognizer[Any, Any]) -> list[Word]:
    phrases = list(_phrases(words, turn))
    heard = {at: phrase for at, (_, phrase) in enumerate(phrases)}
    unsure = [at for at, phrase in heard.items() if _tries(phrase)]
    plain = [at for at in unsure if _is_plain(heard[at])]
    rewritten: set[int] = set()
    # Where one phrase proves to have been rewritten, those that look plain may have been too.
    for group in ([at for at in unsure if at not in plain], plain):
        switched = {at: again for at in group if (again := _switched(*phrases[at], prepared, recognizer))}
        if not switched:
            break
        heard |= switched
        rewritten.update(switched)
    # A pause may have parted a rewritten sentence from its beginning or its end, which came out sure.
    for before, after in pairwise(range(len(phrases))):
        if (before in rewritten) != (after in rewritten) and not phrases[before][1][-1].ends_sentence:
            rest, other = (after, before) if before in rewritten else (before, after)
            language = language_of(heard[other])
            (again,) = recognizer.decode([recognizer.encode(prepared, [phrases[rest][0]], language)])
            if gain(heard[rest], again) > 0 and language_of(again) == language:
                heard[rest] = again
    return [word for phrase in heard.values() for word in phrase]


def _tries(phrase: Sequence[Word]) -> int:
    # A word or two alone are often a name, which is unsure in any language.
    return sum(mean_confidence(phrase) < unsure for unsure in (UNSURE[1:] if len(phrase) < 3 else UNSURE))


def _switched(span: Span, phrase: Sequence[Word], prepared: Any, recognizer: Recognizer[Any, Any]) -> list[Word] | None:
    """The phrase in another language, if that is the better hearing."""
    language = language_of(phrase)

    def is_switch(again: list[Word]) -> bool:
        is_better = gain(phrase, again) > SWITCH_GAIN and mean_confidence(again) >= SWITCH_CONFIDENCE
        return is_better and language_of(again) != language

    for other in [other for other in MAIN_LANGUAGES if other != language][: _tries(phrase)]:
        (again,) = recognizer.decode([recognizer.encode(prepared, [span], other)], is_switch)
        if is_switch(again):
            return again
    return None


def _is_plain(phrase: Sequence[Word]) -> bool:
    """Speech that was rewritten from another language seldom gives sure words that only this one has."""
    sign = {"uk": 1, "ru": -1}.get(language_of(phrase), 0)
    own = [
        word
        for word in phrase
        if word.confidence >= PLAIN_CONFIDENCE and sign * ukrainian_odds(word.text) >= PLAIN_ODDS
    ]
    return len(own) >= PLAIN_WORDS and len(own) >= PLAIN_SHARE * len(phrase)


def language_of(words: Sequence[Word], expected: str | None = None) -> str:
    return main_language(word_languages([word.text for word in words], expected))


def gain(before: Sequence[Word], after: Sequence[Word]) -> float:
    """How much likelier it is that a second hearing is all right, as a natural logarithm."""
    if sum(len(word.text) for word in after) < KEPT_LETTERS * sum(len(word.text) for word in before):
        return -math.inf
    old, new = (sum(math.log(max(word.confidence, 0.01)) for word in words) for words in (before, after))
    return new - old


def _phrases(words: Sequence[Word], turn: Span) -> Iterator[tuple[Span, Sequence[Word]]]:
    """The words between pauses or sentence ends, with spans that cover the turn."""
    if not words:
        return
    cuts = {0: turn.start_ms}
    for index, (word, following) in enumerate(pairwise(words), 1):
        if word.ends_sentence or following.start_ms - word.end_ms >= PHRASE_PAUSE_MS:
            cuts[index] = (word.end_ms + following.start_ms) // 2
    cuts[len(words)] = turn.end_ms
    for first, stop in pairwise(cuts):
        yield Span(cuts[first], cuts[stop]), words[first:stop]

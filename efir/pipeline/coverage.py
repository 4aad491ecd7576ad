"""Holds the recognizer's words against the detected speech, both ways: none without speech, and no speech unheard."""

from collections.abc import Sequence
from itertools import pairwise, starmap
from typing import Any

from efir.audio import crop
from efir.pipeline.chunks import Chunk
from efir.pipeline.speech import FRAME_MS
from efir.postprocessor.spelling import spoken_form
from efir.recognizer.protocol import Recognizer
from efir.transcript import Span, Word, mean_confidence

CLEAR = 0.7  # the detector's probability that music and noise rarely reach
CLEAR_TURN_MS = 190  # of clear speech: about the shortest reply
CLEAR_HOLE_MS = 800  # less than this between two words is a breath or a hesitation
# Over music the recognizer invents a word or two ("Yeah.", "Ha, ha, ha."), never a confident phrase.
PHRASE_WORDS, PHRASE_CONFIDENCE = 3, 0.6
RETRIES = ((160, 10_000), (640, 4_000))  # the audio taken on each side, and the longest piece, in ms


def credible(words: Sequence[Word], chunk: Chunk, turn: Span) -> list[Word]:
    """The turn's words, or none where neither the detector nor the recognizer is sure of speech."""
    different = {spoken_form(word.text) for word in words}
    is_phrase = len(different) >= PHRASE_WORDS and mean_confidence(words) >= PHRASE_CONFIDENCE
    return list(words) if is_phrase or _clear_ms(chunk, turn) >= CLEAR_TURN_MS else []


def tightened(word: Word, chunk: Chunk) -> Word:
    """The word without the silence at its ends: after a pause, recognizers start a word early."""
    span = Span(word.start_ms, word.end_ms)
    if (peak := float(chunk.speech_in(span).max(initial=0))) < CLEAR:
        return word
    start_ms, end_ms = _trimmed(chunk, span, peak / 2)
    return word.within(Span(start_ms - FRAME_MS, end_ms))  # the detector reacts about a frame late


def holes(words: Sequence[Word], chunk: Chunk, turn: Span) -> list[Span]:
    """The stretches of clear speech in the turn that no word covers."""
    edges = [turn.start_ms, *(edge for word in words for edge in (word.start_ms, word.end_ms)), turn.end_ms]
    least_ms = CLEAR_HOLE_MS if words else CLEAR_TURN_MS
    gaps = (Span(*pair) for pair in zip(edges[::2], edges[1::2], strict=True))
    return [
        _trimmed(chunk, gap, CLEAR) for gap in gaps if gap.duration_ms >= least_ms and _clear_ms(chunk, gap) >= least_ms
    ]


def recovered(words: Sequence[Word], chunk: Chunk, turn: Span, recognizer: Recognizer[Any, Any]) -> list[Word]:
    """The words, with what each hole gives when it is decoded alone: a recognizer's lapses depend on the edges."""
    words = list(words)
    for margin_ms, longest_ms in RETRIES:
        for hole in holes(words, chunk, turn):
            free = Span(
                max((word.end_ms for word in words if word.end_ms <= hole.start_ms), default=turn.start_ms),
                min((word.start_ms for word in words if word.start_ms >= hole.end_ms), default=turn.end_ms),
            )
            cuts = chunk.pauses(hole, longest_ms)
            pieces, shares = (pairwise([span.start_ms, *cuts, span.end_ms]) for span in (hole, free))
            for (start_ms, end_ms), share in zip(pieces, starmap(Span, shares), strict=True):
                excerpt = Span(max(start_ms - margin_ms, 0), min(end_ms + margin_ms, chunk.span.end_ms))
                heard = _decoded_alone(chunk, excerpt, recognizer)
                words += [word.within(share) for word in heard if share.start_ms < word.middle_ms < share.end_ms]
            words.sort(key=lambda word: (word.start_ms, word.end_ms))
    return words


def _decoded_alone(chunk: Chunk, excerpt: Span, recognizer: Recognizer[Any, Any]) -> list[Word]:
    prepared = recognizer.preprocess(crop(chunk.samples, excerpt))
    (words,) = recognizer.decode([recognizer.encode(prepared, [Span(0, excerpt.duration_ms)])])
    return [word.shifted(excerpt.start_ms) for word in words]


def _clear_ms(chunk: Chunk, span: Span) -> int:
    return int((chunk.speech_in(span) > CLEAR).sum()) * FRAME_MS


def _trimmed(chunk: Chunk, span: Span, threshold: float) -> Span:
    times_ms = ((chunk.speech_in(span) > threshold).nonzero()[0] + span.start_ms // FRAME_MS) * FRAME_MS
    return Span(max(int(times_ms[0]), span.start_ms), min(int(times_ms[-1]) + FRAME_MS, span.end_ms))

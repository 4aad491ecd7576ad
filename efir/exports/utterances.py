"""Cuts a transcript into pieces that a recognizer can be trained on."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from efir.exports.order import Order
from efir.exports.research import spoken_words, stretches
from efir.transcript import Span, Word, clock

SHORTEST_MS, LONGEST_MS = 100, 20_000
SENTENCE_MS = 200  # a sentence's end counts as a pause this much longer

_UNSPELLED = re.compile(r"[\d%№$€£₴&+=@°§]")
_HOLES = ("damaged", "gap", "speech_without_words", "not_in_script")  # where the audio and the text differ


class Utterance(NamedTuple):
    speaker: str
    span: Span
    text: str


def utterances(order: Order) -> Iterator[Utterance]:
    """Those whose text or times would mislead the training are left out, with a note for each cause."""
    transcript = order.transcript
    holes = sorted((one.start_ms + one.end_ms) // 2 for one in transcript.missed if one.kind in _HOLES)
    left_out: dict[str, list[Span]] = {}
    for turn in transcript.turns:
        for words in (piece for stretch in stretches(turn) for piece in _pieces(stretch)):
            span = Span(words[0].start_ms, min(max(word.end_ms for word in words), transcript.duration_ms))
            text = " ".join(part for word in words for part in spoken_words(word))
            if any(_UNSPELLED.search(word.spoken or word.text) for word in words):
                cause = "digits or signs with no spoken form; write them as they were said"
            elif not text or not SHORTEST_MS <= span.duration_ms <= LONGEST_MS:
                cause = "no words, or a length that cannot be trained on"
            elif bisect_left(holes, span.start_ms + 1) < bisect_left(holes, span.end_ms):
                cause = "audio that the text does not cover"
            else:
                yield Utterance(turn.speaker, span, text)
                continue
            left_out.setdefault(cause, []).append(span)
    for cause, spans in left_out.items():
        order.note(f"utterances left out: {len(spans)}, the first at {clock(spans[0].start_ms)}, for {cause}")


def _pieces(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Cut at the longest pause in the middle half, until each is short enough."""
    if len(words) == 1 or words[-1].end_ms - words[0].start_ms <= LONGEST_MS:
        yield words
        return

    def merit(at: int) -> tuple[int, int]:
        before = words[at - 1]
        return words[at].start_ms - before.end_ms + SENTENCE_MS * before.ends_sentence, -abs(2 * at - len(words))

    margin = max(1, len(words) // 4)
    cut = max(range(margin, len(words) - margin + 1), key=merit)
    yield from _pieces(words[:cut])
    yield from _pieces(words[cut:])

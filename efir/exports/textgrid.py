"""Praat's TextGrid, in its long form: a tier of turns and a tier of words for each speaker."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from efir.exports.order import Order
from efir.exports.paragraphs import printable_line
from efir.transcript import Turn, Word


class Interval(NamedTuple):
    start_ms: int
    end_ms: int
    text: str


def to_textgrid(order: Order) -> str:
    by_speaker: dict[str, list[Turn]] = {}
    for turn in order.transcript.turns:
        by_speaker.setdefault(printable_line(turn.speaker), []).append(turn)
    tiers = {}
    for speaker, turns in (by_speaker or {"S1": []}).items():  # Praat refuses a grid without tiers
        tiers[f"{speaker} - turns"] = _apart(turns)
        tiers[f"{speaker} - words"] = _apart(word for turn in turns for word in turn.words)
    end_ms = max(1, order.transcript.duration_ms, *(tier[-1].end_ms for tier in tiers.values() if tier))
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {end_ms / 1000}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, tier) in enumerate(tiers.items(), 1):
        intervals = list(_with_silences(tier, end_ms))
        lines.append(
            f'    item [{number}]:\n        class = "IntervalTier"\n        name = {_quoted(name)}\n'
            f"        xmin = 0\n        xmax = {end_ms / 1000}\n        intervals: size = {len(intervals)}"
        )
        lines += (
            f"        intervals [{index}]:\n            xmin = {one.start_ms / 1000}\n"
            f"            xmax = {one.end_ms / 1000}\n            text = {_quoted(one.text)}"
            for index, one in enumerate(intervals, 1)
        )
    return " \n".join(lines) + " \n"


def _apart(parts: Iterable[Word | Turn]) -> list[Interval]:
    """Intervals can neither overlap nor be empty, so each gets a millisecond and ends by the next one's start."""
    placed: list[Interval] = []
    for part in sorted(parts, key=lambda part: part.start_ms):
        start_ms = max(part.start_ms, placed[-1].start_ms + 1 if placed else 0)
        if placed and placed[-1].end_ms > start_ms:
            placed[-1] = placed[-1]._replace(end_ms=start_ms)
        placed.append(Interval(start_ms, max(part.end_ms, start_ms + 1), part.text))
    return placed


def _with_silences(tier: Sequence[Interval], end_ms: int) -> Iterator[Interval]:
    at_ms = 0
    for interval in tier:
        if at_ms < interval.start_ms:
            yield Interval(at_ms, interval.start_ms, "")
        yield interval
        at_ms = interval.end_ms
    if at_ms < end_ms:
        yield Interval(at_ms, end_ms, "")


def _quoted(text: str) -> str:
    return '"' + printable_line(text).replace('"', '""') + '"'

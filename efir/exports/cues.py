"""Divides a transcript into subtitle cues. No word is dropped, and no cue spans two turns."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from efir.transcript import Transcript, Word

LINE_LENGTH = 42
SHORTEST_MS, LONGEST_MS = 833, 7_000
GAP_MS = 80  # two frames at 25 a second
LINGER_MS = 400  # a cue stays this long after its last word, if there is room
LONG_PAUSE_MS = 1_500

# What a break after a word costs, against one more cue.
CUE_COST = 1.0
AFTER_SENTENCE, AFTER_CLAUSE, AFTER_WORD, AFTER_SHORT_WORD = -1.2, 0.0, 1.5, 4.0
FLASH_COST = 3.0  # for a cue that cannot stay up for SHORTEST_MS


class Cue(NamedTuple):
    start_ms: int
    end_ms: int
    lines: tuple[str, ...]


def build_cues(transcript: Transcript) -> list[Cue]:
    groups = [group for turn in transcript.turns for group in _groups(turn.words)]
    cues: list[Cue] = []
    for index, (words, lines) in enumerate(groups):
        start_ms = max(words[0].start_ms, cues[-1].end_ms if cues else 0)
        room_ms = groups[index + 1][0][0].start_ms - GAP_MS if index + 1 < len(groups) else transcript.duration_ms
        wanted_ms = min(max(words[-1].end_ms + LINGER_MS, start_ms + SHORTEST_MS), start_ms + LONGEST_MS)
        cues.append(Cue(start_ms, max(min(wanted_ms, room_ms), start_ms + 1), lines))
    return cues


def _groups(words: Sequence[Word]) -> Iterator[tuple[Sequence[Word], tuple[str, ...]]]:
    """The cheapest division of a turn, by dynamic programming."""
    columns = [0, *accumulate(len(word.text) + 1 for word in words)]
    breaks = [0.0, *map(_break_cost, words)]
    best = [(0.0, 0)]  # for each number of words: the cost, and where the last cue starts
    for stop in range(1, len(words) + 1):
        until_ms = words[stop].start_ms if stop < len(words) else words[-1].end_ms + SHORTEST_MS
        options, second_line = [], stop - 1
        for start in range(stop - 1, -1, -1):
            if columns[stop] - columns[start] - 1 <= LINE_LENGTH:
                second_line = start
            if start < stop - 1 and (
                columns[second_line] - columns[start] - 1 > LINE_LENGTH
                or words[stop - 1].end_ms - words[start].start_ms > LONGEST_MS
                or words[start + 1].start_ms - words[start].end_ms > LONG_PAUSE_MS
            ):
                break
            flashes = until_ms - GAP_MS - words[start].start_ms < SHORTEST_MS
            unevenness = ((columns[stop] - columns[start]) / (2 * LINE_LENGTH)) ** 2 / 2
            options.append((best[start][0] + CUE_COST + breaks[stop] + FLASH_COST * flashes + unevenness, start))
        best.append(min(options))
    edges = [len(words)]
    while edges[-1]:
        edges.append(best[edges[-1]][1])
    for start, stop in zip(edges[:0:-1], edges[-2::-1], strict=True):
        yield words[start:stop], _lines(words[start:stop])


def _lines(words: Sequence[Word]) -> tuple[str, ...]:
    """One line if the words fit; else two, of about equal length."""
    texts = [word.text for word in words]
    if len(line := " ".join(texts)) <= LINE_LENGTH or len(words) == 1:
        return (line,)

    def cost(count: int) -> tuple[int, float]:
        first = len(" ".join(texts[:count]))
        second = len(line) - first - 1
        return max(first, second, LINE_LENGTH), abs(first - second) / 10 + _break_cost(words[count - 1])

    count = min(range(1, len(words)), key=cost)
    return " ".join(texts[:count]), " ".join(texts[count:])


def _break_cost(word: Word) -> float:
    if word.ends_sentence:
        return AFTER_SENTENCE
    if word.text[-1] in ",:;—":
        return AFTER_CLAUSE
    # Prepositions, conjunctions and numbers belong with what follows them.
    return AFTER_SHORT_WORD if len(word.text) <= 3 or word.text[-1].isdigit() else AFTER_WORD

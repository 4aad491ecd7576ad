"""Divides what one speaker says into the lines of cues."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from math import inf
from typing import NamedTuple

from efir.exports.breaks import AFTER_CLAUSE, AFTER_SENTENCE, BOUND, break_costs
from efir.exports.profiles import Profile
from efir.transcript import Word

PAUSE_MS, LONG_PAUSE_MS = 300, 1_500  # the first invites a break, and the second ends a cue
USUAL_GAP_MS = 80  # between cues; exact enough for choosing breaks

# On the scale of the breaks' costs.
CUE_COST = 1.0
PAUSE_GAIN = 0.7
FLASH_COST = 4.0  # for a cue that cannot stay up for the least duration
HASTE_COST_PER_MS = 0.0005  # for the reading time that a cue lacks
FULLNESS_COST = 0.5  # by the square, so that neighbouring cues are about as full
LINE_BREAK_WEIGHT = 0.5  # the eye crosses a line break more easily than a cue break
IMBALANCE_COST = 0.08  # for each character that a line is off its even share
STUB_COST = 0.5  # more, where it is off by over half of that share

_BLANKS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


class Draft(NamedTuple):
    """A cue's text, and when it is spoken."""

    start_ms: int
    end_ms: int
    lines: tuple[str, ...]


class Piece(NamedTuple):
    """A word, or a part of one that is longer than a line."""

    text: str
    start_ms: int
    end_ms: int


def drafts(
    words: Sequence[Word], name: str | None, until_ms: int, profile: Profile, respell: Callable[[str], str]
) -> list[Draft]:
    """`until_ms` is when the screen is next needed."""
    texts = _shown([word.text for word in words], respell)
    starts, ends = [word.start_ms for word in words], [word.end_ms for word in words]
    if name:
        texts, starts, ends = [*_shown([f"{name}:"], respell), *texts], [starts[0], *starts], [starts[0], *ends]
    if not all(texts) or max(map(len, texts)) > profile.line_length:
        pieces = [
            piece for word in map(Piece, texts, starts, ends, strict=True) for piece in _cut(word, profile.line_length)
        ]
        if not pieces:
            return []
        texts, starts, ends = map(list, zip(*pieces, strict=True))
    costs = break_costs(texts)
    if name and costs:
        costs[0] = BOUND
    return list(_Passage(texts, starts, ends, costs, profile).divided(until_ms))


def one_line(text: str) -> str:
    """Without the control characters that would break a file."""
    return _BLANKS.sub(" ", text).strip()


def _shown(texts: list[str], respell: Callable[[str], str]) -> list[str]:
    """As the screen will have them, for that is the length that counts."""
    joined = f" {' '.join(texts)} "
    if "  " in joined or not joined.isprintable():
        texts = list(map(one_line, texts))
    return respell(unicodedata.normalize("NFC", "\n".join(texts))).split("\n")


def _cut(word: Piece, length: int) -> Iterator[Piece]:
    """At a space, else after a hyphen or a slash, else where the line ends. The pieces share the word's time."""
    text, at = word.text, 0
    while at < len(text):
        stop = at + length
        if stop < len(text):
            stop = text.rfind(" ", at, stop + 1) + 1 or max(text.rfind(mark, at, stop) for mark in "-/") + 1 or stop
        times = (word.start_ms + (word.end_ms - word.start_ms) * min(n, len(text)) // len(text) for n in (at, stop))
        if piece := text[at:stop].strip():
            yield Piece(piece, *times)
        at = stop


def _rising(times: list[int]) -> Iterable[int]:
    """An edit may leave times out of order."""
    return times if times == sorted(times) else accumulate(times, max)


class _Passage:
    """Words and the places where they may be broken. Each list has an item for each place; both ends are places."""

    def __init__(
        self, texts: list[str], starts: list[int], ends: list[int], costs: list[float], profile: Profile
    ) -> None:
        # Item n is for the place before word n.
        starts, ends = [*_rising(starts), 0], [0, *_rising(ends)]
        columns = [0, *accumulate([len(text) + 1 for text in texts])]
        costs = [0.0, *costs, 0.0]
        width = profile.line_length + 1  # with the space after it
        places = [0]
        for first, stop in pairwise([at for at, cost in enumerate(costs) if cost < BOUND]):
            if columns[stop] - columns[first] > width or ends[stop] - starts[first] > profile.longest_ms:
                places += range(first + 1, stop)
            places.append(stop)
        self.profile, self.width, self.text = profile, width, " ".join(texts)
        self.columns, self.starts = [columns[at] for at in places], [starts[at] for at in places]
        self.ends = [ends[at] for at in places]
        self.costs = [
            cost - PAUSE_GAIN if (cost := costs[at]) > AFTER_CLAUSE and starts[at] - ends[at] > PAUSE_MS else cost
            for at in places
        ]
        self.line_costs = [cost * LINE_BREAK_WEIGHT for cost in self.costs]
        # The earliest place from which one line reaches each place.
        self.backs = [bisect_left(self.columns, column - width) for column in self.columns]

    def divided(self, until_ms: int) -> Iterator[Draft]:
        self.starts[-1] = max(until_ms, self.ends[-1])
        firsts, edges = self._cheapest_firsts(), [len(self.columns) - 1]
        while edges[-1]:
            edges.append(firsts[edges[-1]])
        for first, stop in pairwise(reversed(edges)):
            yield Draft(self.starts[first], self.ends[stop], self._lines(first, stop))

    def _cheapest_firsts(self) -> list[int]:
        """For each place, where the last cue starts in the cheapest division up to it, by dynamic programming."""
        profile, width, columns, starts, backs = self.profile, self.width, self.columns, self.starts, self.backs
        ends, costs, line_costs = self.ends, self.costs, self.line_costs
        least_ms, longest_ms = profile.shortest_ms + USUAL_GAP_MS, profile.longest_ms
        character_ms, fullness = 1000 / profile.characters_per_second, FULLNESS_COST / (width * profile.lines) ** 2
        reaches = backs
        for _ in range(profile.lines - 1):
            reaches = [backs[place] for place in reaches]
        sentence_ends = [*(at for at, cost in enumerate(costs) if cost == AFTER_SENTENCE), len(columns) - 1]
        lasting = {at for at, following in pairwise(sentence_ends) if starts[following] - starts[at] >= least_ms}
        totals, firsts, earliest = [0.0], [0], 0
        for stop in range(1, len(columns)):
            column, until_ms, back = columns[stop], starts[stop], backs[stop]
            if reaches[stop] > earliest:
                earliest = reaches[stop]
            while earliest < stop - 1 and ends[stop] - starts[earliest] > longest_ms:
                earliest += 1
            lowest, best = inf, stop - 1
            for first in range(earliest, stop):
                if (total := totals[first]) >= lowest:
                    continue
                length, room_ms = column - columns[first], until_ms - starts[first]
                total += fullness * length * length
                if room_ms < least_ms:
                    total += FLASH_COST
                if (lack_ms := length * character_ms - room_ms) > 0:
                    total += lack_ms * HASTE_COST_PER_MS
                if first < back and total < lowest:
                    # Of three lines or more, the first and the last breaks may have no place in common.
                    reach = bisect_right(columns, columns[first] + width, first, stop)
                    if (line_cost := min(line_costs[back:reach]) if reach > back else line_costs[back]) > 0:
                        total += line_cost
                if total < lowest:
                    lowest, best = total, first
            totals.append(lowest + CUE_COST + costs[stop])
            firsts.append(best)
            # No cue goes on past a long pause, or past a sentence's end unless that saves a flash.
            if (stop in lasting and until_ms - starts[best] >= least_ms) or (
                until_ms - ends[stop] > LONG_PAUSE_MS and costs[stop] < BOUND - PAUSE_GAIN
            ):
                earliest = stop
        return firsts

    def _lines(self, first: int, stop: int) -> tuple[str, ...]:
        """As few as hold the text, of about equal length."""
        columns, line_costs = self.columns, self.line_costs
        earliest = []  # where each line but the first may start, for the rest to fit
        place = stop
        while (place := self.backs[place]) > first:
            earliest.append(place)
        lines = []
        while earliest:
            share = (columns[stop] - columns[first]) / (len(earliest) + 1)
            latest = bisect_right(columns, columns[first] + self.width, first, stop)
            options = range(max(earliest.pop(), first + 1), latest)
            offs = [(abs(columns[at] - columns[first] - share), at) for at in options]
            _, place = min(
                [(line_costs[at] + off * IMBALANCE_COST + STUB_COST * (off > share / 2), at) for off, at in offs]
            )
            lines.append(self.text[columns[first] : columns[place] - 1])
            first = place
        return (*lines, self.text[columns[first] : columns[stop] - 1])

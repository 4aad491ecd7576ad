"""Pairs a script's words with the heard ones, in order, leaving out on each side what the other lacks."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from efir.pipeline.alignment.merit import Said, merit

ANCHOR_WORDS = 3  # so many words in a row, the same on both sides, are taken as paired
MOST_CELLS = 10_000  # in a wider gap between anchors, only the words near its ends can pair
EDGE_WORDS = 30
GAP_COST = 3.0  # in letters, so that a stray і or на pairs nothing in the middle of other words
SHAPES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (3, 2))  # so many words of the script to so many heard


class Pair(NamedTuple):
    script: range
    heard: range
    likeness: float


def paired(script: Sequence[str], heard: Sequence[Said]) -> Iterator[Pair]:
    keys = [word.key for word in heard]
    # Runs of words are nearly unique, so this stays fast on hours of text.
    runs, heard_runs = (
        list(zip(*(side[first:] for first in range(ANCHOR_WORDS)), strict=False)) for side in (script, keys)
    )
    if not (anchors := SequenceMatcher(None, runs, heard_runs, autojunk=False).get_matching_blocks()[:-1]):
        # Without an anchor, a word or two pair by chance in any recording.
        pairs = _in_gap(script, heard, range(len(script)), range(len(heard)))
        yield from pairs * (sum(len(pair.script) * pair.likeness for pair in pairs) > len(script) / 2)
        return
    done = heard_done = 0
    for first, heard_first, size in anchors:
        for at, heard_at in zip(
            range(first, first + size + ANCHOR_WORDS - 1), range(heard_first, len(keys)), strict=False
        ):
            if at >= done and heard_at >= heard_done:
                if at > done and heard_at > heard_done:
                    yield from _in_gap(script, heard, range(done, at), range(heard_done, heard_at))
                done, heard_done = at + 1, heard_at + 1
                yield Pair(range(at, done), range(heard_at, heard_done), 1.0)
    yield from _in_gap(script, heard, range(done, len(script)), range(heard_done, len(heard)))


def _in_gap(script: Sequence[str], heard: Sequence[Said], rows: range, columns: range) -> list[Pair]:
    if len(rows) * len(columns) > MOST_CELLS:
        early = _in_gap(script, heard, rows[:EDGE_WORDS], columns[:EDGE_WORDS])
        if early:
            rows, columns = range(early[-1].script.stop, rows.stop), range(early[-1].heard.stop, columns.stop)
        return early + _in_gap(script, heard, rows[-EDGE_WORDS:], columns[-EDGE_WORDS:])
    # For each place: the best pairs that lead to it, ending there, and ending anywhere before it.
    start: tuple[float, tuple[Pair, ...]] = (0.0, ())
    closed, anywhere = {(rows.start, columns.start): start}, {(rows.start, columns.start): start}
    places = product(range(rows.start, rows.stop + 1), range(columns.start, columns.stop + 1))
    best = start
    for row, column in places:
        earlier = [anywhere[place] for place in ((row - 1, column), (row, column - 1)) if place in anywhere]
        options = [(score - GAP_COST, pairs) for score, pairs in earlier] + [closed.get((row, column), (-1e9, ()))]
        best = max(options, key=_score)
        anywhere[row, column] = max([*earlier, options[-1]], key=_score)
        for count, heard_count in SHAPES:
            if (end := (row + count, column + heard_count))[0] <= rows.stop and end[1] <= columns.stop:
                gain, likeness = merit(script[row : end[0]], heard[column : end[1]])
                score = best[0] + gain - (count + heard_count - 2) / 2
                if gain > 0 and (end not in closed or score > closed[end][0]):
                    closed[end] = score, (*best[1], Pair(range(row, end[0]), range(column, end[1]), likeness))
    return list(best[1])


def _score(option: tuple[float, tuple[Pair, ...]]) -> float:
    return option[0]

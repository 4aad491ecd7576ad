"""Cuts a long text into overlapping windows. A word near an edge lacks context, so each window keeps its centre."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

OVERLAP = 0.25  # of a window; on the dev sets, more gains nothing


class Window(NamedTuple):
    seen: slice  # of the words
    kept: slice


def plan(offsets: Sequence[int], size: int) -> Iterator[Window]:
    """Word i has the subwords from `offsets[i]` to `offsets[i + 1]`, and at most a quarter of `size` of them."""
    count, first, first_kept = len(offsets) - 1, 0, 0
    last_first = bisect_left(offsets, offsets[-1] - size)  # the last window is full too
    while first < last_first:
        stop = bisect_right(offsets, offsets[first] + size) - 1
        following = min(bisect_left(offsets, offsets[stop] - OVERLAP * size), last_first)
        stop_kept = max((following + stop) // 2, first_kept)
        yield Window(slice(first, stop), slice(first_kept, stop_kept))
        first, first_kept = following, stop_kept
    if count:
        yield Window(slice(first, count), slice(first_kept, count))

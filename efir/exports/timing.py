"""Decides when each cue is on screen."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor

from efir.exports.layout import Draft
from efir.exports.profiles import Profile
from efir.transcript import Span

LINGER_MS = 400  # a cue stays this long after its last word, if there is room
LEAD_MS = 500  # and comes up to this much early, if it is short of time
LAG_MS = 2_000  # or this much late, while an earlier speaker goes on
FEWEST_FRAMES = 2  # some readers of STL drop a cue of one


def reading_ms(lines: Sequence[str], profile: Profile) -> float:
    return sum(map(len, lines)) * 1000 / profile.characters_per_second


def screen_times(
    drafts: Sequence[Draft], within: Span, profile: Profile, rate: Fraction, *, on_frames: bool
) -> list[Span]:
    """In order and apart. The work is in ticks, milliseconds or frames, so that no rounding can break a limit."""
    frame_ms = float(1000 / rate)
    tick_ms = frame_ms if on_frames else 1
    gap, fewest = (count if on_frames else ceil(count * frame_ms) for count in (profile.gap_frames, FEWEST_FRAMES))
    longest, closed = floor(profile.longest_ms / tick_ms), ceil(profile.close_gaps_under_ms / tick_ms)
    linger, lead, lag = (floor(ms / tick_ms) for ms in (LINGER_MS, LEAD_MS, LAG_MS))
    first, last = floor(within.start_ms / tick_ms), floor(within.end_ms / tick_ms)
    needs = [
        min(ceil(max(reading_ms(draft.lines, profile), profile.shortest_ms) / tick_ms), longest) for draft in drafts
    ]
    spoken = [(round(draft.start_ms / tick_ms), round(draft.end_ms / tick_ms)) for draft in drafts]
    # Words without length may leave too little room. Cues then shrink, and then start sooner, to end in time.
    if not on_frames and drafts:
        fewest = max(min(fewest, (last - first + gap) // len(drafts) - gap), 1)
    first = max(min(first, last + gap - len(drafts) * (fewest + gap)), 0)
    starts = _spread(_queued(spoken, needs, lag), fewest + gap, first, last + gap)

    # What a cue needs comes first: from the time after it, and then from the time before.
    ends, free = [], first
    for index, need in enumerate(needs):
        start = starts[index]
        end = min(max(spoken[index][1], start + need, start + fewest), start + longest, starts[index + 1] - gap)
        if end - start < need:
            starts[index] = max(end - need, start - lead, free)
        ends.append(end)
        free = end + gap

    times = []
    for index, need in enumerate(needs):
        start, following = starts[index], starts[index + 1]
        end = min(max(ends[index], spoken[index][1] + linger), start + longest, following - gap)
        if following - end < closed and index + 1 < len(needs):
            if following - gap - start <= longest:
                end = following - gap
            elif following - closed - start >= need:
                end = following - closed
        times.append(Span(round(start * tick_ms), round(end * tick_ms)))
    return times


def _queued(spoken: Sequence[tuple[int, int]], needs: Sequence[int], lag: int) -> list[int]:
    """Where people talk at once, a cue waits a little for the one before it to be read."""
    starts, busy = [], 0
    for (start, end), need in zip(spoken, needs, strict=True):
        starts.append(start if busy <= start else min(busy, start + lag))
        busy = starts[-1] + min(end - start, need)
    return starts


def _spread(starts: Sequence[int], step: int, first: int, stop: int) -> list[int]:
    """The starts and then `stop`, each `step` after the last. Only a recording too short for that moves `stop`."""
    spread, earliest = [], first
    for index, start in enumerate([*starts, stop]):
        spread.append(max(min(start, stop - (len(starts) - index) * step), earliest))
        earliest = spread[-1] + step
    return spread

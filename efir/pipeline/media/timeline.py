"""Putting each frame at its true time, and keeping account of the holes."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise

import av
from av.audio.frame import AudioFrame
from av.container import InputContainer

from efir.pipeline.media.decoding import Damage, Decoded, Event
from efir.pipeline.media.facts import pictures
from efir.pipeline.media.source import format_of
from efir.transcript import Omission, OmissionKind

TOLERANCE_S = 0.04  # one video frame: timestamps may stray this far from the count of samples
LOOKAHEAD = 48  # frames, about a second: a timestamp is wrong if the old clock is back by then
RETURN_SHARE = 0.1  # of a leap; damage meanwhile keeps the clock from coming back exactly
JOIN_S = 600.0  # outages last seconds or minutes; a longer leap is another recording
OVERLAP_S = 0.5  # a shorter step back is drift or repeated packets, a longer one a join
MERGE_MS = 500  # damaged spans closer than this have no whole word between them
SHORTFALL_S = 0.25  # headers count codec padding and whole video frames
SLOWEST_PACE, FASTEST_PACE = 0.5, 50.0  # of a working clock; in a pause, Opus may send one frame in 40
PACE_STEPS = 8  # fewer say nothing of the pace
# Silence that may be added: an hour, as much again as was heard, and what the file's size could hold as pictures.
FREE_SILENCE_S, BYTES_A_SILENT_S, MOST_SILENCE_S = 3600.0, 1000, 86_400.0
RESTARTING_FORMATS = {"mpegts", "mpeg", "ogg", "flv", "live_flv"}


class Timeline:
    """Follows the count of samples, and the container's clock wherever the two part for good."""

    def __init__(self, container: InputContainer, promised_s: float | None, size: int = 0) -> None:
        self._spare_s = min(FREE_SILENCE_S + size / BYTES_A_SILENT_S, MOST_SILENCE_S)
        self._promised_s = promised_s
        kind = format_of(container)
        self._clock_offset_s = _origin_s(container)  # container time minus our time
        # Where the clock cannot restart, a gap of any length is real if it ends inside the file.
        self._sure_until_s = 0.0 if kind in RESTARTING_FORMATS else (container.duration or 0) / av.time_base
        self._gaps_are_damage = kind == "flac"
        self._damaged_at_s: float | None = None
        self._lost_s = 0.0
        self._stray_s = 0.0
        self._behind: deque[tuple[float | None, float]] = deque(maxlen=LOOKAHEAD)  # times and durations
        self._distrusted = False
        self._started = False
        self._now_s = 0.0
        self._filled_s = 0.0
        self.missed: list[Omission] = []

    def place(self, events: Iterable[Event], lookahead: int = LOOKAHEAD) -> Iterator[tuple[AudioFrame, float | None]]:
        """Each frame to keep, with its time if silence must come before it."""
        upcoming = iter(events)
        ahead = deque(islice(upcoming, lookahead))
        while ahead:
            event = ahead.popleft()
            if following := next(upcoming, None):
                ahead.append(following)
            if isinstance(event, Decoded):
                silence_s = self._silence_before(event, ahead) if event.time_s is not None or self._lost_s else 0.0
                if silence_s is not None:
                    self._now_s += silence_s
                    yield event.frame, self._now_s if silence_s else None
                    self._now_s += event.duration_s
                    self._started = True
            elif isinstance(event, Damage):
                self._damaged_at_s = self._now_s
                self._lost_s += event.duration_s
            else:
                self._note("gap", 0, event.detail)
        self._finish()

    def _finish(self) -> None:
        short_s = (self._promised_s or 0) - self._now_s
        if short_s > self._lost_s + SHORTFALL_S:
            self._note("truncated", short_s, f"the file declares {self._promised_s:.1f} s but ends early")
        elif self._lost_s > SHORTFALL_S:
            self._note_damage(min(self._lost_s, self._spare_s))

    def _silence_before(self, event: Decoded, ahead: Iterable[Event]) -> float | None:
        """None if the frame's time is taken already."""
        self._behind.append(event[1:])
        lost_s, self._lost_s = self._lost_s, 0.0
        stray_s = lost_s if event.time_s is None else event.time_s - self._clock_offset_s - self._now_s
        step_s, self._stray_s = stray_s - self._stray_s, stray_s
        if event.time_s is not None:
            if abs(stray_s - lost_s) <= TOLERANCE_S:
                stray_s = max(0, min(stray_s, lost_s))
            elif self._clock_returns(stray_s - lost_s, lost_s + event.duration_s, ahead):
                stray_s = lost_s
        if not stray_s and not lost_s:
            return 0.0

        is_wrong = self._keeps_wrong_pace(stray_s, ahead)
        if is_wrong and -OVERLAP_S <= stray_s < 0:  # it may yet catch up, as packets stamped in bursts do
            return 0.0
        heard_s = self._now_s - self._filled_s
        leaps = stray_s > JOIN_S and self._now_s + stray_s > self._sure_until_s
        if is_wrong or stray_s < -OVERLAP_S or leaps or stray_s > self._spare_s + heard_s - self._filled_s:
            if is_wrong and not self._distrusted:
                self._note("gap", 0, "the timestamps are wrong, so the samples were counted instead")
                self._distrusted = True
            elif self._started and not is_wrong:
                way = "ahead" if stray_s > 0 else "back"
                self._note("gap", 0, f"the clock jumps {way}; taken as a join, so no silence was added")
            self._clock_offset_s += stray_s
            self._stray_s = 0.0
            return 0.0
        if stray_s <= 0:
            return None if -stray_s > event.duration_s / 2 else 0.0
        near_damage = self._damaged_at_s is not None and self._now_s - self._damaged_at_s < MERGE_MS / 1000
        if lost_s or near_damage or self._gaps_are_damage:
            self._note_damage(stray_s)
        elif self._started and step_s > TOLERANCE_S / 2:  # neither a late start nor slow drift
            self._note("gap", stray_s, "no audio in the file; filled with silence")
        self._stray_s = 0.0
        self._filled_s += stray_s
        return stray_s

    def _keeps_wrong_pace(self, stray_s: float, ahead: Iterable[Event]) -> bool:
        """Whether most frames hereabouts stray the same way, as they do if a header has the wrong unit of time."""
        near = [*self._behind, *(event[1:] for event in ahead if isinstance(event, Decoded))]
        paces = [
            (next_s - time_s) / duration_s
            for (time_s, duration_s), (next_s, _) in pairwise(near)
            if time_s is not None and next_s is not None
        ]
        wrong = sum(pace > FASTEST_PACE if stray_s > 0 else abs(pace) < SLOWEST_PACE for pace in paces)
        return len(paces) >= PACE_STEPS and 2 * wrong >= len(paces)

    def _clock_returns(self, leap_s: float, after_s: float, ahead: Iterable[Event]) -> bool:
        near_s = max(TOLERANCE_S / 2, abs(leap_s) * RETURN_SHARE)
        expected_s = self._clock_offset_s + self._now_s + after_s
        for event in ahead:
            if isinstance(event, Decoded):
                if event.time_s is not None and abs(event.time_s - expected_s) <= near_s:
                    return True
                expected_s += event.duration_s
        return False

    def _note_damage(self, duration_s: float) -> None:
        self._note("damaged", duration_s, "the audio could not be decoded")
        if len(self.missed) > 1:
            before, last = self.missed[-2:]
            if before.kind == "damaged" and last.start_ms - before.end_ms < MERGE_MS:
                self.missed[-2:] = [replace(before, end_ms=last.end_ms)]

    def _note(self, kind: OmissionKind, duration_s: float, detail: str) -> None:
        start_ms, end_ms = round(self._now_s * 1000), round((self._now_s + duration_s) * 1000)
        if self.missed and self.missed[-1].start_ms == self.missed[-1].end_ms == end_ms:
            return  # a handover and its clock's jump are one join
        self.missed.append(Omission(kind, start_ms, end_ms, detail))


def _origin_s(container: InputContainer) -> float:
    """Time zero is the first picture or sound."""
    streams = (*pictures(container), *container.streams.audio)
    starts = [float(s.start_time * s.time_base) for s in streams if s.start_time is not None and s.time_base]
    first_s = min(starts, default=0.0)
    # A negative time is codec priming, unless the 33-bit clock is about to wrap.
    return first_s if format_of(container) in ("mpegts", "mpeg") else max(0.0, first_s)

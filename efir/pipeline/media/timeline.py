"""Putting each frame at its true time, and keeping account of the holes."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import av
from av.audio.frame import AudioFrame
from av.container import InputContainer

from efir.pipeline.media.decoding import Damage, Decoded, Event, Handover
from efir.pipeline.media.facts import pictures
from efir.pipeline.media.source import format_of
from efir.transcript import Omission, OmissionKind

TOLERANCE_S = 0.04  # one video frame: timestamps may stray this far from the count of samples
LOOKAHEAD = 48  # frames, about a second: a timestamp is wrong if the old clock is back by then
JOIN_S = 600.0  # outages last seconds or minutes; a longer leap is another recording
OVERLAP_S = 0.5  # a shorter step back is drift or repeated packets, a longer one a join
MERGE_MS = 500  # damaged spans closer than this have no whole word between them
SHORTFALL_S = 0.25  # headers count codec padding and whole video frames
RESTARTING_FORMATS = {"mpegts", "mpeg", "ogg", "flv", "live_flv"}


class Timeline:
    """Follows the count of samples, and the container's clock wherever the two part for good."""

    def __init__(self, container: InputContainer, promised_s: float | None) -> None:
        self._promised_s = promised_s
        kind = format_of(container)
        self._clock_offset_s = _origin_s(container)  # container time minus our time
        # Where the clock cannot restart, a gap of any length is real if it ends inside the file.
        self._sure_until_s = 0.0 if kind in RESTARTING_FORMATS else (container.duration or 0) / av.time_base
        self._gaps_are_damage = kind == "flac"
        self._damaged_at_s: float | None = None
        self._lost_s = 0.0
        self._stray_s = 0.0
        self._started = False
        self._now_s = 0.0
        self.missed: list[Omission] = []

    def place(self, events: Iterable[Event], lookahead: int = LOOKAHEAD) -> Iterator[tuple[AudioFrame, float | None]]:
        """Each frame to keep, with its time if silence must come before it."""
        upcoming = iter(events)
        ahead = deque(islice(upcoming, lookahead))
        while ahead:
            event = ahead.popleft()
            ahead.extend(islice(upcoming, 1))
            if isinstance(event, Damage):
                self._damaged_at_s = self._now_s
                self._lost_s += event.duration_s
            elif isinstance(event, Handover):
                self._note("gap", 0, event.detail)
            elif (silence_s := self._silence_before(event, ahead)) is not None:
                self._now_s += silence_s
                yield event.frame, self._now_s if silence_s else None
                self._now_s += event.duration_s
                self._started = True
        self._finish()

    def _finish(self) -> None:
        short_s = (self._promised_s or 0) - self._now_s
        if short_s > self._lost_s + SHORTFALL_S:
            self._note("truncated", short_s, f"the file declares {self._promised_s:.1f} s but ends early")
        elif self._lost_s > SHORTFALL_S:
            self._note_damage(self._lost_s)

    def _silence_before(self, event: Decoded, ahead: Iterable[Event]) -> float | None:
        """None if the frame's time is taken already."""
        lost_s, self._lost_s = self._lost_s, 0.0
        stray_s = lost_s if event.time_s is None else event.time_s - self._clock_offset_s - self._now_s
        step_s, self._stray_s = stray_s - self._stray_s, stray_s
        if event.time_s is not None:
            if abs(stray_s - lost_s) <= TOLERANCE_S:
                stray_s = max(0, min(stray_s, lost_s))
            elif self._clock_returns(lost_s + event.duration_s, ahead):
                stray_s = lost_s
        if not stray_s and not lost_s:
            return 0.0

        if stray_s < -OVERLAP_S or (stray_s > JOIN_S and self._now_s + stray_s > self._sure_until_s):
            if self._started:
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
        return stray_s

    def _clock_returns(self, after_s: float, ahead: Iterable[Event]) -> bool:
        expected_s = self._clock_offset_s + self._now_s + after_s
        for event in ahead:
            if isinstance(event, Decoded):
                if event.time_s is not None and abs(event.time_s - expected_s) <= TOLERANCE_S / 2:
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

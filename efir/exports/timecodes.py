"""Frame rates and the programme's timecode, which are applied to media time only on export."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from efir.errors import OptionError
from efir.exports.order import ExportOptions
from efir.transcript import Media, short_clock

DEFAULT_RATE = Fraction(25)
LOWEST_RATE, HIGHEST_RATE = 10, 120
NTSC_RATES = [Fraction(nominal * 1000, 1001) for nominal in (24, 30, 48, 60, 120)]
NTSC_TOLERANCE = 0.011  # takes in 23.98 and 29.976, and leaves out 24
DROPPED_LABELS = {Fraction(30_000, 1001): 2, Fraction(60_000, 1001): 4}  # in nine minutes of ten
DAY_MINUTES = 24 * 60

_RATE = re.compile(r"(\d{1,3}(?:\.\d{1,15})?|\d{1,6}/[1-9]\d{0,5})(?:fps|p|к/с)?")
_TIMECODE = re.compile(
    r"(?P<hours>[01]?\d|2[0-3])[:;](?P<minutes>[0-5]\d)[:;](?P<seconds>[0-5]\d)"
    r"(?:[:;](?P<frames>\d{2,3})|[.,](?P<ms>\d{3}))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Timebase:
    """How a programme's frames are labelled."""

    rate: Fraction
    is_drop_frame: bool = False
    start_frame: int = 0  # since midnight

    @cached_property
    def nominal(self) -> int:
        return max(round(self.rate), 1)

    @cached_property
    def dropped(self) -> int:
        return DROPPED_LABELS[self.rate] if self.is_drop_frame else 0

    def frames_before(self, minutes: int) -> int:
        return minutes * 60 * self.nominal - self.dropped * (minutes - minutes // 10)

    def label(self, frame: int) -> tuple[int, int, int, int]:
        """Hours, minutes, seconds and frames of the media's frame; they start again at midnight."""
        nominal, dropped = self.nominal, self.dropped
        frame = (self.start_frame + frame) % self.frames_before(DAY_MINUTES)
        if dropped:
            tens, rest = divmod(frame, self.frames_before(10))
            frame += dropped * (9 * tens + max(rest - dropped, 0) // (60 * nominal - dropped))
        seconds, frames = divmod(frame, nominal)
        return seconds // 3600, seconds // 60 % 60, seconds % 60, frames


def checked_frame_rate(text: str) -> str:
    """The exact rate that was meant, such as 25 or 30000/1001."""
    match = _RATE.fullmatch("".join(text.lower().replace(",", ".").split()))
    if not match or not LOWEST_RATE <= (rate := Fraction(match[1])) <= HIGHEST_RATE:
        limits = f"from {LOWEST_RATE} to {HIGHEST_RATE}"
        raise OptionError(f"{text!r} is not a frame rate {limits}; give one such as 25, 29.97 or 30000/1001")
    return str(_exact(rate))


def checked_timecode(text: str) -> str:
    """The timecode as `Media` holds one."""
    match = _parsed(text)
    start = f"{match['hours']:0>2}:{match['minutes']}:{match['seconds']}"
    return f"{start}.{match['ms']}" if match["ms"] else f"{start}{';' if ';' in text else ':'}{match['frames'] or '00'}"


def frame_rate(media: Media, options: ExportOptions) -> Fraction:
    """The user's, or else the media's. A slide show's rate says nothing of the broadcast, and is passed over."""
    if options.frame_rate:
        return Fraction(checked_frame_rate(options.frame_rate))
    if media.frame_rate and LOWEST_RATE <= (rate := Fraction(media.frame_rate)) <= HIGHEST_RATE:
        return _exact(rate)
    return min(DROPPED_LABELS) if ";" in (options.start_timecode or media.start_timecode or "") else DEFAULT_RATE


@lru_cache(maxsize=8)  # documents ask at every paragraph
def timebase(media: Media, options: ExportOptions) -> Timebase:
    """Drop-frame where the start timecode is, or where labels at 29.97 have to follow the clock."""
    rate, start = frame_rate(media, options), _start(media, options) or _parsed("00:00:00.000")
    minutes, seconds = int(start["hours"]) * 60 + int(start["minutes"]), int(start["seconds"])
    base = Timebase(rate, rate in DROPPED_LABELS and (";" in start[0] or bool(start["ms"])))
    frames = int(start["frames"] or 0) + int(start["ms"] or 0) * base.nominal // 1000
    is_skipped = bool(minutes % 10) and not seconds and frames < base.dropped
    if options.start_timecode and start["frames"]:
        if ";" in start[0] and not base.is_drop_frame:
            raise OptionError(
                f"{start[0]} is drop-frame, which needs 29.97 or 59.94 frames a second, not {shown(rate)}"
            )
        if is_skipped or frames >= base.nominal:
            raise OptionError(f"there is no frame {start[0]} at {shown(rate)} frames a second")
    frames = base.dropped if is_skipped else frames
    return replace(base, start_frame=base.frames_before(minutes) + seconds * base.nominal + frames)


def timecode(time_ms: int, media: Media, options: ExportOptions) -> str:
    """The programme's timecode where it has a start, and else HH:MM:SS of media time."""
    if not (start := _start(media, options)):
        return short_clock(time_ms)
    if start["ms"] and not (options.frame_rate or media.frame_rate):
        seconds = (int(start["hours"]) * 60 + int(start["minutes"])) * 60 + int(start["seconds"])
        return short_clock((seconds * 1000 + int(start["ms"]) + time_ms) % (DAY_MINUTES * 60_000))
    base = timebase(media, options)
    hours, minutes, seconds, frames = base.label(time_ms * base.rate // 1000)
    return f"{hours:02}:{minutes:02}:{seconds:02}{';' if base.is_drop_frame else ':'}{frames:02}"


def shown(rate: Fraction) -> str:
    """For a message."""
    return f"{float(rate):.5g}"


def _exact(rate: Fraction) -> Fraction:
    return next((exact for exact in NTSC_RATES if abs(exact - rate) < NTSC_TOLERANCE), rate)


def _start(media: Media, options: ExportOptions) -> re.Match[str] | None:
    """A tag that is no timecode counts as none."""
    return (
        _parsed(options.start_timecode) if options.start_timecode else _TIMECODE.fullmatch(media.start_timecode or "")
    )


def _parsed(text: str) -> re.Match[str]:
    if not (match := _TIMECODE.fullmatch(text.strip())):
        forms = "10:00:00:00, 10:00:00;00 for drop-frame, or 10:00:00.000"
        raise OptionError(f"{text!r} is not a timecode within a day; give one such as {forms}")
    return match

"""Start timecode, frame rate and air time, from wherever each container keeps them."""

import re
from datetime import date, datetime
from fractions import Fraction

from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

# Best first. FFmpeg calls BWF's origination date "date", and its origination time "creation_time".
AIR_TIME_TAGS = ("com.apple.quicktime.creationdate", "date_recorded", "date", "creation_time", "modification_date")
EARLIEST_YEAR = 1920  # older dates are epochs: 1904 of QuickTime, 1858 of BWF, 1601 of Windows
EPOCHS = ("1969-12-31", "1970-01-01", "2001-01-01T00:00:00")  # Unix in any time zone, and Matroska

_APART = r"[-_:./ ]"
_YEAR_FIRST = re.compile(rf"(?P<year>\d{{4}}){_APART}?(?P<month>\d\d){_APART}?(?P<day>\d\d)")
_DAY_FIRST = re.compile(rf"(?P<day>\d\d){_APART}(?P<month>\d\d){_APART}(?P<year>\d{{4}})")
_TIME = re.compile(rf"[T_ ]*(\d\d?){_APART}?(\d\d)(?:{_APART}?(\d\d))?(?:\.\d+)? ?(Z|[-+]\d\d:?\d\d)?")
_TIMECODE = re.compile(r"(\d\d:\d\d:\d\d)([:;.])(\d{2,3})")


def pictures(container: InputContainer) -> list[VideoStream]:
    """Video streams other than cover art."""
    return [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]


def frame_rate(container: InputContainer) -> str | None:
    for stream in pictures(container):
        if rate := stream.guessed_rate or stream.average_rate:
            return str(Fraction(rate.numerator, rate.denominator))
    return None


def start_timecode(container: InputContainer, audio: AudioStream) -> str | None:
    for tags in (container.metadata, *(stream.metadata for stream in container.streams)):
        if match := _TIMECODE.fullmatch(_folded(tags).get("timecode", "")):
            return f"{match[1]}{':' if match[2] == ':' else ';'}{match[3]}"
    samples = _folded(container.metadata).get("time_reference", "")
    # Zero is what a BWF holds when nobody set it.
    if samples.isdecimal() and int(samples) and audio.codec_context.sample_rate:
        seconds, ms = divmod(int(samples) * 1000 // audio.codec_context.sample_rate, 1000)
        return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{ms:03}"
    return None


def air_time(metadata: dict[str, str]) -> str | None:
    tags = _folded(metadata)
    bwf = (
        f"{tags.get('origination_date') or tags.get('date', '')}T"
        f"{tags.get('origination_time') or tags.get('creation_time', '')}"
    )
    moments = [moment for text in (*(tags.get(tag, "") for tag in AIR_TIME_TAGS), bwf) if (moment := _iso(text))]
    # A later tag may add the time of day to the best tag's date.
    return next((m for m in moments if "T" in m and m[:10] == moments[0][:10]), moments[0] if moments else None)


def _iso(text: str) -> str | None:
    match = _YEAR_FIRST.match(text) or _DAY_FIRST.match(text)
    if not match or int(match["year"]) < EARLIEST_YEAR:
        return None
    iso = None
    try:
        iso = date(int(match["year"]), int(match["month"]), int(match["day"])).isoformat()
        if time := _TIME.fullmatch(text[match.end() :]):
            iso = datetime.fromisoformat(f"{iso}T{time[1]:0>2}:{time[2]}:{time[3] or '00'}{time[4] or ''}").isoformat()
    except ValueError:
        pass  # a good date outlives a bad time
    return None if iso is None or iso.startswith(EPOCHS) else iso


def _folded(tags: dict[str, str]) -> dict[str, str]:
    return {key.lower(): value.strip() for key, value in tags.items()}

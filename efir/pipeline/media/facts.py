"""Start timecode, frame rate and air time, from wherever each container keeps them."""

import re
from fractions import Fraction

from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from efir.air_time import from_tag

# Best first. FFmpeg calls BWF's origination date "date", and its origination time "creation_time".
AIR_TIME_TAGS = ("com.apple.quicktime.creationdate", "date_recorded", "date", "creation_time", "modification_date")
EPOCHS = ("1969-12-31", "1970-01-01", "2001-01-01T00:00:00")  # Unix in any time zone, and Matroska

_TIMECODE = re.compile(r"(\d\d:[0-5]\d:[0-5]\d)([:;.])(\d{2,3})", re.ASCII)
_SAMPLE_COUNT = re.compile(r"\d{1,20}", re.ASCII)  # 64 bits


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
    if _SAMPLE_COUNT.fullmatch(samples) and int(samples) and audio.codec_context.sample_rate:
        seconds, ms = divmod(int(samples) * 1000 // audio.codec_context.sample_rate, 1000)
        return f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{ms:03}"
    return None


def air_time(metadata: dict[str, str]) -> str | None:
    tags = _folded(metadata)
    bwf = (
        f"{tags.get('origination_date') or tags.get('date', '')}T"
        f"{tags.get('origination_time') or tags.get('creation_time', '')}"
    )
    found = map(from_tag, (*(tags.get(tag, "") for tag in AIR_TIME_TAGS), bwf))
    moments = [moment for moment in found if moment and not moment.startswith(EPOCHS)]
    # A later tag may add the time of day to the best tag's date.
    return next((m for m in moments if "T" in m and m[:10] == moments[0][:10]), moments[0] if moments else None)


def _folded(tags: dict[str, str]) -> dict[str, str]:
    return {key.lower(): value.strip() for key, value in tags.items()}

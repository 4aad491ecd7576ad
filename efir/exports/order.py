"""What a format is given: the transcript, the user's choices, and what else is known of the recording."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from efir.exports.profiles import Profile
from efir.transcript import Transcript


@dataclass(frozen=True)
class ExportOptions:
    """Each format takes the ones that apply to it."""

    profile: Profile = field(default_factory=Profile)
    speaker_names: bool = False  # in the text of subtitles
    timecodes: bool = False  # in documents
    frame_rate: str | None = None  # in place of the media's own
    start_timecode: str | None = None


class Order(NamedTuple):
    transcript: Transcript
    options: ExportOptions = ExportOptions()
    note: Callable[[str], None] = lambda _: None  # is told, a line each, what the user should check
    title: str | None = None
    audio: Callable[[], Path] | None = None  # gives the playback copy, which may first have to be made

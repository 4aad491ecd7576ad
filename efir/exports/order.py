"""What a format is given: the transcript, the user's choices, and what else is known of the recording."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, NamedTuple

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
    audio: bool | None = None  # inside the file; by default a page has it, and Kaldi's directory names a command


class Audio(NamedTuple):
    """The track that was transcribed, on the transcript's timeline. Reading it may raise a MediaError."""

    sha256: str  # of the media
    is_archived: bool
    playback: Callable[[], bytes]  # Opus in WebM
    write_wav: Callable[[IO[bytes]], None]


class Order(NamedTuple):
    transcript: Transcript
    options: ExportOptions = ExportOptions()
    note: Callable[[str], None] = lambda _: None  # is told, a line each, what the user should check
    title: str | None = None
    audio: Audio | None = None
    facts: tuple[str, ...] = ()  # to go under the title

"""Transcripts as files: one registry for every format."""

from collections.abc import Callable

from efir.errors import OptionError
from efir.exports.json import to_json
from efir.exports.research import to_ctm, to_rttm
from efir.exports.subtitles import to_srt
from efir.exports.text import to_txt
from efir.transcript import Transcript

FORMATS: dict[str, Callable[[Transcript], str]] = {
    "json": to_json,
    "txt": to_txt,
    "srt": to_srt,
    "rttm": to_rttm,
    "ctm": to_ctm,
}


def format_name(typed: str) -> str:
    """The registry's name for a format as a user typed it."""
    if (name := typed.strip().lstrip(".").lower()) not in FORMATS:
        raise OptionError(f"unknown format {typed!r}; choose from {', '.join(FORMATS)}")
    return name


def export(transcript: Transcript, format: str) -> bytes:
    return FORMATS[format_name(format)](transcript).encode()

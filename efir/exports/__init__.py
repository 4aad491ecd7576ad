"""Transcripts as files: one registry for every format."""

from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

from efir.errors import OptionError
from efir.exports.order import ExportOptions, Order
from efir.exports.timecodes import checked_frame_rate, checked_timecode, timebase
from efir.transcript import Media, Transcript

__all__ = ["FORMATS", "ExportOptions", "Order", "checked_options", "export", "format_name", "fulfil"]


class Format(NamedTuple):
    module: str  # imported when first used; its `to_NAME` takes an Order, and gives text or bytes
    media_type: str
    is_binary: bool = False


FORMATS = {
    "docx": Format("word", "application/vnd.openxmlformats-officedocument.wordprocessingml.document", is_binary=True),
    "txt": Format("text", "text/plain"),
    "html": Format("viewer", "text/html"),
    "srt": Format("subtitles", "application/x-subrip"),
    "vtt": Format("subtitles", "text/vtt"),
    "ttml": Format("ttml", "application/ttml+xml"),
    "stl": Format("stl", "application/octet-stream", is_binary=True),
    "json": Format("json", "application/json"),
    "csv": Format("table", "text/csv"),
    "textgrid": Format("textgrid", "text/plain"),
    "ctm": Format("research", "text/plain"),
    "stm": Format("research", "text/plain"),
    "rttm": Format("research", "text/plain"),
    "kaldi": Format("kaldi", "application/zip", is_binary=True),
}


def format_name(typed: str) -> str:
    """The registry's name for a format as a user typed it."""
    if (name := typed.strip().lstrip(".").lower()) not in FORMATS:
        raise OptionError(f"unknown format {typed!r}; choose from {', '.join(FORMATS)}")
    return name


def checked_options(typed: ExportOptions) -> ExportOptions:
    """With the frame rate and the start timecode in their standard forms."""
    rate, start = typed.frame_rate, typed.start_timecode
    options = replace(
        typed, frame_rate=rate and checked_frame_rate(rate), start_timecode=start and checked_timecode(start)
    )
    if rate and start:
        timebase(Media(), options)  # refuses a frame that the rate does not have
    return options


def fulfil(order: Order, format: str) -> bytes:
    name = format_name(format)
    content: str | bytes = getattr(import_module(f"efir.exports.{FORMATS[name].module}"), f"to_{name}")(order)
    return content.encode() if isinstance(content, str) else content


def export(transcript: Transcript, format: str, options: ExportOptions | None = None) -> bytes:
    return fulfil(Order(transcript, options or ExportOptions()), format)

"""A transcript as a file to download."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from efir.errors import OptionError
from efir.exports import FORMATS, ExportOptions, checked_options, format_name, fulfil
from efir.exports.profiles import PROFILES
from efir.pipeline.orders import stored_order
from efir.textfile import readable
from efir.web.access import Viewer
from efir.web.context import Line, RecordingId, TheArchive
from efir.web.recordings import listing_of

router = APIRouter(tags=["recordings"])

LONGEST_NOTES = 3000  # bytes; nginx allows 4 KB for all of a response's headers


class Wishes(BaseModel):
    format: Line = Field("txt", json_schema_extra={"enum": [*FORMATS]})
    profile: Line = Field("default", json_schema_extra={"enum": [*PROFILES]}, description="The subtitles' limits")
    speaker_names: bool = Field(False, description="In subtitles")
    timecodes: bool = Field(False, description="In documents and tables")
    frame_rate: Line | None = Field(None, description="Such as 25 or 29.97; by default, the media's")
    start_timecode: Line | None = Field(None, description="Such as 10:00:00:00; by default, the media's")
    audio: bool | None = Field(None, description="Inside the file; by default, html has it and kaldi does not")

    def options(self) -> ExportOptions:
        if self.profile not in PROFILES:  # never a path, which would read the server's files
            raise OptionError(f"unknown subtitle profile {self.profile!r}; choose from {', '.join(PROFILES)}")
        return checked_options(ExportOptions(PROFILES[self.profile], **self.model_dump(exclude={"format", "profile"})))


@router.get("/recordings/{id}/export", response_class=Response, responses={200: {"content": {"*/*": {}}}})
def export_recording(
    _: Viewer, archive: TheArchive, recording_id: RecordingId, wishes: Annotated[Wishes, Query()]
) -> Response:
    """The transcript as a file, with every edit. The header `X-Efir-Notes` says what to check in it: a note a line,
    percent-encoded."""
    format, options = format_name(wishes.format), wishes.options()
    name = f"{readable(Path(listing_of(archive, recording_id).path.stem))}.{format}{'.zip' * (format == 'kaldi')}"
    notes: list[str] = []
    content = fulfil(stored_order(archive, recording_id, options)._replace(note=notes.append), format)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'",  # for a browser that shows it all the same
    }
    if notes:
        headers["X-Efir-Notes"] = _encoded(notes)
    if format in ("html", "kaldi"):  # gzip would spend seconds on their audio
        headers["Content-Encoding"] = "identity"
    return Response(content, headers=headers, media_type=FORMATS[format].media_type)


def _encoded(notes: Sequence[str]) -> str:
    """The longest note is cut until all fit."""
    lines = [" ".join(note.split()) for note in notes]
    while len(header := quote("\n".join(lines), errors="replace")) > LONGEST_NOTES:
        longest = max(lines, key=len)
        lines[lines.index(longest)] = longest[: len(longest) * 3 // 4] + "…"
    return header

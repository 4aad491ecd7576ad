"""What the player is given. Every path here comes from the archive, and none from the caller."""

from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse
from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope, Send

from efir.errors import MissingError
from efir.kb.originals import Original, original_of
from efir.pipeline.playback import playback_of
from efir.web.access import Viewer
from efir.web.context import RecordingId, TheArchive

# Containers that some browser plays; whether it has the codec, only the browser can tell.
VIDEO_TYPES = dict.fromkeys((".mp4", ".m4v", ".mov"), "video/mp4") | dict.fromkeys((".webm", ".mkv"), "video/webm")
_REVALIDATE = {"Cache-Control": "private, no-cache"}

router = APIRouter(tags=["media"])


def video_type(original: Original) -> str | None:
    return VIDEO_TYPES.get(original.source.path.suffix.lower()) if original.media.frame_rate else None


class _RangedFile(FileResponse):
    """Starlette refuses a bad range in plain text, or with no text; every other refusal here is JSON."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def checked(message: Message) -> None:
            if message.get("status") == 400:
                raise HTTPException(400, "cannot read the Range header; write it like bytes=0-1023")
            if message.get("status") == 416:
                size = {"Content-Range": Headers(raw=message["headers"])["content-range"]}
                raise HTTPException(416, "the range starts past the end of the file", size)
            await send(message)

        await super().__call__(scope, receive, checked)


def _file_of(media_type: str) -> dict[str, Any]:
    content: dict[str, Any] = {"content": {media_type: {}}}
    return {"response_class": FileResponse, "responses": {200: content, 206: content | {"description": "A range"}}}


@router.get("/recordings/{id}/audio", **_file_of("audio/webm"))
def read_audio(_: Viewer, archive: TheArchive, recording_id: RecordingId) -> FileResponse:
    """Opus in WebM, on the transcript's timeline, with range requests. The first request may have to wait for it."""
    return _RangedFile(playback_of(archive, recording_id).audio, headers=_REVALIDATE, media_type="audio/webm")


@router.get("/recordings/{id}/peaks", **_file_of("application/octet-stream"))
def read_peaks(_: Viewer, archive: TheArchive, recording_id: RecordingId) -> FileResponse:
    """A byte for each 20 ms: the loudest sample, from 0 to 255."""
    peaks = playback_of(archive, recording_id).peaks
    return _RangedFile(peaks, headers=_REVALIDATE, media_type="application/octet-stream")


@router.get("/recordings/{id}/video", **_file_of("video/*"))
def read_video(_: Viewer, archive: TheArchive, recording_id: RecordingId) -> FileResponse:
    """The original file, if it has a picture and is in a container that browsers know."""
    original = original_of(archive.database, recording_id)
    if not (media_type := video_type(original)):
        raise MissingError(f"recording {recording_id} has no video that a browser could play")
    with original.named_in_faults():
        return _RangedFile(original.checked_path(), headers=_REVALIDATE, media_type=media_type)

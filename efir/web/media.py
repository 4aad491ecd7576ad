"""What the player is given. Every path here comes from the archive, and none from the caller."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from efir.errors import MissingError
from efir.kb.originals import Original, original_of
from efir.pipeline.playback import playback_of
from efir.web.access import Viewer
from efir.web.context import RecordingId, TheArchive
from efir.web.ranges import ranged

# Containers that some browser plays; whether it has the codec, only the browser can tell.
VIDEO_TYPES = dict.fromkeys((".mp4", ".m4v", ".mov"), "video/mp4") | dict.fromkeys((".webm", ".mkv"), "video/webm")

router = APIRouter(tags=["media"])


def video_type(original: Original) -> str | None:
    return VIDEO_TYPES.get(original.source.path.suffix.lower()) if original.media.frame_rate else None


def _file_of(media_type: str) -> dict[str, Any]:
    content: dict[str, Any] = {"content": {media_type: {}}}
    return {"response_class": FileResponse, "responses": {200: content, 206: content | {"description": "A range"}}}


@router.get("/recordings/{id}/audio", **_file_of("audio/webm"))
def read_audio(_: Viewer, archive: TheArchive, recording_id: RecordingId, request: Request) -> Response:
    """Opus in WebM, on the transcript's timeline, with range requests. The first request may have to wait for it."""
    return ranged(playback_of(archive, recording_id).audio, "audio/webm", request)


@router.get("/recordings/{id}/peaks", **_file_of("application/octet-stream"))
def read_peaks(_: Viewer, archive: TheArchive, recording_id: RecordingId, request: Request) -> Response:
    """A byte for each 20 ms: the loudest sample, from 0 to 255."""
    peaks = playback_of(archive, recording_id).peaks
    return ranged(peaks, "application/octet-stream", request)


@router.get("/recordings/{id}/video", **_file_of("video/*"))
def read_video(_: Viewer, archive: TheArchive, recording_id: RecordingId, request: Request) -> Response:
    """The original file, if it has a picture and is in a container that browsers know."""
    original = original_of(archive.database, recording_id)
    if not (media_type := video_type(original)):
        raise MissingError(f"recording {recording_id} has no video that a browser could play")
    with original.named_in_faults():
        return ranged(original.checked_path(), media_type, request)

"""Takes media in. The body is the file itself, and goes to disk as it arrives."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from efir.errors import MediaError, OptionError
from efir.kb import Archive
from efir.kb.catalogue import Listing
from efir.kb.media_store import Upload
from efir.kb.source import Source, Stamp
from efir.web.access import Editor
from efir.web.context import Line, TheArchive, TheJobs
from efir.web.recordings import Recording, listing_of

SPARE_BYTES = 2**28  # an upload must leave the archive room to save edits
BLOCK_BYTES = 2**22
_BODY = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}

router = APIRouter(tags=["recordings"])


@router.post(
    "/recordings",
    status_code=201,
    openapi_extra={"requestBody": _BODY},
    responses={200: {"model": Recording, "description": "The archive has this content already"}},
)
async def upload_recording(
    _: Editor,
    archive: TheArchive,
    jobs: TheJobs,
    request: Request,
    response: Response,
    name: Annotated[Line, Query(description="The file's name")] = "upload",
) -> Recording:
    """Queues a file for transcription. Send its bytes as the body, not as a form."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "send the file itself as the body, as `curl --data-binary @FILE` does")
    with archive.media.upload(name) as upload:
        async for block in limited_body(request, archive):
            await run_in_threadpool(upload.write, block)
        listing, is_new = await run_in_threadpool(_registered, archive, upload)
    if listing.state == "queued":
        await run_in_threadpool(jobs.add, listing)
    response.status_code = 201 if is_new else 200
    return Recording.of(archive, listing)


async def limited_body(request: Request, archive: Archive) -> AsyncIterator[bytes]:
    """In large blocks. A declared length that is too great is refused before any is read."""
    limit: int = request.app.state.upload_limit
    received, block = 0, bytearray()

    def check(size: int) -> None:
        if size > limit:
            raise HTTPException(413, f"the file is larger than this server's limit of {limit / 1e9:g} GB")
        if size - received > archive.media.free_bytes() - SPARE_BYTES:
            raise HTTPException(413, "the server's disk has no room for this file")

    check(int(request.headers.get("content-length", 0)))
    try:
        async for part in request.stream():
            block += part
            if len(block) >= BLOCK_BYTES or not part:
                check(received + len(block))
                yield bytes(block)
                received, block = received + len(block), bytearray()
    except ClientDisconnect as error:
        raise OptionError("the upload was cut short") from error
    if not received:
        raise OptionError("the file is empty")


def _registered(archive: Archive, upload: Upload) -> tuple[Listing, bool]:
    """Known content is kept only if its own file is gone or has changed."""
    known = archive.catalogue.holder(upload.sha256)
    source = Source(known.path, upload.sha256) if known and _holds(known, upload.sha256) else upload.keep()
    recording_id = archive.catalogue.register(source, Stamp.of(source.path), {})
    if known and known.path != source.path:
        archive.catalogue.relocate(recording_id, source.path)
    return listing_of(archive, recording_id), known is None


def _holds(listing: Listing, sha256: str) -> bool:
    try:
        return Source.from_file(listing.path).sha256 == sha256
    except MediaError:
        return False

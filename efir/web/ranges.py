"""Serves a file or an object, whole or by range, a block at a time."""

import re
from collections.abc import Iterator
from pathlib import Path

from fastapi import HTTPException, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope, Send

from efir.kb.bucket import READ_BYTES, BucketPath
from efir.kb.source import Stamp

_REVALIDATE = {"Cache-Control": "private, no-cache"}


def ranged(path: Path, media_type: str, request: Request) -> Response:
    if not isinstance(path, BucketPath):
        return _RangedFile(path, headers=_REVALIDATE, media_type=media_type)
    size, modified_ns = Stamp.of(path)
    headers = _REVALIDATE | {"Accept-Ranges": "bytes", "ETag": f'"{size:x}-{modified_ns:x}"'}
    asked = request.headers.get("range", "")
    # HTTP lets a server answer several ranges with the whole, and no player asks for them.
    is_part = asked and "," not in asked and request.headers.get("if-range") in (None, headers["ETag"])
    start, stop = _bounds(asked, size) if is_part else (0, size)
    headers["Content-Length"] = str(stop - start)
    if is_part:
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    return StreamingResponse(_blocks(path, start, stop), 206 if is_part else 200, headers, media_type)


class _RangedFile(FileResponse):
    """Starlette refuses a bad range in plain text, or with no text; every other refusal here is JSON."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def checked(message: Message) -> None:
            if message.get("status") == 400:
                raise _malformed()
            if message.get("status") == 416:
                raise _beyond(Headers(raw=message["headers"])["content-range"])
            await send(message)

        await super().__call__(scope, receive, checked)


def _bounds(asked: str, size: int) -> tuple[int, int]:
    found = re.fullmatch(r"(?i)bytes=\s*([0-9]{0,30})-([0-9]{0,30})", asked)
    first, last = found.groups() if found else ("", "")
    if not (first or last) or (first and last and int(first) > int(last)):
        raise _malformed()
    start = int(first) if first else max(0, size - int(last))
    if start >= size:
        raise _beyond(f"bytes */{size}")
    return start, min(int(last) + 1, size) if first and last else size


def _blocks(path: Path, start: int, stop: int) -> Iterator[bytes]:
    with path.open("rb", buffering=0) as file:
        file.seek(start)
        while block := file.read(min(READ_BYTES, stop - file.tell())):
            yield block


def _malformed() -> HTTPException:
    return HTTPException(400, "cannot read the Range header; write it like bytes=0-1023")


def _beyond(content_range: str) -> HTTPException:
    return HTTPException(416, "the range starts past the end of the file", {"Content-Range": content_range})

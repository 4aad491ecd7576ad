"""Caps the size of requests' bodies."""

from fastapi import HTTPException, Request
from starlette.types import Message, Receive

from efir.web.access import sessions

LARGEST_BODY = 32 * 2**20
_LIMITS = {
    ("POST", "/api/recordings"): None,  # these two stream to disk under their own limit
    ("POST", "/v1/audio/transcriptions"): None,
    ("POST", sessions.PATH): 2**16,  # strangers may send this one
}


def capped(request: Request, path: str) -> Receive:
    """Refuses a declared length at once, and a chunked body when it passes the limit."""
    if (limit := _LIMITS.get((request.method, path), LARGEST_BODY)) is None:
        return request.receive
    received = 0

    def check(size: int) -> None:
        if size > limit:
            raise HTTPException(413, f"the request's body is larger than {limit:,} bytes")

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    if (length := request.headers.get("content-length", "")).isdecimal():
        check(int(length))
    return receive

"""Every error under /v1 in OpenAI's shape, whichever layer made it."""

import json
from http import HTTPStatus

from fastapi import HTTPException
from pydantic import BaseModel
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LONGEST_MESSAGE = 500
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_CODES = {401: "invalid_api_key", 413: "request_too_large", 429: "rate_limit_exceeded"}


class ErrorObject(BaseModel):
    message: str
    type: str
    param: str | None = None
    code: str | None = None


class ErrorAnswer(BaseModel):
    error: ErrorObject


def refusal(param: str, cause: str) -> HTTPException:
    return HTTPException(400, {"message": f"{param}: {cause}"[:LONGEST_MESSAGE], "param": param})


class Reshaping:
    """Goes around the guard, whose refusals reach no exception handler."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].removeprefix(scope.get("root_path", "")).split("/")[1:2] != ["v1"]:
            return await self.app(scope, receive, send)
        start: Message = {}
        content = bytearray()

        async def sending(message: Message) -> None:
            if message.get("status", 0) >= 400:
                start.update(message)
            elif not start:
                await send(message)
            elif message.get("more_body"):
                content.extend(message["body"])
            else:
                content.extend(message.get("body", b""))
                body, headers = _reshaped(start["status"], content), MutableHeaders(scope=start)
                headers.update({"content-type": "application/json", "content-length": str(len(body))})
                await send(start)
                await send({"type": "http.response.body", "body": body})

        return await self.app(scope, receive, sending)


def _reshaped(status: int, content: bytearray) -> bytes:
    try:
        detail = json.loads(content)["detail"]
    except ValueError:  # an unexpected fault is answered in plain text
        detail = HTTPStatus(status).phrase
    kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    told = detail if isinstance(detail, dict) else {"message": str(detail)}
    return ErrorAnswer(error=ErrorObject(**told, type=kind, code=_CODES.get(status))).model_dump_json().encode()

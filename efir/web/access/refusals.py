"""The answers that the guard may give in place of any route's."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fastapi import HTTPException
from pydantic import BaseModel

from efir.errors import StorageError


class Refusal(BaseModel):
    detail: str


def declared(reasons: Mapping[Any, str]) -> dict[int | str, dict[str, Any]]:
    """As a route's `responses`, for OpenAPI."""
    return {status: {"model": Refusal, "description": reason} for status, reason in reasons.items()}


REFUSALS = declared(
    {
        400: "The request cannot be read.",
        401: "A login or a valid token is needed.",
        403: "The role is too low, the CSRF token is wrong, or the request comes from another site.",
        413: "The body is too large.",
        "4XX": "The request is refused for the reason given.",
        503: "The archive cannot be used.",
    }
)


def unauthorized(message: str = "log in, or send a valid API token as `Authorization: Bearer TOKEN`") -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


@contextmanager
def storage_faults_hidden() -> Iterator[None]:
    """Their messages name the archive's path, and the caller may be a stranger."""
    try:
        yield
    except StorageError as error:
        logging.getLogger(__name__).error("%s", error)
        raise HTTPException(503, "the archive cannot be used; the server's log says why") from error

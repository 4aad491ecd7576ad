"""Errors as responses. Each is `{"detail": "one line that names the cause"}`."""

import os

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from efir.errors import EfirError, MediaError, MissingError, ModelError, StorageError
from efir.kb import Archive
from efir.kb.bucket import SCHEME, BucketPath
from efir.kb.database import home_folder
from efir.kb.revisions import ConflictError

_STATUSES = ((ConflictError, 409), (MissingError, 404), (MediaError, 404), (StorageError, 503), (ModelError, 503))


def told(error: EfirError, archive: Archive) -> str:
    """The archive's files go by their names in it: where it lies is the server's own affair."""
    home, message = archive.home or home_folder(), str(error)
    for folder in (archive.media.root, home.resolve(), home.absolute()):
        message = message.replace(f"{folder}{os.sep}", "")
    root = archive.media.root
    return message.replace(f"{SCHEME}{root.bucket}" if isinstance(root, BucketPath) else str(root), "(storage)")


def report_faults(app: FastAPI, archive: Archive) -> None:
    @app.exception_handler(EfirError)
    async def ours(_: Request, error: EfirError) -> JSONResponse:
        status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 400)
        return _response(status, told(error, archive))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return _response(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")


def _response(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)

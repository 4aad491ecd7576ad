"""The pages are one document and its bundle, built from `frontend/`."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

STATIC = Path(__file__).parent / "static"
PATHS = ("/", "/recordings/{id:int}", "/search", "/lexicon", "/voices")


def add_pages(app: FastAPI) -> None:
    async def page(request: Request) -> HTMLResponse:
        document = (STATIC / "index.html").read_text("utf-8").replace("{nonce}", request.state.nonce)
        return HTMLResponse(document, headers={"Cache-Control": "no-cache"})

    for path in PATHS:
        app.add_route(path, page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))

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
        headers = {"Cache-Control": "no-cache"}
        if recording_id := request.path_params.get("id"):  # the text is read while the browser loads the bundle
            headers["Link"] = f"</api/recordings/{recording_id}/transcript>; rel=preload; as=fetch; crossorigin"
        return HTMLResponse(document, headers=headers)

    for path in PATHS:
        app.add_route(path, page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))

"""`/health` and `/metrics`, at the paths where monitoring looks for them."""

import asyncio

from fastapi import FastAPI
from fastapi.responses import PlainTextResponse

from efir.kb import Archive
from efir.monitoring.health import PATIENCE_S, Probe, verdict
from efir.monitoring.metrics import CONTENT_TYPE, exposition
from efir.web.access import Viewer

FRESH = {"Cache-Control": "no-store"}


def add_monitoring(app: FastAPI, archive: Archive) -> None:
    probe = Probe(archive)

    @app.api_route("/health", methods=["GET", "HEAD"], include_in_schema=False)
    async def health() -> PlainTextResponse:
        """Not in the pool of threads, which a hung database fills."""
        answer = asyncio.wrap_future(probe.ask())
        await asyncio.wait([answer], timeout=PATIENCE_S)
        status, text = verdict(answer.done() and answer.result())
        return PlainTextResponse(text, status, FRESH)

    @app.get("/metrics", include_in_schema=False)
    def metrics(_: Viewer) -> PlainTextResponse:
        return PlainTextResponse(exposition(archive), headers=FRESH, media_type=CONTENT_TYPE)

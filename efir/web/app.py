"""The server's parts, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware

from efir import __version__
from efir.kb import Archive
from efir.settings import Settings
from efir.web import (
    exports,
    history,
    lexicon,
    media,
    punctuation,
    recordings,
    search,
    status,
    transcripts,
    uploads,
    voices,
)
from efir.web.access import REFUSALS, protect
from efir.web.faults import report_faults
from efir.web.jobs import jobs_for
from efir.web.monitoring import add_monitoring
from efir.web.openai.routes import add_openai
from efir.web.pages import add_pages
from efir.web.reference import add_reference


def create_app(archive: Archive, settings: Settings, *, login: bool, upload_limit: int) -> FastAPI:
    """`settings` are those that uploads are transcribed with. `upload_limit` is in bytes."""
    jobs = jobs_for(archive, settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        jobs.start()
        yield
        jobs.close()

    app = FastAPI(
        title="Efir",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.archive, app.state.jobs, app.state.upload_limit = archive, jobs, upload_limit
    for part in (
        recordings,
        exports,
        uploads,
        media,
        transcripts,
        history,
        search,
        lexicon,
        voices,
        punctuation,
        status,
    ):
        app.include_router(part.router, prefix="/api", responses=REFUSALS)
    add_monitoring(app, archive)
    add_pages(app)
    add_reference(app)
    report_faults(app, archive)
    app.add_middleware(GZipMiddleware, minimum_size=50_000, compresslevel=1)
    protect(app, archive, login=login)
    add_openai(app, archive, settings)
    return app

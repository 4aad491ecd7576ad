"""The routes under /v1."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any, Literal

from fastapi import APIRouter, FastAPI, HTTPException, Path, Request, Response
from pydantic import BaseModel

from efir.kb import Archive
from efir.settings import Settings
from efir.web.access import Editor, Viewer
from efir.web.openai.desk import Desk
from efir.web.openai.errors import ErrorAnswer, Reshaping
from efir.web.openai.fields import Fields
from efir.web.openai.form import read_form
from efir.web.uploads import limited_body

_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorAnswer, "description": "An error, in OpenAI's shape"} for status in ("4XX", "5XX")
}
_ANSWERS: dict[str, Any] = {"content": {kind: {} for kind in ("application/json", "text/plain", "text/event-stream")}}


class ModelCard(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "efir"


class ModelList(BaseModel):
    object: Literal["list"] = "list"
    data: list[ModelCard]


def add_openai(app: FastAPI, archive: Archive, settings: Settings) -> None:
    """Call it after `protect`, so that the guard's refusals are reshaped too."""
    desk = Desk(archive, settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        desk.sweep()
        yield
        desk.stop_worker()

    router = APIRouter(prefix="/v1", tags=["openai"], responses=_ERRORS, lifespan=lifespan)

    @router.post("/audio/transcriptions", response_class=Response, responses={200: _ANSWERS}, openapi_extra=_form())
    async def create_transcription(_: Editor, request: Request) -> Response:
        """Transcribes a file, and keeps neither it nor its text."""
        with desk.place() as folder:
            content_type = request.headers.get("content-type", "")
            path, fields = await read_form(content_type, limited_body(request, archive), folder)
            # After the body, all that can be received is the caller's leaving.
            answer, leaving = asyncio.ensure_future(desk.answer(path, fields)), asyncio.ensure_future(request.receive())
            try:
                await asyncio.wait([answer, leaving], return_when=asyncio.FIRST_COMPLETED)
                if not answer.done():
                    raise HTTPException(400, "the request was given up")
            finally:
                answer.cancel()
                leaving.cancel()
        body, media_type = answer.result()
        return Response(body, media_type=media_type)

    @router.get("/models")
    async def list_models(_: Viewer) -> ModelList:
        """Every name means the server's own models. Some clients offer only the names that are listed."""
        return ModelList(data=[ModelCard(id="efir"), ModelCard(id="whisper-1")])

    @router.get("/models/{model:path}")
    async def read_model(_: Viewer, model: Annotated[str, Path(max_length=200)]) -> ModelCard:
        """Any name is accepted."""
        return ModelCard(id=model)

    app.include_router(router)
    build = app.build_middleware_stack
    app.build_middleware_stack = lambda: Reshaping(build())  # type: ignore[method-assign]


def _form() -> dict[str, Any]:
    schema: dict[str, Any] = Fields.model_json_schema() | {"required": ["file"]}
    schema["properties"] = {"file": {"type": "string", "format": "binary"}, **schema["properties"]}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}

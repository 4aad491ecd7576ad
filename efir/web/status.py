"""What this server is and how its transcriptions stand."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from efir import __version__, exports
from efir.exports.profiles import PROFILES
from efir.pipeline.ingest.discovery import MEDIA_SUFFIXES
from efir.web.access import Viewer
from efir.web.context import TheJobs

router = APIRouter(tags=["server"])


class Status(BaseModel):
    version: str
    formats: list[str]
    profiles: list[str] = Field(description="Of subtitles")
    suffixes: list[str] = Field(description="Of the files that are taken for media in a folder")
    upload_limit: int = Field(description="Bytes")
    loading: float | None = Field(description="From 0 to 1, while a model is being fetched or converted")
    fault: str | None = Field(description="What stopped the transcriptions; a retry starts them again")


@router.get("/status")
def read_status(_: Viewer, jobs: TheJobs, request: Request) -> Status:
    step = jobs.loading
    return Status(
        version=__version__,
        formats=list(exports.FORMATS),
        profiles=list(PROFILES),
        suffixes=sorted(MEDIA_SUFFIXES),
        upload_limit=request.app.state.upload_limit,
        loading=step.done / (step.total or float("inf")) if step else None,
        fault=jobs.fault,
    )

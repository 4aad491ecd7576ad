"""What the routes are given, and the kinds of value that they take."""

from typing import Annotated

from fastapi import Depends, Path, Request
from pydantic import StringConstraints

from efir.kb import Archive
from efir.kb.schema import LARGEST_ID
from efir.web.jobs import Jobs


async def _archive(request: Request) -> Archive:
    archive: Archive = request.app.state.archive
    return archive


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


TheArchive = Annotated[Archive, Depends(_archive)]
TheJobs = Annotated[Jobs, Depends(_jobs)]
RecordingId = Annotated[int, Path(alias="id", ge=1, le=LARGEST_ID)]
Line = Annotated[str, StringConstraints(max_length=1000, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]

"""Who changed what, and going back."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from efir.kb.revisions.differences import Difference, differences
from efir.kb.schema import LARGEST_ID
from efir.web.access import Editor, Viewer
from efir.web.context import RecordingId, TheArchive
from efir.web.shapes import Number

MOST_SHOWN = 20

router = APIRouter(tags=["transcripts"])


class Revision(BaseModel):
    number: int
    time: datetime
    author: str
    differences: list[Difference] = Field(description=f"The first {MOST_SHOWN}; none if another transcript was shown")
    count: int = Field(description="Of all its differences")


class Restoration(BaseModel):
    revision: Number | None = Field(description="The text as it was after this one; null for the machine's")


@router.get("/recordings/{id}/revisions")
def list_revisions(
    _: Viewer,
    archive: TheArchive,
    recording_id: RecordingId,
    before: Number = LARGEST_ID,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> list[Revision]:
    """The newest first. For the next page, give the last one's number as `before`."""
    listed = []
    for one in reversed(archive.revisions.history(recording_id, last=limit, before=before)):
        found = differences(one.before, one.after)
        listed.append(
            Revision(
                number=one.number,
                time=one.created_at,
                author=one.author,
                differences=found[:MOST_SHOWN],
                count=len(found),
            )
        )
    return listed


@router.post("/recordings/{id}/revisions", status_code=204)
def restore_revision(caller: Editor, archive: TheArchive, recording_id: RecordingId, wanted: Restoration) -> None:
    """That is itself a revision, so it can be taken back."""
    archive.revisions.restore(recording_id, wanted.revision, caller.name)

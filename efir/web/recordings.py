"""The catalogue: listing, describing, retrying and removing recordings."""

from pathlib import Path
from typing import Annotated, Self

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from efir import air_time
from efir.errors import MissingError, OptionError
from efir.kb import Archive
from efir.kb.browsing import Shelf, Sort, browse, facets
from efir.kb.catalogue import FACTS, Listing, Review, State
from efir.kb.schema import LARGEST_ID
from efir.textfile import readable
from efir.web.access import Admin, Editor, Viewer
from efir.web.context import Line, RecordingId, TheArchive, TheJobs

router = APIRouter(tags=["recordings"])


class Recording(BaseModel):
    id: int
    name: str = Field(description="The file's name")
    title: str | None
    channel: str | None
    programme: str | None
    air_time: str | None
    duration: float | None = Field(description="In seconds; null until it has a transcript")
    state: State
    progress: float | None = Field(description="From 0 to 1, while it is running")
    error: str | None
    review: Review | None
    edited: bool
    uploaded: bool = Field(description="The archive holds the media, and removing the recording deletes it")

    @classmethod
    def of(cls, archive: Archive, listing: Listing) -> Self:
        return cls(
            id=listing.id,
            name=readable(Path(listing.path.name)),
            **{fact: getattr(listing, fact) for fact in FACTS},
            duration=None if listing.duration_ms is None else listing.duration_ms / 1000,
            state=listing.state,
            progress=listing.progress if listing.state == "running" else None,
            error=listing.error,
            review=listing.review,
            edited=listing.is_edited,
            uploaded=archive.media.is_upload(listing.path),
        )


class Description(BaseModel):
    """A field that is left out stays as it is; null or an empty text clears it."""

    title: Line | None = None
    channel: Line | None = None
    programme: Line | None = None
    air_time: Line | None = None
    review: Review | None = None


class Facets(BaseModel):
    channel: list[str]
    programme: list[str]


def listing_of(archive: Archive, recording_id: int) -> Listing:
    if not (found := archive.catalogue.listings([recording_id])):
        raise MissingError(f"the archive has no recording {recording_id}")
    return found[0]


@router.get("/recordings")
def list_recordings(
    _: Viewer,
    archive: TheArchive,
    response: Response,
    q: Annotated[Line, Query(description="Parts of the name, title, channel or programme")] = "",
    state: State | None = None,
    review: Review | None = None,
    channel: Line | None = None,
    programme: Line | None = None,
    sort: Sort = "added",
    descending: bool = True,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    offset: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
) -> list[Recording]:
    """The header `X-Total-Count` says how many pass the filters."""
    shelf = Shelf(q, state, review, channel, programme, sort, descending)
    listings, total = browse(archive.database, archive.catalogue, shelf, limit, offset)
    response.headers["X-Total-Count"] = str(total)
    return [Recording.of(archive, listing) for listing in listings]


@router.get("/facets")
def list_facets(_: Viewer, archive: TheArchive) -> Facets:
    """The values to filter by."""
    return Facets(**facets(archive.database))


@router.get("/recordings/{id}")
def read_recording(_: Viewer, archive: TheArchive, recording_id: RecordingId) -> Recording:
    return Recording.of(archive, listing_of(archive, recording_id))


@router.patch("/recordings/{id}")
def describe_recording(_: Editor, archive: TheArchive, recording_id: RecordingId, given: Description) -> Recording:
    facts = {
        name: " ".join((value or "").split()) or None for name, value in given.model_dump(exclude_unset=True).items()
    }
    if typed := facts.get("air_time"):
        try:
            facts["air_time"] = air_time.parsed(typed)
        except ValueError as error:
            raise OptionError(f"cannot read the air time {typed!r}: {error}; write it like 2022-02-24 05:30") from error
    archive.catalogue.describe(recording_id, facts)
    return Recording.of(archive, listing_of(archive, recording_id))


@router.delete("/recordings/{id}", status_code=204)
def remove_recording(_: Admin, archive: TheArchive, recording_id: RecordingId, force: bool = False) -> None:
    """One that people have edited needs `force`."""
    archive.catalogue.remove([recording_id], with_edits=force)


@router.post("/recordings/{id}/retry")
def retry_recording(_: Editor, archive: TheArchive, jobs: TheJobs, recording_id: RecordingId) -> Recording:
    """Transcribes one that failed, or that a stopped run left queued."""
    listing = listing_of(archive, recording_id)
    if listing.state == "done":
        raise OptionError(f"recording {recording_id} is neither failed nor queued")
    if listing.state == "failed":
        archive.catalogue.queue([recording_id])
    answer = Recording.of(archive, listing_of(archive, recording_id))
    jobs.add(listing)
    return answer

"""Search, and mentions over time."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field

from efir.errors import OptionError
from efir.exports.hits import hit_fields, hits_as_csv
from efir.kb.reports import mentions_over_time
from efir.kb.schema import LARGEST_ID
from efir.kb.search import PAGE_SIZE, Filters
from efir.kb.search.mentions import Order
from efir.web.access import Viewer
from efir.web.context import Line, TheArchive

MOST_ROWS = 100_000

router = APIRouter(tags=["search"])


class Match(BaseModel):
    text: str
    start: float
    end: float
    span: tuple[int, int] = Field(description="Where it lies in the snippet, in code points")


class Hit(BaseModel):
    recording: int
    name: str
    title: str | None
    channel: str | None
    programme: str | None
    air_time: str | None
    start: float
    end: float
    turn: int
    speaker: str
    language: str
    snippet: str
    words: list[Match]


class Period(BaseModel):
    name: str | None = Field(description="Null for the recordings without an air time")
    mentions: int
    recordings: int = Field(description="With a mention")
    searched: int = Field(description="All that pass the filters")


async def _filters(
    speaker: Line | None = None,
    language: Line | None = None,
    channel: Line | None = None,
    programme: Line | None = None,
    since: Line | None = None,
    until: Line | None = None,
    recording: int | None = None,
) -> Filters:
    return Filters(**locals())


Filtered = Annotated[Filters, Depends(_filters)]


@router.get("/search")
def search(
    _: Viewer,
    archive: TheArchive,
    response: Response,
    q: Line,
    filters: Filtered,
    exact: bool = False,
    order: Order = "relevance",
    limit: Annotated[int, Query(ge=1, le=1000)] = PAGE_SIZE,
    offset: Annotated[int, Query(ge=0, le=LARGEST_ID)] = 0,
) -> list[Hit]:
    """The header `X-Has-More` is `true` if there is another page."""
    page = archive.search.find(q, filters, exact=exact, order=order, limit=limit, offset=offset)
    response.headers["X-Has-More"] = str(page.has_more).lower()
    return [Hit.model_validate(hit_fields(hit)) for hit in page.hits]


@router.get("/search.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def search_as_table(
    _: Viewer, archive: TheArchive, q: Line, filters: Filtered, exact: bool = False, order: Order = "relevance"
) -> Response:
    """Every hit, for a spreadsheet. More than 100,000 are refused."""
    page = archive.search.find(q, filters, exact=exact, order=order, limit=MOST_ROWS)
    if page.has_more:
        raise OptionError(f"more than {MOST_ROWS:,} hits; narrow the search, or use `efir search`")
    hits = (replace(hit, path=Path(hit.path.name)) for hit in page.hits)  # the server's folders are its own affair
    headers = {"Content-Disposition": "attachment; filename=search.csv"}
    return Response(hits_as_csv(hits), headers=headers, media_type="text/csv")


@router.get("/mentions")
def count_mentions(
    _: Viewer,
    archive: TheArchive,
    q: Line,
    filters: Filtered,
    exact: bool = False,
    per: Literal["day", "week", "month", "year"] = "month",
) -> list[Period]:
    """Every period that has a recording, in order."""
    return [Period(**one._asdict()) for one in mentions_over_time(archive.database, q, filters, per=per, exact=exact)]

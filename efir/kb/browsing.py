"""The catalogue a page at a time: filtered and sorted."""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import func, select

from efir.kb.catalogue import Catalogue, Listing, Review, State, review_state, with_transcripts
from efir.kb.database import Database
from efir.kb.schema import recordings, transcripts

Sort = Literal["added", "name", "air_time", "duration", "channel"]
_KEYS = {"air_time": recordings.c.air_time, "duration": transcripts.c.duration_ms, "channel": recordings.c.channel}


@dataclass(frozen=True, slots=True)
class Shelf:
    text: str = ""  # each of its words is part of the file's name, the title, the channel or the programme
    state: State | None = None
    review: Review | None = None
    channel: str | None = None
    programme: str | None = None
    sort: Sort = "added"
    descending: bool = True


def browse(
    database: Database, catalogue: Catalogue, shelf: Shelf, limit: int, offset: int
) -> tuple[list[Listing], int]:
    """A page, and how many there are in all."""
    query = select(recordings.c.id).select_from(with_transcripts)
    for column, wanted in (
        (recordings.c.state, "queued" if shelf.state == "running" else shelf.state),
        (review_state, shelf.review),
        (recordings.c.channel, shelf.channel),
        (recordings.c.programme, shelf.programme),
    ):
        query = query if wanted is None else query.where(column == wanted)
    if shelf.state in ("queued", "running"):
        is_running = recordings.c.id.in_(catalogue.work.claimed())
        query = query.where(is_running if shelf.state == "running" else ~is_running)
    keys = (_KEYS.get(shelf.sort, recordings.c.id), recordings.c.id)
    ordered = query.order_by(*((key.desc() if shelf.descending else key.asc()).nulls_last() for key in keys))
    with database.transaction() as connection:
        if shelf.text.strip() or shelf.sort == "name":  # the databases ignore case only in ASCII
            texts = (recordings.c[name] for name in ("path", "title", "channel", "programme"))
            found = _by_text(connection.execute(ordered.add_columns(*texts)).all(), shelf)
            page, total = found[offset : offset + limit], len(found)
        else:
            page = list(connection.scalars(ordered.limit(limit).offset(offset)))
            total = connection.execute(select(func.count()).select_from(query.subquery())).scalar_one()
    listings = {listing.id: listing for listing in catalogue.listings(page)}
    return [listings[one] for one in page if one in listings], total


def facets(database: Database) -> dict[str, list[str]]:
    """The channels and the programmes that the archive has."""
    with database.transaction() as connection:
        return {
            column.name: sorted(connection.scalars(select(column).where(column.is_not(None)).distinct()), key=_folded)
            for column in (recordings.c.channel, recordings.c.programme)
        }


def _by_text(rows: Sequence[Sequence[Any]], shelf: Shelf) -> list[int]:
    separator, texts = os.sep.encode(), {}
    for recording_id, path, title, channel, programme in rows:
        name = path.rpartition(separator)[2].decode(errors="replace")
        texts[recording_id] = _folded(" ".join(filter(None, (title, name, channel, programme))))
    found = list(texts)
    for word in _folded(shelf.text).split():
        found = [one for one in found if word in texts[one]]
    if shelf.sort == "name":
        found.sort(key=lambda one: _alphabetical(texts[one]), reverse=shelf.descending)
    return found


def _alphabetical(text: str) -> str:
    """Unicode puts these letters after я. `translate` would take five times as long."""
    text = text.replace("ґ", "г\uffff").replace("є", "е\uffff").replace("ё", "е")
    return text.replace("і", "и\ufffe").replace("ї", "и\uffff")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold().replace("’", "'").replace("ʼ", "'")

"""Full-text search over the transcripts that are shown.

`index` stores each turn's `tokens` in `passages`. A query is read by `syntax` and expanded by `patterns`; `candidates`
asks `fts5` or `gin` which passages may hold it, `matching` confirms them, `mentions` orders them, and `hits` adds times
and snippets.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, select

from efir.errors import OptionError
from efir.kb.database import Database
from efir.kb.schema import recordings, turns
from efir.kb.search.filters import Filters
from efir.kb.search.index import catch_up

if TYPE_CHECKING:
    from efir.kb.search.hits import Hit
    from efir.kb.search.mentions import Mention, Order

__all__ = ["PAGE_SIZE", "Filters", "Page", "Search"]

PAGE_SIZE = 50


class Page(NamedTuple):
    hits: list[Hit]
    has_more: bool


class Search:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(
        self,
        query: str,
        filters: Filters | None = None,
        *,
        exact: bool = False,
        order: Order = "relevance",
        limit: int | None = PAGE_SIZE,
        offset: int = 0,
    ) -> Page:
        """A page of hits; with no limit, all of them. With `exact`, words match only in the form that was typed."""
        from efir.kb.search.hits import read_hits

        if not (0 <= offset < 2**62 and 0 <= (limit or 0) < 2**62):
            raise OptionError("the page is out of range")
        with self.mentions(query, filters, exact=exact, order=order) as (connection, found):
            hits = list(read_hits(connection, islice(found, offset, None if limit is None else offset + limit)))
            return Page(hits, next(found, None) is not None)

    def unmet(self, filters: Filters) -> list[str]:
        """The names of the filters that nothing in the archive passes, each taken alone."""
        given = {name: value for name, value in asdict(filters).items() if value is not None}
        with self._database.transaction() as connection:

            def is_met(one: Filters) -> bool:
                shown = select(turns.c.position).where(turns.c.transcript_id == recordings.c.transcript_id)
                return (
                    connection.scalar(shown.where(one.of_recordings(connection), one.of_turns(connection)).limit(1))
                    is not None
                )

            return [name for name, value in given.items() if not is_met(Filters(**{name: value}))]

    @contextmanager
    def mentions(
        self, query: str, filters: Filters | None = None, *, exact: bool = False, order: Order = "oldest"
    ) -> Iterator[tuple[Connection, Iterator[Mention]]]:
        """Where the hits are, for those who only count them, and the transaction in which they are found."""
        # Every command opens the archive, and few need the dictionaries and the numerals.
        from efir.kb.search.mentions import mentions
        from efir.kb.search.patterns import expand
        from efir.kb.search.syntax import parse

        patterns = expand(parse(query), exact=exact)
        catch_up(self._database)
        with self._database.transaction() as connection:
            yield connection, mentions(connection, patterns, filters or Filters(), order)

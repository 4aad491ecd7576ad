"""Counts over the archive: mentions over time, and who talked for how long in which language."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from sqlalchemy import select

from efir.errors import OptionError
from efir.kb.database import Database
from efir.kb.schema import recordings, speakers, talk_ms, turns, voices
from efir.kb.search import Filters, Search
from efir.kb.search.filters import spoken_by, sure_name

PERIODS: dict[str, Callable[[str], str]] = {
    "day": lambda air_time: air_time[:10],
    "week": lambda air_time: "{:04}-W{:02}".format(*date.fromisoformat(air_time[:10]).isocalendar()),
    "month": lambda air_time: air_time[:7],
    "year": lambda air_time: air_time[:4],
}


class Period(NamedTuple):
    name: str | None  # None for the recordings without an air time
    mentions: int
    recordings: int  # with a mention
    searched: int  # all that pass the filters


class TalkTime(NamedTuple):
    """Milliseconds, the longest first. A speaker without a name is one recording's, such as 3:S1."""

    by_speaker: dict[str, int]
    by_language: dict[str, int]


def mentions_over_time(
    database: Database, query: str, filters: Filters | None = None, *, per: str = "month", exact: bool = False
) -> list[Period]:
    """Every period that has a recording, so that silence on a subject can be told from a gap in the archive."""
    if per not in PERIODS:
        raise OptionError(f"unknown period {per!r}; choose from {', '.join(PERIODS)}")
    filters = filters or Filters()
    with Search(database).mentions(query, filters, exact=exact) as (connection, found):
        counts = Counter(mention.transcript_id for mention in found)
        aired = select(recordings.c.transcript_id, recordings.c.air_time).where(filters.of_recordings(connection))
        periods: dict[str | None, list[int]] = {}
        for transcript_id, air_time in connection.execute(aired.order_by(recordings.c.air_time.nulls_last())):
            periods.setdefault(PERIODS[per](air_time) if air_time else None, []).append(counts[transcript_id])
    return [Period(name, sum(each), sum(map(bool, each)), len(each)) for name, each in periods.items()]


def talk_time(database: Database, filters: Filters | None = None) -> TalkTime:
    """The length of turns, with the pauses inside them."""
    filters = filters or Filters()
    keys = recordings.c.id, turns.c.speaker, voices.c.name, speakers.c.naming, turns.c.language
    by_speaker: Counter[str] = Counter()
    by_language: Counter[str] = Counter()
    with database.transaction() as connection:
        totals = (
            select(recordings.c.id, turns.c.speaker, sure_name, turns.c.language, talk_ms)
            .join_from(recordings, turns, recordings.c.transcript_id == turns.c.transcript_id)
            .outerjoin(speakers, spoken_by)
            .outerjoin(voices, voices.c.id == speakers.c.voice_id)
            .where(filters.of_recordings(connection), filters.of_turns(connection))
            .group_by(*keys)
            .order_by(*keys)
        )
        for recording_id, label, name, language, ms in connection.execute(totals):
            by_speaker[name or f"{recording_id}:{label}"] += ms
            by_language[language] += ms
    return TalkTime(dict(by_speaker.most_common()), dict(by_language.most_common()))

"""A mention as a reader sees it: who said it, when, and among which words."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, String, bindparam, cast, select

from efir.kb.bucket import located
from efir.kb.catalogue import FACTS
from efir.kb.database import deserialized
from efir.kb.rows import read_word
from efir.kb.schema import recordings, speakers, turns, voices
from efir.kb.search.filters import spoken_by, sure_name
from efir.kb.search.mentions import Mention
from efir.kb.search.schema import passages
from efir.transcript import Word

CONTEXT_WORDS = 8  # on each side: with the match, about a line and a half
BATCH = 256  # mentions whose turns are read at once

_TURNS = (
    select(recordings.c.id, recordings.c.path, *(recordings.c[name] for name in FACTS), sure_name.label("name"))
    .add_columns(turns.c.transcript_id, turns.c.position, turns.c.speaker, turns.c.language)
    # Parsed a turn at a time: a page's words held all at once set off the garbage collector, which takes 40 ms.
    .add_columns(cast(turns.c.words, String).label("words"))
    .join_from(passages, turns)
    .join(recordings, recordings.c.transcript_id == turns.c.transcript_id)
    .outerjoin(speakers, spoken_by)
    .outerjoin(voices, voices.c.id == speakers.c.voice_id)
    .where(passages.c.id.in_(bindparam("ids")))
)


@dataclass(frozen=True, slots=True)
class Hit:
    recording: int
    path: Path
    title: str | None
    channel: str | None
    programme: str | None
    air_time: str | None  # of the recording's start
    position: int  # of the turn
    speaker: str  # a name, or else the label
    language: str
    words: tuple[Word, ...]  # those that matched
    snippet: str
    marks: tuple[tuple[int, int], ...]  # where each of `words` starts and ends in the snippet

    @property
    def start_ms(self) -> int:
        return self.words[0].start_ms

    @property
    def end_ms(self) -> int:
        return self.words[-1].end_ms


def read_hits(connection: Connection, mentions: Iterator[Mention]) -> Iterator[Hit]:
    while batch := list(islice(mentions, BATCH)):
        # A turn is asked for by one of its passages, since SQLite uses no index for a list of two-column keys.
        ids = {mention[:2]: mention.passage for mention in batch}
        rows = connection.execute(_TURNS, {"ids": list(ids.values())})
        found = {(row.transcript_id, row.position): row for row in rows}
        for turn, in_turn in groupby(batch, key=lambda mention: mention[:2]):
            words = deserialized(found[turn].words)
            yield from (_hit(found[turn], words, mention) for mention in in_turn)


def _hit(row: Row[*tuple[Any, ...]], words: list[list[Any]], mention: Mention) -> Hit:
    return Hit(
        row.id,
        located(row.path),
        row.title,
        row.channel,
        row.programme,
        row.air_time,
        row.position,
        row.name or row.speaker,
        row.language,
        tuple(read_word(words[place]) for place in mention.match.words),
        *_snippet(words, mention.match.words),
    )


def _snippet(words: list[list[Any]], matched: tuple[int, ...]) -> tuple[str, tuple[tuple[int, int], ...]]:
    start, end = max(0, matched[0] - CONTEXT_WORDS), min(len(words), matched[-1] + 1 + CONTEXT_WORDS)
    snippet, marks = "… " * (start > 0), []
    for place in range(start, end):
        if place in matched:
            marks.append((len(snippet), len(snippet) + len(words[place][0])))
        snippet += words[place][0] + " "
    return snippet + "…" if end < len(words) else snippet[:-1], tuple(marks)

"""A mention as a reader sees it: who said it, when, and among which words."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from sqlalchemy import Connection, bindparam, select

from efir.kb.catalogue import FACTS
from efir.kb.rows import read_word
from efir.kb.schema import recordings, speakers, turns, voices
from efir.kb.search.filters import spoken_by, sure_name
from efir.kb.search.mentions import Mention
from efir.transcript import Word

CONTEXT_WORDS = 8  # on each side: with the match, about a line and a half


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


def read_hits(connection: Connection, mentions: Iterable[Mention]) -> Iterator[Hit]:
    facts = [recordings.c[name] for name in FACTS]
    read = (
        select(recordings.c.id, recordings.c.path, *facts, turns, sure_name.label("name"))
        .join_from(turns, recordings, recordings.c.transcript_id == turns.c.transcript_id)
        .outerjoin(speakers, spoken_by)
        .outerjoin(voices, voices.c.id == speakers.c.voice_id)
        .where(turns.c.transcript_id == bindparam("transcript_id"), turns.c.position == bindparam("position"))
    )
    for (transcript_id, position), in_turn in groupby(mentions, key=lambda mention: mention[:2]):
        row = connection.execute(read, {"transcript_id": transcript_id, "position": position}).one()
        texts = [word[0] for word in row.words]
        for mention in in_turn:
            yield Hit(
                row.id,
                Path(os.fsdecode(row.path)),
                row.title,
                row.channel,
                row.programme,
                row.air_time,
                row.position,
                row.name or row.speaker,
                row.language,
                tuple(read_word(row.words[place]) for place in mention.match.words),
                *_snippet(texts, mention.match.words),
            )


def _snippet(texts: list[str], matched: tuple[int, ...]) -> tuple[str, tuple[tuple[int, int], ...]]:
    start, end = max(0, matched[0] - CONTEXT_WORDS), min(len(texts), matched[-1] + 1 + CONTEXT_WORDS)
    snippet, marks = "… " * (start > 0), []
    for place in range(start, end):
        if place in matched:
            marks.append((len(snippet), len(snippet) + len(texts[place])))
        snippet += texts[place] + " "
    return snippet + "…" if end < len(texts) else snippet[:-1], tuple(marks)

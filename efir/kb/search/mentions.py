"""Walks the mentions of a query in order, and reads no more passages than the caller takes mentions."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from sqlalchemy import Connection, String, bindparam, cast, select

from efir.errors import OptionError
from efir.kb.schema import recordings, turns
from efir.kb.search.candidates import candidates, known_counts
from efir.kb.search.filters import Filters
from efir.kb.search.matching import Finder, Match, Matcher
from efir.kb.search.passages import HEAD_TOKENS, Passage, rejoined
from efir.kb.search.patterns import Patterns
from efir.kb.search.schema import IDS_PER_TRANSCRIPT, passages

Order = Literal["relevance", "newest", "oldest"]

FIRST_BATCH, LARGEST_BATCH = 32, 2048  # passages; the first is about a page
LEADERS = 8  # transcripts that are read whole for a common word, before the index is asked; enough for a filtered page
FEW_TRANSCRIPTS = 2000  # are asked for by id, so that a rare word costs the same in any archive
_FIELDS = passages.c.own_from, passages.c.tokens, passages.c.spoken
# Most passages are turned down for their tokens alone, so their JSON is read only afterwards.
_RAW_FIELDS = *_FIELDS[:2], cast(passages.c.spoken, String)


class Mention(NamedTuple):
    transcript_id: int
    position: int
    match: Match
    passage: int  # its id


def mentions(connection: Connection, patterns: Patterns, filters: Filters, order: Order) -> Iterator[Mention]:
    """By relevance, those in the form that was typed come first. A recording's own are in the order of time."""
    if order not in get_args(Order):
        raise OptionError(f"unknown order {order!r}; choose from {', '.join(get_args(Order))}")
    walk, typed = _Walk(connection, patterns, filters, order), patterns.as_typed()
    if order != "relevance" or typed == patterns:
        yield from walk.through(patterns)
    else:
        yield from (mention for mention in walk.through(typed) if mention.match.is_typed)
        yield from (mention for mention in walk.through(patterns) if not mention.match.is_typed)


class _Walk:
    def __init__(self, connection: Connection, patterns: Patterns, filters: Filters, order: Order) -> None:
        self._connection, self._order, self._matcher = connection, order, Matcher(patterns)
        every = [pattern for group in (*patterns.wanted, patterns.unwanted) for pattern in group]
        self._needs_turn = any(len(pattern.slots) > HEAD_TOKENS for pattern in every)
        self._heads = Finder([pattern.head for pattern in patterns.wanted[0]])
        by_time = [key if order == "oldest" else key.desc() for key in (recordings.c.air_time, recordings.c.id)]
        shown = select(recordings.c.transcript_id).where(filters.of_recordings(connection))
        self._shown = shown.order_by(by_time[0].nulls_last(), by_time[1])
        self._read = select(passages.c.transcript_id, passages.c.position, *_RAW_FIELDS, passages.c.id).where(
            passages.c.id.in_(bindparam("ids"))
        )
        if filters.speaker is not None or filters.language is not None:
            self._read = self._read.join(turns).where(filters.of_turns(connection))

    def through(self, narrowed: Patterns) -> Iterator[Mention]:
        """The mentions in those passages that the index gives for `narrowed`."""
        for ids in self._ids(narrowed):
            ranks = {number // IDS_PER_TRANSCRIPT: rank for rank, number in enumerate(ids)}
            rows = self._connection.execute(self._read, {"ids": ids}).all()
            likely = sorted((ranks[row[0]], *row) for row in rows if self._heads.may_match(row[3]))
            for _, transcript_id, position, own_from, tokens, spoken, number in likely:
                passage = Passage(own_from, tokens, json.loads(spoken))
                words, offset = passage.words(), passage.first
                if self._needs_turn and self._heads.spans(words):
                    words, offset = self._turn(transcript_id, position), 0
                for match in self._matcher.matches(words, offset):
                    if match.first in passage.own:
                        yield Mention(transcript_id, position, match, number)

    def _ids(self, narrowed: Patterns) -> Iterator[Sequence[int]]:
        leaders = self._ranked(known_counts(self._connection, narrowed))[:LEADERS]
        for transcript_id in leaders:
            yield self._connection.scalars(select(passages.c.id).filter_by(transcript_id=transcript_id)).all()
        yield from self._batches(candidates(self._connection, narrowed), leaders)

    @cached_property
    def _transcripts(self) -> Sequence[int]:
        return self._connection.scalars(self._shown).all()

    def _ranked(self, counts: Mapping[int, int]) -> list[int]:
        """The most relevant transcript has the most passages to look at."""
        if not counts:
            return []
        if len(counts) <= FEW_TRANSCRIPTS:
            found = list(self._connection.scalars(self._shown.where(recordings.c.transcript_id.in_(list(counts)))))
        else:
            found = [transcript_id for transcript_id in self._transcripts if transcript_id in counts]
        return sorted(found, key=counts.__getitem__, reverse=True) if self._order == "relevance" else found

    def _batches(self, ids: Sequence[int], done: Collection[int]) -> Iterator[list[int]]:
        """Whole transcripts, in order."""
        found, start = {}, 0
        while start < len(ids):
            transcript_id = ids[start] // IDS_PER_TRANSCRIPT
            end = bisect_left(ids, (transcript_id + 1) * IDS_PER_TRANSCRIPT, start)
            found[transcript_id], start = ids[start:end], end
        batch: list[int] = []
        size = FIRST_BATCH
        for transcript_id in self._ranked({one: len(group) for one, group in found.items() if one not in done}):
            batch += found[transcript_id]
            if len(batch) >= size:
                yield batch
                batch, size = [], min(2 * size, LARGEST_BATCH)
        if batch:
            yield batch

    def _turn(self, transcript_id: int, position: int) -> list[str]:
        held = select(*_FIELDS).filter_by(transcript_id=transcript_id, position=position).order_by(passages.c.own_from)
        return rejoined([Passage(*row) for row in self._connection.execute(held)])

"""Asks the database's index which passages may hold a mention. Both indexes give the same ones."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, product
from typing import Protocol

from sqlalchemy import Connection

from efir.kb.search import fts5, gin
from efir.kb.search.patterns import Pattern, Patterns, Slot, widest
from efir.kb.search.schema import IDS_PER_TRANSCRIPT

# An index has no phrase of alternatives, so neighbours are asked for as each pair of their forms, or else as two words
# anywhere in a passage. FTS5 reads a form's list again for each pair, so many pairs pay only to spare the matcher many
# passages: at 1,000 hours, "він його як" has 35,000 without them, and 22 with them.
FEW_PAIRS, MANY_PAIRS = 16, 600
MANY_PASSAGES = 2000
COMMON_PASSAGES = 15_000  # PostgreSQL lists fewer in about the time that counting and reading ahead would take


class Index(Protocol):
    """A query language, and what answers it."""

    AND: str
    OR: str

    def token(self, one: str) -> str: ...
    def prefix(self, start: str) -> str: ...
    def pair(self, first: str, second: str) -> str: ...
    def matching(self, connection: Connection, query: str, limit: int | None = None) -> list[int]: ...


def candidates(connection: Connection, patterns: Patterns) -> list[int]:
    """The passages' ids, in order."""
    index: Index = fts5
    if connection.dialect.name == "postgresql":
        index = gin
    loose, strict = (_query(index, patterns, most_pairs) for most_pairs in (FEW_PAIRS, MANY_PAIRS))
    if loose != strict and len(ids := index.matching(connection, loose, MANY_PASSAGES + 1)) <= MANY_PASSAGES:
        return ids
    return index.matching(connection, strict)


def known_counts(connection: Connection, patterns: Patterns) -> dict[int, int]:
    """Each transcript's number of candidates, where they are many and can be counted without being listed."""
    first, *others = patterns.wanted
    if connection.dialect.name != "postgresql" or others or any(len(pattern.slots) > 1 for pattern in first):
        return {}
    counted = {token: gin.counts(connection, token) for pattern in first for token in pattern.slots[0].tokens}
    commonest = max(counted, key=lambda token: counted[token].total(), default=None)
    if commonest is None or counted[commonest].total() <= COMMON_PASSAGES:
        return {}
    query = _query(gin, patterns, FEW_PAIRS)
    rest = gin.matching(connection, gin.without(query, commonest)) if len(counted) > 1 or len(first) > 1 else []
    return counted[commonest] + Counter(number // IDS_PER_TRANSCRIPT for number in rest)


def _query(index: Index, patterns: Patterns, most_pairs: int) -> str:
    return index.AND.join(
        _any(index, (_phrase(index, pattern.head, most_pairs) for pattern in widest(group)))
        for group in patterns.wanted
    )


def _phrase(index: Index, pattern: Pattern, most_pairs: int) -> str:
    pairs = [(a, b) for a, b in pairwise(pattern.slots) if 0 < len(a.tokens) * len(b.tokens) <= most_pairs]
    alone = [_slot(index, slot) for slot in pattern.slots if not any(slot in pair for pair in pairs)]
    in_a_row = [_any(index, (index.pair(*two) for two in product(a.tokens, b.tokens))) for a, b in pairs]
    return index.AND.join([*in_a_row, *alone])


def _slot(index: Index, slot: Slot) -> str:
    return index.prefix(slot.prefix) if slot.prefix else _any(index, map(index.token, slot.tokens))


def _any(index: Index, expressions: Iterable[str]) -> str:
    return f"({index.OR.join(sorted(set(expressions)))})"

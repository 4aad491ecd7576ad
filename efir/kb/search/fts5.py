"""Asks SQLite's index which passages may hold a mention. Only this file and the migration know of FTS5."""

import json
from collections.abc import Iterable
from itertools import pairwise, product

from sqlalchemy import Connection, text

from efir.kb.search.patterns import Pattern, Patterns, Slot, widest

# FTS5 has no phrase of alternatives, so neighbours are asked for as each pair of their forms, or else as two words
# anywhere in a passage. It reads a form's list again for each pair, so many pairs pay only to spare the matcher many
# passages: at 1,000 hours, "він його як" has 35,000 without them, and 22 with them.
FEW_PAIRS, MANY_PAIRS = 16, 600
MANY_PASSAGES = 2000


def candidates(connection: Connection, patterns: Patterns) -> list[int]:
    """The passages' ids, in order."""
    loose = _query(patterns, FEW_PAIRS)
    ids = _matching(connection, loose)
    if len(ids) > MANY_PASSAGES and (strict := _query(patterns, MANY_PAIRS)) != loose:
        return _matching(connection, strict)
    return ids


def _matching(connection: Connection, query: str) -> list[int]:
    """The ids come as one value, since fetching a row costs more than finding it."""
    statement = text("SELECT json_group_array(rowid) FROM passages_fts WHERE passages_fts MATCH :query")
    return sorted(json.loads(connection.execute(statement, {"query": query}).scalar_one()))


def _query(patterns: Patterns, most_pairs: int) -> str:
    groups = (_any(_phrase(pattern.head, most_pairs) for pattern in widest(group)) for group in patterns.wanted)
    return " AND ".join(groups)


def _phrase(pattern: Pattern, most_pairs: int) -> str:
    pairs = [(a, b) for a, b in pairwise(pattern.slots) if 0 < len(a.tokens) * len(b.tokens) <= most_pairs]
    alone = [slot for slot in pattern.slots if not any(slot in pair for pair in pairs)]
    in_a_row = [_any(f'"{first} {second}"' for first, second in product(a.tokens, b.tokens)) for a, b in pairs]
    return " AND ".join([*in_a_row, *map(_slot, alone)])


def _slot(slot: Slot) -> str:
    """Tokens hold no quotes, so nothing that a user typed is read as FTS5's syntax."""
    return f'"{slot.prefix}"*' if slot.prefix else _any(f'"{token}"' for token in slot.tokens)


def _any(expressions: Iterable[str]) -> str:
    return f"({' OR '.join(sorted(set(expressions)))})"

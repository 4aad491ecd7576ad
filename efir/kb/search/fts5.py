"""Asks SQLite's index which passages may hold a mention. Only this file and the migration know of FTS5."""

import json
from collections.abc import Iterable
from itertools import pairwise, product

from sqlalchemy import Connection, text

from efir.kb.search.patterns import Pattern, Patterns, Slot

# FTS5 has no phrase of alternatives, so two neighbours are asked for as each pair of their forms. It reads a form's
# list once for each pair; beyond this many, it is cheaper to ask for both words anywhere and let the matcher check.
MOST_PAIRS = 64


def candidates(connection: Connection, patterns: Patterns) -> list[int]:
    """The ids, in order. They come as one value, since fetching a row costs more than finding it."""
    expression = " AND ".join(_any(_expression(pattern.head) for pattern in group) for group in patterns.wanted)
    query = text("SELECT json_group_array(rowid) FROM passages_fts WHERE passages_fts MATCH :expression")
    return sorted(json.loads(connection.execute(query, {"expression": expression}).scalar_one()))


def _expression(pattern: Pattern) -> str:
    pairs = [(a, b) for a, b in pairwise(pattern.slots) if 0 < len(a.tokens) * len(b.tokens) <= MOST_PAIRS]
    alone = [slot for slot in pattern.slots if not any(slot in pair for pair in pairs)]
    in_a_row = [_any(f'"{first} {second}"' for first, second in product(a.tokens, b.tokens)) for a, b in pairs]
    return " AND ".join([*in_a_row, *map(_slot, alone)])


def _slot(slot: Slot) -> str:
    """Tokens hold no quotes, so nothing that a user typed is read as FTS5's syntax."""
    return f'"{slot.prefix}"*' if slot.prefix else _any(f'"{token}"' for token in slot.tokens)


def _any(expressions: Iterable[str]) -> str:
    return f"({' OR '.join(sorted(set(expressions)))})"

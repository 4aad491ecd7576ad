"""SQLite's index of the passages. Only this file and the migration know of FTS5.

Tokens hold no quotes, so nothing that a user typed is read as FTS5's syntax.
"""

import json

from sqlalchemy import Connection, text

AND, OR = " AND ", " OR "


def token(one: str) -> str:
    return f'"{one}"'


def prefix(start: str) -> str:
    return f'"{start}"*'


def pair(first: str, second: str) -> str:
    return f'"{first} {second}"'


def matching(connection: Connection, query: str, limit: int | None = None) -> list[int]:
    """The ids come as one value, since fetching a row costs more than finding it."""
    found = "SELECT rowid AS id FROM passages_fts WHERE passages_fts MATCH :query LIMIT :limit"
    ids = connection.execute(
        text(f"SELECT json_group_array(id) FROM ({found})"), {"query": query, "limit": limit or -1}
    )
    return sorted(json.loads(ids.scalar_one()))

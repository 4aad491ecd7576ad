"""PostgreSQL's index of the passages. Only this file and the migration know its form.

A query is cast to `tsquery`, which takes each lexeme as it is. Tokens hold no quotes and no backslashes.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import orjson
from sqlalchemy import Connection, text

AND, OR = " & ", " | "
LONGEST_TOKEN = 200  # as the migration cuts them
SHORT_TOKEN = 3  # letters, as the migration counts them; the commonest words are no longer


def token(one: str) -> str:
    return f"'{one[:LONGEST_TOKEN]}'"


def prefix(start: str) -> str:
    return f"{token(start)}:*"


def pair(first: str, second: str) -> str:
    return f"' {first[:LONGEST_TOKEN]} {second[:LONGEST_TOKEN]}'"


def without(query: str, one: str) -> str:
    return f"{query} & !{token(one)}"


def matching(connection: Connection, query: str, limit: int | None = None) -> list[int]:
    """The ids come as one value, since fetching a row costs more than finding it."""
    # OFFSET hides the limit from the planner, which would otherwise hope to reach it early in the table itself.
    found = "SELECT id FROM passages WHERE passage_lexemes(tokens) @@ CAST(:query AS tsquery) OFFSET 0"
    statement = text(f"SELECT string_agg(CAST(id AS text), ',') FROM (SELECT id FROM ({found}) AS a LIMIT :limit) AS b")
    ids = connection.scalar(statement, {"query": query, "limit": limit}) or ""
    return sorted(orjson.loads(f"[{ids}]"))


def counts(connection: Connection, one: str) -> Counter[int]:
    """How many passages of each transcript hold a short token. `matching` would visit most of the table to tell."""
    if len(one) > SHORT_TOKEN:
        return Counter()
    rows = text("SELECT transcript_id, passages FROM passages_short_tokens WHERE token = :token")
    return Counter(dict(connection.execute(rows, {"token": one}).all()))


@contextmanager
def built_afterwards(connection: Connection) -> Iterator[None]:
    """For loading a whole archive, which is several times quicker without the index."""
    definition = connection.execute(text("SELECT pg_get_indexdef('passages_lexemes'::regclass)")).scalar_one()
    connection.execute(text("DROP INDEX passages_lexemes"))
    yield
    connection.execute(text("SET LOCAL maintenance_work_mem = '256MB'"))
    connection.exec_driver_sql(definition)

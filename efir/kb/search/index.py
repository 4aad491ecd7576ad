"""Keeps the index in step with `turns`, inside the transaction that changes them."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, Table, delete, func, insert, literal, select

from efir.kb.database import Database
from efir.kb.rows import inlined, read_word
from efir.kb.schema import turns
from efir.kb.search.passages import cut
from efir.kb.search.schema import IDS_PER_TRANSCRIPT, passages, unindexed


def index_turns(connection: Connection, transcript_id: int, positions: Collection[int] | None = None) -> None:
    """Indexes these rows of `turns` as they are now; by default, all the transcript's."""
    unindex_turns(connection, transcript_id, positions)
    chosen = select(turns.c.position, turns.c.words).where(_among(turns, transcript_id, positions))
    rows = [
        {"transcript_id": transcript_id, "position": position, **passage._asdict()}
        for position, words in connection.execute(chosen.order_by(turns.c.position))
        for passage in cut([read_word(word) for word in words])
    ]
    if rows:
        base = transcript_id * IDS_PER_TRANSCRIPT
        own = passages.c.id.between(base, base + IDS_PER_TRANSCRIPT - 1)
        first_id = (connection.scalar(select(func.max(passages.c.id)).where(own)) or base) + 1
        # RETURNING makes SQLAlchemy send many rows in a statement, and FTS5 writes a segment for each statement.
        many = insert(passages).returning(passages.c.id)
        connection.execute(many, [row | {"id": number} for number, row in enumerate(rows, first_id)])


def unindex_turns(connection: Connection, transcript_id: int, positions: Collection[int] | None = None) -> None:
    """To be called before these rows of `turns` are changed or deleted."""
    connection.execute(delete(passages).where(_among(passages, transcript_id, positions)))


def move_index(connection: Connection, transcript_id: int, copy_id: int, position: ColumnElement[int]) -> None:
    """Gives a transcript's passages to its copy, at this `position`, which spares reading its words again."""
    if connection.execute(delete(unindexed).filter_by(transcript_id=transcript_id)).rowcount:
        unindex_turns(connection, transcript_id)
        index_turns(connection, copy_id)
        return
    moved = {"id": passages.c.id + (copy_id - transcript_id) * IDS_PER_TRANSCRIPT, "transcript_id": literal(copy_id)}
    columns = ((moved | {"position": position}).get(column.name, column) for column in passages.c)
    own = select(*columns).where(passages.c.transcript_id == transcript_id).order_by(passages.c.id)
    # An UPDATE would make FTS5 write a segment for each row, since its ids would not come in order.
    connection.execute(insert(passages).from_select(passages.c.keys(), own))
    unindex_turns(connection, transcript_id)


def catch_up(database: Database) -> None:
    """Indexes what a migration left, a transcript a transaction, so that an interrupted run loses little."""
    while True:
        with database.transaction() as connection:
            transcript_id = connection.scalar(select(unindexed).limit(1))
        if transcript_id is None:
            return
        with database.transaction(writes=True) as connection:
            if connection.execute(delete(unindexed).filter_by(transcript_id=transcript_id)).rowcount:
                index_turns(connection, transcript_id)


def _among(table: Table, transcript_id: int, positions: Collection[int] | None) -> ColumnElement[bool]:
    in_transcript = table.c.transcript_id == transcript_id
    return in_transcript if positions is None else in_transcript & table.c.position.in_(inlined(positions))

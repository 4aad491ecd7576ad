"""Copies a SQLite archive into an empty PostgreSQL database, whole or not at all."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import psycopg
from sqlalchemy import Connection, Table, func, select, text

from efir.errors import StorageError, first_line
from efir.kb.backup import current_copy
from efir.kb.database import Database
from efir.kb.postgres import storable
from efir.kb.schema import metadata
from efir.kb.search import gin


def move(file: Path, target: Database, on_step: Callable[[str], None] = lambda _: None) -> dict[str, int]:
    """Returns each table's number of rows. The file is only read."""
    with current_copy(file) as source, target.transaction(writes=True) as connection:
        version = _data_version(source)
        source.execute("BEGIN")
        if any(_count(connection, one) for one in metadata.sorted_tables):
            raise StorageError(f"the archive {target.name} is not empty; nothing was moved")
        with gin.built_afterwards(connection):
            on_step("copying the tables")
            counts = {}
            for one in metadata.sorted_tables:
                counts[one.name] = _copy(source, connection, one)
                _continue_ids(source, connection, one)
            on_step("building the search index")
        connection.execute(text(f"ANALYZE {', '.join(counts)}"))
        source.execute("COMMIT")
        if _data_version(source) != version:
            raise StorageError(f"{file} was written to meanwhile, so nothing was moved; stop what uses it first")
    return counts


def _copy(source: sqlite3.Connection, connection: Connection, one: Table) -> int:
    """SQLite's own forms of JSON, truth values and times in UTC are all ones that COPY reads."""
    columns = ", ".join(f'"{column.name}"' for column in one.c)
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    try:
        with closing(driver.cursor()) as cursor, cursor.copy(f"COPY {one.name} ({columns}) FROM STDIN") as copy:
            for row in source.execute(f"SELECT {columns} FROM {one.name}"):
                copy.write_row([storable(value) for value in row])
    except psycopg.Error as error:
        raise StorageError(f"cannot copy {one.name}, so nothing was moved: {first_line(error)}") from error
    (expected,) = source.execute(f"SELECT count(*) FROM {one.name}").fetchone()
    if (copied := _count(connection, one)) != expected:
        raise StorageError(f"{copied} of {expected} rows of {one.name} arrived, so nothing was moved")
    return copied


def _continue_ids(source: sqlite3.Connection, connection: Connection, one: Table) -> None:
    """After the last that was ever given, so that a removed recording's id is not used again."""
    if (column := one.autoincrement_column) is not None:
        given = source.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", [one.name]).fetchone()
        last = max(given[0] if given else 0, connection.scalar(select(func.max(column))) or 0)
        connection.execute(select(func.setval(func.pg_get_serial_sequence(one.name, column.name), last + 1, False)))


def _count(connection: Connection, one: Table) -> int:
    return connection.execute(select(func.count()).select_from(one)).scalar_one()


def _data_version(source: sqlite3.Connection) -> object:
    """It changes when another connection commits."""
    return source.execute("PRAGMA data_version").fetchone()

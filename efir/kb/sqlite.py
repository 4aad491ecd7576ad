"""What is particular to SQLite: its settings, its log and its one writer."""

import sqlite3
import time
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

from efir.errors import StorageError

BUSY_TIMEOUT_S = 60
OLDEST = (3, 35)  # the first with RETURNING


def engine(url: URL, **options: Any) -> Engine:
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise StorageError("cannot use EFIR_DATABASE_URL: it must start with postgresql://, or be sqlite:///FILE")
    if sqlite3.sqlite_version_info < OLDEST:
        advice = "use a Python from uv or conda, or PostgreSQL"
        raise StorageError(f"this Python has SQLite {sqlite3.sqlite_version}, and Efir needs 3.35; {advice}")
    made = create_engine(url, **options)
    event.listen(made, "connect", _configure)
    event.listen(made, "begin", _begin)
    return made


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # the driver would leave reads and DDL outside the transaction
    connection.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_S * 1000}")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")  # a forgotten voice must not stay in free pages


def use_wal(connection: sqlite3.Connection) -> None:
    # Two processes that create an archive at once both switch it to WAL, and SQLite refuses one without waiting.
    for attempts_left in reversed(range(100)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts_left:
                raise
            time.sleep(0.05)


def _begin(connection: Connection) -> None:
    """A writer takes its lock first: a reader that turns writer is refused at once, whatever the timeout."""
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

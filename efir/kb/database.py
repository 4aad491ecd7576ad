"""Opens an archive's database, brings its tables up to date, and runs transactions."""

import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from threading import RLock
from typing import cast

import orjson
from platformdirs import user_data_path
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from efir.errors import StorageError, first_line
from efir.kb import postgres
from efir.kb.schema import REVISION

BUSY_TIMEOUT_S = 60


def home_folder() -> Path:
    return Path(os.environ.get("EFIR_HOME") or user_data_path("efir", appauthor=False)).expanduser()


class Database:
    def __init__(self, home: Path | None = None, *, url: str | None = None) -> None:
        try:
            self._url = make_url(url) if url else archive_url(home)
            self.is_postgres = postgres.is_postgres(self._url)
            self.name = self._url.render_as_string() if self.is_postgres else self._url.database
            self._engine = _engine(self._url.set(drivername="postgresql+psycopg") if self.is_postgres else self._url)
        except (ArgumentError, ImportError, ValueError) as error:
            raise StorageError(f"cannot use EFIR_DATABASE_URL: {error}") from error
        except OSError as error:
            raise StorageError(f"cannot create the archive in {error.filename}: {error.strerror}") from error
        self._writing = RLock()
        self._migrate()

    @property
    def conninfo(self) -> str:
        """For psycopg. It holds the password, so it is never shown."""
        return postgres.conninfo(self._url)

    @contextmanager
    def transaction(self, *, writes: bool = False) -> Iterator[Connection]:
        # SQLite's own wait for its one writer polls, ever more slowly; this process's threads queue here instead.
        queue = self._writing if writes and self._engine.name == "sqlite" else nullcontext()
        try:
            with queue, self._engine.connect().execution_options(writes=writes) as connection, connection.begin():
                yield connection
        except DBAPIError as error:
            cause = first_line(error.orig or error)
            # On a full disk SQLite cannot even read, since it must make its index file, and says only "I/O error".
            if cause == "disk I/O error" and shutil.disk_usage(Path(str(self.name)).parent).free < 2**20:
                cause = "the disk is full"
            raise StorageError(f"cannot use the archive {self.name}: {cause}") from error

    def scrub(self) -> None:
        """Empties SQLite's log, which would otherwise keep copies of what was erased."""
        if self._engine.name == "sqlite":
            with closing(self._engine.raw_connection()) as connection:
                cursor = connection.cursor()
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                if any(is_busy for is_busy, *_ in cursor.fetchall()):
                    raise StorageError("erased, but the archive's log keeps a copy until its other users close it")

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        with self.transaction() as connection:
            is_new = not inspect(connection).has_table("alembic_version")
            found = None if is_new else connection.scalar(text("SELECT version_num FROM alembic_version"))
        if found and found > REVISION:
            raise StorageError(f"the archive {self.name} was written by a newer release of Efir; upgrade to open it")
        if self._engine.name == "sqlite":  # this writes to the file, so it waits until the file proves ours
            with closing(self._engine.raw_connection()) as raw:
                try:
                    _use_wal(cast("sqlite3.Connection", raw.driver_connection))
                except sqlite3.Error as error:
                    raise StorageError(f"cannot use the archive {self.name}: {error}") from error
        if found == REVISION:
            return
        from alembic import command, config  # slow to import, and rarely needed

        options = config.Config()
        options.set_main_option("script_location", "efir.kb:migrations")
        with self.transaction(writes=True) as connection:
            options.attributes["connection"] = connection
            command.upgrade(options, "head")


def archive_url(home: Path | None) -> URL:
    if home is None and (url := os.environ.get("EFIR_DATABASE_URL")):
        return make_url(url)
    home = home or home_folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return URL.create("sqlite", database=str(home / "archive.sqlite"))


def _engine(url: URL) -> Engine:
    serializer = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
    engine = create_engine(url, json_serializer=serializer, json_deserializer=orjson.loads)
    if url.get_backend_name() == "sqlite":
        event.listen(engine, "connect", _configure_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # the driver would leave reads and DDL outside the transaction
    connection.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_S * 1000}")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA secure_delete = ON")  # a forgotten voice must not stay in free pages


def _use_wal(connection: sqlite3.Connection) -> None:
    # Two processes that create an archive at once both switch it to WAL, and SQLite refuses one without waiting.
    for attempts_left in reversed(range(100)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts_left:
                raise
            time.sleep(0.05)


def _begin_sqlite(connection: Connection) -> None:
    """A writer takes its lock first: a reader that turns writer is refused at once, whatever the timeout."""
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

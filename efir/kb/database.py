"""Opens an archive's database, brings its tables up to date, and runs transactions."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from threading import RLock
from typing import Any, cast

import orjson
from platformdirs import user_data_path
from sqlalchemy import URL, Connection, inspect, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError, StatementError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from efir.errors import OptionError, StorageError, UnreachableError, first_line
from efir.kb import postgres, sqlite
from efir.kb.schema import REVISION, recordings

FILE_NAME = "archive.sqlite"
_serialized = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


def deserialized(stored: str | bytes) -> Any:
    """Earlier releases stored a user's NaN and numbers of any size, which orjson refuses."""
    try:
        return orjson.loads(stored)
    except orjson.JSONDecodeError:
        return json.loads(stored, parse_constant=lambda _: 0.0)


def home_folder() -> Path:
    return Path(os.environ.get("EFIR_HOME") or user_data_path("efir", appauthor=False)).expanduser()


class Database:
    def __init__(self, home: Path | None = None, *, url: str | None = None) -> None:
        try:
            self._url = parsed_url(url) if url else archive_url(home)
            self.is_postgres = postgres.is_postgres(self._url)
            # The query may hold a password too.
            self.name = self._url.set(query={}).render_as_string() if self.is_postgres else self._url.database
            engine = postgres.engine if self.is_postgres else sqlite.engine
            # PostgreSQL refuses NaN itself. SQLite would store it, and the row could never be read.
            serialized = partial(_serialized, allow_nan=self.is_postgres)
            self._engine = engine(self._url, json_serializer=serialized, json_deserializer=deserialized)
        except (ArgumentError, ImportError, ValueError) as error:
            raise StorageError(f"cannot use EFIR_DATABASE_URL: {first_line(error)}") from error
        except OSError as error:
            raise StorageError(f"cannot create the archive in {error.filename}: {error.strerror}") from error
        self._writing = RLock()
        try:
            self._migrate()
        except StorageError:
            self.close()
            raise

    @property
    def conninfo(self) -> str:
        """For psycopg. It holds the password, so it is never shown."""
        return postgres.conninfo(self._url)

    @contextmanager
    def transaction(self, *, writes: bool = False, only: int | str | None = None) -> Iterator[Connection]:
        """A reader sees one moment, and a writer is alone.

        On PostgreSQL, writers that each change `only` one recording, or one named subject, run side by side.
        """
        # SQLite's own wait for its one writer polls, ever more slowly; this process's threads queue here instead.
        queue = self._writing if writes and not self.is_postgres else nullcontext()
        options = postgres.options(writes=writes) if self.is_postgres else {"writes": writes}
        try:
            with queue, self._engine.connect().execution_options(**options) as connection, connection.begin():
                if writes and self.is_postgres:
                    postgres.lock(connection, "archive", shared=only is not None)
                    if only is not None:
                        hold(connection, only)
                yield connection
        except PoolTimeoutError as error:
            raise UnreachableError(f"cannot use the archive {self.name}: all connections to it are busy") from error
        except DBAPIError as error:
            cause = first_line(error.orig or error)
            # On a full disk SQLite cannot even read, since it must make its index file, and says only "I/O error".
            if cause == "disk I/O error" and shutil.disk_usage(Path(str(self.name)).parent).free < 2**20:
                cause = "the disk is full"
            fault = UnreachableError if self.is_postgres and postgres.is_passing(error) else StorageError
            raise fault(f"cannot use the archive {self.name}: {cause}") from error
        except StatementError as error:
            raise StorageError(f"the archive cannot hold a value: {first_line(error.orig or error)}") from error
        except UnicodeEncodeError as error:  # as from a terminal in cp1251
            near = error.object[max(error.start - 20, 0) : error.start + 20]
            raise OptionError(f"the archive takes only text in UTF-8, and not {near!r}") from error

    def scrub(self) -> None:
        """Empties SQLite's log, which would otherwise keep copies of what was erased. PostgreSQL's is out of reach."""
        if not self.is_postgres:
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
        if not self.is_postgres:  # this writes to the file, so it waits until the file proves ours
            with closing(self._engine.raw_connection()) as raw:
                try:
                    sqlite.use_wal(cast("sqlite3.Connection", raw.driver_connection))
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


def configured_url() -> URL | None:
    return parsed_url(url) if (url := os.environ.get("EFIR_DATABASE_URL")) else None


def archive_url(home: Path | None) -> URL:
    if home is None and (url := configured_url()):
        return url
    home = home or home_folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return URL.create("sqlite", database=str(home / FILE_NAME))


def parsed_url(url: str) -> URL:
    """The parser's own messages quote the text, and an unescaped password would pass for a part of the host."""
    with suppress(ArgumentError, ValueError):
        parsed = make_url(url)
        if not postgres.is_postgres(parsed) or "@" not in f"{parsed.host}{parsed.database}":
            return parsed
    advice = "write it like postgresql://USER:PASSWORD@HOST/DATABASE, with %40 for an @ in the password"
    raise StorageError(f"cannot use EFIR_DATABASE_URL: {advice}")


def hold(connection: Connection, subject: int | str) -> None:
    """Keeps other writers from a recording, or from a named subject, until the transaction ends."""
    if connection.dialect.name == "sqlite":
        return
    if isinstance(subject, str):
        postgres.lock(connection, subject)
    else:
        connection.execute(select(recordings.c.id).filter_by(id=subject).with_for_update())

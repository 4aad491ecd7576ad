"""Snapshots of a SQLite archive, taken and put back while others use it."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from efir.errors import OptionError, StorageError
from efir.kb.database import FILE_NAME, Database, archive_url
from efir.kb.schema import REVISION
from efir.kb.sqlite import BUSY_TIMEOUT_S

APPLICATION_ID = b"Efir"  # in SQLite's header; it tells a backup from a live archive, which is never replaced
_HEADER = b"SQLite format 3\0"
_ID_OFFSET = 68
_HOLDINGS = ("recordings", "terms", "voices", "language_models")


def back_up(file: Path, home: Path | None = None) -> None:
    """The file appears whole or not at all, and replaces nothing but an earlier backup."""
    with _reporting(f"cannot back up to {file}"):
        archive = _archive_file(home)
        if not _exists(archive):
            raise StorageError(f"there is no archive at {archive}; check EFIR_HOME")
        file = Path(os.path.realpath(file))
        if _exists(file) and (file.samefile(archive) or not _is_backup(file)):
            raise StorageError(f"{file} exists and is not a backup; give another file's name")
        with closing(_connect(archive)) as source:
            _check_release(source, archive)
            if _exists(file) and not _holds_anything(source):
                raise StorageError(f"the archive {archive} is empty, and will not replace {file}; check EFIR_HOME")
            file.parent.mkdir(parents=True, exist_ok=True)
            _snapshot(source, file)


def put_back(file: Path, home: Path | None = None, *, force: bool = False) -> Path | None:
    """Makes the backup the archive. Returns the file that keeps what the archive held, if it held anything."""
    with _reporting(f"cannot restore {file}"):
        archive = _archive_file(home)
        if _exists(archive) and archive.samefile(file):
            raise StorageError(f"{file} is the archive itself")
        with (
            tempfile.TemporaryDirectory(prefix=".efir-", dir=archive.parent) as folder,
            closing(_connect(_prepared(file, Path(folder)))) as source,
        ):
            return _replace(source, archive, force)


@contextmanager
def current_copy(file: Path) -> Iterator[sqlite3.Connection]:
    """Reads an archive or a backup in today's schema. An older one is migrated in a temporary copy."""
    with _reporting(f"cannot read {file}"), tempfile.TemporaryDirectory(prefix="efir-") as folder:
        if not (_exists(file) and file.is_file()):
            raise StorageError(f"there is no archive at {file}")
        with closing(_connect(file, "ro")) as source:
            is_current = _check_release(source, file) == REVISION
        with closing(_connect(file if is_current else _prepared(file, Path(folder)), "ro")) as source:
            yield source


def _exists(path: Path) -> bool:
    """`Path.exists` takes any fault for absence, and a file that is thought absent gets replaced."""
    try:
        path.stat()
    except FileNotFoundError:
        return False
    return True


def _holds_anything(connection: sqlite3.Connection) -> bool:
    tables = _tables(connection)
    return any(connection.execute(f"SELECT 1 FROM {name}").fetchone() for name in _HOLDINGS if name in tables)


def _prepared(file: Path, folder: Path) -> Path:
    """A checked and migrated copy, so that a fault in either step leaves the archive and the backup as they were."""
    ready = folder / FILE_NAME
    if not _header(file).startswith(_HEADER):
        raise StorageError(f"{file} is not a backup of an Efir archive")
    with closing(_connect(file, "ro")) as source, closing(sqlite3.connect(ready)) as copy:
        _check_release(source, file)
        source.backup(copy)
        _check_integrity(copy)
        copy.execute("PRAGMA application_id = 0")
    Database(folder).close()
    return ready


def _replace(source: sqlite3.Connection, archive: Path, force: bool) -> Path | None:
    try:
        with closing(_connect(archive, "rwc")) as target:
            kept = _overwrite(source, target, archive, force)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        if not force:
            raise StorageError(f"the archive {archive} is damaged; give --force to set it aside") from error
        # SQLite can neither copy nor overwrite it, and nobody can be using it.
        kept = _free_name(archive, "damaged")
        for suffix in ("", "-wal", "-shm"):
            if _exists(part := Path(f"{archive}{suffix}")):
                part.rename(f"{kept}{suffix}")
        _replace(source, archive, force)
    return kept


def _overwrite(source: sqlite3.Connection, target: sqlite3.Connection, archive: Path, force: bool) -> Path | None:
    kept: list[Path | None] = []

    def keep(status: int, _remaining: int, _total: int) -> None:
        """Runs after the first page: the write lock is held and nothing is committed, so no write can slip between."""
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise StorageError(f"the archive {archive} is being written to; try again later")
        if not kept:
            kept.append(_keep(archive, force))

    target.execute("PRAGMA journal_mode = WAL")  # in which the archive can be read while it is being replaced
    source.backup(target, pages=1, progress=keep)
    return kept[0]


def _keep(archive: Path, force: bool) -> Path | None:
    with closing(_connect(archive)) as connection:
        if not _tables(connection):
            return None
        _check_release(connection, archive)
        if not _holds_anything(connection):
            return None
        if not force:
            raise StorageError(f"the archive {archive} is not empty; give --force to replace it, and a copy is kept")
        kept = _free_name(archive, "replaced")
        _snapshot(connection, kept)
        return kept


def _snapshot(source: sqlite3.Connection, file: Path) -> None:
    # The folder is private, so nobody can open the draft before its own mode is set.
    with tempfile.TemporaryDirectory(prefix=".efir-", dir=file.parent) as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600)
        with closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)  # in one step, and so from one read transaction
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, readable on a read-only disk
            copy.execute(f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}")
            _check_integrity(copy)  # a damaged archive must not replace the last good backup
        draft.replace(file)


def _check_integrity(connection: sqlite3.Connection) -> None:
    (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        error = sqlite3.DatabaseError(f"the data is damaged ({verdict.splitlines()[-1]})")
        error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise error


def _check_release(connection: sqlite3.Connection, file: Path) -> str:
    """Refuses another program's database, and a newer release's. Returns the revision."""
    is_ours = _tables(connection) >= {"alembic_version", "recordings", "transcripts", "turns"}
    if not is_ours or not (found := connection.execute("SELECT version_num FROM alembic_version").fetchone()):
        raise StorageError(f"{file} is not an Efir archive")
    if found[0] > REVISION:
        raise StorageError(f"{file} was written by a newer release of Efir; upgrade to use it")
    return str(found[0])


def _tables(connection: sqlite3.Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _archive_file(home: Path | None) -> Path:
    url = archive_url(home)
    if url.get_backend_name() != "sqlite" or not url.database:
        raise OptionError("this archive is not a SQLite file; for PostgreSQL use pg_dump and pg_restore")
    return Path(url.database)


def _connect(file: Path, mode: str = "rw") -> sqlite3.Connection:
    return sqlite3.connect(
        f"{file.absolute().as_uri()}?mode={mode}", timeout=BUSY_TIMEOUT_S, isolation_level=None, uri=True
    )


def _header(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(_ID_OFFSET + len(APPLICATION_ID))


def _is_backup(file: Path) -> bool:
    """One that was put to use as an archive keeps its mark, but its header then says that it has a log."""
    header = _header(file) if file.is_file() else b""
    return header.startswith(_HEADER) and header[_ID_OFFSET:] == APPLICATION_ID and header[18] == 1


def _free_name(archive: Path, why: str) -> Path:
    names = (archive.with_name(f"{why}-{datetime.now():%Y-%m-%d}-{number}.sqlite") for number in count(1))
    return next(name for name in names if not _exists(name))


@contextmanager
def _reporting(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"{failure}: {error.strerror}") from error
    except sqlite3.Error as error:
        raise StorageError(f"{failure}: {error}") from error

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from factories import transcript
from sqlalchemy import event

import efir.kb.search.schema  # noqa: F401 (its tables join the shared metadata)
from efir import Archive
from efir.errors import OptionError, StorageError
from efir.kb import schema
from efir.kb.source import Source
from efir.transcript import Media, Model, Omission, Provenance

pytestmark = pytest.mark.databases("sqlite", "postgres")

NEWS = Source(Path("/архів/новини.mp3"), "a" * 64)


def test_a_transcript_comes_back_whole(archive):
    stored = replace(
        transcript("Добрий вечір.", "П'ять; DROP TABLE turns"),
        missed=(Omission("damaged", 10, 20, "3 packets"),),
        media=Media("новини.mxf", 2, 1, "10:00:00:00", "25", "2022-02-24T05:30:00"),
        provenance=Provenance("0.1.0", (Model("recognizer", "a/b", "c"),), {"track": 2, "language": None}),
    )
    assert archive.transcript(archive.store(NEWS, stored)) == stored
    assert archive.transcript(archive.store(NEWS, transcript())) == transcript()


def test_a_recording_is_known_by_its_content_and_shows_its_newest_transcript(archive):
    first = archive.store(NEWS, transcript("Перша"))
    assert archive.store(NEWS._replace(path=Path("/moved.mp3")), transcript("Друга")) == first
    assert archive.store(NEWS._replace(sha256="b" * 64), transcript("Інша")) != first
    assert archive.transcript(first).text == "Друга"
    assert [recording.path for recording in archive.recordings()] == [Path("/moved.mp3"), NEWS.path]


def test_a_copy_does_not_take_the_originals_place(archive, tmp_path):
    for name in ("original", "copy"):
        (tmp_path / name).write_text("sound")
        archive.store(tmp_path / name, transcript("Так"))
    assert [recording.path.name for recording in archive.recordings()] == ["original"]


@pytest.mark.skipif(os.name == "nt", reason="names on Windows are always Unicode")
def test_a_name_in_cp1251_is_kept(archive):
    path = Path(os.fsdecode("/новини.mp3".encode("cp1251")))
    archive.store(NEWS._replace(path=path), transcript("Так"))
    assert archive.recordings()[0].path == path


@pytest.mark.databases("sqlite")
def test_a_full_disk_stores_nothing_of_the_transcript(archive):
    first = archive.store(NEWS, transcript("Ціла"))
    event.listen(archive.database._engine, "begin", lambda c: c.exec_driver_sql("PRAGMA max_page_count = 40"))
    with pytest.raises(StorageError, match="disk is full"):
        archive.store(NEWS, transcript(*["слово " * 100] * 200))
    assert archive.transcript(first).text == "Ціла"


@pytest.mark.parametrize("recording_id", [0, 1, 10**30])
def test_an_unknown_id(archive, recording_id):
    with pytest.raises(StorageError, match=f"no recording {recording_id}"):
        archive.transcript(recording_id)


def test_the_migrations_make_the_schema(archive):
    with archive.database.transaction() as connection:
        context = MigrationContext.configure(
            connection,
            opts={
                "include_name": lambda name, *_: not re.search("_fts|_lexemes|_short_tokens|procrastinate", f"{name}")
            },
        )
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


@pytest.mark.databases("sqlite")
def test_a_newer_archive_is_refused(archive, home):
    with closing(sqlite3.connect(home / "archive.sqlite")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    (other := home / "other").mkdir()
    with closing(sqlite3.connect(home / "archive.sqlite")) as connection:
        connection.execute("VACUUM INTO ?", [str(other / "archive.sqlite")])  # without a log, as a backup is
    content = (other / "archive.sqlite").read_bytes()
    for folder in (home, other):
        with pytest.raises(StorageError, match="newer release"):
            Archive(folder)
    assert (other / "archive.sqlite").read_bytes() == content


@pytest.mark.databases("sqlite")
def test_a_file_that_is_no_database_is_refused_untouched(home):
    home.mkdir()
    (home / "archive.sqlite").write_text("not a database " * 100)
    with pytest.raises(StorageError, match="not a database"):
        Archive()
    assert (home / "archive.sqlite").read_text() == "not a database " * 100


def test_what_could_not_be_read_back_is_not_stored(archive):
    with pytest.raises(StorageError, match=r"not JSON|type json"):
        archive.store(NEWS, replace(transcript("Так"), provenance=Provenance(settings={"beam": float("nan")})))
    assert archive.catalogue.listings() == []
    archive.store(NEWS, transcript("Так"))
    with pytest.raises(OptionError, match="UTF-8"):
        archive.catalogue.describe(1, {"programme": os.fsdecode("Новини".encode("cp1251"))})


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize("url", ["sqlite://", "sqlite:///:memory:", "mysql://efir@localhost/efir"])
def test_a_url_that_would_keep_nothing_is_refused(url, monkeypatch):
    monkeypatch.setenv("EFIR_DATABASE_URL", url)
    with pytest.raises(StorageError, match="sqlite:///FILE"):
        Archive()


@pytest.mark.databases("sqlite")
def test_an_old_sqlite_is_named(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StorageError, match=r"needs 3\.35"):
        Archive()


@pytest.mark.databases("sqlite")
def test_the_database_url_replaces_the_file(tmp_path, home, monkeypatch):
    monkeypatch.setenv("EFIR_DATABASE_URL", f"sqlite:///{tmp_path / 'other.db'}")
    with Archive() as archive:
        archive.store(NEWS, transcript())
    assert (tmp_path / "other.db").exists()
    assert not home.exists()


def test_processes_may_create_and_fill_an_archive_at_once(tmp_path):
    script = "import efir, sys; efir.Archive().store(sys.argv[1], efir.Transcript(1, ()))"
    for number in range(4):
        (tmp_path / str(number)).write_text(str(number))
    runs = [subprocess.Popen([sys.executable, "-c", script, tmp_path / str(number)]) for number in range(4)]
    assert [run.wait() for run in runs] == [0] * 4
    with Archive() as archive:
        assert len(archive.recordings()) == 4

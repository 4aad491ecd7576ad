import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from factories import transcript

from efir import Archive
from efir.errors import OptionError, StorageError
from efir.kb.backup import back_up, put_back
from efir.kb.source import Source


def store(archive, text):
    return archive.store(Source(Path("/архів/новини.mp3"), text), transcript(text))


def texts(archive):
    return [archive.transcript(one.id).text for one in archive.recordings()]


def execute(file, statement):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)


@pytest.fixture
def archive():
    with Archive() as archive:
        store(archive, "Перша")
        yield archive


@pytest.fixture
def file(archive, tmp_path):
    back_up(tmp_path / "копія #1.efir")
    return tmp_path / "копія #1.efir"


def test_the_commands_move_an_archive(archive, efir, tmp_path):
    assert efir("backup", "a.efir").returncode == 0
    assert efir("restore", "a.efir", EFIR_HOME=str(tmp_path / "new")).stderr == "Restored a.efir.\n"
    with Archive(tmp_path / "new") as moved:
        assert moved.transcript(1) == archive.transcript(1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.efir", "home", "new"]
    assert os.name == "nt" or (tmp_path / "a.efir").stat().st_mode & 0o777 == 0o600


def test_a_snapshot_is_whole_while_another_writes(archive, file, tmp_path):
    writer = threading.Thread(target=lambda: [store(archive, f"Запис {number}") for number in range(40)])
    writer.start()
    for number in range(4):
        back_up(file)
        put_back(file, tmp_path / str(number))
    writer.join()
    for number in range(4):
        with Archive(tmp_path / str(number)) as copy:
            assert texts(copy) == texts(archive)[: len(copy.recordings())] != []


def test_a_backup_replaces_nothing_else(archive, file, home, tmp_path):
    (tmp_path / "ефір.mp3").write_text("sound")
    put_back(file, tmp_path / "other")
    for taken in (tmp_path / "ефір.mp3", tmp_path / "other/archive.sqlite", home / "archive.sqlite", home):
        with pytest.raises(StorageError, match="is not a backup"):
            back_up(taken)
    assert (tmp_path / "ефір.mp3").read_text() == "sound"
    with pytest.raises(StorageError, match="cannot back up"):
        back_up(tmp_path / "ефір.mp3" / "below")
    with pytest.raises(StorageError, match="there is no archive"):
        back_up(file, tmp_path / "mistyped")


def test_restoring_needs_force_keeps_what_it_replaces_and_reaches_open_connections(archive, file):
    store(archive, "Друга")
    with pytest.raises(StorageError, match="--force"):
        put_back(file)
    assert texts(archive) == ["Перша", "Друга"]
    kept = put_back(file, force=True)
    assert texts(archive) == ["Перша"]
    put_back(kept, force=True)
    store(archive, "Третя")
    assert texts(archive) == ["Перша", "Друга", "Третя"]


def test_no_write_slips_between_the_kept_copy_and_the_restore(archive, file, home, monkeypatch):
    def write(*_):
        with closing(sqlite3.connect(home / "archive.sqlite", timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")

    monkeypatch.setattr("efir.kb.backup._snapshot", write)
    with pytest.raises(StorageError, match="locked"):
        put_back(file, force=True)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.write_text("text"), "not a backup"),
        (lambda file: file.unlink(), "No such file"),
        (lambda file: file.write_bytes(file.read_bytes()[:-9000]), "malformed|damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:-4096] + b"\xff" * 4096), "malformed|damaged"),
        (lambda file: execute(file, "DROP TABLE turns"), "not an Efir archive"),
        (lambda file: execute(file, "UPDATE alembic_version SET version_num = '9999'"), "newer release"),
    ],
)
def test_a_bad_backup_changes_nothing(archive, file, home, spoil, message):
    store(archive, "Друга")
    spoil(file)
    with pytest.raises(StorageError, match=message):
        put_back(file, force=True)
    assert texts(archive) == ["Перша", "Друга"]
    assert all(path.name.startswith("archive.sqlite") for path in home.iterdir())


def test_a_damaged_archive_spares_the_last_backup_and_is_set_aside(archive, file, home):
    archive.database.close()
    good, damaged = file.read_bytes(), (home / "archive.sqlite").read_bytes()[:-4096] + b"\xff" * 4096
    (home / "archive.sqlite").write_bytes(damaged)
    with pytest.raises(StorageError, match=r"malformed|damaged"):
        back_up(file)
    assert file.read_bytes() == good
    assert put_back(file, force=True).read_bytes() == damaged
    assert texts(archive) == ["Перша"]


def test_a_newer_archive_is_refused_with_its_bytes_untouched(archive, file, home):
    archive.database.close()
    execute(home / "archive.sqlite", "UPDATE alembic_version SET version_num = '9999'")
    before = (home / "archive.sqlite").read_bytes()
    for use in (Archive, lambda: back_up(file), lambda: put_back(file, force=True)):
        with pytest.raises(StorageError, match="newer release"):
            use()
        assert (home / "archive.sqlite").read_bytes() == before


def test_postgresql_has_its_own_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("EFIR_DATABASE_URL", "postgresql:///efir")
    with pytest.raises(OptionError, match="pg_dump"):
        back_up(tmp_path / "a.efir")


def test_an_empty_archive_never_replaces_a_backup(cli, tmp_path):
    assert cli("lexicon", "add", "Натанз").returncode == cli("backup", "kept").returncode == 0
    content, mistyped = (tmp_path / "kept").read_bytes(), {"EFIR_HOME": str(tmp_path / "mistyped")}
    assert "has no transcripts" in cli("search", "Натанз", **mistyped).stderr
    assert "is empty" in cli("backup", "kept", **mistyped).stderr
    assert (tmp_path / "kept").read_bytes() == content

"""Moving an archive from SQLite to PostgreSQL."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from factories import transcript
from releases import ARCHIVES, assert_whole, contents

from efir import Archive
from efir.errors import StorageError
from efir.kb.database import Database
from efir.kb.source import Source

pytestmark = pytest.mark.databases("postgres")


def source(digit):
    return Source(Path(f"/архів/{digit}.mp3"), digit * 64)


@pytest.fixture
def file(home):
    """An archive with an edit, a name, a user and a term, whose last recording was removed."""
    with Archive(home) as archive:
        for digit in "123":
            archive.store(source(digit), transcript("У Києві тепло.", "Так\\\tтак"))
        archive.catalogue.remove([3])
        archive.revisions.revise(1, transcript("У Львові тепло."), "Оля", force=True)
        archive.voices.name("2:S1", "Ганна")
        archive.lexicon.add("Буча")
        archive.accounts.add("Оля", "editor", "довгий пароль")
    return home / "archive.sqlite"


@pytest.fixture
def move():
    from efir.kb.moving import move

    def run(file, *hook):
        with closing(Database()) as target:
            return move(file, target, *hook)

    return run


def test_all_arrives_and_no_id_is_given_again(file, home, efir):
    before = file.read_bytes()
    done = efir("move-to-postgres")
    assert done.returncode == 0 and "Moved 2 recordings" in done.stderr and "Uploads" in done.stderr
    assert file.read_bytes() == before
    with Archive(home) as old, Archive() as new:
        assert contents(new) == contents(old)
        assert new.search.find("Київ OR Львів") == old.search.find("Київ OR Львів")
        assert new.accounts.log_in("Оля", "довгий пароль")
        assert new.store(source("4"), transcript("Ні")) == 4
        assert new.revisions.revise(4, transcript("Так"), "Оля", force=True).number == 2
        new.voices.name("4:S1", "Борис")
        new.accounts.add("Іван", "viewer", "довгий пароль")


@pytest.mark.parametrize("fixture", ARCHIVES, ids=lambda path: path.stem)
def test_a_released_archive(fixture, tmp_path, move):
    copy = shutil.copyfile(fixture, tmp_path / "old.sqlite")
    move(copy)
    assert copy.read_bytes() == fixture.read_bytes()
    with Archive() as archive:
        assert_whole(archive, fixture)
        assert archive.search.find(next(iter(archive.transcript(1).words)).text).hits


def test_a_target_that_holds_anything_is_refused(file, move):
    with Archive() as archive:
        archive.lexicon.add("Ірпінь")
        with pytest.raises(StorageError, match="not empty"):
            move(file)
        assert archive.recordings() == []


def test_a_write_meanwhile_undoes_the_move(file, home, move):
    with Archive(home) as old, pytest.raises(StorageError, match="written to meanwhile"):
        move(file, lambda step: old.lexicon.add(step))
    assert move(file)["recordings"] == 2


def test_what_is_no_archive_is_named(tmp_path, move):
    with pytest.raises(StorageError, match="no archive at"):
        move(tmp_path / "text")
    (tmp_path / "text").write_text("not a database " * 100)
    with pytest.raises(StorageError, match="not a database"):
        move(tmp_path / "text")


@pytest.mark.databases("sqlite")
def test_the_target_must_be_named(efir):
    done = efir("move-to-postgres")
    assert done.returncode == 2 and "set EFIR_DATABASE_URL" in done.stderr

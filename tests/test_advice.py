"""What the commands tell a user who would otherwise be left guessing."""

import errno
import os
import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest
from factories import transcript
from typer.testing import CliRunner

from efir import Archive
from efir.cli import app
from efir.data import SAMPLE
from efir.kb.source import Source

SRT = "1\n10:00:01,000 --> 10:00:03,000\nДобрий вечір.\n"


def said(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    return result.output + str(result.exception or "")


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old").mkdir()
    Path("a.srt").write_text(SRT, "utf-8")
    with Archive() as archive:
        archive.store(shutil.copy(SAMPLE, "old/news.flac"), transcript("Оззі Осборн співає.", "Осборн теж."))
        yield archive


def test_a_copy_and_a_move_are_each_told_once(archive):
    shutil.copy(SAMPLE, "old/twin.flac")
    first = said("ingest", "old")
    assert "twin.flac: the same as recording 1" in first and first.count("the same as") == 1
    assert "the same as" not in said("ingest", "old")
    Path("old").rename("new")
    assert "`efir ingest` its new folder" in said("clip", 1, 0)
    assert "Found 1 recording at a new place" in said("ingest", "new")
    assert "new place" not in said("ingest", "new")
    assert said("clip", 1, 0).endswith(".wav\n")


def test_remove_says_when_the_media_will_be_taken_again(archive):
    said("import", "a.srt")
    assert "ingest" not in said("remove", 2)
    assert "takes it in again" in said("remove", 1)


def test_subtitles_without_media(archive):
    assert "--start-timecode and --force" in said("import", "a.srt", "--language", "uk-UA")
    assert "1 transcript imported" in said("import", "a.srt", "--start-timecode", "10:00:00:00", "--force")
    assert "recording 2 has no media" in said("clip", 2, 1)
    assert "`efir import a.srt" in said("revise", 2, "a.srt")


def test_a_backup_makes_its_folder(archive):
    said("backup", "New/archive.efir")
    assert Path("New/archive.efir").is_file()


def test_small_notes(archive):
    assert "..." not in said("--help").partition("Commands:")[2]
    assert "not used" in said("export", 1, "-f", "srt", "--start-timecode", "01:00:00:00")
    assert "not used" not in said("export", 1, "--timecodes", "--start-timecode", "01:00:00:00")
    assert "--collar must be" in said("evaluate", "a.json", "b.txt", "--collar", "inf")
    Path("terms.txt").write_text("ІСФАХАН\nНАТО\nВОЛОДИМИР ЗЕЛЕНСЬКИЙ\n", "utf-8")
    assert said("lexicon", "import", "terms.txt").endswith(": ІСФАХАН\n")


def test_a_stale_mount_is_taken_for_a_file_that_is_gone(archive, monkeypatch):
    def stat(path, real=os.stat, **options):
        if "old" in Path(str(path)).parts:
            raise OSError(errno.ESTALE, "Stale file handle")
        return real(path, **options)

    monkeypatch.setattr(os, "stat", stat)
    archive.store(Source.from_file(SAMPLE), transcript("Так."))
    assert archive.catalogue.listings(1)[0].path == SAMPLE.resolve()
    assert "cannot watch old: Stale file handle" in said("ingest", "--watch", "old")


def test_an_edit_may_touch_more_turns_than_a_statement_takes_parameters(archive):
    many = transcript(*["Так."] * 300)
    archive.store(SAMPLE, many)
    with archive.database.transaction() as connection:
        connection.connection.driver_connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 200)
    base = archive.revisions.draft(1).version
    archive.revisions.revise(1, replace(many, turns=many.turns[:1]), "Оля")
    assert len(archive.revisions.changes(1, base).rows) == 299

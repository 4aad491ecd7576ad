"""Batch runs, through the command, on the real recognizer."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import pytest
from factories import eventually, transcript

from efir import Archive
from efir.data import SAMPLE
from efir.errors import StorageError
from efir.kb.source import Stamp
from efir.pipeline.ingest.discovery import Inputs
from efir.pipeline.ingest.intake import Intake
from efir.pipeline.manifest import Entry

DATA = Path(__file__).parent / "data"
CLIPS = {"a.flac": SAMPLE, "b_2022-02-24.flac": DATA / "question-uk.flac", "нові/c.FLAC": DATA / "answer-ru.flac"}
FAST = ("--diarizer", "efir")


@pytest.fixture
def tapes(tmp_path):
    (tmp_path / "tapes/нові").mkdir(parents=True)
    for name, source in CLIPS.items():
        shutil.copy(source, tmp_path / "tapes" / name)
    return tmp_path / "tapes"


def states():
    with Archive() as archive:
        return {one.path.name: one.state for one in archive.catalogue.listings()}


def stored(home):
    with closing(sqlite3.connect(home / "archive.sqlite")) as connection:
        return connection.execute("SELECT count(*) FROM transcripts").fetchone()[0]


@contextmanager
def started(*arguments):
    command = [sys.executable, "-m", "efir", "ingest", *FAST, *arguments]
    # A shell starts background jobs, as this test run may be, with Ctrl-C ignored.
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, preexec_fn=heed_interrupts) as run:
        try:
            yield run
        finally:
            run.kill()


def test_each_recording_is_done_once_wherever_its_file_goes(efir, cli, tapes, home):
    (tapes / "broken.mp3").write_text("no sound")
    (tapes / "notes.docx").write_text("not media")
    shutil.copy(SAMPLE, tapes / "copy.flac")
    before = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tapes.rglob("*.*")}
    first = efir("ingest", "tapes", *FAST)
    assert first.returncode == 1
    assert "3 recordings transcribed, 1 already in the archive, 1 failed" in first.stderr
    assert ".docx (1)" in first.stderr
    assert before == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tapes.rglob("*.*")}
    rows = json.loads(cli("status", "--json").stdout)
    assert [(Path(row["path"]).name, row["state"], bool(row["error"]), row["air_time"]) for row in rows] == [
        ("a.flac", "done", False, None),
        ("b_2022-02-24.flac", "done", False, "2022-02-24"),
        ("broken.mp3", "failed", True, None),
        ("c.FLAC", "done", False, None),
    ]
    assert "погода" in cli("export", "1").stdout

    tapes.rename(tapes.with_name("moved"))
    assert efir("ingest", "moved", *FAST).returncode == 1
    assert stored(home) == 3
    assert all("moved" in row["path"] for row in json.loads(cli("status", "--json").stdout))

    shutil.copy(DATA / "reply-ru.flac", tapes.with_name("moved") / "broken.mp3")
    assert efir("retry", *FAST).returncode == 0
    assert list(states().values()) == ["done"] * 4
    assert efir("ingest", "moved/a.flac", "--redo", *FAST).returncode == 0
    assert stored(home) == 5


def test_a_manifest_describes_recordings_and_a_missing_file_fails_alone(efir, cli, tapes):
    with Archive() as archive:
        archive.store(tapes / "a.flac", transcript("Так"))
    (tapes / "list.csv").write_text("Файл;Канал;Дата\na.flac;Перший;24.02.2022 05:30\nlost.mp3;;\n", "cp1251")
    assert efir("ingest", "tapes/list.csv", "--programme", "Новини").returncode == 1
    done, lost = json.loads(cli("status", "--json").stdout)
    assert (done["channel"], done["programme"], done["air_time"][:16]) == ("Перший", "Новини", "2022-02-24T05:30")
    assert efir("ingest", "tapes/a.flac", "--channel-name", "Архів").returncode == 0
    assert json.loads(cli("status", "--json").stdout)[0] == done
    assert lost["state"] == "failed"
    assert "No such file" in lost["error"]

    assert cli("remove", str(lost["id"]), "99").returncode == 1
    assert len(states()) == 2
    assert cli("remove", str(lost["id"]), str(done["id"])).returncode == 0
    assert (states(), (tapes / "a.flac").exists()) == ({}, True)


@pytest.mark.parametrize(("fault", "reason"), [("os.abort()", "crashed"), ("time.sleep(999)", "no progress")])
def test_a_file_that_crashes_or_hangs_the_decoder_fails_alone(efir, cli, tapes, tmp_path, fault, reason):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys, time\n"
        "sys.addaudithook(lambda event, what: event == 'open' and 'worker' in sys.orig_argv[-1] "
        f"and 'b_2022' in str(what) and {fault})"
    )
    assert efir("ingest", "tapes", *FAST, "--timeout", "12", PYTHONPATH=str(tmp_path)).returncode == 1
    assert states() == {"a.flac": "done", "b_2022-02-24.flac": "failed", "c.FLAC": "done"}
    assert reason in cli("status", "--state", "failed").stdout


def test_a_file_that_was_away_during_a_redo_is_done_once_it_is_back(efir, tapes, tmp_path):
    with Archive() as archive:
        archive.store(tapes / "a.flac", transcript("Так"))
    assert efir("ingest", "tapes/a.flac").returncode == 0
    (tapes / "a.flac").rename(tmp_path / "away")
    with Archive() as archive:
        archive.catalogue.queue([1])
    assert (efir("retry").returncode, states()) == (1, {"a.flac": "failed"})
    (tmp_path / "away").rename(tapes / "a.flac")
    assert (efir("ingest", "tapes/a.flac", *FAST).returncode, states()) == (0, {"a.flac": "done"})


def test_an_unmounted_folder_leaves_its_recordings_queued_and_holds_up_no_other(efir, tapes, tmp_path):
    (tmp_path / "list.txt").write_text("tapes/нові/c.FLAC\ntapes/a.flac\n", "utf-8")
    with Archive() as archive:
        list(Intake(archive.catalogue, [Entry(tapes / "нові/c.FLAC")], {}, redo=False))
        (tapes / "нові/c.FLAC").rename(tmp_path / "away")
        run = efir("ingest", "list.txt", *FAST)
        assert (run.returncode, states()) == (1, {"c.FLAC": "queued", "a.flac": "done"})
        assert "left 1 recording queued" in run.stderr and "is its folder mounted?" in run.stderr
        (tmp_path / "away").rename(tapes / "нові/c.FLAC")
        assert archive.catalogue.files(1) == {tapes / "нові/c.FLAC": (Stamp.of(tapes / "нові/c.FLAC"), 1)}


def test_files_that_vanish_with_their_folder_before_they_are_hashed_do_not_fail(tapes):
    with Archive() as archive:
        intake = Intake(archive.catalogue, [Entry(tapes / name) for name in CLIPS], {}, redo=False)
        shutil.rmtree(tapes)
        with pytest.raises(StorageError, match="mounted"):
            list(intake)
    assert states() == {}


def test_a_path_that_cannot_be_looked_at_fails_with_its_reason(tmp_path):
    with Archive() as archive:
        (taken,) = Intake(archive.catalogue, Inputs([tmp_path / ("я" * 200)]).entries(print), {}, redo=False)
    assert "too long" in taken.listing.error


def test_a_fault_of_the_machine_fails_no_file(efir, tapes):
    run = efir("ingest", "tapes", "--model", "nowhere")
    assert (run.returncode, set(states().values())) == (1, {"queued"})
    assert "nowhere does not exist" in run.stderr


def test_after_a_kill_two_runs_at_once_finish_with_nothing_doubled(tapes, home):
    with started(tapes) as run:
        eventually(lambda: "running" in states().values())
        run.kill()
        run.wait()
    assert "running" not in states().values()
    with started(tapes) as first, started(tapes) as second:
        assert (first.wait(200), second.wait(200)) == (0, 0)
    assert (list(states().values()), stored(home), list((home / "work").iterdir())) == (["done"] * 3, 3, [])


def test_a_watched_file_is_read_once_it_has_stopped_growing(tmp_path, home):
    (folder := tmp_path / "incoming").mkdir()
    content = SAMPLE.read_bytes()
    with started(folder, "--watch", "--settle", "2") as run, (folder / "live.flac").open("wb", buffering=0) as file:
        for first in range(0, len(content), len(content) // 20):
            file.write(content[first : first + len(content) // 20])
            time.sleep(0.2)
        eventually(lambda: states() == {"live.flac": "done"})
        os.kill(run.pid, signal.SIGINT)
        assert run.wait(60) == 130
    with Archive() as archive:
        assert archive.transcript(1).text.endswith("дощі.")
    assert stored(home) == 1

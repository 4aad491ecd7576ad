"""The queue and its workers: real processes on a real PostgreSQL, mostly with a sleep for the recognizer."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from clients import upload
from factories import eventually
from servers import Server
from sqlalchemy import text

from efir import Archive
from efir.data import SAMPLE
from efir.errors import UnreachableError
from efir.kb.source import Source, Stamp
from efir.kb.work import live_workers
from efir.pipeline.queue.joining import enqueue, take_seat
from efir.pipeline.queue.pace import MOST_ATTEMPTS, Pace

QUICK = {"poll_s": 0.1, "heartbeat_s": 0.2, "stalled_s": 2, "postpone_s": 0.3, "sweep_s": 0.5}


class Fleet:
    def __init__(self, folder, archive):
        self.folder, self.archive, self.workers = folder, archive, []
        (folder / "tapes").mkdir()

    def add(self, **contents):
        """Only registers them, as a run does that crashes before it enqueues."""
        for name, content in contents.items():
            (path := self.folder / f"tapes/{name}.mp3").write_text(f"{name} {content}")
            self.archive.catalogue.register(Source.from_file(path), Stamp.of(path), {})

    def start(self, *command, **pace):
        variables = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "STAND_IN_FOLDER": str(self.folder)}
        command = [sys.executable, "-m", *(command or ("stand_in", json.dumps(QUICK | pace)))]
        with (self.folder / "log").open("a") as log:
            self.workers.append(subprocess.Popen(command, env=variables, stderr=log, start_new_session=True))
        return self.workers[-1]

    def read(self, name):
        return (self.folder / name).read_text("utf-8") if (self.folder / name).exists() else ""

    def started(self):
        return self.read("started").split()

    def states(self):
        return {one.path.stem: one.state for one in self.archive.catalogue.listings()}

    def finish(self):
        (self.folder / "go").touch()
        eventually(lambda: not self.archive.catalogue.queued_ids())

    def column(self, query):
        with self.archive.database.transaction() as connection:
            return connection.scalars(text(query)).all()

    def stored(self):
        return self.column("SELECT recording_id FROM transcripts ORDER BY 1")

    def attempts(self):
        return self.column("SELECT attempts FROM procrastinate_jobs ORDER BY id")

    def close(self):
        for worker in self.workers:
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
            worker.wait()
        print(self.read("log"))


@pytest.fixture
def fleet(postgres, tmp_path):
    with Archive() as archive, closing(Fleet(tmp_path, archive)) as fleet:
        yield fleet


def test_a_killed_workers_job_is_taken_over(fleet):
    fleet.add(a="hold")
    first = fleet.start()
    eventually(fleet.started)
    assert (fleet.states(), live_workers(fleet.archive.database)) == ({"a": "running"}, 1)
    fleet.start()
    first.kill()
    eventually(lambda: fleet.started() == ["a", "a"])
    assert fleet.attempts() == [1]
    fleet.finish()
    assert fleet.stored() == [1]
    eventually(lambda: not fleet.attempts())


def test_files_that_kill_the_models_or_the_whole_worker_fail_alone(fleet):
    fleet.add(a="", b="poison", c="")
    for _ in range(MOST_ATTEMPTS):
        assert fleet.start(stalled_s=0.5).wait(120) == -signal.SIGKILL
    worker = fleet.start(stalled_s=0.5)
    fleet.finish()
    fleet.add(d="crash", e="")
    fleet.finish()
    assert fleet.states() == {"a": "done", "b": "failed", "c": "done", "d": "failed", "e": "done"}
    assert "brought its worker down" in fleet.archive.catalogue.listings(2)[0].error
    assert worker.poll() is None


def test_a_job_that_finishes_twice_is_stored_once(fleet):
    fleet.add(a="hold")
    frozen = fleet.start()
    eventually(fleet.started)
    frozen.send_signal(signal.SIGSTOP)
    fleet.start()
    eventually(lambda: fleet.started() == ["a", "a"])
    frozen.send_signal(signal.SIGCONT)
    fleet.finish()
    eventually(lambda: fleet.read("log").count("recording 1 is done") == 2)
    assert (fleet.stored(), frozen.poll()) == ([1], None)


def test_sigterm_gives_the_job_back_at_no_cost(fleet):
    fleet.add(a="hold")
    worker = fleet.start()
    eventually(fleet.started)
    os.killpg(worker.pid, signal.SIGTERM)
    assert worker.wait(60) == 0
    assert (fleet.states(), fleet.attempts(), live_workers(fleet.archive.database)) == ({"a": "queued"}, [0], 0)


def test_work_that_ends_while_the_database_is_away_is_kept(fleet, cluster):
    fleet.add(a="hold")
    worker = fleet.start()
    eventually(fleet.started)
    cluster.stop()
    try:
        (fleet.folder / "go").touch()
        eventually(lambda: (fleet.folder / "a.heard").exists() and "waiting for the database" in fleet.read("log"))
    finally:
        cluster.start()
    fleet.add(b="")
    fleet.finish()
    assert (sorted(fleet.started()), fleet.stored(), worker.poll()) == (["a", "b"], [1, 2], None)


def test_a_fault_of_the_machine_fails_no_file(fleet):
    fleet.add(a="", gone="")
    assert fleet.start("efir", "worker", "--model", "nowhere").wait(120) == 1
    (tapes := fleet.folder / "tapes").rename(away := fleet.folder / "away")
    tapes.mkdir()
    fleet.start()
    eventually(lambda: fleet.read("log").count("is its folder mounted?") > 2 * MOST_ATTEMPTS)
    assert fleet.attempts() == [0, 0]
    (away / "gone.mp3").unlink()
    away.replace(tapes)
    fleet.finish()
    assert fleet.states() == {"a": "done", "gone": "failed"}

    (tapes / "gone.mp3").write_text("gone ")
    (tapes / "late.mp3").write_text("late")
    late = fleet.archive.catalogue.register_unreadable(tapes / "late.mp3", "cannot be read", {"title": "Новини"})
    fleet.archive.catalogue.queue([2, late])  # as `efir retry --queue` and the server's page do
    fleet.finish()
    assert fleet.states() == {"a": "done", "gone": "done", "late": "done"}
    assert fleet.archive.catalogue.listings()[-1].title == "Новини"


def test_there_is_one_job_each_and_urgent_ones_go_first(fleet):
    fleet.add(a="", b="", c="")
    with ThreadPoolExecutor() as pool:  # each also finds the tables missing
        list(pool.map(lambda _: enqueue(fleet.archive, [1, 2, 3]), range(4)))
    enqueue(fleet.archive, [3], is_urgent=True)
    with (
        closing(take_seat(fleet.archive, Pace(), is_worker=True)) as worker,
        closing(take_seat(fleet.archive, Pace(), is_worker=False)) as plain_run,
    ):
        worker.keep()
        assert plain_run.claim(1)
        assert [worker.fetch(only_urgent=False) for _ in range(3)] == [(3, 1), (2, 1), None]
        enqueue(fleet.archive, [1, 2, 3])
        assert (plain_run.claim(2), fleet.attempts()) == (False, [0, 0, 0])


def test_a_race_on_either_unique_index_is_no_error(fleet):
    from efir.pipeline.queue import jobs

    with closing(jobs.JobTable(fleet.archive)) as table:
        plan = table.run(f"EXPLAIN {jobs._ENQUEUE}", queue="", task="", priority=0, ids=[1])
    (arbiters,) = (line for (line,) in plan if "Arbiter" in line)
    unique = "SELECT indexname FROM pg_indexes WHERE indexdef LIKE '%UNIQUE%(queueing_lock)%'"
    assert [name in arbiters for name in fleet.column(unique)] == [True, True]


def test_a_worker_that_was_pruned_in_its_sleep_joins_again(fleet, cluster, postgres):
    fleet.add(a="", b="")
    with closing(take_seat(fleet.archive, Pace(), is_worker=True)) as seat:
        seat.keep()
        cluster.execute("DELETE FROM procrastinate_workers", postgres)
        assert [seat.fetch(only_urgent=False) for _ in range(2)] == [None, (1, 1)]
        cluster.execute("DELETE FROM procrastinate_workers", postgres)
        assert [seat.claim(2) for _ in range(2)] == [False, True]


def test_a_worker_that_freezes_in_a_fetch_holds_up_no_other(fleet, monkeypatch):
    from efir.pipeline.queue import jobs

    monkeypatch.setattr(jobs, "IDLE_MS", 500)
    fleet.add(a="")
    with closing(jobs.JobTable(fleet.archive)) as frozen, closing(jobs.JobTable(fleet.archive)) as other:
        frozen.sweep()
        ((worker_id,),) = frozen.run("register_worker")
        with pytest.raises(UnreachableError), frozen.transaction():
            frozen.run("fetch_job", queues=None, worker_id=worker_id)
            other.run("prune_stalled_workers", seconds_since_heartbeat=0.0)
    assert fleet.column("SELECT status::text FROM procrastinate_jobs") == ["todo"]


def test_older_tables_of_procrastinate_are_upgraded(fleet, cluster, postgres):
    from procrastinate.schema import SchemaManager

    older = [path for path in sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql")) if path.name < "03.03"]
    for path in older:
        cluster.execute(path.read_text("utf-8"), postgres)
    cluster.execute(f"COMMENT ON TABLE procrastinate_jobs IS '{older[-1].name}'", postgres)
    fleet.add(a="")
    enqueue(fleet.archive, [1])
    assert fleet.column("SELECT to_regproc('procrastinate_retry_job_v2') IS NOT NULL") == [True]
    assert fleet.attempts() == [0]


def test_an_upload_and_a_backlog_reach_a_worker_with_the_real_models(fleet, efir, home):
    shutil.copy(Path(__file__).parent / "data/question-uk.flac", fleet.folder / "tapes")
    assert "1 recording queued" in efir("ingest", "tapes", "--queue").stderr
    with Server(home) as server:
        assert upload(server.api, SAMPLE.read_bytes()).json()["state"] == "queued"
        assert "no worker is running" in server.api.get("/status").json()["fault"]
        fleet.start("efir", "worker", "--diarizer=efir", "--log-format=json")
        eventually(lambda: fleet.read("log").count("audio_seconds") == 2)
        assert server.api.get("/status").json()["fault"] is None
    assert "погода" in fleet.archive.transcript(2).text
    records = map(json.loads, fleet.read("log").splitlines())
    assert [record["recording"] for record in records if "started" in record["message"]] == [2, 1]


def test_a_plain_run_leaves_a_workers_recording_to_it(fleet):
    fleet.add(a="hold")
    fleet.start(sweep_s=999, poll_s=999)
    eventually(fleet.started)
    (fleet.folder / "tapes/b.mp3").write_text("no sound")
    run = fleet.start("efir", "ingest", str(fleet.folder / "tapes"), "--diarizer=efir")
    eventually(lambda: fleet.states() == {"a": "running", "b": "failed"})
    fleet.finish()
    assert (run.wait(60), fleet.started(), fleet.stored()) == (1, ["a"], [1])


def test_on_sqlite_workers_share_one_machine(tmp_path, efir):
    with Archive() as archive, closing(Fleet(tmp_path, archive)) as fleet:
        fleet.add(a="", b="", c="")
        archive.catalogue.fail(3, "by mistake")
        fleet.start()
        fleet.start()
        assert efir("retry", "3", "--queue").returncode == 0
        fleet.finish()
        assert (sorted(fleet.started()), fleet.stored()) == (["a", "b", "c"], [1, 2, 3])

"""Workers on a private PostgreSQL, with the default intervals: python -m benchmarks.fleet DATA [PART...]

DATA is the folder of evaluation data. The parts are chaos, scaling and crowd.
"""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.ingest import pieces, written
from benchmarks.search import WORDS_AN_HOUR, generated_turns
from tests.postgres import Cluster
from training.corpus import read_audio

WORKER = (sys.executable, "-m", "efir", "worker", "--diarizer=efir", "--log-format=json")
CHAOS_FILES, KILLS_AT, RESTART_AT = 100, (10, 25, 75), 55  # the last two count finished files
SCALING_FILES = 45  # for each worker
CROWD, CROWD_HOURS = 50, 200
DEFAULT_CONNECTIONS = 100


class Fleet:
    def __init__(self, cluster: Cluster, work: Path) -> None:
        self.cluster, self.url, self.work = cluster, cluster.new_archive(), Path(tempfile.mkdtemp(dir=work))
        self.workers: list[subprocess.Popen] = []
        os.environ.update(EFIR_DATABASE_URL=self.url, EFIR_HOME=str(self.work), PYTHONPATH=str(Path.cwd()))

    def start(self, *command: str) -> None:
        with (self.work / f"{len(self.workers)}.log").open("w") as log:
            self.workers.append(subprocess.Popen(command, stderr=log, start_new_session=True))

    def records(self, words: str, worker: int | str = "*") -> list[dict[str, Any]]:
        lines = (line for log in self.work.glob(f"{worker}.log") for line in log.read_text("utf-8").split("\n")[:-1])
        found = (json.loads(line) for line in lines if words in line)
        return [record | {"time": datetime.fromisoformat(record["time"]).timestamp()} for record in found]

    def wait_until_ready(self) -> None:
        self.wait(lambda: len(self.records("ready for jobs")) == len(self.workers))

    def submit(self, folder: Path) -> None:
        subprocess.run([sys.executable, "-m", "efir", "ingest", "--queue", folder], check=True, capture_output=True)

    def count(self, rows: str) -> int:
        return self.cluster.execute(f"SELECT count(*) FROM {rows}", self.url)[0][0]

    def wait(self, condition: Callable[[], bool]) -> None:
        while not condition():
            if any(worker.poll() not in (None, -signal.SIGKILL) for worker in self.workers):
                raise SystemExit(f"a worker has stopped: {self.records('error')}")
            time.sleep(0.25)

    def wait_until_settled(self, count: int) -> None:
        self.wait(lambda: self.count("recordings WHERE state <> 'queued'") >= count)

    def busy_s(self) -> float:
        """From the first job's start to the last one's end."""
        return max(one["time"] for one in self.records("is done")) - min(one["time"] for one in self.records("started"))

    def outcome(self) -> str:
        once = self.count("(SELECT FROM transcripts GROUP BY recording_id HAVING count(*) = 1) AS once")
        return f"{once} of {self.count('recordings')} stored exactly once, {self.count('transcripts')} transcripts"

    def close(self) -> None:
        for worker in self.workers:
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)
            worker.wait()


def short_files(data: Path, folder: Path, count: int) -> Path:
    return written(folder / "tapes", pieces(read_audio(data / "audio/programme.flac"), count))


def chaos(data: Path, cluster: Cluster, work: Path) -> None:
    """Two workers. Each kill takes the older one with its models, and a new one is started."""
    with closing(Fleet(cluster, work)) as fleet:
        fleet.submit(short_files(data, fleet.work, CHAOS_FILES))
        fleet.start(*WORKER)
        fleet.start(*WORKER)
        orphans = []
        for moment in sorted([*KILLS_AT, RESTART_AT]):
            fleet.wait_until_settled(moment)
            if moment == RESTART_AT:
                cluster.stop()
                time.sleep(5)
                cluster.start()
                continue
            victim = KILLS_AT.index(moment)
            os.killpg(fleet.workers[victim].pid, signal.SIGKILL)
            begun, done = (
                {one["recording"] for one in fleet.records(words, victim)} for words in ("started", "is done")
            )
            orphans += [(recording, time.time()) for recording in begun - done]
            fleet.start(*WORKER)
        fleet.wait_until_settled(CHAOS_FILES)
        starts, waits = fleet.records("started"), []
        for recording, killed_at in orphans:
            later = [
                one["time"] - killed_at for one in starts if one["recording"] == recording and one["time"] > killed_at
            ]
            waits += sorted(later)[:1]  # none if it was stored just before the kill
        print(f"{len(KILLS_AT)} kills and a restart: {fleet.outcome()}, {len(starts)} starts")
        print("Taken over after", ", ".join(f"{wait:.0f}" for wait in waits), "s")


def scaling(data: Path, cluster: Cluster, work: Path) -> None:
    """The database shares the same cores."""
    speeds = []
    for cores in (sorted(os.sched_getaffinity(0))[:count] for count in (1, 2)):
        with closing(Fleet(cluster, work)) as fleet:
            folder = short_files(data, fleet.work, files := SCALING_FILES * len(cores))
            for core in cores:
                fleet.start("taskset", "-c", str(core), *WORKER)
            fleet.wait_until_ready()
            fleet.submit(folder)
            fleet.wait(lambda: len(fleet.records("is done")) == files)
            speeds.append(10 * files / fleet.busy_s())
    print(f"One worker: {speeds[0]:.1f}x real time; two: {speeds[1]:.1f}x, or {speeds[1] / speeds[0]:.2f} times that")


def crowd(data: Path, cluster: Cluster, work: Path) -> None:
    """The server allows 200 connections. The watcher takes its own first, since the workers may take the rest."""
    with closing(Fleet(cluster, work)) as fleet, psycopg.connect(fleet.url, autocommit=True) as watcher:
        (folder := fleet.work / "hours").mkdir()
        source = generated_turns(data, random.Random(0))
        for number in range(CROWD_HOURS):
            turns = [next(source)]
            while sum(len(texts) for _, texts in turns) < WORDS_AN_HOUR:
                turns.append(next(source))
            (folder / f"{number}.mp3").write_text(json.dumps(turns), "utf-8")
        del source
        for number in range(1, CROWD + 1):
            fleet.start(sys.executable, "-m", "benchmarks.reciter", "{}")
            if number % 5 == 0:
                fleet.wait_until_ready()
        used: list[int] = []

        def is_over() -> bool:
            clients = watcher.execute("SELECT FROM pg_stat_activity WHERE backend_type = 'client backend'")
            used.append(clients.rowcount - 1)
            return len(fleet.records("seconds_taken")) >= CROWD_HOURS

        is_over()
        fleet.submit(folder)
        fleet.wait(is_over)
        print(f"{CROWD} workers: {CROWD_HOURS / fleet.busy_s():.2f} hour-long jobs a second; {fleet.outcome()}")
        print(
            f"Connections, of the default {DEFAULT_CONNECTIONS}: {used[0]} when idle,"
            f" {sorted(used)[len(used) // 2]} at the median, {max(used)} at most"
        )
        print(
            f"Jobs taken from live workers: {len(fleet.records('is gone'))}; put back: {len(fleet.records('put back'))}"
        )


if __name__ == "__main__":
    for part in (chaos, scaling, crowd):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with (
                tempfile.TemporaryDirectory() as temporary,
                tempfile.TemporaryDirectory() as tables,
                Cluster(tables) as server,
            ):
                part(Path(sys.argv[1]), server, Path(temporary).resolve())
                print(f"Load average: {os.getloadavg()[0]:.1f}")

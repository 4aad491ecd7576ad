"""Batch runs, on pieces of one recording of five minutes or more: python -m benchmarks.ingest MEDIA [PART...]

The parts are short, again and kills.
"""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from efir import Archive, Transcript
from efir.audio import SAMPLE_RATE, Samples
from efir.kb.source import Source, Stamp
from training.corpus import read_audio, write_audio

SHORT_FILES, FINISHED_FILES, KILLS = 200, 10_000, 20


def start(folder: Path, home: Path) -> subprocess.Popen:
    command = [sys.executable, "-m", "efir", "ingest", folder, "--diarizer=efir"]
    environment = os.environ | {"EFIR_HOME": str(home), "EFIR_DATABASE_URL": ""}
    return subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL, start_new_session=True)


def timed(folder: Path, home: Path) -> float:
    started = time.perf_counter()
    if start(folder, home).wait():
        raise SystemExit(f"the run over {folder} failed")
    return time.perf_counter() - started


def written(folder: Path, pieces: list[Samples]) -> Path:
    folder.mkdir()
    for index, piece in enumerate(pieces):
        write_audio(piece, folder / f"{index:03}.wav")
    return folder


def pieces(samples: Samples, count: int) -> list[Samples]:
    """Of ten seconds, each from another place, so that no two are one recording."""
    length = 10 * SAMPLE_RATE
    return [samples[first : first + length] for first in np.linspace(0, len(samples) - length, count, dtype=int)]


def short(samples: Samples, work: Path) -> None:
    many, one = written(work / "short", pieces(samples, SHORT_FILES)), written(work / "long", [np.tile(samples, 3)])
    speeds = [10 * SHORT_FILES / timed(many, work / "a"), 3 * len(samples) / SAMPLE_RATE / timed(one, work / "b")]
    print(f"{SHORT_FILES} ten-second files: {speeds[0]:.1f}x real time; one long file: {speeds[1]:.1f}x")


def again(_: Samples, work: Path) -> None:
    """The files are stand-ins with empty transcripts: a second run opens neither."""
    (folder := work / "finished").mkdir()
    with Archive(work / "c") as archive:
        for index in range(FINISHED_FILES):
            (path := folder / f"{index}.mp3").write_text(str(index))
            archive.catalogue.register(source := Source.from_file(path), Stamp.of(path), {})
            archive.store(source, Transcript(1, ()))
    print(f"A second run over {FINISHED_FILES} finished files: {timed(folder, work / 'c'):.1f} s")


def kills(samples: Samples, work: Path) -> None:
    """Every other kill takes the worker too. The rest leave it to find that its run is gone."""
    folder, chance = written(work / "mixed", [np.tile(samples, 2), *pieces(samples, 40)]), random.Random(0)
    undisturbed_s, landed = timed(folder, work / "calm"), 0
    for number in range(KILLS):
        run = start(folder, work / "killed")
        time.sleep(chance.uniform(0.2, undisturbed_s / 6))
        if run.poll() is None:
            (os.killpg if number % 2 else os.kill)(run.pid, signal.SIGKILL)
            landed += run.wait() < 0
    timed(folder, work / "killed")
    print(f"{landed} kills; the archives are the same: {contents(work / 'calm') == contents(work / 'killed')}")


def contents(home: Path) -> object:
    with Archive(home) as archive, closing(sqlite3.connect(home / "archive.sqlite")) as connection:
        listings, tables = archive.catalogue.listings(), ("transcripts", "turns", "speakers", "files", "passages")
        counts = [connection.execute(f"SELECT count(*) FROM {table}").fetchone() for table in tables]
        return listings, [archive.transcript(listing.id) for listing in listings], counts


if __name__ == "__main__":
    audio = read_audio(Path(sys.argv[1]))
    for part in (short, again, kills):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as temporary:
                part(audio, Path(temporary).resolve())

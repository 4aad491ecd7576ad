"""Times Efir's options and interfaces on one file, in turn, and prints the medians as a Markdown table."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from efir.audio import duration_ms
from efir.data import SAMPLE
from efir.pipeline.media import MediaReader
from efir.pipeline.speech import Silero
from efir.streams import usable_cores

EFIR = [sys.executable, "-m", "efir"]
PARTS = ["start", "efir", "knowledge", "api"]

Job = Callable[[], tuple[float, int]]  # gives seconds and peak bytes


def command(*arguments: object, empty_cache: bool = False, home: Path | None = None) -> tuple[float, int]:
    """A whole command. Linux charges a child with its parent's memory, so a small process starts and measures it."""
    with tempfile.TemporaryDirectory() as folder:
        environment = (
            os.environ | ({"EFIR_CACHE": folder} if empty_cache else {}) | ({"EFIR_HOME": str(home)} if home else {})
        )
        measure = [sys.executable, Path(__file__).with_name("measure.py"), *map(str, arguments)]
        seconds, peak = subprocess.check_output(measure, cwd=folder, env=environment).split()
    return float(seconds), int(peak)


def starts() -> Iterator[tuple[str, Job]]:
    sample = partial(command, *EFIR, "transcribe", SAMPLE, "--diarizer=efir")
    yield "First use, after the download, and the sample", partial(sample, empty_cache=True)
    yield "A later start, and the sample", sample
    yield "`efir --help`", partial(command, *EFIR, "--help")


def transcriptions(
    media: Path, parts: list[str], campplus: Path | None, taught: Path | None
) -> Iterator[tuple[str, Job]]:
    if "efir" in parts:
        for diarizer in ("efir", "none", "campplus")[: 3 if campplus else 2]:
            options = [f"--diarizer={diarizer}", *[f"--diarizer-model={campplus}"] * (diarizer == "campplus")]
            yield f"`efir transcribe --diarizer {diarizer}`", partial(command, *EFIR, "transcribe", media, *options)
    if "knowledge" in parts:
        plain = partial(command, *EFIR, "transcribe", media, "--diarizer=efir")
        yield (
            "`efir transcribe --diarizer efir --search greedy --numbers words`",
            partial(plain, "--search=greedy", "--numbers=words"),
        )
        if taught:
            yield "`efir transcribe --diarizer efir`, with the taught archive", partial(plain, home=taught)
    if "api" in parts:
        script = f"import efir; efir.transcribe({str(media)!r}, efir.Settings(diarizer='efir'))"
        yield "`efir.transcribe()`, with the diarizer `efir`", partial(command, sys.executable, "-c", script)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=lambda name: Path(name).resolve())
    parser.add_argument("--only", nargs="+", default=PARTS, choices=PARTS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--campplus", type=lambda name: Path(name).resolve(), help="a folder with CAM++")
    parser.add_argument("--taught", type=lambda name: Path(name).resolve(), help="an EFIR_HOME with a lexicon")
    options = parser.parse_args()
    with MediaReader(options.media, Silero()) as reader:
        audio_s = sum(map(duration_ms, reader.blocks())) / 1000

    timed = dict(transcriptions(options.media, options.only, options.campplus, options.taught))
    jobs, results = timed | dict(starts() if "start" in options.only else ()), defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(EFIR_HOME=home, EFIR_DATABASE_URL="")
        command(*EFIR, "transcribe", SAMPLE, "--diarizer=efir")  # converts the models, and creates the archive
        for _ in range(options.runs):
            for name, job in jobs.items():
                results[name].append(job())

    print(f"{options.media.name}: {audio_s:.0f} s, {usable_cores()} cores\n")
    print("| | Seconds | Range | Times real time | Peak memory, GB |\n|---|---|---|---|---|")
    for name, runs in results.items():
        times, peak = [seconds for seconds, _ in runs], max(peak for _, peak in runs)
        speed, memory = f"{audio_s / median(times):.1f}" * (name in timed), f"{peak / 1e9:.2f}"
        print(f"| {name} | {median(times):.2f} | {min(times):.2f}–{max(times):.2f} | {speed} | {memory} |")


if __name__ == "__main__":
    main()

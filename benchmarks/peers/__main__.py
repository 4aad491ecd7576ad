"""Runs Efir and its peers in turn on the same recordings, and prints their speed, peak memory and WER."""

import argparse
import json
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.peers.audio import write_recording
from benchmarks.speed import EFIR, command
from efir.data import SAMPLE
from efir.evaluation.references import scored_words
from efir.evaluation.scores import word_errors
from efir.postprocessor.written import normalize
from efir.progress import ignore_progress
from efir.recognizer.whisper import prepare
from efir.streams import usable_cores

TOOLS = {
    "efir": "**Efir, the whole default pipeline**",
    "turbo": "faster-whisper large-v3-turbo",
    "small": "faster-whisper small",
    "stock": "Stock int8 Parakeet",
    "fp32": "transformers' fp32 Parakeet",
    "bare": "Efir's encoder and greedy decoder alone",
}
COLUMNS = ["Runs", "Seconds", "Times real time", "Times Efir's time", "Recognizer alone, s", "Peak memory, GB", "WER"]
REPEATED_UNDER_S = 60  # a longer run averages the machine's noise by itself


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    recognizer_s: float
    text: str


def run(tool: str, media: Path, work: Path) -> Run:
    result = work / f"{media.stem}.json"
    result.unlink(missing_ok=True)
    if tool == "efir":
        arguments = [*EFIR, "transcribe", media, "--output-dir", work]
    elif tool in ("turbo", "small"):
        folder, _ = prepare(None if tool == "turbo" else tool, ignore_progress)
        arguments = [sys.executable, "-m", "benchmarks.peers.whisper", folder, usable_cores(), media, result]
    else:
        arguments = [sys.executable, "-m", "benchmarks.peers.parakeet", tool.replace("bare", "efir"), media, result]
    seconds, peak_bytes = command(*arguments)
    found = json.loads(result.read_bytes())
    return Run(seconds, peak_bytes, found.get("recognizer_s", 0), "\n".join(turn["text"] for turn in found["turns"]))


def words(text: str) -> list[str]:
    """Without case or marks, and with every tool's numbers in one style."""
    return scored_words("\n".join(map(normalize, text.split("\n"))))


def print_table(runs: dict[str, list[Run]], length_s: float, text: str) -> None:
    reference, own_s = words(text), median(one.seconds for one in runs["efir"])
    print(f"\n| {length_s:.0f} s, {len(reference)} words | {' | '.join(COLUMNS)} |\n|---{'|---' * len(COLUMNS)}|")
    for tool, own in runs.items():
        seconds, alone_s = median(one.seconds for one in own), median(one.recognizer_s for one in own)
        figures = [
            len(own),
            f"{seconds:.1f}",
            f"{length_s / seconds:.1f}",
            f"{seconds / own_s:.1f}",
            f"{alone_s:.1f}" * bool(alone_s),
            f"{max(one.peak_bytes for one in own) / 1e9:.1f}",
            f"{word_errors(reference, words(own[0].text)).percent:.1f}",
        ]
        print("|", " | ".join(map(str, [TOOLS[tool], *figures])), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/training.md")
    parser.add_argument("--seconds", nargs="+", type=int, default=[10, 300, 3600])
    parser.add_argument("--peers", nargs="*", choices=list(TOOLS)[1:], default=list(TOOLS)[1:])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work, tools = Path(folder), ["efir", *options.peers]
        os.environ.update(EFIR_HOME=folder, EFIR_DATABASE_URL="", PYTHONPATH=str(Path(__file__).parents[2]))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for seconds in options.seconds:
            length_s, text = write_recording(options.data, seconds, media := work / f"{seconds}.mp3")
            runs = defaultdict(list)
            for turn in range(options.runs):
                for tool in tools:
                    if not turn:
                        run(tool, SAMPLE, work)  # converts the models, and brings them into the disk's cache
                    if not turn or runs[tool][0].seconds < REPEATED_UNDER_S or (tool == "efir" and turn == 1):
                        runs[tool].append(run(tool, media, work))
                        print(tool, seconds, *runs[tool][-1][:3], file=sys.stderr)
            print_table(runs, length_s, text)


if __name__ == "__main__":
    main()

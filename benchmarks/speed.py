"""Times Efir and its peers on one file, one after another, and prints a Markdown table."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from efir.audio import duration_ms
from efir.data import SAMPLE
from efir.pipeline.chunks import Chunk, cut_chunks
from efir.pipeline.media import MediaReader
from efir.pipeline.speech import Silero
from efir.pipeline.streams import Streams, usable_cores
from efir.progress import ignore_progress
from efir.recognizer.parakeet import Parakeet

EFIR = [sys.executable, "-m", "efir"]
PARTS = ["start", "efir", "undiarized", "api", "turbo", "stock"]
HOME = tempfile.TemporaryDirectory()


def report(name: str, seconds: float, audio_s: float | None = None, peak_bytes: int | None = None) -> None:
    speed = f"{audio_s / seconds:.1f}" if audio_s else ""
    print(f"| {name} | {seconds:.2f} | {speed} | {f'{peak_bytes / 1e9:.2f}' if peak_bytes else ''} |", flush=True)


def command(
    name: str, arguments: list[object], audio_s: float | None = None, shown: bool = True, **variables: str
) -> None:
    """Wall time and peak memory of a whole command, outside the user's archive."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"EFIR_HOME": HOME.name, "EFIR_DATABASE_URL": ""} | variables
        # Linux charges a child with its parent's memory at the fork, so a small process starts and measures it.
        measure = [sys.executable, Path(__file__).with_name("measure.py"), *map(str, arguments)]
        seconds, peak = subprocess.check_output(measure, cwd=folder, env=environment).split()
    if shown:
        report(name, float(seconds), audio_s, int(peak))


def recognizer(name: str, model: Parakeet, chunks: list[Chunk], audio_s: float) -> None:
    """Encoder and decoder alone, on the same chunks and streams."""
    streams = Streams(usable_cores())
    model.encode(model.preprocess(chunks[0].samples), [chunks[0].span])  # waits until it has loaded
    with threadpool_limits(1):
        started = time.perf_counter()
        turns = list(streams.map(lambda chunk: model.encode(model.preprocess(chunk.samples), [chunk.span]), chunks))
        list(streams.map(model.decode, [turns[first : first + 4] for first in range(0, len(turns), 4)]))
        report(name, time.perf_counter() - started, audio_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=lambda name: Path(name).resolve())
    parser.add_argument("--only", nargs="+", default=PARTS, choices=PARTS)
    parser.add_argument("--campplus", type=lambda name: Path(name).resolve(), help="a folder with CAM++")
    options = parser.parse_args()
    media = options.media
    with MediaReader(media, detector := Silero()) as reader:
        audio_s = sum(map(duration_ms, reader.blocks())) / 1000
    command("", [*EFIR, "transcribe", SAMPLE], shown=False)  # so that the models are converted and in memory
    print(f"{media.name}: {audio_s:.0f} s, {usable_cores()} cores\n")
    print("| | Seconds | Times real time | Peak memory, GB |\n|---|---|---|---|")
    if "start" in options.only:
        with tempfile.TemporaryDirectory() as cache:
            command(
                "First use, after the download, and the sample",
                [*EFIR, "transcribe", SAMPLE, "--diarizer=efir"],
                EFIR_CACHE=cache,
            )
        command("A later start, and the sample", [*EFIR, "transcribe", SAMPLE])
        command("`efir --help`", [*EFIR, "--help"])
    if "efir" in options.only:
        command("`efir transcribe`", [*EFIR, "transcribe", media], audio_s)
    if "undiarized" in options.only:
        command("`efir transcribe --diarizer none`", [*EFIR, "transcribe", media, "--diarizer", "none"], audio_s)
    if options.campplus:
        second = ["--diarizer", "campplus", "--diarizer-model", options.campplus]
        command("`efir transcribe --diarizer campplus`", [*EFIR, "transcribe", media, *second], audio_s)
    if "api" in options.only:
        command("`efir.transcribe()`", [sys.executable, "-c", f"import efir; efir.transcribe({str(media)!r})"], audio_s)
    if "turbo" in options.only:
        from efir.recognizer.whisper import prepare

        script = [Path(__file__).with_name("turbo.py"), prepare(None, ignore_progress)[0], usable_cores(), media]
        command("faster-whisper large-v3-turbo", [sys.executable, *script], audio_s)
    if "stock" in options.only:
        from benchmarks.stock import StockParakeet

        with MediaReader(media, detector) as reader:
            chunks = list(cut_chunks(reader.blocks(), detector))
        recognizer("Efir's recognizer alone", Parakeet(), chunks, audio_s)
        recognizer("Stock int8 Parakeet, with Efir's decoder", StockParakeet(), chunks, audio_s)


if __name__ == "__main__":
    main()

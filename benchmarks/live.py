"""Live captions, fed at the speed of speech: python -m benchmarks.live OUTPUT MEDIA...

The files are played one after another. OUTPUT gets each one's final words as Efir's JSON, to be scored like a
transcript. With `--hours H` the files are instead repeated as fast as they are taken, to watch the memory.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
import wave
from itertools import accumulate
from pathlib import Path
from threading import Thread

import numpy as np

from efir.audio import SAMPLE_RATE
from training.corpus import read_audio

PACKET = SAMPLE_RATE // 10


def feed(process: subprocess.Popen, samples: np.ndarray, repeats: int, began: float | None) -> None:
    header = io.BytesIO()
    with wave.open(header, "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
    with process.stdin as pipe:
        pipe.write(header.getvalue()[:40] + b"\xff" * 4)  # no length
        for first in list(range(0, len(samples), PACKET)) * repeats:
            if began:
                time.sleep(max(0, began + (first + PACKET) / SAMPLE_RATE - time.monotonic()))
            pipe.write((samples[first : first + PACKET] * 32767).astype("<i2").tobytes())
            pipe.flush()


def resident_mb(process: subprocess.Popen) -> int:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 10**6


def main(output: Path, paths: list[Path], hours: float | None) -> None:
    parts = [np.concatenate([read_audio(path), np.zeros(2 * SAMPLE_RATE, np.float32)]) for path in paths]
    samples, edges = np.concatenate(parts), [0, *accumulate(len(part) / SAMPLE_RATE for part in parts)]
    command = [sys.executable, "-m", "efir", "live", "--format=json", "--diarizer=efir"]
    turns, delays, reports = [], [], 0
    with tempfile.TemporaryDirectory() as home:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, env=os.environ | {"EFIR_HOME": home}, **pipes) as process:
            process.stderr.readline()  # it is listening
            began, repeats = time.monotonic(), int(hours * 3600 / edges[-1]) + 1 if hours else 1
            Thread(target=feed, args=(process, samples, repeats, None if hours else began)).start()
            for line in process.stdout:
                turns.append(turn := json.loads(line))
                delays += [time.monotonic() - began - word["end"] for word in turn["words"]]
                if hours and turn["end"] >= 600 * reports:
                    print(f"after {10 * reports} minutes: {resident_mb(process)} MB", flush=True)
                    reports += 1
    if hours:
        return
    print(
        "from a word's end until it is final, median, 95th percentile and most:", np.percentile(delays, [50, 95, 100])
    )
    output.mkdir(parents=True, exist_ok=True)
    for path, start, end in zip(paths, edges, edges[1:], strict=False):
        own = [turn | {"speaker": "S1"} for turn in turns if start - 1 <= turn["start"] < end - 1]
        for timed in (part for turn in own for part in (turn, *turn["words"])):
            timed |= {edge: max(0, timed[edge] - start) for edge in ("start", "end")}
        (output / f"{path.stem}.json").write_text(json.dumps({"version": 1, "duration": end - start, "turns": own}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("media", type=Path, nargs="+")
    parser.add_argument("--hours", type=float)
    arguments = parser.parse_args()
    main(arguments.output, arguments.media, arguments.hours)

"""Every format through the command and the API: python -m benchmarks.exports DATA [HOURS...]

DATA is the folder that holds `text/`. The playback copy is noise of a real one's size. Last comes the bulk export of
100 and of 1,000 short recordings that all have one name.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.editor import WORD_MS, generated
from efir import Archive
from efir.exports import FORMATS
from efir.kb.source import Source
from tests.servers import Server

PLAYBACK_BYTES_AN_HOUR = 16_000_000
RUNS = 3


def cpu_s() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def command(home: Path, *arguments: str) -> tuple[float, float]:
    """Wall and CPU seconds."""
    started, used = time.perf_counter(), cpu_s()
    run = [sys.executable, "-m", "efir", "export", *arguments]
    environment = os.environ | {"EFIR_HOME": str(home)}
    subprocess.run(run, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started, cpu_s() - used


def formats(data: Path, home: Path, hours: float) -> None:
    transcript, source = generated(data, round(hours * 3_600_000 / WORD_MS)), Source(Path("news.mp3"), "a" * 64)
    with Archive(home) as archive:
        archive.store(source, transcript)
        playback = archive.media.playback(source.sha256, transcript.media).audio
    playback.parent.mkdir(parents=True)
    playback.write_bytes(os.urandom(round(hours * PLAYBACK_BYTES_AN_HOUR)))
    print(f"\n| {hours:g} hours | Command, s | Its CPU, s | API, s | MB |\n|---|---|---|---|---|")
    with Server(home) as server:
        for name in FORMATS:
            path, options = f"/recordings/1/export?format={name}", []
            if name == "html" and server.api.get(path).is_error:
                path, options = f"{path}&audio=false", ["--no-audio"]
            answer = min((server.api.get(path) for _ in range(RUNS)), key=lambda answer: answer.elapsed)
            if answer.is_error:
                print(f"| {name} | {answer.json()['detail']} | | | |")
                continue
            wall, cpu = min(command(home, "1", "-f", name, *options) for _ in range(RUNS))
            api, size = answer.elapsed.total_seconds(), len(answer.content) / 1e6
            print(f"| {' '.join([name, *options])} | {wall:.2f} | {cpu:.2f} | {api:.2f} | {size:.1f} |", flush=True)


def bulk(data: Path, home: Path, count: int) -> None:
    transcript = generated(data, 300)
    with Archive(home) as archive:
        for number in range(count):
            archive.store(Source(Path(f"{number}/news.mp3"), f"{number:064x}"[::-1]), transcript)
    start_up = command(home, "1")
    whole = command(home, "--all", "--uncorrected", "-f", "txt,srt,kaldi", "-o", str(home / "out"))
    wall, cpu = ((spent - before) * 1000 / count for spent, before in zip(whole, start_up, strict=True))
    print(f"{count} recordings as txt, srt and kaldi: {wall:.1f} ms each, {cpu:.1f} ms of CPU")


def main() -> None:
    data = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        for hours in map(float, sys.argv[2:] or (4, 40)):
            formats(data, Path(folder, f"{hours}h"), hours)
        for count in (100, 1000):
            bulk(data, Path(folder, str(count)), count)


if __name__ == "__main__":
    main()

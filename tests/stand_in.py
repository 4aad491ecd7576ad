"""A real worker whose recognizer is a sleep: python -m stand_in [PACE as JSON].

A file's words tell it what to do. It notes each start in the folder that STAND_IN_FOLDER names.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path
from typing import ClassVar

from efir import Archive, Settings
from efir.knowledge import Knowledge
from efir.monitoring import logs
from efir.pipeline.queue.pace import Pace
from efir.pipeline.queue.run import FleetWorker
from efir.transcript import Speaker, Transcript, Turn, Word


class Sleeper:
    knowledge: ClassVar = Knowledge()

    def __init__(self, settings):
        self.settings = settings

    def load(self, _):
        pass

    def knowing(self, _):
        return self

    def transcribe(self, path, *_):
        folder, words = Path(os.environ["STAND_IN_FOLDER"]), path.read_text("utf-8").split()
        with (folder / "started").open("a", encoding="utf-8") as started:
            print(path.stem, file=started)
        if "crash" in words:
            os.kill(os.getpid(), signal.SIGKILL)
        if "poison" in words:
            os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(60)
        while "hold" in words and not (folder / "go").exists():
            time.sleep(0.02)
        time.sleep(0.05)
        (folder / f"{path.stem}.heard").touch()
        turn = Turn("S1", "uk", (Word("Так.", 0, 300, 0.9, "uk", "так"),))
        return Transcript(1000, (turn,), speakers=(Speaker("S1"),))


def main(module, recognizer):
    """Both processes run `module`; only the worker is given an argument."""
    if not sys.argv[1:]:
        from efir.pipeline.ingest import process, worker
        from efir.pipeline.queue import child

        worker.Transcriber, process.PlaybackWriter.keep = recognizer, lambda *_: None
        child.main()
    logs.configure(as_json=True)
    with Archive() as archive:
        one = FleetWorker(archive, Settings(), 300, Pace(**json.loads(sys.argv[1])), module)
        signal.signal(signal.SIGTERM, lambda *_: one.stop())
        one.run()


if __name__ == "__main__":
    main("stand_in", Sleeper)

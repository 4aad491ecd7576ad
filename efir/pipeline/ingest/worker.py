"""The process that holds the models, apart from the run, so that a file which crashes a decoder takes only it down.

It reads its settings and then a recording's id a line, and writes an event a line: [kind, id, details].
"""

import gc
import json
import os
import signal
import sys
import time
from functools import partial
from threading import Lock, Thread

from efir.errors import EfirError
from efir.kb import Archive
from efir.pipeline.ingest.process import process
from efir.pipeline.transcriber import Transcriber
from efir.settings import Settings

KNOWLEDGE_S = 30  # a changed lexicon reaches a run within this time


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run kills this process, or dies and so closes its input
    gc.set_threshold(50_000)
    if hasattr(os, "nice"):
        os.nice(10)  # people who edit and search meanwhile come first
    events, lock = os.fdopen(os.dup(1), "w", buffering=1), Lock()
    os.dup2(2, 1)  # whatever a library prints must not pass for an event

    def tell(kind: str, recording_id: int, details: object = None) -> None:
        with lock:
            events.write(json.dumps([kind, recording_id, details]) + "\n")

    def work(transcriber: Transcriber, recording_id: int) -> None:
        try:
            process(archive, transcriber, recording_id, partial(tell, "progress", recording_id))
            tell("finished", recording_id)
        except EfirError as error:
            tell("halted", recording_id, str(error))
        except Exception as error:
            tell("halted", recording_id, f"unexpected {error!r}")

    try:
        home, settings = json.loads(sys.stdin.readline() or "null") or sys.exit()
        archive, transcriber, read_at = Archive(home), Transcriber(Settings(**settings)), -float("inf")
        transcriber.load(partial(tell, "loading", 0))
        tell("ready", 0)
        for line in sys.stdin:
            if time.monotonic() - read_at > KNOWLEDGE_S:
                knowledge, read_at = archive.knowledge(), time.monotonic()
                transcriber = transcriber if knowledge == transcriber.knowledge else transcriber.knowing(knowledge)
            Thread(target=work, args=(transcriber, int(line)), daemon=True).start()
    except EfirError as error:
        tell("halted", 0, str(error))
    os._exit(0)  # at once: the run is over or was killed, and a thread may hang


if __name__ == "__main__":
    main()

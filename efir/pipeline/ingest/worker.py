"""The process that holds the models, apart from the run, so that a file which crashes a decoder takes only it down."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Thread

from efir.errors import EfirError, UnreachableError, cause_of
from efir.kb import Archive
from efir.knowledge import Knowledge
from efir.pipeline.ingest.link import Parent
from efir.pipeline.ingest.process import process
from efir.pipeline.ingest.reach import UnmountedError
from efir.pipeline.transcriber import Transcriber
from efir.progress import ProgressHook

KNOWLEDGE_S = 30  # a changed lexicon reaches a run within this time


def main(process: Callable[[Archive, Transcriber, int, ProgressHook], None] = process) -> None:
    parent = Parent()
    tell = parent.tell

    def work(transcriber: Transcriber, recording_id: int) -> None:
        try:
            process(archive, transcriber, recording_id, partial(tell, "progress", recording_id))
            tell("finished", recording_id)
        except UnmountedError as error:
            tell("away", recording_id, str(error))
        except Exception as error:
            tell("halted", recording_id, cause_of(error))

    try:
        archive, transcriber, read_at = Archive(parent.home), Transcriber(parent.settings), -float("inf")
        transcriber.load(partial(tell, "loading", 0))
        tell("ready", 0)
        for recording_id in parent.messages():
            if time.monotonic() - read_at > KNOWLEDGE_S:
                knowledge, read_at = _knowledge(archive), time.monotonic()
                transcriber = transcriber if knowledge == transcriber.knowledge else transcriber.knowing(knowledge)
            Thread(target=work, args=(transcriber, recording_id), daemon=True).start()
    except EfirError as error:
        tell("halted", 0, str(error))
    os._exit(0)  # at once: the run is over or was killed, and a thread may hang


def _knowledge(archive: Archive) -> Knowledge:
    with suppress(UnreachableError):  # the connection may have broken just then
        return archive.knowledge()
    return archive.knowledge()


if __name__ == "__main__":
    main()

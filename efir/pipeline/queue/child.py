"""The process that holds a worker's models. It blames no file for a fault of its own machine."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from efir.errors import MediaError, UnreachableError
from efir.kb import Archive
from efir.kb.bucket import BucketPath
from efir.kb.catalogue import UNREADABLE
from efir.kb.database import archive_url
from efir.kb.postgres import is_postgres
from efir.kb.source import Source, Stamp
from efir.monitoring import logs
from efir.pipeline.ingest import worker
from efir.pipeline.ingest.process import process
from efir.pipeline.ingest.reach import UnmountedError, is_unmounted
from efir.pipeline.queue.connections import keep_no_idle_connections, wait_for_the_database
from efir.pipeline.queue.joining import enqueue
from efir.pipeline.transcriber import Transcriber
from efir.progress import ProgressHook


def process_here(archive: Archive, transcriber: Transcriber, recording_id: int, progress: ProgressHook) -> None:
    with suppress(UnreachableError):  # the connection broke in the middle of a transaction; the next one waits
        return _process_in_reach(archive, transcriber, recording_id, progress)
    return _process_in_reach(archive, transcriber, recording_id, progress)


def _process_in_reach(archive: Archive, transcriber: Transcriber, recording_id: int, progress: ProgressHook) -> None:
    files = archive.catalogue.files(recording_id)
    if unread := [path for path, (stamp, _) in files.items() if stamp == UNREADABLE]:
        for path in unread:
            _read_again(archive, path)
    elif files and all(map(_is_out_of_reach, files)):
        raise UnmountedError(next(iter(files)))
    process(archive, transcriber, recording_id, progress)


def _read_again(archive: Archive, path: Path) -> None:
    """For a retry. The file may be back, and only its content tells which recording it is now."""
    with suppress(MediaError):
        stamp = Stamp.of(path)
        enqueue(archive, [archive.catalogue.register(Source.from_file(path), stamp, {})])


def _is_out_of_reach(path: Path) -> bool:
    """Another machine may have this upload, or the right to read this file."""
    is_barred = not isinstance(path, BucketPath) and os.access(path, os.F_OK) and not os.access(path, os.R_OK)
    return is_barred or is_unmounted(path)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager sends it to every process; the parent heeds it
    logs.inherit()
    if is_postgres(archive_url(None)):
        keep_no_idle_connections()
        wait_for_the_database()
    worker.main(process_here)


if __name__ == "__main__":
    main()

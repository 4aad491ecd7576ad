"""The process that holds a worker's models. It blames no file for a fault of its own machine."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from efir.errors import StorageError, UnreachableError
from efir.kb import Archive
from efir.kb.bucket import BucketPath
from efir.kb.database import archive_url
from efir.kb.postgres import is_postgres
from efir.monitoring import logs
from efir.pipeline.ingest import worker
from efir.pipeline.ingest.process import process
from efir.pipeline.queue.connections import keep_no_idle_connections, wait_for_the_database
from efir.pipeline.transcriber import Transcriber
from efir.progress import ProgressHook


def process_here(archive: Archive, transcriber: Transcriber, recording_id: int, progress: ProgressHook) -> None:
    with suppress(UnreachableError):  # the connection broke in the middle of a transaction; the next one waits
        return _process_in_reach(archive, transcriber, recording_id, progress)
    return _process_in_reach(archive, transcriber, recording_id, progress)


def _process_in_reach(archive: Archive, transcriber: Transcriber, recording_id: int, progress: ProgressHook) -> None:
    """A file is taken for gone only if its folder is here with other things in it, as a mount point is not."""
    paths = list(archive.catalogue.files(recording_id))
    if paths and all(map(_is_out_of_reach, paths)):
        raise StorageError(f"this machine cannot read {paths[0]}; is its folder mounted?")
    process(archive, transcriber, recording_id, progress)


def _is_out_of_reach(path: Path) -> bool:
    if isinstance(path, BucketPath) or os.access(path, os.R_OK):
        return False
    with suppress(OSError), os.scandir(path.parent) as others:
        return path.exists() or not any(others)
    return True


def main() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager sends it to every process; the parent heeds it
    logs.inherit()
    if is_postgres(archive_url(None)):
        keep_no_idle_connections()
        wait_for_the_database()
    worker.main(process_here)


if __name__ == "__main__":
    main()

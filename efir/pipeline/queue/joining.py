"""The ways into the queue, on either database. Only PostgreSQL's need the extra `postgres`."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from importlib.util import find_spec
from typing import TYPE_CHECKING

from efir.errors import StorageError
from efir.kb import Archive
from efir.kb.catalogue import Listing
from efir.pipeline.ingest.intake import Intake
from efir.pipeline.manifest import Entry
from efir.pipeline.queue.local import LocalSeat
from efir.pipeline.queue.pace import Pace

if TYPE_CHECKING:
    from efir.pipeline.queue.seat import Seat

ENQUEUE_S = 2


def take_seat(archive: Archive, pace: Pace, *, is_worker: bool) -> Seat | LocalSeat:
    if not _has_jobs(archive):
        return LocalSeat(archive, pace)
    from efir.pipeline.queue.seat import Seat

    return Seat(archive, pace, is_worker=is_worker)


def enqueue(archive: Archive, recording_ids: Iterable[int], *, is_urgent: bool = False) -> None:
    """Tells the workers of these queued recordings. They would find them anyway, but later."""
    if _has_jobs(archive):
        from efir.pipeline.queue.jobs import JobTable

        with closing(JobTable(archive)) as jobs:
            jobs.enqueue(list(recording_ids), is_urgent=is_urgent)


def submit(
    archive: Archive,
    batches: Iterable[Sequence[Entry]],
    defaults: Mapping[str, str],
    *,
    redo: bool,
    on_taken: Callable[[Listing], None],
    note: Callable[[str], None] = lambda _: None,
) -> None:
    """Registers the files, and enqueues them every few seconds, so that workers start before all are hashed."""
    for entries in filter(None, batches):
        waiting: list[int] = []
        told_at = time.monotonic()
        for listing, _, is_repeat in Intake(archive.catalogue, entries, defaults, redo=redo, note=note):
            if not is_repeat:
                waiting.append(listing.id)
                on_taken(listing)
            if time.monotonic() - told_at > ENQUEUE_S:
                enqueue(archive, waiting)
                waiting, told_at = [], time.monotonic()
        enqueue(archive, waiting)


def _has_jobs(archive: Archive) -> bool:
    if archive.database.is_postgres and not find_spec("procrastinate"):
        raise StorageError("batch work on PostgreSQL needs Procrastinate: pip install '.[postgres]'")
    return archive.database.is_postgres

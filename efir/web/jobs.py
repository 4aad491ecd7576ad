"""Has uploads transcribed: by workers on PostgreSQL, and otherwise beside the server."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

from efir.errors import EfirError, UnreachableError, cause_of
from efir.kb import Archive
from efir.kb.catalogue import Listing
from efir.kb.work import live_workers
from efir.pipeline.ingest.run import Tally, ingest
from efir.pipeline.manifest import Entry
from efir.pipeline.queue.joining import enqueue
from efir.progress import Progress
from efir.settings import Settings
from efir.web.faults import told

IDLE_S = 600  # the models' memory is given back this long after the last upload
HUNG_S = 300
CLOSE_S = 10


def jobs_for(archive: Archive, settings: Settings) -> Jobs:
    return (QueuedJobs if archive.database.is_postgres else LocalJobs)(archive, settings)


class QueuedJobs:
    """Leaves uploads to `efir worker`, ahead of the backlog."""

    loading: Progress | None = None

    def __init__(self, archive: Archive, settings: Settings) -> None:
        self._archive, self.settings = archive, settings

    @property
    def fault(self) -> str | None:
        if live_workers(self._archive.database) or not self._archive.catalogue.queued_ids():
            return None
        return "recordings are waiting, and no worker is running; start `efir worker`"

    def start(self) -> None:
        self._archive.media.sweep()

    def add(self, listing: Listing) -> None:
        with suppress(UnreachableError):  # it is registered, so the workers will find it
            enqueue(self._archive, [listing.id], is_urgent=True)

    def close(self) -> None:
        pass


class LocalJobs:
    """One batch run, which lasts while there is work."""

    def __init__(self, archive: Archive, settings: Settings) -> None:
        self._archive, self.settings = archive, settings
        self._arrivals: SimpleQueue[Path | None] = SimpleQueue()
        self._batches: SimpleQueue[list[Entry] | None] = SimpleQueue()
        self._unsettled: set[Path] = set()
        self._is_closed = False
        self._thread = Thread(target=self._run, daemon=True)
        self.loading: Progress | None = None  # a model that is being fetched or converted
        self.fault: str | None = None  # what stopped the run, through no fault of a file's

    def start(self) -> None:
        """Carries on with the uploads that a stopped server left."""
        self._archive.media.sweep()
        for listing in self._archive.catalogue.unfinished():
            if self._archive.media.is_upload(listing.path):
                self.add(listing)
        self._thread.start()

    def add(self, listing: Listing) -> None:
        self._arrivals.put(listing.path)

    def close(self) -> None:
        """Waits for the run to kill its worker, which would not notice our end while it fetches a model."""
        self._is_closed = True
        self._arrivals.put(None)
        self._thread.join(CLOSE_S)

    def _run(self) -> None:
        while not self._is_closed and (path := self._arrivals.get()):
            self.fault, self._batches = None, SimpleQueue()
            try:
                self._unsettled.add(path)
                self._unsettled = self._waiting(self._unsettled)
                self._batches.put([Entry(path) for path in self._unsettled])
                ingest(
                    self._archive,
                    _until_idle(self._batches),
                    self.settings,
                    defaults={},
                    timeout_s=HUNG_S,
                    on_settled=lambda listing: self._unsettled.discard(listing.path),
                    on_tally=self._tick,
                    progress=self._load,
                )
            except Exception as error:  # the recordings stay queued, and the next upload or retry starts them again
                self.fault = told(error, self._archive) if isinstance(error, EfirError) else cause_of(error)
            self.loading = None
            self._batches.put(None)
            if self._unsettled and not self.fault:  # one that came just as the run was ending
                self._arrivals.put(self._unsettled.pop())

    def _tick(self, tally: Tally) -> None:
        if self._is_closed:
            raise EfirError("the server is stopping")
        arrived = {path for _ in range(self._arrivals.qsize()) if (path := self._arrivals.get())}
        if arrived and (paths := self._waiting(arrived)):
            self._unsettled.update(paths)
            self._batches.put([Entry(path) for path in paths])

    def _waiting(self, paths: set[Path]) -> set[Path]:
        """A run would list the file of a recording that was removed meanwhile as a new one that failed."""
        return paths & {listing.path for listing in self._archive.catalogue.unfinished()}

    def _load(self, step: Progress) -> None:
        self.loading = None if step.done == step.total else step


Jobs = QueuedJobs | LocalJobs


def _until_idle(batches: SimpleQueue[list[Entry] | None]) -> Iterator[list[Entry]]:
    with suppress(Empty):
        while batch := batches.get(timeout=IDLE_S):
            yield batch

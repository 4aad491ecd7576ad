"""A worker of the fleet: takes jobs while it has room, and has the supervisor do them."""

import logging
import time
from contextlib import closing
from queue import SimpleQueue

from efir.errors import UNEXPECTED, EfirError, UnreachableError
from efir.kb import Archive
from efir.pipeline.ingest.link import Event, arrived
from efir.pipeline.ingest.supervisor import MOST_CRASHES, Supervisor
from efir.pipeline.queue.connections import keep_no_idle_connections
from efir.pipeline.queue.joining import take_seat
from efir.pipeline.queue.pace import Pace
from efir.settings import Settings
from efir.streams import usable_cores

CHILD = "efir.pipeline.queue.child"
STUCK_S = 120  # longer than any wait for the database

log = logging.getLogger("efir")


class FleetWorker:
    def __init__(
        self, archive: Archive, settings: Settings, timeout_s: float, pace: Pace | None = None, child: str = CHILD
    ) -> None:
        self._archive, self._pace, self._events = archive, pace or Pace(), SimpleQueue[Event]()
        self._seat = take_seat(archive, self._pace, is_worker=True)
        self._room = usable_cores() + 1
        # The spare place is for an upload or a dead worker's job, which should not wait for a long file to end.
        self._supervisor = Supervisor(archive, settings, timeout_s, self._events, self._seat, child, self._room + 1)
        self._begun: dict[int, tuple[float, int]] = {}  # when, and which attempt
        self._settled: list[int] = []  # and not yet logged
        self._is_stopping = self._is_cut_off = False
        self._turned_at, self._fetch_at = time.monotonic(), 0.0
        self._surprises = 0

    def run(self) -> None:
        """Until `stop`. Raises what keeps this machine from working, such as a missing model."""
        if self._archive.database.is_postgres:
            keep_no_idle_connections()
            self._archive.database.close()  # the one that opening the archive left
        with closing(self._seat), closing(self._supervisor):
            while not self._is_stopping:
                self._turned_at = time.monotonic()
                try:
                    self._turn()
                except UnreachableError as error:
                    if not self._is_cut_off:
                        log.warning("waiting for the database: %s", error)
                    self._is_cut_off = True
                    time.sleep(self._pace.poll_s)
                    self._supervisor.forgive_silence()
        log.info("stopped", extra={"given_back": list(self._begun)})

    def stop(self) -> None:
        """May be called from a signal's handler."""
        self._is_stopping = True

    def is_alive(self) -> bool:
        return time.monotonic() - self._turned_at < STUCK_S

    def _turn(self) -> None:
        self._supervisor.start()
        for event in arrived(self._events):
            if not self._is_stopping:  # the signal may have killed the models' process too
                self._hear(*event)
        self._seat.keep()
        self._report()
        while self._take():
            pass
        self._settled += self._supervisor.dispatch()
        if self._is_cut_off:
            log.info("the database is back")
            self._is_cut_off = False

    def _hear(self, kind: str, recording_id: int, details: object) -> None:
        if kind in ("halted", "away") and recording_id:
            log.error("recording %d is put back: %s", recording_id, details, extra=self._fields(recording_id))
            del self._supervisor.running[recording_id], self._begun[recording_id]
            self._seat.postpone(recording_id, is_to_blame=str(details).startswith(UNEXPECTED))
            self._fetch_at = time.monotonic() + self._pace.poll_s
            return
        if kind == "ready":
            log.info("ready for jobs")
        elif kind == "died":
            log.warning("the models' process died (%s)", details, extra={"recordings": list(self._supervisor.running)})
        elif kind == "finished":
            self._fetch_at = 0
        self._settled += self._supervisor.handle(kind, recording_id, details)

    def _take(self) -> bool:
        """Nothing is taken before the models are loaded, so a machine that cannot load them costs no attempts."""
        held = len(self._begun)
        if self._is_stopping or not self._supervisor.is_open or held > self._room or time.monotonic() < self._fetch_at:
            return False
        if (job := self._seat.fetch(only_urgent=held == self._room)) is None:
            self._fetch_at = time.monotonic() + self._pace.poll_s
            return False
        recording_id, attempt = job
        self._begun[recording_id] = time.monotonic(), attempt
        self._supervisor.waiting.append(recording_id)
        log.info("recording %d is started", recording_id, extra=self._fields(recording_id))
        return True

    def _report(self) -> None:
        for listing in self._archive.catalogue.listings(self._settled) if self._settled else ():
            seconds = round(time.monotonic() - self._begun[listing.id][0], 2)
            fields = self._fields(listing.id) | {"seconds_taken": seconds}
            if listing.state == "failed":
                log.error("recording %d failed: %s", listing.id, listing.error, extra=fields)
            else:
                audio_s = (listing.duration_ms or 0) / 1000
                log.info("recording %d is done", listing.id, extra=fields | {"audio_seconds": audio_s})
            self._surprises = self._surprises + 1 if (listing.error or "").startswith(UNEXPECTED) else 0
        while self._settled:
            del self._begun[self._settled.pop()]
        if self._surprises >= MOST_CRASHES:
            raise EfirError(f"{self._surprises} files in a row failed unexpectedly; this machine may be at fault")

    def _fields(self, recording_id: int) -> dict[str, float]:
        return {"recording": recording_id, "attempt": self._begun[recording_id][1]}

"""A place among the runs of one machine, for an archive in SQLite: the queued recordings are the queue."""

import time
from typing import TYPE_CHECKING

from efir.kb import Archive
from efir.pipeline.queue.pace import Pace

if TYPE_CHECKING:
    from filelock import BaseFileLock


class LocalSeat:
    """Has the methods of `Seat`, on the system's file locks. They need no heartbeat, and count no attempts."""

    def __init__(self, archive: Archive, pace: Pace) -> None:
        self._archive, self._pace = archive, pace
        self._held: dict[int, BaseFileLock] = {}
        self._postponed_until: dict[int, float] = {}

    def fetch(self, *, only_urgent: bool) -> tuple[int, int] | None:
        now = time.monotonic()
        for one in () if only_urgent else self._archive.catalogue.queued_ids():
            if one not in self._held and self._postponed_until.get(one, now) <= now and self.claim(one):
                return one, 1
        return None

    def claim(self, recording_id: int) -> bool:
        if recording_id not in self._held and (lock := self._archive.catalogue.work.claim(recording_id)):
            self._held[recording_id] = lock
        return recording_id in self._held

    def release(self, recording_id: int) -> None:
        self._held.pop(recording_id).release()

    def postpone(self, recording_id: int, *, is_to_blame: bool) -> None:
        self._postponed_until[recording_id] = time.monotonic() + self._pace.postpone_s
        self.release(recording_id)

    def keep(self) -> None:
        pass

    def close(self) -> None:
        for recording_id in list(self._held):
            self.release(recording_id)

"""Hands recordings to the worker, and finds the one to blame when the worker dies or hangs."""

import time
from collections import deque
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from filelock import BaseFileLock

from efir.errors import EfirError
from efir.kb import Archive
from efir.pipeline.ingest.link import Event, Worker, patience_s
from efir.progress import Progress
from efir.settings import Settings
from efir.streams import usable_cores

MOST_CRASHES = 5  # files in a row; so many are more likely the machine's fault
RETRY_BUSY_S = 0.5


@dataclass
class Job:
    lock: BaseFileLock
    heard_at: float
    done_ms: int = 0


class Supervisor:
    def __init__(self, archive: Archive, settings: Settings, timeout_s: float, events: SimpleQueue[Event]) -> None:
        self._archive, self._settings, self._timeout_s, self._events = archive, settings, timeout_s, events
        self.waiting: deque[int] = deque()
        self.running: dict[int, Job] = {}
        self._suspects: deque[int] = deque()  # they were running when the worker died; each is tried alone
        self._busy: deque[tuple[float, int]] = deque()  # another run has them
        self._worker: Worker | None = None
        self._is_ready = self._is_alone = self._has_hung = False
        self._crashes = 0

    @property
    def is_idle(self) -> bool:
        return not (self.waiting or self.running or self._suspects or self._busy)

    def dispatch(self) -> list[int]:
        """Starts what there is room for. Returns the recordings that turn out to need no work."""
        now, settled = time.monotonic(), []
        if (
            self._worker
            and self._is_ready
            and any(now - job.heard_at > patience_s(self._timeout_s, job.done_ms) for job in self.running.values())
        ):
            self._has_hung = True
            self._worker.kill()
        while self._busy and self._busy[0][0] < now:
            self.waiting.appendleft(self._busy.popleft()[1])
        # One more file than cores, so that short ones keep them all busy.
        while (queue := self._suspects or self.waiting) and len(self.running) <= usable_cores():
            if self.running and (self._is_alone or queue is self._suspects):
                break
            if (lock := self._archive.catalogue.work.claim(recording_id := queue.popleft())) is None:
                self._busy.append((now + RETRY_BUSY_S, recording_id))
            elif [listing.state for listing in self._archive.catalogue.listings(recording_id)] == ["queued"]:
                self._is_alone, self.running[recording_id] = queue is self._suspects, Job(lock, now)
                self._send(recording_id)
            else:
                self._release(recording_id, lock)
                settled.append(recording_id)
        return settled

    def handle(self, kind: str, recording_id: int, details: Any) -> list[int]:
        """Takes an event of the worker's. Returns the recordings that are settled by it."""
        match kind:
            case "ready":
                self._is_ready = True  # fetching the models may take any time
                for job in self.running.values():
                    job.heard_at = time.monotonic()
            case "progress":
                job = self.running[recording_id]
                job.heard_at, job.done_ms = time.monotonic(), Progress(*details).done
            case "finished":
                self._release(recording_id, self.running.pop(recording_id).lock)
                self._crashes = 0
                return [recording_id]
            case "halted":
                raise EfirError(details)
            case "died":
                return self._after_death(details)
        return []

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
        for job in self.running.values():
            job.lock.release()

    def _after_death(self, ending: str) -> list[int]:
        if not self._is_ready:
            raise EfirError(f"the worker process died while it loaded the models ({ending})")
        cause = f"no progress in {self._timeout_s:g} s" if self._has_hung else f"it crashed the worker ({ending})"
        jobs, self.running, self._worker = self.running, {}, None
        self._is_ready = self._has_hung = False
        if not (self._is_alone and jobs):
            self._suspects += jobs
            for job in jobs.values():
                job.lock.release()
            return []
        ((recording_id, job),) = jobs.items()
        if (crashes := self._crashes + 1) > MOST_CRASHES:
            raise EfirError(f"the worker died on {crashes} files in a row ({ending}); is the machine short of memory?")
        self._crashes = crashes
        self._archive.catalogue.fail(recording_id, cause)
        self._release(recording_id, job.lock)
        return [recording_id]

    def _release(self, recording_id: int, lock: BaseFileLock) -> None:
        lock.release()
        self._archive.catalogue.work.clear(recording_id)

    def _send(self, recording_id: int) -> None:
        if self._worker is None:
            self._worker = Worker("efir.pipeline.ingest.worker", self._archive, self._settings, self._events)
        self._worker.send(recording_id)

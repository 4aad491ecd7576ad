"""Hands recordings to the worker, and finds the one to blame when the worker dies or hangs."""

import time
from collections import deque
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, Protocol

from efir.errors import EfirError
from efir.kb import Archive
from efir.pipeline.ingest.link import Event, Worker, patience_s
from efir.progress import Progress
from efir.settings import Settings
from efir.streams import usable_cores

MOST_CRASHES = 5  # files in a row; so many are more likely the machine's fault
RETRY_BUSY_S = 0.5


class Claims(Protocol):
    """Keeps two runs off one recording."""

    def claim(self, recording_id: int) -> bool: ...
    def release(self, recording_id: int) -> None: ...


@dataclass
class Job:
    heard_at: float
    done_ms: int = 0


class Supervisor:
    def __init__(
        self,
        archive: Archive,
        settings: Settings,
        timeout_s: float,
        events: SimpleQueue[Event],
        claims: Claims,
        module: str = "efir.pipeline.ingest.worker",
        room: int | None = None,
    ) -> None:
        self._claims, self._module = claims, module
        self._room = room or usable_cores() + 1  # one more file than cores, so that short ones keep them all busy
        self._archive, self._settings, self._timeout_s, self._events = archive, settings, timeout_s, events
        self.waiting: deque[int] = deque()
        self.running: dict[int, Job] = {}
        self._suspects: deque[int] = deque()  # they were running when the worker died; each is tried alone
        self._busy: deque[tuple[float, int]] = deque()  # another run has them
        self._needless: list[int] = []  # they were settled elsewhere
        self._worker: Worker | None = None
        self._is_ready = self._is_alone = self._has_hung = False
        self._crashes = 0

    @property
    def is_idle(self) -> bool:
        return not (self.waiting or self.running or self._suspects or self._busy)

    @property
    def is_open(self) -> bool:
        """Whether another recording could start now, given room."""
        return self._is_ready and not (self._suspects or (self._is_alone and self.running))

    def start(self) -> Worker:
        """Has the models loaded, unless they are."""
        self._worker = self._worker or Worker(self._module, self._archive, self._settings, self._events)
        return self._worker

    def dispatch(self) -> list[int]:
        """Starts what there is room for. Returns the recordings that turn out to need no work."""
        now = time.monotonic()
        if (
            self._worker
            and self._is_ready
            and any(now - job.heard_at > patience_s(self._timeout_s, job.done_ms) for job in self.running.values())
        ):
            self._has_hung = True
            self._worker.kill()
        while self._busy and self._busy[0][0] < now:
            self.waiting.appendleft(self._busy.popleft()[1])
        while (queue := self._suspects or self.waiting) and len(self.running) < self._room:
            if self.running and (self._is_alone or queue is self._suspects):
                break
            # It leaves the line only once the database has answered, so an outage loses nothing.
            if not self._claims.claim(recording_id := queue[0]):
                self._busy.append((now + RETRY_BUSY_S, recording_id))
            elif [listing.state for listing in self._archive.catalogue.listings(recording_id)] == ["queued"]:
                self._is_alone, self.running[recording_id] = queue is self._suspects, Job(now)
                self.start().send(recording_id)
            else:
                self._release(recording_id)
                self._needless.append(recording_id)
            queue.popleft()
        settled, self._needless = self._needless, []
        return settled

    def forgive_silence(self) -> None:
        """For when the worker has had a reason to wait."""
        for job in self.running.values():
            job.heard_at = time.monotonic()

    def handle(self, kind: str, recording_id: int, details: Any) -> list[int]:
        """Takes an event of the worker's. Returns the recordings that are settled by it."""
        match kind:
            case "ready":
                self._is_ready = True  # fetching the models may take any time
                self.forgive_silence()
            case "progress":
                job = self.running[recording_id]
                job.heard_at, job.done_ms = time.monotonic(), Progress(*details).done
            case "finished":
                del self.running[recording_id]
                self._release(recording_id)
                self._crashes = 0
                return [recording_id]
            case "away":  # it stays queued, and keeps its checkpoints
                del self.running[recording_id]
                self._claims.release(recording_id)
            case "halted":
                raise EfirError(details)
            case "died":
                return self._after_death(details)
        return []

    def close(self) -> None:
        if self._worker:
            self._worker.kill()

    def _after_death(self, ending: str) -> list[int]:
        if not self._is_ready:
            raise EfirError(f"the worker process died while it loaded the models ({ending})")
        cause = f"no progress in {self._timeout_s:g} s" if self._has_hung else f"it crashed the worker ({ending})"
        jobs, self.running, self._worker = self.running, {}, None
        self._is_ready = self._has_hung = False
        self._suspects += jobs
        if not (self._is_alone and jobs):
            return []
        (recording_id,) = jobs
        if (crashes := self._crashes + 1) > MOST_CRASHES:
            raise EfirError(f"the worker died on {crashes} files in a row ({ending}); is the machine short of memory?")
        self._crashes = crashes
        self._archive.catalogue.fail(recording_id, cause)
        self._release(self._suspects.pop())
        return [recording_id]

    def _release(self, recording_id: int) -> None:
        self._claims.release(recording_id)
        self._archive.catalogue.work.clear(recording_id)

"""A process's place in the fleet: its heartbeat, and the jobs that it holds.

Procrastinate's own worker stops when its connection drops, charges an attempt for a clean stop, and lets a worker
that was given up for dead end another's job. So this one runs Procrastinate's queries itself.
"""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import Rollback
from psycopg.errors import ForeignKeyViolation

from efir.errors import StorageError, UnreachableError
from efir.kb import Archive
from efir.pipeline.queue.jobs import BACKLOG, TASK, URGENT, URGENT_PRIORITY, JobTable
from efir.pipeline.queue.pace import MOST_ATTEMPTS, Pace

log = logging.getLogger("efir")

_BEAT = "UPDATE procrastinate_workers SET last_heartbeat = now() WHERE id = %(worker_id)s RETURNING id"
_TAKE = """
UPDATE procrastinate_jobs SET status = 'doing', worker_id = %(worker_id)s
WHERE queueing_lock = %(recording_id)s::text AND status = 'todo' RETURNING attempts
"""
_MINE = "status = 'doing' AND worker_id = %(worker_id)s"
_LET_GO = f"{_MINE} AND queueing_lock <> ALL(%(held)s::text[])"
_IS_QUEUED = "EXISTS (SELECT FROM recordings WHERE id = queueing_lock::integer AND state = 'queued')"
_FINISH = f"DELETE FROM procrastinate_jobs WHERE {_LET_GO} AND NOT {_IS_QUEUED}"
_GIVE_BACK = f"UPDATE procrastinate_jobs SET status = 'todo', worker_id = NULL WHERE {_LET_GO}"
_POSTPONE = f"""
UPDATE procrastinate_jobs SET status = 'todo', worker_id = NULL, attempts = attempts + %(charge)s,
    priority = priority - 1, scheduled_at = now() + make_interval(secs => %(delay_s)s)
WHERE {_MINE} AND queueing_lock = %(recording_id)s::text
"""
# Pruning a worker leaves its jobs without one.
_TAKE_OVER = """
UPDATE procrastinate_jobs SET status = 'todo', attempts = attempts + 1, queue_name = %(queue)s,
    priority = greatest(priority, %(priority)s)
WHERE status = 'doing' AND worker_id IS NULL AND task_name = %(task)s RETURNING queueing_lock, attempts
"""


class Seat:
    """Letting a job go is noted at once and written by `keep`, so it is not lost while the database is away."""

    def __init__(self, archive: Archive, pace: Pace, *, is_worker: bool) -> None:
        self._archive, self._pace, self._is_worker = archive, pace, is_worker
        self._jobs = JobTable(archive)
        self._id: int | None = None
        self._held: dict[int, int] = {}  # the number of the attempt at each recording
        self._postponed: dict[int, bool] = {}  # whether it costs an attempt
        self._has_let_go = False
        self._beat_at = self._swept_at = -math.inf
        self._in_touch_since = math.inf

    def fetch(self, *, only_urgent: bool) -> tuple[int, int] | None:
        """The next recording, and the number of this attempt. None also while a last attempt needs to be alone."""
        if MOST_ATTEMPTS in self._held.values():
            return None
        queues, job = [URGENT] if only_urgent else [URGENT, BACKLOG], None
        with self._unless_pruned(), self._jobs.transaction():
            (found,) = self._jobs.run("fetch_job", queues=queues, worker_id=self._id)
            if found.id is None or (found.attempts + 1 == MOST_ATTEMPTS and self._held):
                raise Rollback
            job = found
        if job is None:
            return None
        recording_id = job.args["recording_id"]
        if recording_id in self._held:  # this worker was given up for dead, and is still at it
            return None
        if job.attempts >= MOST_ATTEMPTS:
            self._archive.catalogue.fail(recording_id, f"it brought its worker down in {job.attempts} attempts")
        self._held[recording_id] = job.attempts + 1
        return recording_id, job.attempts + 1

    def claim(self, recording_id: int) -> bool:
        """False if another process has the recording."""
        if recording_id not in self._held:
            if self._id is None:
                self._beat()
            self._jobs.enqueue([recording_id])
            taken = []
            with self._unless_pruned():
                taken = self._jobs.run(_TAKE, worker_id=self._id, recording_id=recording_id)
            if not taken and any(one.state == "queued" for one in self._archive.catalogue.listings(recording_id)):
                return False
            self._held[recording_id] = 1
        return True

    def release(self, recording_id: int) -> None:
        """Ends its job if it is settled, and otherwise gives the job back at no cost."""
        self._held.pop(recording_id, None)
        self._has_let_go = True

    def postpone(self, recording_id: int, *, is_to_blame: bool) -> None:
        """Leaves it to another machine, or to a later time, behind the jobs that were its equals."""
        self._postponed[recording_id] = is_to_blame
        self.release(recording_id)

    def keep(self) -> None:
        """Call it often: it sends the heartbeat and tends the queue when they are due."""
        now = time.monotonic()
        if now - self._beat_at >= self._pace.heartbeat_s and (self._is_worker or self._id is not None):
            self._beat()
            self._tend(now)
            self._has_let_go = True  # the answer to a fetch may have been lost
            if not (self._is_worker or self._held):  # an idle batch run must not pass for a worker
                self._leave()
        if self._has_let_go:
            self._let_go()

    def close(self) -> None:
        self._held.clear()
        try:
            self._leave()
        except UnreachableError as error:
            log.warning("cannot give the jobs back; other workers will take them over: %s", error)

    @contextmanager
    def _unless_pruned(self) -> Iterator[None]:
        """A machine that slept is given up for dead, yet its own clock shows no heartbeat due. It joins again."""
        try:
            yield
        except StorageError as error:
            if not isinstance(error.__cause__, ForeignKeyViolation):
                raise
            self._beat()

    def _beat(self) -> None:
        if self._id is None or not self._jobs.run(_BEAT, worker_id=self._id):
            self._id = self._jobs.run("register_worker")[0].worker_id
        earlier, self._beat_at = self._beat_at, time.monotonic()
        if self._beat_at - earlier > self._pace.heartbeat_s + self._pace.stalled_s / 2:
            self._in_touch_since = self._beat_at

    def _tend(self, now: float) -> None:
        # When the database comes back, every heartbeat is old; the others get time to send theirs.
        if now - self._in_touch_since >= self._pace.stalled_s:
            self._jobs.run("prune_stalled_workers", seconds_since_heartbeat=float(self._pace.stalled_s))
            for job in self._jobs.run(_TAKE_OVER, queue=URGENT, priority=URGENT_PRIORITY // 2, task=TASK):
                fields = {"recording": int(job.queueing_lock), "attempt": job.attempts}
                log.warning("the worker of recording %s is gone", job.queueing_lock, extra=fields)
        if self._is_worker and now - self._swept_at >= self._pace.sweep_s:
            self._jobs.sweep()
            self._swept_at = now

    def _let_go(self) -> None:
        for recording_id, is_to_blame in list(self._postponed.items()):
            terms = {"charge": int(is_to_blame), "delay_s": self._pace.postpone_s}
            self._jobs.run(_POSTPONE, worker_id=self._id, recording_id=recording_id, **terms)
            del self._postponed[recording_id]
        for query in (_FINISH, _GIVE_BACK):
            self._jobs.run(query, worker_id=self._id, held=list(map(str, self._held)))
        self._has_let_go = False

    def _leave(self) -> None:
        if self._id is not None:
            self._let_go()
            self._jobs.run("unregister_worker", worker_id=self._id)
            self._id = None
        self._jobs.close()

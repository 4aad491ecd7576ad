"""Procrastinate's table of jobs. A job only points at a queued recording, and is deleted once that is settled."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

import psycopg
from procrastinate.sql import queries
from psycopg.rows import namedtuple_row

from efir.errors import StorageError, UnreachableError, first_line
from efir.kb import Archive, postgres
from efir.kb.bucket import located
from efir.pipeline.queue.schema import apply_schema

TASK = "efir.transcribe"
BACKLOG, URGENT = "backlog", "urgent"  # the second has the uploads, and the jobs of dead workers
URGENT_PRIORITY = 100
# A worker that freezes inside a transaction holds its own row, on which every worker that prunes it would wait.
IDLE_MS = 10_000

# Only this predicate makes Procrastinate's index and ours both arbiters; a race on any other index is an error.
_ENQUEUE = """
INSERT INTO procrastinate_jobs AS job (queue_name, task_name, priority, queueing_lock, args)
SELECT %(queue)s, %(task)s, %(priority)s, id::text, jsonb_build_object('recording_id', id)
FROM recordings WHERE id = ANY(%(ids)s::integer[]) AND state = 'queued' ORDER BY id
ON CONFLICT (queueing_lock) WHERE status = 'todo'
DO UPDATE SET queue_name = excluded.queue_name, priority = excluded.priority
WHERE excluded.priority > job.priority
"""
_WITHOUT_JOB = """
SELECT id, path FROM recordings WHERE state = 'queued' AND NOT EXISTS (
    SELECT FROM procrastinate_jobs WHERE queueing_lock = recordings.id::text AND status IN ('todo', 'doing')
)
"""


class JobTable:
    """Has one connection, which is opened when it is needed, and again after it is lost."""

    def __init__(self, archive: Archive) -> None:
        self._archive, self._lock = archive, RLock()
        self._connection: psycopg.Connection[Any] | None = None

    def enqueue(self, recording_ids: Collection[int], *, is_urgent: bool = False) -> None:
        """Those that have a job keep it, and it moves forward if they are urgent."""
        queue, priority = (URGENT, URGENT_PRIORITY) if is_urgent else (BACKLOG, 0)
        if recording_ids:
            self.run(_ENQUEUE, queue=queue, task=TASK, priority=priority, ids=list(recording_ids))

    def sweep(self) -> None:
        """Gives a job to each queued recording that lacks one, as after a crash or a restored backup."""
        rows = self.run(_WITHOUT_JOB)
        uploads = {row.id for row in rows if self._archive.media.is_upload(located(row.path))}
        self.enqueue(uploads, is_urgent=True)
        self.enqueue({row.id for row in rows} - uploads)

    def run(self, query: str, **values: object) -> list[Any]:
        """The rows of some SQL, or of the query of Procrastinate's that has this name."""
        with self._connected() as connection:
            cursor = connection.execute(queries.get(query, query).encode(), values)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._connected() as connection, connection.transaction():
            yield

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @contextmanager
    def _connected(self) -> Iterator[psycopg.Connection[Any]]:
        database = self._archive.database
        try:
            with self._lock:
                if self._connection is None or self._connection.closed:
                    self._connection = psycopg.connect(
                        database.conninfo, autocommit=True, row_factory=namedtuple_row, prepare_threshold=None
                    )
                    postgres.configure(self._connection)
                    self._connection.execute(f"SET idle_in_transaction_session_timeout = {IDLE_MS}")
                    apply_schema(self._connection)
                yield self._connection
        except psycopg.Error as error:
            is_lost = isinstance(error, psycopg.OperationalError) or (self._connection and self._connection.broken)
            self.close()
            kind = UnreachableError if is_lost else StorageError
            raise kind(f"cannot use the queue in {database.name}: {first_line(error)}") from error

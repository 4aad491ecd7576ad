"""Which recordings are being worked on, and what a run keeps beside the database: locks and checkpoints."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import text

from efir.errors import StorageError, writing_to
from efir.kb.database import Database

if TYPE_CHECKING:
    from filelock import BaseFileLock

STALLED_S = 30  # six missed heartbeats; a dead worker's job is then taken over well within a minute
LIVE_WORKERS = f"SELECT id FROM procrastinate_workers WHERE last_heartbeat > now() - interval '{STALLED_S} seconds'"
_HELD = f"SELECT queueing_lock FROM procrastinate_jobs WHERE status = 'doing' AND worker_id IN ({LIVE_WORKERS})"


def from_queue(database: Database, query: str) -> set[int]:
    """Numbers from Procrastinate's tables, which only PostgreSQL has, and only once the queue has been used."""
    if not database.is_postgres:
        return set()
    with database.transaction() as connection:
        has_queue = connection.scalar(text("SELECT to_regclass('procrastinate_jobs') IS NOT NULL"))
        return set(map(int, connection.scalars(text(query)))) if has_queue else set()


def live_workers(database: Database) -> int:
    """Those with a recent heartbeat, and any plain batch run that is at work. On SQLite there are no heartbeats."""
    return len(from_queue(database, LIVE_WORKERS))


class WorkFolder:
    """The system frees a lock when its process dies, so nobody waits for a run that was killed."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def claim(self, recording_id: int) -> BaseFileLock | None:
        """None if another run has the recording."""
        from filelock import FileLock, Timeout

        with writing_to(self._folder), suppress(Timeout):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = FileLock(self._folder / f"{recording_id}.lock", blocking=False, thread_local=False)
            lock.acquire()
            return lock
        return None

    def claimed(self) -> set[int]:
        """By a run on this machine, or by a live worker anywhere."""
        found = from_queue(self._database, _HELD)
        for recording_id in (int(path.stem) for path in self._folder.glob("[0-9]*.lock") if path.stem.isdecimal()):
            with suppress(StorageError):  # a reader may lack the right to write
                if lock := self.claim(recording_id):
                    lock.release()
                else:
                    found.add(recording_id)
        return found

    def checkpoints(self, recording_id: int) -> Path:
        return self._folder / f"{recording_id}.checkpoints"

    def clear(self, recording_id: int) -> None:
        """For a recording that no longer waits. Whoever claims it next sees that in the database."""
        for path in (self.checkpoints(recording_id), self._folder / f"{recording_id}.lock"):
            with suppress(OSError):
                path.unlink()

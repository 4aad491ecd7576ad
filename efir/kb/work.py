"""What a batch run keeps beside the database while it works: locks and checkpoints."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from efir.errors import StorageError

if TYPE_CHECKING:
    from filelock import BaseFileLock


class WorkFolder:
    """The system frees a lock when its process dies, so nobody waits for a run that was killed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def claim(self, recording_id: int) -> "BaseFileLock | None":
        """None if another run has the recording."""
        from filelock import FileLock, Timeout

        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = FileLock(self._folder / f"{recording_id}.lock", blocking=False, thread_local=False)
            lock.acquire()
        except Timeout:
            return None
        except OSError as error:
            raise StorageError(f"cannot write to {self._folder}: {error.strerror}") from error
        return lock

    def claimed(self) -> set[int]:
        found = set()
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

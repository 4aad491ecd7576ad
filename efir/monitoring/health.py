"""Whether the archive's database answers."""

import logging
from concurrent.futures import Future
from threading import Lock, Thread

from sqlalchemy import select

from efir.kb import Archive
from efir.kb.schema import recordings

PATIENCE_S = 2  # under the timeouts that health checks usually have

log = logging.getLogger(__name__)


class Probe:
    """Callers share the question that is under way, so a hung database or a flood of them takes one thread."""

    def __init__(self, archive: Archive) -> None:
        self._archive, self._lock = archive, Lock()
        self._answer: Future[bool] | None = None
        self._was_up = True

    def ask(self) -> Future[bool]:
        with self._lock:
            if self._answer is None or self._answer.done():
                self._answer = Future()
                self._answer.set_running_or_notify_cancel()  # one caller who gives up must not cancel it for the rest
                Thread(target=self._run, args=[self._answer], daemon=True).start()
            return self._answer

    def _run(self, answer: Future[bool]) -> None:
        try:
            with self._archive.database.transaction() as connection:
                connection.execute(select(recordings.c.id).limit(1))
        except Exception as error:
            if self._was_up:
                log.error("the database does not answer", extra={"error": error})
            self._was_up = False
        else:
            if not self._was_up:
                log.info("the database answers again")
            self._was_up = True
        answer.set_result(self._was_up)


def verdict(is_ok: bool) -> tuple[int, str]:
    """The status and the whole text of the answer, which strangers may read."""
    return (200, "ok\n") if is_ok else (503, "not ok\n")

"""Hands requests to the worker one at a time, so that a crash or a hang costs only the request that caused it."""

import asyncio
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from shutil import rmtree
from threading import Event as Flag

from fastapi import HTTPException

from efir.errors import ModelError, writing_to
from efir.kb import Archive
from efir.kb.database import home_folder
from efir.kb.media_store import ABANDONED_S
from efir.pipeline.ingest.link import TICK_S, Event, Worker, patience_s
from efir.settings import Settings
from efir.web.jobs import HUNG_S, IDLE_S
from efir.web.openai.errors import refusal
from efir.web.openai.fields import Fields

MOST_REQUESTS = 16  # being sent, waiting or running; each holds a file on the disk
RETRY_S = 5
GIVE_UP_S = 20  # a worker that has not dropped a request by then is killed


class Desk:
    def __init__(self, archive: Archive, settings: Settings) -> None:
        self._archive, self._settings = archive, settings
        self._folder = (archive.home or home_folder()).resolve() / "requests"
        self._thread = ThreadPoolExecutor(1, "efir-requests")
        self._worker: Worker | None = None
        self._events = SimpleQueue[Event]()
        self._requests = 0
        self._idle: asyncio.TimerHandle | None = None

    @contextmanager
    def place(self) -> Iterator[Path]:
        """A place in the line, with a folder that lasts as long. Only the event loop calls it."""
        if self._requests >= MOST_REQUESTS:
            message = f"{MOST_REQUESTS} requests are waiting already; try again shortly"
            raise HTTPException(429, message, {"Retry-After": str(RETRY_S)})
        self._requests += 1
        try:
            with writing_to(self._folder):
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as folder:
                    yield Path(folder)
        finally:
            self._requests -= 1
            if self._idle:
                self._idle.cancel()
            self._idle = asyncio.get_running_loop().call_later(IDLE_S, self._rest)

    async def answer(self, path: Path, fields: Fields) -> tuple[str, str]:
        """The body and its media type. If it is cancelled, the worker drops the file."""
        given_up = Flag()
        try:
            return await asyncio.wrap_future(self._thread.submit(self._ask, path, fields, given_up))
        finally:
            given_up.set()

    def sweep(self) -> None:
        """Deletes the files that a killed server left."""
        for path in self._folder.glob("*"):
            with suppress(OSError):
                if time.time() - max(one.stat().st_mtime for one in (path, *path.iterdir())) > ABANDONED_S:
                    rmtree(path)

    def stop_worker(self) -> None:
        if worker := self._worker:
            self._worker = None
            worker.kill()

    def _rest(self) -> None:
        if not self._requests:
            self._thread.submit(self.stop_worker)
            self._thread.submit(self.sweep)

    def _ask(self, path: Path, fields: Fields, given_up: Flag) -> tuple[str, str]:
        if self._worker is None or not self._events.empty():  # between requests, only its death is an event
            self.stop_worker()
            self._events = SimpleQueue()
            self._worker = Worker("efir.web.openai.worker", self._archive, self._settings, self._events)
        worker, never = self._worker, float("inf")
        worker.send([str(path), fields.model_dump()])
        hung_at, dropped_at, is_loading = time.monotonic() + HUNG_S, never, False
        while is_loading or time.monotonic() < min(hung_at, dropped_at):
            if given_up.is_set() and dropped_at == never and not is_loading:
                worker.send(None)
                dropped_at = time.monotonic() + GIVE_UP_S
            with suppress(Empty):
                match self._events.get(timeout=TICK_S):
                    case "loading", _, _:
                        is_loading, dropped_at = True, never
                    case "progress", _, done_ms:
                        is_loading, hung_at = False, time.monotonic() + patience_s(HUNG_S, done_ms)
                    case "finished", _, (body, media_type):
                        return body, media_type
                    case "refused", _, cause:
                        raise refusal("file", cause)
                    case "halted", _, cause:
                        self.stop_worker()  # it would remember a model that it could not fetch
                        raise ModelError(cause)
                    case "died", _, ending:
                        self.stop_worker()
                        if is_loading:
                            raise ModelError(f"the worker process died while it loaded the models ({ending})")
                        raise refusal("file", f"it crashed the worker ({ending})")
        self.stop_worker()
        raise refusal("file", f"no progress in {HUNG_S} s")

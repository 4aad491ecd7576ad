"""The two ends of the pipes to a worker process.

The worker reads its settings and then a message a line, and writes an event a line: [kind, id, details].
"""

import gc
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

from efir.kb import Archive
from efir.monitoring import logs
from efir.settings import Settings

TICK_S = 0.25
SLOWEST_FINISH = 20  # the last stages report nothing, and may take the audio's length over this

Event = tuple[str, int, Any]


def patience_s(timeout_s: float, done_ms: int) -> float:
    """For how long a worker may be silent before it counts as hung."""
    return timeout_s + done_ms / 1000 / SLOWEST_FINISH


def arrived(events: SimpleQueue[Event]) -> Iterator[Event]:
    """Waits a moment for the first."""
    with suppress(Empty):
        yield events.get(timeout=TICK_S)
        for _ in range(events.qsize()):
            yield events.get_nowait()


class Worker:
    """Runs a module. Its last event is "died", with how it ended."""

    def __init__(self, module: str, archive: Archive, settings: Settings, events: SimpleQueue[Event]) -> None:
        command = [sys.executable, "-P", "-m", module]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        Thread(target=self._listen, args=(events,), daemon=True).start()
        self.send([archive.home and str(archive.home), asdict(settings)])

    def send(self, message: object) -> None:
        with suppress(OSError, ValueError):  # its death comes as an event
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _listen(self, events: SimpleQueue[Event]) -> None:
        with suppress(OSError), self._process:
            for line in self._process.stdout or ():
                if line.endswith("\n"):
                    events.put(tuple(json.loads(line)))
        code = self._process.wait()
        events.put(("died", 0, signal.strsignal(-code) if code < 0 else f"exit status {code}"))


class Parent:
    """Makes this process a worker."""

    def __init__(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent kills this process, or dies and so closes its input
        gc.set_threshold(50_000)
        logs.inherit()
        if hasattr(os, "nice"):
            os.nice(10)  # people who edit and search meanwhile come first
        self._events, self._lock = os.fdopen(os.dup(1), "w", buffering=1), Lock()
        os.dup2(2, 1)  # whatever a library prints must not pass for an event
        home, settings = next(self.messages(), None) or sys.exit()
        self.home: str | None = home
        self.settings = Settings(**settings)

    def messages(self) -> Iterator[Any]:
        return map(json.loads, sys.stdin)

    def tell(self, kind: str, subject: int, details: object = None) -> None:
        with self._lock:
            self._events.write(json.dumps([kind, subject, details]) + "\n")

"""One stream of work for each core that the process may use."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")  # a container's limit, as "QUOTA PERIOD" or "max PERIOD"


def usable_cores() -> int:
    cores = os.process_cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, CPU_QUOTA.read_text("ascii").split())
        return min(cores, math.ceil(quota / period))
    return cores


class Streams:
    """Threads are enough: the models release the interpreter's lock, and share their weights."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, "efir")

    def map[Item, Result](self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Only a few items are taken ahead, so memory stays flat."""
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(self._pool.submit(work, item))
                while pending and (pending[0].done() or len(pending) > 2 * self.count):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()

    def start(self, work: Callable[[], object]) -> None:
        """For loading ahead: whoever needs the result asks for it again, and meets any error then."""
        self._pool.submit(work)

    def close(self) -> None:
        """Drops the work that has not started; a `map` in another thread then fails at its next item."""
        self._pool.shutdown(wait=False, cancel_futures=True)

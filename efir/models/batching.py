"""Gathers the calls of several threads into batches."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from queue import SimpleQueue


class Batcher[Item, Result]:
    """Whenever its one thread is free, it runs all that is waiting, so a lone call waits for nobody."""

    def __init__(self, run: Callable[[list[Item]], Sequence[Result]], largest: int, thread: Executor) -> None:
        self._run, self._largest, self._thread = run, largest, thread
        self._waiting: SimpleQueue[tuple[Item, Future[Result]]] = SimpleQueue()

    def __call__(self, item: Item) -> Result:
        self._waiting.put((item, own := Future[Result]()))
        self._thread.submit(self._run_until, own)
        return own.result()

    def _run_until(self, own: Future[Result]) -> None:
        while not own.done():
            batch = [self._waiting.get() for _ in range(min(self._waiting.qsize(), self._largest))]
            try:
                for (_, future), result in zip(batch, self._run([one for one, _ in batch]), strict=True):
                    future.set_result(result)
            except Exception as error:
                for future in (future for _, future in batch if not future.done()):
                    future.set_exception(error)

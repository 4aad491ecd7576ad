"""Gathers the calls of several threads into batches."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Lock
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """Whoever gets the device runs all that is waiting, so a lone call waits for nobody."""

    def __init__(self, run: Callable[[list[Item]], Sequence[Result]], largest: int, device: Lock) -> None:
        self._run, self._largest, self._device = run, largest, device
        self._waiting: SimpleQueue[tuple[Item, Future[Result]]] = SimpleQueue()

    def __call__(self, item: Item) -> Result:
        self._waiting.put((item, own := Future[Result]()))
        with self._device:
            while not own.done():
                batch = [self._waiting.get() for _ in range(min(self._waiting.qsize(), self._largest))]
                try:
                    for (_, future), result in zip(batch, self._run([one for one, _ in batch]), strict=True):
                        future.set_result(result)
                except Exception as error:
                    for future in (future for _, future in batch if not future.done()):
                        future.set_exception(error)
        return own.result()

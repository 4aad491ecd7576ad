"""Progress bars on a terminal, and an occasional line in a log."""

import time
from threading import Lock
from typing import Self

from rich import progress as rich
from rich.console import Console
from rich.table import Column

from efir.cli.messages import printable, say
from efir.progress import Progress
from efir.transcript import short_clock

LOG_EVERY_S = 30


class Bars:
    """A progress hook that several threads may call."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        self._bars = rich.Progress(
            rich.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=40)),
            rich.BarColumn(),
            rich.TextColumn("{task.fields[figures]}"),
            console=console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            disable=not console.is_interactive,
        )
        self._tasks: dict[str, tuple[rich.TaskID, float]] = {}
        self._logged_at, self._logged = time.monotonic(), ""
        self._lock = Lock()

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        with self._lock:
            if progress.step not in self._tasks:
                self._tasks[progress.step] = self._bars.add_task(printable(progress.step), figures="", total=None), now
                if self._bars.disable and progress.unit != "ms":
                    say(progress.step)
            task, started = self._tasks[progress.step]
            figures = describe(progress, now - started)
            is_over = progress.total is not None and progress.done >= progress.total
            self._bars.update(task, completed=progress.done, total=progress.total, figures=figures, visible=not is_over)
            if self._bars.disable and now - self._logged_at >= LOG_EVERY_S:
                self._logged_at = now
                say(f"{progress.step}: {figures}")
            if is_over and progress.unit == "ms":
                self._bars.remove_task(self._tasks.pop(progress.step)[0])

    def show(self, step: str, share: float, figures: str) -> None:
        """A bar whose figures the caller words."""
        with self._lock:
            if step not in self._tasks:
                self._tasks[step] = self._bars.add_task(step, figures="", total=1), time.monotonic()
            self._bars.update(self._tasks[step][0], completed=min(share, 0.999), figures=figures)
            if self._bars.disable and time.monotonic() - self._logged_at >= LOG_EVERY_S and figures != self._logged:
                self._logged_at, self._logged = time.monotonic(), figures
                say(f"{step}: {figures}")

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bars.disable:
            self._bars.stop()


def describe(progress: Progress, elapsed_s: float) -> str:
    """Such as "42%, 61x real time, 00:03:10 left"."""
    _, done, total, unit = progress
    figures = [f"{min(done / total, 1):.0%}" if total else short_clock(done) if unit == "ms" else ""]
    if done and elapsed_s >= 1:
        rate = done / elapsed_s
        figures.append({"ms": f"{rate / 1000:.1f}x real time", "bytes": f"{rate / 1e6:.1f} MB/s"}.get(unit, ""))
        if total:
            figures.append(f"{short_clock(round(1000 * max(total - done, 0) / rate))} left")
    return ", ".join(filter(None, figures))

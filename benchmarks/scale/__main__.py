"""Times every command, route, format and page on a small archive, a usual one and one ten times its size.

python -m benchmarks.scale DATA FOLDER [--only REGEX] [--size NAME]... [--cpu]

DATA is the folder that docs/training.md describes. FOLDER keeps the archives between runs: 1.5 GB, and as much again
during one. It needs Linux, Chromium, PostgreSQL's programs and the extra `dev`.
"""

import argparse
import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from subprocess import CalledProcessError

from httpx import HTTPError
from playwright.sync_api import Error as PageError

from benchmarks.scale.archives import SIZES, Size, built
from benchmarks.scale.coverage import untimed
from benchmarks.scale.rows import COMMANDS, PAGES, ROUTES, SLOW
from benchmarks.scale.trial import Cost, server_cpu_s, trial
from tests.servers import chromium


def measures(folder: Path, is_wanted: Callable[[str], object]) -> Iterator[tuple[str, Callable[[], Cost]]]:
    """Each is to be called before the next is taken."""
    if commands := [row for row in COMMANDS if is_wanted(f"efir {row}")]:
        with trial(folder) as copy:
            yield from ((f"efir {row}", partial(copy.command, row)) for row in commands)
    pages, routes = [path for path in PAGES if is_wanted(f"Page {path}")], list(filter(is_wanted, ROUTES))
    if pages or routes or is_wanted("efir serve"):
        with trial(folder) as copy:
            started = time.perf_counter()
            with copy.served() as server:
                if is_wanted("efir serve"):
                    yield "efir serve", lambda: Cost(time.perf_counter() - started, server_cpu_s(server))
                if pages:
                    with chromium() as browser:
                        yield from ((f"Page {path}", partial(copy.page, server, browser, path)) for path in pages)
                yield from ((row, partial(copy.route, server, row)) for row in routes)


def table(sizes: list[Size], found: dict[str, dict[Size, Cost]], *, as_cpu: bool) -> Iterator[str]:
    yield f"| {'CPU seconds' if as_cpu else 'Seconds'} | {' | '.join(size.name for size in sizes)} | Peak MB |"
    yield "|---" * (len(sizes) + 2) + "|"
    for row, by_size in found.items():
        each = [by_size.get(size) for size in sizes]
        times = (_seconds(cost.cpu_s if as_cpu else cost.wall_s) if cost else "–" for cost in each)
        peaks = " / ".join(f"{cost.peak_bytes / 1e6:.0f}" for cost in each if cost and cost.peak_bytes)
        name = re.sub(r" --password-stdin.*|{scratch}/", "", row)
        yield f"| `{name}` | {' | '.join(times)} | {peaks} |"


def _seconds(value: float) -> str:
    return f"{value:.{3 if value < 0.1 else 2 if value < 10 else 0}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", metavar="REGEX", help="the rows that it is found in, at every size")
    parser.add_argument("--size", action="append", choices=[size.name for size in SIZES])
    parser.add_argument("--cpu", action="store_true", help="print the command's or the server's CPU time")
    options = parser.parse_args()
    if missing := untimed():
        parser.exit(1, f"Neither timed nor in NOT_TIMED of rows.py: {', '.join(missing)}\n")
    sizes = [size for size in SIZES if not options.size or size.name in options.size]
    found: dict[str, dict[Size, Cost]] = {}
    failed = []
    for size in sizes:
        folder = built(options.data, options.folder, size)
        for row, measure in measures(folder, partial(_is_wanted, options.only, size)):
            try:
                cost = found.setdefault(row, {})[size] = measure()
                print(f"{size.name}: {row}: {cost.wall_s:.3f} s, {cost.cpu_s:.3f} s of CPU", file=sys.stderr)
            except (CalledProcessError, HTTPError, PageError) as error:
                failed.append(f"{size.name}: {row} failed: {error}")
                print(failed[-1], file=sys.stderr)
    print(*table(sizes, found, as_cpu=options.cpu), sep="\n")
    sys.exit("\n".join(failed) or None)


def _is_wanted(only: str | None, size: Size, row: str) -> object:
    return re.search(only, row) if only else size != SIZES[-1] or row.removeprefix("efir ") not in SLOW


if __name__ == "__main__":
    main()

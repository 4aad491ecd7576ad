"""Times rows on a copy of one archive."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import httpx
from playwright.sync_api import Browser

from benchmarks.exports import cpu_s
from benchmarks.scale.archives import EDITED, LONG
from benchmarks.scale.rows import PAGES, PASSWORD
from efir import Archive
from efir.kb.database import FILE_NAME
from efir.kb.originals import original_of
from tests.postgres import Cluster
from tests.servers import Server

REPEATED_BELOW_S, REPEATS = 0.5, 3  # a quick read is the best of several
ROOT = Path(__file__).parents[2]


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float  # of the command, or of the server
    peak_bytes: int | None = None


class Trial:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self._folder, self._scratch = folder, scratch
        self._home = shutil.copytree(folder / "home", scratch / "home")
        os.sync()  # or the first row that writes would wait for the copy to reach the disk
        with Archive(self._home) as archive:
            original = original_of(archive.database, LONG)
            self._token = archive.accounts.new_token("user0", "benchmark")
            self.values = {
                "scratch": scratch,
                "backup": folder / "home" / FILE_NAME,
                "sha256": original.source.sha256,
                "middle": original.duration_ms // 2000,
                "edited": archive.revisions.stored_draft(EDITED).version.transcript_id,
                "last": archive.recordings()[-1].id,
                "failed": max(listing.id for listing in archive.catalogue.listings()),
            }

    def command(self, row: str) -> Cost:
        environment = {"EFIR_HOME": str(self._home), "EFIR_DATABASE_URL": ""}
        with ExitStack() as stack:
            if row.startswith("restore"):
                environment["EFIR_HOME"] = stack.enter_context(TemporaryDirectory(dir=self._scratch))
            if row == "move-to-postgres":
                cluster = stack.enter_context(Cluster(stack.enter_context(TemporaryDirectory())))
                environment["EFIR_DATABASE_URL"] = cluster.new_database()
            line = f'cd "$1" && exec "$0" -m efir {row.format_map(self.values)} >/dev/null'
            # Through a small process, since a child's peak memory starts at its parent's.
            measured = [sys.executable, "-S", ROOT / "benchmarks/measure.py", "bash", "-c", line, sys.executable]
            used = cpu_s()
            wall_s, peak = subprocess.check_output([*measured, self._folder], env=os.environ | environment).split()
            return Cost(float(wall_s), cpu_s() - used, int(peak))

    @contextmanager
    def served(self) -> Iterator[Server]:
        with Server(self._home, "--login") as server:
            server.api.headers["Authorization"] = f"Bearer {self._token}"
            server.api.get("/status").raise_for_status()
            yield server

    def route(self, server: Server, row: str) -> Cost:
        request, _, body = row.format_map(self.values).partition(" < ")
        method, path = request.split(" ", 1)
        options = self.bodies(server, body) if body else {}

        def once() -> Cost:
            started, used = time.perf_counter(), server_cpu_s(server)
            answer = server.api.request(method, server.url + path, **options)
            cost = Cost(time.perf_counter() - started, server_cpu_s(server) - used)
            answer.raise_for_status()
            return cost

        cost = once()
        if method == "GET" and cost.cpu_s < REPEATED_BELOW_S:
            return min(cost, *(once() for _ in range(REPEATS - 1)))
        return cost

    def bodies(self, server: Server, name: str) -> dict[str, Any]:
        if name == "known media":
            return {"content": (self._folder / "long.mp3").read_bytes()}
        if name == "cookie":
            session = server.api.post("/session", **self.bodies(server, "login")).json()
            return {"headers": {"Authorization": "", "X-CSRF-Token": session["csrf"]}}
        if name.endswith("edit"):
            return {"json": _edit(server.api, EDITED if name == "edit" else LONG)}
        fixed = {
            "text": {"text": (self._folder / "bare.txt").read_text("utf-8")},
            "title": {"title": "Новини"},
            "machine": {"revision": None},
            "name": {"who": "3:S3", "name": "Гість"},
            "merger": {"who": "Голос 2", "into": "Голос 3"},
            "term": [{"text": "Термін"}],
            "login": {"name": "user0", "password": PASSWORD},
        }
        return {"json": fixed[name]}

    def page(self, server: Server, browser: Browser, path: str) -> Cost:
        """In a new browser profile."""
        with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
            context.request.post(f"{server.url}/api/session", data=self.bodies(server, "login")["json"])
            context.set_default_timeout(120_000)
            page, used = context.new_page(), server_cpu_s(server)
            page.goto(server.url + path, wait_until="commit")
            shown = page.wait_for_function("(it) => document.querySelector(it) && performance.now()", arg=PAGES[path])
            return Cost(shown.json_value() / 1000, server_cpu_s(server) - used)


@contextmanager
def trial(folder: Path) -> Iterator[Trial]:
    with TemporaryDirectory(dir=folder.parent) as scratch:
        yield Trial(folder, Path(scratch))


def _edit(api: httpx.Client, recording_id: int) -> dict[str, Any]:
    draft = api.get(f"/recordings/{recording_id}/transcript").json()
    turn = draft["turns"][len(draft["turns"]) // 2]
    typed = turn | {"words": ["правка", *turn["words"][1:]]}
    edit = {"start": turn["position"], "stop": turn["position"] + 1, "turns": [typed]}
    return {"base": draft["version"], "edits": [edit]}


def server_cpu_s(server: Server) -> float:
    return time.clock_gettime(~server.process.pid << 3 | 2)  # Linux's clock of another process's CPU time

"""The server as a process or a thread, and a real browser to open it in."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from efir import Archive, Settings
from efir.web.app import create_app

needs_proc = pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="finds the worker through /proc")


class Server:
    """On a free port, which it keeps through a restart."""

    def __init__(self, home, *options):
        self.home, self.options, self.port = home, options, 0
        self.start()

    def start(self):
        command = [sys.executable, "-m", "efir", "serve", "--diarizer=efir", f"--port={self.port}", *self.options]
        log = self.home.with_name(f"{self.home.name}-server.log")
        with log.open("w") as file:
            self.process = subprocess.Popen(command, env=os.environ | {"EFIR_HOME": str(self.home)}, stderr=file)
        while not (found := re.search(r"http://\S+:(\d+)", log.read_text("utf-8"))):
            with suppress(subprocess.TimeoutExpired):
                raise RuntimeError(f"exit status {self.process.wait(0.02)}: {log.read_text('utf-8')}")
        self.port, self.log = int(found[1]), log
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = httpx.Client(base_url=f"{self.url}/api", timeout=120, trust_env=False)

    def kill(self):
        self.api.close()
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


@contextmanager
def threaded(home):
    """With a `Server`'s `url` and `api`, and without its seconds of imports."""
    with Archive(home) as archive, socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(archive, Settings(diarizer="efir"), login=False, upload_limit=10**9)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=0.1))
        (thread := Thread(target=server.run, args=([listener],))).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=f"{url}/api", timeout=120, trust_env=False) as api:
                yield SimpleNamespace(url=url, api=api)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--autoplay-policy=no-user-gesture-required"]
        yield playwright.chromium.launch(executable_path=chromium_path(), args=flags)


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def workers(server):
    parents = {int(path.parent.name): _status(path.parent.name)[1:2] for path in Path("/proc").glob("[0-9]*/stat")}
    return [pid for pid, parent in parents.items() if parent == [str(server.process.pid)]]


def _status(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def is_alive(pid):
    return _status(pid)[:1] not in ([], ["Z"])

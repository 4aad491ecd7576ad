"""`efir serve` as a process, and a real browser to open it in."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx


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
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--autoplay-policy=no-user-gesture-required"]
        yield playwright.chromium.launch(executable_path=chromium_path(), args=flags)


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)

import gc
import io
import logging
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from postgres import Cluster, what_postgres_lacks

from efir import Archive, Punctuator, Settings, Transcriber
from efir.cli import app, main
from efir.progress import ignore_progress

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's archive."""
    monkeypatch.setenv("EFIR_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("EFIR_DATABASE_URL", raising=False)
    monkeypatch.delenv("EFIR_STORAGE_URL", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def cluster():
    """A PostgreSQL server of this test process's own."""
    if lack := what_postgres_lacks():
        pytest.skip(lack)
    # Not in pytest's folder, which the server's user may not enter.
    with TemporaryDirectory(prefix="efir-postgres-") as folder, Cluster(Path(folder)) as cluster:
        yield cluster


@pytest.fixture
def postgres(cluster, home, monkeypatch):
    """The URL of an empty archive on PostgreSQL, which EFIR_DATABASE_URL also holds."""
    url = cluster.new_archive()
    monkeypatch.setenv("EFIR_DATABASE_URL", url)
    yield url
    cluster.drop(url)


@pytest.fixture(autouse=True)
def dialect(request, home):
    """The database that `Archive()` and the commands open. The `databases` marker runs a test on each that it names."""
    name = getattr(request, "param", "sqlite")
    if name == "postgres":
        request.getfixturevalue("postgres")
    return name


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("databases"):
        metafunc.parametrize("dialect", marker.args, indirect=True)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the evaluation data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def parakeet(transcriber):
    """The transcriber's own, without its guide: a second would load the same graphs again."""
    return transcriber._loader.stages(ignore_progress).recognizer


@pytest.fixture(scope="session")
def transcriber():
    """With Efir's own diarizer, which every machine has."""
    with Transcriber(Settings(diarizer="efir")) as transcriber:
        yield transcriber


@pytest.fixture(scope="session")
def punctuator():
    with Punctuator() as punctuator:
        yield punctuator


@pytest.fixture
def cli(tmp_path):
    """Runs the command in this process, which saves a second of imports.

    Use `efir` where a test sets PYTHON* or HF_* variables or sends a signal, and once for each command's own imports.
    """

    def run(*arguments, stdin=None, **variables):
        streams = [io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8") for text in (stdin or "", "", "")]
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ending:
            patch.chdir(tmp_path)
            for name, value in variables.items():
                patch.setenv(name, str(value))
            for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
                patch.setattr(sys, name, stream)
            patch.setattr(sys, "argv", ["efir", *map(str, arguments)])
            for name in ("registered_commands", "registered_groups"):  # `main` drops those that it does not need
                patch.setattr(app, name, getattr(app, name))
            for name in ("freeze", "set_threshold"):
                patch.setattr(gc, name, lambda *_: None)
            patch.setattr(logging.root, "handlers", [])  # pytest's would keep warnings off stderr
            main()
        for stream in streams:
            stream.seek(0)
        return subprocess.CompletedProcess(arguments, ending.value.code, streams[1].read(), streams[2].read())

    return run


@pytest.fixture
def efir(tmp_path):
    """Runs the command."""

    def run(*arguments, stdin=None, **variables):
        command, environment = [sys.executable, "-m", "efir", *arguments], os.environ | variables
        return subprocess.run(
            command, input=stdin, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )

    return run


@pytest.fixture
def archive():
    with Archive() as archive:
        yield archive


@pytest.fixture
def api(home):
    """A client of the server, on an empty archive."""
    from clients import served  # FastAPI is slow to import, and most tests need none of it

    with served(home) as api:
        yield api


@pytest.fixture
def closed_hub():
    """A hub on this machine that refuses everything, and its list of requests."""
    requests = []

    class Refusal(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(str(self.headers))
            self.send_error(403)

        do_HEAD = do_GET  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def pytest_sessionfinish(session):
    """In CI, everything that a test may need is installed, so a skip is a fault."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("EFIR_TESTS_MAY_SKIP") == "0" and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

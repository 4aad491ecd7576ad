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

from efir import Punctuator, Settings, Transcriber
from efir.recognizer.parakeet import Parakeet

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
def parakeet():
    return Parakeet()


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
def efir(tmp_path):
    """Runs the command."""

    def run(*arguments, stdin=None, **variables):
        command, environment = [sys.executable, "-m", "efir", *arguments], os.environ | variables
        return subprocess.run(
            command, input=stdin, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )

    return run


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
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def pytest_sessionfinish(session):
    """In CI, everything that a test may need is installed, so a skip is a fault."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("EFIR_TESTS_MAY_SKIP") == "0" and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

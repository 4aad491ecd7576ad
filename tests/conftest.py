import os
from pathlib import Path

import pytest
from hypothesis import settings

import efir
from efir.recognizer.parakeet import Parakeet

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's archive."""
    monkeypatch.setenv("EFIR_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("EFIR_DATABASE_URL", raising=False)
    return tmp_path / "home"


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
    with efir.Transcriber(efir.Settings(diarizer="efir")) as transcriber:
        yield transcriber


def pytest_sessionfinish(session):
    """In CI, everything that a test may need is installed, so a skip is a fault."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("EFIR_TESTS_MAY_SKIP") == "0" and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

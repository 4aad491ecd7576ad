import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Event

import httpx
import pytest
from clients import retype
from factories import eventually, transcript
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import update

from efir import Archive, Settings
from efir.errors import EfirError
from efir.kb.schema import transcripts
from efir.kb.source import Source, Stamp
from efir.monitoring import endpoint
from efir.monitoring.figures import LATELY
from efir.monitoring.health import PATIENCE_S
from efir.pipeline.queue.joining import enqueue, take_seat
from efir.pipeline.queue.pace import Pace
from efir.transcript import Provenance
from efir.web.app import create_app

HOUR = replace(transcript("Добрий вечір."), duration_ms=3_600_000)


@pytest.fixture(params=["sqlite", "postgres"])
def archive(request):
    if request.param == "postgres":
        request.getfixturevalue("postgres")
    with Archive() as archive:
        yield archive


@contextmanager
def web(archive, login=False):
    app = create_app(archive, Settings(diarizer="efir"), login=login, upload_limit=0)
    with TestClient(app, "http://127.0.0.1") as client:
        yield client


@contextmanager
def worker(archive, is_alive=lambda: True):
    with endpoint.serve(archive, "127.0.0.1", 0, is_alive) as server:
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{server.server_address[1]}", trust_env=False) as client:
                yield client
        finally:
            server.shutdown()


either = pytest.mark.parametrize("served", [web, worker])


def source(number):
    return Source(Path(f"/архів/{number}.mp3"), f"{number:064}")


def gauges(client):
    response = client.get("/metrics").raise_for_status()
    assert response.headers["content-type"].startswith("text/plain; version=0.0.4")
    return {family.name: family.samples[0].value for family in text_string_to_metric_families(response.text)}


def answer(client):
    response = client.get("/health")
    return response.status_code, response.text


@either
def test_an_empty_archive_is_healthy_and_counts_nothing(archive, served):
    with served(archive) as client:
        assert answer(client) == (200, "ok\n")
        assert set(gauges(client).values()) == {0}


@either
def test_the_metrics_are_the_archives(archive, served):
    ids = [archive.catalogue.register(source(number), Stamp(1, 1), {}) for number in range(4)]
    archive.catalogue.fail(ids[0], "not media")
    archive.store(source(10), HOUR)
    archive.store(source(10), HOUR)
    archive.store(source(11), HOUR)
    claim = archive.catalogue.work.claim(ids[1])
    with served(archive) as client:
        found = gauges(client)
    claim.release()
    assert [found[f"efir_recordings_{state}"] for state in ("queued", "running", "done", "failed")] == [2, 1, 2, 1]
    assert found["efir_audio_done_seconds"] == 2 * 3600
    assert found["efir_speed_ratio"] == 3 * 3600 / LATELY.total_seconds()


def test_old_work_imports_and_edits_are_not_speed(archive):
    archive.store(source(1), HOUR)
    with archive.database.transaction(writes=True) as connection:
        connection.execute(update(transcripts).values(created_at=datetime.now(UTC) - LATELY))
    archive.store(source(2), replace(HOUR, provenance=Provenance(settings={"imported_from": "srt", "note": "\0"})))
    with web(archive) as client:
        client.base_url = "http://127.0.0.1/api"
        retype(client, 0, "Добрий ранок.").raise_for_status()
    with worker(archive) as client:
        found = gauges(client)
    assert (found["efir_audio_done_seconds"], found["efir_speed_ratio"]) == (2 * 3600, 0)


def test_with_a_login_health_is_public_and_metrics_need_a_token(archive):
    archive.accounts.add("prometheus", "viewer", "мій довгий пароль")
    with web(archive, login=True) as client:
        assert answer(client) == (200, "ok\n") and client.head("/health").status_code == 200
        assert client.get("/metrics").status_code == 401
        assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401
        client.headers["Authorization"] = f"Bearer {archive.accounts.new_token('prometheus', 'scrape')}"
        assert gauges(client)["efir_recordings_done"] == 0


@either
def test_health_follows_the_database_down_and_up(postgres, cluster, served):
    with Archive() as archive, served(archive) as client:
        assert answer(client) == (200, "ok\n")
        cluster.stop()
        try:
            assert answer(client) == (503, "not ok\n")
            assert client.get("/metrics").status_code == 503
        finally:
            cluster.start()
        eventually(lambda: answer(client) == (200, "ok\n"))


@either
def test_a_hung_database_is_reported_soon_and_asked_once(served, monkeypatch):
    freed, asked = Event(), []

    def hang():
        asked.append(1)
        freed.wait()
        raise TimeoutError

    with Archive() as archive, served(archive) as client, ThreadPoolExecutor(10) as pool:
        monkeypatch.setattr(archive.database, "transaction", hang)
        started = time.monotonic()
        answers = set(pool.map(answer, [client] * 10))
        elapsed_s = time.monotonic() - started
        freed.set()
    assert (answers, asked) == ({(503, "not ok\n")}, [1]) and elapsed_s < 3 * PATIENCE_S


def test_a_worker_that_has_stopped_is_not_healthy():
    with Archive() as archive, worker(archive, lambda: False) as client:
        assert answer(client) == (503, "not ok\n")
        assert client.get("/other").status_code == 404
        with pytest.raises(EfirError, match="address already in use"):
            endpoint.serve(archive, "127.0.0.1", client.base_url.port, lambda: True)


def test_the_queue_on_postgresql_tells_its_workers_and_its_longest_wait(postgres, cluster):
    with Archive() as archive, worker(archive) as client:
        enqueue(archive, [archive.catalogue.register(source(number), Stamp(1, 1), {}) for number in range(3)])
        cluster.execute("UPDATE procrastinate_events SET at = now() - job_id * interval '1 hour'", postgres)
        with closing(take_seat(archive, Pace(), is_worker=True)) as seat:
            seat.keep()
            assert seat.fetch(only_urgent=False)
            found = gauges(client)
        assert [found[f"efir_{name}"] for name in ("workers", "recordings_running", "recordings_queued")] == [1, 1, 2]
        assert found["efir_oldest_queued_seconds"] == pytest.approx(2 * 3600, abs=60)
        assert gauges(client)["efir_workers"] == 0

import os
import signal
import socket
from pathlib import Path

import numpy as np
import pytest
from clients import HEARD, UPLOAD_LIMIT, draft, refusal, served, settled, texts, upload
from factories import SAMPLE_WORDS, eventually, sample
from media_files import Track, silence, write
from servers import Server, is_alive, needs_proc, workers

from efir.data import SAMPLE
from efir.folding import folded_words

SPEECH = SAMPLE.read_bytes()


@pytest.fixture
def modelless(home, tmp_path, monkeypatch):
    """Uploads stay queued."""
    monkeypatch.chdir(tmp_path)
    with served(home, model="nowhere") as api:
        yield api


def held(home):
    return sorted(path for name in ("uploads", "playback") for path in (home / name).rglob("*") if path.is_file())


def fault(api):
    return api.get("/status").json()["fault"]


def test_uploads_are_transcribed_or_fail_each_with_its_cause(api, home, tmp_path):
    private = write(tmp_path / "private.wav", Track(sample()))
    playlists = {
        "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{private.as_uri()}\n#EXT-X-ENDLIST\n",
        "b.mp3": f"ffconcat version 1.0\nfile '{private}'\n",
    }
    answer = upload(api, SPEECH)
    assert (answer.status_code, answer.json()["name"], answer.json()["uploaded"]) == (201, "новини.flac", True)
    for name, text in playlists.items():
        recording_id = upload(api, text.encode(), name).json()["id"]
        assert "is a playlist" in settled(api, recording_id)["error"]
        refusal(api.get(f"/recordings/{recording_id}/audio"), 404)
    assert settled(api, 1)["state"] == "done"
    assert folded_words(" ".join(texts(api))) == SAMPLE_WORDS
    assert {path.suffix for path in held(home)} >= {".flac", ".webm", ".peaks"}
    assert api.get("/recordings/1/export", params={"format": "json"}).json()

    assert "neither failed nor queued" in refusal(api.post("/recordings/1/retry"), 400)
    assert api.post("/recordings/2/retry").json()["error"] is None
    assert "is a playlist" in settled(api, 2)["error"]
    for recording_id in (1, 2, 3):
        assert api.delete(f"/recordings/{recording_id}").status_code == 204
    assert (held(home), private.exists()) == ([], True)


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_file_over_the_limit_is_refused_and_nothing_is_left(api, home, is_declared):
    parts = [bytes(UPLOAD_LIMIT), b"x"]
    assert "limit of 0.005 GB" in refusal(upload(api, b"".join(parts) if is_declared else iter(parts)), 413)
    assert (held(home), api.get("/recordings").json()) == ([], [])


def test_an_empty_file_and_a_form_are_refused(api, home):
    assert refusal(upload(api, b""), 400) == "the file is empty"
    assert "--data-binary" in refusal(api.post("/recordings", files={"file": SPEECH}), 415)
    assert held(home) == []


def test_a_folder_that_cannot_be_written_is_named_without_its_path(api, home):
    (home / "uploads").touch()
    assert "cannot write to uploads" in refusal(upload(api, SPEECH), 503)


def test_a_name_never_chooses_the_folder(modelless, home):
    names = {
        "../../x.mp3": "x.mp3",
        "..\\..\\x.mp3": "x.mp3",
        f"{home}/archive.sqlite": "archive.sqlite",
        ".": "upload",
        "..": "upload",
        "": "upload",
        "я" * 900 + ".mp3": "я" * 100 + ".mp3",
        "<b>'%s&\u202e.mp3": "<b>'%s& .mp3",
    }
    for number, (typed, kept) in enumerate(names.items()):
        assert upload(modelless, bytes([number]), typed).json()["name"] == kept
    assert [path.parent.parent for path in held(home)] == [home / "uploads"] * len(names)
    assert "name" in refusal(upload(modelless, b"x", "a\r\nb"), 422)


def test_the_same_content_is_one_recording(modelless, home):
    first, second = upload(modelless, bytes(UPLOAD_LIMIT)), upload(modelless, bytes(UPLOAD_LIMIT), "копія.flac")
    assert (first.status_code, second.status_code, second.json()["id"]) == (201, 200, 1)
    assert [path.name for path in held(home)] == ["новини.flac"]


@pytest.mark.parametrize("loss", [Path.unlink, lambda path: path.write_bytes(b"another")])
def test_an_upload_brings_back_media_that_was_lost(api, home, tmp_path, loss):
    (tape := tmp_path / "tape.flac").write_bytes(SPEECH)
    api.archive.store(tape, HEARD)
    assert (upload(api, SPEECH).json()["uploaded"], held(home)) == (False, [])
    loss(tape)
    assert upload(api, SPEECH).json()["uploaded"]
    assert api.get("/recordings/1/audio").status_code == 200


def test_a_missing_model_is_a_fault_that_a_retry_gets_over(modelless):
    api, jobs = modelless, modelless.app.state.jobs
    upload(api, SPEECH), upload(api, b"removed while it waits")
    assert "nowhere" in eventually(lambda: fault(api))
    api.delete("/recordings/2")
    assert api.get("/recordings/1").json()["error"] is None
    jobs.settings = type(jobs.settings)(diarizer="efir")

    def is_done():
        if fault(api):  # a run with the old settings may still have been starting
            api.post("/recordings/1/retry")
        return api.get("/recordings/1").json()["state"] == "done"

    eventually(is_done)
    assert ([one["id"] for one in api.get("/recordings").json()], fault(api)) == ([1], None)


def test_an_upload_that_is_cut_short_leaves_nothing(home):
    with Server(home) as server:
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(b"POST /api/recordings HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\nabc")
            eventually(lambda: held(home))
        eventually(lambda: not held(home))
        assert server.api.get("/recordings").json() == []
        assert "Traceback" not in server.log.read_text("utf-8")


@needs_proc
def test_a_killed_server_carries_on_with_its_transcription(home, tmp_path):
    samples = np.tile(np.concatenate([sample(), silence(3)]), 3)
    with Server(home) as server:
        upload(server.api, write(tmp_path / "long.wav", Track(samples)).read_bytes(), "long.wav")
        (worker,) = eventually(lambda: workers(server))
        eventually(lambda: any(path.resolve().name == "long.wav" for path in Path(f"/proc/{worker}/fd").iterdir()))
        server.kill()
        eventually(lambda: not is_alive(worker))
        server.start()
        assert settled(server.api, 1)["state"] == "done"
        assert " ".join(texts(server.api)).count("Києві") == 3
        peaks = server.api.get("/recordings/1/peaks").content
        assert len(peaks) == pytest.approx(draft(server.api)["duration"] * 50, abs=1)


@needs_proc
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_server_leaves_no_worker_even_one_that_is_stuck(home, stop):
    with Server(home) as server:
        upload(server.api, SPEECH)
        (worker,) = eventually(lambda: workers(server))
        eventually(lambda: b"worker" in Path(f"/proc/{worker}/cmdline").read_bytes())
        os.kill(worker, signal.SIGSTOP)
        server.process.send_signal(stop)
        server.process.wait()
        if is_left := is_alive(worker):
            os.kill(worker, signal.SIGKILL)
        assert not is_left and "Traceback" not in server.log.read_text("utf-8")

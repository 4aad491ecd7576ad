"""OpenAI's own client against our server."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import openai
import pysubs2
import pytest
from factories import SAMPLE_WORDS, eventually
from openai.types import audio
from pydantic import TypeAdapter
from servers import Server, needs_proc, workers

from efir import Archive
from efir.data import SAMPLE
from efir.folding import folded_words
from efir.web.openai import desk

SPEECH = ("../новини.flac", SAMPLE.read_bytes())
PATH = "/v1/audio/transcriptions"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("openai") / "home", "--upload-limit=0.005") as server:
        yield server
        assert server.api.get("/recordings").text.count("новини") == 0 and "Traceback" not in server.log.read_text()
        assert not held(server)


def client(server, key="any"):
    http = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, http_client=http, max_retries=0)


def ask(server, file=SPEECH, key="any", **fields):
    return client(server, key).audio.transcriptions.create(file=file, model="gpt-transcribe", **fields)


def checked(kind, answer):
    """The client builds its types without validating them."""
    return TypeAdapter(kind).validate_json(answer.to_json(warnings=False), strict=True)


def held(server):
    return list(server.home.glob("requests/*"))


def test_plain_formats(server):
    answer = checked(audio.Transcription, ask(server, prompt="Новини", temperature=0.2, chunking_strategy="auto"))
    assert folded_words(answer.text) == SAMPLE_WORDS
    assert ask(server, response_format="text").strip() == answer.text
    for format in ("srt", "vtt"):
        cues = pysubs2.SSAFile.from_string(ask(server, response_format=format), format)
        assert folded_words(" ".join(cue.plaintext for cue in cues)) == SAMPLE_WORDS
    assert "whisper-1" in [checked(openai.types.Model, model).id for model in client(server).models.list()]
    assert client(server).models.retrieve("a/b").id == "a/b"


def test_times_and_keywords(server):
    fields = {"timestamp_granularities": ["word", "segment"], "language": "uk-UA", "keywords": ["Pogoda: погода"]}
    answer = checked(audio.TranscriptionVerbose, ask(server, response_format="verbose_json", **fields))
    assert answer.language == "ukrainian" and len(answer.segments) > 1 and "Pogoda" in answer.text
    assert "".join(one.text for one in answer.segments).strip() == " ".join(w.word for w in answer.words) == answer.text
    assert 0 <= answer.words[0].start < answer.words[-1].end <= answer.duration
    answer = checked(audio.TranscriptionDiarized, ask(server, response_format="diarized_json"))
    assert answer.segments[0].speaker == "A" and "Pogoda" not in answer.text


def test_a_stream(server):
    *events, done = (
        checked(audio.TranscriptionStreamEvent, one)
        for one in ask(server, response_format="diarized_json", stream=True)
    )
    assert "".join(one.delta for one in events[::2]) == " ".join(one.text for one in events[1::2]) == done.text


@pytest.mark.parametrize(
    "fields",
    [{"file": ("a.mp3", b"noise")}, {"file": ("a.mp3", b"")}, {"file": ("a.m3u8", b"#EXTM3U\nsample.flac\n")},
     {"language": "xx"}, {"response_format": "docx"}, {"include": ["logprobs"]}, {"known_speaker_names": ["Оля"]},
     {"keywords": ["?"]}, {"timestamp_granularities": ["word"]}, {"stream": True, "response_format": "srt"}],
)  # fmt: skip
def test_a_refusal_names_its_field(server, fields):
    with pytest.raises(openai.BadRequestError) as caught:
        ask(server, **fields)
    assert (caught.value.param, caught.value.type) == (next(iter(fields)), "invalid_request_error")


def test_every_layers_errors_have_the_shape(server):
    url, form = server.url + PATH, {"Content-Type": "multipart/form-data; boundary=b"}
    cut = b'--b\r\nContent-Disposition: form-data; name="file"\r\n\r\nfLaC'
    answers = [
        server.api.post(url, json={}),
        server.api.post(url, content=b"noise", headers=form),
        server.api.post(url, content=cut, headers=form),
        server.api.post(url, files={"file": (None, str(SAMPLE))}),
        server.api.post(url, headers={"Origin": "http://other.test"}),
        server.api.post(server.url + "/v1/audio/translations"),
        server.api.get(url),
        server.api.post(url, files={"file": bytes(6_000_000)}),
        server.api.post(url, content=iter([cut, bytes(6_000_000)]), headers=form),
    ]
    assert [answer.status_code for answer in answers] == [400, 400, 400, 400, 403, 404, 405, 413, 413]
    assert all(set(answer.json()["error"]) == {"message", "type", "param", "code"} for answer in answers)


def test_the_line_is_bounded_and_those_who_leave_leave_nothing(server):
    head = f"POST {PATH} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n"
    with ExitStack() as senders:
        for _ in range(desk.MOST_REQUESTS):
            sender = senders.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            sender.sendall(f"{head}Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode())
        eventually(lambda: len(held(server)) == desk.MOST_REQUESTS)
        with pytest.raises(openai.RateLimitError):
            ask(server)
    eventually(lambda: not held(server))


@needs_proc
def test_a_caller_who_leaves_keeps_the_worker_and_a_crash_costs_one_request(server):
    ask(server)
    (worker,) = workers(server)
    os.kill(worker, signal.SIGSTOP)
    with pytest.raises(httpx.ReadTimeout):
        server.api.post(server.url + PATH, files={"file": SPEECH}, timeout=0.5)
    eventually(lambda: not held(server))
    os.kill(worker, signal.SIGCONT)
    assert ask(server).text and list(workers(server)) == [worker]
    os.kill(worker, signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(ask, server)
        with pytest.raises(TimeoutError):
            asked.result(1)
        os.kill(worker, signal.SIGKILL)
        assert "crashed the worker" in asked.exception().message
    with pytest.raises(openai.BadRequestError, match="not an audio"):
        ask(server, b"noise")


def test_a_silent_worker_is_killed(api, monkeypatch):
    monkeypatch.setattr(desk, "HUNG_S", 0)
    assert "no progress" in api.post(f"http://127.0.0.1{PATH}", files={"file": SPEECH}).json()["error"]["message"]


def test_with_a_login_the_key_is_an_editors_token(home):
    with Archive(home) as archive:
        archive.accounts.add("гість", "viewer", "довгий пароль гостя")
        token = archive.accounts.new_token("гість", "test")
    with Server(home, "--login") as server:
        with pytest.raises(openai.AuthenticationError, match="API token"):
            ask(server)
        with pytest.raises(openai.PermissionDeniedError, match="role editor"):
            ask(server, key=token)

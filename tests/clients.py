"""The API without a process of its own, and an editor's calls to it."""

import os
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from factories import eventually, transcript
from fastapi.testclient import TestClient

from efir import Archive, Settings
from efir.kb.source import Source
from efir.transcript import Speaker, Voiceprint
from efir.web.app import create_app

NEWS = Source(Path("/архів/новини.mp3"), "a" * 64)
HEARD = replace(
    transcript("Добрий вечір.", "У Києві тепло.", "На все добре."),
    speakers=(Speaker("S1", voiceprint=Voiceprint("test", (1.0, 0.0), 20_000, 0.5, 0.8)),),
)
UPLOAD_LIMIT = 5_000_000


@contextmanager
def served(home, **settings):
    """A client with its `archive`. It fails the test on any answer that names a folder of the server's."""

    def discreet(response):
        text = response.read().decode(errors="replace") + str(response.headers)
        assert str(home.parent) not in text and str(NEWS.path.parent) not in text

    with Archive(None if "EFIR_DATABASE_URL" in os.environ else home) as archive:
        app = create_app(archive, Settings(diarizer="efir", **settings), login=False, upload_limit=UPLOAD_LIMIT)
        with TestClient(app, "http://127.0.0.1/api") as api:
            api.archive, api.event_hooks = archive, {"response": [discreet]}
            yield api


def refusal(response, status):
    assert response.status_code == status, response.text
    return response.json()["detail"]


def upload(api, content, name="новини.flac"):
    return api.post("/recordings", params={"name": name}, content=content)


def settled(api, recording_id):
    eventually(lambda: api.get(f"/recordings/{recording_id}").json()["state"] in ("done", "failed"))
    return api.get(f"/recordings/{recording_id}").json()


def draft(api, recording_id=1, **version):
    return api.get(f"/recordings/{recording_id}/transcript", params=version).json()


def texts(api, recording_id=1, **version):
    return [turn["text"] for turn in draft(api, recording_id, **version)["turns"]]


def edit(start, stop, *turns):
    """Each turn is a text, or a list of words."""
    typed = [{"speaker": "S1", "language": "uk", "words": t.split() if isinstance(t, str) else t} for t in turns]
    return {"start": start, "stop": stop, "turns": typed}


def save(api, base, *edits, token=None):
    return api.post("/recordings/1/edits", json={"base": base["version"], "edits": edits, "token": token})


def retype(api, number, text, base=None, token=None):
    base = base or draft(api)
    position = base["turns"][number]["position"]
    return save(api, base, edit(position, position + 1, text), token=token)

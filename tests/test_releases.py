"""Archives as earlier releases wrote them. The JSON beside each is what that release read from it."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from sqlalchemy import select

from efir import Archive, export
from efir.kb.backup import put_back
from efir.kb.schema import speakers

ARCHIVES = sorted((Path(__file__).parent / "data/archives").glob("*.sqlite"))


def contents(archive):
    prints = select(speakers).where(speakers.c.vector.is_not(None)).order_by("transcript_id", "label")
    with archive.database.transaction() as connection:
        voiceprints = connection.execute(prints).all()
    return {
        "recordings": [
            {
                "id": one.id,
                "path": one.path.as_posix(),
                **{fact: getattr(one, fact) for fact in ("title", "channel", "programme", "air_time")},
                "transcript": json.loads(export(archive.transcript(one.id), "json")),
                "history": [
                    [
                        edit.author,
                        edit.created_at.isoformat(),
                        [t.text for t in edit.before],
                        [t.text for t in edit.after],
                    ]
                    for edit in archive.revisions.history(one.id)
                ],
            }
            for one in archive.catalogue.listings()
        ],
        "voiceprints": [[v.label, v.embedder, v.speech_ms, hashlib.sha256(v.vector).hexdigest()] for v in voiceprints],
        "lexicon": [[term.text, *term.sounds_like] for term in archive.lexicon.terms()],
    }


@pytest.mark.parametrize("is_restored", [False, True])
@pytest.mark.parametrize("fixture", ARCHIVES, ids=lambda path: path.stem)
def test_it_opens_with_all_that_it_held(fixture, is_restored, home, tmp_path):
    home.mkdir()
    copy = shutil.copyfile(fixture, (tmp_path if is_restored else home) / "archive.sqlite")
    if is_restored:
        put_back(copy)
        assert copy.read_bytes() == fixture.read_bytes()
    with Archive() as archive:
        assert contents(archive) == json.loads(fixture.with_suffix(".json").read_text("utf-8"))

"""Archives as earlier releases wrote them. The JSON beside each is what that release read from it.

0007 is what `efir backup` wrote: an archive without a log, and with a mark in its header.
"""

import hashlib
import json
from pathlib import Path

from factories import transcript
from sqlalchemy import select

from efir import export
from efir.kb.schema import credentials, outputs, speakers
from efir.kb.source import Source
from efir.knowledge.ngrams import NGrams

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
            if one.duration_ms is not None
        ],
        "voiceprints": [[v.label, v.embedder, v.speech_ms, hashlib.sha256(v.vector).hexdigest()] for v in voiceprints],
        "lexicon": [[term.text, *term.sounds_like] for term in archive.lexicon.terms()],
    }


def later_contents(archive):
    """What only the archives from 0007 on were given."""
    accounts, listings = archive.accounts, archive.catalogue.listings()
    with archive.database.transaction() as connection:
        written = connection.execute(select(outputs.c.path, outputs.c.source_sha256).order_by("path")).all()
        logins = connection.execute(select(credentials.c.digest, credentials.c.user_id).order_by("digest")).all()
    found = {
        "states": [[one.id, one.path.as_posix(), one.state, one.error, one.review, one.is_edited] for one in listings],
        "files": sorted([path.as_posix(), *known] for path, known in archive.catalogue.files().items()),
        "unedited": [archive.transcript(one.id, machine=True).text for one in archive.recordings()],
        "voices": archive.voices.known(),
        "appearances": archive.voices.appearances(),
        "language models": {
            language: [len(model := NGrams.from_bytes(packed)), round(model.chance("погода"), 4)]
            for language, packed in archive.language_models.packed().items()
        },
        "outputs": [[path.decode(), sha256] for path, sha256 in written],
        "users": accounts.users(),
        "tokens": [[one.user, one.label, one.created_at.isoformat()] for one in accounts.tokens()],
        "logins": [list(row) for row in logins],
        "hits": {
            query: [[hit.recording, hit.words[0].start_ms] for hit in archive.search.find(query, order="oldest").hits]
            for query in ("Львів", "Київ", '"добрий вечір"', "пого*", "25", "м'ясо", "вилучений")
        },
    }
    return json.loads(json.dumps(found))


def assert_whole(archive, fixture):
    held = json.loads(fixture.with_suffix(".json").read_text("utf-8"))
    later, secrets = held.pop("later", None), held.pop("secrets", None)
    assert contents(archive) == held
    if later:
        assert later_contents(archive) == later
        assert archive.accounts.token_user(secrets["token"]) == ("Оля", "editor")
        assert archive.accounts.log_in("оля", secrets["password"])
        assert archive.store(Source(Path("/нове.mp3"), "f" * 64), transcript("Так")) == secrets["next id"]

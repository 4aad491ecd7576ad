import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from alembic import command, config
from factories import words
from sqlalchemy import create_engine

from efir import Archive, export
from efir.errors import OptionError
from efir.kb.source import Source
from efir.transcript import Provenance, Speaker, Transcript, Turn, Voiceprint

pytestmark = pytest.mark.databases("sqlite", "postgres")

ANNA, BORYS = np.eye(4)[:2] * 0.987654321


def like(voice, cosine):
    return voice * cosine + np.eye(4)[2] * (1 - cosine**2) ** 0.5


@pytest.fixture
def store(archive):
    def store(name, *voices, speech_ms=20_000, embedder="a@1", proves_from=0.85, order=None, settings=None):
        prints = [Voiceprint(embedder, tuple(voice), speech_ms, 0.65, proves_from) for voice in voices]
        speakers = tuple(Speaker(f"S{number}", voiceprint=one) for number, one in enumerate(prints, 1))
        labels = order or [speaker.label for speaker in speakers]
        turns = tuple(Turn(label, "uk", words("Добрий вечір.", 1000 * at)) for at, label in enumerate(labels))
        return archive.store(
            Source(Path(name), name),
            Transcript(9000, turns, provenance=Provenance(settings=settings or {}), speakers=speakers),
        )

    return store


def names(archive, recording):
    return [(speaker.name, speaker.naming) for speaker in archive.transcript(recording).speakers]


def test_a_name_reaches_earlier_and_later_recordings_and_their_exports(archive, store):
    earlier = store("a", BORYS, like(ANNA, 0.95))
    archive.voices.name(f"{store('b', ANNA)}:s1", "  Ганна   В’юн ")
    later = store("c", like(ANNA, 0.9))
    assert names(archive, earlier) == [(None, None), ("Ганна В’юн", "automatic")]
    assert export(archive.transcript(later), "txt").decode() == "Ганна В’юн: Добрий вечір.\n"
    archive.voices.name("ганна в'юн", "Ганна Коваль")
    assert [turn.speaker for turn in archive.transcript(earlier).turns] == ["S1", "Ганна Коваль"]


@pytest.mark.parametrize(
    ("cosine", "options", "naming"),
    [
        (0.75, {}, "suggested"),
        (0.99, {"speech_ms": 4000}, "suggested"),
        (0.99, {"proves_from": None}, "suggested"),
        (0.99, {"speech_ms": 500}, None),
        (0.99, {"embedder": "b@1"}, None),
        (0.5, {}, None),
    ],
)
def test_only_a_confident_match_gives_the_name(archive, store, cosine, options, naming):
    archive.voices.name(f"{store('a', ANNA)}:S1", "Ганна")
    transcript = archive.transcript(store("b", like(ANNA, cosine), **options))
    assert (transcript.speakers[0].naming, transcript.turns[0].speaker) == (naming, "S1")


def test_two_alike_voices_only_suggest_until_they_are_merged(archive, store):
    archive.voices.name(f"{store('a', ANNA)}:S1", "Ганна")
    archive.voices.name(f"{store('b', like(ANNA, 0.96))}:S1", "Анна")
    third = store("c", ANNA)
    assert names(archive, third) == [("Ганна", "suggested")]
    archive.voices.merge("Ганна", "Анна")
    assert names(archive, third) == [("Анна", "automatic")]


def test_an_automatic_name_is_no_reference_and_can_be_refused(archive, store):
    archive.voices.name(f"{store('a', ANNA)}:S1", "Ганна")
    wrong = store("b", like(ANNA, 0.88))
    assert names(archive, store("c", like(ANNA, 0.6))) == [(None, None)]
    archive.voices.unname(f"{wrong}:S1")
    store("b", like(ANNA, 0.88))
    archive.voices.name(f"{store('d', ANNA)}:S1", "Ганна")
    assert names(archive, wrong) == [(None, None)]


def test_a_name_survives_transcribing_again_with_other_labels_and_another_embedder(archive, store):
    recording = store("a", ANNA, BORYS)
    archive.voices.name(f"{recording}:S2", "Борис")
    store("a", ANNA, BORYS, embedder="b@1", order=["S2", "S1"])
    assert [turn.speaker for turn in archive.transcript(recording).turns] == ["S2", "Борис"]


def test_two_speakers_of_a_recording_become_one(archive, store):
    recording = store("a", ANNA, BORYS, like(ANNA, 0.6))
    archive.voices.name(f"{recording}:S3", "Ганна")
    archive.voices.merge(f"{recording}:S3", f"{recording}:S1")
    assert [(one.label, one.name, one.talk_ms) for one in archive.voices.appearances()] == [
        ("S1", "Ганна", 1200),
        ("S2", None, 600),
    ]


def test_a_merge_survives_transcribing_again_unless_the_speakers_are_counted(archive, store):
    recording = store("a", ANNA, BORYS, like(ANNA, 0.6))
    archive.voices.merge(f"{recording}:S3", f"{recording}:S1")
    for _ in range(2):
        store("a", ANNA, BORYS, like(ANNA, 0.6))
        assert [turn.speaker for turn in archive.transcript(recording).turns] == ["S1", "S2", "S1"]
    store("a", ANNA, BORYS, like(ANNA, 0.6), settings={"speakers": 3})
    assert len(archive.transcript(recording).speakers) == 3


@pytest.mark.databases("sqlite")
def test_forgetting_leaves_no_trace_in_the_files(archive, store, home):
    store("a", ANNA, BORYS)
    archive.voices.name(f"{store('a', ANNA, BORYS)}:S1", "Ганна")
    store("a", ANNA, BORYS)
    other = store("b", ANNA)

    def holds(data):
        return any(data in path.read_bytes() for path in home.iterdir() if "shm" not in path.name)

    assert holds(ANNA.astype("<f4").tobytes())
    archive.voices.forget("Ганна")
    with closing(sqlite3.connect(home / "archive.sqlite")) as connection:
        assert connection.execute("SELECT vector FROM speakers WHERE vector IS NOT NULL").fetchall() == [
            (BORYS.astype("<f4").tobytes(),)
        ]
    assert not holds("Ганна".encode()) and not holds(ANNA.astype("<f4").tobytes())
    assert archive.transcript(other).turns[0].speaker == "S1"


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("name", ("9:S1", "Ганна"), "no speaker 9:S1"),
        ("name", ("S1", "Ганна"), "written like 3:S1"),
        ("name", ("1:S1", " "), "1 to 200"),
        ("name", ("1:S1", "S2"), "label, not a name"),
        ("merge", ("1:S1", "2:S1"), "different recordings"),
        ("forget", ("Ніхто",), "no voice is named Ніхто"),
    ],
)
def test_mistakes_are_named(archive, store, action, arguments, message):
    store("a", ANNA)
    store("b", BORYS)
    with pytest.raises(OptionError, match=message):
        getattr(archive.voices, action)(*arguments)


@pytest.mark.databases("sqlite")
def test_an_archive_without_speakers_is_migrated(home):
    home.mkdir()
    engine, options = create_engine(f"sqlite:///{home / 'archive.sqlite'}"), config.Config()
    options.set_main_option("script_location", "efir.kb:migrations")
    with engine.begin() as connection:
        options.attributes["connection"] = connection
        command.upgrade(options, "0001")
        connection.exec_driver_sql("INSERT INTO recordings VALUES (1, 'a', x'61')")
        connection.exec_driver_sql(
            """INSERT INTO transcripts VALUES (1, 1, '2027-01-01', 9, '{}', '[]', '{"models": []}')"""
        )
        connection.exec_driver_sql(
            """INSERT INTO turns VALUES (1, 0, 'S1', 'uk', 0, 9, '[["Так", 0, 9, 1, "uk", "так"]]')"""
        )
    engine.dispose()
    with Archive() as archive:
        archive.voices.name("1:S1", "Ганна")
        assert export(archive.transcript(1), "txt").decode() == "Ганна: Так\n"

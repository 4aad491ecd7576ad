"""A transcript that another replaces can be brought back, with its names."""

from dataclasses import replace
from pathlib import Path

import pytest
from factories import transcript
from typer.testing import CliRunner

from efir import Archive
from efir.cli import app
from efir.data import SAMPLE
from efir.kb.source import Source
from efir.transcript import Speaker, Voiceprint

pytestmark = pytest.mark.databases("sqlite", "postgres")

SRT = "1\n00:00:00,000 --> 00:00:05,000\n{}Зовсім інший текст.\n"


def heard(*texts):
    plain = transcript(*texts)
    turns = tuple(replace(turn, speaker=f"S{number}") for number, turn in enumerate(plain.turns, 1))
    prints = (Voiceprint("test", vector, 20_000, 0.5, 0.7) for vector in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0)))
    speakers = tuple(Speaker(turn.speaker, voiceprint=one) for turn, one in zip(turns, prints, strict=True))
    return replace(plain, turns=turns, speakers=speakers)


# The first speaker has so much of the time that subtitles' one speaker takes that name.
HEARD = heard("Добрий вечір, в ефірі новини, і зараз про погоду на завтра.", "Тепло.")


@pytest.fixture
def archive():
    with Archive() as archive:
        archive.store(SAMPLE, HEARD)
        yield archive


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.exception
    return result.output


def force(folder, voice=""):
    (path := folder / "a.srt").write_text(SRT.format(voice), "utf-8")
    return run("import", path, "--media", SAMPLE, "--force")


def edit(archive):
    now = archive.transcript(1)
    archive.revisions.revise(1, replace(now, turns=(now.turns[0], replace(now.turns[1], language="ru"))), "Оля")


@pytest.mark.parametrize(("is_edited", "voice"), [(False, ""), (True, ""), (False, "<v Диктор>")])
def test_a_forced_import_is_undone_and_redone_with_each_ones_names(archive, tmp_path, is_edited, voice):
    archive.voices.name("1:S1", "Ведуча")
    if is_edited:
        edit(archive)
    before = archive.transcript(1)
    said = force(tmp_path, voice)
    imported = archive.transcript(1)
    assert imported.text == "Зовсім інший текст." and "`efir revert 1 1`" in said and "1 more speaker" in said
    assert ("the name Ведуча" in said) == bool(voice)
    assert len(run("history", 1).splitlines()) == 2 and "`efir revert 1 1`" in run("revert", 1, "machine")
    for number, expected in (1, before), (2, imported), (1, before):
        run("revert", 1, number)
        assert archive.transcript(1) == expected
    assert archive.search.find("погода").hits and not archive.search.find("інший").hits
    other = archive.store(Source(Path("/other.mp3"), "0" * 64), HEARD)
    assert archive.transcript(other).turns[0].speaker == "Ведуча"


def test_a_matched_name_comes_back_and_can_be_forgotten_meanwhile(archive, tmp_path):
    archive.store(Source(Path("/other.mp3"), "0" * 64), HEARD)
    archive.voices.name("2:S2", "Гість")
    assert "the name Гість" in force(tmp_path)
    run("revert", 1, 1)
    assert archive.transcript(1).turns[1].speaker == "Гість"
    run("revert", 1, 2)
    archive.voices.forget("Гість")
    run("revert", 1, 1)
    assert archive.transcript(1).turns[1].speaker == "S2"


def test_what_is_stored_over_an_import_leaves_a_way_back_to_each(archive, tmp_path):
    archive.voices.name("1:S2", "Гість")
    first = archive.transcript(1)
    force(tmp_path)
    imported = archive.transcript(1)
    archive.store(SAMPLE, heard("Добрий ранок, в ефірі новини, і зараз про погоду на завтра.", "Зимно."))
    assert archive.revisions.replaced(1).revision == 2
    for number, expected in (2, imported), (1, first):
        run("revert", 1, number)
        assert archive.transcript(1) == expected


def test_a_transcription_hidden_by_edits_is_written_with_the_names(archive):
    archive.voices.name("1:S1", "Ведуча")
    edit(archive)
    archive.store(SAMPLE, HEARD)
    again = archive.transcript(1, machine=True)
    assert [(turn.speaker, turn.language) for turn in again.turns] == [("Ведуча", "uk"), ("S2", "uk")]
    assert again.speakers[0] == Speaker("S1", "Ведуча", "user")

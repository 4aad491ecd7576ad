"""Whatever an import or an edit stores can be read back, found, exported and edited again."""

import json
import os
import re
from dataclasses import replace
from itertools import count

import pytest
from factories import transcript, words
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from mutations import spoiled, spoiled_json, with_value

from efir.documents import read_transcript
from efir.errors import EfirError
from efir.exports import FORMATS, ExportOptions, export
from efir.exports.json import from_json, turn_fields
from efir.kb.revisions import Edit, TypedTurn
from efir.kb.revisions.differences import differing_runs
from efir.kb.source import Source
from efir.pipeline.importing.reading import from_json_file
from efir.pipeline.importing.run import Importer, ImportOptions
from efir.subtitle_files import parse_subtitles
from efir.transcript import Alternative, Media, Omission, Provenance, Speaker, Transcript, Turn, Word
from efir.web import shapes

SRT = "1\n00:00:01,500 --> 00:00:03,000\nДобрий вечір,\nу нас\n\n2\n00:00:04,000 --> 00:00:05,000\n2024\n\n"
VTT = "WEBVTT\n\nперша\n00:01.5 --> 00:03.000 line:0%\n<v Оля><i>Добрий</i> <00:02.000>вечір\n- І вам.\n\nNOTE так\n"
UNSURE = Word("Добрий", 0, 300, 0.5, "uk", "добрий", (Alternative("Бодрий", 0.21),))
WHOLE = Transcript(
    9000,
    (Turn("Оля", "uk", (UNSURE, *words("вечір.", 300))), Turn("S2", "uk", words("Вітаю.", 1000))),
    (Omission("gap", 10, 20, "тиша"),),
    Media("плівка.flac", 1, None, "10:00:00:00", "25", "2024-02-24"),
    Provenance("0.1.0", (), {"speakers": 2}),
    (Speaker("S1", "Оля", "user"), Speaker("S2")),
)
DOCUMENT = json.loads(export(WHOLE, "json"))
for one in DOCUMENT["turns"]:
    del one["text"]  # or it would have to change with the words
SCORE = ("turns", 0, "words", 0, "alternatives", 0, "score")
QUICK_FORMATS = [name for name in FORMATS if name != "docx"]

in_one_archive = settings(max_examples=40, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
numbers = count()


def saved(folder, name, text):
    (path := folder / f"{next(numbers)}{name}").write_text(text, "utf-8")
    return path


def take(archive, path):
    return Importer(archive, ImportOptions(force=True), lambda _: None).take(path).recording_id


def check_stored(archive, recording_id, folder, formats=QUICK_FORMATS):
    stored = archive.transcript(recording_id)
    for name in formats:
        export(stored, name, ExportOptions(speaker_names=True, timecodes=True))
    assert from_json_file(saved(folder, ".json", export(stored, "json").decode())) == stored
    for turn in stored.turns:
        assert shapes.TypedTurn(**turn_fields(turn)).typed().words == list(turn.words)
    return stored


@in_one_archive
@given(spoiled(SRT, VTT, pieces=["<v Оля>", "\n- ", "&#0;", "<00:02.000>", " --> ", "\nS2: ", "\n\n3\n"]))
def test_spoiled_subtitles(archive, tmp_path, text):
    try:
        recording_id = take(archive, saved(tmp_path, ".srt", text))
    except EfirError as error:
        assert ".srt" in str(error)
    else:
        assert check_stored(archive, recording_id, tmp_path).turns


@in_one_archive
@given(spoiled_json(DOCUMENT))
def test_spoiled_json(archive, tmp_path, text):
    try:
        recording_id = take(archive, saved(tmp_path, ".json", text))
    except EfirError as error:
        assert ".json" in str(error)
    else:
        assert list(check_stored(archive, recording_id, tmp_path).words) == list(from_json(text).words)


@in_one_archive
@given(spoiled_json(DOCUMENT))
def test_spoiled_corrections(archive, tmp_path, text):
    recording_id = archive.store(Source.from_file(saved(tmp_path, ".mp3", str(next(numbers)))), WHOLE)
    before = archive.transcript(recording_id)
    try:
        corrected = read_transcript(saved(tmp_path, ".json", text))
        archive.revisions.revise(recording_id, corrected, "Оля")
    except EfirError:
        assert archive.transcript(recording_id) == before
    else:
        assert check_stored(archive, recording_id, tmp_path).text == corrected.text


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (SCORE, "NaN", "column"),
        (SCORE, '"nan"', "score from 0 to 1"),
        (SCORE, "null", "null is not a number"),
        (SCORE, "21", "score from 0 to 1"),
        (("turns", 0, "language"), '"uk-укр"', "language"),
        (("turns", 0, "words", 0, "spoken"), r'"\ud800"', "surrogate"),
        (("provenance", "settings", "speakers"), "9" * 400, "infinity"),
        (("provenance", "settings", "speakers"), "[" * 600 + "]" * 600, "[Rr]ecursion"),
        (("media", "track"), "0", "count from 1"),
        (("missed", 0, "end"), "1e30", "not a time"),
        (("missed", 0, "end"), "0", "ends before"),
        (("speakers", 0, "name"), '"S2"', "speaker's name"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_cause_is_named(tmp_path, place, value, cause):
    with pytest.raises(EfirError, match=cause):
        from_json_file(saved(tmp_path, ".json", with_value(DOCUMENT, place, value)))


def test_a_nan_that_an_earlier_release_stored_reads_as_zero(archive, tmp_path):
    archive.store(Source.from_file(saved(tmp_path, ".mp3", "a")), WHOLE)
    with archive.database.transaction(writes=True) as connection:
        connection.exec_driver_sql("UPDATE turns SET words = replace(words, '0.21', 'NaN')")
    assert next(check_stored(archive, 1, tmp_path).words).alternatives == (("Бодрий", 0),)
    assert archive.search.find("добрий").hits


def test_a_flood_of_accents_is_refused(archive, tmp_path):
    archive.store(Source.from_file(saved(tmp_path, ".mp3", "a")), WHOLE)
    typed = TypedTurn("S1", "uk", ["а" + "\u0301\u0316" * 200_000])
    with pytest.raises(EfirError, match="accents"):
        archive.revisions.edit(1, archive.revisions.draft(1).version, [Edit(range(0), [typed])], "Оля")


def test_an_air_time_is_stored_so_that_it_sorts(archive, tmp_path):
    take(archive, saved(tmp_path, ".json", with_value(DOCUMENT, ("media", "air_time"), '"24.02.2022 5:30"')))
    assert archive.transcript(1).media.air_time == "2022-02-24T05:30:00"


def test_subtitles_whose_name_is_not_utf8(archive, tmp_path):
    take(archive, saved(tmp_path, os.fsdecode("новини.srt".encode("cp1251")), SRT))
    assert check_stored(archive, 1, tmp_path).text == "Добрий вечір, у нас 2024"


@pytest.mark.parametrize("at", range(3))
def test_words_typed_where_there_is_no_time_reach_every_export(archive, tmp_path, at):
    made = replace(transcript("Добрий вечір."), duration_ms=600)
    archive.store(Source.from_file(saved(tmp_path, ".mp3", "a")), made)
    (version, turns), heard = archive.revisions.draft(1), made.turns[0].words
    typed = [TypedTurn("S1", "uk", [*heard[:at], "усім", *heard[at:]]), TypedTurn("S2", "uk", ["Вітаю."])]
    archive.revisions.edit(1, version, [Edit(range(min(turns), min(turns) + 1), typed)], "Оля")
    stored = check_stored(archive, 1, tmp_path, ["docx"])
    assert [word for word in stored.words if word.end_ms > word.start_ms] == list(heard)
    for name in ("txt", "html", "csv", "ttml", "textgrid", "ctm", "stm"):
        assert set(re.findall("усім|вітаю", export(stored, name).decode().lower())) == {"усім", "вітаю"}
    for name in ("srt", "vtt"):
        cues = parse_subtitles(export(stored, name).decode(), tmp_path).cues
        assert re.findall(r"\w+", " ".join(cue.text for cue in cues)) == re.findall(r"\w+", stored.text)
        assert all(cue.start_ms < cue.end_ms for cue in cues)
    for name in ("stl", "rttm", "kaldi"):
        assert export(stored, name)


@given(st.lists(st.integers(0, 5)), st.lists(st.integers(0, 5)))
def test_the_differing_runs_turn_one_transcript_into_the_other(before, after):
    turns = transcript(*"абвгде").turns
    before, after = [turns[at] for at in before], [turns[at] for at in after]
    for start, stop, first, last in reversed(differing_runs(before, after)):
        assert before[start:stop] != after[first:last]
        before[start:stop] = after[first:last]
    assert before == after

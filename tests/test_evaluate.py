import json
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import ANY

import pytest
import typer
from factories import transcripts, words
from hypothesis import given

from efir.cli.evaluate import evaluate
from efir.errors import EfirError
from efir.exports import export
from efir.exports.json import from_json
from efir.textfile import read_text
from efir.transcript import Media, Model, Omission, Provenance, Transcript, Turn

needs_metrics = pytest.mark.skipif(
    not (find_spec("pyannote") and find_spec("pyannote.metrics")), reason="needs the evaluate extra"
)


def to_json(transcript):
    return export(transcript, "json").decode()


HEARD = Transcript(
    12_000,
    (
        Turn("S1", "uk", words("Добрий вечір, в ефірі новини.", 0, 1000)),
        Turn("S2", "uk", words("П'ять областей без світла.", 6000, 1000)),
    ),
    media=Media("новини дня.mp3"),
)
TEXT = "Добрий ранок, ефірі новини!\nП’ять областей — без світла і газу.\n"
WER = {"percent": 40, "words": 10, "substitutions": 1, "deletions": 2, "insertions": 1}
RTTM = (
    "SPEAKER новини_дня 1 0.0 3.0 <NA> <NA> Олена <NA> <NA>\nSPEAKER новини_дня 1 3.0 6.5 <NA> <NA> Андрій <NA> <NA>\n"
)
DER = {"percent": 36.84, "seconds": 9.5, "missed": 1, "false_alarm": 0.5, "confusion": 2}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command on HEARD and these references."""
    monkeypatch.chdir(tmp_path)
    Path("heard.json").write_bytes(to_json(HEARD).encode())
    app = typer.Typer()
    app.command()(evaluate)

    def run(files, *options):
        for name, content in files.items():
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        typer.main.get_command(app).main(["heard.json", *files, *options], standalone_mode=False)
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in options else output

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_text_gives_the_word_error_rate(run, encoding):
    saved = TEXT.replace("\n", "\r\n").replace("облас", "об\xadлас").encode(encoding)
    assert run({"said.txt": saved}, "--json") == [{"reference": "said.txt", "wer": WER, "punctuation": ANY}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
@pytest.mark.parametrize("text", ["Так", "Її", "ЗСУ, ООН, США!", RTTM])
def test_short_and_odd_texts_are_decoded(tmp_path, text, encoding):
    (tmp_path / "text").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "text") == text


@needs_metrics
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("who.rttm", RTTM),
        ("who.rttm.txt", RTTM),
        ("WHO.RTTM", RTTM.replace(" ", "\t").replace(".", ",").replace("\n", "\r\r")),
        ("who.rttm", RTTM.replace(" <NA>\n", "\n")),
        ("who.rttm", ";; a comment\nSPKR-INFO новини_дня 1 <NA> <NA> <NA> adult_female Олена <NA>\n" + RTTM),
        ("who.rttm", RTTM.replace("новини_дня", "another_name")),
        ("who.rttm", "SPEAKER спорт 1 0 99 <NA> <NA> Олена <NA> <NA>\n" + RTTM),
    ],
)
def test_rttm_gives_the_diarization_error_rate(run, name, content):
    assert run({name: content}, "--json") == [{"reference": name, "der": DER}]


@needs_metrics
def test_the_collar_is_a_whole_width(run):
    (row,) = run({"who.rttm": RTTM}, "--json", "--collar", "1")
    assert row["der"] == {"percent": 33.33, "seconds": 7.5, "missed": 1, "false_alarm": 0, "confusion": 1.5}
    with pytest.raises(EfirError, match="no speech is left to score with a collar of 250 s"):
        run({"who.rttm": RTTM}, "--collar", "250")


@needs_metrics
def test_a_transcript_gives_both_whatever_its_speakers_are_called(run):
    renamed = replace(HEARD, turns=tuple(replace(turn, speaker=f"Гість {turn.start_ms}") for turn in HEARD.turns))
    (row,) = run({"right.json": to_json(renamed)}, "--json")
    assert (row["wer"]["percent"], row["wer"]["words"], row["der"]["percent"], row["der"]["seconds"]) == (0, 9, 0, 9)


@needs_metrics
def test_an_empty_transcript_misses_everything(run):
    Path("heard.json").write_text(to_json(Transcript(0, ())))
    text, speakers = run({"said.txt": TEXT, "who.rttm": RTTM}, "--json")
    assert (text["wer"]["deletions"], speakers["der"]["missed"], speakers["der"]["percent"]) == (10, 9.5, 100)


@needs_metrics
def test_the_table_is_the_one_in_the_manual(run):
    manual = (Path(__file__).parents[1] / "docs/evaluation.md").read_text("utf-8")
    assert f"\n{run({'said.txt': TEXT, 'who.rttm': RTTM})}```" in manual


def test_only_speakers_need_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyannote.core", None)
    assert "40.00%" in run({"said.txt": TEXT})
    with pytest.raises(EfirError, match=r"pip install '\.\[evaluate\]'"):
        run({"who.rttm": RTTM})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " ... \n", ": the reference holds no speech"),
        ("a.txt", bytes(range(256)), ": not text in UTF-8"),
        ("a.srt", "1\n00:00:00,000 --> 00:00:01,000\nТак", ": a reference must be plain text"),
        ("a.rttm", TEXT, ", line 1: expected SPEAKER"),
        ("a.rttm", RTTM.replace("Андрій", "Андрій Мельник"), ", line 2: expected 10 fields, not 11"),
        ("a.rttm", RTTM.replace("Андрій <NA>", "Андрій Мельник"), ", line 2: expected <NA> after the speaker"),
        ("a.rttm", RTTM.replace("Олена", "<NA>"), ", line 1: field 8 names no speaker"),
        ("a.rttm", RTTM.replace("6.5", "-6.5"), ", line 2: the duration '-6.5' is not a number of seconds"),
        ("a.rttm", RTTM.replace("0.0", "0:00"), ", line 1: the start '0:00' is not a number of seconds"),
        ("a.rttm", RTTM.replace("дня 1 0", "0 1 0").replace("дня", "1"), ": none of its 2 recordings is named нов"),
        ("a.json", '{\n"version": 1,,}', ", line 2: not Efir's JSON"),
        ("a.json", '{"segments": []}', ": not an Efir transcript"),
        ("a.json", '{"version": 1, "duration": 1}', ": the transcript lacks the field 'turns'"),
        ("a.json", to_json(HEARD).replace('"speaker": "S2", ', ""), ": turn 2 lacks the field 'speaker'"),
        ("a.json", to_json(HEARD).replace('"end": 7.0', '"end": null'), ": turn 2 is not valid"),
        ("a.json", to_json(HEARD).replace("вечір, в", "ранок, в"), ": turn 1 is not valid: its text and its words"),
    ],
)
def test_bad_input_is_one_line_with_its_place_and_cause(run, name, content, message):
    with pytest.raises(EfirError) as caught:
        run({name: content})
    assert str(caught.value).startswith(name + message)
    assert "\n" not in str(caught.value)


def test_a_missing_file_is_named(run):
    with pytest.raises(EfirError, match=r"^absent\.txt: No such file"):
        run({}, "absent.txt")


@given(transcripts())
def test_json_is_read_back_whole(source):
    source = replace(
        source,
        missed=(Omission("gap", 1001, 2003, "filled"),),
        media=Media("a.mxf", 2, 1, "10:00:00:00", "25", "2022-02-24T05:00:00"),
        provenance=Provenance("0.1.0", (Model("recognizer", "a/b", "c"),), {"language": None}),
    )
    assert from_json(to_json(source)) == source


def test_marks_are_scored_by_kind(run):
    (row,) = run({"said.txt": TEXT.replace("ранок,", "вечір, в")}, "--json")
    marks = row["punctuation"]
    assert marks["period"] == {"precision": 50, "recall": 50, "f1": 50, "wanted": 2}  # the last is on another word
    assert (marks["comma"]["f1"], marks["dash"]["recall"], marks["capital"]["f1"]) == (100, 0, 100)
    assert (marks["overall"]["f1"], marks["macro_f1"], marks["ser"]) == (66.67, 50, 66.67)


def test_a_wrapped_reference_gains_no_periods_and_a_bare_one_is_not_scored_for_marks(run):
    wrapped, bare = run(
        {"wrapped.txt": HEARD.text.replace("в ефірі", "в\nефірі"), "bare.txt": "добрий\nвечір\n"}, "--json"
    )
    assert wrapped["punctuation"]["overall"]["f1"] == 100
    assert "punctuation" not in bare


def test_plain_text_is_scored_too(efir, tmp_path):
    (tmp_path / "restored.txt").write_text("Так, це він. Хто прийшов.\n", "utf-8")
    (tmp_path / "said.txt").write_text("Так, це він. Хто прийшов?\n", "utf-8")
    (tmp_path / "who.rttm").write_text(RTTM, "utf-8")
    assert "overall        66.67%     66.67%   66.67%      3" in efir("evaluate", "restored.txt", "said.txt").stdout
    assert "no speakers to score" in efir("evaluate", "restored.txt", "who.rttm").stderr

"""`efir export`, `efir audio` and Kaldi's directory, with the archive behind them."""

import io
import os
import pty
import re
import subprocess
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

import kaldiio
import numpy as np
import pytest
from awkward import AWKWARD, NAME
from clients import HEARD, NEWS, refusal
from factories import sample, transcript, words
from shelves import Shelf
from typer.testing import CliRunner

from efir import ExportOptions
from efir.cli import app
from efir.data import SAMPLE
from efir.errors import EfirError
from efir.exports import FORMATS, Order, fulfil
from efir.exports.utterances import utterances
from efir.kb.source import Source
from efir.pipeline.orders import unstored_order
from efir.transcript import Omission, Transcript, Turn, Word


@pytest.fixture
def export(tmp_path):
    def run(*arguments):
        with chdir(tmp_path):
            return CliRunner().invoke(app, ["export", *arguments])

    return run


@pytest.fixture
def heard(archive, tmp_path):
    """Two recordings of the sample under awkward names, with one named voice. Only the first is reviewed."""
    for number in (1, 2):
        (path := tmp_path / f"$(touch x) {number} |.flac").write_bytes(SAMPLE.read_bytes() + bytes(number))
        archive.store(path, replace(AWKWARD, turns=(Turn("S1", "uk", words("Добрий вечір.")), AWKWARD.turns[1])))
        archive.voices.name(f"{number}:S1", NAME)
    archive.catalogue.describe(1, {"review": "reviewed"})


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def validated(folder):
    """The tables, after the checks of Kaldi's validate_data_dir.sh."""
    tables = {}
    for name in ("wav.scp", "reco2file_and_channel", "segments", "text", "utt2spk", "spk2utt"):
        lines = (folder / name).read_bytes().splitlines()
        tables[name] = dict(line.decode().split(" ", 1) for line in lines)
        assert lines == sorted(lines) and len(tables[name]) == len(lines) > 0
    assert list(tables["segments"]) == list(tables["text"]) == list(tables["utt2spk"])
    assert [(key, who) for who, keys in tables["spk2utt"].items() for key in keys.split()] == [
        *tables["utt2spk"].items()
    ]
    segments = [line.split() for line in tables["segments"].values()]
    assert all(float(start) < float(end) for _, start, end in segments)
    assert sorted({one for one, *_ in segments}) == list(tables["wav.scp"]) == list(tables["reco2file_and_channel"])
    assert all(re.fullmatch(r"[\w.-]+ A", line) for line in tables["reco2file_and_channel"].values())
    return tables


def assert_holds_the_sample(folder):
    for key, (rate, samples) in kaldiio.load_scp_sequential(str(folder / "wav.scp"), segments=str(folder / "segments")):
        start, end = (round(float(time) * 16_000) for time in validated(folder)["segments"][key].split()[1:])
        assert rate == 16_000 and np.allclose(samples / 32767, sample()[start:end], atol=1e-4)


def test_filters_choose_whole_recordings(archive, export, tmp_path):
    shelf = Shelf(archive)
    shelf.add("Перший.", channel="Один", air_time="2022-02-24")
    shelf.add(Turn("S1", "ru", words("Второй.")), channel="Один", air_time="2023-01-01", review="reviewed")
    shelf.add(Turn("S2", "uk", words("Третій.")))
    expected = {"--all": "012", "--channel=один": "01", "--since=2023": "1", "--until=2022": "0"}
    expected |= {"--language=ru": "1", "--speaker=S2": "2", "--review=unreviewed": "02"}
    for option, stems in expected.items():
        assert export(option, "-o", folder := option.strip("-")).exit_code == 0
        assert names(tmp_path / folder) == [f"{stem}.txt" for stem in stems]


def test_no_file_is_lost_to_another_and_a_failure_is_alone(archive, export, tmp_path):
    shelf = Shelf(archive)
    for text in ("Перший.", "Другий."):
        shelf.add(text, path="/media/news.mp3")
    shelf.add(Turn("S1", "uk", words("Довгий.", 13 * 3_600_000)), path="/media/long.mp3")
    (out := tmp_path / "out").mkdir()
    (out / "long.txt").write_text("mine")
    for _ in range(2):
        run = export("9", "1", "2", "3", "-f", "txt,html", "-o", "out")
        assert run.exit_code == 1 and "no recording 9" in run.stderr and "html: a page holds at most" in run.stderr
        assert "html: the page has no audio" in run.stderr
        assert {path.name: path.read_text("utf-8") for path in out.glob("*.txt")} == {
            "news.txt": "Перший.\n",
            "news (2).txt": "Другий.\n",
            "long.txt": "mine",
            "long (3).txt": "Довгий.\n",
        }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "choose recordings"),
        ("1 --all", "choose recordings"),
        ("1 2", "need --output-dir"),
        ("1 -f txt,srt", "need --output-dir"),
        ("--channel=x -o out", "no recording passes"),
        ("1 --profile=none", "unknown subtitle profile"),
        ("1 --frame-rate=25 --start-timecode=10:00:00:27", "no frame"),
    ],
)
def test_a_mistyped_export_is_refused(export, arguments, cause):
    error = export(*arguments.split()).exception
    assert isinstance(error, EfirError) and cause in str(error)


def test_options_are_checked_before_a_transcription(home):
    for command in (["transcribe", "a.mp3"], ["align", "a.mp3", "a.txt"]):
        assert "not a frame rate" in str(CliRunner().invoke(app, [*command, "--frame-rate=fast"]).exception)
    assert not home.exists()


def test_a_terminal_gets_no_binary_format():
    terminals = pty.openpty()
    command = [sys.executable, "-m", "efir", "export", "1", "-f", "docx"]
    run = subprocess.run(command, stdout=terminals[1], stderr=subprocess.PIPE, text=True)
    for terminal in terminals:
        os.close(terminal)
    assert run.returncode == 2 and "terminal" in run.stderr


def test_kaldi_takes_corrected_recordings_and_pipes_their_audio(heard, export, tmp_path, monkeypatch):
    assert "left out 1 recording" in export("--all", "-f", "kaldi", "-o", "out").stderr
    tables = validated(tmp_path / "out/kaldi")
    assert sorted(tables["text"].values()) == ["добрий вечір", "добрий вечір друзі"]
    assert re.fullmatch(r"efir audio [0-9a-f]{64} --track 1 \|", *tables["wav.scp"].values())
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    assert_holds_the_sample(tmp_path / "out/kaldi")


def test_kaldi_keeps_a_named_voice_and_an_earlier_directory(heard, export, tmp_path):
    (tmp_path / "out/kaldi").mkdir(parents=True)
    assert export("--all", "--uncorrected", "--audio", "-f", "kaldi", "-o", "out").exit_code == 0
    assert names(tmp_path / "out/kaldi") == []
    assert sorted(len(keys.split()) for keys in validated(tmp_path / "out/kaldi-2")["spk2utt"].values()) == [1, 1, 2]
    assert_holds_the_sample(tmp_path / "out/kaldi-2")


def test_kaldi_goes_on_without_a_missing_file(heard, export, tmp_path):
    next(tmp_path.glob("* 1 *")).unlink()
    assert "nothing to train on" in str(export("1", "--audio", "-f", "kaldi", "-o", "out").exception)
    assert export("1", "2", "--uncorrected", "--audio", "-f", "kaldi", "-o", "out").exit_code == 1
    assert len(validated(tmp_path / "out/kaldi")["wav.scp"]) == len(names(tmp_path / "out/kaldi/wav")) == 1


def test_what_is_not_stored_carries_its_audio(archive, tmp_path, home):
    order = unstored_order(archive, Source.from_file(SAMPLE), transcript("Добрий вечір."), ExportOptions())
    ZipFile(io.BytesIO(fulfil(order, "kaldi"))).extractall(tmp_path / "data")
    with chdir(tmp_path / "data"):
        assert_holds_the_sample(tmp_path / "data")
    assert b"<audio" in fulfil(order, "html") and not (home / "playback").exists()


def test_utterances_are_short_and_cut_at_pauses():
    said = words("раз " * 40) + words("два " * 50, 12_400)
    found = utterances(Order(Transcript(30_000, (Turn("S1", "uk", said),))))
    assert [one.span for one in found] == [(0, 12_000), (12_400, 27_400)]


def test_utterances_with_typed_digits_or_missing_words_are_left_out_and_reported():
    said = [(Word("32", 0, 900, 1, "uk", "тридцять два"),), (Word("33", 1000, 1900, 1),), words("раз два", 2000)]
    source = Transcript(3000, tuple(Turn("S1", "uk", one) for one in said), (Omission("not_in_script", 2200, 2400),))
    notes = []
    assert [one.text for one in utterances(Order(source, note=notes.append))] == ["тридцять два"]
    assert "00:00:01.000, for digits" in notes[0] and "does not cover" in notes[1]


def test_the_api_gives_every_format_as_an_attachment(api):
    api.archive.store(NEWS, HEARD)
    for name, format in FORMATS.items():
        answer = api.get("/recordings/1/export", params={"format": name})
        assert answer.headers["content-type"].startswith(format.media_type) and answer.content
        assert unquote(answer.headers["content-disposition"]).startswith(f"attachment; filename*=UTF-8''новини.{name}")
        assert answer.headers["content-security-policy"].startswith("sandbox;")
    assert "has no audio" in unquote(api.get("/recordings/1/export?format=html").headers["x-efir-notes"])
    assert api.get("/recordings/1/export?timecodes=true&start_timecode=10:00:00:00").text.startswith("[10:00:00:00] ")


def test_the_api_reads_no_profile_file(api, tmp_path):
    api.archive.store(NEWS, HEARD)
    (tmp_path / "house.toml").write_text("line_length = 30")
    with chdir(tmp_path):
        assert "choose from default" in refusal(api.get("/recordings/1/export?format=srt&profile=house.toml"), 400)

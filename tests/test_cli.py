"""The command, run as users run it."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from factories import SAMPLE_WORDS, spoken_words
from media_files import Track, silence, write

from efir.cli.bars import describe
from efir.data import SAMPLE
from efir.progress import Progress


def test_the_sample_is_written_and_stored_without_the_network(efir, cli, tmp_path, parakeet, closed_hub):
    efir("transcribe", "--sample")
    run = efir("transcribe", "--sample", HF_ENDPOINT=closed_hub[0], HF_HUB_CACHE=str(tmp_path / "empty"))
    assert (run.returncode, run.stdout, closed_hub[1]) == (0, "", [])
    turns = json.loads((tmp_path / "sample.json").read_bytes())["turns"]
    assert [word["spoken"] for turn in turns for word in turn["words"]] == SAMPLE_WORDS
    (recording,) = json.loads(cli("status", "--json").stdout)
    assert (recording["path"], recording["state"], recording["error"]) == (str(SAMPLE.resolve()), "done", None)
    for name in ("json", "txt", "srt"):
        exported = efir("export", str(recording["id"]), "--format", name, PYTHONIOENCODING="cp1252").stdout
        assert exported == (tmp_path / f"sample.{name}").read_text("utf-8")


def test_a_speaker_is_named_merged_and_forgotten(efir, cli, tmp_path, archive, transcriber):
    archive.store(SAMPLE, transcriber.transcribe(SAMPLE))
    assert efir("speakers", "name", "1:S1", "Наталя").returncode == 0
    assert [line.split()[::3] for line in cli("speakers").stdout.splitlines()[1:]] == [["1:S1", "Наталя"], ["1:S2"]]
    efir("transcribe", "--sample", "--diarizer=efir")
    assert (tmp_path / "sample.txt").read_text("utf-8").startswith("Наталя: Добрий")
    cli("speakers", "merge", "1:S2", "1:S1")
    cli("speakers", "forget", "Наталя")
    assert [(one["label"], one["name"]) for one in json.loads(cli("speakers", "--json").stdout)] == [("S1", None)]


def test_each_bad_file_gets_one_line_and_the_rest_are_done(efir, tmp_path):
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "notes.wav").write_text("Це не звук.\n" * 50, "utf-8")
    write(tmp_path / "mute.mp4", video=1)
    write(tmp_path / "новини.wav", Track(silence(1)))
    shutil.copy(SAMPLE, tmp_path / "новини.flac")
    bad = {"no\nsuch.mp3": "no such file", "empty.mp3": "empty", "notes.wav": "not", "mute.mp4": "no audio track"}
    run = efir("transcribe", *bad, "новини.flac", "новини.wav", "--format", "TXT, srt", "--output-dir", "вихід/1")
    assert run.returncode == 1
    lines = [line for line in run.stderr.splitlines() if "CAM++" not in line]
    assert len(lines) == 6
    for line, (name, cause) in zip(lines, bad.items(), strict=False):
        assert cause in line.removeprefix(prefix := f"efir: {name}: ".replace("\n", r"\n"))
        assert line.startswith(prefix)
    assert spoken_words(tmp_path / "вихід/1/новини.txt") == SAMPLE_WORDS
    assert (tmp_path / "вихід/1/новини (2).txt").read_text("utf-8") == ""


def test_a_hub_that_refuses_gives_one_line_and_learns_nothing(efir, tmp_path, closed_hub):
    empty = str(tmp_path / "empty")
    run = efir(
        "transcribe", "--sample", HF_ENDPOINT=closed_hub[0], HF_HUB_CACHE=empty, EFIR_CACHE=empty, HF_TOKEN="secret"
    )
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1
    assert "sample.flac: cannot download nvidia/parakeet-tdt-0.6b-v3" in line
    assert closed_hub[1]
    assert not any(word in request for request in closed_hub[1] for word in ("secret", "torch", "agent/"))


@pytest.mark.skipif(os.name == "nt", reason="needs a name that is not Unicode")
def test_a_file_named_in_cp1251(efir, cli, tmp_path):
    name = os.fsdecode("новини".encode("cp1251"))
    write(tmp_path / f"{name}.wav", Track(silence(1)))
    assert efir("transcribe", f"{name}.wav").returncode == 0
    assert json.loads((tmp_path / f"{name}.json").read_bytes())["turns"] == []
    assert json.loads(cli("status", "--json").stdout)[0]["path"] == str(tmp_path / f"{name}.wav")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["transcribe"], "give a file"),
        (["transcribe", "--sample", "--format", "doc"], "unknown format 'doc'"),
        (["transcribe", "--sample", "--output-dir", f"{SAMPLE}/out"], "cannot create the output folder"),
        (["transcribe", "--sample", "--track", "2"], "no track 2"),
        (["export", "7"], "no recording 7"),
    ],
)
def test_mistakes_are_named(efir, arguments, message):
    run = efir(*arguments)
    assert run.returncode
    assert message in run.stderr
    assert "Traceback" not in run.stderr


def test_help_imports_no_large_library(efir):
    imported = {
        line.rpartition("|")[2].strip() for line in efir("--help", PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & {"numpy", "av", "onnxruntime", "sqlalchemy"}


def test_telemetry_is_off_before_any_library_loads():
    script = """import os, efir.models.session, huggingface_hub.constants as hub
print(hub.HF_HUB_DISABLE_TELEMETRY, os.environ["ORT_DISABLE_TELEMETRY"])"""
    clean = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    assert subprocess.check_output([sys.executable, "-c", script], env=clean, text=True).split() == ["True", "1"]


def test_progress_gives_speed_and_time_left():
    assert describe(Progress("a.mp3", 600_000, 3_600_000, "ms"), 10) == "17%, 60.0x real time, 00:00:50 left"
    assert describe(Progress("a.ts", 600_000, None, "ms"), 10) == "00:10:00, 60.0x real time"

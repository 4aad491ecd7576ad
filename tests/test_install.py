"""Efir installed outside the checkout, with only its base dependencies."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from factories import SAMPLE_WORDS, spoken_words

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="installs from the network; set CI=1 to run it")


def test_a_wheel_and_a_git_url_both_transcribe(tmp_path):
    def run(*command, **variables):
        subprocess.run(command, cwd=tmp_path, check=True, env=os.environ | variables)

    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = [programs / "python", "-m", "pip", "--quiet"]
    run(sys.executable, "-m", "venv", "venv")
    run(*pip, "wheel", "--no-deps", ROOT)
    (wheel,) = tmp_path.glob("efir-*.whl")
    run(*pip, "install", "--only-binary", ":all:", "--no-compile", wheel)  # so no compiler is needed
    assert not list(tmp_path.glob("venv/**/site-packages/torch"))
    # No ffmpeg on the path, and the model is converted with the base dependencies alone.
    run(
        programs / "efir",
        "transcribe",
        "--sample",
        "-o",
        "wheel",
        "--diarizer=efir",
        PATH=str(programs),
        EFIR_CACHE=str(tmp_path / "cache"),
    )
    run(*pip, "install", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    run(programs / "efir", "transcribe", "--sample", "-o", "git")
    for folder in ("wheel", "git"):
        assert spoken_words(tmp_path / folder / "sample.txt") == SAMPLE_WORDS

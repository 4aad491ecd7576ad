"""Sentences of the text sets, said by RHVoice: the read sets have hardly a name or a rare word."""

import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from efir.audio import Samples
from training.corpus import documents, read_audio

VOICES = {"uk": ["natalia", "anatol", "marianna", "volodymyr"], "ru": ["aleksandr", "anna", "artemiy", "irina"]}
FOREIGN = {"uk": r"[\dA-Za-zыэъё]", "ru": r"[\dA-Za-z]"}  # what a voice would not read as it is written


def synthesised(data: Path, source: str, split: str, words: int) -> Iterator[tuple[str, Samples]]:
    """Sentences in a fixed random order, up to so many words in all."""
    voices, foreign = VOICES[source[:2]], FOREIGN[source[:2]]
    lines = [line for text in documents(data, source, split) for line in text.split("\n")]
    sentences = [one for line in lines for one in re.split(r"(?<=[.?!]) (?=[А-ЯІЇЄ])", line)]
    sentences = [one for one in sentences if 8 <= len(one.split()) <= 40 and not re.search(foreign, one)]
    random.Random(0).shuffle(sentences)
    for index, total in enumerate(accumulate(len(one.split()) for one in sentences)):
        if total <= words:
            yield sentences[index], _said(sentences[index], voices[index % len(voices)])


def _said(text: str, voice: str) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "said.wav")
        subprocess.run(["RHVoice-test", "-p", voice, "-r", "115", "-o", path], input=text.encode(), check=True)
        return read_audio(path)

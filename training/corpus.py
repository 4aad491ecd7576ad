"""Reads the data folder that docs/training.md describes."""

import json
import lzma
import wave
from pathlib import Path
from typing import Any

import numpy as np

from efir.audio import SAMPLE_RATE, Samples
from efir.pipeline.media import MediaReader
from efir.pipeline.speech import Silero


def documents(data: Path, source: str, split: str) -> list[str]:
    with lzma.open(data / "text" / f"{source}.{split}.jsonl.xz", "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def clips(data: Path, name: str) -> list[dict[str, Any]]:
    """A set's entries, with `audio` as a full path."""
    entries = map(json.loads, (data / "audio" / f"{name}.jsonl").read_text("utf-8").splitlines())
    return [entry | {"audio": data / "audio" / entry["audio"]} for entry in entries]


_detector = Silero()


def read_audio(path: Path) -> Samples:
    with MediaReader(path, _detector) as reader:
        return np.concatenate(list(reader.blocks()))


def write_audio(samples: Samples, path: Path) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples / max(np.abs(samples).max(), 1) * 32767).astype("<i2").tobytes())
    return path

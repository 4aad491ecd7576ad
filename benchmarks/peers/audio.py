"""MP3s of a given length with their words, joined from the Ukrainian test sets."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import av
import numpy as np

from efir.audio import SAMPLE_RATE
from training.augmentation import at_level
from training.corpus import clips, read_audio

SETS = ("uk-news", "uk-dialogues", "uk-commonvoice")  # 15 minutes in all
SLACK = 0.03  # of the length


def _shuffled(data: Path) -> Iterator[dict[str, Any]]:
    every = [clip for name in SETS for clip in clips(data, name)]
    for seed in count():
        yield from Random(seed).sample(every, len(every))


def write_recording(data: Path, seconds: int, path: Path) -> tuple[float, str]:
    """Whole clips that fit, at one level. Gives the length reached, and the text."""
    parts, texts, length_s = [], [], 0.0
    for clip in _shuffled(data):
        if length_s + clip["seconds"] <= seconds * (1 + SLACK) + 2:
            parts.append(at_level(read_audio(clip["audio"]), 0.05))
            texts.append(clip["text"])
            if (length_s := length_s + len(parts[-1]) / SAMPLE_RATE) >= seconds * (1 - SLACK / 10) - 1:
                break
    with av.open(path, "w") as file:
        stream = file.add_stream("libmp3lame", 44_100, layout="mono", bit_rate=96_000)
        for part in parts:
            frame = av.AudioFrame.from_ndarray(np.clip(part, -1, 1)[None], format="fltp", layout="mono")
            frame.sample_rate = SAMPLE_RATE
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return length_s, "\n".join(texts)

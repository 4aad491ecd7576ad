"""Runs the encoder's lower half over augmented chunks of mixed speakers, and keeps its outputs in WORK."""

import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import signal

from efir.audio import SAMPLE_RATE, Samples
from efir.diarization.head import LAYERS_USED
from efir.recognizer.parakeet import Parakeet
from efir.recognizer.parakeet.layout import FRAME_MS
from efir.streams import Streams, usable_cores
from training.augmentation import Augmenter
from training.voices.speakers import speakers

FRAME_SAMPLES = FRAME_MS * SAMPLE_RATE // 1000  # of the encoder
SPEEDS = [1, 0.9, 1.1]  # a voice at another speed counts as another speaker
HOURS = {"held_out": 1, "train": 20}


class Example(NamedTuple):
    layers: np.ndarray  # float16 [frames, layers, 1024]
    log_mel: np.ndarray  # float16 [8 x frames, 128]
    pieces: list[tuple[int, int, int]]  # first frame, stop and speaker


def chunks(voices: list[Samples], augment: Augmenter, random: np.random.Generator) -> Iterator[tuple[Samples, list]]:
    """One to five speakers take turns. They share a room and a line, or each turn has its own."""
    chances = np.sqrt([len(voice) for voice in voices])
    while True:
        cast = random.choice(len(voices), random.choice([1, 2, 2, 3, 5]), p=chances / chances.sum())
        is_shared, wanted = random.random() < 0.25, random.uniform(3, 14) if len(cast) == 1 else random.uniform(12, 22)
        parts, pieces, frame = [], [], 0
        while frame * FRAME_SAMPLES < wanted * SAMPLE_RATE:
            voice = voices[speaker := cast[len(pieces) % len(cast)]]
            frames = min(random.integers(8, 70), len(voice) // FRAME_SAMPLES)
            start = random.integers(len(voice) - frames * FRAME_SAMPLES + 1)
            pause = random.integers(6)
            part = np.pad(voice[start : start + frames * FRAME_SAMPLES], (0, pause * FRAME_SAMPLES))
            part = part + random.normal(0, 10 ** random.uniform(-4.5, -3.2), len(part)).astype(np.float32)
            parts.append(part if is_shared or random.random() < 0.15 else augment(part))
            pieces.append((frame, frame + frames, speaker))
            frame += frames + pause
        yield augment(np.concatenate(parts)) if is_shared else np.concatenate(parts), pieces


def main(data: Path, work: Path) -> None:
    random = np.random.default_rng(0)
    recognizer, augment = Parakeet(), Augmenter(data, random)
    train, held_out = speakers(data)

    def example(chunk: tuple[Samples, list]) -> Example:
        log_mel, layers = recognizer.preprocess(chunk[0])
        return Example(np.stack(layers[-LAYERS_USED:], axis=1, dtype=np.float16), log_mel.astype(np.float16), chunk[1])

    work.mkdir(parents=True, exist_ok=True)
    train = [signal.resample_poly(voice, 10, round(10 * speed)) for speed in SPEEDS for voice in train]
    for name, voices in {"held_out": held_out, "train": train}.items():
        with (work / f"{name}.pickle").open("wb") as file:
            frames = 0
            for made in Streams(usable_cores()).map(example, chunks(voices, augment, random)):
                pickle.dump(tuple(made), file)
                if (frames := frames + len(made.layers)) * FRAME_SAMPLES > HOURS[name] * 3600 * SAMPLE_RATE:
                    break


def load(work: Path, name: str) -> Iterator[Example]:
    with (work / f"{name}.pickle").open("rb") as file:
        while file.peek(1):
            yield Example(*pickle.load(file))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""The training speakers, and those held out for calibration."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from efir.audio import Samples
from efir.pipeline.speech import FRAME_SAMPLES, Silero
from training.augmentation import at_level
from training.corpus import clips, read_audio

SETS = ("librispeech-train", "ru-voices", "en-voices")
HELD_OUT_EVERY = 8


def speakers(data: Path) -> tuple[list[Samples], list[Samples]]:
    """Each speaker's speech, end to end, for training and for calibration."""
    detector, parts = Silero(), defaultdict(list)
    for clip in (clip for name in SETS for clip in clips(data, name)):
        samples = read_audio(clip["audio"])
        if len(speech := np.flatnonzero(detector(samples) > 0.5)):
            trimmed = samples[max(speech[0] - 4, 0) * FRAME_SAMPLES : (speech[-1] + 4) * FRAME_SAMPLES]
            parts[clip["speaker"]].append(at_level(trimmed, 0.05))
    voices = [np.concatenate(parts[name]) for name in sorted(parts)]
    return [voice for index, voice in enumerate(voices) if index % HELD_OUT_EVERY], voices[::HELD_OUT_EVERY]

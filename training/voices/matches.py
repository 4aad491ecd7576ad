"""Measures how often a voice is matched across recordings and channels, rightly and wrongly. It fits nothing.

With a folder of CAM++ after DATA, it measures that embedder.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from efir.audio import SAMPLE_RATE, Samples
from efir.diarization.clustering import voiceprint
from efir.diarization.protocol import Heard
from efir.kb.matching import PROOF_MS
from efir.likeness import likeness
from efir.pipeline.chunks import cut_chunks
from efir.pipeline.speech import Silero
from efir.pipeline.stages import Loader
from efir.progress import ignore_progress
from efir.settings import Settings
from efir.streams import Streams, usable_cores
from training.augmentation import Augmenter, at_level
from training.corpus import clips, read_audio

SETS = ("librispeech-test", "uk-commonvoice", "ru-commonvoice")
RECORDING_S, RECORDINGS_EACH = 1.4 * PROOF_MS / 1000, 3


def recordings(data: Path) -> Iterator[tuple[str, Samples]]:
    """Each speaker's clips, joined into recordings that share no audio."""
    pending, made = defaultdict(list), defaultdict(int)
    for clip in (clip for name in SETS for clip in clips(data, name)):
        pending[speaker := clip["speaker"]].append(at_level(read_audio(clip["audio"]), 0.05))
        if sum(map(len, pending[speaker])) >= RECORDING_S * SAMPLE_RATE and made[speaker] < RECORDINGS_EACH:
            made[speaker] += 1
            yield speaker, np.concatenate(pending.pop(speaker))


def main(data: Path, campplus: str | None = None) -> None:
    settings = Settings(diarizer="campplus", diarizer_model=campplus) if campplus else Settings(diarizer="efir")
    stages = Loader(replace(settings, punctuator="none"), 1).stages(ignore_progress)
    recognizer, diarizer = stages.recognizer, stages.diarizer
    augment, detector, calibration = Augmenter(data, np.random.default_rng(0)), Silero(), diarizer.calibration
    channels = {
        "clean": lambda samples: samples,
        "telephone": lambda samples: augment.coded(augment.telephoned(samples)),
        "room": lambda samples: augment.over("noise", augment.reverberant(samples), 15),
        "music": lambda samples: augment.over("music", samples, 10),
    }

    def print_of(samples: Samples) -> np.ndarray:
        heard = (
            Heard(chunk.samples, chunk.speech, lambda chunk=chunk: recognizer.preprocess(chunk.samples))
            for chunk in cut_chunks([samples], detector)
        )
        return voiceprint([segment for chunk in heard for segment in diarizer(chunk)], calibration)

    people, sounds = zip(*recordings(data), strict=True)
    streams, same = Streams(usable_cores()), np.equal.outer(people, people)
    prints = {name: np.array(list(streams.map(print_of, map(channel, sounds)))) for name, channel in channels.items()}
    print(f"{len(set(people))} people, {len(people)} recordings\n")
    print("| Channels | Same person: named | At least suggested | Others: named | At least suggested | Highest |")
    print("|---|---|---|---|---|---|")
    for first, second in [*(("clean", name) for name in channels), ("telephone", "telephone")]:
        scores = likeness(prints[first], prints[second])
        right, wrong = scores[same & ~np.eye(len(same), dtype=bool)], scores[~same]
        limits = calibration.same_person, calibration.same_speaker
        shares = [f"{(found >= limit).mean():.1%}" for found in (right, wrong) for limit in limits]
        print(f"| {first}, {second} | {' | '.join(shares)} | {wrong.max():.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])

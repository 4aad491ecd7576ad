"""Prints the constants of a diarizer, fitted on programmes spliced from the held-out speakers.

With a folder of CAM++ after DATA, it fits that embedder's.
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage, optimize

from efir.audio import SAMPLE_RATE, Samples
from efir.diarization.campplus import CamPlusPlus
from efir.diarization.campplus_diarizer import CamPlusPlusDiarizer
from efir.diarization.clustering import cluster, voiceprint
from efir.diarization.head import VoiceHead, unit
from efir.diarization.protocol import Calibration, Diarizer, Heard, Segment
from efir.likeness import likeness
from efir.pipeline.chunks import cut_chunks
from efir.pipeline.speech import FRAME_MS, FRAME_SAMPLES, Silero
from efir.progress import ignore_progress
from efir.recognizer.parakeet import Parakeet
from efir.streams import Streams, usable_cores
from training.augmentation import Augmenter, at_level
from training.voices.speakers import speakers

PROGRAMMES = 90


class Labelled(NamedTuple):
    chunk: Heard
    truth: np.ndarray  # the speaker of each of the detector's frames, or -1


def phrases(voice: Samples, random: np.random.Generator) -> Iterator[Samples]:
    """The voice cut at its quietest moments into turns of half a second to several."""
    while len(voice) > 1.5 * SAMPLE_RATE:
        first = int(min(random.choice([0.5, 1.5, 3, 5]) * SAMPLE_RATE, len(voice) - 1.5 * SAMPLE_RATE + 8000))
        cut = first + int(ndimage.uniform_filter1d(voice**2, 1600)[first : first + 12_000].argmin())
        yield voice[:cut]
        voice = voice[cut:]


def programme(voices: list[Samples], augment: Augmenter, random: np.random.Generator) -> tuple[Samples, np.ndarray]:
    """Each speaker keeps a microphone, or all share one, or every turn is recorded anew."""
    setting, turns = random.choice(["own", "shared", "anew"]), []
    for speaker in random.choice(len(voices), random.choice([1, 2, 2, 3, 5, 8]), replace=False):
        voice = augment(voices[speaker], least_snr_db=15) if setting == "own" else voices[speaker]
        turns += [(speaker, phrase) for phrase in phrases(voice, random)]
    parts, truth = [], []
    for speaker, phrase in (turns[index] for index in random.permutation(len(turns))):
        part = np.pad(at_level(phrase, 0.05 * 10 ** random.uniform(-0.2, 0.2)), (0, random.integers(800, 6400)))
        parts.append(
            augment(part) if setting == "anew" else augment.over("music", part, 12) if random.random() < 0.2 else part
        )
        truth.append(np.where(np.arange(len(part)) < len(phrase), speaker, -1))
    samples = np.concatenate(parts) + random.normal(0, 3e-4, sum(map(len, parts))).astype(np.float32)
    return augment(samples) if setting == "shared" else samples, np.concatenate(truth)[::FRAME_SAMPLES]


def programmes(data: Path) -> list[list[Labelled]]:
    random, detector, recognizer = np.random.default_rng(1), Silero(), Parakeet()
    voices, augment = speakers(data)[1], Augmenter(data, random)

    def heard(made: tuple[Samples, np.ndarray]) -> list[Labelled]:
        chunks = []
        for chunk in cut_chunks([made[0]], detector):
            lower = recognizer.preprocess(chunk.samples)
            truth = np.where(chunk.speech > 0.5, made[1][chunk.start_ms // FRAME_MS :][: len(chunk.speech)], -1)
            chunks.append(Labelled(Heard(chunk.samples, chunk.speech, lambda lower=lower: lower), truth))
        return chunks

    return list(Streams(usable_cores()).map(heard, (programme(voices, augment, random) for _ in range(PROGRAMMES))))


def segmented(diarizer: Diarizer, chunks: list[Labelled]) -> tuple[list[Segment], np.ndarray]:
    """The segments with speech, and each one's frames of each true speaker."""
    found = [
        (
            segment,
            np.bincount(truth[segment.span.start_ms // FRAME_MS : segment.span.end_ms // FRAME_MS] + 1, minlength=99)[
                1:
            ],
        )
        for chunk, truth in chunks
        for segment in diarizer(chunk)
    ]
    found = [(segment, counts) for segment, counts in found if counts.sum() >= 6]
    return [segment for segment, _ in found], np.array([counts for _, counts in found])


def error(results: list[tuple[list[Segment], np.ndarray]], calibration: Calibration) -> float:
    """The share of speech given to the wrong speaker, as a mean over programmes."""
    shares = []
    for segments, counts in results:
        labels = cluster(segments, calibration)
        table = np.eye(max(labels) + 1)[labels].T @ counts
        shares.append(1 - table[optimize.linear_sum_assignment(-table)].sum() / table.sum())
    return float(np.mean(shares))


def half_reliable_ms(results: list[tuple[list[Segment], np.ndarray]]) -> float:
    pairs = [
        (first.speech_ms, second.speech_ms, unit(first.embedding) @ unit(second.embedding))
        for segments, counts in results
        for (first, who), (second, other) in product(zip(segments, counts.argmax(axis=1), strict=True), repeat=2)
        if who == other and first is not second
    ]
    first_ms, second_ms, cosines = np.array(pairs).T

    def expected(_: object, top: float, half_ms: float) -> np.ndarray:
        return top * np.sqrt(first_ms / (first_ms + half_ms) * second_ms / (second_ms + half_ms))

    return round(optimize.curve_fit(expected, first_ms, cosines, [1, 500], bounds=([0, 0], [1, 10_000]))[0][1], -1)


def report(name: str, diarizer: Diarizer, made: list[list[Labelled]]) -> None:
    results = list(Streams(usable_cores()).map(lambda chunks: segmented(diarizer, chunks), filter(None, made)))
    half_ms = half_reliable_ms(results)
    errors = [f"{at:.2f}: {error(results, Calibration(half_ms, at, None)):.1%}" for at in np.arange(0.45, 0.85, 0.05)]
    mixed = 1 - sum(counts.max(axis=1).sum() for _, counts in results) / sum(counts.sum() for _, counts in results)
    print(f"{name}: {sum(len(found) for found, _ in results)} segments, {mixed:.1%} mixed, half_reliable_ms {half_ms}")
    print("  error by same_speaker:", ", ".join(errors))
    prints = [
        (
            who,
            voiceprint(
                [s for s, own in zip(segments, counts.argmax(axis=1), strict=True) if own == who],
                Calibration(half_ms, 0, None),
            ),
        )
        for segments, counts in results
        for who in np.flatnonzero(counts.sum(axis=0) * FRAME_MS >= 6_000)
        if who in counts.argmax(axis=1)
    ]
    people, vectors = map(np.array, zip(*prints, strict=True))
    others = likeness(vectors, vectors)[people[:, None] != people]
    print(
        f"  other people across programmes: 99.9% under {np.quantile(others, 0.999):.2f}, all under {others.max():.2f}"
    )


def main(data: Path, campplus: Path | None = None) -> None:
    made = programmes(data)
    if campplus:
        report("CAM++", CamPlusPlusDiarizer(CamPlusPlus(campplus, ignore_progress)), made)
    else:
        for costs in [(0.7, 2), (1, 3), (1.5, 5)]:
            report(f"costs {costs}", VoiceHead(costs), made)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

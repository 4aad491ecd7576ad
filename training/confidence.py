"""Fits efir/data/confidence.json: a logistic regression from the decoder's doubts to a word's confidence."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import optimize, special

from efir.audio import Samples
from efir.data import FOLDER
from efir.folding import aligned, folded_words
from efir.pipeline.chunks import cut_chunks
from efir.pipeline.speech import Silero
from efir.postprocessor.spelling import repaired
from efir.recognizer.parakeet import Parakeet
from efir.recognizer.parakeet.words import evidence
from efir.streams import Streams, usable_cores
from training.augmentation import Augmenter
from training.corpus import clips, read_audio

# Copies of each set: the first as it is, the others degraded, since clean read speech has too few errors to learn from.
COPIES = {"uk-lessons": 4, "ru-voices": 2, "en-voices": 1}
FOLDS = 5


def labelled(
    recognizer: Parakeet, detector: Silero, clip: dict, samples: Samples
) -> Iterator[tuple[list[float], bool]]:
    turns = [
        recognizer.encode(recognizer.preprocess(chunk.samples), [chunk.span])
        for chunk in cut_chunks([samples], detector)
    ]
    heard = [
        (part, signs)
        for spellings in recognizer.spell(turns)
        for word, signs in zip(spellings, evidence(spellings), strict=True)
        for part in folded_words(repaired(word.text, clip["language"]))
    ]
    reference = folded_words(f"{clip.get('title', '')} {clip['text']}")
    pairs = list(aligned(reference, [part for part, _ in heard]))
    # A number spelled another way is no error, so the words around any digits are left out.
    words = [("" if said is None else reference[said], "" if at is None else heard[at][0]) for said, at in pairs]
    for index, (_, at) in enumerate(pairs):
        near = "".join(said + written for said, written in words[max(index - 3, 0) : index + 4])
        if at is not None and not any(map(str.isdigit, near)):
            yield heard[at][1], words[index][0] == words[index][1]


def fit(signs: np.ndarray, right: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, np.where(right, -1, 1) * (signs @ weights)).sum() + weights[1:] @ weights[1:]

    return optimize.minimize(loss, np.zeros(signs.shape[1])).x


def main(data: Path) -> None:
    recognizer, detector, augment = Parakeet(), Silero(), Augmenter(data, np.random.default_rng(0))
    originals = [(clip, copies) for name, copies in COPIES.items() for clip in clips(data, name)]
    jobs = (
        (index, clip, augment(samples, least_snr_db=0) if copy else samples)
        for index, (clip, copies) in enumerate(originals)
        for samples in [read_audio(clip["audio"])]
        for copy in range(copies)
    )
    results = Streams(usable_cores()).map(
        lambda job: [(job[0] % FOLDS, *row) for row in labelled(recognizer, detector, *job[1:])], jobs
    )
    folds, signs, right = map(np.array, zip(*(row for rows in results for row in rows), strict=True))
    (FOLDER / "confidence.json").write_text(json.dumps({"weights": fit(signs, right).round(4).tolist()}) + "\n")

    held_out = np.zeros(len(right))
    for fold in range(FOLDS):
        held_out[folds == fold] = special.expit(signs[folds == fold] @ fit(signs[folds != fold], right[folds != fold]))
    print(f"{len(right)} words, {right.mean():.1%} right. Cross-validated by clip:")
    for low, high in [(0, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1)]:
        inside = (low < held_out) & (held_out <= high)
        confidence, accuracy = held_out[inside].mean(), right[inside].mean()
        print(f"{low}-{high}: {inside.sum()} words, confidence {confidence:.3f}, right {accuracy:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

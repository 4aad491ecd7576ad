"""Fits efir/data/confidence.json: a logistic regression from the decoder's doubts to a word's confidence."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import optimize, special

from efir.audio import Samples
from efir.data import FOLDER
from efir.folding import aligned, folded_words
from efir.knowledge import Knowledge
from efir.knowledge.guide import Guide
from efir.pipeline.chunks import cut_chunks
from efir.pipeline.speech import Silero
from efir.postprocessor.language import word_languages
from efir.postprocessor.spelling import repaired
from efir.recognizer.parakeet import Parakeet
from efir.recognizer.parakeet.recognizer import Upper
from efir.recognizer.parakeet.words import evidence
from efir.streams import Streams, usable_cores
from training.augmentation import Augmenter
from training.corpus import clips, read_audio

# Copies of each set: the first as it is, the others degraded, since clean read speech has too few errors to learn from.
COPIES = {"uk-lessons": 4, "ru-voices": 2, "en-voices": 1}
FOLDS = 5


def labelled(recognizer: Parakeet, turns: list[Upper], clip: dict) -> Iterator[tuple[list[float], bool]]:
    drafts = recognizer.drafts(turns)
    heard = [
        (part, signs)
        for spellings in (recognizer.rescorer(drafts) if recognizer.rescorer else [draft.words for draft in drafts])
        for word, signs in zip(spellings, evidence(spellings), strict=True)
        for part in folded_words(repaired(word.text, clip["language"]))
    ]
    reference = folded_words(clip["text"])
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

    def encode(job: tuple[int, dict, Samples]) -> tuple[int, dict, list[Upper]]:
        chunks = cut_chunks([job[2]], detector)
        return *job[:2], [recognizer.encode(recognizer.preprocess(chunk.samples), [chunk.span]) for chunk in chunks]

    encoded, weights = list(Streams(usable_cores()).map(encode, jobs)), {}
    guide = Guide(Knowledge(), partial(word_languages, expected=None))
    for search, decoder in {"beam": recognizer.guided(guide), "greedy": recognizer}.items():
        rows = [(index % FOLDS, *row) for index, clip, turns in encoded for row in labelled(decoder, turns, clip)]
        folds, signs, right = map(np.array, zip(*rows, strict=True))
        weights[search] = fit(signs, right).round(4).tolist()
        report(search, folds, signs, right)
    (FOLDER / "confidence.json").write_text(json.dumps(weights) + "\n")


def report(search: str, folds: np.ndarray, signs: np.ndarray, right: np.ndarray) -> None:
    held_out = np.zeros(len(right))
    for fold in range(FOLDS):
        held_out[folds == fold] = special.expit(signs[folds == fold] @ fit(signs[folds != fold], right[folds != fold]))
    print(f"{search}: {len(right)} words, {right.mean():.1%} right. Cross-validated by clip:")
    for low, high in [(0, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1)]:
        inside = (low < held_out) & (held_out <= high)
        confidence, accuracy = held_out[inside].mean(), right[inside].mean()
        print(f"{low}-{high}: {inside.sum()} words, confidence {confidence:.3f}, right {accuracy:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

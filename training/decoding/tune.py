"""Fits the weights of the search, and measures it on the dev sets: python -m training.decoding.tune DATA WORK

It prints the constants for efir/knowledge/scoring.py and efir/recognizer/parakeet/rescoring.py.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import optimize, special

from efir.folding import folded_words
from efir.knowledge import Knowledge
from efir.knowledge.guide import Guide
from efir.knowledge.ngrams import ORDER
from efir.knowledge.scoring import WEIGHTS, Signs
from efir.postprocessor.language import word_languages
from efir.postprocessor.turns import postprocess
from efir.recognizer.parakeet import Parakeet
from efir.recognizer.parakeet.rescoring import BEST_KEPT
from efir.transcript import Turn
from training.decoding.speech import Clip, encoded_clips

LETTER_COST = 0.15  # of a word's. By words alone, dropping an unknown name would be as good as nearly spelling it
SMOOTHING = 0.7
ROUNDS = 2
LANGUAGES = partial(word_languages, expected=None)


def heard_words(recognizer: Parakeet, clips: list[Clip], guide: Guide | None) -> list[list[str]]:
    decoded = iter(
        (recognizer.guided(guide) if guide else recognizer).decode([c for clip in clips for c in clip.chunks])
    )
    lexicon = (guide or Guide(Knowledge(), LANGUAGES)).lexicon
    stretches = (
        [Turn("S1", clip.group[:2], tuple(words)) for _ in clip.chunks if (words := next(decoded))] for clip in clips
    )
    return [folded_words(" ".join(turn.text for turn in postprocess(own, lexicon=lexicon))) for own in stretches]


def error_rates(clips: list[Clip], heard: list[list[str]]) -> str:
    errors, words = Counter[str](), Counter[str]()
    for clip, found in zip(clips, heard, strict=True):
        for group in (clip.group, "all"):
            errors[group] += Levenshtein.distance(clip.words, found)
            words[group] += len(clip.words)
    return "; ".join(f"{group} {100 * errors[group] / words[group]:.2f}" for group in sorted(words))


def best_lists(recognizer: Parakeet, clips: list[Clip], weights: Signs) -> Iterator[list[list[float]]]:
    """For each Ukrainian stretch, a row for each candidate: its cost, what the recognizer gave it, and its signs."""
    rescorer, pieces = recognizer.guided(Guide(Knowledge(), LANGUAGES, weights)).rescorer, recognizer.decoder.pieces
    for clip in clips:
        drafts = recognizer.drafts(clip.chunks)
        paths = [draft.path for draft in drafts]
        for index, stretches in enumerate(rescorer.searched(drafts)):
            earlier, path, later = sum(paths[:index], []), paths[index], sum(paths[index + 1 :], [])  # noqa: RUF017
            for stretch in stretches:
                fusion, rows = stretch.search.fusion, []
                if not fusion.scorer or fusion.scorer.language != "uk":
                    continue
                for one in rescorer.ranked(stretch, path[stretch.first : stretch.stop]):
                    steps = [*earlier, *path[: stretch.first], *one.steps, *path[stretch.stop :], *later]
                    found = folded_words("".join(pieces[step.piece] for step in steps).replace("▁", " "))
                    letters = Levenshtein.distance("".join(folded_words(clip.text)), "".join(found))
                    signs = [
                        fusion.scorer.signs(word, one.words[max(at + 1 - ORDER, 0) : at])
                        for at, word in enumerate(one.words)
                        if word not in fusion.foreign
                    ]
                    cost = Levenshtein.distance(folded_words(clip.text), found) + LETTER_COST * letters
                    rows.append([cost, one.heard, *np.sum([Signs(), *signs], axis=0)])
                yield rows


def fit(lists: list[list[list[float]]]) -> tuple[Signs, float]:
    """The weights with the least expected cost, and the sharpness at which scores best foretell the best candidate."""
    table = np.array([rows + [[rows[0][0], -1e6, *Signs()]] * (BEST_KEPT + 1 - len(rows)) for rows in lists])
    costs, heard, signs = table[..., 0] - table[..., 0].min(axis=1, keepdims=True), table[..., 1], table[..., 2:]

    def risk(weights: np.ndarray) -> float:
        return (special.softmax(SMOOTHING * (heard + signs @ weights), axis=1) * costs).sum() + weights @ weights / 2

    weights = optimize.minimize(risk, np.zeros(len(WEIGHTS))).x

    def surprise(sharpness: float) -> float:
        return -np.log(
            (special.softmax(sharpness * (heard + signs @ weights), axis=1) * (costs == 0)).sum(axis=1)
        ).sum()

    return Signs(*weights.round(2).tolist()), optimize.minimize_scalar(surprise, bounds=(0.1, 2)).x


def main(data: Path, work: Path) -> None:
    recognizer, clips, weights = Parakeet(), encoded_clips(data, work), WEIGHTS
    print("Greedy:", error_rates(clips, heard_words(recognizer, clips, None)))
    fitted = []
    for _ in range(ROUNDS):
        weights, sharpness = fit(list(best_lists(recognizer, clips, weights)))
        fitted.append([*weights, sharpness])
    *means, sharpness = np.mean(fitted, axis=0).round(2).tolist()  # the risk is flat, and the rounds swing
    print(f"{Signs(*means)}, sharpness {sharpness}")
    print("Beam:", error_rates(clips, heard_words(recognizer, clips, Guide(Knowledge(), LANGUAGES, Signs(*means)))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

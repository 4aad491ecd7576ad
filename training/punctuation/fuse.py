"""Fits efir/data/fusion.json, two logistic regressions: python -m training.punctuation.fuse DATA WORK"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import optimize, special

from efir.data import FOLDER
from efir.postprocessor.turns import postprocess
from efir.punctuation.fusion import bare_tokens, capital_evidence, mark_evidence
from efir.punctuation.labels import SENTENCE_ENDS, Mark
from efir.punctuation.punctuator import Punctuator
from efir.transcript import Transcript, Turn, Word
from training.corpus import clips
from training.punctuation.calibration import scores_of
from training.punctuation.heard import heard, wanted

SETS = ["uk-lessons", "ru-voices", "en-voices"]
FOLDS = 5
CUT_PAUSE_MS = 160


def runs_of(transcript: Transcript) -> list[Turn]:
    """What the postprocessor would hand to the punctuator."""
    runs: list[Turn] = []
    postprocess(transcript.turns, lambda found: runs.extend(found) or found)
    return runs


def cut_at_pauses(words: tuple[Word, ...]) -> list[Word]:
    """As if a chunk had ended at every pause: these short recordings have too few real edges to learn from."""
    is_cut = [after.start_ms - word.end_ms >= CUT_PAUSE_MS for word, after in pairwise(words)] + [True]
    return [replace(word, cues=word.cues._replace(is_last=cut)) for word, cut in zip(words, is_cut, strict=True)]


def examples(punctuator: Punctuator, transcript: Transcript, reference: str) -> Iterator[tuple[str, np.ndarray, int]]:
    """The kind of each, its evidence [class, feature], and the right class."""
    said = iter(wanted(transcript, reference))
    for run in runs_of(transcript):
        read, cut = punctuator.posteriors(bare_tokens(run.words)), cut_at_pauses(run.words)
        rows = zip(
            mark_evidence(run.words, read), mark_evidence(cut, read), capital_evidence(run.words, read), strict=True
        )
        before = None
        for index, (marks, marks_if_cut, capital) in enumerate(rows):
            if truth := next(said):
                mark = Mark.PERIOD if truth.mark == Mark.EXCLAMATION else truth.mark
                if index < len(cut) - 1:
                    yield "marks", marks, mark
                    if cut[index].cues.is_last:
                        yield "edges", marks_if_cut, mark
                elif mark in SENTENCE_ENDS:
                    yield "ends", marks, mark
                if before and before.mark not in (*SENTENCE_ENDS, Mark.COLON):
                    yield "capitals", np.stack([np.zeros_like(capital), capital]), int(truth.is_capital)
            before = truth


def fit(evidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs, rows = special.log_softmax(evidence @ weights, axis=1), np.arange(len(right))
        slope = np.einsum("nc,ncf->f", np.exp(logs), evidence) - evidence[rows, right].sum(0)
        return weights @ weights - logs[rows, right].sum(), slope + 2 * weights

    return optimize.minimize(loss, np.zeros(evidence.shape[2]), jac=True).x


def main(data: Path, work: Path) -> None:
    punctuator, rows = Punctuator(), []
    for name in SETS:
        entries = clips(data, name)
        for index, transcript in enumerate(heard([clip["audio"] for clip in entries], work / f"{name}.pickle")):
            reference = f"{entries[index].get('title', '')}\n{entries[index]['text']}"
            rows += [(index % FOLDS, *example) for example in examples(punctuator, transcript, reference)]

    def arrays(*kinds: str) -> tuple[np.ndarray, ...]:
        return tuple(map(np.array, zip(*(row for row in rows if row[1] in kinds), strict=True)))

    folds, kinds, evidence, right = arrays("marks", "edges", "ends")
    weights = {"marks": fit(evidence, right), "capitals": fit(*arrays("capitals")[2:])}
    (FOLDER / "fusion.json").write_text(
        json.dumps({name: each.round(3).tolist() for name, each in weights.items()}) + "\n"
    )

    held_out = np.zeros(evidence.shape[:2])
    for fold in range(FOLDS):
        held_out[folds == fold] = evidence[folds == fold] @ fit(evidence[folds != fold], right[folds != fold])
    for kind in ("marks", "edges", "ends"):
        f1 = scores_of(right[kinds == kind], held_out[kinds == kind]).tallies["overall"].f1
        print(f"{kind}: {(kinds == kind).sum()} gaps, F1 {f1:.1f}, cross-validated by clip")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

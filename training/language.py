"""Fits efir/data/language.npy: a logistic regression that tells a Ukrainian word from a Russian one."""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from efir.data import FOLDER
from efir.postprocessor.language import BUCKETS, buckets
from training.corpus import documents

UKRAINIAN = ["uk-gec", "uk-speeches", "uk-tatoeba", "uk-drama"]
RUSSIAN = ["ru-wikinews", "ru-tatoeba", "ru-drama"]
PENALTY = 0.3


def word_counts(data: Path, sources: list[str], split: str) -> Counter[str]:
    text = " ".join(document for source in sources for document in documents(data, source, split))
    return Counter(re.findall(r"[а-яёіїєґ]+(?:['-][а-яёіїєґ]+)*", re.sub("[’ʼ]", "'", text.lower())))


def design(data: Path, split: str) -> tuple[sparse.csr_array, np.ndarray]:
    """A row of features for each word, and its counts in the two languages, scaled to equal totals."""
    languages = [word_counts(data, sources, split) for sources in (UKRAINIAN, RUSSIAN)]
    words = sorted(languages[0] | languages[1])
    rows = [buckets(word) for word in words]
    pointers = np.cumsum([0, *map(len, rows)])
    features = sparse.csr_array((np.ones(pointers[-1]), np.concatenate(rows), pointers), (len(words), BUCKETS))
    counts = np.array([[language[word] for word in words] for language in languages], float)
    return features, counts * counts.sum() / 2 / counts.sum(axis=1, keepdims=True)


def main(data: Path) -> None:
    features, (ukrainian, russian) = design(data, "train")

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = features @ weights
        cost = ukrainian @ np.logaddexp(0, -odds) + russian @ np.logaddexp(0, odds) + PENALTY * weights @ weights
        return cost, features.T @ ((ukrainian + russian) * special.expit(odds) - ukrainian) + 2 * PENALTY * weights

    weights = optimize.minimize(loss, np.zeros(BUCKETS), jac=True, method="L-BFGS-B", options={"maxiter": 400}).x
    np.save(FOLDER / "language.npy", weights.astype(np.float16))
    features, counts = design(data, "dev")
    print(f"single words right on dev: {np.where(features @ weights > 0, *counts).sum() / counts.sum():.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

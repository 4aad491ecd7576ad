"""Finds where the voice changes within a chunk."""

import numpy as np

from efir.audio import Floats

SHORTEST_FRAMES = 4


def find_changes(vectors: Floats, busy: Floats, costs: tuple[float, float]) -> list[int]:
    """The frames that start a new voice, by the best of all divisions.

    A stretch scores the length of its frames' summed vectors, which is greatest when they all point one way.
    """
    sums = np.vstack([np.zeros_like(vectors[:1]), vectors.cumsum(axis=0)])
    squares = np.einsum("ij,ij->i", sums, sums)
    products = np.einsum("ik,jk->ij", sums, sums)  # not `@`, which would start threads
    scores = np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))  # [stop, first]
    cut_costs = np.append(np.interp(busy, [0, 1], costs), 0)
    best, firsts = np.full(len(sums), -np.inf), np.zeros(len(sums), int)
    best[0] = 0
    for stop in range(SHORTEST_FRAMES, len(sums)):
        options = best[: stop - SHORTEST_FRAMES + 1] + scores[stop, : stop - SHORTEST_FRAMES + 1]
        firsts[stop] = options.argmax()
        best[stop] = options[firsts[stop]] - cut_costs[stop]
    changes = [len(vectors)]
    while first := int(firsts[changes[-1]]):
        changes.append(first)
    return changes[:0:-1]

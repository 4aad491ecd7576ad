"""Leaves out the feed-forward units that speech in Efir's languages leaves idle; training/pruning chose them."""

import zlib
from typing import NamedTuple

import numpy as np

from efir import data
from efir.audio import Floats

IDLE_UNITS = data.FOLDER / "idle-units.npz"


class FeedForward(NamedTuple):
    inward: Floats  # [units, WIDTH]
    outward: Floats  # [WIDTH, units]
    bias: Floats  # what the units that are left out gave on average


def fingerprint(outward: Floats) -> str:
    """A block is known by its weights, so that a fine-tuned checkpoint keeps all its units."""
    return f"{zlib.crc32(outward.tobytes()):08x}"


def pruned(inward: Floats, outward: Floats) -> FeedForward:
    with np.load(IDLE_UNITS) as blocks:
        means = blocks.get(fingerprint(outward), np.full(len(inward), np.nan))  # NaN for a unit that is kept
    kept = np.isnan(means)
    return FeedForward(inward[kept], outward[:, kept], outward @ np.nan_to_num(means).astype(np.float32))

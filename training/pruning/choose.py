"""Chooses the feed-forward units to leave out, from the traces: `choose WORK`."""

import pickle
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import safe_open

from efir.progress import ignore_progress
from efir.recognizer.parakeet.conversion import Tensors
from efir.recognizer.parakeet.layout import UPPER_LAYERS
from efir.recognizer.parakeet.pruning import IDLE_UNITS, fingerprint
from efir.recognizer.parakeet.recognizer import WEIGHTS

SHARE = 0.15  # of all units; held-out speech gains no errors at this share, and 8 in 925 words at 0.18
STEP = 64  # units; the int8 kernels are fastest on multiples of it
CLIPPED_AT = 0.9  # a quantile: a few frames have gradients a thousand times the others', and would decide alone
EVENNESS = 0.25  # how much an error counts in a direction that the decoder ignores; the voice head may not
CAUTION = 0.2  # of a unit's own harm, which no other unit may cancel


class Ranking(NamedTuple):
    """A block's units in the order in which to drop them, and the harm done so far after each."""

    units: np.ndarray
    harms: np.ndarray
    means: np.ndarray


def ranked(units: torch.Tensor, gradient: torch.Tensor, outward: torch.Tensor) -> Ranking:
    """Units move together, so their errors add up or cancel: each next one is the least harmful beside those before."""
    norms = gradient.norm(dim=1, keepdim=True)
    sensitivity = _covariance(gradient * (norms.quantile(CLIPPED_AT) / norms).clamp(max=1))
    sensitivity += EVENNESS * sensitivity.diag().mean() * torch.eye(len(sensitivity))
    means = units.mean(0)
    pairs = (_covariance(units - means) * (outward.T @ sensitivity @ outward)).numpy()
    added, order, harms = pairs.diagonal() * (1 + CAUTION), [], []
    for _ in means:
        order.append(unit := added.argmin())
        harms.append(added[unit])
        added += 2 * pairs[unit]
        added[unit] = np.inf
    return Ranking(np.array(order), np.cumsum(harms), means.numpy())


def _covariance(rows: torch.Tensor) -> torch.Tensor:
    rows = rows.bfloat16()
    return (rows.T.contiguous() @ rows).float() / len(rows)


def rankings(work: Path) -> dict[str, Ranking]:
    tensors = Tensors(WEIGHTS.fetch(ignore_progress) / "model.safetensors")
    traces, found = [safe_open(path, "pt") for path in sorted(work.glob("*.safetensors"))], {}
    for block in (f"{layer}.feed_forward{half}" for layer in range(UPPER_LAYERS.stop) for half in (1, 2)):
        outward = tensors[f"encoder.layers.{block}.linear2.weight"]
        if not (kept := work / f"{block}.pickle").exists():
            units, gradient = (
                torch.cat([trace.get_tensor(f"{block}.{kind}") for trace in traces]).float()
                for kind in ("units", "gradient")
            )
            kept.write_bytes(pickle.dumps(tuple(ranked(units, gradient, torch.from_numpy(outward)))))
        found[fingerprint(outward)] = Ranking(*pickle.loads(kept.read_bytes()))
    return found


def idle_means(blocks: dict[str, Ranking], share: float) -> dict[str, np.ndarray]:
    """Each step comes from the block where it does the least harm."""
    chosen = {name: np.full(len(block.units), np.nan, np.float16) for name, block in blocks.items()}
    steps = {name: np.diff(block.harms[STEP - 1 :: STEP], prepend=0) for name, block in blocks.items()}
    taken = dict.fromkeys(blocks, 0)
    for _ in range(round(share * sum(map(len, steps.values())))):
        name = min(blocks, key=lambda name: steps[name][taken[name]])
        taken[name] += 1
        units = blocks[name].units[: taken[name] * STEP]
        chosen[name][units] = blocks[name].means[units]
    return chosen


if __name__ == "__main__":
    np.savez_compressed(IDLE_UNITS, **idle_means(rankings(Path(sys.argv[1])), SHARE))

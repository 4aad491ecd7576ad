"""How alike two voices are: one minus half the squared distance of their embeddings.

For embeddings of unit length that is their cosine. It is written as a product, so that it holds for the means of
many embeddings too.
"""

import numpy as np

from efir.audio import Floats


def as_prints(embeddings: Floats) -> Floats:
    """Adds two columns, which carry each embedding's length into the product."""
    excess = ((embeddings**2).sum(axis=1, keepdims=True) - 1) / 2
    return np.hstack([embeddings, (1 - excess) / 2**0.5, (1 + excess) / 2**0.5], dtype=np.float32)


def likeness(first: Floats, second: Floats) -> Floats:
    """For every pair of rows."""
    mirrored = np.hstack([second[:, :-1], -second[:, -1:]])
    return np.asarray(np.einsum("ik,jk->ij", first, mirrored), np.float32)  # not `@`, which would start threads

"""Removes the attention heads and neurons that the loss misses least, and has the others stand in for them.

This is Optimal Brain Surgeon. A projection's curvature is taken as the covariance of its inputs times that of the
gradients at its outputs.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from training.punctuation.fitting import Batch, weighted_loss
from training.punctuation.network import HEAD_WIDTH, WIDTH, Network

GROUP = HEAD_WIDTH  # inputs removed at once: a head, or as many neurons
DAMPING = 0.01


class Projection:
    """The second of a sublayer's two linear maps. `feeder` has one row for each of its inputs, or three for a head."""

    def __init__(self, linear: nn.Linear, feeder: nn.Linear) -> None:
        self._linear, self._feeder, inputs = linear, feeder, linear.weight.shape[1]
        self._rows = len(feeder.weight) // inputs
        self.group_weights = GROUP * WIDTH * (1 + self._rows)
        self._count, self._sums, self._kept = 0, torch.zeros(inputs), torch.arange(inputs)
        self._inputs, self._gradients = torch.zeros(inputs, inputs), torch.zeros(WIDTH, WIDTH)
        self._hook = linear.register_forward_hook(self._observe)

    def _observe(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        def observe_gradient(gradient: Tensor) -> None:
            rows = gradient.flatten(0, 1).float()
            self._gradients += rows.T @ rows

        with torch.autocast("cpu", enabled=False):
            rows = inputs[0].detach().flatten(0, 1).float()
            self._inputs.addmm_(rows.T, rows)
        self._count, self._sums = self._count + len(rows), self._sums + rows.sum(0)
        output.register_hook(observe_gradient)

    def stop_observing(self) -> None:
        self._hook.remove()
        mean = self._sums / self._count
        covariance = self._inputs / self._count - mean.outer(mean)
        covariance.diagonal().add_(DAMPING * covariance.diagonal().mean())
        self._inverse, self._weight = (
            torch.cholesky_inverse(torch.linalg.cholesky(covariance)),
            self._linear.weight.data,
        )
        self._choose()

    def _choose(self) -> None:
        """The next group to go, and its cost for each weight saved."""
        pulls, inverse = self._gradients @ self._weight, self._inverse
        if self._rows > 1:
            groups = list(torch.arange(len(inverse)).split(GROUP))
        else:
            groups = [((pulls * self._weight).sum(0) / inverse.diagonal()).argsort()[:GROUP]]
        costs = [
            float(torch.linalg.solve(inverse[g][:, g], self._weight[:, g].T @ pulls[:, g]).trace()) for g in groups
        ]
        self._group = groups[costs.index(min(costs))]
        self.cost = min(costs) / self.group_weights if len(inverse) > GROUP else torch.inf

    def remove_group(self) -> None:
        gone, inverse = self._group, self._inverse
        kept = ~torch.isin(torch.arange(len(inverse)), gone)
        stand_in = torch.linalg.solve(inverse[gone][:, gone], inverse[gone][:, kept])
        self._weight = self._weight[:, kept] - self._weight[:, gone] @ stand_in
        self._inverse = inverse[kept][:, kept] - inverse[kept][:, gone] @ stand_in
        self._kept = self._kept[kept]
        self._choose()

    def write(self) -> None:
        linear, feeder, mean = self._linear, self._feeder, self._sums / self._count
        linear.bias.data += linear.weight.data @ mean - self._weight @ mean[self._kept]
        linear.weight = nn.Parameter(self._weight.contiguous())
        rows = torch.cat([self._kept + part * len(mean) for part in range(self._rows)])
        feeder.weight, feeder.bias = nn.Parameter(feeder.weight.data[rows]), nn.Parameter(feeder.bias.data[rows])


def prune(network: Network, weights: float, batches: Sequence[Batch]) -> None:
    """Leaves the encoder's layers with at most that many weights."""
    excess = sum(each.numel() for each in network.layers.parameters() if each.dim() > 1) - weights
    if excess <= 0:
        return
    projections = [Projection(*pair) for la in network.layers for pair in ((la.mix, la.qkv), (la.narrow, la.widen))]
    for batch in batches:
        weighted_loss(network, batch).backward()
    network.zero_grad()
    for projection in projections:
        projection.stop_observing()
    while excess > 0:
        cheapest = min(projections, key=lambda projection: projection.cost)
        cheapest.remove_group()
        excess -= cheapest.group_weights
    for projection in projections:
        projection.write()

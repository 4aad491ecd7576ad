"""The shipped taggers: an encoder of subwords, a recurrent trunk over whole words, and three heads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from efir.punctuation.labels import Case, Mark, Quote
from training.punctuation.batches import WINDOW
from training.punctuation.vocabulary import CLOSING

HEAD_WIDTH = 32
EPSILON = 1e-12
CLASSES = [len(Mark), len(Case), len(Quote)]


class Shape(NamedTuple):
    width: int
    layers: int
    trunk_width: int  # in each direction
    trunk_layers: int
    dropout: float


# A linear probe reads marks best from MiniLM's layers 5 and 6; the upper six serve its sentence vectors.
SHAPES = {"minilm": Shape(384, 6, 128, 1, 0.1), "lstm": Shape(128, 0, 192, 2, 0.15)}


class Layer(nn.Module):
    """A BERT layer, without dropout, which is slow to draw on a processor."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.mixed_norm, self.norm = nn.LayerNorm(width, EPSILON), nn.LayerNorm(width, EPSILON)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        # Written out: the fused kernel's backward pass is several times slower on a processor.
        heard = (query * HEAD_WIDTH**-0.5 @ key.mT).softmax(-1) @ value
        x = self.mixed_norm(x + self.mix(heard.transpose(1, 2).flatten(2)))
        return self.norm(x + self.narrow(functional.gelu(self.widen(x))))


class Network(nn.Module):
    """`starts` says of each subword in the vocabulary whether it begins a word."""

    def __init__(self, starts: Tensor, shape: Shape) -> None:
        super().__init__()
        self.shape, self.starts = shape, starts
        self.table: nn.Module = nn.Embedding(len(starts), shape.width).requires_grad_(False)
        self.positions = nn.Parameter(torch.zeros(WINDOW, shape.width), requires_grad=False)
        self.norm = nn.LayerNorm(shape.width, EPSILON).requires_grad_(False)
        self.layers = nn.ModuleList(Layer(shape.width) for _ in range(shape.layers))
        width = shape.trunk_width
        self.join, self.joined_norm = nn.Linear(3 * shape.width, 256), nn.LayerNorm(256)
        self.trunk = nn.ModuleList(
            nn.LSTM(2 * width if index else 256, width, batch_first=True, bidirectional=True)
            for index in range(shape.trunk_layers)
        )
        self.gap, self.heads = nn.Linear(4 * width, 192), nn.Linear(192, sum(CLASSES))
        self.drop = nn.Dropout(shape.dropout)

    def forward(self, ids: Tensor) -> tuple[Tensor, ...]:
        """Logits of the mark, the case and the quote, each [window, position, class]; a word's subwords share them."""
        x = self.table(ids)
        if self.layers:
            x = self.norm(x + self.positions[: ids.shape[1]])
        for layer in self.layers:
            x = layer(x)
        owners = self.starts[ids].cumsum(1) - 1
        count = int(owners.masked_fill(ids == CLOSING, 0).max()) + 2  # the rest is padding
        x = self.joined_norm(self.join(pooled(x, owners, count)))
        for lstm in self.trunk:
            y = lstm(self.drop(x))[0]
            x = x + y if x.shape == y.shape else y
        x = self.drop(x)
        # A mark stands between two words, so the heads see both.
        logits = self.heads(functional.gelu(self.gap(torch.cat([x, x.roll(-1, 1)], -1)), approximate="tanh"))
        return _rows(logits.float(), owners.clamp(max=count - 1)).split(CLASSES, -1)


def pooled(x: Tensor, owners: Tensor, count: int) -> Tensor:
    """Each word's first subword, its last, which holds the ending, and the mean of all."""
    words = torch.arange(count).expand(len(x), -1).contiguous()
    first = torch.searchsorted(owners, words).clamp(max=x.shape[1] - 1)
    last = torch.searchsorted(owners, words, right=True) - 1
    sums = x.new_zeros(len(x), count + 1, x.shape[2]).scatter_add(1, owners.clamp(max=count)[..., None].expand_as(x), x)
    return torch.cat([_rows(x, first), _rows(x, last), sums[:, :count] / (last - first + 1)[..., None]], -1)


def _rows(x: Tensor, rows: Tensor) -> Tensor:
    return functional.embedding(rows + x.shape[1] * torch.arange(len(x))[:, None], x.flatten(0, 1))

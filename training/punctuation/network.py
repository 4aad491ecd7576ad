"""The shipped tagger: an encoder of subwords, a recurrent trunk over whole words, and three heads."""

from collections.abc import Mapping
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from efir.punctuation.labels import Case, Mark, Quote
from training.punctuation.batches import WINDOW
from training.punctuation.vocabulary import CLOSING

WIDTH, HEAD_WIDTH, TRUNK_WIDTH = 768, 64, 128
CLASSES = [len(Mark), len(Case), len(Quote)]
PAIRS = torch.cartesian_prod(torch.arange(16), torch.arange(16)) - 7.5  # the two values that each byte stands for


class Table(nn.Module):
    """Fixed subword vectors, in four bits a value: in eight they would take half of the bundle."""

    def __init__(self, subwords: int) -> None:
        super().__init__()
        self.codes = nn.Buffer(torch.zeros(subwords, WIDTH // 2, dtype=torch.uint8))
        self.row_scale, self.column_scale = nn.Buffer(torch.ones(subwords, 1)), nn.Buffer(torch.ones(WIDTH))

    def fill(self, vectors: Tensor) -> None:
        self.column_scale = vectors.std(0)
        self.row_scale = (vectors / self.column_scale).abs().amax(1, keepdim=True) / 8
        levels = (vectors / self.column_scale / self.row_scale + 7.5).round().clamp(0, 15).byte()
        self.codes = 16 * levels[:, ::2] + levels[:, 1::2]

    def forward(self, ids: Tensor) -> Tensor:
        return PAIRS[self.codes[ids].long()].flatten(-2) * self.row_scale[ids] * self.column_scale


class Layer(nn.Module):
    """A BERT layer of any size. It has no dropout, which is slow to draw on a processor."""

    def __init__(self, heads: int, neurons: int) -> None:
        super().__init__()
        self.qkv, self.mix = nn.Linear(WIDTH, 3 * heads * HEAD_WIDTH), nn.Linear(heads * HEAD_WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, neurons), nn.Linear(neurons, WIDTH)
        self.mixed_norm, self.norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        # Written out: the fused kernel's backward pass is several times slower on a processor.
        heard = (query * HEAD_WIDTH**-0.5 @ key.mT).softmax(-1) @ value
        x = self.mixed_norm(x + self.mix(heard.transpose(1, 2).flatten(2)))
        return self.norm(x + self.narrow(functional.gelu(self.widen(x))))


class Network(nn.Module):
    """`sizes` has each layer's heads and neurons. `starts` says of each subword whether it begins a word."""

    def __init__(self, subwords: int, sizes: list[tuple[int, int]]) -> None:
        super().__init__()
        self.table, self.starts = Table(subwords), nn.Buffer(torch.ones(subwords, dtype=torch.bool))
        self.positions = nn.Buffer(torch.zeros(WINDOW, WIDTH))
        self.norm = nn.LayerNorm(WIDTH).requires_grad_(False)
        self.layers = nn.ModuleList(Layer(*size) for size in sizes)
        self.join, self.joined_norm = nn.Linear(3 * WIDTH, 2 * TRUNK_WIDTH), nn.LayerNorm(2 * TRUNK_WIDTH)
        self.trunk = nn.LSTM(2 * TRUNK_WIDTH, TRUNK_WIDTH, batch_first=True, bidirectional=True)
        self.gap, self.heads = nn.Linear(4 * TRUNK_WIDTH, 192), nn.Linear(192, sum(CLASSES))
        self.drop = nn.Dropout(0.1)

    @classmethod
    def of(cls, state: Mapping[str, Tensor]) -> Self:
        """With these weights, whatever was pruned from them."""
        heads, neurons = (
            [w.shape[1] for n, w in state.items() if n.endswith(f"{p}.weight")] for p in ("mix", "narrow")
        )
        network = cls(len(state["starts"]), [(h // HEAD_WIDTH, n) for h, n in zip(heads, neurons, strict=True)])
        network.load_state_dict(state)
        return network

    def forward(self, ids: Tensor) -> tuple[Tensor, ...]:
        """Logits of the mark, the case and the quote, each [window, position, class]; a word's subwords share them."""
        x = self.norm(self.table(ids) + self.positions[: ids.shape[1]])
        for layer in self.layers:
            x = layer(x)
        owners = self.starts[ids].cumsum(1) - 1
        count = int(owners.masked_fill(ids == CLOSING, 0).max()) + 2  # the rest is padding
        x = self.joined_norm(self.join(pooled(x, owners, count)))
        x = self.drop(x + self.trunk(self.drop(x))[0])
        # A mark stands between two words, so the heads see both.
        logits = self.heads(functional.gelu(self.gap(torch.cat([x, x.roll(-1, 1)], -1))))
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

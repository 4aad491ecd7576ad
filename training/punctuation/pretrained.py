"""What each network starts from."""

import zlib
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn

from efir.models.hub import download
from training.punctuation.batches import WINDOW
from training.punctuation.network import Network

# Both have XLM-R's vocabulary.
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
XLM_R = "FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
FROZEN_LAYERS = 1
_PARTS = {
    "qkv": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "mix": ["attention.output.dense"],
    "mixed_norm": ["attention.output.LayerNorm"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
    "norm": ["output.LayerNorm"],
}


def fetch(model: tuple[str, str], file: str) -> Path:
    return download(*model, [file], lambda _: None) / file


def start_from_minilm(network: Network, rows: list[int]) -> None:
    weight = safe_open(fetch(MINILM, "model.safetensors"), "pt").get_tensor
    state = {
        "table.weight": weight("embeddings.word_embeddings.weight")[rows],
        "positions": weight("embeddings.position_embeddings.weight")[:WINDOW]
        + weight("embeddings.token_type_embeddings.weight")[0],
    }
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = weight(f"embeddings.LayerNorm.{kind}")
        for index in range(len(network.layers)):
            for ours, theirs in _PARTS.items():
                parts = [weight(f"encoder.layer.{index}.{name}.{kind}") for name in theirs]
                state[f"layers.{index}.{ours}.{kind}"] = torch.cat(parts)
    network.load_state_dict(network.state_dict() | state)
    network.layers[:FROZEN_LAYERS].requires_grad_(False)


def xlm_r_table(rows: list[int]) -> Tensor:
    table = safe_open(fetch(XLM_R, "model.safetensors"), "pt").get_tensor("roberta.embeddings.word_embeddings.weight")
    return nn.functional.layer_norm(table[rows] - table[rows].mean(0), table.shape[1:])


class ComposedTable(nn.Module):
    """A subword's vector, from a pretrained one, its last letters and one of its own. It exports as a plain table."""

    ENDINGS, BUCKETS = (1, 2, 3, 4), 16_384

    def __init__(self, pretrained: Tensor, pieces: list[str], width: int) -> None:
        super().__init__()
        self.pretrained, self.project = pretrained, nn.Linear(pretrained.shape[1], width)
        self.endings = torch.tensor(
            [[zlib.crc32(f"{n}{piece[-n:]}".encode()) % self.BUCKETS for n in self.ENDINGS] for piece in pieces]
        )
        self.by_ending, self.own = nn.Embedding(self.BUCKETS, 48), nn.Embedding(len(pieces), 32)
        self.mix = nn.Linear(48 + 32, width, bias=False)
        for table in (self.by_ending, self.own):
            nn.init.normal_(table.weight, std=0.01)
        nn.init.normal_(self.mix.weight, std=0.3)

    def forward(self, ids: Tensor) -> Tensor:
        ids, places = ids.unique(return_inverse=True)
        learnt = torch.cat([self.by_ending(self.endings[ids]).sum(1), self.own(ids)], -1)
        return nn.functional.embedding(places, self.project(self.pretrained[ids]) + self.mix(learnt))

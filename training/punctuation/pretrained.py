"""The encoder that training starts from."""

from pathlib import Path

import torch
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor

from efir.models.hub import download
from training.punctuation.batches import WINDOW
from training.punctuation.network import Network
from training.punctuation.vocabulary import OLD_OPENING, OPENING, word_starts

XLM_R = "FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"
LAYERS, HEADS, NEURONS = 8, 12, 3072  # of its 12 layers, the eighth tells most about marks
FIRST_POSITION = 2
_PARTS = {
    "qkv": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "mix": ["attention.output.dense"],
    "mixed_norm": ["attention.output.LayerNorm"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
    "norm": ["output.LayerNorm"],
}


def fetch(file: str) -> Path:
    return download(*XLM_R, [file], lambda _: None) / file


def weight(name: str) -> Tensor:
    return safe_open(fetch("model.safetensors"), "pt").get_tensor(f"roberta.{name}")


def network(tokenizer: Tokenizer, rows: list[int]) -> Network:
    """`rows` has the place of each of the tokenizer's subwords in the encoder's table."""
    table = weight("embeddings.word_embeddings.weight")[rows]
    mean = table.mean(0)
    table[OLD_OPENING] = table[OPENING] + (table[OLD_OPENING] - mean) / 2  # the layers expect a usual opening
    positions = weight("embeddings.position_embeddings.weight")[FIRST_POSITION : FIRST_POSITION + WINDOW]
    state = {
        "starts": word_starts(tokenizer),
        "positions": positions + mean + weight("embeddings.token_type_embeddings.weight")[0],
    }
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = weight(f"embeddings.LayerNorm.{kind}")
        for index in range(LAYERS):
            for ours, theirs in _PARTS.items():
                parts = [weight(f"encoder.layer.{index}.{name}.{kind}") for name in theirs]
                state[f"layers.{index}.{ours}.{kind}"] = torch.cat(parts)
    result = Network(len(rows), [(HEADS, NEURONS)] * LAYERS)
    result.load_state_dict(result.state_dict() | state)
    result.table.fill(table - mean)
    return result

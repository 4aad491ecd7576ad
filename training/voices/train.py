"""Trains the voice head on the features in WORK, and writes efir/data/voices.onnx."""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from efir.diarization.head import HEAD_FILE, LAYERS_USED, MELS_PER_FRAME
from efir.models.graph import write_graph
from efir.models.int8 import PORTABLE_WEIGHT_LIMIT
from efir.recognizer.parakeet.layout import MEL_BINS, WIDTH
from training.voices.features import load

LAYER_WIDTH = WIDTH * LAYERS_USED
HIDDEN, MEL_HIDDEN, EMBEDDING = 384, 48, 192
STEPS, FRAMES_PER_STEP, CROP_FRAMES = 2400, 2048, (8, 8, 12, 16, 24)
MARGIN, SCALE = 0.35, 16
WHITENING_FLOOR = 0.3  # of the mean variance; weaker axes are mostly noise


class Frames(NamedTuple):
    layers: torch.Tensor  # [frames, LAYER_WIDTH]
    log_mel: torch.Tensor  # [frames, MELS_PER_FRAME, MEL_BINS]
    pieces: torch.Tensor  # rows of first frame, stop, speaker and chunk


def frames(work: Path, name: str) -> Frames:
    layers, log_mel, pieces, offset = [], [], [], 0
    for chunk, example in enumerate(load(work, name)):
        count = len(example.log_mel) // MELS_PER_FRAME
        layers.append(torch.tensor(example.layers[:count, -LAYERS_USED:]).flatten(1))
        log_mel.append(torch.tensor(example.log_mel[: count * MELS_PER_FRAME]).view(count, -1, MEL_BINS))
        pieces += [(offset + first, offset + min(stop, count), who, chunk) for first, stop, who in example.pieces]
        offset += count
    return Frames(torch.cat(layers), torch.cat(log_mel), torch.tensor(pieces))


class Head(nn.Module):
    """A vector and an attention weight for each frame. Pooling is their weighted mean, so stretches add up."""

    def __init__(self, sample: torch.Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", sample.float().mean(0).bfloat16())
        self.register_buffer("gain", sample.float().std(0).reciprocal().bfloat16())
        self.from_layers = nn.Linear(LAYER_WIDTH, HIDDEN + EMBEDDING)
        self.from_mel = nn.Linear(MEL_BINS, MEL_HIDDEN)
        self.mix = nn.Linear(HIDDEN + MEL_HIDDEN, HIDDEN)
        self.vector = nn.Linear(2 * HIDDEN, EMBEDDING)
        self.attention = nn.Linear(HIDDEN, 1)
        self.norm = nn.BatchNorm1d(EMBEDDING, affine=False)

    def forward(self, layers: torch.Tensor, log_mel: torch.Tensor) -> torch.Tensor:
        """The embedding of each crop."""
        with torch.autocast("cpu", torch.bfloat16):
            x = (layers.bfloat16() - self.centre) * self.gain
            x = x * functional.dropout(torch.ones(len(x), 1, LAYER_WIDTH), 0.1, self.training).bfloat16()
            hidden, direct = self.from_layers(x).split([HIDDEN, EMBEDDING], -1)
            shape = log_mel.float() - log_mel.float().mean(-1, keepdim=True)
            mixed = self.mix(torch.cat([hidden.relu(), self.from_mel(shape).relu().mean(-2)], -1)).relu()
            vectors = (self.vector(torch.cat([hidden.relu(), mixed], -1)) + direct).float()
            weights = self.attention(mixed).float().sigmoid()
        return self.norm((vectors * weights).sum(1) / weights.sum(1))

    def export(self, embeddings: torch.Tensor) -> None:
        """The output is partly whitened by these embeddings, or pitch and sex would outweigh all finer traits."""
        variances, axes = torch.linalg.eigh(embeddings.T.cov())
        whitening = axes * (variances + WHITENING_FLOOR * variances.mean()).rsqrt()
        whitening /= (embeddings @ whitening).square().sum(1).mean().sqrt()
        whitening *= (self.norm.running_var + self.norm.eps).rsqrt()[:, None]

        def array(tensor: torch.Tensor) -> np.ndarray:
            return tensor.detach().float().numpy()

        with write_graph(HEAD_FILE, PORTABLE_WEIGHT_LIMIT) as graph:

            def linear(x: str, layer: nn.Linear) -> str:
                return graph.linear_by_row(x, array(layer.weight), array(layer.bias))

            x = graph.op("Sub", graph.input("layers", ["frames", LAYER_WIDTH]), array(self.centre))
            x = linear(graph.op("Mul", x, array(self.gain)), self.from_layers)
            hidden, direct = graph.ops("Split", 2, x, [HIDDEN, EMBEDDING], axis=1)
            hidden = graph.op("Relu", hidden)
            mel = graph.input("log_mel", ["mel_frames", MEL_BINS])
            mel = graph.op("Relu", linear(graph.op("Sub", mel, graph.op("ReduceMean", mel, axes=[1])), self.from_mel))
            mel = graph.op(
                "ReduceMean", graph.op("Reshape", mel, [-1, MELS_PER_FRAME, MEL_HIDDEN]), axes=[1], keepdims=0
            )
            mixed = graph.op("Relu", linear(graph.op("Concat", hidden, mel, axis=1), self.mix))
            vectors = graph.op("Add", linear(graph.op("Concat", hidden, mixed, axis=1), self.vector), direct)
            centred = graph.op("Sub", vectors, array(self.norm.running_mean))
            graph.output("vectors", graph.op("MatMul", centred, array(whitening)))
            graph.output("weights", graph.op("Sigmoid", linear(mixed, self.attention)))


def equal_error_rate(head: Head, held_out: Frames, length: int) -> float:
    """Over pairs of crops from different chunks."""
    starts = [
        (start, *rest) for first, stop, *rest in held_out.pieces.tolist() for start in range(first, stop - length, 25)
    ]
    start, speaker, chunk = torch.tensor(starts).T
    crops = start[:, None] + torch.arange(length)
    with torch.no_grad():
        embeddings = functional.normalize(head(held_out.layers[crops], held_out.log_mel[crops]))
    pairs = chunk[:, None] < chunk
    same = (speaker[:, None] == speaker)[pairs][(embeddings @ embeddings.T)[pairs].argsort()]
    missed, false = same.cumsum(0) / same.sum(), 1 - (~same).cumsum(0) / (~same).sum()
    return float(missed[(missed - false).abs().argmin()])


def main(work: Path) -> None:
    torch.manual_seed(0)
    train = frames(work, "train")
    head, speakers = Head(train.layers[::40]), int(train.pieces[:, 2].max()) + 1
    centres = nn.Parameter(torch.randn(speakers, EMBEDDING) / 100)
    optimizer = torch.optim.AdamW([*head.parameters(), centres], weight_decay=0.5, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1.2e-3, total_steps=STEPS, pct_start=0.1)
    lengths = train.pieces[:, 1] - train.pieces[:, 0]

    def embedded(count: int, length: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Random crops' embeddings, and their speakers."""
        chosen = torch.multinomial(lengths * (lengths >= length).float(), count, replacement=True)
        first, stop, speaker, _ = train.pieces[chosen].T
        crops = (first + (torch.rand(count) * (stop - first - length + 1)).long())[:, None] + torch.arange(length)
        return head(train.layers[crops], train.log_mel[crops]), speaker

    for step in range(STEPS):
        length = CROP_FRAMES[step % len(CROP_FRAMES)]
        embeddings, speaker = embedded(FRAMES_PER_STEP // length, length)
        cosines = functional.normalize(embeddings) @ functional.normalize(centres).T
        margins = MARGIN * min(1, 3 * step / STEPS) * functional.one_hot(speaker, speakers)
        optimizer.zero_grad()
        functional.cross_entropy(SCALE * (cosines - margins), speaker).backward()
        optimizer.step()
        schedule.step()
    head.eval().requires_grad_(False)
    head.export(torch.cat([embedded(200, 36)[0] for _ in range(25)]))
    held_out = frames(work, "held_out")
    for length in (8, 25):
        print(
            f"equal error rate on held-out speakers, {length * 80} ms: {equal_error_rate(head, held_out, length):.2%}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

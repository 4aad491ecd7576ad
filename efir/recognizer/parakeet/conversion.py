"""Builds Parakeet's int8 graphs from its safetensors.

A call sees one utterance, so there are no masks. Pointwise convolutions are MatMuls, Q, K and V share one,
batch norms are folded, idle units are left out, and the relative-position projections are computed here, once.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from efir.audio import Floats
from efir.errors import ModelError
from efir.models.graph import Graph, write_graph
from efir.progress import Progress, ProgressHook
from efir.recognizer.parakeet.features import DEVIATION_FLOOR, FREQUENCIES, POWER_FLOOR, mel_filters
from efir.recognizer.parakeet.layout import (
    BLANK,
    HEADS,
    JOINT_WIDTH,
    LOWER_LAYERS,
    MAX_FRAMES,
    MEL_BINS,
    UPPER_LAYERS,
    WIDTH,
)
from efir.recognizer.parakeet.pruning import pruned

HEAD_WIDTH = WIDTH // HEADS
EPSILON = 1e-5
SWISH_DEPTH = 0.279  # the furthest that swish goes below zero
TO_END = np.iinfo(np.int64).max

Projection = Callable[[Floats], str]  # applies a weight to a block's normalised input


@dataclass(frozen=True)
class Tensors:
    """The checkpoint's tensors under a prefix."""

    path: Path
    prefix: str = ""

    def under(self, name: str) -> Tensors:
        return Tensors(self.path, f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> Floats:
        try:
            # Opened for each tensor, or the mapped pages of all 2.5 GB would stay resident.
            with safe_open(self.path, "numpy") as file:
                return np.asarray(file.get_tensor(self.prefix + name), np.float32)
        except SafetensorError as error:
            raise ModelError(f"{self.path} is not Parakeet TDT v3: {error}") from error


def convert(source: Path, target: Path, weight_limit: int, progress: ProgressHook) -> None:
    tensors = Tensors(source / "model.safetensors")
    _write_pieces(source / "tokenizer.json", target / "pieces.json")

    def layer(graph: Graph, x: str, positions: Positions, index: int) -> str:
        progress(Progress("Converting Parakeet (first use only)", index + 1, UPPER_LAYERS.stop, "parts"))
        return _layer(graph, x, positions, tensors.under(f"encoder.layers.{index}"))

    with write_graph(target / "lower.onnx", weight_limit) as graph:
        x = _subsample(graph, _features(graph), tensors.under("encoder.subsampling"))
        positions = _positions(graph, x)
        for index in LOWER_LAYERS:
            x = layer(graph, x, positions, index)
            graph.output(f"layer_{index + 1}", x)
    with write_graph(target / "upper.onnx", weight_limit) as graph:
        x = graph.input("hidden", [1, "frames", WIDTH])
        positions = _positions(graph, x)
        for index in UPPER_LAYERS:
            x = layer(graph, x, positions, index)
        graph.output("encoded", graph.linear(x, tensors["encoder_projector.weight"], tensors["encoder_projector.bias"]))
    with write_graph(target / "prediction.onnx", weight_limit) as graph:
        _prediction(graph, tensors.under("decoder"))
    with write_graph(target / "joint.onnx", weight_limit) as graph:
        x = graph.op("Relu", graph.input("sums", ["batch", JOINT_WIDTH]))
        graph.output("logits", graph.linear_by_row(x, tensors["joint.head.weight"], tensors["joint.head.bias"]))


def _write_pieces(tokenizer: Path, target: Path) -> None:
    try:
        vocabulary = json.loads(tokenizer.read_bytes())["model"]["vocab"]
        pieces = {index: piece for piece, index in vocabulary.items()}
        target.write_text(json.dumps([pieces[index] for index in range(BLANK)]), "utf-8")
    except (ValueError, KeyError) as error:
        raise ModelError(f"{tokenizer} is not the tokenizer of Parakeet TDT v3") from error


def _features(graph: Graph) -> str:
    """Log-mel features, each bin normalised over the chunk: [1, 1, time, MEL_BINS]."""
    power = graph.input("power", [1, "time", FREQUENCIES])
    # On the left the filters are never packed. Packed, they would round differently: see LargeSession.
    mel = graph.op("Transpose", graph.op("com.microsoft.FusedMatMul", mel_filters().T, power, transB=1), perm=[0, 2, 1])
    log_mel = graph.op("Log", graph.op("Add", mel, POWER_FLOOR))
    graph.output("log_mel", log_mel)
    centred = graph.op("Sub", log_mel, graph.op("ReduceMean", log_mel, axes=[1]))
    deviation = graph.op("Sqrt", graph.op("ReduceMean", graph.op("Mul", centred, centred), axes=[1]))
    return graph.op(
        "Reshape", graph.op("Div", centred, graph.op("Add", deviation, DEVIATION_FLOOR)), [1, 1, -1, MEL_BINS]
    )


def _subsample(graph: Graph, x: str, tensors: Tensors) -> str:
    """[1, 1, time, mel] to [1, time / 8, WIDTH]"""

    def convolve(x: str, index: int, **attributes: object) -> str:
        return graph.op("Conv", x, tensors[f"layers.{index}.weight"], tensors[f"layers.{index}.bias"], **attributes)

    channels = len(tensors["layers.0.bias"])
    x = graph.op("Relu", convolve(x, 0, strides=[2, 2], pads=[1] * 4))
    for index in (2, 5):
        x = graph.op("Relu", convolve(convolve(x, index, strides=[2, 2], pads=[1] * 4, group=channels), index + 1))
    # Channels last is the cheap way out of ONNX Runtime's blocked layout; the weight is reordered to match.
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[0, 2, 3, 1]), [1, 0, -1])
    weight = tensors["linear.weight"].reshape(WIDTH, channels, -1).transpose(0, 2, 1).reshape(WIDTH, -1)
    return graph.linear(x, weight, tensors["linear.bias"])


@dataclass(frozen=True)
class Positions:
    """Values that depend only on the number of frames, T, and serve every layer."""

    frames: str
    first: str  # the table's columns for the distances T down to 1 - T
    stop: str
    skewed_shape: str


def _positions(graph: Graph, x: str) -> Positions:
    frames = graph.op("Shape", x, start=1, end=2)
    distances = graph.op("Sub", graph.op("Add", frames, frames), [1])
    return Positions(
        frames,
        first=graph.op("Sub", [MAX_FRAMES], frames),
        stop=graph.op("Add", [MAX_FRAMES], frames),
        skewed_shape=graph.op("Concat", [1, HEADS], frames, distances, axis=0),
    )


def _layer(graph: Graph, x: str, positions: Positions, tensors: Tensors) -> str:
    def after(norm: str) -> Projection:
        # The norm's shift joins the bias: left in the activations, it would use up their eight bits.
        normed = graph.op("LayerNormalization", x, tensors[f"{norm}.weight"], epsilon=EPSILON)
        return lambda weight: graph.linear(normed, weight, weight @ tensors[f"{norm}.bias"])

    x = graph.op("Add", x, _feed_forward(graph, after("norm_feed_forward1"), tensors.under("feed_forward1")))
    x = graph.op("Add", x, _attention(graph, after("norm_self_att"), positions, tensors.under("self_attn")))
    x = graph.op("Add", x, _convolution(graph, after("norm_conv"), tensors.under("conv")))
    x = graph.op("Add", x, _feed_forward(graph, after("norm_feed_forward2"), tensors.under("feed_forward2")))
    return graph.op("LayerNormalization", x, tensors["norm_out.weight"], tensors["norm_out.bias"], epsilon=EPSILON)


def _swish(graph: Graph, x: str) -> str:
    return graph.op("com.microsoft.QuickGelu", x, alpha=1.0)  # x · sigmoid(alpha · x) in one pass


def _feed_forward(graph: Graph, project: Projection, tensors: Tensors) -> str:
    inward, outward, bias = pruned(tensors["linear1.weight"], tensors["linear2.weight"])
    x = _swish(graph, project(inward))
    # A few frames have huge activations here. Levelling the frames first cuts the encoder's error by a quarter.
    peak = graph.op("Max", graph.op("ReduceMax", x, axes=[-1]), SWISH_DEPTH)
    levelled = graph.op("Mul", x, graph.op("Reciprocal", peak))
    return graph.op("Add", graph.op("Mul", graph.linear(levelled, outward * 0.5), peak), bias * 0.5)


def _attention(graph: Graph, project: Projection, positions: Positions, tensors: Tensors) -> str:
    scale = HEAD_WIDTH**-0.5
    together = np.vstack(
        [tensors["q_proj.weight"] * scale, tensors["k_proj.weight"], tensors["v_proj.weight"]], dtype=np.float32
    )
    by_head = graph.op("Reshape", project(together), [1, -1, 3 * HEADS, HEAD_WIDTH])
    query, key, value = graph.ops("Split", 3, graph.op("Transpose", by_head, perm=[0, 2, 1, 3]), axis=1)
    content_bias, position_bias = (tensors[name][:, None] * scale for name in ("bias_u", "bias_v"))

    angles = np.outer(np.arange(MAX_FRAMES, -MAX_FRAMES, -1), 10_000 ** -np.arange(0, 1, 2 / WIDTH))
    sinusoids = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, WIDTH).astype(np.float32)
    levels, steps = graph.quantised((sinusoids @ tensors["relative_k_proj.weight"].T).reshape(-1, HEAD_WIDTH))
    table = [part.reshape(len(part), -1, HEADS).transpose(2, 0, 1) for part in (levels, steps[None])]
    table_part = [graph.op("Slice", part, positions.first, positions.stop, [2]) for part in table]
    by_distance = graph.op("com.microsoft.DynamicQuantizeMatMul", graph.op("Add", query, position_bias), *table_part)
    # [T, 2T] read from offset T in rows of 2T - 1 puts the distance i - j at [i, j].
    flat = graph.op("Slice", graph.op("Reshape", by_distance, [HEADS, -1]), positions.frames, [TO_END], [1])
    by_position = graph.op("Slice", graph.op("Reshape", flat, positions.skewed_shape), [0], positions.frames, [3])

    by_content = graph.op("com.microsoft.FusedMatMul", graph.op("Add", query, content_bias), key, transB=1)
    mixed = graph.op("MatMul", graph.op("Softmax", graph.op("Add", by_content, by_position)), value)
    joined = graph.op("Reshape", graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), [1, -1, WIDTH])
    return graph.linear(joined, tensors["o_proj.weight"])


def _convolution(graph: Graph, project: Projection, tensors: Tensors) -> str:
    signal, gate = graph.ops("Split", 2, project(tensors["pointwise_conv1.weight"][..., 0]), axis=2)
    x = graph.op("Mul", signal, graph.op("Sigmoid", gate))
    gain = tensors["norm.weight"] / np.sqrt(tensors["norm.running_var"] + EPSILON)
    kernel = tensors["depthwise_conv.weight"] * gain[:, None, None]
    bias = tensors["norm.bias"] - tensors["norm.running_mean"] * gain
    # As a picture one row high: only two-dimensional depthwise convolutions have a fast kernel.
    x = graph.op("Transpose", graph.op("Reshape", x, [1, 1, -1, WIDTH]), perm=[0, 3, 1, 2])
    x = graph.op("Conv", x, kernel[:, :, None], bias, group=WIDTH, pads=[0, kernel.shape[-1] // 2] * 2)
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[0, 2, 3, 1]), [1, -1, WIDTH])
    return graph.linear(_swish(graph, x), tensors["pointwise_conv2.weight"][..., 0])


def _prediction(graph: Graph, tensors: Tensors) -> None:
    """One step of the two LSTM layers. A row of `state` is each layer's output and cell, end to end."""

    def linear(x: str, name: str) -> str:
        return graph.linear_by_row(x, tensors[name.format("weight")], tensors[name.format("bias")])

    # The first layer's input depends on the piece alone, so it is looked up: a step's time goes on reading weights.
    table = tensors["embedding.weight"] @ tensors["lstm.weight_ih_l0"].T + tensors["lstm.bias_ih_l0"]
    x = graph.op("Gather", table, graph.input("tokens", ["batch"], np.int64))
    old = graph.ops("Split", 4, graph.input("state", ["batch", 4 * JOINT_WIDTH]), axis=1)
    new = []
    for index, (output, cell) in enumerate([old[:2], old[2:]]):
        gates = graph.op("Add", linear(x, "lstm.{}_ih_l1") if index else x, linear(output, f"lstm.{{}}_hh_l{index}"))
        admit, keep, candidate, emit = graph.ops("Split", 4, gates, axis=1)
        admitted = graph.op("Mul", graph.op("Sigmoid", admit), graph.op("Tanh", candidate))
        cell = graph.op("Add", graph.op("Mul", graph.op("Sigmoid", keep), cell), admitted)
        x = graph.op("Mul", graph.op("Sigmoid", emit), graph.op("Tanh", cell))
        new += [x, cell]
    graph.output("predicted", linear(x, "decoder_projector.{}"))
    graph.output("next_state", graph.op("Concat", *new, axis=1))

"""Writes a network as an int8 member of a bundle, and reads it back for further training."""

import json
from pathlib import Path

import numpy as np
import onnx
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from efir.models.graph import Graph, write_graph
from efir.models.int8 import PORTABLE_WEIGHT_LIMIT
from efir.punctuation.bundle import MEMBER
from efir.punctuation.tagger import HEADS
from training.punctuation.batches import WINDOW
from training.punctuation.network import HEAD_WIDTH, PAIRS, TRUNK_WIDTH, Network

SHIPPED_MEMBER = "xlm-r"
SMOOTHING = 0.5
DEWPOINT_MARKS = 5
END = 1 << 30


def member_paths(bundle: Path, member: str) -> tuple[Path, Path, Path]:
    """Its graph, tokenizer and settings."""
    return bundle / "onnx" / member / "model.onnx", bundle / member / "tokenizer.json", bundle / member / MEMBER


def start_member(bundle: Path, member: str, tokenizer: Tokenizer, settings: dict) -> Path:
    """Writes all but the graph, and gives the graph's path."""
    graph, tokenizer_file, settings_file = member_paths(bundle, member)
    for folder in (graph.parent, settings_file.parent):
        folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(tokenizer_file), pretty=False)
    settings_file.write_text(json.dumps(settings) + "\n")
    return graph


def write_member(
    bundle: Path, member: str, network: Network, tokenizer: Tokenizer, sample: Tensor, as_dewpoint: bool = False
) -> None:
    """`sample` has some usual windows. `as_dewpoint` gives the graph Dewpoint's inputs, heads and classes."""
    path = start_member(bundle, member, tokenizer, {"max_len": WINDOW})
    with write_graph(path, PORTABLE_WEIGHT_LIMIT) as graph:
        ids = graph.input("input_ids", [1, "subwords"], np.int64)
        if as_dewpoint:
            ids = graph.op("Mul", ids, graph.input("attention_mask", [1, "subwords"], np.int64))
        logits = _Writer(graph, network, sample).logits(ids)
        heads = dict(zip(HEADS, graph.ops("Split", 3, logits, list(HEADS.values()), axis=-1), strict=True))
        if as_dewpoint:
            del heads["quote_logits"]
            heads["punct_logits"] = graph.op("Slice", heads["punct_logits"], [0], [DEWPOINT_MARKS], [-1])
        for name, value in heads.items():
            graph.output(name, value)


def read_member(bundle: Path, member: str) -> tuple[Network, Tokenizer]:
    graph, tokenizer_file, _ = member_paths(bundle, member)
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in onnx.load(graph).graph.initializer}
    state = {}
    for name, value in stored.items():
        if f"{name}/scale" in stored:
            state[name] = value.T * stored[f"{name}/scale"][:, None] * stored.get(f"{name}/smoothing", 1)
        elif "/" not in name and not name.startswith("constant_"):
            state[name] = value
    return Network.of(state), Tokenizer.from_file(str(tokenizer_file))


@torch.no_grad()
def _smoothings(network: Network, sample: Tensor) -> dict[str, np.ndarray]:
    """A factor for each input of each linear map, which the weights undo.

    A few of the encoder's channels are far larger than the rest, and would leave them few of the 256 levels.
    """
    linears = {linear: name for name, linear in network.named_modules() if isinstance(linear, nn.Linear)}
    factors = {}

    def observe(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        peaks = inputs[0].abs().amax((0, 1))
        factors[linears[linear]] = (peaks.clamp(min=peaks.median()) ** -SMOOTHING).numpy()

    hooks = [linear.register_forward_pre_hook(observe) for linear in linears]
    network.eval()(sample)
    for hook in hooks:
        hook.remove()
    return factors


class _Writer:
    """Network.forward for one window. Each weight keeps its name, which is what lets it be read back."""

    def __init__(self, graph: Graph, network: Network, sample: Tensor) -> None:
        self._graph, self._op, self._layers = graph, graph.op, len(network.layers)
        self._weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
        self._smoothings = _smoothings(network, sample)

    def logits(self, ids: str) -> str:
        op = self._op
        positions = op("Slice", self._stored("positions"), [0], op("Shape", ids, start=1))
        x = self._norm("norm", op("Add", self._vectors(ids), positions))
        for index in range(self._layers):
            x = self._layer(f"layers.{index}", x)
        x, owners = self._pooled(op("Squeeze", x, [0]), op("Squeeze", ids, [0]))
        x = self._norm("joined_norm", self._linear("join", x))
        x = op("Add", x, self._lstm("trunk", x))
        following = op("Concat", op("Slice", x, [1], [END]), op("Slice", x, [0], [1]), axis=0)
        x = op("com.microsoft.FastGelu", self._linear("gap", op("Concat", x, following, axis=1)))
        logits = op("Gemm", x, self._stored("heads.weight"), self._stored("heads.bias"), transB=1)
        return op("Gather", logits, op("Unsqueeze", owners, [0]))

    def _vectors(self, ids: str) -> str:
        op = self._op
        codes = op("Cast", op("Gather", self._stored("table.codes"), ids), to=onnx.TensorProto.INT32)
        x = op("Reshape", op("Gather", PAIRS.numpy(), codes), [0, 0, -1])
        x = op("Mul", x, op("Gather", self._stored("table.row_scale"), ids))
        return op("Mul", x, self._stored("table.column_scale"))

    def _layer(self, name: str, x: str) -> str:
        op, heads = self._op, self._weights[f"{name}.mix.weight"].shape[1] // HEAD_WIDTH
        parts = self._graph.ops("Split", 3, self._linear(f"{name}.qkv", x), axis=-1)
        heard = op("com.microsoft.MultiHeadAttention", *parts, num_heads=heads)
        x = self._norm(f"{name}.mixed_norm", op("Add", x, self._linear(f"{name}.mix", heard)))
        wide = op("com.microsoft.FastGelu", self._linear(f"{name}.widen", x))
        return self._norm(f"{name}.norm", op("Add", x, self._linear(f"{name}.narrow", wide)))

    def _pooled(self, x: str, ids: str) -> tuple[str, str]:
        op = self._op
        starts = op("Gather", self._stored("starts"), ids)
        owners = op("Sub", op("CumSum", op("Cast", starts, to=onnx.TensorProto.INT64), 0), 1)
        first = op("Squeeze", op("NonZero", starts), [0])
        last = op("Sub", op("Concat", op("Slice", first, [1], [END]), op("Shape", ids), axis=0), 1)
        owns = op("Equal", op("Unsqueeze", op("Gather", owners, first), [1]), owners)
        mean = op("MatMul", op("LpNormalization", op("Cast", owns, to=onnx.TensorProto.FLOAT), p=1), x)
        return op("Concat", op("Gather", x, first), op("Gather", x, last), mean, axis=1), owners

    def _lstm(self, name: str, x: str) -> str:
        op, width = self._op, TRUNK_WIDTH
        gates = np.arange(4 * width).reshape(4, -1)[[0, 3, 1, 2]].ravel()  # ONNX orders them i, o, f, c

        def both(forward: str, backward: str) -> str:
            return op(
                "Gather", op("Concat", *(op("Unsqueeze", v, [0]) for v in (forward, backward)), axis=0), gates, axis=-1
            )

        names = {part: [f"{name}.{part}_l0{way}" for way in ("", "_reverse")] for part in _LSTM_PARTS}
        (inputs, input_scale), (states, state_scale) = (
            map(both, *map(self._quantised, names[part]), strict=True) for part in _LSTM_PARTS[:2]
        )
        bias = op("Concat", *(both(*map(self._stored, names[part])) for part in _LSTM_PARTS[2:]), axis=1)
        zero = np.zeros((2, 4 * width), np.int8)
        operands = (op("Unsqueeze", x, [1]), inputs, states, bias, "", "", "", "", input_scale, zero, state_scale, zero)
        y = op("com.microsoft.DynamicQuantizeLSTM", *operands, hidden_size=width, direction="bidirectional")
        return op("Reshape", y, [0, -1])

    def _linear(self, name: str, x: str) -> str:
        smoothing = self._smoothings[name]
        x = self._op("Mul", x, self._graph.constant(smoothing, f"{name}.weight/smoothing"))
        operands = (x, *self._quantised(f"{name}.weight", smoothing), "", self._stored(f"{name}.bias"))
        return self._op("com.microsoft.DynamicQuantizeMatMul", *operands)

    def _norm(self, name: str, x: str) -> str:
        return self._op("LayerNormalization", x, self._stored(f"{name}.weight"), self._stored(f"{name}.bias"))

    def _stored(self, name: str) -> str:
        return self._graph.constant(self._weights[name], name)

    def _quantised(self, name: str, smoothing: np.ndarray | float = 1) -> tuple[str, str]:
        levels, scale = self._graph.quantised(self._weights[name] / smoothing)
        return self._graph.constant(levels, name), self._graph.constant(scale, f"{name}/scale")


_LSTM_PARTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")

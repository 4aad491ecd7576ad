"""Rewrites Silero's graph with MatMuls: ONNX Runtime takes its convolutions a frame at a time, which is much slower."""

from pathlib import Path

import numpy as np
import onnx

from efir.audio import Floats
from efir.models.graph import write_graph

HOP, SPECTRA = 128, 4  # a frame and its context give four spectra, each of two hops
STRIDES = (1, 2, 2, 1)


def convert(source: Path, target: Path) -> None:
    """The new graph has the same inputs, and the same first output."""
    tensors = {one.name: onnx.numpy_helper.to_array(one) for one in onnx.load(source).graph.initializer}
    with write_graph(target, weight_limit=0) as graph:
        x = graph.op("Pad", graph.input("input", ["frames", 576]), [0, 0, 0, 64], mode="reflect")
        x = graph.op("Gather", graph.op("Reshape", x, [0, -1, HOP]), np.arange(SPECTRA)[:, None] + [0, 1], axis=1)
        x = graph.op("Reshape", x, [-1, 2 * HOP])
        x = graph.op("MatMul", x, tensors["encoder.feature_extractor.forward_basis_buffer"][:, 0].T)
        x = graph.op("Sqrt", graph.op("Add", *graph.ops("Split", 2, graph.op("Mul", x, x), axis=1)))
        x, length = graph.op("Reshape", x, [-1, SPECTRA * (HOP + 1)]), SPECTRA
        for index, stride in enumerate(STRIDES):
            kernel, bias = (tensors[f"encoder.conv_layers.{index}.{name}"] for name in ("weight", "bias"))
            matrix, length = _unrolled(kernel, length, stride), -(-length // stride)
            x = graph.op("Relu", graph.op("Gemm", x, matrix, np.tile(bias, length)))
        weights = [value for name, value in tensors.items() if name.startswith("onnx::LSTM")]
        state = [graph.input(name, [1, 1, len(bias)]) for name in "hc"]
        x = graph.op("LSTM", graph.op("Unsqueeze", x, [1]), *weights, "", *state, hidden_size=len(bias))
        x = graph.op("MatMul", graph.op("Relu", x), tensors["decoder.conv1d.weight"][0])
        graph.output("speech_probs", graph.op("Sigmoid", graph.op("Add", x, tensors["decoder.conv1d.bias"])))


def _unrolled(kernel: Floats, length: int, stride: int) -> Floats:
    """A padded convolution of width 3 as one matrix: [length * inputs, places * outputs]."""
    taps = np.arange(length)[:, None] - np.arange(0, length, stride) + 1  # [step, place]
    matrix: Floats = np.einsum("spk,oik->sipo", taps[..., None] == np.arange(3), kernel)
    return matrix.reshape(length * kernel.shape[1], -1)

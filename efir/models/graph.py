"""Writes ONNX graphs op by op, with large weights streamed to a file beside them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper

from efir.audio import Floats

OPSETS = {"": 17, "com.microsoft": 1}
IR_VERSION = 9
INLINE_BYTES = 1024  # shape inference reads small constants, and cannot read external ones
PAGE_BYTES = 4096  # aligned weights are mapped, not copied
ZERO = np.uint8(128)  # the fast kernels take unsigned activations

Operand = str | ArrayLike  # a value's name, or a constant


class Graph:
    """A graph being written. `weight_limit` is the largest int8 weight: see `efir.models.int8`."""

    def __init__(self, weights_file: BinaryIO, weight_limit: int) -> None:
        self.proto = onnx.GraphProto(name="efir")
        self._weights_file = weights_file
        self._weight_limit = weight_limit

    def input(self, name: str, shape: Sequence[int | str], dtype: type = np.float32) -> str:
        self.proto.input.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
        )
        return name

    def output(self, name: str, value: str) -> None:
        self.proto.node.append(helper.make_node("Identity", [value], [name]))
        self.proto.output.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))

    def ops(self, op: str, count: int, *operands: Operand, **attributes: Any) -> list[str]:
        """An op with `count` results. A name such as "com.microsoft.QuickGelu" includes its domain."""
        domain, _, op = op.rpartition(".")
        inputs = [operand if isinstance(operand, str) else self.constant(operand) for operand in operands]
        results = [f"{op}_{len(self.proto.node)}_{index}" for index in range(count)]
        self.proto.node.append(helper.make_node(op, inputs, results, domain=domain, **attributes))
        return results

    def op(self, op: str, *operands: Operand, **attributes: Any) -> str:
        return self.ops(op, 1, *operands, **attributes)[0]

    def linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """x @ weight.T + bias in int8, with one scale for all of x."""
        rest = () if bias is None else ("", bias)
        return self.op("com.microsoft.DynamicQuantizeMatMul", x, *self.quantised(weight), *rest)

    def linear_by_row(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """The same with a scale for each row of x, so that no row affects another."""
        highest, lowest = (self.op(extreme, x, axes=[-1]) for extreme in ("ReduceMax", "ReduceMin"))
        step = self.op("Div", self.op("Max", highest, self.op("Neg", lowest), 1e-6), 127.0)
        steps = self.op("Reshape", step, [-1])
        levels = self.op("QuantizeLinear", x, steps, self.op("Expand", ZERO, self.op("Shape", steps)), axis=-2)
        quantised, scale = self.quantised(weight)
        y = self.op("com.microsoft.MatMulIntegerToFloat", levels, quantised, 1.0, scale, ZERO)
        y = self.op("Mul", y, step)
        return y if bias is None else self.op("Add", y, bias)

    def quantised(self, weight: Floats) -> tuple[NDArray[np.int8], Floats]:
        """Signed levels, transposed, and a scale for each output."""
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / self._weight_limit
        return np.rint(weight / scale[:, None]).astype(np.int8).T, scale

    def constant(self, value: ArrayLike, name: str = "") -> str:
        array: NDArray[Any] = np.asarray(value)
        array = array.astype(np.float32, copy=False) if array.dtype.kind == "f" else array
        tensor = numpy_helper.from_array(array, name or f"constant_{len(self.proto.initializer)}")
        if array.nbytes > INLINE_BYTES:
            file = self._weights_file
            file.write(bytes(-file.tell() % PAGE_BYTES))
            onnx.external_data_helper.set_external_data(tensor, Path(file.name).name, file.tell(), array.nbytes)
            file.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        self.proto.initializer.append(tensor)
        return tensor.name


@contextmanager
def write_graph(path: Path, weight_limit: int) -> Iterator[Graph]:
    with path.with_suffix(".weights").open("wb") as weights_file:
        graph = Graph(weights_file, weight_limit)
        yield graph
    imports = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
    path.write_bytes(helper.make_model(graph.proto, opset_imports=imports, ir_version=IR_VERSION).SerializeToString())

"""ONNX Runtime sessions. A call uses one thread; the pipeline runs one call per core."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from efir.audio import Floats
from efir.errors import ModelError, first_line

FATAL_ONLY = 4


class Session:
    """A graph that several threads may run at once. Unless `packed`, it reads its weights from their file's pages."""

    def __init__(self, graph: Path | bytes, packed: bool = True) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it keeps a plan for each input length, and lengths rarely repeat
        options.add_session_config_entry("session.disable_prepacking", str(int(not packed)))
        options.log_severity_level = FATAL_ONLY
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class
            cause = first_line(error)
            raise ModelError(f"cannot load a model ({cause}); if it is in the cache, delete its folder") from error
        self.inputs: list[str] = [value.name for value in self._session.get_inputs()]
        self.outputs: list[str] = [value.name for value in self._session.get_outputs()]

    def __call__(self, **inputs: NDArray[Any]) -> Sequence[Floats]:
        outputs: Sequence[Floats] = self._session.run(None, inputs)
        return outputs


class LargeSession:
    """Packing the weights takes as long as it saves in ten calls, so it waits until more than a clip is heard.

    The results are the same before and after, as long as only integer weights can be packed.
    """

    UNPACKED_CALLS = 3

    def __init__(self, graph: Path) -> None:
        self._graph, self._session, self._calls = graph, Session(graph, packed=False), count()

    def __call__(self, **inputs: NDArray[Any]) -> Sequence[Floats]:
        if next(self._calls) == self.UNPACKED_CALLS:
            self._session = Session(self._graph)
        return self._session(**inputs)

"""Stock int8 Parakeet: transformers' encoder exported to ONNX and quantised the usual way, with Efir's decoder."""

import logging
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from efir.audio import Samples
from efir.models.cache import converted
from efir.models.session import Session
from efir.progress import ignore_progress
from efir.recognizer.parakeet.features import mel_filters, power_spectrum
from efir.recognizer.parakeet.recognizer import WEIGHTS, Parakeet, Upper
from efir.recognizer.splice import Splice
from efir.transcript import Span


def export(source: Path, target: Path) -> None:
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from transformers import ParakeetForTDT

    class Encoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = ParakeetForTDT.from_pretrained(source, attn_implementation="eager")

        def forward(self, features: torch.Tensor) -> torch.Tensor:
            return self.model.encoder_projector(self.model.encoder(input_features=features).last_hidden_state)

    with tempfile.TemporaryDirectory() as folder:
        plain = f"{folder}/encoder.onnx"
        names = {"input_names": ["features"], "dynamic_axes": {"features": {1: "time"}}}
        torch.onnx.export(Encoder().eval(), torch.zeros(1, 200, 128), plain, dynamo=False, opset_version=17, **names)
        quantize_dynamic(plain, target / "encoder.onnx", weight_type=QuantType.QUInt8)


class StockParakeet(Parakeet):
    def __init__(self) -> None:
        super().__init__()
        weights = replace(WEIGHTS, files=(*WEIGHTS.files, "config.json"))
        self._encoder = Session(converted(weights, "stock-int8", export, ignore_progress) / "encoder.onnx")
        self._filters = mel_filters()

    def preprocess(self, samples: Samples) -> np.ndarray:
        features = np.log(power_spectrum(samples) @ self._filters + 2**-24)
        return (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-5)

    def encode(self, chunk: np.ndarray, turns: list[Span]) -> Upper:
        return Upper(Splice(turns, [turns[0].duration_ms]), self._encoder(features=chunk[None])[0][0])

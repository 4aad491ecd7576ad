"""NVIDIA's Parakeet TDT v3 as int8 ONNX graphs."""

from efir.recognizer.parakeet.recognizer import Parakeet

__all__ = ["Parakeet"]

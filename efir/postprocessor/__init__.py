"""From the recognizer's words to turns as they are read."""

from efir.postprocessor.turns import postprocess

__all__ = ["postprocess"]

"""Efir transcribes Ukrainian broadcast archives."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# Both libraries report usage by default, and read these only when first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from efir.errors import EfirError
from efir.knowledge import Knowledge, Term
from efir.settings import Settings
from efir.transcript import Transcript, Turn, Word

if TYPE_CHECKING:
    from efir.exports import ExportOptions, export
    from efir.kb import Archive
    from efir.pipeline.alignment.script import align
    from efir.pipeline.transcriber import Transcriber, transcribe
    from efir.postprocessor.written import normalize
    from efir.punctuation.punctuator import Punctuator

__version__ = "0.1.0"
__all__ = [
    "Archive",
    "EfirError",
    "ExportOptions",
    "Knowledge",
    "Punctuator",
    "Settings",
    "Term",
    "Transcriber",
    "Transcript",
    "Turn",
    "Word",
    "align",
    "export",
    "normalize",
    "transcribe",
]

# These bring in large libraries, so they are imported on first use.
_HOMES = {
    "Archive": "efir.kb",
    "ExportOptions": "efir.exports",
    "Punctuator": "efir.punctuation.punctuator",
    "Transcriber": "efir.pipeline.transcriber",
    "align": "efir.pipeline.alignment.script",
    "export": "efir.exports",
    "normalize": "efir.postprocessor.written",
    "transcribe": "efir.pipeline.transcriber",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'efir' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

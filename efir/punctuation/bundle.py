"""Loads taggers from a folder in Dewpoint's layout, which Efir's own follows. Only data is read, never code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from efir import __version__, data
from efir.audio import Floats
from efir.errors import ModelError, OptionError, readvised
from efir.models.cache import Weights
from efir.progress import ProgressHook
from efir.punctuation.labels import Mark
from efir.punctuation.scripts import base_language
from efir.punctuation.tagger import Tagger
from efir.transcript import Model

SHIPPED = data.FOLDER / "tagger"
ENSEMBLE, MEMBER, GAZETTEER = "ensemble_config.json", "vpunct_config.json", "gazetteer.json"
DEWPOINT, DEWPOINT_REVISION = "valkayuh/dewpoint", "4c45df7c148d096df50c8fbf47a9b0e34f08da68"
DEWPOINT_GRAPHS = {"mmbert-base": ["model.onnx"], "xlm-roberta-large": ["model.onnx", "model.onnx.data"]}


@dataclass(frozen=True)
class Bundle:
    model: Model
    members: list[tuple[Tagger, float]]  # each with its weight
    biases: dict[str, Floats]  # added to the logarithms of the marks' posteriors; by language, and "" for any other
    quote_bias: float | None  # the same for each quotation; None where quotes are not to be written
    forms: dict[str, dict[str, str]]  # mixed-case forms, by language and lower-case word
    languages: list[str] | None  # None where the bundle does not say

    def bias(self, language: str) -> Floats:
        return next(self.biases[key] for key in (language, base_language(language), "") if key in self.biases)

    def knows(self, language: str) -> bool:
        return self.languages is None or base_language(language) in self.languages


def load(name: str, progress: ProgressHook) -> Bundle:
    """`name` is efir, dewpoint or a folder, and may end in /MEMBER to take that member alone."""
    source, _, member = name.removeprefix("valkayuh/").partition("/")
    if source.lower() == "efir":
        return _from_folder(SHIPPED / member, Model("punctuator", name.lower(), __version__))
    if source.lower() != "dewpoint":
        return _from_folder(Path(name).expanduser(), None)
    if member and member not in DEWPOINT_GRAPHS:
        raise OptionError(f"Dewpoint has no member {member!r}; choose from {', '.join(DEWPOINT_GRAPHS)}")
    files = [GAZETTEER, ENSEMBLE]
    for each in [member] if member else DEWPOINT_GRAPHS:
        files += [f"{each}/{MEMBER}", f"{each}/tokenizer.json", *(f"onnx/{each}/{f}" for f in DEWPOINT_GRAPHS[each])]
    try:
        folder = Weights(DEWPOINT, DEWPOINT_REVISION, tuple(files)).fetch(progress)
    except ModelError as error:
        raise readvised(error, "check the connection, or give a folder with a copy in its place") from error
    return _from_folder(folder / member, Model("punctuator", f"{DEWPOINT}/{member}".rstrip("/"), DEWPOINT_REVISION))


def _from_folder(folder: Path, model: Model | None) -> Bundle:
    folder = folder.absolute()
    members = [folder] if (folder / MEMBER).is_file() else sorted(path.parent for path in folder.glob(f"*/{MEMBER}"))
    if not members:
        raise ModelError(f"{folder} holds no tagger; give efir, dewpoint, or a folder with MEMBER/{MEMBER}")
    root = members[0].parent
    graphs = [root / "onnx" / member.name / "model.onnx" for member in members]
    model = model or Weights("", "", tuple(str(g.relative_to(root)) for g in graphs), root).as_model("punctuator")
    try:
        # An ensemble is calibrated as a whole; a member alone has biases of its own.
        config = _read(root / ENSEMBLE if len(members) > 1 else members[0] / MEMBER)
        shares = config["weights"] if len(members) > 1 else [1.0]
        taggers = [
            Tagger(graph, member / "tokenizer.json", int(_read(member / MEMBER).get("max_len", 512)))
            for member, graph in zip(members, graphs, strict=True)
        ]
        weights = [share / sum(shares) for share in shares]
        biases = (config.get("punct_bias_per_lang") or {}) | {"": config.get("punct_bias") or []}
        return Bundle(
            model,
            list(zip(taggers, weights, strict=True)),
            {
                key.lower(): np.pad(np.array(bias, np.float32), (0, len(Mark) - len(bias)))
                for key, bias in biases.items()
            },
            config.get("quote_bias"),
            _read(root / GAZETTEER) if (root / GAZETTEER).exists() else {},
            config.get("languages"),
        )
    except (AttributeError, KeyError, TypeError, ValueError, ZeroDivisionError) as error:
        raise ModelError(f"the tagger's settings in {root} are not valid: {error!r}") from error


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise ModelError(f"{path} is not valid JSON: {error}") from error

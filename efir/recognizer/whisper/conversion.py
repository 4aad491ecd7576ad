"""Whisper's transformers files as an int8 CTranslate2 model. CTranslate2's own converter needs torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import SafetensorError, safe_open

from efir.errors import ModelError
from efir.progress import Progress, ProgressHook

TIMESTAMP_STEP_S = 0.02


def convert(source: Path, target: Path, progress: ProgressHook) -> None:
    """Fills `target` with all that faster-whisper needs to load it offline."""
    step = "Converting Whisper"
    progress(Progress(step, 0, 3, "parts"))
    try:
        spec = _read(source)
        spec.validate()
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise ModelError(f"{source} does not hold a multilingual Whisper model that Efir can read ({cause})") from error
    progress(Progress(step, 1, 3, "parts"))
    spec.optimize("int8_float32")
    progress(Progress(step, 2, 3, "parts"))
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)
    progress(Progress(step, 3, 3, "parts"))


def _read(source: Path) -> Any:
    config, generation, tokenizer = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "generation_config", "tokenizer")
    )
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    spec = WhisperSpec(config["encoder_layers"], config["encoder_attention_heads"], layers, heads)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    upper_half = [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = generation.get("alignment_heads") or upper_half  # fine-tuned models may list none

    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    timestamps = [f"<|{index * TIMESTAMP_STEP_S:.2f}|>" for index in range(config["vocab_size"] - len(ids))]
    spec.register_vocabulary(sorted(ids, key=ids.__getitem__) + timestamps)  # older tokenizers omit the timestamps

    _set_weights(spec, source / "model.safetensors")
    return spec


def _set_weights(spec: Any, path: Path) -> None:
    def tensor(name: str) -> Any:
        # Opened anew each time: a mapping that stays open counts the whole file as our memory.
        with safe_open(path, "numpy") as file:
            return file.get_tensor(f"model.{name}")

    def linear(target: Any, *names: str) -> None:
        """Several projections of one input become one. Keys have no bias."""
        weights = [tensor(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(weight), weight.dtype) if name.endswith("k_proj") else tensor(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        target.weight, target.bias = np.concatenate(weights), np.concatenate(biases)

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = tensor(f"{name}.weight"), tensor(f"{name}.bias")

    def attention(target: Any, name: str, *groups: tuple[str, ...]) -> None:
        for projection, group in zip(target.linear, groups, strict=True):
            linear(projection, *(f"{name}.{part}_proj" for part in group))
        norm(target.layer_norm, f"{name}_layer_norm")

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensor("decoder.embed_tokens.weight")
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = tensor(f"{side}.embed_positions.weight")
        norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", ("q", "k", "v"), ("out",))
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ("q",), ("k", "v"), ("out",))
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")

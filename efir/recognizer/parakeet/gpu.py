"""transformers' encoder in half precision, run a half at a time on batches."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence
from transformers import ParakeetEncoder, ParakeetEncoderConfig

from efir.audio import Floats, Samples
from efir.errors import ModelError, first_line
from efir.models.batching import Batcher
from efir.models.cache import Weights
from efir.progress import ProgressHook
from efir.recognizer.parakeet.encoder import Lower
from efir.recognizer.parakeet.features import DEVIATION_FLOOR, POWER_FLOOR, mel_filters, power_spectrum
from efir.recognizer.parakeet.layout import JOINT_WIDTH, LOWER_LAYERS, MEL_BINS, UPPER_LAYERS, WIDTH

LARGEST_BATCH = 16
SUBSAMPLING = 8


def architecture() -> tuple[ParakeetEncoder, torch.nn.Linear]:
    """The encoder and its projector, without Parakeet's weights."""
    config = ParakeetEncoderConfig(
        num_mel_bins=MEL_BINS, attention_bias=False, convolution_bias=False, scale_input=False
    )
    config._attn_implementation = "sdpa"
    return ParakeetEncoder(config).train(False), torch.nn.Linear(WIDTH, JOINT_WIDTH)


class HalfPrecisionEncoder:
    """Features and results stay in float32. Padding is masked, so a result does not depend on its batch."""

    def __init__(self, weights: Weights, device: str, progress: ProgressHook) -> None:
        self._device = _checked(device)
        with torch.device("meta"):
            self._model, self._projector = architecture()
        path = weights.fetch(progress) / "model.safetensors"
        with _faults():
            self._load(self._model, path, "encoder.")
            self._load(self._projector, path, "encoder_projector.")
            # Its frequencies are not in the checkpoint, and must keep their precision.
            self._model.encode_positions = type(self._model.encode_positions)(self._model.config).to(self._device)
            self._filters = torch.from_numpy(mel_filters()).to(self._device)
        # One thread for both halves: CUDA's libraries keep a workspace and plans for each thread that calls them.
        thread = ThreadPoolExecutor(1, "efir-gpu")
        self._lower = Batcher(self.lowers, LARGEST_BATCH, thread)
        self._upper = Batcher(self.uppers, LARGEST_BATCH, thread)

    def lower(self, samples: Samples) -> Lower:
        log_mel, layers = self._lower(power_spectrum(samples))
        return Lower(_fetched(log_mel), list(_fetched(layers)))

    def upper(self, hidden: Floats) -> Floats:
        return _fetched(self._upper(hidden))

    def lowers(self, powers: list[Floats]) -> list[tuple[Tensor, Tensor]]:
        with _running():
            log_mels = [torch.log(self._placed(power) @ self._filters + POWER_FLOOR) for power in powers]
            features = [(one - one.mean(0)) / (one.std(0, correction=0) + DEVIATION_FLOOR) for one in log_mels]
            lengths = [-(-len(power) // SUBSAMPLING) for power in powers]
            hidden = self._model.subsampling(pad_sequence(features, True).half(), self._mask(map(len, powers)))
            layers = torch.stack(list(self._through(LOWER_LAYERS, hidden, lengths)), 1)
            return [(log_mel, own[:, :length]) for log_mel, own, length in zip(log_mels, layers, lengths, strict=True)]

    def uppers(self, hiddens: list[Floats]) -> list[Tensor]:
        with _running():
            lengths = list(map(len, hiddens))
            *_, hidden = self._through(
                UPPER_LAYERS, pad_sequence(list(map(self._placed, hiddens)), True).half(), lengths
            )
            return [own[:length] for own, length in zip(self._projector(hidden), lengths, strict=True)]

    def _through(self, indices: range, hidden: Tensor, lengths: Sequence[int]) -> Iterator[Tensor]:
        # Only keys are masked: in half precision, a row with all of them masked would turn to NaN.
        mask, positions = self._mask(lengths)[:, None, None], self._model.encode_positions(hidden)
        for index in indices:
            yield (hidden := self._model.layers[index](hidden, attention_mask=mask, position_embeddings=positions))

    def _mask(self, lengths: Iterable[int]) -> Tensor:
        ends = torch.tensor(list(lengths))
        return (torch.arange(int(ends.max())) < ends[:, None]).to(self._device)

    def _placed(self, values: Floats) -> Tensor:
        return torch.from_numpy(values).to(self._device)

    def _load(self, module: torch.nn.Module, path: Path, prefix: str) -> None:
        try:
            with safe_open(path, "pt") as file:
                state = {
                    name: file.get_tensor(prefix + name).to(
                        self._device, torch.half if blank.is_floating_point() else None
                    )
                    for name, blank in module.state_dict().items()
                }
        except SafetensorError as error:
            raise ModelError(f"{path} is not Parakeet TDT v3: {error}") from error
        module.load_state_dict(state, assign=True)


def _checked(name: str) -> torch.device:
    device, found = torch.device(name), torch.cuda.device_count()
    if device.type == "cuda" and (device.index or 0) >= found:
        cause = f"torch sees {found} GPUs" if torch.version.cuda else "this build of torch has no CUDA"
        raise ModelError(f"cannot use {name}: {cause}")
    return device


def _fetched(values: Tensor) -> Floats:
    with _faults():
        fetched: Floats = values.float().cpu().numpy()
    if not np.isfinite(fetched).all():
        raise ArithmeticError("the encoder overflowed in half precision; transcribe this file with --device cpu")
    return fetched


@contextmanager
def _running() -> Iterator[None]:
    """Without cuDNN: it builds a plan for each new shape, and nearly every batch has one."""
    attention = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    with _faults(), torch.inference_mode(), torch.backends.cudnn.flags(enabled=False), sdpa_kernel(attention):
        yield


@contextmanager
def _faults() -> Iterator[None]:
    """A GPU that is full or has failed is no fault of the file's."""
    try:
        yield
    except RuntimeError as error:
        raise ModelError(f"the encoder's device failed: {first_line(error)}") from error

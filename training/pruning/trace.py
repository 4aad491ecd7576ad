"""Records what each feed-forward unit does on varied speech, and how much the decoder cares: `trace DATA WORK`."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from transformers import ParakeetForTDT

from efir.audio import SAMPLE_RATE, Samples
from efir.progress import ignore_progress
from efir.recognizer.parakeet.features import DEVIATION_FLOOR, POWER_FLOOR, mel_filters, power_spectrum
from efir.recognizer.parakeet.layout import BLANK
from efir.recognizer.parakeet.recognizer import WEIGHTS, Parakeet
from training.augmentation import Augmenter, at_level
from training.corpus import clips, read_audio
from training.synthesis import synthesised

PIECES, PIECE_SAMPLES = 120, 15 * SAMPLE_RATE  # of one length, since torch prepares its kernels for each
TEMPERATURE = 2.5  # so that a rival word counts even where the model is sure


def pieces(data: Path) -> Iterator[Samples]:
    """Half is Ukrainian, and half of the clips are degraded. No test set is among them."""
    random = np.random.default_rng(0)
    augment = Augmenter(data, random)

    def cut(speech: Iterable[Samples]) -> Iterator[Samples]:
        pending = np.zeros(0, np.float32)
        for samples in speech:
            pending = np.concatenate(
                [pending, augment(samples, 2) if random.random() < 0.5 else at_level(samples, 0.05)]
            )
            while len(pending) >= PIECE_SAMPLES:
                piece, pending = np.split(pending, [PIECE_SAMPLES])
                yield piece

    def read(name: str) -> Iterator[Samples]:
        return cut(read_audio(clip["audio"]) for clip in cycle(clips(data, name)))

    def said(*sources: str) -> Iterator[Samples]:
        sentences = zip(*(synthesised(data, source, "train", 2_000) for source in sources), strict=False)
        return cut(samples for _, samples in chain.from_iterable(sentences))

    lessons, ukrainian = read("uk-lessons"), said("uk-ntrex", "uk-rada", "uk-gec")
    order = [lessons, read("ru-voices"), ukrainian, read("en-voices"), lessons, said("ru-wikinews"), ukrainian]
    return map(next, islice(cycle([*order, read("librispeech-train")]), PIECES))


class Tracer:
    def __init__(self) -> None:
        folder = replace(WEIGHTS, files=(*WEIGHTS.files, "config.json")).fetch(ignore_progress)
        self._model = ParakeetForTDT.from_pretrained(folder, dtype=torch.bfloat16).eval().requires_grad_(False)
        self._decoder, self._filters = Parakeet().decoder, mel_filters()
        self._seen: dict[str, tuple[torch.Tensor, torch.Tensor]] = {}
        for index, layer in enumerate(self._model.encoder.layers):
            for block in ("feed_forward1", "feed_forward2"):
                layer.get_submodule(f"{block}.linear2").register_forward_hook(self._hook(f"{index}.{block}"))

    def _hook(self, name: str):
        return lambda _, inputs, output: self._seen.update({name: (inputs[0], output)})

    def __call__(self, samples: Samples) -> dict[str, torch.Tensor]:
        """For each block, its units' values and the gradient at its output, both [frames, width]."""
        log_mel = np.log(power_spectrum(samples) @ self._filters + POWER_FLOOR)
        features = torch.from_numpy((log_mel - log_mel.mean(0)) / (log_mel.std(0) + DEVIATION_FLOOR))
        hidden = self._model.encoder(input_features=features[None].bfloat16().requires_grad_()).last_hidden_state
        encoded = self._model.encoder_projector(hidden)[0]
        (path,) = self._decoder.greedy([encoded.detach().float().numpy()])
        predicted = torch.from_numpy(np.array([step.context.predicted for step in path])).bfloat16()
        logits = self._model.joint.head(torch.relu(encoded[[step.frame for step in path]] + predicted)).float()
        # The square of this sum's gradient is, on average, the Fisher information of the pieces and the durations.
        probe = sum(
            (
                (chances := (part / TEMPERATURE).log_softmax(1)) * (chances.detach() / 2).exp() * torch.randn_like(part)
            ).sum()
            for part in (logits[:, : BLANK + 1], logits[:, BLANK + 1 :])
        )
        gradients = torch.autograd.grad(probe, [output for _, output in self._seen.values()])
        trace = {}
        for (name, (units, _)), gradient in zip(self._seen.items(), gradients, strict=True):
            trace |= {f"{name}.units": units.detach()[0], f"{name}.gradient": gradient[0]}
        return trace


def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    tracer = Tracer()
    for index, samples in enumerate(pieces(data)):
        if not (path := work / f"{index:03}.safetensors").exists():
            torch.manual_seed(index)
            save_file(tracer(samples), path.with_suffix(".partial"))
            path.with_suffix(".partial").rename(path)
            print(path, flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

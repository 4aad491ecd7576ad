"""The encoder's speed on a device, from samples to results in the CPU's memory, on chunks of 10 to 24 s."""

import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from safetensors.torch import save_file

from efir.audio import SAMPLE_RATE
from efir.progress import ignore_progress
from efir.recognizer.parakeet.gpu import HalfPrecisionEncoder, architecture
from efir.recognizer.parakeet.recognizer import WEIGHTS

parser = ArgumentParser(description=__doc__)
parser.add_argument("--device", default="cuda", help="as torch names it")
parser.add_argument("--random-weights", action="store_true", help="download nothing")
parser.add_argument("--threads", type=int, default=24)
parser.add_argument("--chunks", type=int, default=500, help="in each of three rounds")
options = parser.parse_args()

with TemporaryDirectory() as folder:
    weights = WEIGHTS
    if options.random_weights:
        weights = replace(WEIGHTS, files=("model.safetensors",), folder=Path(folder))
        torch.manual_seed(0)
        parts = zip(("encoder", "encoder_projector"), architecture(), strict=True)
        save_file(torch.nn.ModuleDict(parts).state_dict(), Path(folder, "model.safetensors"))
    encoder = HalfPrecisionEncoder(weights, options.device, ignore_progress)

random = np.random.default_rng(0)
noise = random.normal(0, 0.1, 24 * SAMPLE_RATE).astype(np.float32)
with ThreadPoolExecutor(options.threads) as pool:
    for name in ("first round, with the warm-up", "second round", "third round"):
        lengths = random.integers(10 * SAMPLE_RATE, len(noise), options.chunks)
        started = time.perf_counter()
        list(pool.map(lambda length: len(encoder.upper(encoder.lower(noise[:length]).layers[-1])), lengths))
        print(f"{name}: {lengths.sum() / SAMPLE_RATE / (time.perf_counter() - started):.1f} times real time")
if options.device != "cpu":
    peak = torch.cuda.max_memory_reserved(options.device)
    print(f"{torch.cuda.get_device_name(options.device)}: torch held at most {peak / 1e9:.1f} GB")

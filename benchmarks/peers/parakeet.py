"""A bare Parakeet on Efir's chunks of speech, as a whole command: `parakeet stock|fp32|efir MEDIA RESULT`.

It also times the recognizer alone: after the start-up, the reading and the speech detection.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.peers.stock import StockParakeet
from efir.audio import SAMPLE_RATE
from efir.pipeline.chunks import Chunk, cut_chunks
from efir.pipeline.media import MediaReader
from efir.pipeline.speech import Silero
from efir.pipeline.transcriber import DECODED_TOGETHER
from efir.progress import ignore_progress
from efir.recognizer.parakeet.recognizer import WEIGHTS, Parakeet
from efir.streams import Streams, usable_cores

Texts = Callable[[list[Chunk]], Iterator[str]]


def in_streams(model: Parakeet) -> Texts:
    """A call on each core, and Efir's greedy decoder: the fastest way known to run an ONNX encoder."""
    streams = Streams(usable_cores())
    threadpool_limits(1)

    def texts(chunks: list[Chunk]) -> Iterator[str]:
        encoded = list(streams.map(lambda chunk: model.encode(model.preprocess(chunk.samples), [chunk.span]), chunks))
        batches = (encoded[first : first + DECODED_TOGETHER] for first in range(0, len(encoded), DECODED_TOGETHER))
        for batch in streams.map(model.decode, batches):
            yield from (" ".join(word.text for word in words) for words in batch)

    return texts


def in_transformers() -> Texts:
    import torch
    from transformers import AutoProcessor, ParakeetForTDT

    names = ("config.json", "generation_config.json", "processor_config.json", "tokenizer_config.json")
    folder = replace(WEIGHTS, files=WEIGHTS.files + names).fetch(ignore_progress)
    processor, model = AutoProcessor.from_pretrained(folder), ParakeetForTDT.from_pretrained(folder).eval()

    def texts(chunks: list[Chunk]) -> Iterator[str]:
        for chunk in chunks:
            with torch.inference_mode():
                pieces = model.generate(**processor(chunk.samples, sampling_rate=SAMPLE_RATE, return_tensors="pt"))
            yield from processor.batch_decode(pieces.sequences, skip_special_tokens=True)

    return texts


def main(kind: str, media: str, result: str) -> None:
    texts = in_transformers() if kind == "fp32" else in_streams({"stock": StockParakeet, "efir": Parakeet}[kind]())
    with MediaReader(Path(media), detector := Silero()) as reader:
        chunks = list(cut_chunks(reader.blocks(), detector))
    started = time.perf_counter()
    turns = [{"text": text} for text in texts(chunks)]
    Path(result).write_text(json.dumps({"turns": turns, "recognizer_s": time.perf_counter() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])

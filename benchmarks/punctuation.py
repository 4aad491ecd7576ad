"""Times the punctuator through each interface, beside XLM-R base: python -m benchmarks.punctuation TEXT

TEXT is bare words, a document a line.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.speed import EFIR, command
from efir import Punctuator
from training.punctuation.pretrained import XLM_R

PEER_WORDS, STREAMED_WORDS = 1_000, 100


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def peer(words: list[str]) -> float:
    """The encoder of the smallest published multilingual punctuators, in fp32 and without overlapping windows."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    model, tokenizer = (kind.from_pretrained(XLM_R[0], revision=XLM_R[1]) for kind in (AutoModel, AutoTokenizer))
    windows = torch.tensor([tokenizer(" ".join(words), verbose=False).input_ids]).split(256, 1)
    with torch.inference_mode():
        model(windows[0])
        return seconds_of(lambda: list(map(model, windows)))


def main(path: Path) -> None:
    words = path.read_text("utf-8").split()

    def row(name: str, count: int, seconds: float, peak: int = 0) -> None:
        print(
            f"| {name} | {count:,} | {seconds:.2f} | {count / seconds:,.0f} | {f'{peak / 1e9:.2f}' * bool(peak)} |",
            flush=True,
        )

    print("| | Words | Seconds | Words a second | Peak memory, GB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        short_lines = "\n".join(" ".join(words[first : first + 10]) for first in range(0, len(words) // 10, 10))
        texts = {"one sentence": " ".join(words[:10]), "a tenth, as one line": " ".join(words[: len(words) // 10])}
        for name, text in (
            texts | {"a tenth, in lines of ten": short_lines, "all, as one line": " ".join(words)}
        ).items():
            (file := Path(folder, "text.txt")).write_text(text, "utf-8")
            row(f"`efir punctuate`: {name}", len(text.split()), *command(*EFIR, "punctuate", file))
    tenth = words[: len(words) // 10]
    piped = partial(
        subprocess.run, [*EFIR, "punctuate", "--stream"], input=" ".join(tenth).encode(), capture_output=True
    )
    row("`efir punctuate --stream`: a tenth", len(tenth), seconds_of(piped))
    punctuator = Punctuator()
    row("`Punctuator.restore`: a tenth", len(tenth), seconds_of(partial(punctuator.restore, " ".join(tenth))))
    stream = punctuator.stream()
    pushed = seconds_of(lambda: [stream.push(word + " ") for word in words[:STREAMED_WORDS]])
    row("`Stream.push`, a word at a time", STREAMED_WORDS, pushed)
    row("XLM-R base in transformers", PEER_WORDS, peer(words[:PEER_WORDS]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

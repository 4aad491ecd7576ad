"""F1 of the recognizer's marks, the tagger's and their fusion, against WER as noise is added.

python -m benchmarks.marks SHARED WORK SET... [--snr DB...]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from efir import Punctuator, Transcript, Turn, export
from efir.postprocessor.turns import postprocess
from efir.punctuation.decisions import START
from efir.punctuation.fusion import bare_tokens, fused
from training.augmentation import Augmenter
from training.corpus import clips
from training.punctuation.heard import heard


def tagged(punctuator: Punctuator, run: Turn) -> Turn:
    tokens = bare_tokens(run.words)
    labels = punctuator.decide(tokens, punctuator.posteriors(tokens), run.language, START, closes=True)
    texts = zip(run.words, punctuator.written(tokens, labels, run.language), strict=True)
    return replace(run, words=tuple(replace(word, text=text) for word, text in texts))


def score(shared: Path, name: str, paths: list[Path], transcripts: list[Transcript]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        for path, transcript in zip(paths, transcripts, strict=True):
            Path(folder, f"{path.stem}.json").write_bytes(export(transcript, "json"))
        command = [sys.executable, shared / "tools/score.py", "audio", shared / f"data/audio/{name}.jsonl", folder]
        return json.loads(subprocess.check_output(command))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path, help="keeps what the recognizer heard")
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--snr", type=int, nargs="*", default=[], help="also with noise this far below the speech")
    parser.add_argument("--model", default="efir")
    arguments = parser.parse_args()
    data, punctuator = arguments.shared / "data", Punctuator(arguments.model)
    ways = [list, partial(map, partial(tagged, punctuator)), partial(map, partial(fused, punctuator))]
    print("| Set | Noise | WER | Recognizer | Tagger | Fused | Capitals, the same three |\n" + "|---" * 7 + "|")
    for name in arguments.sets:
        paths = [clip["audio"] for clip in clips(data, name)]
        for snr in [None, *arguments.snr]:
            noise = (
                None if snr is None else partial(Augmenter(data, np.random.default_rng(0)).over, "noise", snr_db=snr)
            )
            plain = heard(paths, arguments.work / f"{name}{'' if snr is None else snr}.pickle", noise)
            scores = [
                score(
                    arguments.shared, name, paths, [replace(each, turns=postprocess(each.turns, way)) for each in plain]
                )
                for way in ways
            ]
            marks, capitals = ([f"{each[key]:.1f}" for each in scores] for key in ("f1_overall", "f1_capital"))
            level = "none" if snr is None else f"{snr} dB"
            print(
                f"| {name} | {level} | {scores[2]['wer']:.1f} | {' | '.join(marks)} | {', '.join(capitals)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()

"""Adapts the tagger to a newsroom's own punctuated text: python -m training.punctuation.finetune FILE... -o FOLDER"""

import argparse
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import torch

from efir.errors import EfirError
from efir.evaluation.marks import marked_words, score_marks
from efir.punctuation.bundle import GAZETTEER, MEMBER, SHIPPED
from efir.punctuation.punctuator import Punctuator
from efir.punctuation.reading import Written, read
from efir.punctuation.scripts import likely_language
from efir.textfile import TextFileError, read_lines
from training.punctuation import gazetteer
from training.punctuation.batches import BATCH, Batches
from training.punctuation.export import SHIPPED_MEMBER, read_member, write_member
from training.punctuation.fitting import Stage, fit
from training.punctuation.text import Source, to_text

LEAST_WORDS, HELD_OUT_WORDS = 1_000, 10_000  # at most a tenth is held out
LEAST_MARKS = 0.03  # a word; ordinary text has about 0.17
RATE, SUBWORDS_A_WORD = 4e-4, 2


def read_words(path: Path) -> list[Written]:
    """A line that ends bare before a small letter is wrapped, and goes on."""
    lines = [line for line in map(str.strip, read_lines(path)) if line]
    text = "".join((" " if line[0].islower() else "\n") + line for line in lines)
    written = read(text + "\n")
    if sum(any(sign in each.gap for sign in ",.?!") for each in written) <= LEAST_MARKS * len(written):
        raise TextFileError(path, "it has too little punctuated text to learn from")
    return written


def f1_of(model: Path, held_out: list[Written]) -> float:
    with Punctuator(str(model)) as punctuator:
        restored = punctuator.restore(" ".join(each.word.lower() for each in held_out))
    wanted = marked_words("".join(each.word + each.gap for each in held_out))
    return score_marks(wanted, marked_words(restored)).tallies["overall"].f1


def finetune(files: list[Path], output: Path, epochs: float) -> None:
    if output.exists():
        raise EfirError(f"{output} exists already; name a new folder")
    by_language, held_out = defaultdict(list), []
    texts = list(map(read_words, files))
    if (words := sum(map(len, texts))) < LEAST_WORDS:
        raise EfirError(f"{words} words are too few to learn from; give at least {LEAST_WORDS}")
    for written in texts:
        cut = len(written) - int(len(written) * min(0.1, HELD_OUT_WORDS / words))
        by_language[likely_language(" ".join(each.word for each in written))] += written[:cut]
        held_out += written[cut:]
    mix = [(to_text(Source("own", language), written), len(written)) for language, written in by_language.items()]

    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as work:
        bundle = Path(work, "bundle")
        network, tokenizer = read_member(SHIPPED, SHIPPED_MEMBER)
        stage = Stage("tuning", max(round(epochs * words * SUBWORDS_A_WORD / BATCH), 1), RATE, 0)
        dev = Batches([(to_text(mix[0][0].source, held_out), 1)], tokenizer, 0).some(1)
        fit(network, stage, partial(Batches, mix, tokenizer), dev, Path(work, "checkpoint.pt"))
        write_member(bundle, SHIPPED_MEMBER, network, tokenizer, Batches(mix, tokenizer, 0)()[0])
        shutil.copyfile(SHIPPED / SHIPPED_MEMBER / MEMBER, bundle / SHIPPED_MEMBER / MEMBER)  # with its biases
        forms = json.loads((SHIPPED / GAZETTEER).read_bytes())
        for language, written in by_language.items():
            forms[language] |= gazetteer.found_forms(written)
        (bundle / GAZETTEER).write_text(json.dumps(forms, ensure_ascii=False) + "\n", "utf-8")
        bundle.rename(output)
    before, after = f1_of(SHIPPED, held_out), f1_of(output, held_out)
    print(f"F1 on {len(held_out)} held-out words: {before:.1f} before, {after:.1f} with {output}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--output", "-o", type=Path, required=True, help="a new folder for the tagger")
    parser.add_argument("--epochs", type=float, default=2, help="how often to read the text")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    try:
        finetune(arguments.files, arguments.output, arguments.epochs)
    except (EfirError, OSError) as error:
        sys.exit(f"finetune: {error}")


if __name__ == "__main__":
    main()

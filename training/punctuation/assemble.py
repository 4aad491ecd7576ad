"""Makes a calibrated bundle of the trained network: python -m training.punctuation.assemble DATA WORK BUNDLE"""

import json
import sys
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from efir.punctuation.bundle import GAZETTEER
from efir.punctuation.decisions import logarithm
from efir.punctuation.labels import Mark
from efir.punctuation.reading import Written, read
from efir.punctuation.tagger import Tagger
from efir.streams import Streams, usable_cores
from training.corpus import documents
from training.punctuation import calibration, gazetteer, text
from training.punctuation.batches import WINDOW, Batches
from training.punctuation.calibration import Tagged
from training.punctuation.export import SHIPPED_MEMBER, member_paths, write_member
from training.punctuation.network import Network

DEV = {"uk": text.MODERN_UKRAINIAN, "ru": ["ru-wikinews", "ru-ntrex"], "en": ["en-senedd", "en-ntrex"]}
DEV_WORDS = 20_000  # of each set, about


def dev_documents(data: Path, name: str) -> list[list[Written]]:
    found = [read(document + "\n")[: DEV_WORDS // 4] for document in documents(data, name, "dev")]
    return [each for each, words in zip(found, accumulate(map(len, found)), strict=True) if words <= DEV_WORDS and each]


def settings(sets: dict[str, Tagged]) -> dict:
    overall = calibration.mark_bias(list(sets.values()), np.zeros(len(Mark)))
    biases = {lang: calibration.mark_bias([sets[name] for name in names], overall) for lang, names in DEV.items()}
    for language, names in DEV.items():
        for name in names:
            scores = calibration.scores_of(
                sets[name].labels[:, 0], logarithm(sets[name].posteriors.marks) + biases[language]
            )
            print(f"{name}: F1 {scores.tallies['overall'].f1:.1f}, macro {scores.macro_f1:.1f}")
    ukrainian = [sets[name] for name in DEV["uk"]]
    quote_bias = calibration.quote_bias(ukrainian)
    quotes = calibration.quote_tally(ukrainian, quote_bias or 0)
    print(f"quotes, bias {quote_bias}: precision {quotes.precision:.1f}, recall {quotes.recall:.1f}, {quotes}")
    return {
        "languages": list(DEV),
        "punct_bias": overall.tolist(),
        "punct_bias_per_lang": {language: bias.tolist() for language, bias in biases.items()},
        "quote_bias": quote_bias,
    }


def write_gazetteer(data: Path, bundle: Path) -> None:
    forms = {}
    for language in DEV:
        sources = [source for source in text.SOURCES if source.language == language and not source.old]
        written = [word for source in sources for word in text.read_documents(data, source)]
        forms[language] = gazetteer.found_forms(written) | gazetteer.known_forms(language)
    (bundle / GAZETTEER).write_text(json.dumps(forms, ensure_ascii=False) + "\n", "utf-8")


def main(data: Path, work: Path, bundle: Path) -> None:
    tokenizer, network = Tokenizer.from_file(str(work / "tokenizer.json")), Network.of(torch.load(work / "final.pt"))
    sample, _ = Batches([(text.load(data, s), 1) for s in text.SOURCES if not s.old], tokenizer, 0)()
    write_member(bundle, SHIPPED_MEMBER, network, tokenizer, sample)
    write_gazetteer(data, bundle)

    graph, tokenizer_file, settings_file = member_paths(bundle, SHIPPED_MEMBER)
    tagger, streams = Tagger(graph, tokenizer_file, WINDOW), Streams(usable_cores())
    sets = {name: Tagged.of(dev_documents(data, name), tagger, streams) for names in DEV.values() for name in names}
    settings_file.write_text(json.dumps(json.loads(settings_file.read_bytes()) | settings(sets)) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

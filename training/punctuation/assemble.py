"""Makes a calibrated bundle of the trained members: python -m training.punctuation.assemble DATA WORK BUNDLE"""

import json
import sys
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from efir.punctuation.bundle import ENSEMBLE, GAZETTEER
from efir.punctuation.decisions import logarithm
from efir.punctuation.labels import Mark
from efir.punctuation.reading import Written, read
from efir.punctuation.tagger import Tagger
from efir.streams import Streams, usable_cores
from training.corpus import documents
from training.punctuation import calibration, gazetteer, text
from training.punctuation.batches import WINDOW
from training.punctuation.calibration import Tagged
from training.punctuation.export import member_paths, write_member
from training.punctuation.network import SHAPES, Network
from training.punctuation.vocabulary import word_starts

DEV = {"uk": ["uk-rada", "uk-speeches", "uk-gec"], "ru": ["ru-wikinews", "ru-ntrex"], "en": ["en-senedd", "en-ntrex"]}
DEV_WORDS = 20_000  # of each set, about


def dev_documents(data: Path, name: str) -> list[list[Written]]:
    found = [read(document + "\n")[: DEV_WORDS // 4] for document in documents(data, name, "dev")]
    return [each for each, words in zip(found, accumulate(map(len, found)), strict=True) if words <= DEV_WORDS and each]


def settings(sets: dict[str, Tagged], weights: list[float]) -> dict:
    overall = calibration.mark_bias(list(sets.values()), weights, np.zeros(len(Mark)))
    biases = {
        lang: calibration.mark_bias([sets[name] for name in names], weights, overall) for lang, names in DEV.items()
    }
    for language, names in DEV.items():
        for name in names:
            scores = calibration.scores_of(
                sets[name].labels[:, 0], logarithm(sets[name].mixed(weights).marks) + biases[language]
            )
            print(f"{weights} {name}: F1 {scores.tallies['overall'].f1:.1f}, macro {scores.macro_f1:.1f}")
    ukrainian = [sets[name] for name in DEV["uk"]]
    quote_bias = calibration.quote_bias(ukrainian, weights)
    quotes = calibration.quote_tally(ukrainian, weights, quote_bias or 0)
    print(
        f"{weights} quotes, bias {quote_bias}: precision {quotes.precision:.1f}, recall {quotes.recall:.1f}, {quotes}"
    )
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
    members = sorted(SHAPES)
    for member in members:
        tokenizer = Tokenizer.from_file(str(work / member / "tokenizer.json"))
        network = Network(word_starts(tokenizer), SHAPES[member])
        network.load_state_dict(torch.load(work / member / "final.pt"))
        write_member(bundle, member, network, tokenizer)
    write_gazetteer(data, bundle)

    taggers, streams = [Tagger(*member_paths(bundle, m)[:2], WINDOW) for m in members], Streams(usable_cores())
    sets = {name: Tagged.of(dev_documents(data, name), taggers, streams) for names in DEV.values() for name in names}
    for member, alone in zip(members, np.eye(len(members)).tolist(), strict=True):
        file = member_paths(bundle, member)[2]
        file.write_text(json.dumps(json.loads(file.read_bytes()) | settings(sets, alone)) + "\n")
    weights = calibration.member_weights(list(sets.values()))
    (bundle / ENSEMBLE).write_text(json.dumps({"weights": weights} | settings(sets, weights)) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""Trains the shipped tagger into WORK/final.pt: python -m training.punctuation.train DATA WORK"""

import sys
from functools import partial
from pathlib import Path

import torch

from training.punctuation import pretrained, text, vocabulary
from training.punctuation.batches import Batches
from training.punctuation.fitting import Stage, dev_report, fit
from training.punctuation.network import Network
from training.punctuation.pruning import prune

# Percent of the windows: to read the bulk of the text, and to lean toward today's language and speech.
SHARES = {
    "uk-rada": {"bulk": 1, "modern": 3.5},
    "uk-speeches": {"bulk": 3, "modern": 9},
    "uk-gec": {"bulk": 9.5, "modern": 28},
    "uk-ntrex": {"bulk": 1, "modern": 2.5},
    "uk-tatoeba": {"bulk": 3, "modern": 5.5},
    "uk-plug": {"bulk": 54, "modern": 22},
    "uk-eltec": {"bulk": 9, "modern": 2},
    "uk-drama": {"bulk": 2, "modern": 2},
    "ru-wikinews": {"bulk": 4.5, "modern": 11},
    "ru-ntrex": {"bulk": 1, "modern": 2},
    "ru-tatoeba": {"bulk": 2.5, "modern": 3},
    "ru-drama": {"bulk": 5, "modern": 3},
    "en-senedd": {"bulk": 3.5, "modern": 5},
    "en-ntrex": {"bulk": 1, "modern": 1.5},
}
# Each stage with its shares, and the weights to which the encoder's 57 million are first pruned.
STAGES = [
    (Stage("whole", 260, 7e-4, 4e-4), "modern", 57e6),
    (Stage("pruned once", 160, 7e-4, 5e-4), "modern", 41e6),
    (Stage("pruned twice", 260, 8e-4, 6e-4), "modern", 31e6),
    (Stage("bulk", 1450, 1.1e-3, 6e-4), "bulk", 25e6),
    (Stage("modern", 2400, 6e-4, 0), "modern", 25e6),
]
PRUNING_BATCHES = 16


def main(data: Path, work: Path) -> None:
    torch.manual_seed(0)
    texts = [text.load(data, source) for source in text.SOURCES]
    tokenizer, rows = vocabulary.pruned(pretrained.fetch("tokenizer.json"), (w for each in texts for w in each.words))
    work.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(work / "tokenizer.json"), pretty=False)
    network = pretrained.network(tokenizer, rows)
    held_out = [(text.load(data, s, "dev"), 1) for s in text.SOURCES if s.name in text.MODERN_UKRAINIAN]
    dev = Batches(held_out, tokenizer, 0).some(7)

    def batches(shares: str, name: str, step: int) -> Batches:
        return Batches([(each, SHARES[each.source.name][shares]) for each in texts], tokenizer, f"{name} {step}")

    for stage, shares, weights in STAGES:
        if (checkpoint := work / f"{stage.name}.pt").exists():
            network = Network.of(torch.load(checkpoint)["network"])
        else:
            prune(network, weights, batches("modern", "pruning", int(weights)).some(PRUNING_BATCHES))
            print(f"{stage.name}, at first: {dev_report(network, dev)}", flush=True)
        fit(network, stage, partial(batches, shares, stage.name), dev, checkpoint)
    torch.save(network.state_dict(), work / "final.pt")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

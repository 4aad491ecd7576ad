"""Trains one member of the shipped tagger: python -m training.punctuation.train DATA WORK minilm|lstm"""

import argparse
from functools import partial
from pathlib import Path

import torch
from tokenizers import Tokenizer

from training.punctuation import pretrained, text, vocabulary
from training.punctuation.batches import Batches
from training.punctuation.fitting import Batch, Stage, fit
from training.punctuation.network import SHAPES, Network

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
STAGES = {
    "minilm": [Stage("bulk", 6500, 1e-3, 5.5e-4), Stage("modern", 5000, 5.5e-4, 0)],
    "lstm": [Stage("bulk", 9000, 3e-3, 1.8e-3), Stage("modern", 3000, 1.8e-3, 0)],
}
BATCH = {"minilm": 1024, "lstm": 1536}
DEV = ["uk-rada", "uk-speeches", "uk-gec"]


def batches_for(member: str, mix: list[tuple[text.Text, float]], tokenizer: Tokenizer, seed: int) -> Batches:
    return Batches(mix, tokenizer, BATCH[member], not SHAPES[member].layers, seed)


def dev_batches(member: str, texts: list[text.Text], tokenizer: Tokenizer) -> list[Batch]:
    draw = batches_for(member, [(each, 1.0) for each in texts], tokenizer, 0)
    return [draw() for _ in range(10)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="keeps the checkpoints")
    parser.add_argument("member", choices=SHAPES)
    arguments = parser.parse_args()
    member, folder = arguments.member, arguments.work / arguments.member
    torch.manual_seed(0)

    texts = [text.load(arguments.data, source) for source in text.SOURCES]
    original = pretrained.fetch(pretrained.MINILM, "tokenizer.json")
    tokenizer, rows = vocabulary.pruned(original, (word for each in texts for word in each.words))
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    network = Network(vocabulary.word_starts(tokenizer), SHAPES[member])
    if network.layers:
        pretrained.start_from_minilm(network, rows)
    else:
        pieces = vocabulary.pieces_of(tokenizer)
        network.table = pretrained.ComposedTable(pretrained.xlm_r_table(rows), pieces, network.shape.width)

    dev = dev_batches(member, [text.load(arguments.data, s, "dev") for s in text.SOURCES if s.name in DEV], tokenizer)
    for stage in STAGES[member]:
        mix = [(each, SHARES[each.source.name][stage.name]) for each in texts]
        fit(network, stage, partial(batches_for, member, mix, tokenizer), dev, folder / f"{stage.name}.pt")
    if not network.layers:
        table = network.table(torch.arange(len(rows))).detach()
        network.table = torch.nn.Embedding.from_pretrained(table)
    torch.save(network.state_dict(), folder / "final.pt")


if __name__ == "__main__":
    main()

"""The Ukrainian paper's tagger, on uk-brown: python -m training.punctuation.paper DATA WORK plain|pretrained

That corpus is for non-commercial use, so the result is for measuring and is never shipped.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from torch import Tensor, nn
from torch.nn import functional

from efir.evaluation.marks import OVERALL, Marked, score_marks
from efir.punctuation.punctuator import Punctuator
from efir.punctuation.reading import Written, read
from training.corpus import documents
from training.punctuation import pretrained
from training.punctuation.export import start_member
from training.punctuation.fitting import SCORED_AS, Batch, Stage, fit
from training.punctuation.text import UNKNOWN

WIDTH, WORDS, WINDOWS, EPOCHS = 128, 50, 32, 3
END = "</S>"


class PaperNetwork(nn.Module):
    """A bidirectional GRU, then a forward one whose state attends over the first and takes the result in late."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.table = nn.Embedding(words, WIDTH)
        nn.init.normal_(self.table.weight, std=0.1)
        self.context = nn.GRU(WIDTH, WIDTH, batch_first=True, bidirectional=True)
        self.state = nn.GRU(2 * WIDTH, WIDTH, batch_first=True)
        self.key, self.query = nn.Linear(2 * WIDTH, WIDTH // 2), nn.Linear(WIDTH, WIDTH // 2, bias=False)
        self.relevance = nn.Linear(WIDTH // 2, 1, bias=False)
        self.attended, self.gate = nn.Linear(2 * WIDTH, WIDTH, bias=False), nn.Linear(2 * WIDTH, WIDTH)
        self.output, self.drop = nn.Linear(WIDTH, 4), nn.Dropout(0.2)

    def forward(self, ids: Tensor) -> tuple[Tensor]:
        context = self.context(self.drop(self.table(ids)))[0]
        states = self.state(context)[0]
        before = torch.cat([torch.zeros_like(states[:, :1]), states[:, :-1]], 1)
        attention = self.relevance((self.query(before)[:, :, None] + self.key(context)[:, None]).tanh())[..., 0]
        attended = self.attended(attention.softmax(-1) @ context)
        logits = self.output(states + attended * self.gate(torch.cat([attended, states], -1)).sigmoid())
        # Each step tells what stands before its word; a tagger tells what follows.
        return (torch.cat([logits[:, 1:], logits[:, :1]], 1),)


def word_tokenizer(words: list[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordLevel(unk_token="<UNK>"))
    tokenizer.normalizer = normalizers.Replace(Regex(r"^\d.*"), "<NUM>")
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.WordLevelTrainer(
        vocab_size=100_000, min_frequency=2, special_tokens=[END, "<UNK>"], show_progress=False
    )
    tokenizer.train_from_iterator(words, trainer)
    tokenizer.post_processor = processors.TemplateProcessing(single=f"$A {END}", special_tokens=[(END, 0)])
    return tokenizer


def pretrained_table(tokenizer: Tokenizer) -> Tensor:
    """The principal components of each word's subwords in XLM-R's table: of their mean, and of the last."""
    subwords = Tokenizer.from_file(str(pretrained.fetch("tokenizer.json")))
    words = [tokenizer.id_to_token(index) for index in range(tokenizer.get_vocab_size())]
    pieces = [encoding.ids for encoding in subwords.encode_batch(words, add_special_tokens=False)]
    table = pretrained.weight("embeddings.word_embeddings.weight")
    table = functional.layer_norm(table - table.mean(0), table.shape[1:])
    vectors = torch.stack([table[own].mean(0) + table[own[-1]] for own in pieces])
    vectors -= vectors.mean(0)
    components = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -WIDTH:]
    return 0.4 * components / components.std()


def windows(written: list[Written], tokenizer: Tokenizer, seed: int) -> Callable[[], Batch]:
    words = [each.word.lower() for each in written]
    ids = torch.tensor(tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False).ids)
    targets, random = SCORED_AS[[int(each.label.mark) for each in written]], torch.Generator().manual_seed(seed)

    def draw() -> Batch:
        places = torch.randint(len(ids) - WORDS, (WINDOWS, 1), generator=random) + torch.arange(WORDS)
        return functional.pad(ids[places], (0, 1)), functional.pad(targets[places], (0, 1), value=UNKNOWN)[..., None]

    return draw


def plain_loss(network: nn.Module, batch: Batch) -> Tensor:
    return functional.cross_entropy(network(batch[0])[0].flatten(0, 1), batch[1].flatten())


def report(folder: Path, texts: list[list[Written]]) -> None:
    wanted, written = [], []
    with Punctuator(str(folder)) as punctuator:
        for text in texts:
            words = [each.word.lower() for each in text]
            wanted += [Marked(word, each.label.mark, False) for word, each in zip(words, text, strict=True)]
            labels = punctuator.predict(words).labels
            written += [Marked(word, label.mark, False) for word, label in zip(words, labels, strict=True)]
    scores = score_marks(wanted, written)
    for name in [*OVERALL, "overall"]:
        tally = scores.tallies[name]
        errors = 100 * (tally.written + tally.wanted - 2 * tally.right) / tally.wanted
        slot_errors = scores.slot_error_rate if name == "overall" else errors
        print(f"{name}: P {tally.precision:.1f}, R {tally.recall:.1f}, F1 {tally.f1:.1f}, SER {slot_errors:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "work", type=Path, help="keeps the checkpoint, and the tagger in a folder named as its embeddings"
    )
    parser.add_argument("embeddings", choices=["plain", "pretrained"])
    arguments = parser.parse_args()
    torch.manual_seed(0)
    train, dev, test = (
        [read(text + "\n") for text in documents(arguments.data, "uk-brown", split)]
        for split in ("train", "dev", "test")
    )
    train, dev = ([word for text in texts for word in text] for texts in (train, dev))
    tokenizer = word_tokenizer([each.word.lower() for each in train])
    network = PaperNetwork(tokenizer.get_vocab_size())
    if arguments.embeddings == "pretrained":
        network.table.weight.data = pretrained_table(tokenizer)

    graph = start_member(arguments.work, arguments.embeddings, tokenizer, {"max_len": WORDS + 1, "languages": ["uk"]})
    stage, draw = Stage("paper", EPOCHS * len(train) // (WORDS * WINDOWS), 3e-3, 0), windows(dev, tokenizer, 0)
    checkpoint = arguments.work / f"{arguments.embeddings}.pt"
    fit(network, stage, partial(windows, train, tokenizer), [draw() for _ in range(10)], checkpoint, plain_loss)
    write_graph(network, graph)
    report(arguments.work / arguments.embeddings, test)


def write_graph(network: PaperNetwork, path: Path) -> None:
    names = {
        "input_names": ["input_ids"],
        "output_names": ["punct_logits"],
        "dynamic_axes": {"input_ids": {1: "words"}},
    }
    with warnings.catch_warnings(action="ignore"):  # the newer exporter unrolls a GRU to one length
        torch.onnx.export(network.eval(), (torch.zeros(1, WORDS, dtype=torch.long),), path, dynamo=False, **names)


if __name__ == "__main__":
    main()

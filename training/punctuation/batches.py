"""Draws windows of subwords from a mix of texts."""

import random
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from efir.punctuation.labels import SENTENCE_ENDS, Mark
from training.punctuation.noise import Passage, with_errors, with_spelled_numbers
from training.punctuation.text import UNKNOWN, Text
from training.punctuation.vocabulary import CLOSING, OLD_OPENING, OPENING

BATCH, WINDOW, SHORT_WINDOW = 1536, 128, 16  # subwords
SHORT_SHARE = 0.06  # of batches: a turn may be a few words
FROM_SENTENCE_START = 0.4  # other windows are cut anywhere, as a long text's are
AROUND_QUESTION = 0.08
TWO_SOURCES = 0.05  # so that languages meet in one window
NOISY, ERROR_RATE = 0.5, 0.04
SPELLED = 0.5


class Stream:
    """Visits every part of a text, in random order, before it repeats any."""

    def __init__(self, text: Text, rng: random.Random) -> None:
        self.text, self._rng = text, rng
        self._starts = np.flatnonzero(np.isin(text.targets[:, 0], SENTENCE_ENDS)) + 1
        self._questions = np.flatnonzero(text.targets[:, 0] == Mark.QUESTION)
        self._places: list[int] = []

    def passage(self, words: int, from_sentence_start: bool) -> Passage:
        rng, text = self._rng, self.text
        if len(self._questions) > 100 and rng.random() < AROUND_QUESTION:
            first = int(rng.choice(self._questions)) - rng.randrange(words // 2)
        else:
            if not self._places:
                self._places = list(
                    range(rng.randrange(min(WINDOW // 2, len(text.words))), len(text.words), WINDOW // 2)
                )
                rng.shuffle(self._places)
            first = self._places.pop()
        if from_sentence_start and (after := np.searchsorted(self._starts, first)):
            first = int(self._starts[after - 1])
        places = np.arange(first, first + words) % len(text.words)
        passage: Passage = list(zip([text.words[i] for i in places], text.targets[places].tolist(), strict=True))
        if rng.random() < SPELLED:
            passage = with_spelled_numbers(passage, text.source.language, rng)
        return with_errors(passage, text.source.language, ERROR_RATE, rng) if rng.random() < NOISY else passage


class Batches:
    def __init__(self, mix: Sequence[tuple[Text, float]], tokenizer: Tokenizer, seed: int | str) -> None:
        self._rng = random.Random(seed)
        self._streams = [Stream(text, self._rng) for text, _ in mix]
        self._shares = [share for _, share in mix]
        self._pieces = cache(lambda word: tokenizer.encode(word, add_special_tokens=False).ids)

    def __call__(self) -> tuple[Tensor, Tensor]:
        """Subwords [window, position] and their targets [window, position, head], on each word's first."""
        length = SHORT_WINDOW if self._rng.random() < SHORT_SHARE else WINDOW
        ids, targets = zip(*(self._window(length) for _ in range(BATCH // length)), strict=True)
        return pad_sequence(ids, True, CLOSING), pad_sequence(targets, True, UNKNOWN)

    def some(self, count: int) -> list[tuple[Tensor, Tensor]]:
        return [self() for _ in range(count)]

    def _window(self, length: int) -> tuple[Tensor, Tensor]:
        rng, blank = self._rng, (UNKNOWN, UNKNOWN, UNKNOWN)
        stream, other = rng.choices(self._streams, self._shares, k=2)
        passage = stream.passage(length + 8, rng.random() < FROM_SENTENCE_START)
        if rng.random() < TWO_SOURCES and other.text.source.old == stream.text.source.old:
            ends = [index + 1 for index, (_, target) in enumerate(passage[: length // 2]) if target[0] in SENTENCE_ENDS]
            passage = passage[: rng.choice(ends)] + other.passage(length + 8, True) if ends else passage
        ids, targets = [OLD_OPENING if stream.text.source.old else OPENING], [blank]
        for word, target in passage[:length]:
            if pieces := self._pieces(word):
                ids += pieces
                targets += [target, *[blank] * (len(pieces) - 1)]
        kept = slice(length - 1)
        return torch.tensor([*ids[kept], CLOSING]), torch.from_numpy(np.array([*targets[kept], blank]))

"""One network with its tokenizer: from bare words to the posteriors of their labels."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from efir.audio import Floats
from efir.errors import ModelError, first_line
from efir.models.session import Session
from efir.punctuation.labels import Case, Mark, Quote
from efir.punctuation.windows import Window, plan
from efir.streams import Streams

HEADS = {"punct_logits": len(Mark), "case_logits": len(Case), "quote_logits": len(Quote)}
LONGEST_WORD = 64  # characters that the network reads of a word
WORDS_AT_ONCE = 10_000  # the tokenizer keeps a large record for each subword


class Posteriors(NamedTuple):
    """A row for each word, and a column for each Mark, Case or Quote."""

    marks: Floats
    cases: Floats
    quotes: Floats

    def of(self, words: slice) -> Posteriors:
        return Posteriors(*(head[words] for head in self))


class Tagger:
    """A class or a head that the graph lacks never occurs."""

    def __init__(self, graph: Path, tokenizer: Path, longest: int) -> None:
        self._session = Session(graph)
        if "input_ids" not in self._session.inputs or "punct_logits" not in self._session.outputs:
            raise ModelError(f"{graph} is not a tagger: it must take input_ids and give punct_logits")
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except Exception as error:  # the library raises plain exceptions
            raise ModelError(f"cannot load {tokenizer}: {first_line(error)}") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        probe = self._tokenizer.encode(["a"], is_pretokenized=True)
        own = [index for index, word in enumerate(probe.word_ids) if word is not None]
        self._opening, self._closing = probe.ids[: own[0]], probe.ids[own[-1] + 1 :]
        self._size = longest - len(self._opening) - len(self._closing)

    def __call__(self, words: Sequence[str], streams: Streams) -> Posteriors:
        pieces = list(self._pieces(words))
        offsets = np.cumsum([0, *map(len, pieces)])
        result = Posteriors(*(np.zeros((len(words), classes), np.float32) for classes in HEADS.values()))
        for head in result:
            head[:, 0] = 1
        windows = list(plan(offsets.tolist(), self._size))
        fill = partial(self._fill, result, pieces, offsets)
        list(streams.map(fill, windows) if len(windows) > 1 else map(fill, windows))
        return result

    def _pieces(self, words: Sequence[str]) -> Iterator[list[int]]:
        for first in range(0, len(words), WORDS_AT_ONCE):
            part = [
                word[:LONGEST_WORD].encode(errors="replace").decode() for word in words[first : first + WORDS_AT_ONCE]
            ]
            encoding = self._tokenizer.encode(part, is_pretokenized=True, add_special_tokens=False)
            pieces: list[list[int]] = [[] for _ in part]
            for word, piece in zip(encoding.word_ids, encoding.ids, strict=True):
                pieces[word or 0].append(piece)
            yield from (own[: self._size // 4] for own in pieces)

    def _fill(self, result: Posteriors, pieces: list[list[int]], offsets: NDArray[np.int64], window: Window) -> None:
        """A word's label is read from its first subword."""
        rows = np.array([row for row in range(window.kept.start, window.kept.stop) if pieces[row]], np.int64)
        if not len(rows):
            return
        ids = np.array([[*self._opening, *(piece for own in pieces[window.seen] for piece in own), *self._closing]])
        inputs = {"input_ids": ids.astype(np.int64), "attention_mask": np.ones(ids.shape, np.int64)}
        outputs = self._session(**{name: inputs[name] for name in self._session.inputs})
        by_name = dict(zip(self._session.outputs, outputs, strict=True))
        for name, head in zip(HEADS, result, strict=True):
            if name in by_name:
                logits = by_name[name][0, offsets[rows] - offsets[window.seen.start] + len(self._opening)]
                weights = np.exp(logits - logits.max(axis=1, keepdims=True))
                head[rows, : weights.shape[1]] = weights / weights.sum(axis=1, keepdims=True)

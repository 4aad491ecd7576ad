"""A word trigram model in packed arrays: how it is estimated, stored and asked."""

import io
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from threading import Lock
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from efir import data
from efir.folding import folded_words

NUMBER = "0"  # stands for every word with a digit
ORDER = 3
ID_BITS = 21  # three ids make one key
MAX_WORDS = 2**ID_BITS - 2
DISCOUNT = 0.85  # of each n-gram's count, left to shorter contexts; chosen by perplexity on the dev text
LEVELS_PER_NAT = 10  # a stored logarithm takes one byte

_loading = Lock()
_CHANCES = np.exp(-np.arange(256) / LEVELS_PER_NAT)
_CHANCES[-1] = 0


class Tables(NamedTuple):
    """P(word | context) = shares[context + word] + backoffs[context] * P(word | a shorter context)"""

    vocabulary: NDArray[np.uint8]  # sorted words, one a line, in UTF-8; an id is a line's number, from 1
    keys: NDArray[np.int64]  # each less the one before; the words alone come first
    shares: NDArray[np.uint8]
    backoffs: NDArray[np.uint8]


class NGrams:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        # Splitting the vocabulary into strings would take longer than all of a short run's look-ups.
        self._letters = tables.vocabulary.tobytes()
        self._ends = np.concatenate([[-1], np.flatnonzero(tables.vocabulary == ord("\n")), [len(self._letters)]]).data
        self._indices = range(len(self._ends) - 1)
        self._id = lru_cache(100_000)(self._find)
        self._keys = tables.keys.cumsum().data
        self._shares, self._backoffs = tables.shares.data, tables.backoffs.data
        self._chances: list[float] = _CHANCES.tolist()
        self._totals = np.append(0, _CHANCES[tables.shares[: len(self._indices)]].cumsum()).data

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        with np.load(io.BytesIO(packed)) as arrays:
            return cls(Tables(**arrays))

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, **self._tables._asdict())
        return file.getvalue()

    @property
    def words(self) -> list[str]:
        return self._letters.decode().split()

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, word: str) -> bool:
        return self._id(word) > 0

    def chance(self, word: str, context: Sequence[str] = (), least: float = 0.0) -> float:
        """`least` is the chance that a word has without its context, if the model gives it less."""
        key = self._id(word)
        chance, context_key = max(self._chances[self._shares[key - 1]] if key else 0, least), 0
        for distance, earlier in enumerate(context[:-ORDER:-1]):
            earlier_id = self._id(earlier)
            context_key |= earlier_id << ID_BITS * distance
            if not earlier_id or (row := self._row(context_key)) is None:
                break
            chance *= self._chances[self._backoffs[row]]
            if key and (row := self._row(context_key << ID_BITS | key)) is not None:
                chance += self._chances[self._shares[row]]
        return chance

    def chance_of_prefix(self, prefix: str) -> float:
        """That a word begins so, whatever its context."""
        first = bisect_left(self._indices, letters := prefix.encode(), key=self._word)
        stop = bisect_left(self._indices, letters + b"\xff", first, key=self._word)
        return float(self._totals[stop] - self._totals[first])

    def _word(self, index: int) -> bytes:
        return self._letters[self._ends[index] + 1 : self._ends[index + 1]]

    def _find(self, word: str) -> int:
        index = bisect_left(self._indices, letters := word.encode(), key=self._word)
        return index + 1 if index in self._indices and self._word(index) == letters else 0

    def _row(self, key: int) -> int | None:
        row = bisect_left(self._keys, key)
        return row if row < len(self._keys) and self._keys[row] == key else None


def shipped(language: str) -> NGrams:
    """The Ukrainian or the Russian model that training/decoding/ngrams.py builds."""
    with _loading:
        return _read_shipped(language)


@cache
def _read_shipped(language: str) -> NGrams:
    return NGrams.from_bytes((data.FOLDER / f"ngrams-{language}.npz").read_bytes())


def model_words(text: str) -> list[str]:
    return [word if word.isalpha() or not any(map(str.isdigit, word)) else NUMBER for word in folded_words(text)]


def estimate(
    texts: Iterable[Sequence[str]], least_counts: Sequence[int] = (1, 1), frequencies: Mapping[str, float] | None = None
) -> NGrams:
    """By absolute discounting, without the bigrams and the trigrams that are seen less than `least_counts` times.

    `frequencies`, if given, are the vocabulary and the words' chances without context.
    """
    numbers: dict[str, int] = {}
    stream = array("i")
    for text in texts:
        stream.extend([numbers.setdefault(word, len(numbers) + 1) for word in text])
        stream.append(0)  # no n-gram crosses this
    if frequencies is None:
        counts = np.bincount(stream, minlength=1)[1:]
        frequencies = dict(Counter(dict(zip(numbers, counts.tolist(), strict=True))).most_common(MAX_WORDS))
    words = sorted(frequencies)
    places = {word: place for place, word in enumerate(words, 1)}
    ids = np.array([0, *(places.get(word, 0) for word in numbers)], np.int64)[np.frombuffer(stream, np.intc)]

    chances = np.array([frequencies[word] for word in words], float)
    keys, shares, backoffs = [np.arange(1, len(words) + 1)], [chances / chances.sum()], [np.ones(len(words))]
    grams = ids
    for order in range(2, ORDER + 1):
        grams = np.where((grams[:-1] > 0) & (ids[order - 1 :] > 0), grams[:-1] << ID_BITS | ids[order - 1 :], 0)
        found, counts = np.unique(grams[grams > 0], return_counts=True)
        _, contexts = np.unique(found >> ID_BITS, return_inverse=True)
        share = (counts - DISCOUNT) / np.bincount(contexts, counts)[contexts]
        is_kept = counts >= least_counts[order - 2]
        keys.append(found[is_kept])
        shares.append(share[is_kept])
        backoffs[-1] -= np.bincount(np.searchsorted(keys[-2], keys[-1] >> ID_BITS), shares[-1], len(keys[-2]))
        backoffs.append(np.ones(len(keys[-1])))
    vocabulary = np.frombuffer("\n".join(words).encode(), np.uint8)
    steps = np.diff(np.concatenate(keys), prepend=0).astype(np.int64)
    return NGrams(Tables(vocabulary, steps, _levels(shares), _levels(backoffs)))


def _levels(chances: Sequence[NDArray[np.float64]]) -> NDArray[np.uint8]:
    levels: NDArray[np.float64] = np.round(-LEVELS_PER_NAT * np.log(np.concatenate(chances)))
    return levels.clip(0, len(_CHANCES) - 2).astype(np.uint8)

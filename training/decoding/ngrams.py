"""Builds efir/data/ngrams-uk.npz and ngrams-ru.npz: python -m training.decoding.ngrams DATA"""

import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import wordfreq

from efir.data import FOLDER
from efir.folding import folded_words
from efir.knowledge.ngrams import NGrams, estimate, model_words
from training.corpus import documents

MODERN = {"uk": ["uk-rada", "uk-speeches", "uk-gec", "uk-ntrex"], "ru": ["ru-wikinews", "ru-ntrex"]}
FICTION = {"uk": ["uk-plug", "uk-eltec", "uk-drama"], "ru": ["ru-drama"]}
LEAST_FREQUENCY = {"uk": 2e-8, "ru": 5e-8}  # rarer words of wordfreq's lists are mostly slips
TEXT_SHARE = 0.15  # of a word's chance without context; the rest is wordfreq's, which has today's words and names
LEAST_COUNTS = (2, 3)  # of a bigram and of a trigram; modern text counts twice


def texts(data: Path, sources: list[str], split: str = "train") -> Iterator[list[str]]:
    for source in sources:
        for text in documents(data, source, split):
            yield from map(model_words, text.split("\n"))


def build(data: Path, language: str) -> NGrams:
    recent = [*MODERN[language], f"{language}-tatoeba"]
    counts = Counter(word for text in texts(data, recent) for word in text)
    total = counts.total()
    frequencies = Counter({word: TEXT_SHARE * count / total for word, count in counts.items() if count > 1})
    for word, frequency in wordfreq.get_frequency_dict(language).items():
        if frequency >= LEAST_FREQUENCY[language]:
            frequencies[" ".join(folded_words(word))] += (1 - TEXT_SHARE) * frequency
    cyrillic = {word: chance for word, chance in frequencies.items() if re.fullmatch("[а-яіїєґ']+|0", word)}
    return estimate(texts(data, [*recent, *MODERN[language], *FICTION[language]]), LEAST_COUNTS, cyrillic)


def perplexity(model: NGrams, data: Path, language: str) -> float:
    """On the modern dev text, with a floor for unknown words."""
    logs = [
        math.log(model.chance(word, text[max(index - 2, 0) : index], 1e-8))
        for text in texts(data, MODERN[language], "dev")
        for index, word in enumerate(text)
    ]
    return math.exp(-sum(logs) / len(logs))


def main(data: Path) -> None:
    for language in MODERN:
        model = build(data, language)
        (FOLDER / f"ngrams-{language}.npz").write_bytes(model.to_bytes())
        print(f"{language}: {len(model.words)} words, {len(model)} n-grams")
        print(f"  perplexity {perplexity(model, data, language):.0f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

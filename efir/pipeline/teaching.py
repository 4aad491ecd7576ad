"""Makes language models from a user's text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from sys import intern

from efir.documents import SUFFIXES, read_paragraphs
from efir.errors import OptionError
from efir.knowledge.ngrams import estimate, model_words
from efir.postprocessor.language import ukrainian_odds
from efir.textfile import TextFileError

MOST_WORDS = 30_000_000
# From so many words, a bigram or a trigram that is seen once is left out, so that the model still loads quickly.
PRUNED_FROM = (3_000_000, 1_000_000)


def texts_in(paths: Iterable[Path], note: Callable[[str], None]) -> Iterator[str]:
    """The paragraphs of the files, and of the documents anywhere in the folders. `note` is told of the rest."""
    for path in paths:
        if not path.is_dir():
            yield from read_paragraphs(path)
            continue
        # Word and macOS keep files of their own beside a document, with its suffix.
        files = sorted(one for one in path.rglob("*") if one.is_file() and not one.name.startswith((".", "~$")))
        documents = [file for file in files if file.suffix.lower() in SUFFIXES]
        if not documents:
            raise TextFileError(path, f"it has no files of the kinds {', '.join(SUFFIXES)}")
        if others := sorted({file.suffix.lower() or "without a suffix" for file in files} - set(SUFFIXES)):
            note(f"{path}: {len(files) - len(documents)} of {len(files)} files are not read: {', '.join(others)}")
        for file in documents:
            try:
                yield from read_paragraphs(file)
            except TextFileError as error:
                note(f"not read: {error}")


def language_models(paragraphs: Iterable[str]) -> dict[str, tuple[int, bytes]]:
    """For Ukrainian and for Russian, if there is any: the words read, and the packed model."""
    texts: defaultdict[str, list[list[str]]] = defaultdict(list)
    language, total = "", 0
    for paragraph in paragraphs:
        words = list(map(intern, model_words(paragraph)))
        if (total := total + len(words)) > MOST_WORDS:
            raise OptionError(f"a language model takes at most {MOST_WORDS:,} words; leave out the oldest text")
        if odds := sum(map(ukrainian_odds, words)):
            # A line or a cue may end anywhere, so a text goes on until its language changes.
            if language != (language := "uk" if odds > 0 else "ru"):
                texts[language].append([])
            texts[language][-1] += words
    counts = {language: sum(map(len, own)) for language, own in texts.items()}
    return {
        language: (count, estimate(texts[language], [1 + (count > least) for least in PRUNED_FROM]).to_bytes())
        for language, count in counts.items()
    }

"""Gives the words of an existing script their times."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from efir.documents import read_script, unwrapped
from efir.errors import EfirError
from efir.folding import folded_words
from efir.pipeline.alignment.merit import Said
from efir.pipeline.alignment.pairing import Pair, paired
from efir.pipeline.teaching import language_models
from efir.pipeline.transcriber import Transcriber
from efir.postprocessor.spelling import spoken_form
from efir.postprocessor.written import written_words
from efir.progress import ProgressHook, ignore_progress
from efir.textfile import without_controls
from efir.transcript import Omission, Transcript, Word

MOST_WORDS = 500_000  # about two days of speech
# A word, with the marks that stand apart before it or after it. An opening one goes with the next word.
# Marks with no word left in the line are passed over at once.
_WORD = re.compile(r"((?:[^\w\s]+\s+)*+\S*\w\S*(?:\s+[^\w\s«„(\[№$]+(?!\S))*)|\S.*")


class Unit(NamedTuple):
    """One word of a script, or several that are written as one, such as a number in words."""

    texts: list[str]
    key: str
    paragraph: int


def align(
    transcriber: Transcriber, path: str | PathLike[str], script: str | Path, progress: ProgressHook = ignore_progress
) -> Transcript:
    """The script's words that were spoken, as they are written. `missed` has the rest, and the speech that it lacks.

    The recording is decoded with the script as its language model, so the script wins wherever the sound allows.
    """
    words = script_paragraphs(script)
    if not 0 < sum(map(len, words)) <= MOST_WORDS:
        raise EfirError(f"a script may have at most {MOST_WORDS:,} words" if words else "the script has no words")
    models = {language: packed for language, (_, packed) in language_models(map(" ".join, words)).items()}
    taught = transcriber.knowing(replace(transcriber.knowledge, language_models=models))
    if not (aligned := with_script(taught.transcribe(path, progress), words)).turns:
        raise EfirError(f"no word of the script was heard in {path}")
    return aligned


def script_paragraphs(script: str | Path) -> list[list[str]]:
    """The words of each."""
    paragraphs = read_script(script) if isinstance(script, Path) else unwrapped(script)
    return [words for paragraph in paragraphs if (words := script_words(paragraph))]


def script_words(text: str) -> list[str]:
    lines = unicodedata.normalize("NFC", without_controls(text)).splitlines()
    return [" ".join(word.split()) for line in lines for word in _WORD.findall(line) if word]


def with_script(transcript: Transcript, script: Sequence[Sequence[str]]) -> Transcript:
    """A turn ends where the heard one does, and where a paragraph does."""
    units, heard = list(_units(script)), list(transcript.words)
    owners = [index for index, turn in enumerate(transcript.turns) for _ in turn.words]
    pairs = list(paired([unit.key for unit in units], [Said(_key(word.text), word.confidence) for word in heard]))
    placed = (
        (owners[pair.heard.start], paragraph, word) for pair in pairs for paragraph, word in _timed(pair, units, heard)
    )
    turns = [
        replace(transcript.turns[owner], words=tuple(word for *_, word in own))
        for (owner, _), own in groupby(placed, key=lambda place: place[:2])
    ]
    missed = sorted([*transcript.missed, *_unpaired(pairs, units, heard)], key=lambda omission: omission.start_ms)
    voices = {turn.speaker for turn in turns}
    speakers = tuple(speaker for speaker in transcript.speakers if speaker.shown in voices)
    return replace(transcript, turns=tuple(turns), missed=tuple(missed), speakers=speakers)


def _units(script: Sequence[Sequence[str]]) -> Iterator[Unit]:
    """Here a word's times are its place in its paragraph."""
    for paragraph, texts in enumerate(script):
        for word in written_words([Word(text, place, place + 1, 1) for place, text in enumerate(texts)]):
            yield Unit(list(texts[word.start_ms : word.end_ms]), _key(word.text), paragraph)


def _key(text: str) -> str:
    return "".join(folded_words(text))


def _timed(pair: Pair, units: Sequence[Unit], heard: Sequence[Word]) -> Iterator[tuple[int, Word]]:
    """Each word after its paragraph's number. Several words share their time by their lengths."""
    paragraphs = [units[index].paragraph for index in pair.script for _ in units[index].texts]
    texts, said = [text for index in pair.script for text in units[index].texts], [heard[at] for at in pair.heard]
    start_ms, length_ms = said[0].start_ms, said[-1].end_ms - said[0].start_ms
    ends = list(accumulate(map(len, texts), initial=0))
    confidence = round(min(word.confidence for word in said) * pair.likeness, 3)
    for paragraph, text, (first, stop) in zip(paragraphs, texts, pairwise(ends), strict=True):
        spoken = " ".join(word.spoken for word in said) if len(texts) == 1 else spoken_form(text)
        times = (start_ms + length_ms * edge // ends[-1] for edge in (first, stop))
        yield paragraph, Word(text, next(times), next(times), confidence, said[0].language, spoken)


def _unpaired(pairs: Sequence[Pair], units: Sequence[Unit], heard: Sequence[Word]) -> Iterator[Omission]:
    done = heard_done = 0
    for script, said, _ in [*pairs, Pair(range(len(units), 0), range(len(heard), 0), 0)]:
        if texts := [text for unit in units[done : script.start] for text in unit.texts]:
            at_ms = heard[heard_done - 1].end_ms if heard_done else 0
            yield Omission("not_spoken", at_ms, at_ms, " ".join(texts))
        if extra := heard[heard_done : said.start]:
            yield Omission("not_in_script", extra[0].start_ms, extra[-1].end_ms, " ".join(word.text for word in extra))
        done, heard_done = script.stop, said.stop

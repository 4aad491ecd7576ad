"""Finds the transcripts that a user means, and the media beside each."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from efir.pipeline.ingest.discovery import MEDIA_SUFFIXES, Note, files_in
from efir.settings import LANGUAGES

SUFFIXES = (".json", ".vtt", ".srt")  # the one that holds most comes first
_CODES = {"ua": "uk", "ukr": "uk", "ukrainian": "uk", "rus": "ru", "russian": "ru", "eng": "en", "english": "en"}
_TAG = re.compile(rf"[._-]({'|'.join([*LANGUAGES, *_CODES])})(-[a-z]{{2,4}})?$|\.(forced|sdh|cc|default|aligned)$")


def transcript_files(paths: Sequence[Path], language: str | None, note: Note) -> list[Path]:
    """Each once. Of several for one recording, the best comes first: by its language, and then by its format."""
    listed = (file for path in paths if path.is_dir() for file in files_in(path, note))
    found = [*(file for file in listed if file.suffix.lower() in SUFFIXES), *(p for p in paths if not p.is_dir())]

    def rank(path: Path) -> tuple[Path, str, bool, int]:
        suffix, is_other = path.suffix.lower(), named_language(path) not in (None, language or "uk")
        return *programme_of(path), is_other, (*SUFFIXES, suffix).index(suffix)

    return sorted({os.path.realpath(path): path for path in found}.values(), key=rank)


def programme_of(path: Path) -> tuple[Path, str]:
    """The same for news.srt, News.vtt and news.uk.srt in one folder."""
    return path.parent, list(_stems(path))[-1]


def named_language(path: Path) -> str | None:
    """As in news.uk.srt."""
    codes = (tag[1] for stem in _stems(path) if (tag := _TAG.search(stem)) and tag[1])
    return next((_CODES.get(code, code) for code in codes), None)


class Neighbours:
    """Lists each folder once."""

    def __init__(self) -> None:
        self._folders: dict[Path, dict[str, list[Path]]] = {}

    def media(self, transcript: Path, name: str = "") -> list[Path]:
        """The files that fit best. `name` is the one that the transcript gives, and never leads to another folder."""
        if transcript.parent not in self._folders:
            self._folders[transcript.parent] = _by_name(transcript.parent)
        files = self._folders[transcript.parent]
        fitting = next((files[key] for key in (_folded(name), *_stems(transcript)) if key in files), [])
        return [path for path in fitting if path.name == name or path.stem == transcript.stem] or fitting


def _by_name(folder: Path) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path in sorted(folder.glob("*")):
        if path.suffix.lower() not in SUFFIXES and path.is_file():
            if path.suffix:
                files[_folded(path.name)].append(path)
            if path.suffix.lower() in MEDIA_SUFFIXES:
                files[_folded(path.stem)].append(path)
    return files


def _stems(path: Path) -> Iterator[str]:
    """The whole stem, and then with one tag fewer each time."""
    yield (stem := _folded(path.stem))
    while (tag := _TAG.search(stem)) and tag.start():
        yield (stem := stem[: tag.start()])


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()

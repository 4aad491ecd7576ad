"""Imports one file after another."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from efir.air_time import from_file_name
from efir.errors import MediaError
from efir.kb import Archive
from efir.kb.imports import Outcome, store_import
from efir.kb.source import Source, Stamp
from efir.pipeline.importing.pairing import Neighbours, named_language, programme_of
from efir.pipeline.importing.reading import from_cues, from_json_file
from efir.pipeline.ingest.discovery import Note
from efir.subtitle_files import parse_subtitles
from efir.textfile import read_text

LONGEST_TITLE = 200


@dataclass(frozen=True)
class ImportOptions:
    media: Path | None = None
    language: str | None = None
    start_timecode: str | None = None
    name_pattern: str | None = None
    facts: Mapping[str, str] = field(default_factory=dict)  # for recordings that lack them
    force: bool = False


class Imported(NamedTuple):
    recording_id: int
    outcome: Outcome
    media: Path | None


class Importer:
    def __init__(self, archive: Archive, options: ImportOptions, note: Note) -> None:
        self._archive, self._options, self._note = archive, options, note
        self._neighbours = Neighbours()
        self._taken: dict[object, Path] = {}  # the file that this run took for each recording

    def take(self, path: Path) -> Imported | None:
        """None if this run has taken a better file for the same recording."""
        options, note, title = self._options, partial(self._note_on, path), ""
        own = from_json_file(path) if path.suffix.lower() == ".json" else None
        fitting = [options.media] if options.media else self._neighbours.media(path, own.media.name if own else "")
        media = next(iter(fitting), None)
        key = media.resolve() if media else programme_of(path)
        if key in self._taken:
            note(f"left out, since {self._taken[key].name} is for the same recording")
            return None
        if len(fitting) > 1:
            note(f"{' and '.join(one.name for one in fitting)} fit it, and the first is taken; --media chooses another")
        if not (transcript := own):
            cues, title = parse_subtitles(read_text(path), path)
            language = options.language or named_language(path)
            transcript = from_cues(cues, path, media, language, options.start_timecode, note)
            if title:
                note(f"the text above its first cue is taken for a title, not for speech: {title[:LONGEST_TITLE]}")
        self._taken[key] = path
        names = (media.name if media else transcript.media.name, path.name)
        air_time = next(filter(None, (from_file_name(name, options.name_pattern) for name in names)), None)
        facts = {"title": title[:LONGEST_TITLE], "air_time": air_time, **options.facts}
        file, _ = _known(path)
        held = _known(media) if media else None
        return Imported(*store_import(self._archive, transcript, file, held, facts, force=options.force), media)

    def _note_on(self, path: Path, line: str) -> None:
        self._note(f"{path}: {line}")


def _known(path: Path) -> tuple[Source, Stamp]:
    try:
        stamp = Stamp.of(path)
        return Source.from_file(path), stamp
    except MediaError as error:
        raise MediaError(f"{path}: {error}") from error

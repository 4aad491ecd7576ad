"""Finds the media that a user means: files, folders and manifests, once or as they arrive."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from efir.air_time import DateOrder, from_file_name
from efir.errors import MediaError, OptionError
from efir.kb.bucket import BucketPath, is_plain
from efir.kb.media_store import is_playback_copy
from efir.kb.source import Stamp
from efir.pipeline.manifest import Entry, read_manifest

MANIFEST_SUFFIXES = (".csv", ".tsv", ".txt")
MEDIA_SUFFIXES = frozenset(
    """.3gp .aac .ac3 .aif .aifc .aiff .amr .ape .asf .au .avi .bwf .caf .dif .dts .dv .eac3 .f4v .flac .flv .gsm .gxf
    .lxf .m2t .m2ts .m2v .m4a .m4b .m4v .mka .mkv .mod .mov .mp1 .mp2 .mp3 .mp4 .mpa .mpeg .mpg .mts .mxf .oga .ogg .ogv
    .opus .ra .rf64 .rm .rmvb .s48 .spx .tod .trp .ts .tta .vob .w64 .wav .webm .wma .wmv .wtv .wv""".split()
)

Note = Callable[[str], None]


@dataclass(frozen=True)
class Inputs:
    """A manifest's own air time comes before the one in a file's name."""

    paths: Sequence[Path]
    name_pattern: str | None = None
    date_order: DateOrder | None = None

    def entries(self, note: Note) -> list[Entry]:
        """Each file once, in a fixed order, by its real path."""
        found: dict[Path, Entry] = {}
        for path in self.paths:
            if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
                raise OptionError(f"{path} is a workbook; save it as CSV")
            is_manifest = path.suffix.lower() in MANIFEST_SUFFIXES and not _is_folder(path)
            if is_manifest and isinstance(path, BucketPath):
                raise OptionError(f"{path} is in a bucket; a manifest must be a local file")
            for entry in read_manifest(path, note, self.date_order) if is_manifest else [Entry(path)]:
                for file in _media_in(entry.path, note) if _is_folder(entry.path) else [entry.path]:
                    real = file if isinstance(file, BucketPath) else Path(os.path.realpath(file))
                    if is_manifest or real not in found:
                        found[real] = self._completed(entry._replace(path=real), file.name)
        if self.name_pattern and (undated := [path.name for path, entry in found.items() if not entry.air_time]):
            note(f"the name pattern fits {len(found) - len(undated)} of {len(found)} files; not {undated[0]}")
        return list(found.values())

    def _completed(self, entry: Entry, name: str) -> Entry:
        air_time = entry.air_time or (from_file_name(name, self.name_pattern) if self.name_pattern else None)
        return entry._replace(air_time=air_time)


def arrivals(inputs: Inputs, settle_s: float, note: Note) -> Iterator[list[Entry]]:
    """Without end: the files that are new or changed, once they have stayed the same for `settle_s`."""
    changed: dict[Path, tuple[Stamp, float]] = {}
    given: dict[Path, tuple[Stamp, Entry]] = {}
    while True:
        started, settled = time.monotonic(), []
        for entry in inputs.entries(note):
            with suppress(MediaError):  # it is gone again, or has yet to come
                stamp = Stamp.of(entry.path)
                if entry.path not in changed or changed[entry.path][0] != stamp:
                    changed[entry.path] = stamp, time.monotonic()
                elif time.monotonic() - changed[entry.path][1] >= settle_s and given.get(entry.path) != (stamp, entry):
                    given[entry.path] = stamp, entry
                    settled.append(entry)
        looking_s = time.monotonic() - started
        yield settled
        note = _ignore
        time.sleep(max(min(settle_s / 4, 5), 0.1, 10 * looking_s))  # looking takes at most a tenth of a core


def _is_folder(path: Path) -> bool:
    """A bucket raises if it is missing and the keys may not know that. Reading it will tell the user so."""
    with suppress(OSError):
        return path.is_dir()
    return False


def _ignore(_: str) -> None:
    """Only the first look's notes are told."""


def _media_in(folder: Path, note: Note) -> Iterator[Path]:
    others = Counter[str]()
    for path in _objects_in(folder, note) if isinstance(folder, BucketPath) else files_in(folder, note):
        if is_playback_copy(str(path)):  # the archive's storage may lie among the media
            continue
        if path.suffix.lower() in MEDIA_SUFFIXES:
            yield path
        elif path.suffix.lower() not in MANIFEST_SUFFIXES:
            others[path.suffix.lower() or "no suffix"] += 1
    if others:
        kinds = ", ".join(f"{suffix} ({count})" for suffix, count in others.most_common(12))
        note(f"{folder}: not taken for media: {kinds}; name such a file to have it read")


def _objects_in(prefix: BucketPath, note: Note) -> Iterator[Path]:
    """As in a folder, what is hidden is left out."""
    for key in prefix.names():
        if not key or key.endswith("/"):  # a console's mark for a folder
            continue
        if not is_plain(key):
            note(f"{prefix}: skipped {key!r}; rename it to have it read")
        elif "/." not in f"/{key}":
            yield prefix / key


def files_in(folder: Path, note: Note) -> Iterator[Path]:
    """Links to folders are followed, each folder once. What is hidden is left out."""
    seen = set()

    def unreadable(error: OSError) -> None:
        note(f"{error.filename} cannot be listed: {error.strerror}")

    for root, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(root)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(root, name) for name in sorted(names) if not name.startswith("."))

"""Writes exports into a folder. A format or a recording that fails, fails alone."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Self

from efir.errors import cause_of, writing_to
from efir.exports import ExportOptions, Order, fulfil
from efir.exports.kaldi import DataDirectory
from efir.kb import Archive
from efir.kb.originals import original_of
from efir.kb.outputs import create_folder, write_outputs
from efir.pipeline.orders import stored_order


@dataclass
class Delivery:
    """What came of one recording's formats."""

    outputs: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def files(self, order: Order, formats: Sequence[str]) -> dict[str, bytes]:
        """The content of each format that could be made."""
        files = {}
        for name in formats:
            with self.attempt(f"{name}: "):
                files[name] = fulfil(order._replace(note=partial(self.note, name)), name)
        return files

    def note(self, format: str, line: str) -> None:
        self.notes.append(f"{format}: {line}")

    @contextmanager
    def attempt(self, prefix: str = "") -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a fault of ours must not cost the others
            self.errors.append(prefix + cause_of(error))


class BulkExport:
    """A file for each recording and format, except for Kaldi: its one directory is complete once this is left."""

    def __init__(self, archive: Archive, folder: Path, formats: Sequence[str], options: ExportOptions) -> None:
        self._archive, self._folder, self._options, self._resources = archive, folder, options, ExitStack()
        self._formats = [name for name in formats if name != "kaldi"]
        create_folder(folder)
        self.kaldi: tuple[Path, DataDirectory] | None = None
        if "kaldi" in formats:
            self.kaldi = self._resources.enter_context(_kaldi_directory(folder))

    def add(self, recording_id: int, *, to_train_on: bool) -> Delivery:
        delivery, database = Delivery(), self._archive.database
        if not self._formats and not to_train_on:
            return delivery
        with delivery.attempt():
            order = stored_order(self._archive, recording_id, self._options)
            if self.kaldi and to_train_on:
                with delivery.attempt("kaldi: "):
                    self.kaldi[1].add(order._replace(note=partial(delivery.note, "kaldi")))
            source, files = original_of(database, recording_id).source, delivery.files(order, self._formats)
            delivery.outputs = write_outputs(
                database, source, source.path.name, self._folder, files, recording_id=recording_id
            )
        return delivery

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *fault: object) -> None:
        self._resources.__exit__(*fault)  # type: ignore[arg-type]


@contextmanager
def _kaldi_directory(parent: Path) -> Iterator[tuple[Path, DataDirectory]]:
    """Always a new one: Kaldi adds features to a directory, and they would not match new text. None is left empty."""
    folder, is_whole = _new_folder(parent), False
    try:
        with closing(DataDirectory(partial(_created, folder), folder.resolve())) as directory:
            yield folder, directory
            directory.write_tables()
            is_whole = directory.recordings > 0
    finally:
        if not is_whole:
            shutil.rmtree(folder, ignore_errors=True)


def _new_folder(parent: Path) -> Path:
    for number in count(1):
        with writing_to(parent), suppress(FileExistsError):
            (folder := parent / ("kaldi" if number == 1 else f"kaldi-{number}")).mkdir()
            break
    return folder


@contextmanager
def _created(folder: Path, name: str) -> Iterator[IO[bytes]]:
    path = folder / name
    with writing_to(folder):
        path.parent.mkdir(exist_ok=True)
        try:
            with path.open("wb") as file:
                yield file
        except BaseException:
            path.unlink(missing_ok=True)
            raise

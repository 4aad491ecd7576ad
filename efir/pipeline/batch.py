"""Transcribes files into an archive and an output folder. A file that fails, fails alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from efir.errors import StorageError, cause_of
from efir.exports import ExportOptions
from efir.kb import Archive
from efir.kb.outputs import create_folder, write_outputs
from efir.kb.source import Source
from efir.pipeline.delivery import Delivery
from efir.pipeline.orders import stored_order
from efir.pipeline.transcriber import Transcriber
from efir.progress import ProgressHook
from efir.streams import Streams
from efir.transcript import Transcript


@dataclass
class Outcome:
    """How far a file got. With an `error`, what comes before the failed step is still set."""

    path: Path
    source: Source | None = None
    transcript: Transcript | None = None
    recording_id: int | None = None
    delivery: Delivery = field(default_factory=Delivery)
    error: str | None = None
    is_edited: bool = False  # the archive shows people's edits, and not this transcript


def transcribe_files(
    paths: Iterable[Path],
    transcriber: Transcriber,
    archive: Archive,
    folder: Path,
    formats: Sequence[str],
    options: ExportOptions,
    progress: ProgressHook,
) -> Iterator[Outcome]:
    """Several files are read at once, so that short ones keep every core busy. They are stored in the order given."""

    def transcribe(path: Path) -> Outcome:
        try:
            transcript = transcriber.transcribe(path, progress)
            return Outcome(path, Source.from_file(path), transcript)
        except Exception as error:  # a fault of ours must not cost the other files
            return Outcome(path, error=cause_of(error))

    create_folder(folder)
    readers = Streams(transcriber.streams.count + 1)
    try:
        for outcome in readers.map(transcribe, paths):
            if outcome.source and outcome.transcript:
                try:
                    outcome.recording_id = archive.store(outcome.source, outcome.transcript)
                    order = stored_order(archive, outcome.recording_id, options, machine=True)
                    outcome.transcript = order.transcript  # with voices' names
                    outcome.is_edited = archive.catalogue.listings(outcome.recording_id)[0].is_edited
                    files = outcome.delivery.files(order, formats)
                    outcome.delivery.outputs = write_outputs(
                        archive.database, outcome.source, outcome.path.name, folder, files
                    )
                except StorageError as error:
                    outcome.error = str(error)
            yield outcome
    finally:
        readers.close()

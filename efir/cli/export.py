"""The `export` and `audio` commands."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from efir.cli.messages import emit, say
from efir.cli.options import format_names, note_unused_timecode, with_export_options
from efir.cli.search import with_filters
from efir.errors import MissingError, OptionError, counted
from efir.exports import FORMATS, ExportOptions, fulfil

if TYPE_CHECKING:
    from efir.kb import Archive
    from efir.kb.search import Filters
    from efir.pipeline.delivery import Delivery


@with_export_options
@with_filters
def export(
    options: ExportOptions,
    filters: Filters,
    recordings: Annotated[list[int] | None, Argument(metavar="[ID]...", help="As `efir status` lists them.")] = None,
    formats: Annotated[
        list[str] | None,
        Option("--format", "-f", metavar="F[,F...]", help=f"Any of {', '.join(FORMATS)}.  [default: txt]"),
    ] = None,
    output_dir: Annotated[
        Path | None, Option("--output-dir", "-o", help="The folder for the files.  [default: one file, to stdout]")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Every recording that has a transcript.")] = False,
    review: Annotated[
        Literal["unreviewed", "in_review", "reviewed"] | None, Option(help="Only those in this state.")
    ] = None,
    uncorrected: Annotated[
        bool, Option("--uncorrected", help="For Kaldi's directory, also those that nobody has edited or reviewed.")
    ] = False,
) -> None:
    """Print a recording's transcript, or write many into a folder."""
    from efir.kb import Archive
    from efir.kb.search import Filters
    from efir.kb.selection import chosen_recordings

    names, ids = format_names(formats or ["txt"]), list(dict.fromkeys(recordings or ()))
    is_filtered = filters != Filters() or review is not None
    if bool(ids) == (everything or is_filtered):
        raise OptionError("choose recordings either by their ids, or with --all or filters")
    note_unused_timecode(options, names)
    if output_dir is None:
        if len(ids) != 1 or len(names) != 1:
            raise OptionError("several recordings or formats need --output-dir")
        _print(ids[0], names[0], options)
        return
    with Archive() as archive:
        found = chosen_recordings(archive.database, filters, review)
        if not (ids or found):
            raise MissingError("no recording passes these filters" if is_filtered else "the archive has no transcripts")
        # An id that the archive lacks goes on, to be reported in its turn.
        chosen = {one: uncorrected or review is not None or found.get(one, True) for one in ids or found}
        if not _write(archive, chosen, output_dir, names, options):
            raise Exit(1)


def audio(
    sha256: Annotated[str, Argument(help="The SHA-256 of the recording's file.")],
    track: Annotated[int, Option(min=1, help="The audio track, from 1.")] = 1,
    channel: Annotated[int | None, Option(min=1, help="The channel, from 1.  [default: those with speech]")] = None,
) -> None:
    """Print a recording's audio as a 16 kHz WAV, for Kaldi's wav.scp."""
    from efir.kb import Archive
    from efir.kb.originals import original_of
    from efir.pipeline.clips import write_whole

    _refuse_terminal("a WAV")
    with Archive() as archive:
        if not (listing := sha256.isalnum() and archive.catalogue.holder(sha256.lower())):
            raise MissingError(f"the archive {archive.database.name} has no recording {sha256}; check EFIR_HOME")
        original = original_of(archive.database, listing.id)
    write_whole(original._replace(media=replace(original.media, track=track, channel=channel)), sys.stdout.buffer)


def report_delivery(delivery: Delivery, whose: object) -> None:
    for line in delivery.notes:
        say(f"  {line}")
    for line in delivery.errors:
        say(f"efir: {whose}: {line}")


def _print(recording_id: int, format: str, options: ExportOptions) -> None:
    from efir.kb import Archive
    from efir.pipeline.orders import stored_order

    if FORMATS[format].is_binary:
        _refuse_terminal(format)
    with Archive() as archive:
        emit(fulfil(stored_order(archive, recording_id, options)._replace(note=say), format))


def _write(
    archive: Archive, chosen: Mapping[int, bool], folder: Path, formats: Sequence[str], options: ExportOptions
) -> bool:
    """`chosen` says of each recording whether it is fit to train on. Returns whether all went well."""
    from efir.pipeline.delivery import BulkExport

    files = failed = 0
    with BulkExport(archive, folder, formats, options) as bulk:
        for recording_id, is_fit in chosen.items():
            delivery = bulk.add(recording_id, to_train_on=is_fit)
            if delivery.outputs or delivery.notes:
                say(f"recording {recording_id} -> {', '.join(map(str, delivery.outputs)) or 'kaldi'}")
            report_delivery(delivery, f"recording {recording_id}")
            files, failed = files + len(delivery.outputs), failed + bool(delivery.errors)
    if files or failed:
        say(f"Wrote {counted(files, 'file')}." + f" {counted(failed, 'recording')} failed." * bool(failed))
    if bulk.kaldi:
        path, directory = bulk.kaldi
        if unfit := list(chosen.values()).count(False):
            say(f"kaldi: left out {counted(unfit, 'recording')} that nobody has edited or reviewed; see --uncorrected")
        if not directory.recordings:
            raise MissingError("there is nothing to train on, so no Kaldi directory was written")
        say(f"{counted(directory.utterances, 'utterance')} of {counted(directory.recordings, 'recording')} -> {path}")
    return not failed


def _refuse_terminal(what: str) -> None:
    if sys.stdout.isatty():
        raise OptionError(f"{what} cannot be shown on a terminal; send it to a file with >")

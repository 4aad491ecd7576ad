"""The `align` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from efir.cli.export import report_delivery
from efir.cli.messages import say
from efir.cli.options import (
    Channel,
    Formats,
    Language,
    ModelFolder,
    OutputDir,
    Track,
    format_names,
    note_unused_timecode,
    with_export_options,
)
from efir.cli.revisions import report_replaced
from efir.cli.transcribe import list_omissions, report_edits
from efir.errors import MediaError, counted
from efir.exports import ExportOptions
from efir.settings import Settings
from efir.transcript import bare_language


@with_export_options
def align(
    options: ExportOptions,
    media: Annotated[Path, Argument(help="An audio or video file.", readable=False)],
    text: Annotated[Path, Argument(help="Its script: text, Word, subtitles or Efir's JSON.", readable=False)],
    formats: Formats = None,
    output_dir: OutputDir = Path(),
    language: Language = None,
    track: Track = None,
    channel: Channel = None,
    model: ModelFolder = None,
    store: Annotated[bool, Option("--store", help="Also make it the recording's transcript in the archive.")] = False,
) -> None:
    """Give a script's words their times, and mark what was not spoken."""
    names = format_names(formats)
    note_unused_timecode(options, names)
    settings = Settings(language=language and bare_language(language), track=track, channel=channel, model=model)

    from efir.cli.bars import Bars
    from efir.kb import Archive
    from efir.kb.outputs import create_folder, write_outputs
    from efir.kb.source import Source
    from efir.pipeline.alignment.script import align
    from efir.pipeline.delivery import Delivery
    from efir.pipeline.orders import stored_order, unstored_order
    from efir.pipeline.transcriber import Transcriber

    create_folder(output_dir)
    with Archive() as archive, Transcriber(settings, archive.knowledge()) as transcriber:
        try:
            with Bars() as bars:
                transcript = align(transcriber, media, text, bars)
        except MediaError as error:
            raise MediaError(f"{media}: {error}") from error
        source, delivery = Source.from_file(media), Delivery()
        stored, replaced = None, None
        if store:
            (stored,) = archive.catalogue.listings(archive.store(source, transcript))
            replaced = archive.revisions.replaced(stored.id)
            order = stored_order(archive, stored.id, options, machine=True)
        else:
            order = unstored_order(archive, source, transcript, options)
        files = delivery.files(order, names)
        outputs = write_outputs(
            archive.database, source, f"{media.stem}.aligned{media.suffix or '.media'}", output_dir, files, keep=text
        )
    say(f"{media}: {counted(len(list(transcript.words)), 'word')} timed -> {', '.join(map(str, outputs))}")
    report_delivery(delivery, media)
    if stored and stored.is_edited:
        report_edits(stored.id)
    elif stored:
        report_replaced(stored.id, replaced)
    list_omissions(transcript.missed)
    if delivery.errors:
        raise Exit(1)

"""The `align` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from efir.cli.messages import say
from efir.cli.options import Channel, Formats, Language, ModelFolder, OutputDir, Track, format_names
from efir.cli.transcribe import list_omissions
from efir.errors import MediaError, counted
from efir.settings import Settings


def align(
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
    settings = Settings(language=language and language.lower(), track=track, channel=channel, model=model)

    from efir.cli.bars import Bars
    from efir.exports import export
    from efir.kb import Archive
    from efir.kb.outputs import create_folder, write_outputs
    from efir.kb.source import Source
    from efir.pipeline.alignment.script import align
    from efir.pipeline.transcriber import Transcriber

    create_folder(output_dir)
    with Archive() as archive, Transcriber(settings, archive.knowledge()) as transcriber:
        try:
            with Bars() as bars:
                transcript = align(transcriber, media, text, bars)
        except MediaError as error:
            raise MediaError(f"{media}: {error}") from error
        source = Source.from_file(media)
        if store:
            transcript = archive.transcript(archive.store(source, transcript), machine=True)
        files = {name: export(transcript, name) for name in names}
        outputs = write_outputs(
            archive.database, source, f"{media.stem}.aligned{media.suffix or '.media'}", output_dir, files, keep=text
        )
    say(f"{media}: {counted(len(list(transcript.words)), 'word')} timed -> {', '.join(map(str, outputs))}")
    list_omissions(transcript.missed)

"""The `import` command."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from efir.cli.messages import say
from efir.cli.options import Language
from efir.cli.revisions import report_replaced
from efir.errors import EfirError, OptionError, StorageError, counted
from efir.settings import Settings
from efir.transcript import bare_language

if TYPE_CHECKING:
    from efir.pipeline.importing.run import Imported


def import_files(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="SRT, VTT, Efir's JSON, folders.", readable=False)],
    media: Annotated[Path | None, Option(help="The one file's media.  [default: beside it]", readable=False)] = None,
    language: Language = None,
    start_timecode: Annotated[str | None, Option(help="Subtract this from the cues' times: 10:00:00:00.")] = None,
    name_pattern: Annotated[str | None, Option(help="The air time in file names, such as %Y%m%d_%H%M.")] = None,
    channel_name: Annotated[str | None, Option(help="The broadcaster, for recordings that have none.")] = None,
    programme: Annotated[str | None, Option(help="The programme, for recordings that have none.")] = None,
    force: Annotated[bool, Option("--force", help="Show it in place of a transcript or of people's edits.")] = False,
) -> None:
    """Make existing subtitles and transcripts searchable and editable."""
    from efir.air_time import checked_pattern
    from efir.exports.json import FOREIGN
    from efir.exports.timecodes import checked_timecode
    from efir.kb import Archive
    from efir.pipeline.importing.pairing import transcript_files
    from efir.pipeline.importing.run import Importer, ImportOptions

    language = Settings(language=language and bare_language(language)).language
    start_timecode = start_timecode and checked_timecode(start_timecode)
    if not (files := transcript_files(paths, language, say)):
        raise EfirError("found no SRT, VTT or JSON files")
    if media and len(files) > 1:
        raise OptionError(f"--media goes with one transcript, and these are {len(files)}")
    facts = {name: value for name, value in (("channel", channel_name), ("programme", programme)) if value}
    pattern = name_pattern and checked_pattern(name_pattern)
    tally, named = Counter[str](), set(paths)
    with Archive() as archive:
        importer = Importer(archive, ImportOptions(media, language, start_timecode, pattern, facts, force), say)
        for path in files:
            try:
                imported = importer.take(path)
            except StorageError:
                raise
            except EfirError as error:
                is_fault = path in named or FOREIGN not in str(error)  # folders hold other programs' JSON too
                say(f"efir: {error}" if is_fault else f"{path}: left out, since it is {FOREIGN}")
                tally["failed"] += is_fault
                continue
            if imported:
                say(f"{path}: {_told(imported)}")
                if force and imported.outcome == "added":
                    report_replaced(imported.recording_id, archive.revisions.replaced(imported.recording_id))
                tally["known" if imported.outcome == "known" else "added"] += 1
    failed = f", {tally['failed']} failed" * bool(tally["failed"])
    say(f"{counted(tally['added'], 'transcript')} imported, {tally['known']} already in the archive{failed}.")
    raise Exit(1 if failed else 0)


def _told(imported: Imported) -> str:
    recording = f"recording {imported.recording_id}"
    if imported.outcome == "known":
        return f"already in the archive, as {recording}"
    if imported.media is None:
        return f"{recording}, without media: it can be searched and edited, but not played; --media adds it"
    return f"{recording}{' now has' if imported.outcome == 'joined' else ', with'} {imported.media.name}"

"""The `transcribe` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

from efir.cli.export import report_delivery
from efir.cli.messages import say
from efir.cli.options import Formats, OutputDir, format_names, note_unused_timecode, with_export_options, with_settings
from efir.data import SAMPLE
from efir.errors import counted
from efir.exports import ExportOptions
from efir.settings import Settings
from efir.transcript import Omission, clock

if TYPE_CHECKING:
    from efir.pipeline.batch import Outcome

OMISSIONS_SHOWN = 5
DETAIL_SHOWN = 120  # letters


@with_export_options
@with_settings
def transcribe(
    settings: Settings,
    options: ExportOptions,
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Audio or video files.", readable=False)] = None,
    formats: Formats = None,
    output_dir: OutputDir = Path(),
    sample: Annotated[bool, Option("--sample", help="Transcribe the short sample that comes with Efir.")] = False,
) -> None:
    """Transcribe files, store the transcripts in the archive, and write them as files."""
    paths = list(dict.fromkeys([*(files or []), *([SAMPLE] if sample else [])]))
    if not paths:
        raise BadParameter("give a file to transcribe, or --sample")
    names = format_names(formats)
    note_unused_timecode(options, names)

    from efir.cli.bars import Bars
    from efir.kb import Archive
    from efir.pipeline.batch import transcribe_files
    from efir.pipeline.transcriber import Transcriber

    errors: list[str | None] = []
    try:
        with Archive() as archive, Transcriber(settings, archive.knowledge()) as transcriber, Bars() as bars:
            for outcome in transcribe_files(paths, transcriber, archive, output_dir, names, options, bars):
                _report(outcome)
                errors.append(outcome.error or next(iter(outcome.delivery.errors), None))
    except KeyboardInterrupt:
        say(f"efir: interrupted; {errors.count(None)} of {len(paths)} files are done and stored")
        raise
    raise Exit(1 if any(errors) else 0)


def _report(outcome: Outcome) -> None:
    if outcome.error or not outcome.transcript:
        kept = f"; the transcript is in the archive as recording {outcome.recording_id}" if outcome.recording_id else ""
        say(f"efir: {outcome.path}: {outcome.error}{kept}")
        return
    words, missed = sum(len(turn.words) for turn in outcome.transcript.turns), outcome.transcript.missed
    speakers = len(outcome.transcript.speakers)
    heard = f"{counted(words, 'word')}, {counted(speakers, 'speaker')}" if words else "no speech"
    outputs = ", ".join(map(str, outcome.delivery.outputs)) or "no file"
    say(f"{outcome.path}: {heard}, recording {outcome.recording_id} -> {outputs}")
    report_delivery(outcome.delivery, outcome.path)
    if outcome.is_edited and outcome.recording_id:
        report_edits(outcome.recording_id)
    list_omissions(missed)
    if words and speakers < int(wanted := outcome.transcript.provenance.settings["speakers"] or 0):
        say(f"  {wanted} speakers were asked for, but the voice does not change often enough")


def report_edits(recording_id: int) -> None:
    say("  its edits are kept, and stay what the archive shows")
    say(f"  the files just written lack them; `efir export {recording_id}` has them")


def list_omissions(missed: Sequence[Omission]) -> None:
    for omission in missed[:OMISSIONS_SHOWN]:
        detail = omission.detail[:DETAIL_SHOWN] + "…" * (len(omission.detail) > DETAIL_SHOWN)
        what = ": ".join(filter(None, [omission.kind.replace("_", " "), detail]))
        say(f"  missed {clock(omission.start_ms)}-{clock(omission.end_ms)}, {what}")
    if len(missed) > OMISSIONS_SHOWN:
        say(f"  and {len(missed) - OMISSIONS_SHOWN} more: see `missed` in the JSON")

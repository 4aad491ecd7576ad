"""The `transcribe` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

from efir.cli.messages import counted, say
from efir.cli.options import Channel, Formats, Language, ModelFolder, OutputDir, Track, format_names
from efir.data import SAMPLE
from efir.settings import DetectorName, DiarizerName, NumberStyle, RecognizerName, SearchName, Settings
from efir.transcript import Omission, clock

if TYPE_CHECKING:
    from efir.pipeline.batch import Outcome

OMISSIONS_SHOWN = 5
DETAIL_SHOWN = 120  # letters


def transcribe(
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Audio or video files.", readable=False)] = None,
    formats: Formats = None,
    output_dir: OutputDir = Path(),
    language: Language = None,
    speakers: Annotated[int | None, Option(min=1, help="How many people speak.  [default: found]")] = None,
    track: Track = None,
    channel: Channel = None,
    recognizer: Annotated[RecognizerName, Option(case_sensitive=False, help="The recognizer.")] = "parakeet",
    model: ModelFolder = None,
    detector: Annotated[DetectorName, Option(case_sensitive=False, help="The speech detector.")] = "silero",
    diarizer: Annotated[DiarizerName, Option(case_sensitive=False, help="What tells speakers apart.")] = "auto",
    diarizer_model: Annotated[str | None, Option(help="A folder with the diarizer's weights.")] = None,
    punctuator: Annotated[str, Option(help="efir, dewpoint, a folder, or none for the recognizer's marks.")] = "efir",
    search: Annotated[SearchName, Option(case_sensitive=False, help="The decoder's search.")] = "beam",
    numbers: Annotated[NumberStyle, Option(case_sensitive=False, help="words leaves them as spoken.")] = "digits",
    sample: Annotated[bool, Option("--sample", help="Transcribe the short sample that comes with Efir.")] = False,
) -> None:
    """Transcribe files, store the transcripts in the archive, and write them as files."""
    paths = list(dict.fromkeys([*(files or []), *([SAMPLE] if sample else [])]))
    if not paths:
        raise BadParameter("give a file to transcribe, or --sample")
    names = format_names(formats)
    settings = Settings(
        language=language and language.lower(),
        track=track,
        channel=channel,
        recognizer=recognizer,
        model=model,
        detector=detector,
        speakers=speakers,
        diarizer=diarizer,
        diarizer_model=diarizer_model,
        punctuator=punctuator,
        search=search,
        numbers=numbers,
    )

    from efir.cli.bars import Bars
    from efir.kb import Archive
    from efir.pipeline.batch import transcribe_files
    from efir.pipeline.transcriber import Transcriber

    errors: list[str | None] = []
    try:
        with Archive() as archive, Transcriber(settings, archive.knowledge()) as transcriber, Bars() as bars:
            for outcome in transcribe_files(paths, transcriber, archive, output_dir, names, bars):
                _report(outcome)
                errors.append(outcome.error)
    except KeyboardInterrupt:
        say(f"efir: interrupted; {errors.count(None)} of {len(paths)} files are done and stored")
        raise
    raise Exit(1 if any(errors) else 0)


def _report(outcome: "Outcome") -> None:
    if outcome.error or not outcome.transcript:
        kept = f"; the transcript is in the archive as recording {outcome.recording_id}" if outcome.recording_id else ""
        say(f"efir: {outcome.path}: {outcome.error}{kept}")
        return
    words, missed = sum(len(turn.words) for turn in outcome.transcript.turns), outcome.transcript.missed
    speakers = len(outcome.transcript.speakers)
    heard = f"{counted(words, 'word')}, {counted(speakers, 'speaker')}" if words else "no speech"
    say(f"{outcome.path}: {heard}, recording {outcome.recording_id} -> {', '.join(map(str, outcome.outputs))}")
    list_omissions(missed)
    if words and speakers < int(wanted := outcome.transcript.provenance.settings["speakers"] or 0):
        say(f"  {wanted} speakers were asked for, but the voice does not change often enough")


def list_omissions(missed: Sequence[Omission]) -> None:
    for omission in missed[:OMISSIONS_SHOWN]:
        detail = omission.detail[:DETAIL_SHOWN] + "…" * (len(omission.detail) > DETAIL_SHOWN)
        what = ": ".join(filter(None, [omission.kind.replace("_", " "), detail]))
        say(f"  missed {clock(omission.start_ms)}-{clock(omission.end_ms)}, {what}")
    if len(missed) > OMISSIONS_SHOWN:
        say(f"  and {len(missed) - OMISSIONS_SHOWN} more: see `missed` in the JSON")

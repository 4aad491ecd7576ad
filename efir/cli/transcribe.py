"""The `transcribe` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Exit, Option

from efir.cli.messages import say
from efir.data import SAMPLE
from efir.exports import FORMATS, format_name
from efir.settings import DetectorName, DiarizerName, RecognizerName, Settings
from efir.transcript import clock

if TYPE_CHECKING:
    from efir.pipeline.batch import Outcome

OMISSIONS_SHOWN = 5


def transcribe(
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Audio or video files.", readable=False)] = None,
    formats: Annotated[
        list[str] | None,
        Option("--format", "-f", metavar="F[,F...]", help=f"Any of {', '.join(FORMATS)}.  [default: json,txt,srt]"),
    ] = None,
    output_dir: Annotated[Path, Option("--output-dir", "-o", help="The folder for the files.")] = Path(),
    language: Annotated[str | None, Option(help="The language to expect, such as uk, ru or en.")] = None,
    speakers: Annotated[int | None, Option(min=1, help="How many people speak.  [default: found]")] = None,
    track: Annotated[int | None, Option(min=1, help="The audio track, from 1.  [default: the one with speech]")] = None,
    channel: Annotated[int | None, Option(min=1, help="The channel, from 1.  [default: those with speech]")] = None,
    recognizer: Annotated[RecognizerName, Option(case_sensitive=False, help="The recognizer.")] = "parakeet",
    model: Annotated[str | None, Option(help="A folder with the recognizer's weights, or a Whisper size.")] = None,
    detector: Annotated[DetectorName, Option(case_sensitive=False, help="The speech detector.")] = "silero",
    diarizer: Annotated[DiarizerName, Option(case_sensitive=False, help="What tells speakers apart.")] = "auto",
    diarizer_model: Annotated[str | None, Option(help="A folder with the diarizer's weights.")] = None,
    punctuator: Annotated[str, Option(help="efir, dewpoint, a folder, or none for the recognizer's marks.")] = "efir",
    sample: Annotated[bool, Option("--sample", help="Transcribe the short sample that comes with Efir.")] = False,
) -> None:
    """Transcribe files, store the transcripts in the archive, and write them as files."""
    paths = list(dict.fromkeys([*(files or []), *([SAMPLE] if sample else [])]))
    if not paths:
        raise BadParameter("give a file to transcribe, or --sample")
    names = [format_name(name) for typed in formats or ["json,txt,srt"] for name in typed.strip(", ").split(",")]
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
    )

    from efir.cli.bars import Bars
    from efir.kb import Archive
    from efir.pipeline.batch import transcribe_files
    from efir.pipeline.transcriber import Transcriber

    errors: list[str | None] = []
    try:
        with Archive() as archive, Transcriber(settings) as transcriber, Bars() as bars:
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
    heard = f"{words} word{'s' * (words > 1)}, {speakers} speaker{'s' * (speakers > 1)}" if words else "no speech"
    say(f"{outcome.path}: {heard}, recording {outcome.recording_id} -> {', '.join(map(str, outcome.outputs))}")
    for omission in missed[:OMISSIONS_SHOWN]:
        what = ": ".join(filter(None, [omission.kind.replace("_", " "), omission.detail]))
        say(f"  missed {clock(omission.start_ms)}-{clock(omission.end_ms)}, {what}")
    if words and speakers < int(wanted := outcome.transcript.provenance.settings["speakers"] or 0):
        say(f"  {wanted} speakers were asked for, but the voice does not change often enough")
    if len(missed) > OMISSIONS_SHOWN:
        say(f"  and {len(missed) - OMISSIONS_SHOWN} more: see `missed` in the JSON")

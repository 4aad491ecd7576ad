"""Options that several commands take."""

import annotationlib
from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from efir.cli.messages import say
from efir.exports import FORMATS, ExportOptions, checked_options, format_name
from efir.exports.profiles import PROFILES, load_profile
from efir.settings import DetectorName, DiarizerName, NumberStyle, RecognizerName, SearchName, Settings
from efir.transcript import bare_language

Command = Callable[..., None]

Formats = Annotated[
    list[str] | None,
    Option("--format", "-f", metavar="F[,F...]", help=f"Any of {', '.join(FORMATS)}.  [default: json,txt,srt]"),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
OutputDir = Annotated[Path, Option("--output-dir", "-o", help="The folder for the files.")]
Language = Annotated[str | None, Option(help="The language to expect, such as uk, ru or en.")]
Track = Annotated[int | None, Option(min=1, help="The audio track, from 1.  [default: the one with speech]")]
Channel = Annotated[int | None, Option(min=1, help="The channel, from 1.  [default: those with speech]")]
ModelFolder = Annotated[str | None, Option(help="A folder with the recognizer's weights, or a Whisper size.")]


def format_names(typed: list[str] | None) -> list[str]:
    listed = (name for names in typed or ["json,txt,srt"] for name in names.strip(", ").split(","))
    return list(dict.fromkeys(map(format_name, listed)))


def note_unused_timecode(options: ExportOptions, formats: list[str]) -> None:
    adds_timecodes = options.timecodes and not {"srt", "vtt", "ttml"}.issuperset(formats)
    if options.start_timecode and not adds_timecodes and "stl" not in formats:
        say("efir: --start-timecode is not used; it shifts only STL and what --timecodes adds to documents and tables")


def _settings(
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
    device: Annotated[str, Option(help="Where the encoder runs: cpu, cuda or cuda:N.")] = "cpu",
) -> Settings:
    language, device = language and bare_language(language), device.lower()
    return Settings(**locals())


def _export_options(
    profile: Annotated[
        str | None, Option(metavar="NAME|FILE", help=f"The subtitles' limits: {', '.join(PROFILES)}, or a file.")
    ] = None,
    speaker_names: Annotated[bool, Option("--speaker-names", help="Name the speakers in subtitles.")] = False,
    timecodes: Annotated[bool, Option("--timecodes", help="Add timecodes to documents and tables.")] = False,
    frame_rate: Annotated[str | None, Option(help="Such as 25 or 29.97.  [default: the media's]")] = None,
    start_timecode: Annotated[str | None, Option(help="Such as 10:00:00:00.  [default: the media's]")] = None,
    audio: Annotated[
        bool | None, Option("--audio/--no-audio", help="Put the audio inside html and kaldi.  [default: html only]")
    ] = None,
) -> ExportOptions:
    limits = ExportOptions().profile if profile is None else load_profile(profile)
    return checked_options(ExportOptions(limits, speaker_names, timecodes, frame_rate, start_timecode, audio))


def _parameters(function: Callable[..., object]) -> Mapping[str, Parameter]:
    """Some annotations name types that are not imported, so that a command starts quickly."""
    return signature(function, annotation_format=annotationlib.Format.FORWARDREF).parameters


def option_group(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """Gives a command the parameters of `build` as options. What it makes of them reaches the command as `name`."""
    added = _parameters(build)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**values: Any) -> None:
            built = build(**{option: values.pop(option) for option in added})
            command(**values, **{name: built})

        parameters = [*(own for own in _parameters(command).values() if own.name != name), *added.values()]
        with_options.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_options

    return decorate


with_settings = option_group("settings", _settings)
with_export_options = option_group("options", _export_options)

"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

from efir.exports import FORMATS, format_name

Formats = Annotated[
    list[str] | None,
    Option("--format", "-f", metavar="F[,F...]", help=f"Any of {', '.join(FORMATS)}.  [default: json,txt,srt]"),
]
OutputDir = Annotated[Path, Option("--output-dir", "-o", help="The folder for the files.")]
Language = Annotated[str | None, Option(help="The language to expect, such as uk, ru or en.")]
Track = Annotated[int | None, Option(min=1, help="The audio track, from 1.  [default: the one with speech]")]
Channel = Annotated[int | None, Option(min=1, help="The channel, from 1.  [default: those with speech]")]
ModelFolder = Annotated[str | None, Option(help="A folder with the recognizer's weights, or a Whisper size.")]


def format_names(typed: list[str] | None) -> list[str]:
    return [format_name(name) for names in typed or ["json,txt,srt"] for name in names.strip(", ").split(",")]

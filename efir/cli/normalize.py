"""The `normalize` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from efir.cli.messages import emit


def normalize(
    file: Annotated[Path | None, Argument(help="A text file.  [default: stdin]", readable=False)] = None,
    language: Annotated[str | None, Option(help="uk or ru.  [default: both]")] = None,
) -> None:
    """Write spoken numbers and abbreviations as digits and letters, a document a line."""
    from efir.postprocessor import written
    from efir.textfile import read_lines

    language = written.checked_language(language)
    emit("".join(written.normalize(line, language) + "\n" for line in read_lines(file)))

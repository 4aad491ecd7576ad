"""Users' text files, as editors on any system save them."""

import os
import re
import sys
from pathlib import Path

from efir.errors import EfirError

ENCODINGS = ["utf_8", "utf_16", "cp1251"]  # left free, the detector takes short Cyrillic for anything
_CONTROL = re.compile(r"\x1b\[[\d;]*m|(?!\s)[\x00-\x1f\x7f-\x9f]")


class TextFileError(EfirError):
    """A user's text file cannot be read or understood."""

    def __init__(self, path: Path | None, cause: str, line: int | None = None) -> None:
        super().__init__(f"{path or 'stdin'}{f', line {line}' if line else ''}: {cause}")


def read_text(path: Path | None) -> str:
    """The text of the file, or of stdin, with every line ending as a line feed."""
    from charset_normalizer import from_bytes

    try:
        content = path.read_bytes() if path else sys.stdin.buffer.read()
    except OSError as error:
        raise TextFileError(path, error.strerror or str(error)) from error
    # Nearly any bytes are valid Windows-1251, and the detector may find emoji odder than that reading of them.
    matches = from_bytes(content, cp_isolation=ENCODINGS)
    if (match := min(matches, key=lambda match: match.encoding != "utf_8", default=None)) is None:
        raise TextFileError(path, "not text in UTF-8, UTF-16 or Windows-1251; save it as plain text or CSV")
    if content.startswith(b"{\\rtf"):
        raise TextFileError(path, "this is RTF; save it as plain text")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def without_controls(text: str) -> str:
    """Without a terminal's colours, or control characters other than white space: no stored text may hold one."""
    return _CONTROL.sub("", text)


def read_lines(path: Path | None) -> list[str]:
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []


def readable(path: Path | str) -> str:
    """For showing: a name may hold bytes that are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")

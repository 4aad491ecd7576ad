"""Data goes to stdout, and everything else to stderr."""

import sys

from efir.errors import StorageError


def printable(text: str) -> str:
    """A file's name may hold line breaks and terminal escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\xa0" else ascii(char)[1:-1] for char in text)


def say(line: str) -> None:
    print(printable(line), file=sys.stderr)


def emit(data: bytes | str) -> None:
    """UTF-8, whatever the console's code page."""
    try:
        sys.stdout.buffer.write(data if isinstance(data, bytes) else data.encode(errors="backslashreplace"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StorageError(f"cannot write the output: {error.strerror}") from error

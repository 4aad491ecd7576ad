"""How an input is known: by its content, and by where it lies."""

import hashlib
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from efir.errors import MediaError


class Stamp(NamedTuple):
    """While a file's stays the same, its content is taken to."""

    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: Path) -> Stamp:
        try:
            status = path.stat()
        except (OSError, ValueError) as error:
            raise MediaError(f"cannot be read: {getattr(error, 'strerror', error)}") from error
        if not stat.S_ISREG(status.st_mode):
            raise MediaError("not a regular file")
        return cls(status.st_size, status.st_mtime_ns)


def is_there(path: Path) -> bool:
    """`Path.is_file` raises on a stale mount."""
    with suppress(MediaError):
        return bool(Stamp.of(path))
    return False


class Source(NamedTuple):
    path: Path  # absolute
    sha256: str

    @classmethod
    def from_file(cls, path: Path) -> Source:
        try:
            with path.open("rb") as file:
                return cls(path.resolve(), hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise MediaError(f"cannot be read: {error.strerror}") from error

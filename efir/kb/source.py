"""How an input is known: by its content, and by where it lies."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from efir.errors import MediaError


class Source(NamedTuple):
    path: Path  # absolute
    sha256: str

    @classmethod
    def from_file(cls, path: Path) -> "Source":
        try:
            with path.open("rb") as file:
                return cls(path.resolve(), hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise MediaError(f"cannot be read: {error.strerror}") from error

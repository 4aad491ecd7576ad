"""Tells a folder that is not mounted from a file that is gone."""

import os
from contextlib import suppress
from pathlib import Path

from efir.errors import StorageError
from efir.kb.bucket import BucketPath


class UnmountedError(StorageError):
    """No fault of the file's, so its recording stays queued."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"this machine cannot read {path}; is its folder mounted?")


def is_unmounted(path: Path) -> bool:
    """A file is taken for gone only if its folder is here with other things in it, as a mount point is not."""
    if isinstance(path, BucketPath) or os.access(path, os.F_OK):
        return False
    with suppress(OSError), os.scandir(path.parent) as others:
        return not any(others)
    return True

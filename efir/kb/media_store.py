"""The media that the archive itself holds: uploads, and the copies that browsers play."""

import hashlib
import os
import re
import shutil
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from efir.errors import StorageError
from efir.kb.source import Source
from efir.transcript import Media

ABANDONED_S = 3600  # a newer draft may be another server's
LONGEST_NAME = 200  # bytes; file systems allow 255


class Playback(NamedTuple):
    audio: Path
    peaks: Path


class MediaStore:
    """Everything is filed under its recording's SHA-256, which outlives a restored backup where an id may not."""

    def __init__(self, home: Path) -> None:
        self._uploads, self._playback = (home.resolve() / name for name in ("uploads", "playback"))
        self.live = home / "live"  # what is being recorded

    def playback(self, sha256: str, media: Media) -> Playback:
        """Where they are, or will be."""
        stem = self._playback / sha256[:2] / f"{sha256}-{media.track}-{media.channel or 0}"
        return Playback(stem.with_suffix(".webm"), stem.with_suffix(".peaks"))

    def is_upload(self, path: Path) -> bool:
        return path.is_relative_to(self._uploads)

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._uploads.parent).free

    def put(self, content: IO[bytes], path: Path) -> None:
        with _draft(path.parent) as draft:
            shutil.copyfileobj(content, draft)
            _publish(draft, path)

    @contextmanager
    def upload(self, name: str) -> Iterator["Upload"]:
        """Unless it is kept, nothing is left of it."""
        with _draft(self._uploads) as draft:
            yield Upload(draft, self._uploads, name)

    def sweep(self) -> None:
        """Deletes the uploads that a killed server had not finished."""
        for path in self._uploads.glob(".part-*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > ABANDONED_S:
                    path.unlink()

    def erase(self, sha256: str) -> None:
        shutil.rmtree(self._uploads / sha256, ignore_errors=True)
        for path in self._playback.glob(f"{sha256[:2]}/{sha256}-*"):
            path.unlink(missing_ok=True)


class Upload:
    def __init__(self, draft: IO[bytes], folder: Path, name: str) -> None:
        self._draft, self._folder, self._name, self._hash = draft, folder, name, hashlib.sha256()

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()

    def write(self, data: bytes) -> None:
        self._hash.update(data)
        self._draft.write(data)

    def keep(self) -> Source:
        _publish(self._draft, path := self._folder / self.sha256 / _file_name(self._name))
        return Source(path, self.sha256)


def _file_name(typed: str) -> str:
    """The sender's name for a file, as far as any file system takes it. It never chooses the folder."""
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", typed)[-1])
    banned = '<>:"|?*' if os.name == "nt" else ""
    name = "".join(one if one.isprintable() and one not in banned else " " for one in name).strip(". ")
    stem, suffix = re.fullmatch(r"(.*?)(\.\w{1,8})?", name).groups("")  # type: ignore[union-attr]
    return (stem.encode()[:LONGEST_NAME].decode(errors="ignore") or "upload") + suffix


@contextmanager
def _draft(folder: Path) -> Iterator[IO[bytes]]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".part-", delete=False) as draft:
            try:
                yield draft
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"cannot write to {folder}: {error.strerror}") from error


def _publish(draft: IO[bytes], path: Path) -> None:
    draft.flush()
    os.fsync(draft.fileno())
    path.parent.mkdir(mode=0o700, exist_ok=True)
    Path(draft.name).replace(path)

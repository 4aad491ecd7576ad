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

from efir.errors import OptionError, StorageError, writing_to
from efir.kb.bucket import SCHEME, BucketPath, located
from efir.kb.database import home_folder
from efir.kb.source import Source
from efir.transcript import Media

ABANDONED_S = 3600  # a newer draft may be another server's
LONGEST_NAME = 200  # bytes; file systems allow 255


class Playback(NamedTuple):
    audio: Path
    peaks: Path


class MediaStore:
    """Everything is filed under its recording's SHA-256, which outlives a restored backup where an id may not.

    It lies in `home`, unless that is EFIR_HOME and EFIR_STORAGE_URL names a folder or a bucket.
    """

    def __init__(self, home: Path) -> None:
        self._home = home.resolve()
        url = os.environ.get("EFIR_STORAGE_URL") if self._home == home_folder().resolve() else None
        self.root = _root(url) if url else self._home
        self._uploads, self._playback = self.root / "uploads", self.root / "playback"
        self._drafts = self._home / "uploads" if isinstance(self.root, BucketPath) else self._uploads
        self.live = home / "live"  # what is being recorded

    def playback(self, sha256: str, media: Media) -> Playback:
        """Where they are, or will be."""
        stem = self._playback / sha256[:2] / f"{sha256}-{media.track}-{media.channel or 0}"
        return Playback(stem.with_suffix(".webm"), stem.with_suffix(".peaks"))

    def is_upload(self, path: Path) -> bool:
        return path.is_relative_to(self._uploads)

    def check(self, *paths: Path) -> None:
        """Raises a StorageError if the storage is out of reach, which is then no fault of these files."""
        if isinstance(self.root, BucketPath):
            self.root.is_dir()
        elif self.root != self._home:
            # An empty mount point is a folder too, but one that has had an upload keeps its `uploads`.
            needed = self._uploads if any(map(self.is_upload, paths)) else self.root
            if not needed.is_dir():
                raise StorageError(f"cannot find the folder {needed}; is EFIR_STORAGE_URL mounted?")

    def free_bytes(self) -> int:
        """Where an upload is written as it arrives."""
        with writing_to(self._drafts):
            return shutil.disk_usage(self._drafts.parent).free

    def put(self, content: IO[bytes], path: Path) -> None:
        with self._draft(self._drafts if isinstance(path, BucketPath) else path.parent) as draft:
            shutil.copyfileobj(content, draft)
            _publish(draft, path)

    @contextmanager
    def upload(self, name: str) -> Iterator[Upload]:
        """Unless it is kept, nothing is left of it."""
        with self._draft(self._drafts) as draft:
            yield Upload(draft, self._uploads, name)

    def sweep(self) -> None:
        """Deletes the uploads that a killed server had not finished."""
        _sweep(self._drafts)

    def erase(self, sha256: str) -> None:
        uploads, copies = self._uploads / sha256, self._playback / sha256[:2]
        paths: list[Path]
        if isinstance(uploads, BucketPath) and isinstance(copies, BucketPath):
            paths = [*map(uploads.joinpath, uploads.names()), *map(copies.joinpath, copies.names(sha256))]
        else:
            shutil.rmtree(uploads, ignore_errors=True)
            paths = list(copies.glob(f"{sha256}-*"))
        for path in paths:
            path.unlink(missing_ok=True)

    @contextmanager
    def _draft(self, folder: Path) -> Iterator[IO[bytes]]:
        if not isinstance(self.root, BucketPath):  # a bucket tells at the end, and the server's loop must not wait
            self.check()
        with writing_to(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _sweep(folder)
            with tempfile.NamedTemporaryFile(dir=folder, prefix=".part-", delete=False) as draft:
                try:
                    yield draft
                finally:
                    Path(draft.name).unlink(missing_ok=True)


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
        _publish(self._draft, path := self._folder / self.sha256 / _file_name(self._name, self._folder))
        return Source(path, self.sha256)


def is_playback_copy(name: str) -> bool:
    return bool(re.search(r"(^|/)playback/\w\w/[0-9a-f]{64}-\d+-\d+\.(webm|peaks)$", name))


def _root(url: str) -> Path:
    if "://" in url and not url.startswith((SCHEME, "file:///")):
        raise OptionError("EFIR_STORAGE_URL must be a folder or s3://BUCKET/PREFIX")
    return located(url.removeprefix("file://")).expanduser().resolve()


def _file_name(typed: str, folder: Path) -> str:
    """The sender's name for a file, as far as any file system takes it. It never chooses the folder."""
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", typed)[-1])
    banned = '<>:"|?*' if os.name == "nt" else "?" * isinstance(folder, BucketPath)
    name = "".join(one if one.isprintable() and one not in banned else " " for one in name).strip(". ")
    stem, suffix = re.fullmatch(r"(.*?)(\.\w{1,8})?", name).groups("")  # type: ignore[union-attr]
    return (stem.encode()[:LONGEST_NAME].decode(errors="ignore") or "upload") + suffix


def _sweep(folder: Path) -> None:
    with suppress(OSError):
        for path in folder.glob(".part-*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > ABANDONED_S:
                    path.unlink()


def _publish(draft: IO[bytes], path: Path) -> None:
    draft.flush()
    if isinstance(path, BucketPath):
        path.put(Path(draft.name))
    else:
        os.fsync(draft.fileno())
        path.parent.mkdir(mode=0o700, exist_ok=True)
        Path(draft.name).replace(path)

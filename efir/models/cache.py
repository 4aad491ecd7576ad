"""Other people's weights: fetched at a pinned revision or read from a folder, converted once, and cached."""

import hashlib
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from efir.errors import ModelError
from efir.progress import ProgressHook
from efir.transcript import Model


def cache_folder() -> Path:
    return Path(os.environ.get("EFIR_CACHE") or user_cache_path("efir", appauthor=False)).expanduser()


@dataclass(frozen=True)
class Weights:
    """Files of a hub repository, or their copies in `folder`."""

    repository: str
    revision: str
    files: tuple[str, ...]
    folder: Path | None = None

    def as_model(self, role: str) -> Model:
        """A folder has no revision, so the sizes and dates of its files stand for one."""
        if self.folder is None:
            return Model(role, self.repository, self.revision)
        stamps = [(status.st_size, status.st_mtime_ns) for status in (path.stat() for path in self._local_files())]
        return Model(
            role, self.folder.resolve().name, "local-" + hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]
        )

    def fetch(self, progress: ProgressHook) -> Path:
        """The folder that holds the files."""
        if self.folder is not None:
            return self._local_files()[0].parent
        from efir.models.hub import download  # slow to import, and needed only once

        return download(self.repository, self.revision, self.files, progress)

    def _local_files(self) -> list[Path]:
        if not Path(self.folder or "").is_dir():
            raise ModelError(f"the model folder {self.folder} does not exist")
        paths = [Path(self.folder or "", name) for name in self.files]
        if missing := [path.name for path in paths if not path.is_file()]:
            raise ModelError(f"the model folder {self.folder} lacks {', '.join(missing)}")
        return paths


def converted_folder(weights: Weights, form: str) -> Path:
    model = weights.as_model("")
    return cache_folder() / f"{model.name.rpartition('/')[2]}-{model.revision[:22]}-{form}"


def converted(weights: Weights, form: str, convert: Callable[[Path, Path], None], progress: ProgressHook) -> Path:
    """The folder that `convert(source, target)` fills. It appears whole or not at all.

    `form` names the conversion: change it whenever `convert` would write something else.
    """
    target = converted_folder(weights, form)
    if target.is_dir():
        return target
    from filelock import FileLock  # slow to import, and needed only once

    partial = target.with_name(target.name + ".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(target.name + ".lock")):
            if not target.is_dir():
                source = weights.fetch(progress)
                shutil.rmtree(partial, ignore_errors=True)  # left by a process that was killed
                partial.mkdir()
                try:
                    convert(source, partial)
                    _flush(partial)
                    partial.rename(target)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"cannot prepare {weights.folder or weights.repository} in {target.parent}: {error.strerror or error}"
        ) from error
    return target


def _flush(folder: Path) -> None:
    """Without this, a power cut could leave a finished folder with hollow files."""
    for path in folder.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())

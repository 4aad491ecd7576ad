"""Downloads from the Hugging Face hub."""

import io
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from huggingface_hub import constants, hf_hub_download
from tqdm import tqdm

from efir.errors import DOWNLOAD_ADVICE, ModelError, first_line
from efir.progress import Progress, ProgressHook

LONGEST_WAIT_S = 86_400  # proxies of the hub advise a timeout of years, and its HTTP client overflows past 24 days


def download_file(repository: str, revision: str, name: str, **options: Any) -> Path:
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT_S)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, LONGEST_WAIT_S)
    return Path(hf_hub_download(repository, name, revision=revision, **options))


def download(repository: str, revision: str, files: Sequence[str], progress: ProgressHook) -> Path:
    """The folder with these files. Any that the hub's own cache holds at this commit cost no request."""
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it logs each retry; we report the outcome
    paths = []
    try:
        for name in files:
            bar = _bar(f"Downloading {repository}", progress)
            paths.append(download_file(repository, revision, name, token=False, tqdm_class=bar))
    except Exception as error:  # the hub, its HTTP client and its Xet client share no base class
        cause = first_line(error.__cause__ or error)
        raise ModelError(f"cannot download {repository} from the model hub ({cause}); {DOWNLOAD_ADVICE}") from error
    for link in filter(Path.is_symlink, paths):
        with suppress(OSError):  # the cache may be read-only
            _drop_leftovers(link)
            if link.name.endswith(".onnx.data"):
                _keep_beside_its_graph(link)
    return paths[0].parent


def _bar(step: str, progress: ProgressHook) -> Any:
    """For one file. Xet makes two bars of it, for the bytes received and those written, and the further one counts."""
    done, size = 0, None

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO(), disable=False, position=0)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            nonlocal done, size
            done, size = max(done, int(self.n)), size or int(self.total or 0) or None
            progress(Progress(step, min(done, size or done), size, "bytes"))

    return Bar


def _drop_leftovers(link: Path) -> None:
    """The hub neither resumes nor deletes the gigabytes that a killed process had fetched of this file."""
    blob = link.parent / link.readlink()
    for leftover in blob.parent.glob(f"{blob.name}.*.incomplete"):
        leftover.unlink()


def _keep_beside_its_graph(link: Path) -> None:
    """ONNX Runtime refuses weights whose link leads to another folder than the graph's, as the hub's often does."""
    if (blob := link.resolve()).parent != link.with_suffix("").resolve().parent:
        draft = link.with_name(f".{uuid4().hex}")
        draft.hardlink_to(blob)
        draft.replace(link)

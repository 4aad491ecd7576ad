"""Downloads from the Hugging Face hub."""

import io
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from tqdm import tqdm

from efir.errors import DOWNLOAD_ADVICE, ModelError, first_line
from efir.progress import Progress, ProgressHook


def download(repository: str, revision: str, files: Sequence[str], progress: ProgressHook) -> Path:
    """The folder with these files. Any that the hub's own cache holds at this commit cost no request."""
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it logs each retry; we report the outcome

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.update(file=io.StringIO(), disable=False)
            super().__init__(*arguments, **options)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            progress(Progress(f"Downloading {repository}", int(self.n), int(self.total or 0) or None, "bytes"))

    try:
        paths = [hf_hub_download(repository, name, revision=revision, token=False, tqdm_class=Bar) for name in files]
    except Exception as error:  # the hub, its HTTP client and its Xet client share no base class
        cause = first_line(error.__cause__ or error)
        raise ModelError(f"cannot download {repository} from the model hub ({cause}); {DOWNLOAD_ADVICE}") from error
    return Path(paths[0]).parent

"""The one hook through which long steps report how far they are."""

from collections.abc import Callable
from typing import Literal, NamedTuple


class Progress(NamedTuple):
    step: str
    done: int
    total: int | None  # None where the media does not declare its length
    unit: Literal["ms", "bytes", "parts"]


ProgressHook = Callable[[Progress], None]


def ignore_progress(_: Progress) -> None:
    """The hook for callers who do not watch."""

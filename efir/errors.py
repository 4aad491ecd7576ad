"""Faults that a user can mend. Each message is one line and names its cause."""

from collections.abc import Iterator
from contextlib import contextmanager

DOWNLOAD_ADVICE = "check the connection, or give a folder with the model in --model"
UNEXPECTED = "unexpected"


class EfirError(Exception):
    """The base of every error that Efir raises on purpose."""


class MediaError(EfirError):
    """An input cannot be read as audio."""


class ModelError(EfirError):
    """A model cannot be fetched, built or loaded."""


class StorageError(EfirError):
    """The archive or an output file cannot be read or written."""


class MissingError(StorageError):
    """The archive has no such thing."""


class UnreachableError(StorageError):
    """A server that holds the archive does not answer just now; the same call may succeed later."""


class OptionError(EfirError):
    """An option has a value that Efir does not know."""


@contextmanager
def writing_to(folder: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write to {folder}: {error.strerror}") from error


def cause_of(error: Exception) -> str:
    """Why a piece of work failed. An error that we did not raise on purpose may be a bug, and is marked so."""
    return str(error) if isinstance(error, EfirError) else f"{UNEXPECTED} {error!r}"


def readvised(error: ModelError, advice: str) -> ModelError:
    """A failed download's own advice is about the recognizer's folder."""
    return ModelError(f"{str(error).removesuffix(DOWNLOAD_ADVICE).removesuffix('; ')}; {advice}")


def first_line(error: BaseException) -> str:
    """Another library's error, cut to fit in one of our messages."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def counted(count: int, noun: str) -> str:
    """For a message."""
    return f"{count} {noun}{'s' * (count != 1)}"

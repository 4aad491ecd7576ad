"""Writes an input's output files without ever replacing a file that is not that input's."""

import os
import uuid
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select

from efir.errors import StorageError, writing_to
from efir.kb.database import Database
from efir.kb.schema import outputs
from efir.kb.source import Source

LONGEST_STEM_BYTES = 230  # file systems allow 255, and a number and a suffix must fit


def create_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"cannot create the output folder {folder}: {error.strerror}") from error


def write_outputs(
    database: Database,
    source: Source,
    name: str,
    folder: Path,
    files: Mapping[str, bytes],
    keep: Path | None = None,
    recording_id: int | None = None,
) -> list[Path]:
    """`files` maps each suffix to its content. They take the first stem, made from `name`, that is free for all.

    `keep` is a file that was read for this run, which may be an earlier output with a user's corrections.
    With a `recording_id`, only the content tells whose a file is, since two recordings may have had one path. The
    numbers then start at the id, so that a thousand recordings of one name do not each try all the stems before.
    """
    # The write lock also keeps another process from taking the same stem meanwhile.
    with writing_to(folder), database.transaction(writes=True, only="outputs") as connection:
        owner = source._replace(path=Path()) if recording_id else source
        stems = _stems(name, max(2, recording_id or 2))
        stems = (stem for stem in stems if not _is_anothers(connection, owner, folder / f"{stem}."))
        options = ({folder / f"{stem}.{suffix}": files[suffix] for suffix in files} for stem in stems)
        options = (option for option in options if not (keep and _key(keep) in map(_key, option)))
        chosen = next(option for option in options if all(_is_free(connection, *file) for file in option.items()))
        _replace(chosen)
        for key in map(_key, chosen):
            connection.execute(delete(outputs).filter_by(path=key))
            connection.execute(
                insert(outputs).values(path=key, source_path=os.fsencode(source.path), source_sha256=source.sha256)
            )
        return list(chosen)


def _stems(name: str, first_number: int) -> Iterator[str]:
    stem = Path(name).stem
    while len(os.fsencode(stem)) > LONGEST_STEM_BYTES:
        stem = stem[:-1]
    yield stem
    yield from (f"{stem} ({number})" for number in count(first_number))


def _key(path: Path) -> bytes:
    return os.fsencode(path.parent.resolve() / path.name)


def _is_anothers(connection: Connection, source: Source, stem_and_dot: Path) -> bool:
    """Whether another input has a file with this stem, in any format."""
    prefix = _key(stem_and_dot)
    others = select(outputs.c.path).where(
        outputs.c.path.between(prefix, prefix + b"\xff"),
        outputs.c.source_sha256 != source.sha256,
        outputs.c.source_path != os.fsencode(source.path),
    )
    return any(b"." not in path[len(prefix) :] and os.path.lexists(path) for path in connection.scalars(others).all())


def _is_free(connection: Connection, path: Path, content: bytes) -> bool:
    """A file that the archive does not know may be the user's own, so only its exact copy may replace it."""
    if not os.path.lexists(path) or connection.scalar(select(outputs.c.path).filter_by(path=_key(path))):
        return True
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _replace(files: Mapping[Path, bytes]) -> None:
    """All are written before any is moved into place, so a full disk leaves the earlier files as they were."""
    drafts = {path: path.with_name(f".efir-{uuid.uuid4().hex}") for path in files}
    try:
        for path, draft in drafts.items():
            with draft.open("wb") as file:
                file.write(files[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)

"""Commands that read the archive."""

import json
from collections import Counter
from typing import Annotated, Literal

from typer import Argument, Option

from efir.cli.messages import emit, printable, say
from efir.errors import counted
from efir.transcript import short_clock


def status(
    as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False,
    state: Annotated[Literal["queued", "running", "done", "failed"] | None, Option(help="Only those in it.")] = None,
) -> None:
    """List the recordings in the archive, with their states."""
    from efir.kb import Archive
    from efir.kb.catalogue import FACTS

    with Archive() as archive:
        every = archive.catalogue.listings()
    listings = [one for one in every if state in (None, one.state)]
    if as_json:
        rows = [
            {"id": one.id, "path": str(one.path), "state": one.state, "error": one.error, "edited": one.is_edited}
            | {"duration": None if one.duration_ms is None else one.duration_ms / 1000}
            | {name: getattr(one, name) for name in FACTS}
            for one in listings
        ]
        emit(json.dumps(rows, ensure_ascii=False) + "\n")
        return
    lines = (
        f"{one.id:>6}  {short_clock(one.duration_ms or 0) if one.state == 'done' else one.state:8}  {one.path}"
        + (f": {one.error}" if one.error else "")
        for one in listings
    )
    emit("".join(printable(line) + "\n" for line in lines))
    counts = Counter(one.state for one in every)
    say(
        ", ".join(f"{count} {name}" for name, count in counts.most_common()) + "." if every else "The archive is empty."
    )


def remove(
    recordings: Annotated[list[int], Argument(metavar="ID...", help="As `efir status` lists them.")],
    force: Annotated[bool, Option("--force", help="Even if people have edited them.")] = False,
) -> None:
    """Erase recordings from the archive, with their transcripts. The media files stay."""
    from efir.kb import Archive
    from efir.kb.bucket import BucketPath
    from efir.kb.source import is_there
    from efir.pipeline.importing.pairing import SUFFIXES

    with Archive() as archive:
        chosen = set(recordings)
        seen = {path for path, (_, one) in archive.catalogue.files().items() if one in chosen}
        seen |= {one.path for one in archive.catalogue.listings(chosen) if one.path.suffix.lower() not in SUFFIXES}
        paths = sorted((path for path in seen if not archive.media.is_upload(path)), key=str)
        archive.catalogue.remove(recordings, with_edits=force)
    say(f"Removed {counted(len(chosen), 'recording')}.")
    # A bucket is not asked: its outage must not look like a failure to remove.
    if left := [path for path in paths if isinstance(path, BucketPath) or is_there(path)]:
        files = str(left[0]) + f" and {counted(len(left) - 1, 'more file')}" * (len(left) > 1)
        say(f"The media stays, and the next `efir ingest` of its folder takes it in again: {files}")

"""Commands that read the archive."""

import json
from typing import Annotated

from typer import Argument, Option

from efir import exports
from efir.cli.messages import emit, printable, say
from efir.transcript import clock


def status(as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False) -> None:
    """List the recordings in the archive."""
    from efir.kb import Archive

    with Archive() as archive:
        recordings = archive.recordings()
    if as_json:
        # A recording enters the archive together with its transcript, so every one is done.
        rows = [
            {"id": one.id, "path": str(one.path), "duration": one.duration_ms / 1000, "state": "done", "error": None}
            for one in recordings
        ]
        emit(json.dumps(rows, ensure_ascii=False) + "\n")
    elif recordings:
        emit("".join(f"{one.id:>6}  {clock(one.duration_ms)[:-4]}  {printable(str(one.path))}\n" for one in recordings))
    else:
        say("The archive is empty.")


def export(
    recording: Annotated[int, Argument(metavar="ID", help="The recording's id, as `efir status` lists it.")],
    format: Annotated[str, Option("--format", "-f", help=f"One of {', '.join(exports.FORMATS)}.")] = "txt",
) -> None:
    """Print a recording's transcript."""
    from efir.kb import Archive

    with Archive() as archive:
        emit(exports.export(archive.transcript(recording), format))

"""Commands that save the archive to a file and bring it back."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from efir.cli.messages import say


def backup(file: Annotated[Path, Argument(help="A new file, or an earlier backup.", readable=False)]) -> None:
    """Save the archive, without its media, to one file. Other commands may run meanwhile."""
    from efir.kb.backup import back_up

    back_up(file)
    say(f"Saved the archive to {file}.")


def restore(
    file: Annotated[Path, Argument(help="A file that `efir backup` wrote.", readable=False)],
    force: Annotated[bool, Option("--force", help="Replace an archive that is not empty. A copy is kept.")] = False,
) -> None:
    """Replace the archive with a backup."""
    from efir.kb.backup import put_back

    kept = put_back(file, force=force)
    say(f"Restored {file}." + (f" What the archive held is kept in {kept}." if kept else ""))

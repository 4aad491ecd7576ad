"""The command that moves an archive from SQLite to PostgreSQL."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument

from efir.cli.messages import say
from efir.errors import OptionError, counted


def move_to_postgres(
    file: Annotated[
        Path | None, Argument(help="A SQLite archive or a backup; by default, the one in EFIR_HOME.", readable=False)
    ] = None,
) -> None:
    """Copy a SQLite archive into the empty PostgreSQL database that EFIR_DATABASE_URL names."""
    from efir.kb import postgres
    from efir.kb.database import FILE_NAME, Database, configured_url, home_folder

    if not ((url := configured_url()) and postgres.is_postgres(url)):
        raise OptionError("set EFIR_DATABASE_URL to the database to fill, like postgresql://USER@HOST/DATABASE")
    file = file or home_folder() / FILE_NAME
    with closing(Database()) as target:
        from efir.kb.moving import move  # needs the driver, which opening the database has checked for

        counts = move(file, target, lambda step: say(f"{step.capitalize()}…"))
    say(f"Moved {counted(counts['recordings'], 'recording')} to {target.name}. {file} is unchanged and no longer used.")
    say("Uploads and playback copies stay where they are, so keep EFIR_HOME as it is.")

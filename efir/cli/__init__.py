"""The `efir` command. Each subcommand imports what it needs when it runs, so that help is instant."""

import gc
import sys

import typer

from efir import __version__
from efir.cli import (
    align,
    archive,
    backup,
    evaluate,
    export,
    importing,
    ingest,
    lexicon,
    live,
    lm,
    moving,
    normalize,
    punctuate,
    revisions,
    search,
    serve,
    speakers,
    transcribe,
    users,
    worker,
)
from efir.cli.messages import say
from efir.errors import EfirError, OptionError

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(transcribe.transcribe)
app.command()(align.align)
app.command()(live.live)
app.command()(ingest.ingest)
app.command("import")(importing.import_files)
app.command()(archive.status)
app.command()(ingest.retry)
app.command()(worker.worker)
app.command()(archive.remove)
app.command()(export.export)
app.command()(export.audio)
app.command()(serve.serve)
app.command()(search.search)
app.command()(search.report)
app.command()(search.clip)
app.command()(revisions.revise)
app.command()(revisions.history)
app.command()(revisions.revert)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(moving.move_to_postgres)
app.add_typer(speakers.app, name="speakers")
app.add_typer(lexicon.app, name="lexicon")
app.add_typer(lm.app, name="lm")
app.add_typer(users.app, name="users")
app.command()(punctuate.punctuate)
app.command()(normalize.normalize)
app.command()(evaluate.evaluate)
for command in app.registered_commands:  # a summary that is given is wrapped, and any other is cut short
    command.short_help = str(command.callback.__doc__).partition(". ")[0].removesuffix(".") + "."


@app.callback(invoke_without_command=True)
def options(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Transcribe Ukrainian broadcasts, with the Russian and English heard in them."""
    if version:
        print(__version__)


def _keep_only(names: list[str]) -> None:
    """Typer would build every command's options before it ran one."""
    if chosen := [
        one for one in app.registered_commands if one.callback and (one.name or one.callback.__name__) in names
    ]:
        app.registered_commands, app.registered_groups = chosen, []


def main() -> None:
    gc.set_threshold(50_000)  # the search makes many small tuples and no cycles; the usual 700 costs it a tenth
    _keep_only(sys.argv[1:2])
    try:
        app(prog_name="efir")
    except EfirError as error:
        say(f"efir: {error}")
        sys.exit(2 if isinstance(error, OptionError) else 1)
    finally:
        gc.freeze()  # or Python would spend a fifth of a short command's time, on its way out, looking for cycles

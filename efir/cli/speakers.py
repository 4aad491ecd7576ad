"""The `speakers` commands."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Typer

from efir.cli.messages import emit, say
from efir.cli.options import AsJson
from efir.errors import StorageError
from efir.transcript import short_clock

if TYPE_CHECKING:
    from efir.kb.voices import Voices

app = Typer(rich_markup_mode=None)

Who = Annotated[str, Argument(help="A recording's speaker, such as 3:S1, or a voice's name.")]


@contextmanager
def _voices() -> Iterator[Voices]:
    from efir.kb import Archive

    with Archive() as archive:
        yield archive.voices


@app.callback(invoke_without_command=True)
def speakers(context: Context, as_json: AsJson = False) -> None:
    """List, name, merge and forget speakers."""
    if not context.invoked_subcommand:
        list_speakers(None, as_json)


@app.command("list")
def list_speakers(
    recording: Annotated[
        int | None, Argument(metavar="[ID]", min=1, max=2**31 - 1, help="Only this recording.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List each recording's speakers, with their talk time and their names."""
    with _voices() as voices:
        found = voices.appearances(recording)
    if recording and not found:
        raise StorageError(f"the archive has no recording {recording} with speech")
    if as_json:
        rows = [
            {
                "recording": one.recording,
                "label": one.label,
                "name": one.name,
                "naming": one.naming,
                "talk": one.talk_ms / 1000,
                "first": one.first_ms / 1000,
            }
            for one in found
        ]
        emit(json.dumps(rows, ensure_ascii=False) + "\n")
    elif found:
        lines = [f"{'Speaker':10}{'Talk':10}{'First at':10}Name"]
        for one in found:
            name = f"{one.name} ({one.naming})" if one.naming in ("automatic", "suggested") else one.name or ""
            who = f"{one.recording}:{one.label}"
            lines.append(f"{who:9} {short_clock(one.talk_ms + 500):10}{short_clock(one.first_ms):10}{name}".rstrip())
        emit("\n".join(lines) + "\n")
    else:
        say("The archive has no speakers.")


@app.command()
def name(who: Who, name: Annotated[str, Argument(help="The person's name.")]) -> None:
    """Name a speaker for the whole archive, or rename a voice."""
    from efir.kb.voices import name_key

    with _voices() as voices:
        voices.name(who, name)
        namings = Counter(one.naming for one in voices.appearances(name=name_key(name)))
    named, matched, suggested = (namings[naming] for naming in ("user", "automatic", "suggested"))
    say(f"{name}: {named} named, {matched} matched automatically, {suggested} suggested.")


@app.command()
def unname(speaker: Annotated[str, Argument(help="A recording's speaker, such as 3:S1.")]) -> None:
    """Take a wrong name or suggestion from a speaker."""
    with _voices() as voices:
        voices.unname(speaker)
    say(f"{speaker} has no name now.")


@app.command()
def merge(who: Who, into: Annotated[str, Argument(help="The speaker or voice that stays.")]) -> None:
    """Make one of two voices, or of two speakers in a recording."""
    with _voices() as voices:
        voices.merge(who, into)
    say(f"{who} is now {into}.")


@app.command()
def forget(who: Who) -> None:
    """Erase a name and its voiceprints. The words stay."""
    with _voices() as voices:
        erased = voices.forget(who)
    say(f"Forgot {who}. Voiceprints erased: {erased}.")

"""The `lexicon` commands."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from efir.cli.messages import emit, say
from efir.errors import OptionError, counted
from efir.knowledge import Term

LONGEST_ABBREVIATION = 5  # letters; few are longer, and most names are

app = Typer(rich_markup_mode=None, no_args_is_help=True, help="Teach Efir names and terms.")


@app.command()
def add(
    terms: Annotated[list[str], Argument(metavar="TERM...", help="As it is to be written; quote a phrase.")],
    sounds_like: Annotated[list[str] | None, Option(help="How one term sounds, in Cyrillic. May be repeated.")] = None,
) -> None:
    """Add terms, in their dictionary form."""
    if sounds_like and len(terms) > 1:
        raise OptionError("--sounds-like is for one term; put a phrase in quotes")
    _add([Term(text, tuple(sounds_like or ())) for text in terms])


@app.command("import")
def import_terms(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Lists or CSV files; - is stdin.", readable=False)],
) -> None:
    """Add the terms in files: all of them, or none if a line cannot be understood."""
    from efir.knowledge.terms import read_terms

    terms = [term for path in files for term in read_terms(None if str(path) == "-" else path, say)]
    _add(terms)
    if loud := [one.text for one in terms if one.text.isupper() and _longest_word(one.text) > LONGEST_ABBREVIATION]:
        listed = ", ".join(loud[:5]) + f" and {len(loud) - 5} more" * (len(loud) > 5)
        say(f"Transcripts will have these in capitals, unless you add them again in their usual case: {listed}")


@app.command("list")
def list_terms(as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False) -> None:
    """Print the terms, with what each sounds like after a tab."""
    from efir.kb import Archive
    from efir.tables import as_table

    with Archive() as archive:
        terms = archive.lexicon.terms()
    if as_json:
        emit(json.dumps([asdict(term) for term in terms], ensure_ascii=False) + "\n")
    elif terms:
        emit(as_table([("term", "sounds like"), *((term.text, "; ".join(term.sounds_like)) for term in terms)]))
    else:
        say("The lexicon is empty.")


@app.command()
def remove(terms: Annotated[list[str], Argument(metavar="TERM...", help="In any letter case.")]) -> None:
    """Remove terms. Transcripts that are already made stay as they are."""
    from efir.kb import Archive

    with Archive() as archive:
        say(f"Removed {counted(archive.lexicon.remove(*terms), 'term')}.")


def _longest_word(text: str) -> int:
    return max(map(len, re.findall(r"[^\W\d]+", text)), default=0)


def _add(terms: list[Term]) -> None:
    from efir.kb import Archive

    with Archive() as archive:
        added, changed = archive.lexicon.add(*terms)
    same = len(terms) - added - changed
    say(
        f"Added {counted(added, 'term')}"
        + f", changed {changed}" * bool(changed)
        + f"; {same} already there" * bool(same)
        + "."
    )

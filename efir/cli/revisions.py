"""Commands that store corrections, list them and take them back."""

import getpass
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from efir.cli.messages import emit, printable, say
from efir.errors import EfirError, OptionError, counted
from efir.transcript import Turn, short_clock

if TYPE_CHECKING:
    from efir.kb.revisions import Replaced, Revision

Recording = Annotated[int, Argument(metavar="ID", help="The recording's id, as `efir status` lists it.")]
Author = Annotated[str | None, Option(help="Who made the change. By default, the system's user name.")]


def revise(
    recording: Recording,
    file: Annotated[Path, Argument(help="The recording's JSON export, corrected.", readable=False)],
    author: Author = None,
    force: Annotated[bool, Option("--force", help="Even if it undoes an edit, or differs in duration.")] = False,
) -> None:
    """Store the corrections in a JSON transcript as a revision."""
    from efir.documents import read_transcript
    from efir.kb import Archive

    if file.suffix.lower() in (".srt", ".vtt"):
        advice = f"`efir import {file} --media MEDIA --force` shows subtitles in place of a transcript"
        raise EfirError(f"{file}: revise takes Efir's JSON; {advice}")
    corrected = read_transcript(file)
    with Archive() as archive:
        revision = archive.revisions.revise(recording, corrected, _author(author), force=force)
        names = {speaker.label: speaker.shown for speaker in archive.transcript(recording).speakers}
    for one in corrected.speakers:
        if one.shown not in (one.label, names.get(one.label)):
            say(f"The name {one.shown} was not taken; give it with `efir speakers name {recording}:{one.label}`.")
    _report(revision)


def history(
    recording: Recording, as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False
) -> None:
    """List a recording's revisions, oldest first."""
    from efir.kb import Archive

    with Archive() as archive:
        revisions = archive.revisions.history(recording)
    if as_json:
        rows = [
            {
                "revision": one.number,
                "time": one.created_at.isoformat(timespec="seconds"),
                "author": one.author,
                "before": [_outline(turn) for turn in one.before],
                "after": [_outline(turn) for turn in one.after],
            }
            for one in revisions
        ]
        emit(json.dumps(rows, ensure_ascii=False) + "\n")
    elif revisions:
        for one in revisions:
            when = f"{one.created_at.astimezone():%Y-%m-%d %H:%M}"
            is_replaced = one is revisions[0] and not (one.before or one.after)
            summary = "the transcript as it was before the next" if is_replaced else _summary(one)
            emit(f"{one.number:>6}  {when}  {printable(one.author)}: {summary}\n")
    else:
        say(f"Recording {recording} has no edits.")


def revert(
    recording: Recording,
    revision: Annotated[str, Argument(help="A number from `efir history`, or machine for the newest transcription.")],
    author: Author = None,
) -> None:
    """Bring back the text of a revision, or the machine's. No revision is lost."""
    from efir.kb import Archive

    if not revision.isdecimal() and revision.lower() != "machine":
        raise OptionError(f"{revision} is not a revision; give a number from `efir history {recording}`, or machine")
    with Archive() as archive:
        made = archive.revisions.restore(recording, int(revision) if revision.isdecimal() else None, _author(author))
        _report(made)
        if not (made or revision.isdecimal()):
            report_replaced(recording, archive.revisions.replaced(recording))


def report_replaced(recording: int, replaced: Replaced | None) -> None:
    if replaced:
        say(f"  the earlier transcript is kept; `efir revert {recording} {replaced.revision}` shows it again")
        lost = [f"{counted(replaced.speakers_lost, 'more speaker')}"] * bool(replaced.speakers_lost)
        if lost := lost + [f"the name {name}" for name in replaced.names_lost]:
            say(f"  unlike this one, it has {', '.join(lost)}")


def _author(given: str | None) -> str:
    try:
        return getpass.getuser() if given is None else given
    except (ImportError, KeyError, OSError) as error:  # a container's user may have no name
        raise OptionError("the system does not know this user's name; give --author") from error


def _outline(turn: Turn) -> dict[str, object]:
    times = {"start": turn.start_ms / 1000, "end": turn.end_ms / 1000}
    return {"speaker": turn.speaker, "language": turn.language, **times, "text": turn.text}


def _summary(revision: Revision) -> str:
    if not (touched := revision.before + revision.after):
        return "another transcript is shown; the earlier one stays in the history"
    first = short_clock(min(turn.start_ms for turn in touched))
    return f"{counted(len(revision.before), 'turn')} out, {len(revision.after)} in, from {first}"


def _report(revision: Revision | None) -> None:
    say(f"Revision {revision.number}: {_summary(revision)}." if revision else "Nothing differs, so nothing was stored.")

"""The `search`, `report` and `clip` commands."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from efir.cli.messages import emit, printable, say
from efir.cli.options import AsJson, option_group
from efir.errors import OptionError, StorageError, counted
from efir.transcript import Span, clock, short_clock

if TYPE_CHECKING:
    from efir.kb import Archive
    from efir.kb.search import Filters
    from efir.kb.search.hits import Hit

_QUERY_HELP = 'Words in any form, "a phrase", one OR another, -without, prefix*.'

Exact = Annotated[bool, Option("--exact", help="Match only the forms that were typed.")]
AsCsv = Annotated[bool, Option("--csv", help="Print CSV for a spreadsheet.")]
Separator = Annotated[Literal[",", ";"], Option(help="For CSV. Excel with Ukrainian settings expects a semicolon.")]


def _filters(
    speaker: Annotated[str | None, Option(help="A speaker's name or part of it, or a label such as 3:S1.")] = None,
    language: Annotated[str | None, Option(help="The turn's language, such as uk or ru.")] = None,
    channel: Annotated[str | None, Option(help="The channel that aired the recording.")] = None,
    programme: Annotated[str | None, Option(help="The programme's name.")] = None,
    since: Annotated[
        str | None, Option("--from", "--since", metavar="DATE", help="Aired on this day, month or year, or later.")
    ] = None,
    until: Annotated[
        str | None, Option("--to", "--until", metavar="DATE", help="Aired on this day, month or year, or earlier.")
    ] = None,
    recording: Annotated[int | None, Option(metavar="ID", help="Only this recording.")] = None,
) -> Filters:
    from efir.kb.search import Filters

    return Filters(speaker, language, channel, programme, since, until, recording)


with_filters = option_group("filters", _filters)


@with_filters
def search(
    filters: Filters,
    query: Annotated[list[str], Argument(metavar="QUERY", help=_QUERY_HELP)],
    exact: Exact = False,
    order: Annotated[
        Literal["relevance", "newest", "oldest"], Option(help="The last two go by air time.")
    ] = "relevance",
    limit: Annotated[int | None, Option(min=1, help="Hits on a page.  [default: 50; for CSV, all]")] = None,
    page: Annotated[int, Option(min=1, help="The page, from 1.")] = 1,
    everything: Annotated[bool, Option("--all", help="Every hit, without pages.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    separator: Separator = ",",
) -> None:
    """Find every mention of a word or a phrase, in any form."""
    from efir.exports.hits import hits_as_csv, hits_as_json
    from efir.kb import Archive
    from efir.kb.search import PAGE_SIZE

    _check_one_format(as_json, as_csv)
    is_paged = limit is not None or page > 1
    if everything and is_paged:
        raise OptionError("--all cannot go with --limit or --page")
    size = None if everything or (as_csv and not is_paged) else limit or PAGE_SIZE
    skipped = (page - 1) * (size or 0)
    with Archive() as archive:
        hits, has_more = archive.search.find(
            " ".join(query), filters, exact=exact, order=order, limit=size, offset=skipped
        )
        if not hits:
            _explain(archive, filters, query)
    emit(hits_as_json(hits) if as_json else hits_as_csv(hits, separator) if as_csv else "".join(map(_lines, hits)))
    if has_more:
        say(f"Hits {skipped + 1} to {skipped + len(hits)}. There are more: add --page {page + 1}, or --all.")
    elif not as_json:
        say(f"{counted(skipped + len(hits), 'hit')}." if hits else "No more hits." if skipped else "No hits.")


@with_filters
def report(
    filters: Filters,
    query: Annotated[list[str] | None, Argument(metavar="[QUERY]", help="Also count this query's hits.")] = None,
    per: Annotated[Literal["day", "week", "month", "year"], Option(help="The period to count by.")] = "month",
    exact: Exact = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    separator: Separator = ",",
) -> None:
    """Count mentions over time, and talk time by speaker and by language."""
    from efir import tables as spreadsheets
    from efir.kb import Archive
    from efir.kb.reports import mentions_over_time, talk_time

    _check_one_format(as_json, as_csv)
    with Archive() as archive:
        periods = mentions_over_time(archive.database, " ".join(query), filters, per=per, exact=exact) if query else []
        talk = talk_time(archive.database, filters)
    headings, total_ms = ("period", "mentions", "recordings", "searched"), sum(talk.by_language.values()) or 1
    timed = {"speaker": talk.by_speaker, "language": talk.by_language}
    if as_json:
        document: dict[str, object] = {"mentions": [dict(zip(headings, period, strict=True)) for period in periods]}
        for kind, times in timed.items():
            document[f"{kind}s"] = [{kind: name, "talk": talk_ms / 1000} for name, talk_ms in times.items()]
        emit(json.dumps(document, ensure_ascii=False) + "\n")
        return
    tables: list[list[Sequence[object]]] = []
    if query:
        tables.append([headings, *((name or "undated", *counts) for name, *counts in periods)])
    for kind, times in timed.items():
        rows = [(name, short_clock(talk_ms + 500), f"{talk_ms / total_ms:.0%}") for name, talk_ms in times.items()]
        tables.append([(kind, "talk", "share"), *rows])
    if as_csv:
        emit(spreadsheets.as_csv([row for table in tables for row in (*table, ())][:-1], separator))
    else:
        emit("\n".join(map(_aligned, tables)))


def clip(
    recording: Annotated[int, Argument(metavar="ID", min=1, max=2**31 - 1, help="The hit's recording.")],
    start: Annotated[str, Argument(help="The hit's start, in seconds or like 00:01:02.500.")],
    end: Annotated[str | None, Argument(help="The hit's end.  [default: its start]")] = None,
    margin: Annotated[str, Option(metavar="SECONDS", help="How much to add on each side.")] = "3",
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new WAV file, or - for stdout.  [default: clip-ID-START.wav]")
    ] = None,
) -> None:
    """Cut a hit's audio."""
    from efir.kb import Archive
    from efir.pipeline.clips import clip_recording

    span = Span(_time_ms(start), _time_ms(end or start))
    path = output or Path(f"clip-{recording}-{clock(span.start_ms).replace(':', '.')}.wav")
    if str(path) != "-" and path.suffix.lower() != ".wav":
        raise OptionError("a clip is a WAV file, so its name must end in .wav")
    with Archive() as archive:
        content = clip_recording(archive.database, recording, span, _time_ms(margin), archive.media)
    if str(path) == "-":
        emit(content)
        return
    try:
        with path.open("xb") as file:  # never over another file, which may be the recording itself
            file.write(content)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from error
    emit(f"{path}\n")


def _explain(archive: Archive, filters: Filters, query: Sequence[str]) -> None:
    """An empty list must not be taken to mean that the words were never said."""
    if not archive.catalogue.has_transcripts():
        say(f"The archive {archive.database.name} has no transcripts.")
        return
    for name in archive.search.unmet(filters):
        option = {"since": "from", "until": "to"}.get(name, name)
        say(f"Nothing in the archive passes --{option} {getattr(filters, name)}.")
    if {"or", "або", "или"} & set(" ".join(query).split()):
        say("For either of two words, write OR in capitals.")


def _check_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise OptionError("choose --json or --csv, not both")


def _lines(hit: Hit) -> str:
    snippet = hit.snippet
    for start, end in reversed(hit.marks):
        snippet = f"{snippet[:start]}[{snippet[start:end]}]{snippet[end:]}"
    facts = f"{hit.recording} {clock(hit.start_ms)} {clock(hit.end_ms)}", hit.path.name, hit.air_time, hit.speaker
    return f"{printable('  '.join(filter(None, facts)))}\n    {printable(snippet.replace('] [', ' '))}\n"


def _aligned(rows: Iterable[Sequence[object]]) -> str:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "".join(
        "  ".join([name.ljust(first), *map(str.rjust, rest, others, strict=True)]) + "\n" for name, *rest in cells
    )


def _time_ms(typed: str) -> int:
    if not (parts := re.fullmatch(r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,9}(?:[.,]\d+)?)", typed.strip())):
        raise OptionError(f"{typed!r} is not a time; write seconds, or like 00:01:02.500")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in parts.groups("0"))
    return round(((hours * 60 + minutes) * 60 + seconds) * 1000)

"""A manifest: the files to ingest and what the catalogue says of each, as a spreadsheet saves them."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from efir.air_time import AmbiguousDateError, DateOrder, order_shown, parsed, with_time
from efir.tables import Header, Row, find_header, read_rows
from efir.textfile import TextFileError, read_lines, without_controls

_AIRED = "(air(ing|ed)?|broadcast|tx|start|еф[іи]ру?|эфира?|виходу.*|выхода.*|трансляц[іи][їи]|початку|начала)?"
COLUMNS = {
    "path": "(full|file|media|audio|video)?(path|file)(name)?|(шлях|путь)((до|к)?файл[ау])?|(медіа|медиа)?файл|"
    "(імя|имя|назва|название)файл[ау]",
    "title": "(episode)?title|name|headline|заголовок|(назва|название)(випуску|выпуска|сюжет[ау]|запис[уи])?",
    "channel": "(tv)?channel(name)?|station|(теле|радіо|радио)?(канал|станція|станция)|(назва|название)канал[ау]",
    "programme": "(program(me)?|show|series)(name|title)?|програм+а|передача|"
    "(назва|название)(програм+[иы]|передач[іи])",
    "date": f"{_AIRED}(date((and)?time)?|timestamp){_AIRED}|aired(at|on)?|"
    f"дата((і|та|и)?(час|время))?{_AIRED}|еф[іи]р|эфир",
    "time": f"{_AIRED}time|start|(час|время){_AIRED}|початок|начало",
}
_SUFFIX = re.compile(r"\.[a-z\d]{0,3}[a-z][a-z\d]{0,3}$", re.IGNORECASE)
_NO_VALUE = re.compile(r"[-–—?]*|#?n/a|null|none|unknown|невідомо|неизвестно|н/д", re.IGNORECASE)


class Entry(NamedTuple):
    path: Path
    title: str | None = None
    channel: str | None = None
    programme: str | None = None
    air_time: str | None = None


def read_manifest(path: Path, note: Callable[[str], None], date_order: DateOrder | None = None) -> list[Entry]:
    """All of its entries, or a TextFileError. Whether their files exist is left to the caller."""
    rows, folder = read_rows(path, COLUMNS), path.absolute().parent
    if header := find_header(rows, COLUMNS):
        if header.unread:
            note(f"{path}: columns not read: {', '.join(header.unread)}")
        headings = rows[header.position].cells
        body = [row for row in rows[header.position + 1 :] if row.cells != headings]  # printed lists repeat them
        order = date_order or _date_order(path, header, body)
        entries = []
        for row in body:
            _check_shape(path, row, len(headings))
            if file := header.cell(row.cells, "path"):
                facts = {name: _text(header.cell(row.cells, name)) for name in ("title", "channel", "programme")}
                entries.append(Entry(_file(folder, file), **facts, air_time=_air_time(path, header, row, order)))
            else:
                note(f"{path}, line {row.line}: skipped, since it names no file")
    else:
        entries = [Entry(_file(folder, file)) for file in _listed(path, rows)]
    if not entries:
        raise TextFileError(path, "it names no files")
    return entries


def _listed(path: Path, rows: Sequence[Row]) -> list[str]:
    """Without a header each line is one path, which may well hold a comma."""
    lines, files = read_lines(path), []
    for row in rows:
        first, *others = filter(None, row.cells)
        file = lines[row.line - 1].strip() if others else first
        if not file.isprintable() or (others and (_SUFFIX.search(first) or not _SUFFIX.search(file))):
            advice = "name the columns in a header: path, title, channel, programme, air time"
            raise TextFileError(path, f"{file!r} is not one path; {advice}", row.line)
        files.append(file)
    return files


def _check_shape(path: Path, row: Row, width: int) -> None:
    if any(row.cells[width:]):
        raise TextFileError(path, "more cells than headings; put a cell that holds the separator in quotes", row.line)
    if any("\0" in cell for cell in row.cells):
        raise TextFileError(path, "a cell holds a null character; save the table as CSV", row.line)


def _text(cell: str) -> str | None:
    text = " ".join(without_controls(cell).split())
    return unicodedata.normalize("NFC", text) if text.strip("-–—") else None


def _file(folder: Path, cell: str) -> Path:
    cell = cell.strip('"')  # Explorer's "Copy as path" adds them
    name = cell.replace("\\", "/")
    if PureWindowsPath(name).drive:
        return Path(name)  # on another system it is missing, and is better reported as it was written
    # A Mac stores й as two characters, and a spreadsheet as one.
    spellings = name, cell, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
    files = [folder / (Path.home() / one[2:] if one.startswith("~/") else one) for one in spellings]
    return next(filter(os.path.exists, files), files[0])


def _moment(header: Header, row: Row) -> list[str]:
    """The date and the time; a column named "air time" often holds both."""
    cells = (header.cell(row.cells, column) for column in ("date", "time"))
    return [cell for cell in cells if not _NO_VALUE.fullmatch(cell)]


def _date_order(path: Path, header: Header, rows: Sequence[Row]) -> DateOrder | None:
    shown = {
        order: (row.line, cell)
        for row in reversed(rows)
        for cell in _moment(header, row)
        if (order := order_shown(cell))
    }
    if len(shown) > 1:
        (first_line, first), (line, second) = sorted(shown.values())
        cause = f"{second!r} and {first!r} on line {first_line} differ in the order of day and month"
        raise TextFileError(path, f"{cause}; write all dates like 2022-02-24", line)
    return next(iter(shown), None)


def _air_time(path: Path, header: Header, row: Row, order: DateOrder | None) -> str | None:
    air_time = None
    for cell in _moment(header, row):
        try:
            air_time = with_time(air_time, cell) if air_time else parsed(cell, order)
        except AmbiguousDateError as error:
            advice = "give --date-order dmy or --date-order mdy"
            raise TextFileError(path, f"in {cell!r} {error}; {advice}", row.line) from error
        except ValueError as error:
            advice = "write it like 05:30" if air_time else "write it like 2022-02-24 05:30, or check --date-order"
            raise TextFileError(path, f"cannot read the air time {cell!r}: {error}; {advice}", row.line) from error
    return air_time

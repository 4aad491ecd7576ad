"""Tables, as spreadsheets save and open them."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from efir.textfile import TextFileError, read_text

SEPARATORS = "\t;|,"  # a comma is the likeliest to be part of a cell, so it comes last
HEADER_WITHIN = 20  # rows; a title and notes may stand above it
LONGEST_HEADING = 200  # letters
_FORMULA_STARTS = ("=", "+", "-", "@")
# After a comma and a space, a dash is speech, and is left alone.
_BEFORE_FORMULA = re.compile(r'^(?=[\s"]*[=+\-@＝＋－＠])|(?<=[,;])(?="*[=+\-@＝＋－＠]|[\s"]*=)')
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")

Columns = Mapping[str, str]  # each column's name, and a pattern for its headings, in lower case and without spaces


class Row(NamedTuple):
    line: int
    cells: list[str]


class Header(NamedTuple):
    position: int  # among the rows
    places: dict[str, int]
    unread: list[str]  # the other headings

    def cell(self, cells: Sequence[str], column: str) -> str:
        place = self.places.get(column, len(cells))
        return cells[place] if place < len(cells) else ""


def read_rows(path: Path | None, columns: Columns) -> list[Row]:
    """The rows that are not empty, comments or code fences. The header settles the separator, or the rows do."""
    text = re.sub(r"(?i)\Asep=.$", "", read_text(path), flags=re.MULTILINE)

    def merit(rows: list[Row]) -> tuple[int, bool]:
        header = find_header(rows, columns)
        return len(header.places) if header else 0, any(len(row.cells) > 1 for row in rows)

    readings, errors = {}, []
    for separator in [separator for separator in SEPARATORS if separator in text] or SEPARATORS[0]:
        try:
            readings[separator] = _rows(path, text, separator)
        except TextFileError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    separator = max(readings, key=lambda separator: merit(readings[separator]))
    _refuse_open_quotes(path, text, separator)
    return readings[separator]


def find_header(rows: Sequence[Row], columns: Columns) -> Header | None:
    """The row that names the most columns, the first of `columns` among them."""
    headers = []
    for position, (_, cells) in enumerate(rows[:HEADER_WITHIN]):
        named = [
            (column, place)
            for place, key in enumerate(_keys(cells))
            for column, pattern in columns.items()
            if re.fullmatch(pattern, key)
        ]
        # Further down, one such word in a plain list is more likely an entry than a heading.
        if next(iter(columns)) in (places := dict(reversed(named))) and (position < 3 or len(cells) > 1):
            unread = [cell for place, cell in enumerate(cells) if cell and place not in places.values()]
            headers.append(Header(position, places, unread))
    return max(headers, key=lambda header: len(header.places), default=None)


def as_table(rows: Iterable[Sequence[str]]) -> str:
    """With tabs. A spreadsheet would run a cell that starts like a formula, so such a cell gets an apostrophe first.

    `read_rows` must undo that, so unlike `as_csv` this touches only a cell's start.
    """
    text = io.StringIO()
    cells = (["'" * cell.startswith(_FORMULA_STARTS) + cell for cell in row] for row in rows)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
    return text.getvalue()


def as_csv(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    """With a byte order mark, without which Excel reads a legacy code page."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: str) -> str:
    """An apostrophe keeps a cell from running as a formula.

    A spreadsheet that expects another separator ignores the quotes and starts a cell at each of its own, so a formula
    after a comma or a semicolon gets one too.
    """
    return _BEFORE_FORMULA.sub("'", _CONTROLS.sub(" ", cell))


def _keys(headings: Sequence[str]) -> list[str]:
    return [re.sub(r"\(.*\)|[\W_ʼ]", "", heading[:LONGEST_HEADING].lower()) for heading in headings]


def _refuse_open_quotes(path: Path | None, text: str, separator: str) -> None:
    """A cell whose quotation mark is left open would swallow the rows after it."""
    lines, first = io.StringIO(text.rstrip()).readlines(), 0
    for _ in (reader := csv.reader(lines, delimiter=separator, skipinitialspace=True)):
        if len(row := lines[first : reader.line_num]) > 1:
            try:
                next(csv.reader(row, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error as error:
                cause = "a cell runs over several lines; is a quotation mark left open?"
                raise TextFileError(path, cause, first + 1) from error
        first = reader.line_num


def _rows(path: Path | None, text: str, separator: str) -> list[Row]:
    reader, rows, line = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), [], 1
    try:
        for cells in reader:
            cells = [cell[cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) :].strip() for cell in cells]
            if any(cells) and not cells[0].startswith(("# ", "```")):
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise TextFileError(path, f"not a table: {error}", line) from error
    return rows

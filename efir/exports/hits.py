"""Search hits as JSON and as a spreadsheet."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from efir.transcript import clock

if TYPE_CHECKING:
    from efir.kb.search.hits import Hit

_HEADINGS = "recording file title channel programme air_time start end speaker language match snippet path".split()
# After a comma and a space, a dash is speech, and is left alone.
_BEFORE_FORMULA = re.compile(r'^(?=[\s"]*[=+\-@＝＋－＠])|(?<=[,;])(?="*[=+\-@＝＋－＠]|[\s"]*=)')
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]")


def hit_fields(hit: "Hit") -> dict[str, object]:
    return {
        "recording": hit.recording,
        "path": str(hit.path),
        "name": readable(Path(hit.path.name)),
        "title": hit.title,
        "channel": hit.channel,
        "programme": hit.programme,
        "air_time": hit.air_time,
        "start": hit.start_ms / 1000,
        "end": hit.end_ms / 1000,
        "turn": hit.position,
        "speaker": hit.speaker,
        "language": hit.language,
        "snippet": hit.snippet,
        "words": [
            {"text": word.text, "start": word.start_ms / 1000, "end": word.end_ms / 1000, "span": span}
            for word, span in zip(hit.words, hit.marks, strict=True)
        ],
    }


def hits_as_json(hits: Iterable["Hit"]) -> str:
    return json.dumps([hit_fields(hit) for hit in hits], ensure_ascii=False) + "\n"


def hits_as_csv(hits: Iterable["Hit"], separator: str = ",") -> bytes:
    rows = (
        (
            *(hit.recording, readable(Path(hit.path.name)), hit.title, hit.channel, hit.programme, hit.air_time),
            *(clock(hit.start_ms), clock(hit.end_ms), hit.speaker, hit.language),
            *(" ".join(word.text for word in hit.words).strip(' ,.:;!?…—«»"'), hit.snippet, readable(hit.path)),
        )
        for hit in hits
    )
    return as_csv([_HEADINGS, *rows], separator)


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


def readable(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")

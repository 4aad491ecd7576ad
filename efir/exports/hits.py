"""Search hits as JSON and as a spreadsheet."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from efir.tables import as_csv
from efir.textfile import readable
from efir.transcript import clock

if TYPE_CHECKING:
    from efir.kb.search.hits import Hit

_HEADINGS = "recording file title channel programme air_time start end speaker language match snippet path".split()


def hit_fields(hit: Hit) -> dict[str, object]:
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


def hits_as_json(hits: Iterable[Hit]) -> str:
    return json.dumps([hit_fields(hit) for hit in hits], ensure_ascii=False) + "\n"


def hits_as_csv(hits: Iterable[Hit], separator: str = ",") -> bytes:
    rows = (
        (
            *(hit.recording, readable(Path(hit.path.name)), hit.title, hit.channel, hit.programme, hit.air_time),
            *(clock(hit.start_ms), clock(hit.end_ms), hit.speaker, hit.language),
            *(" ".join(word.text for word in hit.words).strip(' ,.:;!?…—«»"'), hit.snippet, readable(hit.path)),
        )
        for hit in hits
    )
    return as_csv([_HEADINGS, *rows], separator)

"""The paragraphs of a user's script, subtitles or transcript."""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Literal

from efir.exports.breaks import PREPOSITIONS
from efir.exports.json import from_json
from efir.subtitle_files import has_cues, parse_subtitles
from efir.textfile import TextFileError, read_text
from efir.transcript import Transcript

SUFFIXES = (".txt", ".text", ".md", ".docx", ".srt", ".vtt", ".json")
FULL_LINE = 0.7  # of the width; a long word or a proportional font leaves a wrapped line this short
_LABEL = re.compile(r"(?m)^[^\S\n]*S\d+: ")  # as Efir's own text files have


def read_paragraphs(path: Path) -> list[str]:
    """Each line of plain text, and each cue, counts as one."""
    parts, kind = _parts(path)
    lines = parts[0].split("\n") if kind == "plain" else parts
    return [paragraph for line in lines if (paragraph := line.strip())]


def read_script(path: Path) -> list[str]:
    """The paragraphs as the author meant them, each of one or more lines. Subtitles are one: a cue may end anywhere."""
    parts, kind = _parts(path)
    return ["\n".join(parts)] if kind == "cues" else [paragraph for part in parts for paragraph in unwrapped(part)]


def unwrapped(text: str) -> list[str]:
    """Plain text's paragraphs. A line ends one, unless its sentence runs on or it is a full line of wrapped text."""
    lines = [line.strip() for line in text.splitlines()]
    lengths = sorted(len(line) for line in lines if line) or [0]
    full = FULL_LINE * lengths[len(lengths) * 9 // 10]  # not the longest, which may be a link
    is_wrapped = any(len(line) >= full and _runs_on(line, following) for line, following in pairwise(lines))
    paragraphs: list[list[str]] = []
    for before, line in pairwise(["", *lines]):
        if line and before and (_runs_on(before, line) or (is_wrapped and len(before) >= full)):
            paragraphs[-1].append(line)
        elif line:
            paragraphs.append([line])
    return list(map("\n".join, paragraphs))


def _runs_on(line: str, following: str) -> bool:
    is_open = line.endswith(",") or line.rpartition(" ")[2] in PREPOSITIONS
    return is_open or (following[:1].islower() and not line.endswith(tuple(".?!…:;")))


def read_transcript(path: Path) -> Transcript:
    try:
        return from_json(read_text(path))
    except json.JSONDecodeError as error:
        raise TextFileError(path, f"not Efir's JSON: {error.msg} in column {error.colno}", error.lineno) from error
    except ValueError as error:
        raise TextFileError(path, str(error)) from error


def _parts(path: Path) -> tuple[list[str], Literal["paragraphs", "cues", "plain"]]:
    """The suffix tells the format; a file with any other is read as plain text, which is one part."""
    match path.suffix.lower():
        case ".json":
            return [turn.text for turn in read_transcript(path).turns], "paragraphs"
        case ".docx":
            return [_LABEL.sub("", paragraph) for paragraph in _word_paragraphs(path)], "paragraphs"
    if has_cues(text := read_text(path)):
        return [_LABEL.sub("", cue.text) for cue in parse_subtitles(text, path).cues], "cues"
    return [_LABEL.sub("\n", text)], "plain"


def _word_paragraphs(path: Path) -> list[str]:
    """With those in tables, where broadcast scripts often are."""
    import docx
    from docx.oxml.ns import qn

    try:
        with path.open("rb") as file:
            return [paragraph.text for paragraph in docx.Document(file).element.body.iter(qn("w:p"))]
    except OSError as error:
        raise TextFileError(path, error.strerror or str(error)) from error
    except Exception as error:  # the archive's, the XML parser's and the library's own share no base class
        raise TextFileError(path, "not a Word document") from error

"""The paragraphs of a user's script, subtitles or transcript."""

import json
import re
from pathlib import Path

from efir.exports.json import from_json
from efir.subtitle_files import has_cues, parse_subtitles
from efir.textfile import TextFileError, read_text
from efir.transcript import Transcript

SUFFIXES = (".txt", ".text", ".md", ".docx", ".srt", ".vtt", ".json")
_LABEL = re.compile(r"^S\d+: ")  # as Efir's own text files have


def read_paragraphs(path: Path) -> list[str]:
    """The suffix tells the format; a file with any other is read as plain text."""
    match path.suffix.lower():
        case ".json":
            lines = [turn.text for turn in read_transcript(path).turns]
        case ".docx":
            lines = _word_paragraphs(path)
        case _:
            text = read_text(path)
            lines = [cue.text for cue in parse_subtitles(text, path).cues] if has_cues(text) else text.split("\n")
    return [paragraph for line in lines if (paragraph := _LABEL.sub("", line.strip()))]


def read_transcript(path: Path) -> Transcript:
    try:
        return from_json(read_text(path))
    except json.JSONDecodeError as error:
        raise TextFileError(path, f"not Efir's JSON: {error.msg} in column {error.colno}", error.lineno) from error
    except ValueError as error:
        raise TextFileError(path, str(error)) from error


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

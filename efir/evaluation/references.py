"""Reads what a transcript is compared with: plain text, RTTM or another transcript."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from efir.documents import read_transcript
from efir.evaluation.marks import Marked, marked_words
from efir.exports.research import recording_id, speaker_spans
from efir.folding import folded_words
from efir.textfile import TextFileError, read_text, without_controls
from efir.transcript import Span

TEXT_SUFFIXES = ("", ".txt", ".text", ".ref")  # subtitles or a CTM, read as text, would have their times scored
OTHER_RTTM_TYPES = """
    A/P CB EDIT END-OF-SENTENCE FILLER IP LEXEME NO_RT_METADATA NON-LEX NON-SPEECH NOSCORE SEGMENT SPKR-INFO SU
""".split()
_NUMBER = re.compile(r"(\d{1,9}([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
_APOSTROPHES = str.maketrans("‘´′", "'''")  # keyboards' stand-ins, beyond those that folded_words knows


class Reference(NamedTuple):
    """None stands for what a kind of file does not tell."""

    words: list[str] | None
    speech: list[tuple[Span, str]] | None
    marks: list[Marked]

    @classmethod
    def of_text(cls, text: str, speech: list[tuple[Span, str]] | None = None) -> Self:
        return cls(scored_words(text), speech, marked_words(text.translate(_APOSTROPHES)))


def read_scored(path: Path) -> tuple[Reference, str]:
    """What is to be scored, from a transcript or a .txt file, and its recording's name."""
    if path.suffix.lower() == ".txt":
        return Reference.of_text(_visible_text(path)), ""
    transcript = read_transcript(path)
    return Reference.of_text(transcript.text, list(speaker_spans(transcript))), transcript.media.name


def read_reference(path: Path, file_names: Sequence[str]) -> Reference:
    """The recording's `file_names` pick it out of an RTTM file that has several."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        reference, _ = read_scored(path)
    elif suffix == ".rttm" or suffix in TEXT_SUFFIXES:
        text = _visible_text(path)
        if suffix == ".rttm" or re.search(r"^SPEAKER\s.*<NA>", text, re.MULTILINE):
            reference = Reference(None, _rttm_speech(path, text, file_names), [])
        else:
            reference = Reference.of_text(text)
    else:
        raise TextFileError(path, "a reference must be plain text (.txt), RTTM (.rttm) or Efir's JSON (.json)")
    if reference.words == [] or reference.speech == []:
        raise TextFileError(path, "the reference holds no speech")
    return reference


def scored_words(text: str) -> list[str]:
    return folded_words(text.translate(_APOSTROPHES))


def _visible_text(path: Path) -> str:
    return "".join(char for char in without_controls(read_text(path)) if unicodedata.category(char) != "Cf")


def _rttm_speech(path: Path, text: str, file_names: Sequence[str]) -> list[tuple[Span, str]]:
    recordings: dict[str, list[tuple[Span, str]]] = {}
    for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        fields = line.split()
        if not fields or fields[0].startswith((";", "#")) or fields[0].upper() in OTHER_RTTM_TYPES:
            continue
        try:
            span_and_speaker = _rttm_line(fields)
        except ValueError as error:
            raise TextFileError(path, str(error), number) from error
        recordings.setdefault(fields[1], []).append(span_and_speaker)
    if len(recordings) <= 1:
        return next(iter(recordings.values()), [])
    wanted = [unicodedata.normalize("NFC", recording_id(name)) for name in file_names if name]
    for name in wanted:
        if name in recordings:
            return recordings[name]
    raise TextFileError(path, f"none of its {len(recordings)} recordings is named {' or '.join(dict.fromkeys(wanted))}")


def _rttm_line(fields: Sequence[str]) -> tuple[Span, str]:
    if fields[0].upper() != "SPEAKER":
        raise ValueError(f"expected SPEAKER and a space, not {fields[0][:30]!r}")
    if not 8 <= len(fields) <= 10:
        raise ValueError(f"expected 10 fields, not {len(fields)}; names cannot hold spaces")
    if len(fields) > 8 and fields[8].upper().strip("<>") != "NA" and not _NUMBER.fullmatch(fields[8]):
        raise ValueError(f"expected <NA> after the speaker, not {fields[8]!r}; names cannot hold spaces")
    if fields[7].upper() == "<NA>":
        raise ValueError("field 8 names no speaker")
    start_ms, duration_ms = _ms(fields[3], "start"), _ms(fields[4], "duration")
    return Span(start_ms, start_ms + duration_ms), fields[7]


def _ms(seconds: str, meaning: str) -> int:
    if not _NUMBER.fullmatch(seconds):
        raise ValueError(f"the {meaning} {seconds!r} is not a number of seconds, such as 12.5")
    return round(float(seconds.replace(",", ".")) * 1000)

"""SubRip and WebVTT as people save them. General parsers take a broken timing, or a comment, for a cue's text."""

import html
import re
import unicodedata
from collections.abc import Iterator
from html.entities import html5
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from efir.textfile import TextFileError, without_controls
from efir.transcript import SPEAKER_LABEL

MOST_ROLLING = 8  # lines that a cue repeats; roll-up captions show up to four

_TIME = r"(?:\d{1,3}: ?)?\d{1,3}: ?[0-5]?\d(?:[.,] ?\d{1,9})?|\d{1,3}:\d\d:\d\d:\d{3}"
_TIMING = re.compile(rf"(?:\d+\s+)?({_TIME})\s*(?:[-–—]{{1,3}} ?(?:>|&gt;)|→)\s*({_TIME})(?:\s+(.*))?")
_LIKE_TIMING = re.compile(r".*\d[:.,]\d\S*\s*-->|.*-->\s*\d+:|\d+:\w+:\w+[.,:]\d|\d+:\d\d:\d\d\W+\d+:\d\d:\d\d")
_POSITION = re.compile(r"\b(?:align|line|position|size|region|vertical|[XY][12]|[ADLST]):\S+", re.IGNORECASE)
_NUMBER = re.compile(r"#?\d+\.?")
_COMMENT = re.compile(r"NOTE(\s|$)|(STYLE|REGION)$|WEBVTT")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>|\\N|(?=<v[ .])", re.IGNORECASE)
# Only known tags: <нерозбірливо> is text.
_MARKUP = re.compile(
    r"</?(?:[biuscvp]|em|strong|font|span|lang|ruby|rt)(?:[ .][^<>]*)?>|\{(?:\\[^{}]*|/?[biu]|[yc]:[^{}]*)\}", re.I
)
_INLINE_TIME = re.compile(rf"<({_TIME})>")
_ENTITY = re.compile(r"&(\w{1,10};)|&#\w{1,10};")
_SPACE = re.compile(r"(?!(?<=\d)[\xa0\u202f]\d)(?:\s|\\h)+")  # 20 000 is one word
_INVISIBLE = re.compile(r"[\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")


class Token(NamedTuple):
    text: str
    start_ms: int | None = None  # where the file times single words


class Line(NamedTuple):
    tokens: tuple[Token, ...]
    voice: str | None = None

    @property
    def text(self) -> str:
        return " ".join(token.text for token in self.tokens)


class Subtitle(NamedTuple):
    start_ms: int
    end_ms: int
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


class Subtitles(NamedTuple):
    cues: list[Subtitle]  # in order of time; each has text
    heading: str  # what stands above the first


class _Block(NamedTuple):
    start_ms: int
    end_ms: int
    rows: list[str]  # up to the next timing


def has_cues(text: str) -> bool:
    return any("-->" in row and _TIMING.fullmatch(row) for _, row in _rows(text))


def parse_subtitles(text: str, path: Path) -> Subtitles:
    """`path` is for messages."""
    above, *blocks = _blocks(text, path)
    is_vtt = path.suffix.lower() == ".vtt" or any(row.startswith("WEBVTT") for row in above.rows)
    is_numbered = bool(_NUMBER.fullmatch(next(filter(None, reversed(above.rows)), "")))
    cues = []
    for block in blocks:
        rows = block.rows if block is blocks[-1] else _without_identifier(block.rows, is_vtt, is_numbered)
        if lines := tuple(_lines(_without_comments(rows) if is_vtt else rows)):
            cues.append(Subtitle(block.start_ms, block.end_ms, lines))
    rows = _without_comments(["", *_without_identifier(above.rows, is_vtt, is_numbered)])
    heading = " ".join(line.text for line in _lines(rows) if not _NUMBER.fullmatch(line.text))
    return Subtitles(_unrolled(sorted(dict.fromkeys(cues), key=lambda cue: cue.start_ms)), heading)


def _rows(text: str) -> list[tuple[int, str]]:
    """With their numbers. A doubled carriage return leaves every second one empty."""
    rows = [row.strip() for row in unicodedata.normalize("NFC", _visible(text)).split("\n")]
    return list(enumerate(rows if any(rows[1::2]) else rows[::2], 1))


def _blocks(text: str, path: Path) -> list[_Block]:
    """The first holds what comes before any timing."""
    blocks = [_Block(0, 0, [])]
    for number, row in _rows(text):
        rows = blocks[-1].rows
        is_due = len(rows) > 2 and rows[-1].isdecimal() and not rows[-2] and len(blocks) > 1
        if timing := _TIMING.fullmatch(row):
            start_ms, end_ms = _ms(timing[1]), _ms(timing[2])
            if end_ms < start_ms:
                raise TextFileError(path, f"the cue ends before it starts: {row[:60]!r}", number)
            blocks.append(_Block(start_ms, end_ms, [rest] if (rest := _POSITION.sub("", timing[3] or "")) else []))
        elif _LIKE_TIMING.match(row[:200]) or (is_due and row):
            raise TextFileError(path, f"{row[:60]!r} is not a timing like 00:01:02,500 --> 00:01:04,000", number)
        else:
            rows.append(row)
    return blocks


def _ms(time: str) -> int:
    whole, _, fraction = re.sub(r",|(?<=:\d\d:\d\d):", ".", time.replace(" ", "")).partition(".")
    seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(whole.split(":"))))
    return 1000 * seconds + int(fraction.ljust(3, "0")[:3])


def _without_identifier(rows: list[str], is_vtt: bool, is_numbered: bool) -> list[str]:
    """The next cue's number or name is the last row, but a cue's own text may also be a number."""
    if not (filled := [at for at, row in enumerate(rows) if row]):
        return rows
    last = filled[-1]
    stands_apart, touches_timing = last > 0 and not rows[last - 1], last == len(rows) - 1
    if len(filled) == 1 and not touches_timing:
        return rows
    if _NUMBER.fullmatch(rows[last]):
        return rows[:last] if stands_apart or (is_numbered and touches_timing) else rows
    return rows[:last] if is_vtt and stands_apart and touches_timing else rows


def _without_comments(rows: list[str]) -> list[str]:
    kept, is_comment = rows[:1], False
    for before, row in pairwise(rows):
        is_comment = bool(row and (is_comment or (not before and _COMMENT.match(row))))
        kept += [row] * (not is_comment)
    return kept


def _lines(rows: list[str]) -> Iterator[Line]:
    voice = None
    for part in (part for row in rows for part in _BREAK.split(row)):
        if named := _VOICE.search(part):
            voice = " ".join(_unescaped(named[1]).split()) or None
        text = _MARKUP.sub("", part).strip()
        name, colon, speech = text.partition(":")
        is_named = (name := _unescaped(name)) == voice or SPEAKER_LABEL.fullmatch(name)  # as Efir names speakers
        if colon and is_named and not _unescaped(speech)[:1].strip():
            voice, text = name, speech
        if tokens := tuple(_tokens(text)):
            yield Line(tokens, voice)


def _tokens(text: str) -> Iterator[Token]:
    start_ms = None
    for token in _SPACE.split(_unescaped(text)):
        if leading := _INLINE_TIME.match(token):
            start_ms = _ms(leading[1])
        if word := _INLINE_TIME.sub("", token):
            yield Token(word, start_ms)
            start_ms = _ms(_INLINE_TIME.findall(token)[-1]) if _INLINE_TIME.split(token)[-1] == "" else None


def _unescaped(text: str) -> str:
    """Only a whole name with its semicolon is an entity: R&reg and R&regions; stay."""
    text = _ENTITY.sub(lambda entity: html5.get(entity[1], entity[0]) if entity[1] else html.unescape(entity[0]), text)
    return _visible(text)


def _visible(text: str) -> str:
    return _INVISIBLE.sub("", without_controls(text))


def _unrolled(cues: list[Subtitle]) -> list[Subtitle]:
    """Rolling captions show each line again above the next. In other files, a repeated line was said twice."""
    repeats = [0, *(_repeated(before, cue) for before, cue in pairwise(cues))][: len(cues)]
    rolls = [count > 0 for cue, count in zip(cues, repeats, strict=True) if len(cue.lines) > 1]
    if 2 * sum(rolls) <= len(rolls) or sum(repeats) < 2:
        return cues
    return [cue._replace(lines=cue.lines[n:]) for cue, n in zip(cues, repeats, strict=True) if cue.lines[n:]]


def _repeated(before: Subtitle, cue: Subtitle) -> int:
    old, new = ([line.text for line in one.lines] for one in (before, cue))
    counts = range(min(max(len(new) - 1, 1), MOST_ROLLING), 0, -1)
    return next((count for count in counts if old[-count:] == new[:count]), 0)

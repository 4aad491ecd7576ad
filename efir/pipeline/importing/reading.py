"""A user's file as a transcript that the archive can hold and the editor can change."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import count
from pathlib import Path

import orjson
from pydantic import TypeAdapter, ValidationError

from efir import __version__
from efir.air_time import from_tag
from efir.documents import read_transcript
from efir.errors import MediaError
from efir.exports.timecodes import DEFAULT_RATE
from efir.kb.revisions.checks import check_turns
from efir.kb.revisions.records import EditError
from efir.kb.revisions.retiming import OVERRUN_MS
from efir.kb.voices import LONGEST_NAME
from efir.pipeline.importing.turns import UNNAMED, turns_of
from efir.pipeline.ingest.discovery import Note
from efir.pipeline.media import MediaReader
from efir.pipeline.speech import Silero
from efir.subtitle_files import Subtitle
from efir.textfile import TextFileError, readable
from efir.transcript import SPEAKER_LABEL, Media, Provenance, Speaker, Transcript, Turn, clock

LONGEST_MS = 1000 * 3_600_000
MOST_TRACKS = 1000  # and channels
LIKE_TIMECODE_MS = 3_570_000  # programmes start at 01:00:00 or 10:00:00, after up to 30 s of leader
_OUTLINE = TypeAdapter(Transcript)


def from_json_file(path: Path) -> Transcript:
    transcript = read_transcript(path)
    try:
        _OUTLINE.validate_json(orjson.dumps(replace(transcript, turns=())), strict=True)
        check_turns(transcript.turns, [], [], transcript.duration_ms)
    except ValidationError as error:
        first = error.errors()[0]
        raise TextFileError(path, f"{'.'.join(map(str, first['loc']))} is not valid: {first['msg']}") from error
    except (EditError, orjson.JSONEncodeError) as error:
        raise TextFileError(path, str(error)) from error
    if not 0 <= transcript.duration_ms <= LONGEST_MS:
        raise TextFileError(path, "its duration is not valid")
    if odd := [part for part in transcript.missed if part.end_ms < part.start_ms]:
        raise TextFileError(path, f"what it missed at {clock(odd[0].start_ms)} ends before it starts")
    return _labelled(replace(transcript, media=_checked_media(transcript.media, path)), path)


def from_cues(
    cues: list[Subtitle], path: Path, media: Path | None, language: str | None, start_timecode: str | None, note: Note
) -> Transcript:
    if not cues:
        raise TextFileError(path, "it holds no cues with text; Efir imports SRT, WebVTT and its own JSON")
    facts, length_ms = _facts(media) if media else (Media(readable(path.name)), None)
    turns = turns_of(cues, language)
    first_ms, last_ms = turns[0].start_ms, turns[-1].end_ms
    is_late = length_ms is not None and last_ms > length_ms + OVERRUN_MS
    own = facts.start_timecode
    if timecode := start_timecode or (
        own if is_late and own and _timecode_ms(own, facts.frame_rate) <= first_ms else None
    ):
        if (offset_ms := _timecode_ms(timecode, facts.frame_rate)) > first_ms:
            raise TextFileError(path, f"its first cue, at {clock(first_ms)}, is before the start timecode {timecode}")
        turns = tuple(_shifted(turn, -offset_ms) for turn in turns)
        first_ms, last_ms = first_ms - offset_ms, last_ms - offset_ms
        note(f"its times are counted from the start timecode {timecode}")
    advice = "if its times are a programme's timecodes, give --start-timecode"
    if length_ms is None:
        if first_ms >= LIKE_TIMECODE_MS:
            note(f"its first cue is at {clock(first_ms)}; {advice} and --force in another import")
    elif first_ms > length_ms:
        raise TextFileError(path, f"it starts at {clock(first_ms)}, after the end of {facts.name}; {advice}")
    elif last_ms > length_ms + OVERRUN_MS:
        note(f"it runs to {clock(last_ms)}, but {facts.name} ends at {clock(length_ms)}; is it of another version?")
    provenance = Provenance(__version__, (), {"imported_from": path.suffix.lower().lstrip("."), "language": language})
    return _labelled(Transcript(max(length_ms or 0, last_ms), turns, (), facts, provenance), path)


def _checked_media(media: Media, path: Path) -> Media:
    """With the air time in the one form that the archive sorts and filters by."""
    if not all(1 <= number <= MOST_TRACKS for number in (media.track, media.channel) if number is not None):
        raise TextFileError(path, f"media.track and media.channel count from 1 to {MOST_TRACKS}")
    if media.frame_rate and not re.fullmatch(r"\d{1,9}(/[1-9]\d{0,8}|\.\d{1,9})?", media.frame_rate):
        raise TextFileError(path, "media.frame_rate is not a rate such as 25 or 30000/1001")
    if not (air_time := from_tag(media.air_time or "")) and media.air_time:
        raise TextFileError(path, "media.air_time is not a date in ISO 8601")
    return replace(media, air_time=air_time)


def _timecode_ms(timecode: str, frame_rate: str | None) -> int:
    """As subtitles write it: the same hours, minutes and seconds, and the frames as a fraction."""
    hours, minutes, seconds, rest = map(int, re.split("[:;.]", timecode))
    ms = rest if "." in timecode else int(1000 * rest / Fraction(frame_rate or DEFAULT_RATE))
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + ms


def _facts(media: Path) -> tuple[Media, int | None]:
    """The detector is needed only to choose among several tracks."""
    try:
        with MediaReader(media, lambda samples: Silero()(samples)) as reader:
            return reader.media, reader.declared_ms
    except MediaError as error:
        raise MediaError(f"{media}: {error}") from error


def _shifted(turn: Turn, offset_ms: int) -> Turn:
    return replace(turn, words=tuple(word.shifted(offset_ms) for word in turn.words))


def _labelled(transcript: Transcript, path: Path) -> Transcript:
    """Whoever speaks and is not among the speakers gets a label, and keeps a name."""
    speakers = list(transcript.speakers)
    shown = {one.label: one.shown for one in speakers} | {one.shown: one.shown for one in speakers}
    strangers = dict.fromkeys(turn.speaker for turn in transcript.turns if turn.speaker not in shown)
    taken = {*shown, *strangers}
    free = (label for number in count(1) if (label := f"S{number}") not in taken)
    for who in strangers:
        if SPEAKER_LABEL.fullmatch(who):
            speakers.append(Speaker(who))
        else:
            speakers.append(Speaker(next(free)) if who in (*UNNAMED, "") else Speaker(next(free), who, "user"))
        shown[who] = speakers[-1].shown
    if len({one.label for one in speakers if SPEAKER_LABEL.fullmatch(one.label)}) < len(speakers):
        raise TextFileError(path, "each speaker needs a label of their own, such as S1")
    for name in filter(None, (one.name for one in speakers)):
        if len(name) > LONGEST_NAME or not name.isprintable() or name.isspace() or SPEAKER_LABEL.fullmatch(name):
            raise TextFileError(path, f"{name[:40]!r} cannot be a speaker's name")
    turns = tuple(replace(turn, speaker=shown[turn.speaker]) for turn in transcript.turns)
    return replace(transcript, turns=turns, speakers=tuple(speakers))

"""Names for voices, given once for the whole archive.

A speaker of one recording is written ID:LABEL, such as 3:S1. Anything else is a voice's name.
"""

import re
import unicodedata
from typing import Any, NamedTuple, get_args

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from efir.errors import OptionError
from efir.kb.corrections import is_speaker, join_speakers
from efir.kb.database import Database
from efir.kb.matching import is_reference, match_voices
from efir.kb.rows import read_speakers
from efir.kb.schema import recordings, shown_transcripts, speakers, talk_ms, transcripts, turns, voices
from efir.kb.search.filters import spoken_by
from efir.transcript import Naming, Speaker

LONGEST_NAME = 200
_SPEAKER = re.compile(r"(\d{1,9}):(s\d+)", re.IGNORECASE)
_shown_speakers = speakers.join(recordings, recordings.c.transcript_id == speakers.c.transcript_id)


class Appearance(NamedTuple):
    """A speaker in a recording's newest transcript."""

    recording: int
    label: str
    name: str | None
    naming: Naming | None
    talk_ms: int
    first_ms: int


class Voice(NamedTuple):
    name: str
    named: int  # by a user
    matched: int
    suggested: int


class Voices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def speakers(self, transcript_id: int) -> list[Speaker]:
        with self._database.transaction() as connection:
            return list(read_speakers(connection, transcript_id).values())

    def known(self) -> list[Voice]:
        """Every name, with the recordings that bear it counted."""
        counts = (
            func.count(speakers.c.transcript_id.distinct()).filter(speakers.c.naming == how) for how in get_args(Naming)
        )
        query = select(voices.c.name, *counts).outerjoin_from(
            voices, speakers, (speakers.c.voice_id == voices.c.id) & speakers.c.transcript_id.in_(shown_transcripts())
        )
        with self._database.transaction() as connection:
            return [Voice(*row) for row in connection.execute(query.group_by(voices.c.id).order_by(voices.c.key))]

    def appearances(self, recording_id: int | None = None, *, name: str | None = None) -> list[Appearance]:
        with self._database.transaction() as connection:
            scope = [] if recording_id is None else [recordings.c.id == recording_id]
            scope += [] if name is None else [speakers.c.voice_id == _voice_id(connection, name)]
            return _appearances(connection, *scope)

    def to_review(self, name: str, limit: int) -> list[Appearance]:
        """A voice's appearances: suggestions first, then the newest."""
        with self._database.transaction() as connection:
            is_own = speakers.c.voice_id == _voice_id(connection, name)
            first = select(speakers.c.transcript_id).select_from(_shown_speakers).where(is_own).limit(limit)
            ids = connection.scalars(first.order_by(speakers.c.naming != "suggested", recordings.c.id.desc())).all()
            found = _appearances(connection, is_own, speakers.c.transcript_id.in_(ids))
        return sorted(found, key=lambda one: (one.naming != "suggested", -one.recording))[:limit]

    def name(self, who: str, name: str, *, remember: bool = True) -> None:
        """Names a speaker, or renames a voice. If it is remembered, other recordings get the name where they match."""
        name = _cleaned(name)
        with self._database.transaction(writes=True) as connection:
            voice_id = connection.scalar(select(voices.c.id).filter_by(key=name_key(name)))
            if not _SPEAKER.fullmatch(who):
                if voice_id not in (None, renamed := _voice_id(connection, who)):
                    raise OptionError(f"another voice is already named {name}; if they are one person, merge them")
                connection.execute(update(voices).filter_by(id=renamed).values(name=name, key=name_key(name)))
                return
            speaker = _speaker(connection, who)
            voice_id = voice_id or connection.scalar(
                insert(voices).values(name=name, key=name_key(name)).returning(voices.c.id)
            )
            _settle(connection, speaker, voice_id, is_local=not remember)

    def unname(self, who: str) -> None:
        """Takes a wrong name or suggestion from a speaker, who then gets none automatically."""
        with self._database.transaction(writes=True) as connection:
            _settle(connection, _speaker(connection, who), None)

    def merge(self, who: str, into: str) -> None:
        """Makes one of two voices, or of two speakers of one recording."""
        with self._database.transaction(writes=True) as connection:
            if _SPEAKER.fullmatch(who) or _SPEAKER.fullmatch(into):
                _merge_speakers(connection, _speaker(connection, who), _speaker(connection, into))
            elif (gone := _voice_id(connection, who)) != (kept := _voice_id(connection, into)):
                connection.execute(update(speakers).filter_by(voice_id=gone).values(voice_id=kept))
                connection.execute(delete(voices).filter_by(id=gone))
            tidy(connection)

    def forget(self, who: str) -> int:
        """Erases a voice's name and every voiceprint matched to it, or one speaker's. Returns their number."""
        with self._database.transaction(writes=True) as connection:
            erase = update(speakers).values(voice_id=None, naming=None, vector=None)
            if _SPEAKER.fullmatch(who):
                erase = erase.where(is_speaker(_speaker(connection, who)))
            else:
                erase = erase.filter_by(voice_id=_voice_id(connection, who))
            erased = connection.execute(erase).rowcount
            tidy(connection)
        self._database.scrub()
        return erased


def _appearances(connection: Connection, *scope: ColumnElement[bool]) -> list[Appearance]:
    first_ms = func.min(turns.c.start_ms)
    columns = recordings.c.id, speakers.c.label, voices.c.name, speakers.c.naming
    query = (
        select(*columns, talk_ms, first_ms)
        .select_from(_shown_speakers.outerjoin(voices, voices.c.id == speakers.c.voice_id).join(turns, spoken_by))
        .where(*scope)
        .group_by(*columns)
        .order_by(recordings.c.id, first_ms, speakers.c.label)
    )
    return [
        Appearance(recording, label, name, naming if name else None, *times)
        for recording, label, name, naming, *times in connection.execute(query)
    ]


def _cleaned(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise OptionError(f"a name must have 1 to {LONGEST_NAME} printable characters")
    if re.fullmatch(r"(\d+:)?s\d+", name, re.IGNORECASE):
        raise OptionError(f"{name} is a speaker's label, not a name; to join two speakers, merge them")
    return name


def name_key(name: str) -> str:
    """Names that differ only in case, spacing or the apostrophe's shape are one."""
    return re.sub("[’ʼ`]", "'", " ".join(unicodedata.normalize("NFC", name).casefold().split()))


def _voice_id(connection: Connection, name: str) -> int:
    if name.isprintable() and (found := connection.scalar(select(voices.c.id).filter_by(key=name_key(name)))):
        return int(found)
    raise OptionError(f"no voice is named {name}; a recording's speaker is written like 3:S1")


def _speaker(connection: Connection, who: str) -> Row[Any]:
    if not (parts := _SPEAKER.fullmatch(who)):
        raise OptionError(f"{who} is not a recording's speaker, which is written like 3:S1")
    in_recording = speakers.c.transcript_id.in_(shown_transcripts(int(parts[1])))
    if speaker := connection.execute(
        select(speakers).where(in_recording, speakers.c.label == parts[2].upper())
    ).first():
        return speaker
    raise OptionError(f"the archive has no speaker {who}; `efir speakers` lists them")


def _settle(connection: Connection, speaker: Row[Any], voice_id: int | None, *, is_local: bool = False) -> None:
    settled = update(speakers).where(is_speaker(speaker))
    connection.execute(settled.values(voice_id=voice_id, naming="user", is_local=is_local))
    was_reference = speaker.naming == "user" and speaker.voice_id and not speaker.is_local
    tidy(connection, rematch=bool(was_reference or (voice_id and not is_local)))


def holds_reference(connection: Connection, recording_id: int) -> bool:
    """Whether other recordings are matched with a speaker of this one."""
    held = select(speakers.c.label).join(transcripts).where(transcripts.c.recording_id == recording_id, is_reference)
    return connection.scalar(held.limit(1)) is not None


def tidy(connection: Connection, *, rematch: bool = True) -> None:
    """After a change of references: matches follow it, and a voice that is nobody's goes."""
    if rematch:
        match_voices(connection)
    connection.execute(delete(voices).where(~select(speakers).filter_by(voice_id=voices.c.id).exists()))


def _merge_speakers(connection: Connection, gone: Row[Any], kept: Row[Any]) -> None:
    if gone.transcript_id != kept.transcript_id:
        raise OptionError("these speakers are in different recordings; give them the same name instead")
    if gone.label == kept.label:
        return
    named = {row.voice_id: row.is_local for row in (gone, kept) if row.naming == "user" and row.voice_id}
    if len(named) > 1:
        raise OptionError("these speakers have different names; merge the names, or unname one, first")
    for voice_id, is_local in named.items():
        heir = update(speakers).where(is_speaker(kept))
        connection.execute(heir.values(voice_id=voice_id, naming="user", is_local=is_local))
    join_speakers(connection, gone, kept)

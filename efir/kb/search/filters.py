"""Which recordings and turns a search or a report covers."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, Connection, and_, case, false, select, true

from efir.errors import OptionError
from efir.kb.schema import LARGEST_ID, recordings, shown_transcripts, speakers, turns, voices
from efir.kb.search.tokens import tokens

_LABEL = re.compile(r"(?:([0-9]{1,9}):)?(s[0-9]+)", re.IGNORECASE)

spoken_by = and_(speakers.c.transcript_id == turns.c.transcript_id, speakers.c.label == turns.c.speaker)
sure_name = case((speakers.c.naming != "suggested", voices.c.name))  # a suggestion is never shown as a fact


@dataclass(frozen=True, slots=True)
class Filters:
    """`since` and `until` are a year, a month or a day of the air time as it is written, and both are included."""

    speaker: str | None = None  # a name or some words of it, 3:S1, or S1
    language: str | None = None  # of the turn
    channel: str | None = None
    programme: str | None = None
    since: str | None = None
    until: str | None = None
    recording: int | None = None

    def of_recordings(self, connection: Connection) -> ColumnElement[bool]:
        conditions: list[ColumnElement[bool]] = [recordings.c.transcript_id.is_not(None)]
        for column, wanted in ((recordings.c.channel, self.channel), (recordings.c.programme, self.programme)):
            if wanted is not None:
                known = connection.scalars(select(column).where(column.is_not(None)).distinct())
                conditions.append(column.in_([name for name in known if _key(name) == _key(wanted)]))
        if self.since is not None:
            conditions.append(recordings.c.air_time >= _checked_date(self.since))
        if self.until is not None:
            conditions.append(recordings.c.air_time < _checked_date(self.until) + "~")  # after any rest of a time
        if self.recording is not None:
            conditions.append(recordings.c.id == self.recording if 0 < self.recording <= LARGEST_ID else false())
        if self.speaker is not None:
            heard_in = select(speakers.c.transcript_id).where(_is_speaker(connection, self.speaker))
            conditions.append(recordings.c.transcript_id.in_(heard_in))
        return and_(*conditions)

    def of_turns(self, connection: Connection) -> ColumnElement[bool]:
        conditions: list[ColumnElement[bool]] = [true()]
        if self.language is not None:
            conditions.append(turns.c.language == "".join(tokens(self.language)[:1]))  # uk for uk-UA
        if self.speaker is not None:
            said = select(speakers).where(spoken_by, _is_speaker(connection, self.speaker))
            conditions.append(said.correlate(turns).exists())
        return and_(*conditions)


def _is_speaker(connection: Connection, who: str) -> ColumnElement[bool]:
    if label := _LABEL.fullmatch(who.strip()):
        shown = shown_transcripts(int(label[1] or 0))
        return (speakers.c.label == label[2].upper()) & (speakers.c.transcript_id.in_(shown) if label[1] else true())
    names, wanted = {row.id: tokens(row.name) for row in connection.execute(select(voices))}, tokens(who)
    whole = [voice_id for voice_id, name in names.items() if name == wanted]
    partial = [voice_id for voice_id, name in names.items() if wanted and set(wanted) <= set(name)]
    return speakers.c.voice_id.in_(whole or partial) & (speakers.c.naming != "suggested")


def _key(name: str) -> tuple[str, ...]:
    """The databases ignore case only in ASCII."""
    return tokens(name) or (name.strip(),)


def _checked_date(typed: str) -> str:
    text = re.sub(r"^(\d\d)\.(\d\d)\.(\d{4})$", r"\3-\2-\1", typed.strip())
    if re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", text):
        with suppress(ValueError):
            date.fromisoformat(f"{text}-01-01"[:10])
            return text
    raise OptionError(f"{typed!r} is not a date; write it like 2022-02-24, 2022-02 or 2022")

"""People's edits, made to a copy of the machine's transcript and kept as revisions."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, literal, select, update

from efir.errors import EfirError, OptionError, StorageError
from efir.folding import folded_words
from efir.kb.corrections import carry_corrections, is_speaker
from efir.kb.database import Database
from efir.kb.matching import match_voices
from efir.kb.rows import read_word, turn_row
from efir.kb.schema import LARGEST_ID, recordings, revisions, shown_transcripts, speakers, transcripts, turns, voices
from efir.kb.search.index import index_turns, unindex_turns
from efir.transcript import Speaker, Transcript, Turn, Word, clock

GAP = 1024  # between a copy's positions: ten halvings, and room for two million turns in 32 bits
LEAST_GAP = 32  # after renumbering, so that the next split need not renumber again
END = 2**31 - 1  # past every position
OVERRUN_MS = 1000  # a last word may end a little after the media
LONGEST_AUTHOR = 200
_LANGUAGE = re.compile(r"[a-z]{2,3}(-\w+)*")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")

TurnRow = dict[str, Any]  # a row of `turns`


class EditError(EfirError):
    """An edit would leave a transcript that makes no sense."""


class ConflictError(EditError):
    """An edit started from text that has changed since."""


class Version(NamedTuple):
    """The state of a recording's text that an editor starts from."""

    transcript_id: int
    revision: int  # 0 before any edit


class Draft(NamedTuple):
    """Turns by position, each with its speaker's label. None stands where a turn has gone."""

    version: Version
    turns: dict[int, Turn | None]


class Revision(NamedTuple):
    """With no turns, it is a change to another transcript of the recording."""

    number: int
    created_at: datetime
    author: str
    before: tuple[Turn, ...]
    after: tuple[Turn, ...]


class Revisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def draft(self, recording_id: int) -> Draft:
        """All the turns, to start editing from."""
        with self._database.transaction() as connection:
            shown = _shown(connection, recording_id)
            return Draft(_version(connection, shown), dict(_turns(connection, shown)))

    def replace(self, recording_id: int, base: Version, run: range, new: Sequence[Turn], author: str) -> Draft:
        """Puts `new` in place of the turns whose positions lie in `run`. An empty run inserts before its start.

        Returns only what has changed since `base`, by anyone: laid over the editor's draft, it brings that up to date.
        """
        with self._database.transaction(writes=True) as connection:
            shown = _shown(connection, recording_id)
            if base.transcript_id not in (shown.id, shown.edited_from):
                raise ConflictError(f"recording {recording_id} has another transcript now; open it again")
            if not 0 <= run.start <= run.stop <= END:
                raise EditError(f"{run} is not a run of positions")
            change = _Change(connection, shown)
            later = _later(connection, change.transcript_id, base.revision)
            change.refuse_stale(run, later)
            if bool(run) != bool(change.rows(_within(run), 1)) or not (run or new):
                raise EditError(f"there is no turn in {run}")
            change.splice(run, new)
            version = Version(change.transcript_id, change.record(author))
            touched = {row["position"] for one in later for row in one.before + one.after}
            touched |= change.before.keys() | change.after.keys()
            now = {row["position"]: _turn(row) for row in change.rows(turns.c.position.in_(touched))}
            return Draft(version, {position: now.get(position) for position in sorted(touched)})

    def revise(self, recording_id: int, transcript: Transcript, author: str, *, force: bool = False) -> Revision | None:
        """Stores the turns that differ from the recording's, if any do.

        Without `force`, refuses what looks like another recording, or like an export from before some edit.
        """
        with self._database.transaction(writes=True) as connection:
            shown = _shown(connection, recording_id)
            if transcript.duration_ms != shown.duration_ms and not force:
                lengths = f"{clock(transcript.duration_ms)}, and recording {recording_id} {clock(shown.duration_ms)}"
                raise EditError(f"this transcript lasts {lengths}; check the id, or give --force")
            current = _turns(connection, shown)
            positions, old = list(current), list(current.values())
            names = _names(connection, shown.id)
            # A speaker may have been renamed since the export.
            labels = {one.shown: one.label for one in transcript.speakers if one.shown != names.get(one.label)}
            # People go on correcting one file, whose words still carry what the machine heard.
            heard = connection.execute(select(turns).filter_by(transcript_id=shown.edited_from)).mappings()
            new = _retyped(_named(transcript.turns, labels), [*old, *(_turn(dict(row)) for row in heard)])
            steps = SequenceMatcher(None, _named(old, names), _named(new, names), autojunk=False).get_opcodes()
            runs = [step[1:] for step in steps if step[0] != "equal"]
            if not runs:
                return None
            change = _Change(connection, shown)
            if not force:
                put_in = _named((turn for *_, first, last in runs for turn in new[first:last]), names)
                _refuse_undoing(_later(connection, change.transcript_id, 0), set(put_in), names)
            # From the end, since making room moves only later turns.
            for start, stop, first, last in reversed(runs):
                floor = positions[start - 1] + 1 if start else 0
                change.splice(range(floor, positions[stop - 1] + 1 if stop > start else floor), new[first:last])
            return _revision(_revision_row(connection, recording_id, change.record(author)))

    def history(self, recording_id: int) -> list[Revision]:
        """Oldest first, through all the recording's transcripts."""
        query = select(revisions).join(transcripts).filter_by(recording_id=recording_id).order_by(revisions.c.id)
        with self._database.transaction() as connection:
            _shown(connection, recording_id)
            return [_revision(row) for row in connection.execute(query)]

    def restore(self, recording_id: int, number: int | None, author: str) -> Revision | None:
        """Brings back the text as it was after a revision, or with None the newest that the machine made.

        That is itself a revision, unless the text is so already.
        """
        with self._database.transaction(writes=True) as connection:
            shown = _shown(connection, recording_id)
            if number is None:
                newest = select(func.max(transcripts.c.id)).filter_by(recording_id=recording_id, edited_from=None)
                wanted = Version(connection.execute(newest).scalar_one(), 0)
            else:
                wanted = Version(_revision_row(connection, recording_id, number).transcript_id, number)
            if wanted.transcript_id == shown.edited_from:
                wanted = Version(shown.id, 0)  # the copy keeps what users have said of its speakers
            is_another = wanted.transcript_id != shown.id
            if is_another:
                _go_over(connection, shown, wanted.transcript_id)
                shown = _shown(connection, recording_id)
            if shown.edited_from is None:
                recorded = _record(connection, shown.id, author, {}, {}) if is_another else None
            else:
                change = _Change(connection, shown)
                change.undo(_later(connection, shown.id, wanted.revision))
                recorded = change.record(author) if is_another or change.before != change.after else None
            return _revision(_revision_row(connection, recording_id, recorded)) if recorded else None


class _Change:
    """One revision in the making: the rows taken out of the edited copy, and those put in."""

    def __init__(self, connection: Connection, shown: Row[Any]) -> None:
        self._connection, self._duration_ms = connection, shown.duration_ms
        self.transcript_id: int = shown.id if shown.edited_from else _copy(connection, shown)
        self.before: dict[int, TurnRow] = {}
        self.after: dict[int, TurnRow] = {}

    def rows(self, which: ColumnElement[bool], limit: int | None = None, *, backwards: bool = False) -> list[TurnRow]:
        query = select(turns).filter_by(transcript_id=self.transcript_id).where(which).limit(limit)
        ordered = query.order_by(turns.c.position.desc() if backwards else turns.c.position)
        return [dict(row) for row in self._connection.execute(ordered).mappings()]

    def refuse_stale(self, run: range, later: Sequence[Row[Any]]) -> None:
        following = [row["position"] for row in self.rows(turns.c.position >= run.stop, 1)]
        for revision in later:
            gone, come = ({row["position"] for row in rows} for rows in (revision.before, revision.after))
            # Two people who type the same missing sentence touch no turn in common, only the place.
            is_place_taken = not run and (run.start - 1 in gone - come or not (come - gone).isdisjoint(following))
            if is_place_taken or any(position in run for position in gone | come):
                cause = f"{revision.author} changed this passage meanwhile, in revision {revision.id}"
                raise ConflictError(f"{cause}; open it again and repeat the edit")

    def splice(self, run: range, new: Sequence[Turn]) -> None:
        old = self.rows(_within(run))
        earlier = self.rows(turns.c.position < run.start, 1, backwards=True)
        later = self.rows(turns.c.position >= run.stop, 1)
        _check(new, earlier, later, self._duration_ms)
        replaced = [_turn(row) for row in old]
        new = _labelled(_retyped(new, replaced), replaced, _names(self._connection, self.transcript_id))
        floor = (earlier + old)[-1]["position"] if earlier or old else 0
        extra, moved, least = max(len(new) - len(old), 0), 0, 1
        while (gap := _gap(floor, later[moved:], extra + moved)) < least:
            moved, least = 2 * moved + 1, LEAST_GAP
            later = self.rows(turns.c.position >= run.stop, moved + 1)
        positions = [row["position"] for row in old] + [floor + gap * step for step in range(1, extra + moved + 1)]
        placed = zip(positions, [*new, *map(_turn, later[:moved])], strict=False)
        self._swap(old + later[:moved], [turn_row(self.transcript_id, *one) for one in placed])

    def undo(self, later: Sequence[Row[Any]]) -> None:
        wanted: dict[int, TurnRow | None] = {}
        for revision in reversed(later):
            wanted |= {row["position"]: None for row in revision.after}
            wanted |= {row["position"]: row for row in revision.before}
        now = {row["position"]: row for row in self.rows(turns.c.position.in_(wanted))}
        differing = [position for position, row in wanted.items() if now.get(position) != row]
        self._swap([now[at] for at in differing if at in now], [row for at in differing if (row := wanted[at])])

    def record(self, author: str) -> int:
        return _record(self._connection, self.transcript_id, author, self.before, self.after)

    def _swap(self, old: Sequence[TurnRow], new: Sequence[TurnRow]) -> None:
        connection, own = self._connection, {"transcript_id": self.transcript_id}
        if gone := [row["position"] for row in old]:
            unindex_turns(connection, self.transcript_id, gone)
            connection.execute(delete(turns).filter_by(**own).where(turns.c.position.in_(gone)))
        for label in {row["speaker"] for row in new} - _names(connection, self.transcript_id).keys():
            connection.execute(insert(speakers).values(**own, label=label))
        if new:
            connection.execute(insert(turns), list(new))
            index_turns(connection, self.transcript_id, [row["position"] for row in new])
        self.before |= {row["position"]: row for row in old if self.after.pop(row["position"], None) is None}
        self.after |= {row["position"]: row for row in new}


def _within(run: range) -> ColumnElement[bool]:
    return turns.c.position.between(run.start, run.stop - 1)


def _gap(floor: int, following: Sequence[TurnRow], count: int) -> int:
    """The even step at which `count` turns fit between a position and the next turn."""
    return int(following[0]["position"] - floor) // (count + 1) if following else GAP


def _shown(connection: Connection, recording_id: int) -> Row[Any]:
    query = select(transcripts).where(transcripts.c.id.in_(shown_transcripts(recording_id)))
    if 0 < recording_id <= LARGEST_ID and (row := connection.execute(query).first()):
        return row
    raise StorageError(f"the archive has no transcript of recording {recording_id}; `efir status` lists what it has")


def _version(connection: Connection, shown: Row[Any]) -> Version:
    newest = select(func.max(revisions.c.id)).filter_by(transcript_id=shown.id)
    return Version(shown.id, (shown.edited_from and connection.scalar(newest)) or 0)


def _turns(connection: Connection, shown: Row[Any]) -> dict[int, Turn]:
    """By the positions that they have in the copy, or will have."""
    rows = connection.execute(select(turns).filter_by(transcript_id=shown.id).order_by(turns.c.position))
    return {row.position if shown.edited_from else (row.position + 1) * GAP: _turn(row._asdict()) for row in rows}


def _turn(row: TurnRow) -> Turn:
    return Turn(row["speaker"], row["language"], tuple(map(read_word, row["words"])))


def _names(connection: Connection, transcript_id: int) -> dict[str, str]:
    """What an export calls each label."""
    query = select(speakers.c.label, voices.c.name, speakers.c.naming).outerjoin_from(speakers, voices)
    rows = connection.execute(query.where(speakers.c.transcript_id == transcript_id).order_by(speakers.c.label))
    return {row.label: Speaker(*row).shown for row in rows}


def _named(some: Iterable[Turn], names: Mapping[str, str]) -> list[Turn]:
    return [dataclasses.replace(turn, speaker=names.get(turn.speaker, turn.speaker)) for turn in some]


def _check(new: Sequence[Turn], earlier: Sequence[TurnRow], later: Sequence[TurnRow], duration_ms: int) -> None:
    for turn in new:
        if any(one.start_ms > other.start_ms for one, other in pairwise(turn.words)):
            fault = "its words are not in order of time"
        elif max(word.end_ms for word in turn.words) > duration_ms + OVERRUN_MS:
            fault = f"it runs past the recording's end, {clock(duration_ms)}"
        elif any(not word.text.strip() or _CONTROL.search(word.text + word.spoken) for word in turn.words):
            fault = "a word is blank, or holds a line break or another control character"
        elif not all(_LANGUAGE.fullmatch(str(code)) for code in (turn.language, *(w.language for w in turn.words))):
            fault = "a language is not a code such as uk"
        else:
            continue
        raise EditError(f"cannot store the turn at {clock(turn.start_ms)}: {fault}")
    starts = [*(row["start_ms"] for row in earlier), *(t.start_ms for t in new), *(row["start_ms"] for row in later)]
    for one, other in pairwise(starts):
        if new and one > other:
            raise EditError(f"turns must be in order of time, but one at {clock(other)} follows one at {clock(one)}")


def _labelled(new: Sequence[Turn], old: Sequence[Turn], names: Mapping[str, str]) -> list[Turn]:
    """Where two labels bear one name, a turn keeps the label of the one that it replaces."""
    labels = {name: label for label, name in names.items()} | {names[turn.speaker]: turn.speaker for turn in old}
    for turn in new:
        if turn.speaker not in labels and not re.fullmatch(r"S[1-9]\d{0,3}", turn.speaker):
            advice = "give a new speaker a new label, such as S9, and then a name with `efir speakers name`"
            raise EditError(f"the turn at {clock(turn.start_ms)} has the unknown speaker {turn.speaker!r}; {advice}")
    return _named(new, labels)


def _retyped(new: Sequence[Turn], old: Sequence[Turn]) -> list[Turn]:
    """A retyped word loses its old spoken form, which search would still find and the research formats write."""
    heard = {(word.spoken, word.start_ms) for turn in old for word in turn.words}
    kept = {(word.spoken, *folded_words(word.text)) for turn in old for word in turn.words}

    def corrected(word: Word) -> Word:
        if (word.spoken, word.start_ms) in heard and (word.spoken, *folded_words(word.text)) not in kept:
            return dataclasses.replace(word, spoken="", confidence=1.0, alternatives=())
        return word

    return [dataclasses.replace(turn, words=tuple(map(corrected, turn.words))) for turn in new]


def _refuse_undoing(earlier: Sequence[Row[Any]], put_in: set[Turn], names: Mapping[str, str]) -> None:
    for revision in map(_revision, reversed(earlier)):
        if undone := put_in & (set(_named(revision.before, names)) - set(_named(revision.after, names))):
            edit = f"{revision.author}'s edit at {clock(min(turn.start_ms for turn in undone))}"
            raise ConflictError(f"this would undo {edit} (revision {revision.number}); export again, or give --force")


def _copy(connection: Connection, machines: Row[Any]) -> int:
    """Shows a copy in place of the machine's transcript. Names and voiceprints move, so that each exists once."""
    row = machines._asdict() | {"created_at": datetime.now(UTC), "edited_from": machines.id}
    del row["id"]
    copy_id: int = connection.execute(insert(transcripts).returning(transcripts.c.id), row).scalar_one()
    changed = {"transcript_id": literal(copy_id), "position": (turns.c.position + 1) * GAP}
    for table in (turns, speakers):
        copied = select(*(changed.get(column.name, column) for column in table.c))
        connection.execute(
            insert(table).from_select(table.c.keys(), copied.where(table.c.transcript_id == machines.id))
        )
    connection.execute(
        update(speakers).filter_by(transcript_id=machines.id).values(voice_id=None, naming=None, vector=None)
    )
    _show(connection, machines, copy_id)
    return copy_id


def _go_over(connection: Connection, shown: Row[Any], transcript_id: int) -> None:
    """Shows another of the recording's transcripts. Names follow their speakers, as when it is transcribed again."""
    own = speakers.c.transcript_id == transcript_id
    carry_corrections(connection, shown.id, transcript_id, with_merges=False)
    # A transcript that was hidden gave up its voiceprints, so each name brings its own along.
    for speaker in connection.execute(select(speakers).where(own).filter_by(naming="user", vector=None)).all():
        left = select(speakers).filter_by(transcript_id=shown.id, voice_id=speaker.voice_id)
        if speaker.voice_id and (holder := connection.execute(left).first()):
            moved = holder._asdict() | {"transcript_id": transcript_id, "label": speaker.label}
            connection.execute(update(speakers).where(is_speaker(speaker)).values(moved))
            connection.execute(
                update(speakers).where(is_speaker(holder)).values(voice_id=None, naming=None, vector=None)
            )
    match_voices(connection, own)
    _show(connection, shown, transcript_id)


def _show(connection: Connection, hidden: Row[Any], transcript_id: int) -> None:
    unindex_turns(connection, hidden.id)
    connection.execute(update(recordings).filter_by(id=hidden.recording_id).values(transcript_id=transcript_id))
    index_turns(connection, transcript_id)


def _record(
    connection: Connection, transcript_id: int, author: str, before: Mapping[int, TurnRow], after: Mapping[int, TurnRow]
) -> int:
    author = " ".join(author.split())
    if not author or len(author) > LONGEST_AUTHOR or not author.isprintable():
        raise OptionError(f"an author's name must have 1 to {LONGEST_AUTHOR} printable characters")
    new = insert(revisions).values(
        transcript_id=transcript_id,
        created_at=datetime.now(UTC),
        author=author,
        before=[before[position] for position in sorted(before)],
        after=[after[position] for position in sorted(after)],
    )
    return int(connection.execute(new.returning(revisions.c.id)).scalar_one())


def _later(connection: Connection, transcript_id: int, number: int) -> Sequence[Row[Any]]:
    query = select(revisions).filter_by(transcript_id=transcript_id).where(revisions.c.id > number)
    return connection.execute(query.order_by(revisions.c.id)).all()


def _revision_row(connection: Connection, recording_id: int, number: int) -> Row[Any]:
    query = select(revisions).filter_by(id=number).join(transcripts).filter_by(recording_id=recording_id)
    if 0 < number <= LARGEST_ID and (row := connection.execute(query).first()):
        return row
    raise OptionError(f"recording {recording_id} has no revision {number}; `efir history {recording_id}` lists them")


def _revision(row: Row[Any]) -> Revision:
    created_at = row.created_at if row.created_at.tzinfo else row.created_at.replace(tzinfo=UTC)  # SQLite drops it
    return Revision(row.id, created_at, row.author, tuple(map(_turn, row.before)), tuple(map(_turn, row.after)))

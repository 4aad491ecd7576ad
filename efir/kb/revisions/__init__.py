"""People's edits, made to a copy of the machine's transcript and kept as revisions."""

from collections.abc import Sequence

from sqlalchemy import func, select

from efir.kb.database import Database
from efir.kb.revisions.change import Change
from efir.kb.revisions.checks import check_typed, refuse_undoing, retyped
from efir.kb.revisions.copies import go_over
from efir.kb.revisions.differences import differing_runs
from efir.kb.revisions.editing import Edit, changes_since, draft_at, store_edits
from efir.kb.revisions.records import (
    ConflictError,
    Draft,
    EditError,
    Revision,
    StoredDraft,
    Version,
    later_revisions,
    names_of,
    read_revision,
    read_turn,
    record_revision,
    revision_row,
    rows_of,
    shown_transcript,
    version_of,
    with_names,
)
from efir.kb.revisions.replacing import Replaced, last_replaced
from efir.kb.revisions.retiming import TypedTurn
from efir.kb.schema import LARGEST_ID, revisions, transcripts, turns
from efir.transcript import Transcript, Turn, clock

__all__ = [
    "ConflictError",
    "Draft",
    "Edit",
    "EditError",
    "Replaced",
    "Revision",
    "Revisions",
    "StoredDraft",
    "TypedTurn",
    "Version",
]


class Revisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def draft(self, recording_id: int) -> Draft:
        """All the turns, to start editing from."""
        stored = self.stored_draft(recording_id)
        return Draft(stored.version, stored.turns)

    def stored_draft(self, recording_id: int, version: Version | None = None) -> StoredDraft:
        """As they are now, or as they were."""
        with self._database.transaction() as connection:
            shown = shown_transcript(connection, recording_id)
            return draft_at(connection, recording_id, version or version_of(connection, shown))

    def changes(self, recording_id: int, base: Version) -> StoredDraft:
        """Only what has changed since `base`, by anyone: laid over the editor's draft, it brings that up to date."""
        with self._database.transaction() as connection:
            return changes_since(connection, shown_transcript(connection, recording_id), base)

    def edit(
        self, recording_id: int, base: Version, edits: Sequence[Edit], author: str, token: str | None = None
    ) -> StoredDraft:
        """Stores the edits as one revision, unless one with this `token` is there already. Returns the `changes`."""
        with self._database.transaction(writes=True, only=recording_id) as connection:
            store_edits(connection, recording_id, base, edits, author, token)
        return self.changes(recording_id, base)

    def replace(self, recording_id: int, base: Version, run: range, new: Sequence[Turn], author: str) -> Draft:
        """One edit, of turns whose words all have times."""
        changes = self.edit(recording_id, base, [Edit(run, new)], author)
        return Draft(changes.version, changes.turns)

    def revise(self, recording_id: int, transcript: Transcript, author: str, *, force: bool = False) -> Revision | None:
        """Stores the turns that differ from the recording's, if any do.

        Without `force`, refuses what looks like another recording, or like an export from before some edit.
        """
        check_typed(transcript.turns)
        with self._database.transaction(writes=True, only=recording_id) as connection:
            shown = shown_transcript(connection, recording_id)
            if transcript.duration_ms != shown.duration_ms and not force:
                lengths = f"{clock(transcript.duration_ms)}, and recording {recording_id} {clock(shown.duration_ms)}"
                raise EditError(f"this transcript lasts {lengths}; check the id, or give --force")
            current = rows_of(connection, shown)
            positions, old = list(current), list(map(read_turn, current.values()))
            names = names_of(connection, shown.id)
            # A speaker may have been renamed since the export.
            labels = {one.shown: one.label for one in transcript.speakers if one.shown != names.get(one.label)}
            # People go on correcting one file, whose words still carry what the machine heard.
            heard = connection.execute(select(turns).filter_by(transcript_id=shown.edited_from)).mappings()
            new = retyped(with_names(transcript.turns, labels), [*old, *(read_turn(dict(row)) for row in heard)])
            if not (runs := differing_runs(with_names(old, names), with_names(new, names))):
                return None
            change = Change(connection, shown)
            if not force:
                put_in = with_names((turn for *_, first, last in runs for turn in new[first:last]), names)
                refuse_undoing(later_revisions(connection, change.transcript_id, 0), set(put_in), names)
            # From the end, since making room moves only later turns.
            for start, stop, first, last in reversed(runs):
                floor = positions[start - 1] + 1 if start else 0
                change.splice(range(floor, positions[stop - 1] + 1 if stop > start else floor), new[first:last])
            return read_revision(revision_row(connection, recording_id, change.record(author)))

    def history(self, recording_id: int, *, last: int | None = None, before: int = LARGEST_ID) -> list[Revision]:
        """Oldest first, through all the recording's transcripts. Of those numbered below `before`, only the `last`."""
        own = select(revisions.c.id).join(transcripts).filter_by(recording_id=recording_id)
        chosen = own.where(revisions.c.id < before).order_by(revisions.c.id.desc()).limit(last)
        query = select(revisions).where(revisions.c.id.in_(chosen)).order_by(revisions.c.id)
        with self._database.transaction() as connection:
            shown_transcript(connection, recording_id)
            return [read_revision(row) for row in connection.execute(query)]

    def replaced(self, recording_id: int) -> Replaced | None:
        """The transcript that was shown before, if the newest revision put another in its place."""
        with self._database.transaction() as connection:
            return last_replaced(connection, recording_id)

    def restore(self, recording_id: int, number: int | None, author: str) -> Revision | None:
        """Brings back the text as it was after a revision, or with None the newest that the machine made.

        That is itself a revision, unless the text is so already.
        """
        with self._database.transaction(writes=True, only=recording_id) as connection:
            shown = shown_transcript(connection, recording_id)
            if number is None:
                newest = select(func.max(transcripts.c.id)).filter_by(recording_id=recording_id, edited_from=None)
                wanted = Version(connection.execute(newest).scalar_one(), 0)
            else:
                wanted = Version(revision_row(connection, recording_id, number).transcript_id, number)
            if wanted.transcript_id == shown.edited_from:
                wanted = Version(shown.id, 0)  # the copy keeps what users have said of its speakers
            is_another = wanted.transcript_id != shown.id
            if is_another:
                go_over(connection, shown, wanted.transcript_id)
                shown = shown_transcript(connection, recording_id)
            if shown.edited_from is None:
                recorded = record_revision(connection, shown.id, author, {}, {}) if is_another else None
            else:
                change = Change(connection, shown)
                change.undo(later_revisions(connection, shown.id, wanted.revision))
                recorded = change.record(author) if is_another or change.before != change.after else None
            return read_revision(revision_row(connection, recording_id, recorded)) if recorded else None

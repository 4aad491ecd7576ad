"""Chooses whole recordings by the search's filters and by their review state."""

from sqlalchemy import select

from efir.kb.catalogue import Review, review_state, with_transcripts
from efir.kb.database import Database
from efir.kb.schema import recordings, transcripts, turns
from efir.kb.search.filters import Filters


def chosen_recordings(database: Database, filters: Filters, review: Review | None = None) -> dict[int, bool]:
    """The id of each that has a transcript, and whether people have edited it or marked it as reviewed."""
    is_corrected = transcripts.c.edited_from.is_not(None) | (review_state == "reviewed")
    query = select(recordings.c.id, is_corrected).select_from(with_transcripts).order_by(recordings.c.id)
    with database.transaction() as connection:
        query = query.where(filters.of_recordings(connection))
        if filters.language is not None:
            own = turns.c.transcript_id == recordings.c.transcript_id
            query = query.where(select(turns.c.position).where(own, filters.of_turns(connection)).exists())
        if review:
            query = query.where(review_state == review)
        return {one: bool(corrected) for one, corrected in connection.execute(query)}

"""How the work stands, read from the archive, so that it is the same on every machine and after a restart."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import String, func, select

from efir.kb import Archive
from efir.kb.catalogue import with_transcripts
from efir.kb.schema import recordings, transcripts
from efir.kb.work import from_queue, live_workers

LATELY = timedelta(minutes=15)  # a recording counts when it ends, and an hour of audio takes a few minutes
_LONGEST_WAIT = """
SELECT extract(epoch FROM now() - at)::bigint FROM procrastinate_events
WHERE job_id = (SELECT min(id) FROM procrastinate_jobs WHERE status = 'todo')
"""


class Figures(NamedTuple):
    queued: int
    running: int
    done: int
    failed: int
    audio_s: float
    speed: float  # seconds of audio finished in a second, lately
    workers: int | None  # this and the next are known only on PostgreSQL
    longest_wait_s: int | None


def read_figures(archive: Archive) -> Figures:
    states = select(recordings.c.state, func.count()).group_by(recordings.c.state)
    audio_ms = select(func.coalesce(func.sum(transcripts.c.duration_ms), 0))
    is_fresh = transcripts.c.created_at > datetime.now(UTC) - LATELY
    # Read as text, since PostgreSQL's JSON operators refuse a document that holds NUL anywhere.
    is_imported = transcripts.c.provenance.cast(String).contains('"imported_from":', autoescape=True)
    claimed = select(func.count()).where(recordings.c.id.in_(archive.catalogue.work.claimed()))
    with archive.database.transaction() as connection:
        counts = dict(connection.execute(states).all())
        running = connection.scalar(claimed.where(recordings.c.state == "queued")) or 0
        done_ms = connection.scalar(audio_ms.select_from(with_transcripts)) or 0
        fresh_ms = connection.scalar(audio_ms.where(is_fresh, transcripts.c.edited_from.is_(None), ~is_imported)) or 0
    has_queue = archive.database.is_postgres
    return Figures(
        queued=max(counts.get("queued", 0) - running, 0),
        running=running,
        done=counts.get("done", 0),
        failed=counts.get("failed", 0),
        audio_s=int(done_ms) / 1000,
        speed=int(fresh_ms) / 1000 / LATELY.total_seconds(),
        workers=live_workers(archive.database) if has_queue else None,
        longest_wait_s=max(from_queue(archive.database, _LONGEST_WAIT), default=0) if has_queue else None,
    )

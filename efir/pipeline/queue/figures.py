"""How the fleet stands."""

from efir.kb import Archive
from efir.kb.work import LIVE_WORKERS, from_queue


def live_workers(archive: Archive) -> int:
    """Those with a recent heartbeat, and any plain batch run that is at work. On SQLite there are no heartbeats."""
    return len(from_queue(archive.database, LIVE_WORKERS))

"""A batch run: one thread takes files in, while the supervisor has them transcribed."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Thread

from efir.errors import StorageError, counted
from efir.kb import Archive
from efir.kb.catalogue import Listing
from efir.pipeline.ingest.intake import Intake
from efir.pipeline.ingest.link import Event, arrived
from efir.pipeline.ingest.supervisor import Supervisor
from efir.pipeline.manifest import Entry
from efir.pipeline.queue.joining import take_seat
from efir.pipeline.queue.pace import Pace
from efir.progress import Progress, ProgressHook, ignore_progress
from efir.settings import Settings


@dataclass
class Tally:
    """How far a run is. A file's size stands for its length, which is not known before it is read."""

    files: int = 0
    done: int = 0
    skipped: int = 0  # done before, or a copy
    failed: dict[int, Listing] = field(default_factory=dict)
    audio_ms: int = 0
    total_bytes: int = 0
    done_bytes: float = 0
    busy_s: float = 0


def ingest(
    archive: Archive,
    batches: Iterable[Sequence[Entry]],
    settings: Settings,
    *,
    defaults: Mapping[str, str],
    redo: bool = False,
    timeout_s: float,
    on_settled: Callable[[Listing], None] = lambda _: None,
    on_tally: Callable[[Tally], None] = lambda _: None,
    progress: ProgressHook = ignore_progress,
    note: Callable[[str], None] = lambda _: None,
) -> Tally:
    """Returns when every recording of the batches is done or failed, by this run or by another.

    Those whose folder is not mounted are tried again while batches may still come. If any is left, that is raised last.
    """
    events, tally, is_taking, pace = SimpleQueue[Event](), Tally(), True, Pace()
    away: dict[int, str] = {}  # why each is put off
    again_at = 0.0
    sizes: dict[int, int] = {}  # of the recordings that are not settled
    shares: dict[int, tuple[float, int]] = {}  # of each that is in the tally already: its bytes, and its audio

    def advance(recording_id: int, share: float, audio_ms: int) -> None:
        earlier_bytes, earlier_ms = shares.get(recording_id, (0, 0))
        shares[recording_id] = share * sizes[recording_id], audio_ms
        tally.done_bytes += shares[recording_id][0] - earlier_bytes
        tally.audio_ms += audio_ms - earlier_ms

    def settle(recording_ids: Iterable[int]) -> None:
        for recording_id in recording_ids:
            advance(recording_id, 1, shares.get(recording_id, (0, 0))[1])
            del sizes[recording_id], shares[recording_id]
            for listing in archive.catalogue.listings(recording_id):
                tally.done += listing.state == "done"
                tally.failed |= {listing.id: listing} if listing.state == "failed" else {}
                on_settled(listing)

    def take(listing: Listing, size: int, is_repeat: bool) -> None:
        if listing.state in ("queued", "running") and not is_repeat and listing.id not in sizes:
            sizes[listing.id] = size
            supervisor.waiting.append(listing.id)
            return
        tally.total_bytes -= size
        if listing.state == "failed" and not is_repeat:
            tally.failed[listing.id] = listing
            on_settled(listing)
        else:
            tally.skipped += 1

    intakes = (Intake(archive.catalogue, entries, defaults, redo=redo, note=note) for entries in batches if entries)
    Thread(target=_take_in, args=(intakes, events), daemon=True).start()
    seat = take_seat(archive, pace, is_worker=False)
    with closing(seat), closing(Supervisor(archive, settings, timeout_s, events, seat)) as supervisor:
        while is_taking or not supervisor.is_idle:
            started = time.monotonic()
            for kind, recording_id, details in arrived(events):
                match kind:
                    case "found":
                        tally.files, tally.total_bytes = tally.files + details[0], tally.total_bytes + details[1]
                    case "taken":
                        take(*details)
                    case "taken all":
                        is_taking = False
                        if details:
                            raise details
                    case "loading":
                        progress(Progress(*details))
                    case _:
                        settle(supervisor.handle(kind, recording_id, details))
                if kind == "progress":
                    step = Progress(*details)
                    advance(recording_id, step.done / (step.total or float("inf")), step.done)
                elif kind == "away":
                    away[recording_id], again_at = details, started + pace.postpone_s
            if is_taking and started > again_at:
                supervisor.waiting += away
                away.clear()
            tally.busy_s += (time.monotonic() - started) * (not supervisor.is_idle)
            seat.keep()
            settle(supervisor.dispatch())
            on_tally(tally)
    if away:
        raise StorageError(f"left {counted(len(away), 'recording')} queued: {away[min(away)]}")
    return tally


def _take_in(intakes: Iterable[Intake], events: SimpleQueue[Event]) -> None:
    try:
        for intake in intakes:
            events.put(("found", 0, (len(intake), intake.unread_bytes)))
            for taken in intake:
                events.put(("taken", taken.listing.id, taken))
        events.put(("taken all", 0, None))
    except Exception as error:  # raised again in the run's own thread
        events.put(("taken all", 0, error))

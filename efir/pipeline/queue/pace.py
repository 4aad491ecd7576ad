"""A worker's intervals and limits."""

from dataclasses import dataclass

from efir.kb.work import STALLED_S

MOST_ATTEMPTS = 3  # the last is made alone, so that the blame falls on the right file


@dataclass(frozen=True)
class Pace:
    poll_s: float = 1  # between looks at an empty queue, and after a fault
    heartbeat_s: float = 5
    stalled_s: float = STALLED_S  # a worker that is silent for so long is dead
    postpone_s: float = 30  # a job waits so long after a machine could not do it
    sweep_s: float = 60  # between looks for queued recordings that have no job

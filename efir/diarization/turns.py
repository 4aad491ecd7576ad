"""Joins a chunk's segments into the turns that are decoded alone."""

from collections.abc import Sequence
from itertools import groupby

from efir.diarization.clustering import cluster
from efir.diarization.protocol import Calibration, Segment
from efir.transcript import Span


def join_turns(segments: Sequence[Segment], calibration: Calibration) -> list[tuple[int, list[Segment]]]:
    """Runs of segments that seem one voice, each with that voice's number in this chunk."""
    labelled = zip(cluster(segments, calibration), segments, strict=True)
    return [(voice, [segment for _, segment in run]) for voice, run in groupby(labelled, key=lambda pair: pair[0])]


def extent(turn: Sequence[Segment]) -> Span:
    return Span(turn[0].span.start_ms, turn[-1].span.end_ms)

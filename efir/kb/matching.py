"""Gives speakers the names of the voices that they match. A wrong name is worse than none."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from efir.audio import Floats
from efir.kb.schema import speakers
from efir.likeness import likeness
from efir.transcript import Naming

PROOF_MS = 10_000  # of speech, on both sides; less only suggests
SUGGESTION_MS = 2_000
LEAD = 0.1  # by which a proven match must beat every other voice
BLOCK = 1024  # speakers whose scores are held at once

Match = tuple[int | None, Naming | None]
NO_MATCH: Match = None, None

_has_print = speakers.c.vector.is_not(None)
# Only users' namings serve as references.
is_reference = (
    _has_print & (speakers.c.naming == "user") & speakers.c.voice_id.is_not(None) & speakers.c.is_local.is_not(True)
)


class _Heard(NamedTuple):
    """Columns of `speakers`. A row's own attributes take ten times as long to read."""

    transcript_id: int
    label: str
    voice_id: int | None
    naming: Naming | None
    embedder: str
    vector: bytes
    speech_ms: int
    suggests_from: float
    proves_from: float | None


def match_voices(connection: Connection, *scope: ColumnElement[bool]) -> None:
    """Matches anew the speakers in scope whom no user has settled."""
    heard = select(*(speakers.c[name] for name in _Heard._fields))
    known = heard.where(is_reference, speakers.c.speech_ms >= SUGGESTION_MS)
    by_embedder = _by_embedder(connection.execute(known.order_by(speakers.c.voice_id.desc())))
    references = {embedder: _References(rows) for embedder, rows in by_embedder.items()}
    unsettled = heard.where(_has_print, speakers.c.naming.is_distinct_from("user"), *scope)
    changes = []
    for block in connection.execute(unsettled).partitions(BLOCK):
        for embedder, rows in _by_embedder(block).items():
            matches = references[embedder].matches(rows) if embedder in references else [NO_MATCH] * len(rows)
            changes += [
                {"of": row.transcript_id, "whom": row.label, "voice_id": match[0], "naming": match[1]}
                for row, match in zip(rows, matches, strict=True)
                if match != (row.voice_id, row.naming)
            ]
    if changes:
        which = speakers.c.transcript_id == bindparam("of"), speakers.c.label == bindparam("whom")
        connection.execute(update(speakers).where(*which), changes)


class _References:
    """Those of one embedder."""

    def __init__(self, rows: Sequence[_Heard]) -> None:
        vectors = _vectors(rows)
        # Likeness is linear in each print, so a matrix product gives it for a whole archive, ten times as quickly.
        self._weights = likeness(np.eye(vectors.shape[1], dtype=np.float32), vectors)  # [dimension, reference]
        self._voice_ids = np.array([row.voice_id for row in rows])
        self._can_prove = np.array([row.speech_ms >= PROOF_MS for row in rows])

    def matches(self, rows: Sequence[_Heard]) -> Iterator[Match]:
        scores = _vectors(rows) @ self._weights  # [speaker, reference]
        voice_ids = self._voice_ids[scores.argmax(axis=1)]
        rivals = scores.max(axis=1, where=self._voice_ids != voice_ids[:, None], initial=0)
        proofs = scores.max(axis=1, where=self._can_prove, initial=0)
        found = (each.tolist() for each in (voice_ids, scores.max(axis=1), rivals, proofs))
        return map(_match, rows, *found, strict=True)


def _match(speaker: _Heard, voice_id: int, best: float, rival: float, proof: float) -> Match:
    """`rival` is the best score of any other voice, and `proof` the best of a reference with enough speech."""
    if best < speaker.suggests_from or speaker.speech_ms < SUGGESTION_MS:
        return NO_MATCH
    if speaker.proves_from is None or speaker.speech_ms < PROOF_MS:
        return voice_id, "suggested"
    return voice_id, "automatic" if proof >= max(speaker.proves_from, rival + LEAD) else "suggested"


def _by_embedder(rows: Iterable[Iterable[object]]) -> dict[str, list[_Heard]]:
    groups = defaultdict(list)
    for row in map(_Heard._make, rows):
        groups[row.embedder].append(row)
    return groups


def _vectors(rows: Sequence[_Heard]) -> Floats:
    return np.frombuffer(b"".join(row.vector for row in rows), "<f4").reshape(len(rows), -1)

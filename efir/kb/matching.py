"""Gives speakers the names of the voices that they match. A wrong name is worse than none."""

from collections import defaultdict
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, bindparam, select, update

from efir.kb.schema import speakers
from efir.likeness import likeness
from efir.transcript import Naming

PROOF_MS = 10_000  # of speech, on both sides; less only suggests
SUGGESTION_MS = 2_000
LEAD = 0.1  # by which a proven match must beat every other voice


def match_voices(connection: Connection, *scope: ColumnElement[bool]) -> None:
    """Matches anew the speakers in scope whom no user has settled. Only users' namings serve as references."""
    has_print = speakers.c.vector.is_not(None)
    by_user = speakers.c.naming == "user"
    references, candidates = defaultdict(list), defaultdict(list)
    is_remembered = speakers.c.voice_id.is_not(None) & speakers.c.is_local.is_not(True)
    for row in connection.execute(select(speakers).where(has_print, by_user, is_remembered)):
        references[row.embedder].append(row)
    for row in connection.execute(
        select(speakers).where(has_print, speakers.c.naming.is_distinct_from("user"), *scope)
    ):
        candidates[row.embedder].append(row)
    changes = []
    for embedder, rows in candidates.items():
        known = references[embedder]
        vectors = np.array([np.frombuffer(row.vector, "<f4") for row in known])
        for row in rows:
            scores = likeness(vectors, np.frombuffer(row.vector, "<f4")[None])[:, 0] if known else np.zeros(0)
            match = _best_match(
                row, [(float(scores[at]), known[at]) for at in np.flatnonzero(scores >= row.suggests_from - LEAD)]
            )
            if match != (row.voice_id, row.naming):
                changes.append({"of": row.transcript_id, "whom": row.label, "voice_id": match[0], "naming": match[1]})
    if changes:
        which = speakers.c.transcript_id == bindparam("of"), speakers.c.label == bindparam("whom")
        connection.execute(update(speakers).where(*which), changes)


def _best_match(speaker: Row[Any], near: list[tuple[float, Row[Any]]]) -> tuple[int | None, Naming | None]:
    near = [(score, reference) for score, reference in near if reference.speech_ms >= SUGGESTION_MS]
    best, voice_id = max(((score, reference.voice_id) for score, reference in near), default=(0.0, None))
    if best < speaker.suggests_from or speaker.speech_ms < SUGGESTION_MS:
        return None, None
    rival = max((score for score, reference in near if reference.voice_id != voice_id), default=0.0)
    is_proven = speaker.proves_from is not None and any(
        min(speaker.speech_ms, reference.speech_ms) >= PROOF_MS and score >= max(speaker.proves_from, rival + LEAD)
        for score, reference in near
    )
    return voice_id, "automatic" if is_proven else "suggested"

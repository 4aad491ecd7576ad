"""Gives speakers the names of the voices that they match. A wrong name is worse than none."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, bindparam, or_, select, update

from efir.kb.schema import speakers, turns
from efir.likeness import likeness
from efir.transcript import Naming, Span

PROOF_MS = 10_000  # of speech, on both sides; less only suggests
SUGGESTION_MS = 2_000
LEAD = 0.1  # by which a proven match must beat every other voice
CARRIED_SHARE = 0.8  # of a speaker's time that must lie under one named speaker of the earlier transcript


def match_voices(connection: Connection, *scope: ColumnElement[bool]) -> None:
    """Matches anew the speakers in scope whom no user has settled. Only users' namings serve as references."""
    has_print = speakers.c.vector.is_not(None)
    by_user = speakers.c.naming == "user"
    references, candidates = defaultdict(list), defaultdict(list)
    for row in connection.execute(select(speakers).where(has_print, by_user, speakers.c.voice_id.is_not(None))):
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


def carry_names(connection: Connection, earlier_id: int, transcript_id: int) -> None:
    """What a user said of a recording's speakers follows them into its new transcript, by when they speak.

    The earlier voiceprints then go, so that forgetting a voice misses none. Only a name that found no speaker
    in the new transcript keeps its print, to be matched by sound.
    """
    settled = select(speakers.c.label, speakers.c.voice_id).filter_by(transcript_id=earlier_id, naming="user")
    voices: dict[str, int | None] = {label: voice_id for label, voice_id in connection.execute(settled)}  # noqa: C416
    spans = select(turns.c.speaker, turns.c.start_ms, turns.c.end_ms).order_by(turns.c.position)
    old, new = (connection.execute(spans.filter_by(transcript_id=one)).all() for one in (earlier_id, transcript_id))
    shared: defaultdict[str, Counter[int | str | None]] = defaultdict(Counter)
    first = 0
    for label, start_ms, end_ms in new:
        while first < len(old) and old[first].end_ms <= start_ms:
            first += 1
        at = first
        while at < len(old) and old[at].start_ms < end_ms:
            overlap_ms = Span(start_ms, end_ms).overlap_ms(Span(old[at].start_ms, old[at].end_ms))
            shared[label][voices.get(old[at].speaker, "unsettled")] += overlap_ms
            at += 1
    for label, overlaps in shared.items():
        ((voice_id, overlap_ms),) = overlaps.most_common(1)
        if voice_id != "unsettled" and overlap_ms >= CARRIED_SHARE * overlaps.total():
            named = update(speakers).filter_by(transcript_id=transcript_id, label=label)
            connection.execute(named.values(voice_id=voice_id, naming="user"))
    carried = select(speakers.c.voice_id).where(
        speakers.c.transcript_id == transcript_id, speakers.c.vector.is_not(None)
    )
    spare = or_(
        speakers.c.naming.is_distinct_from("user"),
        speakers.c.voice_id.is_(None),
        speakers.c.voice_id.in_(connection.scalars(carried).all()),
    )
    connection.execute(
        update(speakers)
        .where(speakers.c.transcript_id == earlier_id, spare)
        .values(vector=None, voice_id=None, naming=None)
    )

"""What a user has said of a recording's speakers, kept when it is transcribed again."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, and_, delete, or_, select, update

from efir.kb.rows import read_speakers
from efir.kb.schema import speakers, turns
from efir.transcript import Span, Speaker

CARRIED_SHARE = 0.8  # of a speaker's time that must lie under one person of the earlier transcript


def is_speaker(speaker: Row[Any]) -> ColumnElement[bool]:
    return and_(speakers.c.transcript_id == speaker.transcript_id, speakers.c.label == speaker.label)


def join_speakers(connection: Connection, gone: Row[Any], kept: Row[Any]) -> None:
    joined: dict[str, object] = {"is_merged": True}
    if gone.vector and kept.vector:
        weights = [row.speech_ms + 1 for row in (gone, kept)]
        mean = np.average([np.frombuffer(row.vector, "<f4") for row in (gone, kept)], axis=0, weights=weights)
        joined |= {"vector": mean.astype("<f4").tobytes(), "speech_ms": gone.speech_ms + kept.speech_ms}
    connection.execute(update(speakers).where(is_speaker(kept)).values(joined))
    own_turns = update(turns).filter_by(transcript_id=gone.transcript_id, speaker=gone.label)
    connection.execute(own_turns.values(speaker=kept.label))
    connection.execute(delete(speakers).where(is_speaker(gone)))


def carry_corrections(connection: Connection, earlier_id: int, transcript_id: int, *, with_merges: bool) -> None:
    """Names and merges follow the speakers into the new transcript, by when they speak.

    The earlier voiceprints then go, so that forgetting a voice misses none. Only a name that found no speaker
    in the new transcript keeps its print, to be matched by sound. A transcript that is brought back keeps its own
    names, since subtitles may have put all its speakers under one.
    """
    new = select(speakers).filter_by(transcript_id=transcript_id)
    own = {row.label: row.voice_id for row in connection.execute(new) if row.naming == "user" and row.voice_id}
    for earlier, labels in _heirs(connection, earlier_id, transcript_id):
        heirs = update(speakers).where(speakers.c.transcript_id == transcript_id, speakers.c.label.in_(labels))
        if earlier.naming == "user" and earlier.voice_id not in own.values() and own.keys().isdisjoint(labels):
            connection.execute(heirs.values(voice_id=earlier.voice_id, naming="user", is_local=earlier.is_local))
        if earlier.is_merged and with_merges:
            connection.execute(heirs.values(is_merged=True))
            for label in labels[1:]:
                gone, kept = (connection.execute(new.filter_by(label=one)).one() for one in (label, labels[0]))
                join_speakers(connection, gone, kept)
    printed = [row for row in connection.execute(new) if row.vector]
    carried = [row.voice_id for row in printed if row.voice_id]
    spare = or_(
        speakers.c.naming.is_distinct_from("user"), speakers.c.voice_id.is_(None), speakers.c.voice_id.in_(carried)
    )
    erase = update(speakers).where(speakers.c.transcript_id == earlier_id, spare).values(vector=None)
    if not printed:  # then nothing could match these names again
        connection.execute(erase.where(speakers.c.naming == "automatic"))
        erase = erase.where(speakers.c.naming.is_distinct_from("automatic"))
    connection.execute(erase.values(voice_id=None, naming=None))


def borrowed_speakers(connection: Connection, shown_id: int, transcript_id: int) -> dict[str, Speaker]:
    """A hidden transcript's, by label, named as those who speak at the same times in the one shown."""
    shown, found = (read_speakers(connection, one) for one in (shown_id, transcript_id))
    for speaker, labels in _heirs(connection, shown_id, transcript_id):
        found |= {label: replace(shown[speaker.label], label=label) for label in labels if not found[label].name}
    return found


def _heirs(connection: Connection, earlier_id: int, transcript_id: int) -> list[tuple[Row[Any], list[str]]]:
    """Each earlier speaker, with the new labels that speak when they did."""
    earlier = {row.label: row for row in connection.execute(select(speakers).filter_by(transcript_id=earlier_id))}
    person = {label: row.voice_id if row.naming == "user" and row.voice_id else label for label, row in earlier.items()}
    spans = select(turns.c.speaker, turns.c.start_ms, turns.c.end_ms).order_by(turns.c.position)
    old, new = (connection.execute(spans.filter_by(transcript_id=one)).all() for one in (earlier_id, transcript_id))
    shared: defaultdict[str, Counter[str]] = defaultdict(Counter)
    first = 0
    for label, *span in new:
        while first < len(old) and old[first].end_ms <= span[0]:
            first += 1
        at = first
        while at < len(old) and old[at].start_ms < span[1]:
            shared[label][old[at].speaker] += Span(*span).overlap_ms(Span(old[at].start_ms, old[at].end_ms))
            at += 1
    heirs = defaultdict(list)
    for label, overlaps in shared.items():
        ((main, _),) = overlaps.most_common(1)
        if sum(ms for who, ms in overlaps.items() if person[who] == person[main]) >= CARRIED_SHARE * overlaps.total():
            heirs[main].append(label)
    return [(earlier[label], labels) for label, labels in heirs.items()]

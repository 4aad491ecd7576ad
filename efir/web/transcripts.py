"""The text of a recording, for editors: reading it, saving edits, and following other people's."""

from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from efir.exports.json import omission_fields, speaker_fields
from efir.kb import Archive, revisions
from efir.kb.originals import original_of
from efir.transcript import OmissionKind
from efir.web.access import Editor, Viewer
from efir.web.context import Line, RecordingId, TheArchive
from efir.web.media import video_type
from efir.web.shapes import Number, Speaker, Turn, TypedTurn, Version, stored_turn

router = APIRouter(tags=["transcripts"])


class Omission(BaseModel):
    kind: OmissionKind
    start: float
    end: float
    detail: str


class Changes(BaseModel):
    version: Version
    turns: list[Turn] = Field(description="Each takes the place of the one at its position")
    gone: list[int] = Field(description="Positions that are empty now")
    speakers: list[Speaker]


class Draft(Changes):
    content: str = Field(description="The SHA-256 of the media")
    duration: float
    missed: list[Omission]
    video: bool


class Edit(BaseModel):
    """Replaces the turns at positions from `start` up to, but not including, `stop`. If they are equal, it inserts."""

    start: Number
    stop: Number
    turns: list[TypedTurn]


class Save(BaseModel):
    base: Version
    edits: list[Edit] = Field(min_length=1, description="In the order of their positions")
    token: Line | None = Field(None, description="Any unique text; a save that is sent again with it is stored once")


@router.get("/recordings/{id}/transcript", response_model=Draft)
def read_transcript(
    _: Viewer, archive: TheArchive, recording_id: RecordingId, transcript: Number | None = None, revision: Number = 0
) -> Response:
    """All the turns: as they are now, or in the version that `transcript` and `revision` name."""
    original = original_of(archive.database, recording_id)
    draft = archive.revisions.stored_draft(
        recording_id, revisions.Version(transcript, revision) if transcript else None
    )
    facts = {
        "content": original.source.sha256,
        "duration": original.duration_ms / 1000,
        "missed": [omission_fields(omission) for omission in original.missed],
        "video": video_type(original) is not None,
    }
    return _answer(archive, draft, **facts)


@router.get("/recordings/{id}/changes", response_model=Changes)
def read_changes(
    _: Viewer, archive: TheArchive, recording_id: RecordingId, base: Annotated[Version, Query()]
) -> Response:
    """What has changed since a version. 409 if the recording shows another transcript now."""
    return _answer(archive, archive.revisions.changes(recording_id, base.stored()))


@router.post("/recordings/{id}/edits", response_model=Changes)
def save_edits(caller: Editor, archive: TheArchive, recording_id: RecordingId, save: Save) -> Response:
    """Stores one revision, and returns all changes since `base`. 409 if someone has changed one of these turns."""
    edits = [revisions.Edit(range(edit.start, edit.stop), [turn.typed() for turn in edit.turns]) for edit in save.edits]
    draft = archive.revisions.edit(recording_id, save.base.stored(), edits, caller.name, save.token)
    return _answer(archive, draft)


def _answer(archive: Archive, draft: revisions.StoredDraft, **facts: object) -> Response:
    changes = {
        "version": {"transcript": draft.version.transcript_id, "revision": draft.version.revision},
        "turns": [stored_turn(position, row) for position, row in draft.rows.items() if row],
        "gone": [position for position, row in draft.rows.items() if row is None],
        "speakers": [speaker_fields(speaker) for speaker in archive.voices.speakers(draft.version.transcript_id)],
    }
    return Response(orjson.dumps(changes | facts), media_type="application/json")

"""Names for speakers. As in the commands, `who` is a recording's speaker, such as 3:S1, or a voice's name."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from efir.transcript import Naming
from efir.web.access import Admin, Editor, Viewer
from efir.web.context import Line, TheArchive
from efir.web.recordings import Recording

MOST_APPEARANCES = 500

router = APIRouter(tags=["voices"])


class Voice(BaseModel):
    """With the recordings in which a user named it, in which it was matched, and in which it is only suggested."""

    name: str
    named: int
    matched: int
    suggested: int


class Appearance(BaseModel):
    recording: Recording
    label: str
    naming: Naming | None
    talk: float = Field(description="Seconds")
    first: float = Field(description="When the speaker is first heard")


class Name(BaseModel):
    who: Line
    name: Line | None = Field(description="Null takes a wrong name or suggestion from a speaker")
    remember: bool = Field(True, description="Whether other recordings are matched with this speaker")


class Merger(BaseModel):
    who: Line
    into: Line


@router.get("/voices")
def list_voices(_: Viewer, archive: TheArchive) -> list[Voice]:
    return [Voice(**voice._asdict()) for voice in archive.voices.known()]


@router.get("/voices/appearances")
def list_appearances(_: Viewer, archive: TheArchive, name: Line) -> list[Appearance]:
    """Suggestions first, then the newest; at most 500."""
    found = archive.voices.to_review(name, MOST_APPEARANCES)
    listed = {
        one.id: Recording.of(archive, one) for one in archive.catalogue.listings({one.recording for one in found})
    }
    return [
        Appearance(
            recording=recording, label=one.label, naming=one.naming, talk=one.talk_ms / 1000, first=one.first_ms / 1000
        )
        for one in found
        if (recording := listed.get(one.recording))
    ]


@router.post("/voices/name", status_code=204)
def name_voice(_: Editor, archive: TheArchive, given: Name) -> None:
    """Names a speaker, or renames a voice."""
    if given.name is None:
        archive.voices.unname(given.who)
    else:
        archive.voices.name(given.who, given.name, remember=given.remember)


@router.post("/voices/merge", status_code=204)
def merge_voices(_: Editor, archive: TheArchive, given: Merger) -> None:
    archive.voices.merge(given.who, given.into)


@router.delete("/voices", status_code=204)
def forget_voice(_: Admin, archive: TheArchive, who: Line) -> None:
    """Erases the name and its voiceprints. The words stay."""
    archive.voices.forget(who)

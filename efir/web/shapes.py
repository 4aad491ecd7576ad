"""Turns as the API takes and gives them: the JSON format's own shapes, with times in seconds."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from efir import transcript
from efir.kb import revisions
from efir.kb.revisions.records import TurnRow
from efir.kb.schema import LARGEST_ID
from efir.web.context import Line

Seconds = Annotated[float, Field(ge=0, le=1e9)]
Share = Annotated[float, Field(ge=0, le=1)]
Number = Annotated[int, Field(ge=0, le=LARGEST_ID)]
Language = Annotated[str, StringConstraints(max_length=35, pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]+)*$")]
WordText = Annotated[str, StringConstraints(min_length=1, max_length=1_000_000)]


class Alternative(BaseModel):
    text: Line
    score: Share


class Word(BaseModel):
    text: WordText
    start: Seconds
    end: Seconds
    confidence: Share
    language: Language
    spoken: Annotated[str, StringConstraints(max_length=1_000_000)]
    alternatives: list[Alternative] = Field(default_factory=list)

    def stored(self) -> transcript.Word:
        others = tuple(transcript.Alternative(one.text, one.score) for one in self.alternatives)
        start_ms, end_ms = round(self.start * 1000), round(max(self.start, self.end) * 1000)
        return transcript.Word(self.text, start_ms, end_ms, self.confidence, self.language, self.spoken, others)


class TypedTurn(BaseModel):
    speaker: Line = Field(description="A label of the recording's, or a new one such as S9")
    language: Language
    words: list[Word | WordText] = Field(
        min_length=1, description="A word given as text gets its times from the server"
    )

    def typed(self) -> revisions.TypedTurn:
        words = [word if isinstance(word, str) else word.stored() for word in self.words]
        return revisions.TypedTurn(self.speaker, self.language, words)


class Turn(BaseModel):
    position: int
    speaker: str = Field(description="A label")
    language: str
    start: float
    end: float
    text: str
    words: list[Word]


def stored_turn(position: int, row: TurnRow) -> dict[str, object]:
    """A `Turn`, straight from its row: through records and models, four hours would take half a second."""
    words = [
        {"text": w[0], "start": w[1] / 1000, "end": w[2] / 1000, "confidence": w[3], "language": w[4], "spoken": w[5]}
        for w in row["words"]
    ]
    for word, fields in zip(words, row["words"], strict=True):
        if len(fields) > 6:
            word["alternatives"] = [{"text": text, "score": score} for text, score in fields[6:]]
    times = {"start": row["start_ms"] / 1000, "end": row["end_ms"] / 1000}
    text = " ".join([word["text"] for word in words])
    return {
        "position": position,
        "speaker": row["speaker"],
        "language": row["language"],
        **times,
        "text": text,
        "words": words,
    }


class Version(BaseModel):
    transcript: Number
    revision: Number

    def stored(self) -> revisions.Version:
        return revisions.Version(self.transcript, self.revision)


class Speaker(BaseModel):
    label: str
    name: str | None
    naming: transcript.Naming | None

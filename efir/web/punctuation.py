"""Marks and capitals for plain text."""

from functools import cache
from threading import Lock

from fastapi import APIRouter
from pydantic import BaseModel, Field

from efir.punctuation.punctuator import Punctuator
from efir.web.access import Viewer
from efir.web.context import Line, TheJobs

LONGEST_TEXT = 500_000  # letters: eight hours of speech

router = APIRouter(tags=["text"])
_loaded, _loading = cache(Punctuator), Lock()


class Text(BaseModel):
    text: str = Field(max_length=LONGEST_TEXT, description="A document a line")


class BareText(Text):
    language: Line | None = Field(None, description="Such as uk, ru or en; by default, told by the letters")


@router.post("/punctuate")
def punctuate(_: Viewer, jobs: TheJobs, given: BareText) -> Text:
    with _loading:
        punctuator = _loaded("efir" if (name := jobs.settings.punctuator).lower() == "none" else name)
    return Text.model_construct(text=punctuator.restore(given.text.replace("\r\n", "\n"), given.language))

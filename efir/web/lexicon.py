"""The lexicon. A change reaches the transcriptions that start after it."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from efir import knowledge
from efir.folding import folded_words
from efir.kb.lexicon import MOST_TERMS
from efir.knowledge.dictionary import headwords, is_name, is_word
from efir.knowledge.terms import term_key
from efir.web.access import Editor, Viewer
from efir.web.context import Line, TheArchive

router = APIRouter(tags=["lexicon"])


class Term(BaseModel):
    text: Line
    sounds_like: list[Line] = Field(default_factory=list, max_length=100)


class Offer(BaseModel):
    offer: bool
    term: str = Field(description="In its dictionary form, where that is certain; else as typed")


class Added(BaseModel):
    added: int
    changed: int


@router.get("/lexicon")
def list_terms(
    _: Viewer,
    archive: TheArchive,
    response: Response,
    q: Annotated[Line, Query(description="A part of the term, in any letter case")] = "",
    limit: Annotated[int, Query(ge=1, le=MOST_TERMS)] = MOST_TERMS,
    offset: Annotated[int, Query(ge=0, le=MOST_TERMS)] = 0,
) -> list[Term]:
    """The header `X-Total-Count` says how many match."""
    terms = archive.lexicon.terms(term_key(q), limit=limit, offset=offset)
    response.headers["X-Total-Count"] = str(archive.lexicon.count(term_key(q)))
    return [Term(text=term.text, sounds_like=list(term.sounds_like)) for term in terms]


@router.get("/lexicon/offer")
def check_name(_: Viewer, archive: TheArchive, text: Line, language: Line, opens_sentence: bool = False) -> Offer:
    """Whether capitalised words that someone typed are a name that the lexicon lacks."""
    words = folded_words(text)
    is_ordinary = len(words) == 1 and is_word(words[0], language) and not is_name(words[0], language)
    heads = set(headwords(words[0], language) if len(words) == 1 else ())
    is_new = bool(words) and not archive.lexicon.has_any({term_key(text), *heads})
    is_certain = len(heads) == 1 and text == text.capitalize() and text.isalpha() and is_name(words[0], language)
    term = heads.pop().capitalize() if is_certain else text
    return Offer(offer=is_new and not (opens_sentence and is_ordinary), term=term)


@router.post("/lexicon")
def add_terms(_: Editor, archive: TheArchive, terms: list[Term]) -> Added:
    """All or none."""
    added, changed = archive.lexicon.add(*(knowledge.Term(term.text, term.sounds_like) for term in terms))
    return Added(added=added, changed=changed)


@router.delete("/lexicon", status_code=204)
def remove_term(_: Editor, archive: TheArchive, text: Line) -> None:
    archive.lexicon.remove(text)

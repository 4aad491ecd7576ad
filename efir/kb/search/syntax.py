"""Reads a query as typed: words, "phrases", OR, -minus and prefix*. All other marks only separate words."""

import re
from typing import NamedTuple

from efir.errors import OptionError
from efir.kb.search.numbers import continues_number
from efir.kb.search.tokens import spellings

MOST_WORDS = 64  # each becomes up to a few hundred forms
LONGEST_QUERY = 4000  # characters
SHORTEST_PREFIX = 2  # one letter would read a tenth of the index
_QUOTES = '"«»“”„‟‹›〝〞＂'
_QUOTE_FOR_APOSTROPHE = re.compile('(?i)(?<=[бпвмфр])"(?=[яюєї])')
_PIECE = re.compile(
    rf"(?P<minus>(?<!\S)[-−–—])?(?:[{_QUOTES}](?P<phrase>[^{_QUOTES}]*)[{_QUOTES}]?|(?P<word>[^\s{_QUOTES}]+))"
)
_SINGLY_QUOTED = re.compile(r"(?<![^\s-])['‘‚](\w.*?[\w*])['’‘](?!\S)")
_OR = ("OR", "АБО", "ИЛИ", "|")


class QueryError(OptionError):
    """A query that cannot be searched for."""


class Term(NamedTuple):
    """Words that must stand in a row. A prefix ends in a star."""

    words: tuple[str, ...]


class Query(NamedTuple):
    wanted: list[list[Term]]  # one term of each list must be there
    unwanted: list[Term]


def parse(text: str) -> Query:
    if len(text) > LONGEST_QUERY or len(spellings(text)) > MOST_WORDS:
        raise QueryError(f"a query can have at most {MOST_WORDS} words and {LONGEST_QUERY} characters")
    text = _SINGLY_QUOTED.sub(r'"\1"', _QUOTE_FOR_APOSTROPHE.sub("'", text))
    pieces = list(_PIECE.finditer(re.sub(r"(?<!\S)NOT\s+", "-", text.replace("|", " | "))))
    if re.search(r"\*\w", text):
        raise QueryError("a star can only end a word, as in мобіліз*")
    if any(piece[0] in _OR for piece in pieces) and _groups_and(text):
        raise QueryError("brackets do not group words: OR joins only its two neighbours")
    query, is_alternative, open_to_numerals = Query([], []), False, False
    for index, piece in enumerate(pieces):
        if piece[0] in _OR:
            if index and pieces[index - 1]["minus"]:
                raise QueryError("OR cannot follow a word with a minus; give each such word its own minus")
            is_alternative, open_to_numerals = bool(query.wanted), False
        elif piece[0] != "AND" and (words := _words(piece["phrase"] or piece["word"] or "")):
            if piece["minus"] and is_alternative:
                raise QueryError("OR cannot come before a word with a minus")
            if piece["minus"]:
                query.unwanted.append(Term(words))
            elif is_alternative:
                query.wanted[-1].append(Term(words))
            elif open_to_numerals and continues_number((before := query.wanted[-1][-1].words)[-1], words[0]):
                query.wanted[-1][-1] = Term(before + words)
            else:
                query.wanted.append([Term(words)])
            is_alternative, open_to_numerals = False, bool(piece["word"]) and not piece["minus"]
    if not query.wanted:
        raise QueryError("a query needs a word to look for" + ", besides those with a minus" * bool(query.unwanted))
    return query


def _groups_and(text: str) -> bool:
    """Whether brackets hold anything but alternatives, which read the same without them."""
    groups = (
        [piece[0] for piece in _PIECE.finditer(group.replace("|", " | "))]
        for group in re.findall(r"\(([^()]*)\)", text)
    )
    return any(piece not in _OR for pieces in groups for piece in pieces[1::2])


def _words(text: str) -> tuple[str, ...]:
    *starred, rest = map(spellings, text.split("*"))
    words: list[str] = []
    for run in filter(None, starred):
        if len(run[-1]) < SHORTEST_PREFIX:
            raise QueryError(f"a prefix needs at least {SHORTEST_PREFIX} letters before the star")
        words += [*run[:-1], f"{run[-1]}*"]
    return (*words, *rest)

"""The archive's lexicon."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, delete, func, insert, select, true

from efir.errors import MissingError, OptionError
from efir.kb.database import Database
from efir.kb.schema import terms
from efir.knowledge import Term
from efir.knowledge.terms import term_key, typed_term

MOST_TERMS = 100_000
KEYS_AT_ONCE = 10_000  # fewer than a database takes as parameters


class StoredLexicon:
    def __init__(self, database: Database) -> None:
        self._database = database

    def terms(self, containing: str = "", *, limit: int | None = None, offset: int = 0) -> list[Term]:
        chosen = select(terms).where(_has(containing)).order_by(terms.c.key).limit(limit).offset(offset)
        with self._database.transaction() as connection:
            return list(_read(connection, chosen).values())

    def count(self, containing: str = "") -> int:
        with self._database.transaction() as connection:
            return _count(connection, containing)

    def has_any(self, keys: Iterable[str]) -> bool:
        with self._database.transaction() as connection:
            return connection.scalar(select(terms.c.key).where(terms.c.key.in_(keys))) is not None

    def add(self, *new: Term | str) -> tuple[int, int]:
        """All or none; how many are new, and how many changed. A known term takes the new case and keeps its sounds."""
        checked = [typed_term(one) if isinstance(one, str) else typed_term(one.text, *one.sounds_like) for one in new]
        keys = [term_key(term.text) for term in checked]
        with self._database.transaction(writes=True, only="lexicon") as connection:
            before = _stored(connection, keys)
            after = dict(before)
            for key, term in zip(keys, checked, strict=True):
                earlier = after.get(key, term).sounds_like
                after[key] = Term(term.text, dict.fromkeys(earlier + term.sounds_like))
            added = len(after) - len(before)
            if (total := _count(connection) + added) > MOST_TERMS:
                raise OptionError(f"a lexicon holds at most {MOST_TERMS:,} terms, and these would make {total:,}")
            rows = [{"key": key, **asdict(term)} for key, term in after.items() if term != before.get(key)]
            if rows:
                _delete(connection, (row["key"] for row in rows))
                connection.execute(insert(terms), rows)
        return added, len(rows) - added

    def remove(self, *texts: str) -> int:
        """All or none, in any letter case."""
        keys = {term_key(typed_term(text).text): text for text in texts}
        with self._database.transaction(writes=True, only="lexicon") as connection:
            stored = _stored(connection, list(keys))
            if missing := [text for key, text in keys.items() if key not in stored]:
                raise MissingError(f"the lexicon has no {missing[0]!r}; nothing was removed")
            if keys:
                _delete(connection, keys)
        return len(keys)


def _has(part: str) -> ColumnElement[bool]:
    return terms.c.key.contains(part, autoescape=True) if part else true()


def _count(connection: Connection, containing: str = "") -> int:
    return connection.execute(select(func.count()).select_from(terms).where(_has(containing))).scalar_one()


def _stored(connection: Connection, keys: Sequence[str]) -> dict[str, Term]:
    stored: dict[str, Term] = {}
    for start in range(0, len(keys), KEYS_AT_ONCE):
        stored |= _read(connection, select(terms).where(terms.c.key.in_(keys[start : start + KEYS_AT_ONCE])))
    return stored


def _read(connection: Connection, chosen: Select[*tuple[Any, ...]]) -> dict[str, Term]:
    return {key: Term(text, tuple(sounds_like)) for key, text, sounds_like in connection.execute(chosen)}


def _delete(connection: Connection, keys: Iterable[str]) -> None:
    connection.execute(delete(terms).where(terms.c.key == bindparam("gone")), [{"gone": key} for key in keys])

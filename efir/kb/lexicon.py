"""The archive's lexicon."""

from collections.abc import Iterable
from dataclasses import asdict

from sqlalchemy import Connection, bindparam, delete, insert, select

from efir.errors import MissingError, OptionError
from efir.kb.database import Database
from efir.kb.schema import terms
from efir.knowledge import Term
from efir.knowledge.terms import term_key, typed_term

MOST_TERMS = 100_000


class StoredLexicon:
    def __init__(self, database: Database) -> None:
        self._database = database

    def terms(self, containing: str = "") -> list[Term]:
        with self._database.transaction() as connection:
            stored = sorted(_stored(connection).items(), key=lambda pair: pair[0])
        return [term for key, term in stored if containing in key]

    def has_any(self, keys: Iterable[str]) -> bool:
        with self._database.transaction() as connection:
            return connection.scalar(select(terms.c.key).where(terms.c.key.in_(keys))) is not None

    def add(self, *new: Term | str) -> tuple[int, int]:
        """All or none; how many are new, and how many changed. A known term takes the new case and keeps its sounds."""
        checked = [typed_term(one) if isinstance(one, str) else typed_term(one.text, *one.sounds_like) for one in new]
        with self._database.transaction(writes=True, only="lexicon") as connection:
            before = _stored(connection)
            after = dict(before)
            for term in checked:
                earlier = after.get(key := term_key(term.text), term).sounds_like
                after[key] = Term(term.text, dict.fromkeys(earlier + term.sounds_like))
            if len(after) > MOST_TERMS:
                raise OptionError(f"a lexicon holds at most {MOST_TERMS:,} terms, and these would make {len(after):,}")
            rows = [{"key": key, **asdict(term)} for key, term in after.items() if term != before.get(key)]
            if rows:
                _delete(connection, (row["key"] for row in rows))
                connection.execute(insert(terms), rows)
        added = len(after) - len(before)
        return added, len(rows) - added

    def remove(self, *texts: str) -> int:
        """All or none, in any letter case."""
        keys = {term_key(typed_term(text).text): text for text in texts}
        with self._database.transaction(writes=True, only="lexicon") as connection:
            stored = _stored(connection)
            if missing := [text for key, text in keys.items() if key not in stored]:
                raise MissingError(f"the lexicon has no {missing[0]!r}; nothing was removed")
            if keys:
                _delete(connection, keys)
        return len(keys)


def _stored(connection: Connection) -> dict[str, Term]:
    return {key: Term(text, tuple(sounds_like)) for key, text, sounds_like in connection.execute(select(terms))}


def _delete(connection: Connection, keys: Iterable[str]) -> None:
    connection.execute(delete(terms).where(terms.c.key == bindparam("gone")), [{"gone": key} for key in keys])

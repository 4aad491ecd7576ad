"""The language models that were made from a user's own text, one for each language."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from efir.kb.database import Database
from efir.kb.schema import language_models


class Trained(NamedTuple):
    language: str
    words: int  # in the text
    created_at: datetime


class StoredModels:
    def __init__(self, database: Database) -> None:
        self._database = database

    def replace(self, models: Mapping[str, tuple[int, bytes]]) -> None:
        """These, each with the words of its text, in place of all that are there."""
        with self._database.transaction(writes=True, only="language models") as connection:
            connection.execute(delete(language_models))
            for language, (words, packed) in models.items():
                row = {"language": language, "created_at": datetime.now(UTC), "words": words, "packed": packed}
                connection.execute(insert(language_models), row)

    def trained(self) -> list[Trained]:
        query = select(*(language_models.c[name] for name in Trained._fields)).order_by(language_models.c.words.desc())
        with self._database.transaction() as connection:
            return [Trained(*row) for row in connection.execute(query)]

    def packed(self) -> dict[str, bytes]:
        with self._database.transaction() as connection:
            return {row.language: row.packed for row in connection.execute(select(language_models))}

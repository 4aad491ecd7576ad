"""An archive for tests of the search."""

from itertools import count
from pathlib import Path

from factories import transcript
from sqlalchemy import update

from efir.kb.schema import recordings
from efir.kb.source import Source
from efir.transcript import Transcript


class Shelf:
    """An archive that is filled and searched in few words."""

    def __init__(self, archive):
        self.archive, self.find, self._numbers = archive, archive.search.find, count()

    def add(self, *said, path=None, **facts):
        """Each of `said` is a turn, or its text."""
        made = transcript(*said) if isinstance(said[0], str) else Transcript(said[-1].end_ms, said)
        number = next(self._numbers)
        recording = self.archive.store(Source(Path(path or f"/media/{number}.mp3"), f"{number:064}"), made)
        with self.archive.database.transaction(writes=True) as connection:
            connection.execute(update(recordings).filter_by(id=recording).values({"state": "done"} | facts))
        return recording

    def matched(self, query, *filters, **options):
        return [" ".join(word.text for word in hit.words) for hit in self.find(query, *filters, **options).hits]

    def recordings(self, query, *filters, **options):
        return [hit.recording for hit in self.find(query, *filters, **options).hits]

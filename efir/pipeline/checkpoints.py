"""What has been heard of a long recording, kept so that a killed run need not hear it again."""

import pickle
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from efir.errors import writing_to
from efir.pipeline.utterances import Utterance

EVERY_MS = 120_000  # of audio


class Checkpoints:
    """A file of records, each added at its end. One that a kill or a full disk cut short is dropped.

    `job` names the audio and all that bears on the result; what was kept for another job is not used.
    """

    def __init__(self, path: Path | None = None, job: str = "") -> None:
        self._path, self._job = path, job
        self.utterances: list[Utterance] = []
        self.until_ms = 0  # every chunk that starts earlier is heard
        self._saved = self._saved_ms = self._size = 0
        if path:
            with suppress(Exception), path.open("rb") as file:  # a torn pickle can raise anything
                while (record := pickle.load(file))[0] == job:
                    self.utterances += record[2]
                    self.until_ms = self._saved_ms = record[1]
                    self._saved, self._size = len(self.utterances), file.tell()

    def add(self, until_ms: int, utterances: Sequence[Utterance]) -> None:
        self.utterances += utterances
        self.until_ms = until_ms
        if self._path and until_ms - self._saved_ms >= EVERY_MS:
            record = pickle.dumps((self._job, until_ms, self.utterances[self._saved :]))
            with writing_to(self._path.parent):
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                with self._path.open("ab") as file:
                    file.truncate(self._size)
                    file.write(record)
            self._saved, self._saved_ms, self._size = len(self.utterances), until_ms, self._size + len(record)

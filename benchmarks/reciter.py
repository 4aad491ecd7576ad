"""A worker for `benchmarks.fleet crowd`. Its recognizer sleeps, and then gives the turns that the file holds."""

import json
import random
import time
from pathlib import Path

from efir.transcript import Speaker, Transcript, Turn, Word
from tests.stand_in import Sleeper, main

WORD_MS = 400
MEAN_SLEEP_S = 10


class Reciter(Sleeper):
    def transcribe(self, path: Path, *_: object) -> Transcript:
        time.sleep(random.uniform(0, 2 * MEAN_SLEEP_S))
        turns, now = [], 0
        for number, (language, texts) in enumerate(json.loads(path.read_bytes())):
            words = (
                Word(text, now + index * WORD_MS, now + (index + 1) * WORD_MS, 0.9, language, text.lower())
                for index, text in enumerate(texts)
            )
            turns.append(Turn(f"S{number % 6 + 1}", language, tuple(words)))
            now = turns[-1].end_ms
        return Transcript(now, tuple(turns), speakers=tuple(map(Speaker, sorted({turn.speaker for turn in turns}))))


if __name__ == "__main__":
    main("benchmarks.reciter", Reciter)

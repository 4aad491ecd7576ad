"""Steers a short reply that drifted into another language back toward what its speaker otherwise speaks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from efir.pipeline.languages import gain, language_of
from efir.pipeline.speakers import Stretch
from efir.recognizer.protocol import Recognizer
from efir.settings import MAIN_LANGUAGES
from efir.streams import Streams
from efir.transcript import Turn

# How much less likely the steered hearing may be and still win, as a natural logarithm. Chosen on spliced dialogues.
SPEAKER_ALLOWANCE, EXPECTED_ALLOWANCE = 0.7, 0.0
USUAL_SHARE, USUAL_WORDS = 0.7, 4


def steered(
    stretches: Sequence[Stretch], expected: str | None, recognizer: Recognizer[Any, Any], streams: Streams
) -> Iterator[Turn]:
    """The stretches, each with the language to expect of its speaker."""
    languages = [language_of(stretch.words, expected) for stretch in stretches]
    spoken: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for stretch, language in zip(stretches, languages, strict=True):
        spoken[stretch.speaker][language] += len(stretch.words)
    overall = sum(spoken.values(), Counter[str]())

    def steer(job: tuple[Stretch, str]) -> Turn:
        (speaker, words, reply), language = job
        own = Counter({language: len(words)})
        habit = _usual(spoken[speaker] - own)
        target = habit or expected or _usual(overall - own) or (language if language in MAIN_LANGUAGES else "uk")
        if reply and language != target:
            prepared = recognizer.preprocess(reply.samples.astype(np.float32))
            (again,) = recognizer.decode([recognizer.encode(prepared, [reply.turn], target)])
            allowance = SPEAKER_ALLOWANCE if habit else EXPECTED_ALLOWANCE
            if gain(words, again) > -allowance and language_of(again, target) == target:
                words = tuple(word.shifted(reply.start_ms) for word in again)
        return Turn(speaker, target, words)

    return streams.map(steer, zip(stretches, languages, strict=True))


def _usual(words_by_language: Counter[str]) -> str | None:
    least = max(USUAL_SHARE * words_by_language.total(), USUAL_WORDS)
    return next((language for language, count in words_by_language.items() if count >= least), None)

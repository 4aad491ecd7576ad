"""Encoded speech with known words, on which the search is tuned. No test set is among it. Needs RHVoice."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from efir.audio import Samples
from efir.folding import folded_words
from efir.pipeline.chunks import cut_chunks
from efir.pipeline.speech import Silero
from efir.postprocessor.written import normalize
from efir.recognizer.parakeet.recognizer import Parakeet, Upper
from efir.streams import Streams, usable_cores
from training.augmentation import Augmenter
from training.corpus import clips, read_audio
from training.synthesis import synthesised

# These dev texts are synthesised, to so many words each.
SYNTHESISED = {"uk-ntrex": 3_000, "uk-gec": 3_000, "uk-rada": 1_000, "uk-speeches": 1_500, "ru-wikinews": 2_500}
READ = ["uk-lessons", "ru-voices", "en-voices"]


class Clip(NamedTuple):
    group: str
    text: str
    chunks: list[Upper]

    @property
    def words(self) -> list[str]:
        return folded_words("\n".join(map(normalize, self.text.split("\n"))))


def encoded_clips(data: Path, work: Path) -> list[Clip]:
    kept = work / "encoded.pickle"
    if not kept.exists():
        recognizer, detector = Parakeet(), Silero()

        def encode(job: tuple[str, str, Samples]) -> Clip:
            chunks = cut_chunks([job[2]], detector)
            return Clip(*job[:2], [recognizer.encode(recognizer.preprocess(one.samples), [one.span]) for one in chunks])

        work.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(list(Streams(usable_cores()).map(encode, _speech(data)))))
    return pickle.loads(kept.read_bytes())


def _speech(data: Path) -> Iterator[tuple[str, str, Samples]]:
    augment = Augmenter(data, np.random.default_rng(0))
    for name in READ:
        for clip in clips(data, name):
            text, samples = clip["text"], read_audio(clip["audio"])
            yield name, text, samples
            if name == "uk-lessons":
                yield f"{name}, degraded", text, augment(augment.over("noise", samples, 8))
    for name, words in SYNTHESISED.items():
        for index, (sentence, said) in enumerate(synthesised(data, name, "dev", words)):
            yield f"{name}, synthesised", sentence, augment(augment.over("noise", said, 10)) if index % 3 else said

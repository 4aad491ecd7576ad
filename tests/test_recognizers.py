"""The contract that every recognizer keeps."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from factories import sample

from efir.progress import ignore_progress
from efir.recognizer.whisper import Whisper
from efir.transcript import Span

FIRST, SECOND = Span(0, 4320), Span(4320, 8800)  # the sample's two voices


@pytest.fixture(scope="module", params=["parakeet", "whisper"])
def recognizer(request, parakeet):
    return (
        parakeet if request.param == "parakeet" else Whisper("base", language="uk", streams=2, progress=ignore_progress)
    )


@pytest.fixture(scope="module")
def turns(recognizer):
    chunk = recognizer.preprocess(sample())
    return [recognizer.encode(chunk, [span]) for span in (FIRST, SECOND)]


def test_each_turn_gets_its_own_words_in_order(recognizer, turns):
    for words, span, heard in zip(recognizer.decode(turns), (FIRST, SECOND), ("погод", "країни"), strict=True):
        assert heard in " ".join(word.text for word in words).lower()
        assert span.start_ms <= words[0].start_ms < span.start_ms + 800
        assert span.end_ms - 1000 < words[-1].end_ms <= span.end_ms
        assert all(word.end_ms <= following.start_ms for word, following in pairwise(words))
        assert all(" " not in word.text.removesuffix(" —") and word.confidence > 0 for word in words)


def test_a_turn_does_not_depend_on_its_batch_or_on_other_threads(recognizer, turns):
    with ThreadPoolExecutor(2) as pool:
        alone = list(pool.map(lambda turn: recognizer.decode([turn])[0], turns))
    assert recognizer.decode(turns) == alone


def test_spliced_turns_keep_their_own_times_after_a_prompt(recognizer):
    turns = [Span(0, 2200), SECOND]
    (words,) = recognizer.decode([recognizer.encode(recognizer.preprocess(sample()), turns, "uk")])
    text = " ".join(word.text for word in words).lower()
    assert "погода" not in text and "дякую" not in text
    assert all(any(start <= word.start_ms <= word.end_ms <= end for start, end in turns) for word in words)
    assert next(word.start_ms for word in words if word.text == "країни") == pytest.approx(7040, abs=300)


def test_no_turns(recognizer):
    assert recognizer.decode([]) == []


@pytest.mark.parametrize("length_ms", [20, 3000])
def test_silence_gives_no_words(recognizer, length_ms):
    chunk = recognizer.preprocess(np.zeros(16 * length_ms, np.float32))
    assert recognizer.decode([recognizer.encode(chunk, [Span(0, length_ms)])]) == [[]]


def test_names_its_weights(recognizer):
    assert recognizer.model.role == "recognizer"
    assert len(recognizer.model.revision) == 40

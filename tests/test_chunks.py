from itertools import pairwise

import numpy as np
import pytest
from factories import sample
from hypothesis import given
from hypothesis import strategies as st

from efir.pipeline.chunks import cut_chunks
from efir.pipeline.speech import FRAME_SAMPLES, Silero
from efir.recognizer.protocol import MAX_CHUNK_MS


def level_detector(samples):
    """The audio of these tests is its own probability."""
    return samples[::FRAME_SAMPLES]


def audio(*parts):
    return np.concatenate([np.full(frames * FRAME_SAMPLES, level, np.float32) for level, frames in parts])


def spans(samples, blocks=1):
    chunks = cut_chunks(np.array_split(samples, blocks), level_detector)
    return [(chunk.start_ms // 32, (chunk.start_ms + chunk.span.end_ms) // 32) for chunk in chunks]


def test_silence_and_weak_sounds_give_nothing():
    assert spans(audio((0, 3000), (0.2, 100), (0, 100))) == []
    assert list(cut_chunks([], level_detector)) == []


def test_speech_is_padded_with_the_audio_around_it():
    (chunk,) = cut_chunks([audio((0.01, 2000), (0.9, 50), (0.02, 200))], level_detector)
    assert chunk.start_ms == (2000 - 12) * 32
    assert np.array_equal(chunk.samples, audio((0.01, 12), (0.9, 50), (0.02, 12)))


def test_long_speech_is_cut_in_its_longest_pause():
    (_, cut), (resumes, _) = spans(audio((0.9, 400), (0, 4), (0.9, 200), (0, 20), (0.9, 600)))
    assert 604 <= cut <= resumes <= 624


@given(
    st.lists(st.tuples(st.sampled_from([0, 0.2, 0.9]), st.integers(1, 1200)), min_size=1, max_size=10),
    st.integers(2, 40),
)
def test_all_speech_is_in_exactly_one_chunk_however_the_audio_arrives(parts, blocks):
    samples = audio(*parts)
    found = spans(samples)
    assert found == spans(samples, blocks)
    assert all(0 < (stop - start) * 32 <= MAX_CHUNK_MS for start, stop in found)
    assert all(stop <= start for (_, stop), (start, _) in pairwise(found))
    assert set(np.flatnonzero(level_detector(samples) > 0.5)) <= {frame for span in found for frame in range(*span)}


@pytest.mark.parametrize("part", [slice(16_000, 16_000 + FRAME_SAMPLES), slice(None)], ids=["one frame", "many"])
def test_the_rewritten_detector_gives_what_the_published_one_does(part):
    samples = sample()[part]
    rewritten, published = Silero(rewritten=True)(samples), Silero()(samples)
    assert rewritten.shape == published.shape == (len(samples) // FRAME_SAMPLES,)
    assert np.abs(rewritten - published).max() < 1e-4

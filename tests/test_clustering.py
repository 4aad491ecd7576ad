import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from efir.diarization.changes import find_changes
from efir.diarization.clustering import cluster, voiceprint
from efir.diarization.head import unit
from efir.diarization.protocol import Calibration, Segment
from efir.likeness import likeness
from efir.transcript import Span

CALIBRATION = Calibration(half_reliable_ms=500, same_speaker=0.65, same_person=None)


def segments(speakers, lengths_ms, seed=0):
    """Embeddings with just the noise that the calibration describes."""
    random = np.random.default_rng(seed)
    voices = [unit(vector) for vector in random.normal(size=(max(speakers) + 1, 192))]
    return [
        Segment(Span(0, length), unit(voices[who] + unit(random.normal(size=192)) * (500 / length) ** 0.5), length)
        for who, length in zip(speakers, np.resize(lengths_ms, len(speakers)).tolist(), strict=True)
    ]


def test_speakers_are_numbered_as_they_appear():
    assert cluster(segments([2, 0, 2, 1, 0], [3000]), CALIBRATION) == [0, 1, 0, 2, 1]
    assert cluster([], CALIBRATION) == []


def test_short_replies_join_their_speaker_and_a_new_voice_does_not():
    assert cluster(segments([0, 0, 0, 1], [8000, 350, 300, 350]), CALIBRATION) == [0, 0, 0, 1]


@given(st.lists(st.integers(0, 4), min_size=1, max_size=30), st.integers(1, 8))
def test_a_given_number_of_speakers_is_kept(speakers, count):
    labels = cluster(segments(speakers, [400, 5000, 1500]), CALIBRATION, count)
    assert set(labels) == set(range(min(count, len(speakers))))


def test_two_hundred_voices_across_many_blocks():
    speakers = np.random.default_rng(1).integers(200, size=3000).tolist()
    labels = cluster(segments(speakers, [1000, 6000, 3000]), CALIBRATION)
    assert len(set(labels)) == len(set(zip(labels, speakers, strict=True))) == 200


def test_a_voiceprint_does_not_depend_on_the_length_of_speech():
    found = segments([0] * 21, [20_000] + [500] * 20)
    prints = np.array([voiceprint(part, CALIBRATION) for part in (found[:1], found[1:])])
    assert likeness(prints, prints)[0, 1] == pytest.approx(1, abs=0.06)


def test_an_offset_that_all_voices_share_does_not_join_them():
    shifted = [one._replace(embedding=one.embedding + 0.15) for one in segments([0, 1, 0], [6000])]
    assert unit(shifted[0].embedding) @ unit(shifted[1].embedding) > 0.75
    assert cluster(shifted, CALIBRATION) == [0, 1, 0]


def frames(*runs):
    random = np.random.default_rng(0)
    return np.vstack([np.eye(192)[who] + random.normal(0, 0.08, (count, 192)) for who, count in runs]).astype(
        np.float32
    )


def test_changes_are_found_and_one_voice_is_left_whole():
    assert find_changes(frames((0, 40), (1, 8), (0, 50)), np.zeros(98), (1, 3)) == [40, 48]
    assert find_changes(frames((0, 300)), np.zeros(300), (1, 3)) == []
    assert find_changes(frames((0, 2)), np.zeros(2), (1, 3)) == []


def test_a_change_moves_into_a_pause_nearby():
    busy = np.ones(80)
    busy[41] = 0
    assert find_changes(frames((0, 40), (1, 40)), busy, (1, 3)) == [41]

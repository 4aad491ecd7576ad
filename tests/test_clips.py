import io
import wave
from dataclasses import replace

import numpy as np
import pytest
from factories import transcript
from media_files import RATE, Track, bursts, onsets, write

from efir.errors import MediaError, OptionError, StorageError
from efir.kb import Archive
from efir.pipeline.clips import clip_recording
from efir.transcript import Media, Span


@pytest.fixture
def database(tmp_path):
    """Only the second channel was transcribed."""
    path = write(tmp_path / "show.wav", Track(np.stack([bursts(12, 7), bursts(12, 1, 8)]), layout="stereo"))
    with Archive() as archive:
        archive.store(path, replace(transcript("так"), duration_ms=12_000, media=Media(channel=2)))
        yield archive.database


def heard(content):
    with wave.open(io.BytesIO(content)) as wav:
        samples = np.frombuffer(wav.readframes(wav.getnframes()), np.int16) / 32768
    return [len(samples) / RATE, *onsets(samples)]


@pytest.mark.parametrize(
    ("span", "expected"), [(Span(8000, 8300), [4.3, 2]), (Span(1000, 1300), [3.3, 1]), (Span(11_000, 20_000), [3])]
)
def test_a_clip_holds_its_span_and_margins(database, span, expected):
    assert heard(clip_recording(database, 1, span, 2000)) == pytest.approx(expected, abs=0.01)


def test_refusals(database, tmp_path):
    with pytest.raises(StorageError, match="recording 2"):
        clip_recording(database, 2, Span(0, 1000))
    with pytest.raises(OptionError, match="ends at 00:00:12"):
        clip_recording(database, 1, Span(12_000, 13_000))
    with pytest.raises(OptionError, match="end after"):
        clip_recording(database, 1, Span(2000, 1000))
    (tmp_path / "show.wav").write_bytes(b"other")
    with pytest.raises(MediaError, match=r"show\.wav: has changed"):
        clip_recording(database, 1, Span(0, 1000))


def test_the_command_replaces_no_file(database, efir, tmp_path):
    name = efir("clip", "1", "00:00:08.000", "8.3", "--margin", "1").stdout.strip()
    assert heard((tmp_path / name).read_bytes()) == pytest.approx([2.3, 1], abs=0.01)
    before = (tmp_path / "show.wav").read_bytes()
    assert efir("clip", "1", "8", "-o", "show.wav").returncode == 1
    assert (tmp_path / "show.wav").read_bytes() == before

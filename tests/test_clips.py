import io
import wave
from dataclasses import replace

import av
import numpy as np
import pytest
from factories import transcript
from media_files import RATE, Track, bursts, join, onsets, read, write

from efir.errors import MediaError, OptionError, StorageError
from efir.kb import Archive
from efir.pipeline import clips
from efir.pipeline.clips import clip_recording
from efir.pipeline.media import seeking
from efir.pipeline.playback import playback_of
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


@pytest.fixture
def archive(monkeypatch):
    monkeypatch.setattr(clips, "NEAR_START_MS", 4000)
    with Archive() as archive:
        yield archive


def stored(archive, path):
    whole = read(path)
    archive.store(path, replace(transcript("так"), duration_ms=len(whole.samples) // 16, missed=whole.missed))
    return whole


def late_clip(archive, whole):
    """Its length and its burst, and what they should be."""
    found = heard(clip_recording(archive.database, 1, Span(6000, 60_000), store=archive.media))
    return found, pytest.approx([whole.seconds - 6, whole.onsets[-1] - 6], abs=0.002)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.wav", "pcm_s16le"),
        ("a.mp3", "libmp3lame"),
        ("a.flac", "flac"),
        ("a.mkv", "ac3"),
        ("a.mp4", "mp2"),
        ("a.ts", "mp2"),
    ],
)
def test_a_late_clip_is_sought(archive, tmp_path, monkeypatch, name, codec):
    has_picture = name in ("a.mkv", "a.mp4", "a.ts")  # and the sound starts after it, by less than is ever filled
    track = Track(bursts(8, 1, 7), codec, 44_100, start=0.03 * has_picture)
    whole = stored(archive, write(tmp_path / name, track, video=8 * has_picture))
    monkeypatch.delattr(clips, "MediaReader")
    found, expected = late_clip(archive, whole)
    assert found == expected


@pytest.mark.parametrize("fault", ["join", "drift", "change of rate"])
def test_where_a_seek_would_miss_the_playback_copy_serves(archive, tmp_path, monkeypatch, fault):
    if fault == "drift":
        path = write(tmp_path / "a.mkv", Track(bursts(8, 7), "mp2", retime=lambda t: t * 1.004))
    else:
        suffix, rates = (".ts", (48_000, 48_000)) if fault == "join" else (".mp2", (32_000, 48_000))
        parts = [write(tmp_path / f"{n}{suffix}", Track(bursts(4, 3), "mp2", rate)) for n, rate in enumerate(rates)]
        path = join(tmp_path / f"a{suffix}", *parts)
    whole = stored(archive, path)
    found, expected = late_clip(archive, whole)
    assert found == expected
    playback_of(archive, 1)
    monkeypatch.delattr(clips, "MediaReader")
    assert late_clip(archive, whole)[0] == expected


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


def test_a_clip_of_a_long_mp3_decodes_little_else(archive, tmp_path, monkeypatch):
    with av.open(part := io.BytesIO(), "w", "mp3", {"write_xing": "0", "id3v2_version": "0"}) as container:
        stream = container.add_stream("libmp3lame", 16_000, layout="mono", bit_rate=8000)
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 160_000), np.float32), "flt", "mono")
        frame.sample_rate = 16_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    duration_ms = (path := tmp_path / "long.mp3").write_bytes(
        part.getvalue() * 1500
    )  # a byte a millisecond: four hours
    archive.store(path, replace(transcript("так"), duration_ms=duration_ms))
    decode, decoded = seeking.frames, []
    monkeypatch.setattr(seeking, "frames", lambda *arguments: decoded.append(1) or decode(*arguments))
    monkeypatch.delattr(clips, "_from_start")
    assert heard(clip_recording(archive.database, 1, Span(1_800_000, 1_801_000))) == [1]
    assert len(decoded) < 1000

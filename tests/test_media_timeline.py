import random
import tracemalloc
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from media_files import Track, bursts, detector, halve, join, overwrite, patch, read, tone, write
from pytest import approx

from efir.errors import MediaError
from efir.pipeline.media import MediaReader

VBR = {"flags": "+qscale", "global_quality": "236"}


def near(expected, seconds=0.035):
    return approx(expected, abs=seconds)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_u8", 8000),
        ("a.wav", "pcm_s24le", 96000),
        ("a.wav", "pcm_s64le", 11025),
        ("a.wav", "pcm_f64le", 16000),
        ("a.wav", "pcm_f32le", 16000),
        ("a.wav", "mp2", 48000),
        ("a.mp2", "mp2", 48000),
        ("a.mp3", "libmp3lame", 8000),
        ("a.aac", "aac", 48000),
        ("a.m4a", "aac", 8000),
        ("a.opus", "libopus", 48000),
        ("a.flac", "flac", 44100),
        ("a.mkv", "aac", 8000),
        ("a.webm", "libopus", 48000),
        ("a.ts", "ac3", 48000),
        ("a.mpg", "mp2", 48000),
    ],
)
def test_formats_keep_time(tmp_path, name, codec, rate):
    path = write(tmp_path / name, Track(bursts(6, 1, 5), codec, rate))
    if name == "a.mp3":  # LAME's delay is 576 samples, and FFmpeg declares 47 at this rate
        patch(path, b"Info", 137, b"\x24\x03")
    result = read(path)
    assert result.onsets == near([1, 5], 0.025)
    assert result.seconds == near(6, 0.15)
    assert result.declared_ms == approx(6000, rel=0.2)
    assert all(16_000 <= len(block) <= 160_000 for block in result.blocks)
    assert result.missed == ()


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "libopus"), ("a.mp4", "aac"), ("a.ts", "mp2")])
@pytest.mark.parametrize("delay", [3, 9])
def test_audio_that_starts_after_the_video(tmp_path, name, codec, delay):
    result = read(write(tmp_path / name, Track(bursts(2, 1), codec, start=delay), video=delay + 4))
    assert result.onsets == near([delay + 1])
    assert result.missed == ()


@pytest.mark.parametrize("name", ["a.ts", "a.mkv"])
def test_gaps_are_filled_and_reported(tmp_path, name):
    track = Track(bursts(31, 1, 6, 30), "mp2", retime=lambda t: None if 2 <= t < 5 or 8 <= t < 28 else t)
    result = read(write(tmp_path / name, track, video=31))
    assert result.onsets == near([1, 6, 30])
    assert result.spans == [("gap", near(2), near(5)), ("gap", near(8), near(28))]


def test_jitter_is_not_a_gap(tmp_path):
    rng = random.Random(0)
    track = Track(bursts(20, 1, 19), "flac", retime=lambda t: t and t + rng.uniform(-0.045, 0.045))
    result = read(write(tmp_path / "a.mkv", track))
    assert result.onsets == near([1, 19], 0.002)
    assert result.missed == ()


@pytest.mark.parametrize("pace", [0.99, 1.01])
def test_a_drifting_clock_is_followed(tmp_path, pace):
    result = read(write(tmp_path / "a.mkv", Track(bursts(20, 19), "mp2", retime=lambda t: t * pace)))
    assert result.onsets == near([19 * pace], 0.05)
    assert result.missed == ()


def test_one_wrong_timestamp_moves_nothing(tmp_path):
    path = write(tmp_path / "a.ts", Track(bursts(6, 1, 5), "mp2"))
    data = bytearray(path.read_bytes())
    data[data.index(b"\0\0\1\xc0", len(data) // 2) + 10] += 2  # 93 s ahead
    path.write_bytes(data)
    result = read(path)
    assert result.onsets == near([1, 5])
    assert result.missed == ()


@pytest.mark.parametrize(("first", "second"), [(0, 0), (5000, 10), (10, 3 * 3600)])
def test_joined_transport_streams(tmp_path, first, second):
    parts = [
        write(tmp_path / f"{n}.ts", Track(bursts(4, 1), "mp2"), video=4, clock=clock)
        for n, clock in enumerate((first, second))
    ]
    result = read(join(tmp_path / "a.ts", *parts))
    assert result.onsets == near([1, 5])
    assert result.spans == [("gap", near(4), near(4))]
    assert "join" in result.missed[0].detail


def test_a_long_gap_is_real_where_the_clock_cannot_restart(tmp_path):
    result = read(write(tmp_path / "a.mkv", Track(bursts(4, 3), "mp2", retime=lambda t: t + 601 * (t > 2))))
    assert result.onsets == near([604])


@pytest.mark.parametrize("before_wrap", [3, 70])
def test_the_33_bit_clock_wraps(tmp_path, before_wrap):
    track = Track(bursts(before_wrap + 3, 1, before_wrap + 2), "mp2", 16000, bit_rate=32000)
    result = read(write(tmp_path / "a.ts", track, clock=2**33 / 90_000 - before_wrap))
    assert result.onsets == near([1, before_wrap + 2])
    assert result.missed == ()


@pytest.mark.parametrize(
    ("codec", "options", "video"),
    [
        ("mp2", {"mpegts_start_pid": "512"}, 4),
        ("ac3", {"mpegts_start_pid": "512", "mpegts_pmt_start_pid": "99", "mpegts_service_id": "7"}, 4),
        ("ac3", {}, 4),
        ("aac", {}, 4),
        ("mp2", {}, 0),
    ],
)
def test_audio_that_moves_to_another_pid_or_codec(tmp_path, codec, options, video):
    usual = write(tmp_path / "1.ts", Track(bursts(4, 1), "mp2"), video=4)
    other = write(tmp_path / "2.ts", Track(bursts(4, 2), codec), video=video, options=options)
    result = read(join(tmp_path / "a.ts", usual, other, usual, other))
    assert result.onsets == near([1, 6, 9, 14], 0.1)
    assert [kind for kind, *_ in result.spans] == ["gap"] * 3


def test_only_the_other_pid_survives_a_join(tmp_path):
    first = write(tmp_path / "1.ts", Track(bursts(4, 3), "mp2"), Track(bursts(4, 1), "mp2"), video=4)
    second = write(tmp_path / "2.ts", Track(bursts(4, 2), "mp2"), video=4)
    result = read(join(tmp_path / "a.ts", first, second), track=2)
    assert result.onsets == near([1, 6])
    assert "PID 257" in result.missed[-1].detail


def test_a_gap_is_not_filled_from_another_language(tmp_path):
    ours = Track(bursts(8, 1), "mp2", retime=lambda t: None if 2 < t < 6 else t)
    assert read(write(tmp_path / "a.ts", ours, Track(bursts(8, 4), "mp2")), track=1).onsets == near([1])


@pytest.mark.parametrize(("suffix", "codec"), [("mp3", "libmp3lame"), ("aac", "aac")])
def test_the_rate_changes_in_mid_stream(tmp_path, suffix, codec):
    first = write(tmp_path / f"1.{suffix}", Track(bursts(3, 1), codec, 44100))
    second = write(tmp_path / f"2.{suffix}", Track([bursts(5, 1, 4)] * 2, codec, 48000))
    tag = tmp_path / "tag"
    tag.write_bytes(b"ID3\4\0\0\0\4\0\0" + np.random.default_rng(0).bytes(4 << 14))  # as big as cover art
    result = read(join(tmp_path / f"a.{suffix}", first, tag, second))
    assert result.onsets == near([1, 4, 7], 0.09)  # the second file's priming is not declared
    assert result.missed == ()


def test_stereo_turns_into_surround(tmp_path):
    first = write(tmp_path / "1.ts", Track([bursts(3.968, 1)] * 2, "ac3"))  # the encoder adds a frame of 32 ms
    second = write(tmp_path / "2.ts", Track([bursts(4, 2)] * 6, "ac3", layout="5.1(side)"))
    assert read(join(tmp_path / "a.ts", first, second)).onsets == near([1, 6])


@pytest.mark.parametrize("zeros", [False, True])
@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp3", "libmp3lame"),
        ("a.mp2", "mp2"),
        ("a.ac3", "ac3"),
        ("a.aac", "aac"),
        ("a.flac", "flac"),
        ("a.m4a", "aac"),
        ("a.ts", "mp2"),
        ("a.mkv", "mp2"),
        ("a.opus", "libopus"),
    ],
)
def test_audio_after_damage_keeps_its_time(tmp_path, name, codec, zeros):
    options = {"cluster_time_limit": "500"} if name == "a.mkv" else {}
    path = write(tmp_path / name, Track(bursts(8, 1, 7), codec), options=options)
    result = read(overwrite(path, 0.4, 0.5, zeros=zeros))
    assert result.onsets == near([1, 7], 0.06)
    [(kind, start, end)] = result.spans
    assert kind == "damaged" or name in ("a.mkv", "a.opus")  # these demuxers skip damage without a sign
    assert 2 < start < 3.5 and 3.8 < end < 5.1


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp3", "libmp3lame", {}),
        ("a.wav", "pcm_s16le", {}),
        ("a.wav", "pcm_s24le", {"rf64": "always"}),
        ("a.flac", "flac", {}),
        ("a.mkv", "mp2", {}),
        ("a.mxf", "pcm_s16le", {}),
        ("a.mov", "pcm_s16le", {"moov_size": "4000"}),
    ],
)
def test_half_a_file_gives_what_there_is(tmp_path, name, codec, options):
    path = write(tmp_path / name, Track(bursts(8, 1, 7), codec), video=8 * (name == "a.mxf"), options=options)
    assert read(path).missed == ()
    result = read(halve(path))
    assert result.onsets == near([1])
    assert result.seconds == near(4, 0.3)
    assert result.spans == [("truncated", near(result.seconds), near(8, 0.06))]


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "pcm_s16le"), ("a.wmv", "wmav2"), ("a.flv", "aac")])
def test_half_an_old_video_is_reported(tmp_path, name, codec):
    path = write(tmp_path / name, Track(bursts(8, 1, 7), codec, bit_rate=64_000), video=8 * (name != "a.flv"))
    assert read(path).missed == ()
    result = read(halve(path))
    assert result.onsets == near([1], 0.06)
    assert result.spans[-1] == ("truncated", near(4, 0.3), near(8, 0.06))


@pytest.mark.parametrize(("format", "codec"), [("avi", "pcm_s16le"), ("asf", "wmav2"), ("flv", "aac")])
def test_an_old_video_written_to_a_pipe_raises_no_alarm(tmp_path, format, codec):
    written = []
    pipe = SimpleNamespace(open=lambda _: nullcontext(SimpleNamespace(write=written.append)))
    write(pipe, Track(bursts(2, 1), codec, bit_rate=64_000), format=format)
    (path := tmp_path / "a").write_bytes(b"".join(written))
    result = read(path)
    assert (result.onsets, result.missed) == (near([1], 0.06), ())


@pytest.mark.parametrize("rates", [(16_000, 48_000), (48_000, 44_100)])
def test_joined_flac_files_are_each_read_by_their_own_header(tmp_path, rates):
    first = write(tmp_path / "1.flac", Track(bursts(3, 1, 2.5), "flac", rates[0]))
    second = write(tmp_path / "2.flac", Track([bursts(3, 0.2, 2)] * 2, "flac", rates[1]))
    (tag := tmp_path / "tag").write_bytes(b"ID3\4\0\0\0\0\0\x10" + bytes(16))
    result = read(join(tmp_path / "a.flac", tag, first, second))
    assert result.onsets == near([1, 2.5, 3.2, 5])
    assert result.spans == [("gap", near(3), near(3))]


def test_half_an_m4a_has_no_index(tmp_path):
    with pytest.raises(MediaError, match=r"index .* cut short"):
        read(halve(write(tmp_path / "a.m4a", Track(bursts(2), "aac"))))


@pytest.mark.parametrize(("name", "codec", "options"), [("a.mp3", "libmp3lame", VBR), ("a.aac", "aac", {})])
def test_an_estimated_length_raises_no_alarm(tmp_path, name, codec, options):
    samples = np.r_[np.zeros(48_000), np.random.default_rng(0).normal(0, 0.1, 48_000)]
    headless = {"write_xing": "0"} if name == "a.mp3" else {}
    result = read(write(tmp_path / name, Track(samples, codec, options=options), options=headless))
    assert result.declared_ms > 7000
    assert result.missed == ()


def test_a_wav_written_to_a_pipe_raises_no_alarm(tmp_path):
    path = write(tmp_path / "a.wav", Track(bursts(2, 1)))
    head, _, rest = path.read_bytes().partition(b"data")
    path.write_bytes(head + b"data\xff\xff\xff\xff" + rest[4:])
    assert read(path).missed == ()


def test_a_plain_wav_over_4_gib(tmp_path):
    path = write(tmp_path / "a.wav", Track(bursts(1)))
    with path.open("r+b") as file:
        file.truncate(path.stat().st_size + 2**32)  # sparse
    with MediaReader(path, detector()) as reader:
        assert len(next(reader.blocks())) > 16_000
        assert reader.declared_ms == approx(1000 + 2**32 / 96, abs=1)


def test_a_wav_followed_by_unused_space(tmp_path):
    path = write(tmp_path / "a.wav", Track(bursts(2, 1)))
    with path.open("r+b") as file:
        file.truncate(2**20)
    assert read(path).seconds == 2


def test_memory_does_not_grow_with_length(tmp_path):
    path = write(tmp_path / "a.mkv", Track(tone(4), "mp2", retime=lambda t: t + 3600 * (t > 2)))
    with MediaReader(path, detector()) as reader:
        tracemalloc.start()
        total = sum(len(block) for block in reader.blocks())
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert total / 16_000 == near(3604)
    assert peak < 5e6

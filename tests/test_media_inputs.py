import os
import random
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from media_files import Track, bursts, overwrite, read, write

from efir.errors import MediaError
from efir.pipeline.media.facts import air_time


def picture():
    codec = av.CodecContext.create("png", "w")
    codec.width, codec.height, codec.pix_fmt = 8, 8, "rgb24"
    return bytes(codec.encode(av.VideoFrame.from_ndarray(np.zeros((8, 8, 3), np.uint8), "rgb24"))[0])


@pytest.mark.parametrize(
    "name",
    ["Новини 24.02 (м'який).wav", "и\u0306.wav", "12:30.wav", "take%d.png", "concat:a|b", "pipe:0", "-", "a.mp3"],
)
def test_any_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path = write(Path("plain.wav"), Track(bursts(2, 1))).rename(name)
    before = path.read_bytes(), path.stat().st_mtime_ns
    result = read(path)
    assert (result.media.name, result.onsets) == (name, pytest.approx([1], abs=0.01))
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before


def test_tags_in_cp1251(tmp_path):
    path = write(tmp_path / "a.wav", Track(bursts(1)), tags={"title": "xxxxxx"})
    path.write_bytes(path.read_bytes().replace(b"xxxxxx", "Новини".encode("cp1251")))
    assert read(path).seconds == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wav", b"", "empty"),
        ("a.txt", "Добрий вечір.\n".encode() * 500, "not an audio or video file"),
        ("a.mp3", b"Good evening.\n" * 500, "not an audio or video file"),
        ("a.pdf", b"%PDF-1.4\n" + bytes(range(256)) * 20, "not an audio or video file"),
        ("a.png", picture(), "not an audio or video file"),
        ("a.m3u8", b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n#EXT-X-ENDLIST\n", "playlist"),
        ("a.mp4", b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n#EXT-X-ENDLIST\n", "playlist"),
        ("a.wav", b"ffconcat version 1.0\nfile real.ts\n", "playlist"),
        (
            "a.mpd",
            b'<MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"><BaseURL>real.ts</BaseURL></MPD>',
            "playlist",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_media_is_refused(tmp_path, monkeypatch, capfd, name, content, cause):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "real.ts", Track(bursts(1), "mp2"))
    (tmp_path / name).write_bytes(content)
    with pytest.raises(MediaError, match=cause):
        read(tmp_path / name)
    assert capfd.readouterr().err == ""


def test_other_causes(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "loop").symlink_to("loop")
    causes = {
        tmp_path / "missing.wav": "^no such file$",
        tmp_path: "folder",
        tmp_path / "fifo": "not a regular file",
        tmp_path / "loop": "cannot be read",
        write(tmp_path / "mute.mp4", video=1): "^no audio track$",
        write(tmp_path / "header.wav", Track(bursts(0))): "no audio could be decoded",
    }
    for path, cause in causes.items():
        with pytest.raises(MediaError, match=cause):
            read(path)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.mxf", "pcm_s16le"), ("a.mp4", "aac"), ("a.mkv", "ac3"), ("a.ts", "mp2")],
)
def test_random_damage_gives_audio_or_a_media_error_quietly(tmp_path, capfd, name, codec):
    count = 1 if name == "a.wav" else 2
    path = write(tmp_path / name, *[Track(bursts(1), codec)] * count, video=count - 1)
    whole, rng = path.read_bytes(), random.Random(0)
    for _ in range(10):
        path.write_bytes(whole)
        start = rng.random() ** 3
        with suppress(MediaError):
            assert read(overwrite(path, start, start + 0.005)).seconds < 5
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "fps", "timecode"),
    [("a.mxf", 25, "10:00:00:00"), ("a.mov", 25, "23:59:58:24"), ("a.mov", Fraction(30000, 1001), "01:00:00;02")],
)
def test_timecode_frame_rate_and_creation_time(tmp_path, name, fps, timecode):
    tags = {"timecode": timecode, "creation_time": "2022-02-24T03:30:00Z"}
    result = read(write(tmp_path / name, Track(bursts(2, 1)), video=2, fps=fps, tags=tags))
    assert (result.media.start_timecode, result.media.frame_rate) == (timecode, str(fps))
    assert result.media.air_time == "2022-02-24T03:30:00+00:00"
    assert result.onsets == pytest.approx([1], abs=0.01)


def test_bwf(tmp_path):
    tags = {
        "time_reference": str(44100 * 36000 + 22050),
        "origination_date": "2022:02:24",
        "origination_time": "05-30-00",
    }
    media = read(write(tmp_path / "a.wav", Track(bursts(1), rate=44100), tags=tags, options={"write_bext": "1"})).media
    assert (media.start_timecode, media.frame_rate, media.air_time) == ("10:00:00.500", None, "2022-02-24T05:30:00")


def test_cover_art_has_no_frame_rate(tmp_path):
    def sized(data):
        return bytes(len(data) >> shift & 0x7F for shift in (21, 14, 7, 0))

    path = write(tmp_path / "a.mp3", Track(bursts(2, 1), "libmp3lame"), options={"id3v2_version": "0"})
    body = b"\0image/png\0\3\0" + picture()
    frame = b"APIC" + sized(body) + b"\0\0" + body
    path.write_bytes(b"ID3\4\0\0" + sized(frame) + frame + path.read_bytes())
    result = read(path)
    assert (result.media.frame_rate, result.onsets) == (None, pytest.approx([1], abs=0.01))


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"date": "2022/02/24", "creation_time": "05.30.00"}, "2022-02-24T05:30:00"),
        ({"date": "24.02.2022", "creation_time": "5:30:00"}, "2022-02-24T05:30:00"),
        ({"date": "20220224", "creation_time": "99:99:99"}, "2022-02-24"),
        ({"DATE": "1970-05-09"}, "1970-05-09"),
        ({"date": "1991-08-24", "creation_time": "2020-01-02T03:04:05.000000Z"}, "1991-08-24"),
        ({"com.apple.quicktime.creationdate": "2022-02-24T05:30:00+0200"}, "2022-02-24T05:30:00+02:00"),
        ({"date": "2022"}, None),
        ({"date": "2022", "creation_time": "05:12:00"}, None),
        ({"date": "0000-00-00", "creation_time": "00:00:00"}, None),
        ({"creation_time": "1904-01-01T00:00:00.000000Z"}, None),
        ({"creation_time": "1970-01-01T00:00:00.000000Z"}, None),
    ],
)
def test_air_time(tags, expected):
    assert air_time(tags) == expected

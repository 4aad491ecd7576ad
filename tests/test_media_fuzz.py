"""Whatever has happened to a file or a stream, there is a result or a refusal."""

import errno
import gc
import io
import json
import os
import random
import resource
import signal
import struct
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
import numpy as np
import pytest
from media_files import RATE, Track, bursts, join, mutated, onsets, overwrite, patch, read, write
from pytest import approx

from efir.errors import MediaError
from efir.pipeline.live import stream as live
from efir.pipeline.media import MediaReader
from efir.pipeline.media.seeking import sought
from efir.settings import Settings
from efir.transcript import Span

SEEDS = {
    "a.wav": "pcm_f32le",
    "a.mp3": "libmp3lame",
    "a.aac": "aac",
    "a.m4a": "aac",
    "a.webm": "libopus",
    "a.opus": "libopus",
    "a.flac": "flac",
    "a.wma": "wmav2",
    "a.flv": "aac",
    "b.mp4": "mp2",  # these have a picture and two tracks
    "b.mkv": "ac3",
    "b.ts": "mp2",
    "b.mxf": "pcm_s16le",
    "b.avi": "mp2",
}
CASES = int(os.environ.get("FUZZ_CASES", "12"))  # of each seed
LONGEST_S = 2 * 3600


def everywhere(samples):
    return np.ones(len(samples) // 512, np.float32)


def checked(blocks):
    count = 0
    for block in blocks:
        assert np.abs(block).max() <= 1  # NaN fails this too
        assert (count := count + len(block)) < LONGEST_S * RATE


def use(path):
    """As a transcription, a clip and a live run do. Whether it gave audio."""
    with suppress(MediaError), path.open("rb") as file:
        os.dup2(file.fileno(), 0)
        checked(live.LiveStream(None, Settings()).blocks(everywhere))
    with suppress(MediaError):
        with MediaReader(path, everywhere) as reader:
            checked(reader.blocks())
        assert all(0 <= miss.start_ms <= miss.end_ms < 2**31 for miss in reader.missed)
        assert (reader.declared_ms or 0) < 2**31
        clip = sought(path, reader.media, Span(200, 700), everywhere, reader.duration_ms)
        assert clip is None or len(clip) <= RATE // 2
        return True
    return False


def fuzz(folder):
    """In a process of its own, which a crash, a loop or a glut of memory ends."""
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    results = []
    for name in SEEDS:
        whole, rng = (folder / name).read_bytes(), random.Random(name)
        for number in range(CASES):
            (path := folder / f"{number}-{name}").write_bytes(mutated(whole, rng))
            signal.setitimer(signal.ITIMER_PROF, 30)
            results.append(use(path))
            path.unlink()  # so only the culprit is left
    print(json.dumps(results))


def test_mutated_media(tmp_path):
    for name, codec in SEEDS.items():
        pictured = name.startswith("b")
        track = Track(bursts(1, 0.2), codec, RATE if name in ("a.wav", "a.flac") else 48_000, bit_rate=64_000)
        write(tmp_path / name, *[track] * (1 + pictured), video=pictured)
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run([sys.executable, __file__, tmp_path], capture_output=True, text=True, env=env, check=False)
    assert (run.returncode, run.stderr) == (0, ""), list(tmp_path.glob("*-*"))
    assert 0.5 < np.mean(json.loads(run.stdout)) < 1


@pytest.mark.parametrize("rate", [1, 100, 2**31 - 1])
def test_an_absurd_rate_is_refused(tmp_path, rate):
    path = patch(write(tmp_path / "a.wav", Track(bursts(1))), b"fmt ", 8, struct.pack("<I", rate))
    with pytest.raises(MediaError, match=f"header is damaged: a sample rate of {rate} Hz"):
        read(path)


def test_samples_that_are_not_numbers(tmp_path):
    path = write(tmp_path / "a.wav", Track(bursts(2, 1), "pcm_f32le"))
    patch(path, b"data", 4004, struct.pack("<3f", np.nan, np.inf, 3e38))
    assert read(path).onsets[-1] == approx(1, abs=0.01)


@pytest.mark.parametrize("pace", [0, 0.2, 1000, 100_000])
def test_a_clock_in_the_wrong_unit_is_ignored(tmp_path, pace):
    result = read(write(tmp_path / "a.mkv", Track(bursts(4, 1, 3), "mp2", retime=lambda t: max(t, 0) * pace)))
    assert (result.seconds, result.onsets) == (approx(4, abs=0.05), approx([1, 3], abs=0.05))
    assert [miss.detail for miss in result.missed] == ["the timestamps are wrong, so the samples were counted instead"]


def test_pauses_in_which_few_frames_are_sent_keep_their_length(tmp_path):
    track = Track(bursts(30, 29), "mp2", retime=lambda t: None if 1 < t < 28 and round(t / 0.024) % 20 else t)
    assert read(write(tmp_path / "a.mkv", track)).onsets == approx([29], abs=0.05)


def test_a_small_file_cannot_hold_hours_of_silence(tmp_path):
    result = read(write(tmp_path / "a.mkv", Track(bursts(4, 1, 3), "mp2", retime=lambda t: t + 36_000 * (t > 2))))
    assert result.onsets == approx([1, 3], abs=0.05)
    assert result.spans == [("gap", approx(2, abs=0.05), approx(2, abs=0.05))]


def test_nor_can_many_gaps_add_up_to_them(tmp_path):
    path = write(tmp_path / "a.ts", Track(bursts(10), "mp2", retime=lambda t: t + 590 * (max(t, 0) // 0.5)))
    with MediaReader(path, everywhere) as reader:
        assert 3000 < sum(map(len, reader.blocks())) / RATE < 4300


def test_gaps_leave_no_resamplers_behind(tmp_path):
    def graphs():
        return sum(type(one) is av.filter.Graph for one in gc.get_objects())

    path = write(tmp_path / "a.mkv", Track(bursts(10, 9.6), "mp2", retime=lambda t: t + 0.2 * (max(t, 0) // 0.5)))
    gc.disable()
    try:
        before, result = graphs(), read(path)
        assert graphs() <= before + 1
    finally:
        gc.enable()
    assert result.onsets == approx([13.4], abs=0.003)


def test_a_wrong_timestamp_next_to_lost_packets(tmp_path):
    track = Track(bursts(6, 1, 5), "mp2", retime=lambda t: None if 2.1 < t < 2.4 else t)
    path = write(tmp_path / "a.ts", track, options={"pes_payload_size": "0"})
    data = bytearray(path.read_bytes())
    starts = [at for at in range(len(data)) if data.startswith(b"\0\0\1\xc0", at)]
    data[starts[round(2.1 / 0.024) - 1] + 10] += 2  # 93 s ahead
    data[starts[round(2.1 / 0.024)] + 10] += 2
    path.write_bytes(data)
    assert read(path).onsets == approx([1, 5], abs=0.05)


def test_a_chained_ogg_is_followed_from_format_to_format(tmp_path):
    tracks = Track(bursts(2, 1), "libopus"), Track([bursts(2, 1)] * 2, "libopus"), Track(bursts(2, 1), "flac", RATE)
    links = [write(tmp_path / f"{number}.ogg", track) for number, track in enumerate(tracks)]
    result = read(join(tmp_path / "a.ogg", *links, links[0]))
    assert result.onsets == approx([1, 3, 5, 7], abs=0.03)
    assert [kind for kind, *_ in result.spans] == ["gap"] * 3


def test_audio_that_goes_with_the_first_pages_of_an_ogg_is_reported(tmp_path):
    result = read(overwrite(write(tmp_path / "a.opus", Track(bursts(3), "libopus")), 0.02, 0.9))
    assert result.spans == [("truncated", approx(0, abs=0.05), approx(3, abs=0.05))]


def test_absurd_tags_are_dropped(tmp_path):
    tags = {"time_reference": "9" * 5000, "timecode": "99:99:99:99"}
    assert read(write(tmp_path / "a.mkv", Track(bursts(1)), tags=tags)).media.start_timecode is None


def test_an_absurd_length_is_not_believed(tmp_path):
    result = read(patch(write(tmp_path / "a.flac", Track(bursts(1), "flac", RATE)), b"fLaC", 17, b"\xff" * 5))
    assert (result.seconds, result.declared_ms, result.missed) == (1, None, ())


def test_a_track_that_cannot_be_converted_does_not_cost_the_others(tmp_path):
    tracks = Track(bursts(1), rate=RATE), Track(bursts(2, 1), rate=RATE)
    path = patch(write(tmp_path / "a.mkv", *tracks), b"\x9f\x81", 0, bytes([80]))  # channels
    assert read(path, track=2).onsets == approx([1], abs=0.01)


@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.EIO, "I/O error"), MediaError)]
)
def test_a_read_that_is_cut_off_does_not_pass_for_the_end(tmp_path, capfd, fault, raised):
    path = write(tmp_path / "a.mp2", Track(bursts(30), "mp2"))

    class File(io.BytesIO):
        def read(self, size):
            if 0.7 < self.tell() / path.stat().st_size < 0.9:
                raise fault
            return super().read(size)

    class Failing(type(path)):
        def open(self, *_):
            return File(path.read_bytes())

    blocks = []
    with pytest.raises(raised), MediaReader(Failing(path), everywhere) as reader:
        blocks.extend(reader.blocks())
    assert {len(block) for block in blocks} == {len(blocks[0])}  # no short last block
    assert capfd.readouterr().err == ""


@contextmanager
def served(folder, *, endless=False, statuses=()):
    """A URL for the folder on this machine, and the names that were asked for.

    With `statuses`, it gives each in turn and then 404, and no lengths, as a radio does.
    """
    asked, upcoming = [], iter(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path[1:])
            content = (folder / name).read_bytes()
            if (status := next(upcoming, 404 if statuses else 200)) != 200:
                self.send_error(status)
                return
            self.send_response(200)
            if not endless and not statuses:
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(content)
                while endless:
                    self.wfile.write(b"\x47\x1f\xff\x10" + bytes(184))  # stuffing

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


def listened(url):
    return np.concatenate(list(live.LiveStream(url, Settings()).blocks(everywhere)))


def test_a_radio_stream_changes_its_rate(tmp_path):
    parts = [write(tmp_path / f"{rate}.aac", Track(bursts(3, 1), "aac", rate)) for rate in (48_000, 24_000)]
    join(tmp_path / "a.aac", *parts, *parts)
    with served(tmp_path) as (url, _):
        assert onsets(listened(f"{url}/a.aac")) == approx([1, 4, 7, 10], abs=0.25)  # each part brings its priming


def test_a_radio_is_followed_through_a_restart_and_its_loss_is_an_error(tmp_path, monkeypatch):
    write(tmp_path / "a.aac", Track(bursts(3, 1), "aac"))
    monkeypatch.setattr(live, "SILENT_S", 2)
    blocks = []
    with served(tmp_path, statuses=[200, 503, 200]) as (url, _), pytest.raises(MediaError, match="broke off"):
        for block in live.LiveStream(f"{url}/a.aac", Settings()).blocks(everywhere):
            blocks.append(block)
    assert onsets(np.concatenate(blocks)) == approx([1, 4], abs=0.25)


def test_a_stream_of_nothing_but_stuffing_ends(tmp_path, monkeypatch):
    write(tmp_path / "a.ts", Track(bursts(3), "mp2"))
    with served(tmp_path, endless=True) as (url, _):
        monkeypatch.setattr(live, "STALLED_S", 1)
        with pytest.raises(MediaError, match="no media came for 1 s"):
            listened(f"{url}/a.ts")


def test_only_one_variant_of_a_playlist_is_fetched(tmp_path):
    for number in range(8):
        write(tmp_path / f"{number}.ts", Track(bursts(1), "mp2"), clock=1 + number * 1.008)
    segments = {name: "".join(f"#EXTINF:1,\n{name}{number}.ts\n" for number in range(8)) for name in "ab"}
    for name, lines in segments.items():
        (tmp_path / f"{name}.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{lines}#EXT-X-ENDLIST\n")
        for number in range(8):
            (tmp_path / f"{name}{number}.ts").symlink_to(f"{number}.ts")
    variants = "".join(f"#EXT-X-STREAM-INF:BANDWIDTH=1000\n{name}.m3u8\n" for name in segments)
    (tmp_path / "all.m3u8").write_text(f"#EXTM3U\n{variants}")
    with served(tmp_path) as (url, asked):
        assert len(listened(f"{url}/all.m3u8")) / RATE == approx(8, abs=0.2)
    assert "a7.ts" in asked and "b7.ts" not in asked


def test_a_stream_with_nothing_to_decode_is_refused(tmp_path):
    write(tmp_path / "a.wav", Track(bursts(0)))
    with served(tmp_path) as (url, _), pytest.raises(MediaError, match="no audio in the stream"):
        listened(f"{url}/a.wav")


if __name__ == "__main__":
    fuzz(Path(sys.argv[1]))

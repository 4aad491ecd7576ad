from dataclasses import replace

import numpy as np
import pytest
from clients import HEARD, draft, refusal
from media_files import Track, bursts, read, write

from efir.transcript import Media

BEEPS = bursts(20, 1, 8, 18)


def stored(api, path, **media):
    """As `efir transcribe` leaves it: with no playback copy."""
    api.archive.store(path, replace(HEARD, media=Media(path.name, **media)))
    return path


@pytest.fixture
def tape(api, tmp_path):
    return stored(api, write(tmp_path / "tape.wav", Track(BEEPS)))


@pytest.mark.parametrize(
    ("name", "track", "options", "onsets"),
    [
        ("plain.wav", Track(BEEPS), {}, [1, 8, 18]),
        ("gap.ts", Track(BEEPS, "mp2", retime=lambda time: None if 3 < time < 6 else time), {"clock": 900}, [1, 8, 18]),
        ("late.mkv", Track(BEEPS, start=2), {"video": 23}, [3, 10, 20]),
    ],
)
def test_the_copy_and_its_peaks_are_on_the_transcripts_timeline(api, tmp_path, name, track, options, onsets):
    source = read(stored(api, write(tmp_path / name, track, **options)))
    (copy := tmp_path / "copy.webm").write_bytes(api.get("/recordings/1/audio").content)
    assert source.onsets == pytest.approx(onsets, abs=0.03)
    assert read(copy).onsets == pytest.approx(source.onsets, abs=0.01)
    peaks = np.frombuffer(api.get("/recordings/1/peaks").content, np.uint8)
    assert len(peaks) == pytest.approx(source.seconds * 50, abs=1)
    assert (np.flatnonzero(np.diff((peaks > 60).astype(int)) > 0) + 1) / 50 == pytest.approx(source.onsets, abs=0.021)


def test_ranges_are_the_files_own_bytes(api, tape):
    whole = api.get("/recordings/1/audio")
    size = len(whole.content)
    assert (whole.headers["accept-ranges"], whole.headers["content-type"]) == ("bytes", "audio/webm")
    assert size > 50_000 and "content-encoding" not in whole.headers
    for asked, start, stop in (("0-", 0, size), ("10-99", 10, 100), ("-50", size - 50, size)):
        part = api.get("/recordings/1/audio", headers={"Range": f"bytes={asked}"})
        assert (part.status_code, part.content) == (206, whole.content[start:stop])
        assert part.headers["content-range"] == f"bytes {start}-{stop - 1}/{size}"
        assert "content-encoding" not in part.headers


def test_a_bad_range_is_refused_like_anything_else(api, tape):
    beyond = api.get("/recordings/1/peaks", headers={"Range": "bytes=5000-"})
    assert "range" in refusal(beyond, 416) and beyond.headers["content-range"] == "bytes */1000"
    assert "Range" in refusal(api.get("/recordings/1/audio", headers={"Range": "bytes=9-1"}), 400)


def test_the_copy_outlives_the_media(api, tape):
    copy = api.get("/recordings/1/audio").content
    tape.unlink()
    assert api.get("/recordings/1/audio").content == copy


@pytest.mark.parametrize("kind", ["audio", "peaks", "video"])
def test_media_that_is_gone_or_replaced_is_named_and_not_served(api, tmp_path, kind):
    path = stored(api, write(tmp_path / "tape.mkv", Track(BEEPS[:16_000]), video=1), frame_rate="25")
    path.write_bytes(b"something private")
    assert refusal(api.get(f"/recordings/1/{kind}"), 404) == "tape.mkv: has changed since it was transcribed"
    path.unlink()
    assert "tape.mkv: cannot be read" in refusal(api.get(f"/recordings/1/{kind}"), 404)
    assert draft(api)["turns"]


def test_video_is_the_original_where_a_browser_may_play_it(api, tape, tmp_path):
    path = stored(api, write(tmp_path / "news.mkv", Track(BEEPS[:16_000]), video=1), frame_rate="25")
    assert (draft(api)["video"], draft(api, 2)["video"]) == (False, True)
    assert "has no video" in refusal(api.get("/recordings/1/video"), 404)
    assert api.get("/recordings/2/video", headers={"Range": "bytes=5-"}).content == path.read_bytes()[5:]


def test_removal_deletes_the_copy_and_spares_media_that_was_not_uploaded(api, tape, home):
    api.get("/recordings/1/audio")
    api.delete("/recordings/1")
    assert (list(home.glob("playback/*/*")), tape.exists()) == ([], True)

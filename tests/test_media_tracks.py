import numpy as np
import pytest
from av.stream import Disposition
from media_files import RATE, Track, join, likeness, music, read, silence, speech, timecode_signal, tone, write

from efir.errors import MediaError


@pytest.mark.parametrize("other", [silence, tone, timecode_signal, music])
def test_speech_on_the_second_track(tmp_path, other):
    result = read(write(tmp_path / "a.mxf", Track(other(4)), Track(speech(4)), video=4))
    assert result.media.track == 2
    assert likeness(result.samples, speech(4)) > 0.99
    assert result.spans == [("unused_track", 0, pytest.approx(4, abs=0.01))]
    assert result.missed[0].detail == "no speech was heard on track 1; --track 1 transcribes it"


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.mov"])
def test_speech_that_starts_minutes_in(tmp_path, name):
    late = np.r_[silence(125), speech(4), silence(11)]
    tracks = [Track(samples, "mp2", RATE, bit_rate=32_000) for samples in (tone(140), late)]
    assert read(write(tmp_path / name, *tracks)).media.track == 2


def test_a_spoken_ident_does_not_win(tmp_path):
    tracks = Track(np.r_[speech(2), tone(22)], rate=RATE), Track(speech(24), rate=RATE)
    assert read(write(tmp_path / "a.mkv", *tracks)).media.track == 2


@pytest.mark.parametrize(
    ("first", "second", "chosen"),
    [
        ({}, {}, 1),
        ({}, {"disposition": Disposition.default}, 2),
        ({"tags": {"language": "eng"}, "disposition": Disposition.default}, {"tags": {"language": "ukr"}}, 2),
        ({"tags": {"language": "ukr"}, "disposition": Disposition.visual_impaired}, {}, 2),
        ({"disposition": Disposition.comment | Disposition.default}, {}, 2),
        ({"tags": {"title": "Тифлокоментар"}}, {}, 2),
    ],
)
def test_preference_among_tracks_with_speech(tmp_path, first, second, chosen):
    result = read(write(tmp_path / "a.mkv", Track(speech(3), **first), Track(speech(3), **second)))
    assert result.media.track == chosen
    assert result.missed[0].detail.startswith(f"speech was heard on track {3 - chosen}")


def test_the_track_with_speech_is_followed_after_a_join(tmp_path):
    first = write(tmp_path / "1.ts", Track(speech(3), "mp2"))
    tracks = Track(tone(3), "mp2"), Track(speech(3), "mp2")
    second = write(tmp_path / "2.ts", *tracks, options={"mpegts_start_pid": "512"})
    result = read(join(tmp_path / "a.ts", first, second))
    assert np.std(result.samples[-2 * RATE :]) == pytest.approx(np.std(speech(3)[RATE:]), rel=0.1)
    assert "PID 513, one of 2 new tracks" in result.missed[0].detail


def test_a_track_by_number(tmp_path):
    path = write(tmp_path / "a.mkv", Track(tone(3)), Track(speech(3), tags={"language": "ukr"}), video=3)
    result = read(path, track=1)
    assert likeness(result.samples, tone(3)) > 0.99
    assert result.missed[0].detail == "speech was heard on track 2 (ukr); --track 2 transcribes it"
    for track in (0, 3):
        with pytest.raises(MediaError, match=f"no track {track}: the file has 2 audio tracks"):
            read(path, track=track)


def test_one_mono_track_never_asks_the_detector(tmp_path):
    read(write(tmp_path / "a.wav", Track(speech(3))), detect_speech=lambda samples: pytest.fail("asked"))

import numpy as np
import pytest
from media_files import RATE, Track, likeness, music, read, silence, speech, timecode_signal, tone, write

from efir.errors import MediaError


def mixed(tmp_path, *channels, layout=None, **options):
    return read(write(tmp_path / "a.wav", Track(channels, rate=RATE, layout=layout)), **options).samples


def unasked(samples):
    raise AssertionError("the detector was asked")


def test_ordinary_stereo_is_averaged_without_the_detector(tmp_path):
    left, right = speech(9) + 0.05 * music(9, 1), speech(9) + 0.05 * music(9, 2)
    assert np.abs(mixed(tmp_path, left, right, detect_speech=unasked) - (left + right) / 2).max() < 1e-3


def test_anti_phase(tmp_path):
    assert np.abs(mixed(tmp_path, speech(9), -speech(9), detect_speech=unasked) - speech(9)).max() < 1e-3


def test_anti_phase_for_part_of_a_file(tmp_path):
    voice, polarity = speech(9), np.ones(9 * RATE)
    polarity[2 * RATE : 6 * RATE + 999] = -1
    wrong = np.abs(mixed(tmp_path, voice, voice * polarity) - voice) > 1e-3
    assert wrong.sum() < 0.4 * RATE


@pytest.mark.parametrize("other", [silence, tone, timecode_signal, music])
@pytest.mark.parametrize("side", [1, -1])
def test_speech_on_one_side(tmp_path, other, side):
    assert np.abs(mixed(tmp_path, *[speech(9), other(9)][::side]) - speech(9)).max() < 1e-3


def test_a_speaker_on_each_side(tmp_path):
    hiss = np.random.default_rng(0).normal(0, 1e-3, (2, 12 * RATE)) * (1 + music(12))
    left, right = hiss + np.array([np.r_[speech(6), silence(6)], np.r_[silence(6), speech(6)]])
    mono = mixed(tmp_path, left, right)
    assert likeness(mono[: 6 * RATE], speech(6)) > 0.95
    assert likeness(mono[6 * RATE :], speech(6)) > 0.95


def test_surround_with_dialogue_in_the_centre(tmp_path):
    channels = [music(9, seed) for seed in range(6)]
    channels[2] = speech(9)
    assert likeness(mixed(tmp_path, *channels, layout="5.1"), speech(9)) > 0.99


def test_surround_with_an_empty_centre(tmp_path):
    mono = mixed(tmp_path, speech(9), speech(9), silence(9), tone(9, 50), music(9, 1), music(9, 2), layout="5.1")
    assert likeness(mono, speech(9)) > 0.99


def test_speech_passes_from_the_centre_to_the_sides(tmp_path):
    centre, side = np.r_[speech(6), silence(6)], np.r_[silence(6), speech(6)]
    mono = mixed(tmp_path, side, side, centre, *[silence(12)] * 3, layout="5.1")
    assert likeness(mono[6 * RATE : 8 * RATE], speech(2)) > 0.95


@pytest.mark.parametrize(("count", "index"), [(4, 3), (6, 3), (16, 11)])
def test_channels_without_a_layout(tmp_path, count, index):
    channels = [music(5), tone(5), *[silence(5)] * (count - 2)]
    channels[index] = speech(5)
    assert likeness(mixed(tmp_path, *channels), speech(5)) > 0.99


def test_no_click_when_the_mix_changes(tmp_path):
    hum = tone(12, 110) * (0.6 + tone(12, 1, 0.4))
    hum[-6 * RATE :] *= np.linspace(1, 0, 6 * RATE) ** 8
    mono = mixed(tmp_path, hum * np.clip(3 - np.arange(len(hum)) / RATE, 0, 1), -hum)
    assert np.abs(np.diff(mono)).max() < 1.2 * np.abs(np.diff(hum)).max()


def test_a_channel_by_number(tmp_path):
    assert likeness(mixed(tmp_path, speech(2), tone(2), channel=2), tone(2)) > 0.999
    assert read(tmp_path / "a.wav", channel=2).media.channel == 2
    for channel in (0, 3):
        with pytest.raises(MediaError, match=f"no channel {channel}: track 1 has 2 channels"):
            read(tmp_path / "a.wav", channel=channel)


@pytest.mark.parametrize("rate", [RATE, 48_000])
def test_nan_and_infinity_do_not_get_through(tmp_path, rate):
    path = write(tmp_path / "a.wav", Track([speech(3)] * 2, "pcm_f32le", rate))
    data = bytearray(path.read_bytes())
    start = data.index(b"data") + 8 + 8 * rate
    data[start : start + 16] = np.array([np.nan, np.inf, -np.inf, np.nan], "<f4").tobytes()
    path.write_bytes(data)
    assert likeness(read(path).samples, speech(3)) > 0.99

"""Whole files through the real models."""

import numpy as np
import pytest
from factories import SAMPLE_WORDS, sample
from media_files import RATE, Track, music, silence, tone, write

import efir
from efir import streams
from efir.data import SAMPLE
from efir.errors import ModelError, OptionError
from efir.folding import folded_words
from efir.recognizer.parakeet import Parakeet


def test_three_lines_give_a_transcript():
    transcript = efir.transcribe(SAMPLE)
    assert folded_words(transcript.text) == [word.spoken for word in transcript.words] == SAMPLE_WORDS
    assert "завтра?" in transcript.text
    assert {word.language for word in transcript.words} == {"uk"}
    assert transcript.missed == ()
    assert "nvidia/parakeet-tdt-0.6b-v3" in [model.name for model in transcript.provenance.models]
    assert transcript.provenance.settings["detector"] == "silero"


def test_times_hold_across_music_and_silence(transcriber, tmp_path):
    parts = [sample(), music(40), sample(), silence(20), tone(10), sample()]
    transcript = transcriber.transcribe(write(tmp_path / "show.flac", Track(np.concatenate(parts), "flac")))
    assert folded_words(transcript.text) == SAMPLE_WORDS * 3
    starts = np.cumsum([0, *map(len, parts)])[[0, 2, 5]] / 16 + 4640  # where the second voice begins
    assert [word.start_ms for word in transcript.words if word.spoken == "у"] == pytest.approx(starts, abs=250)


@pytest.mark.parametrize(("before_s", "after_s"), [(0, 0.4), (0.5, 2)])
def test_digital_silence_around_a_short_phrase_loses_no_word(transcriber, tmp_path, before_s, after_s):
    padded = np.r_[silence(before_s), sample()[4800:35_200], silence(after_s)]
    assert folded_words(transcriber.transcribe(write(tmp_path / "a.wav", Track(padded))).text) == SAMPLE_WORDS[:5]


def test_a_report_by_telephone(transcriber, tmp_path):
    hertz = np.fft.rfftfreq(len(sample()), 1 / RATE)
    narrow = np.fft.irfft(np.fft.rfft(sample()) * ((hertz > 300) & (hertz < 3400)))
    transcript = transcriber.transcribe(write(tmp_path / "call.wav", Track(narrow, "pcm_alaw", 8000)))
    assert folded_words(transcript.text) == SAMPLE_WORDS


@pytest.mark.parametrize("speech_db", [5, 0])
def test_speech_over_a_music_bed(transcriber, tmp_path, speech_db):
    bed = np.resize(music(10), len(sample()))
    mixed = (sample() + bed * sample().std() / bed.std() / 10 ** (speech_db / 20)) / 3
    heard = folded_words(transcriber.transcribe(write(tmp_path / "bed.wav", Track(mixed))).text)
    assert len(set(SAMPLE_WORDS) - set(heard)) <= 2


def test_real_music_and_noise_give_no_words(transcriber, shared):
    for path in sorted((shared / "data/background").iterdir()):
        transcript = transcriber.transcribe(path)
        assert transcript.text == "", path.name


def test_late_speech_on_the_second_track(transcriber, tmp_path):
    path = write(tmp_path / "tape.mkv", Track(tone(12)), Track(sample(), start=3), video=12)
    transcript = transcriber.transcribe(path)
    assert folded_words(transcript.text) == SAMPLE_WORDS
    assert transcript.turns[0].start_ms == pytest.approx(3300, abs=250)
    assert (transcript.media.track, [omission.kind for omission in transcript.missed]) == (2, ["unused_track"])


def test_speech_that_stays_without_words_is_reported(transcriber, monkeypatch):
    monkeypatch.setattr(Parakeet, "decode", lambda self, turns, *rest: [[] for _ in turns])
    transcript = transcriber.transcribe(SAMPLE)
    assert {omission.kind for omission in transcript.missed} == {"speech_without_words"}
    assert sum(omission.end_ms - omission.start_ms for omission in transcript.missed) > 7000


def test_progress_rises_to_the_whole_length(transcriber):
    reports = []
    transcript = transcriber.transcribe(SAMPLE, reports.append)
    assert [report.done for report in reports] == sorted(report.done for report in reports)
    assert reports[-1].done == reports[-1].total == transcript.duration_ms


def test_webrtc_as_the_detector():
    transcript = efir.transcribe(SAMPLE, efir.Settings(detector="webrtc"))
    assert folded_words(transcript.text) == SAMPLE_WORDS
    assert transcript.provenance.models[0].name == "webrtc-vad"


def test_whisper_writes_nothing_over_music_or_room_tone_and_keeps_its_times(tmp_path):
    room = np.random.default_rng(0).normal(0, 0.01, 10 * RATE)
    first, second = np.split(sample(), [16 * 4320])
    path = write(tmp_path / "show.wav", Track(np.r_[first, music(20), room, second, room], rate=RATE))
    transcript = efir.transcribe(path, efir.Settings(recognizer="whisper", model="base", diarizer="none"))
    assert "погода" in transcript.text and "країни" in transcript.text
    before, after = ([word for word in transcript.words if (word.start_ms > 4320) == late] for late in (False, True))
    assert before[-1].end_ms < 4800 and after[-1].end_ms < 39_000
    assert after[0].start_ms == pytest.approx(34_640, abs=500)
    assert "openai/whisper-base" in [model.name for model in transcript.provenance.models]


def test_a_model_that_cannot_be_had_is_not_sought_for_every_file(monkeypatch):
    attempts = []

    def unreachable(*_, **__):
        attempts.append(1)
        raise ModelError("cannot download")

    monkeypatch.setattr(Parakeet, "__init__", unreachable)
    with efir.Transcriber() as transcriber:
        for _ in range(3):
            with pytest.raises(ModelError, match="cannot download"):
                transcriber.transcribe(SAMPLE)
    assert len(attempts) == 1


def test_an_unknown_setting_is_refused():
    with pytest.raises(OptionError, match="unknown language 'ua'; choose from uk, ru"):
        efir.Settings(language="ua")


def test_a_containers_quota_limits_the_streams(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "CPU_QUOTA", tmp_path / "cpu.max")
    streams.CPU_QUOTA.write_text("50000 100000\n")
    assert streams.usable_cores() == 1


def test_streams_keep_the_order_and_take_few_items_ahead():
    source = iter(range(100))
    results = streams.Streams(2).map(str, source)
    assert next(results) == "0"
    assert next(source) <= 5
    assert [*results][-3:] == ["97", "98", "99"]

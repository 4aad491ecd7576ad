"""Speakers and languages in whole files, through the real models."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from factories import SAMPLE_WORDS, sample, words
from media_files import RATE, Track, music, read, silence, write
from test_clustering import CALIBRATION, segments

import efir
from efir.data import SAMPLE
from efir.diarization.clustering import cluster
from efir.folding import folded_words
from efir.kb.source import Source
from efir.pipeline.chunks import Chunk
from efir.pipeline.languages import Reply, with_switches
from efir.pipeline.speakers import Stretch
from efir.pipeline.steering import steered
from efir.streams import Streams
from efir.transcript import Span, Word

QUESTION = "розкажіть будь ласка що саме сталося вчора ввечері"
ANSWER = "мы ехали домой и вдруг увидели что горит соседний дом"


def clip(name):
    return read(Path(__file__).parent / f"data/{name}.flac").samples


@pytest.fixture
def recording(tmp_path):
    def join(*parts):
        parts = [clip(part) if isinstance(part, str) else part for part in parts]
        return write(tmp_path / "show.wav", Track(np.concatenate([np.append(part, silence(0.1)) for part in parts])))

    return join


def outline(transcript):
    return [(turn.speaker, turn.language, " ".join(folded_words(turn.text))) for turn in transcript.turns]


def test_the_sample_has_two_speakers(transcriber):
    transcript = transcriber.transcribe(SAMPLE)
    assert outline(transcript) == [("S1", "uk", " ".join(SAMPLE_WORDS[:9])), ("S2", "uk", " ".join(SAMPLE_WORDS[9:]))]
    assert [speaker.voiceprint.embedder.split("@")[0] for speaker in transcript.speakers] == ["efir-voices"] * 2
    assert [model.role for model in transcript.provenance.models[2:]] == ["embedder", "punctuator"]


def test_each_speaker_keeps_their_language_and_a_short_reply_its_turn(transcriber, recording):
    transcript = transcriber.transcribe(recording("question-uk", "answer-ru", "reply-uk", "reply-ru", "question-uk"))
    assert outline(transcript) == [
        ("S1", "uk", QUESTION),
        ("S2", "ru", ANSWER),
        ("S1", "uk", "шкода"),
        ("S2", "ru", "да конечно"),
        ("S1", "uk", QUESTION),
    ]
    assert all(word.language == turn.language for turn in transcript.turns for word in turn.words)


@pytest.mark.parametrize(("name", "expected"), [("reply-uk", ("uk", "шкода")), ("reply-ru", ("ru", "да конечно"))])
def test_a_short_reply_alone_keeps_its_language(transcriber, recording, name, expected):
    assert outline(transcriber.transcribe(recording(name))) == [("S1", *expected)]


def test_a_word_over_another_speaker_does_not_split_their_phrase(transcriber, recording):
    answer, aside = clip("answer-ru"), clip("reply-uk")
    answer[RATE : RATE + len(aside)] += aside / 2
    transcript = transcriber.transcribe(recording("question-uk", answer))
    assert outline(transcript) == [("S1", "uk", QUESTION), ("S2", "ru", ANSWER)]


def test_a_presenter_named_in_one_bulletin_is_known_in_the_next(transcriber, recording):
    with efir.Archive() as archive:
        for number, parts in enumerate([["names-uk"], ["answer-ru", "question-uk"]]):
            archive.store(Source(Path(f"{number}.wav"), str(number)), transcriber.transcribe(recording(*parts)))
        archive.voices.name("1:S1", "Наталя")
        assert [speaker.name for speaker in archive.transcript(2).speakers] == [None, "Наталя"]


def test_clustering_many_hours_holds_no_table_of_all_pairs():
    found = segments(np.random.default_rng(1).integers(60, size=6000).tolist(), [3000, 6000])
    tracemalloc.start()
    labels = cluster(found, CALIBRATION)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(set(labels)) == 60
    assert peak < 2 * len(found) ** 2  # bytes: half of such a table in float32


def test_one_speaker_stays_one_over_music_and_after_a_jingle(transcriber, recording):
    voice = clip("question-uk")
    bed = np.resize(music(5), len(voice))
    path = recording(voice, voice + bed * voice.std() / bed.std() / 4, music(8), voice / 3)
    assert [speaker.label for speaker in transcriber.transcribe(path).speakers] == ["S1"]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_number_of_speakers_can_be_fixed(recording, count):
    transcript = efir.transcribe(recording(sample(), "answer-ru"), efir.Settings(speakers=count))
    assert len({turn.speaker for turn in transcript.turns}) == count
    assert outline(transcript)[-1][1:] == ("ru", ANSWER)


def test_the_expected_language_translates_nothing(recording):
    with efir.Transcriber(efir.Settings(language="uk")) as transcriber:
        assert outline(transcriber.transcribe(recording("answer-ru"))) == [("S1", "ru", ANSWER)]
        assert outline(transcriber.transcribe(recording("question-uk", "reply-ru")))[1] == ("S2", "ru", "да конечно")


def test_a_change_of_language_is_found_without_a_change_of_voice(recording):
    transcript = efir.transcribe(recording("answer-ru", "question-uk", "answer-ru"), efir.Settings(diarizer="none"))
    assert outline(transcript) == [("S1", "ru", ANSWER), ("S1", "uk", QUESTION), ("S1", "ru", ANSWER)]


@pytest.mark.parametrize(("confidence", "start"), [(0.88, "мы ехали домой"), (1.0, "ми їхалі дамой")])
def test_the_sure_start_of_a_rewritten_sentence_yields_only_to_a_likelier_hearing(parakeet, confidence, start):
    samples = clip("answer-ru")
    heard = words("ми їхалі дамой,", 0, 400, confidence) + words(
        "і вдруґ увідєлі што гаріт сасєдній дом", 1500, 380, 0.4
    )
    again = with_switches(heard, Span(0, len(samples) // 16), parakeet.preprocess(samples), parakeet)
    assert folded_words(" ".join(word.text for word in again)) == start.split() + ANSWER.split()[3:]


@pytest.mark.parametrize(("confidence", "kept"), [(0.4, ANSWER), (0.95, "ми їхалі дамой і вдруґ")])
def test_only_an_unsure_phrase_is_heard_again(parakeet, confidence, kept):
    samples, texts = clip("answer-ru"), "ми їхалі дамой і вдруґ".split()
    heard = [Word(text, 300 * at, 300 * at + 300, confidence) for at, text in enumerate(texts)]
    again = with_switches(heard, Span(0, len(samples) // 16), parakeet.preprocess(samples), parakeet)
    assert " ".join(folded_words(" ".join(word.text for word in again))) == kept


@pytest.mark.parametrize(("first_confidence", "kept"), [(0.4, ANSWER), (0.95, "ми їхалі дамой ти вибрав саме що є")])
def test_a_plain_phrase_is_heard_again_only_beside_one_that_was_rewritten(parakeet, first_confidence, kept):
    samples = clip("answer-ru")
    first = words("ми їхалі дамой.", 0, 880, first_confidence)
    plain = words("ти вибрав саме", 2700, 300, 0.5) + words("що є", 3600, 300, 0.95)
    heard = with_switches(first + plain, Span(0, len(samples) // 16), parakeet.preprocess(samples), parakeet)
    assert " ".join(folded_words(" ".join(word.text for word in heard))) == kept


@pytest.mark.parametrize(
    ("name", "heard", "confidence", "kept"),
    [("reply-uk", "Szkoda.", 0.85, "шкода"), ("reply-ru", "Да, конечно.", 0.99, "да конечно")],
)
def test_a_reply_is_steered_to_its_speakers_language_only_if_it_drifted(parakeet, name, heard, confidence, kept):
    chunk = Chunk(60_000, clip(name), np.ones(100, np.float32))
    usual = Stretch("S1", tuple(Word(text, 0, 1, 0.99) for text in QUESTION.split()), None)
    drifted = tuple(Word(text, 60_100, 60_500, confidence) for text in heard.split())
    _, reply = steered([usual, Stretch("S1", drifted, Reply.from_chunk(chunk, chunk.span))], None, parakeet, Streams(1))
    assert " ".join(folded_words(reply.text)) == kept
    assert 60_000 <= reply.start_ms < 60_600


def test_whisper_is_diarized_too(recording):
    transcript = efir.transcribe(
        recording("question-uk", "answer-ru"), efir.Settings(recognizer="whisper", model="base")
    )
    assert [turn[:2] for turn in outline(transcript)] == [("S1", "uk"), ("S2", "ru")]

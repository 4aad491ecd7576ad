"""The beam search, on the real recognizer."""

import json
from pathlib import Path

import pytest
from factories import SAMPLE_WORDS, sample
from media_files import read

from efir import Archive, Knowledge, Term, export
from efir.audio import duration_ms
from efir.exports.json import from_json
from efir.folding import folded_words
from efir.knowledge.guide import Guide
from efir.postprocessor.language import word_languages
from efir.transcript import Span

NAMES = Path(__file__).parent / "data/names-uk.flac"
TERMS = (Term("Ейнар Гвяздовський"), Term("Мхедріоні"))


def encoded(parakeet, samples):
    return parakeet.encode(parakeet.preprocess(samples), [Span(0, duration_ms(samples))])


def guided(parakeet, *terms):
    return parakeet.guided(Guide(Knowledge(terms), lambda texts: word_languages(texts, None)))


def test_sure_speech_keeps_its_greedy_words_and_times_whatever_the_lexicon(parakeet):
    speech, near = [encoded(parakeet, sample())], map(Term, ["Погорда", "Тепла", "Країна Дощів", "Новина", "Вечірко"])
    greedy, searched = (
        [(word.text, word.start_ms, word.end_ms) for word in recognizer.decode(speech)[0]]
        for recognizer in (parakeet, guided(parakeet, *near))
    )
    assert searched == greedy
    assert folded_words(" ".join(text for text, *_ in searched)) == SAMPLE_WORDS


def test_a_turn_does_not_depend_on_those_decoded_with_it(parakeet):
    recognizer, turns = guided(parakeet, *TERMS), [encoded(parakeet, one) for one in (read(NAMES).samples, sample())]
    assert recognizer.decode(turns) == [recognizer.decode([turn])[0] for turn in turns]


def test_terms_are_heard_in_their_inflected_forms(transcriber):
    assert transcriber.transcribe(NAMES).text.count("Гвяздовським") == 0
    taught = transcriber.knowing(Knowledge(TERMS)).transcribe(NAMES).text
    assert "з Ейнаром Гвяздовським біля Мхедріоні" in taught
    assert "25 кілометрів" in taught


def test_unsure_words_have_alternatives_that_are_stored(transcriber):
    transcript = transcriber.transcribe(NAMES)
    unsure = min(transcript.words, key=lambda word: word.confidence)
    assert any(word.alternatives for word in transcript.words)
    assert unsure.confidence < 0.7
    for word in transcript.words:
        scores = [score for _, score in word.alternatives]
        assert scores == sorted(scores, reverse=True)
        assert sum(scores) < 1
        assert word.confidence < 0.99 or not scores
    with Archive() as archive:
        assert archive.transcript(archive.store(NAMES, transcript)).turns == transcript.turns
    assert from_json(export(transcript, "json").decode()).turns == transcript.turns


@pytest.mark.parametrize("teach", [("lexicon", "add", "Гвяздовський"), ("lm", "train", "texts")], ids=lambda c: c[0])
def test_what_is_taught_applies_to_the_next_run_of_the_same_file(cli, tmp_path, teach):
    def heard():
        assert cli("transcribe", NAMES, "--diarizer=none", "--numbers=words", "-f", "json").returncode == 0
        return json.loads((tmp_path / "names-uk.json").read_bytes())["turns"][0]["text"]

    (tmp_path / "texts/old").mkdir(parents=True)
    (tmp_path / "texts/old/a.txt").write_text(
        "Ми говорили з Ейнаром Гвяздовським про сезон.\nЭто было вчера.", "cp1251"
    )
    (tmp_path / "texts/photo.jpg").write_bytes(b"\xff\xd8\xff\x00")
    assert "Гвяздовським" not in heard()
    assert cli(*teach).returncode == 0
    assert "Гвяздовським" in heard()


def test_language_models_are_listed_kept_after_a_failure_and_removed(efir, cli, tmp_path):
    (tmp_path / "a.txt").write_text("Це наші новини.\nЭто было вчера вечером.", "utf-8")
    (tmp_path / "b.txt").write_text("Only English here.", "utf-8")
    assert efir("lm", "train", "a.txt").returncode == 0
    assert "no Ukrainian or Russian" in cli("lm", "train", "b.txt").stderr
    assert "c.txt: No such file" in cli("lm", "train", "a.txt", "c.txt").stderr
    assert [line.split()[:2] for line in cli("lm", "status").stdout.splitlines()] == [["ru", "4"], ["uk", "3"]]
    assert cli("lm", "remove").returncode == 0
    assert cli("lm", "status").stdout == ""

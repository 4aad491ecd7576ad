"""Marks from the recognizer, the tagger and pauses together."""

from dataclasses import replace
from functools import partial

import pytest
from factories import sample, words

from efir import Settings, Transcriber
from efir.data import SAMPLE
from efir.postprocessor.turns import postprocess
from efir.punctuation.fusion import fused
from efir.punctuation.labels import Mark
from efir.punctuation.reading import mark_in
from efir.transcript import Cues, Span, Turn


def chunk(text, start_ms=0, speaker="S1"):
    """Words as the recognizer gives them for one piece of audio."""
    found = list(words(text, start_ms))
    found[0] = replace(found[0], cues=Cues(is_first=True))
    found[-1] = replace(found[-1], cues=found[-1].cues._replace(is_last=True))
    return Turn(speaker, "uk", tuple(found))


@pytest.fixture
def written(punctuator):
    return lambda *chunks: [turn.text for turn in postprocess(chunks, partial(map, partial(fused, punctuator)))]


def test_a_chunks_edge_leaves_no_period_or_capital(written):
    assert written(chunk("Уряд ухвалив рішення про."), chunk("Підвищення пенсій.", 1500)) == [
        "Уряд ухвалив рішення про підвищення пенсій."
    ]
    assert written(chunk("Прем'єр сказав."), chunk("Що грошей вистачить.", 900)) == [
        "Прем'єр сказав, що грошей вистачить."
    ]


def test_a_name_and_a_real_end_survive_an_edge(written):
    chunks = chunk("Президент прибув до."), chunk("Києва сьогодні вранці.", 1200), chunk("Ми чекаємо на новини.", 3300)
    assert written(*chunks) == ["Президент прибув до Києва сьогодні вранці. Ми чекаємо на новини."]


def test_each_speaker_is_punctuated_alone(written):
    assert written(chunk("Я думаю, що"), chunk("це неправда", 900, "S2")) == ["Я думаю, що.", "Це неправда."]


def test_intonation_makes_a_question(written):
    assert written(chunk("Він уже приїхав?")) == ["Він уже приїхав?"]
    assert written(chunk("Він уже приїхав.")) == ["Він уже приїхав."]


def test_only_marks_and_capitals_change(punctuator):
    run = chunk("Ціна iPhone, за даними СБУ, зросла на 2,5% о 5:30.")
    result = fused(punctuator, run)
    assert [replace(word, text="_") for word in result.words] == [replace(word, text="_") for word in run.words]
    assert [word.text.strip(",.:— ") for word in result.words] == [word.text.strip(",.") for word in run.words]


def test_a_language_that_the_tagger_lacks_keeps_the_recognizers_marks(punctuator):
    run = replace(chunk("Dzień dobry, co słychać?"), language="pl")
    assert fused(punctuator, run) == run


def test_the_recognizers_posteriors_agree_with_what_it_wrote(parakeet):
    (heard,) = parakeet.decode([parakeet.encode(parakeet.preprocess(sample()), [Span(0, 8800)])])
    assert [word.cues.is_first for word in heard] == [True] + [False] * (len(heard) - 1)
    assert heard[-1].cues.is_last
    for word in heard:
        assert sum(word.cues.marks) == pytest.approx(1, abs=1e-3)
        assert word.cues.marks[mark_in(word.text[-1])] > 0.3
        assert (word.cues.capital > 0.5) == word.text[0].isupper()
    assert max(word.cues.marks[Mark.QUESTION] for word in heard) > 0.5


def test_the_punctuator_is_named_in_the_provenance_and_can_be_left_out(transcriber):
    with Transcriber(Settings(diarizer="efir", punctuator="none")) as plain:
        transcripts = transcriber.transcribe(SAMPLE), plain.transcribe(SAMPLE)
    assert [sum(model.role == "punctuator" for model in each.provenance.models) for each in transcripts] == [1, 0]
    assert "погода завтра? " in transcripts[0].text.replace("\n", " ")
    assert "тепло, а на заході" in transcripts[0].text

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from efir.knowledge.ngrams import NGrams, estimate, model_words, shipped

texts = st.lists(st.lists(st.sampled_from("а б в га гай ґ".split()), min_size=1, max_size=30), min_size=1, max_size=5)


@given(texts, st.sampled_from([(1, 1), (1, 2), (2, 3)]), st.lists(st.sampled_from("а б га я".split()), max_size=3))
def test_the_chances_after_any_context_add_up_to_one(texts, least_counts, context):
    model = NGrams.from_bytes(estimate(texts, least_counts).to_bytes())
    assert sum(model.chance(word, context) for word in model.words) == pytest.approx(1, abs=0.16)  # three roundings


def test_a_longer_context_tells_more():
    model = estimate(map(str.split, ["на півдні країни дощ", "на півночі країни сніг", "на півдні міста туман"] * 3))
    chances = [model.chance("дощ", context.split()) for context in ("міста", "", "країни", "на півдні країни")]
    assert chances == sorted(set(chances))


def test_no_ngram_crosses_from_one_text_into_the_next():
    model = estimate([["раз", "два"], ["три"]])
    assert model.chance("три", ["раз", "два"]) == model.chance("три")


def test_a_prefix_has_the_chance_of_its_words_and_an_unknown_word_the_floor():
    model = estimate([["газ", "газа", "гай", "дім"]])
    assert model.chance_of_prefix("газ") == pytest.approx(0.5, rel=0.06)
    assert model.chance_of_prefix("газе") == model.chance("газе") == 0
    assert model.chance("газе", least=1e-9) == 1e-9


def test_words_are_folded_and_numbers_are_one_word():
    assert model_words("Будь-що: П’ЯТЬ ёлок, 2,5% і Ту95") == ["будь", "що", "п'ять", "елок", "0", "і", "0"]


@pytest.mark.parametrize(
    ("language", "usual", "odd"), [("uk", "будь ласка", "будь маска"), ("ru", "в том числе", "в том кресле")]
)
def test_the_shipped_models_know_their_language(language, usual, odd):
    usual, odd = (math.log(shipped(language).chance(words[-1], words[:-1])) for words in (usual.split(), odd.split()))
    assert usual > odd + 5

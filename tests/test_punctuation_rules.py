"""The parts of the punctuator that need no network."""

import re
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from efir.punctuation.decisions import START, best_quotes
from efir.punctuation.labels import SENTENCE_ENDS, Case, Label, Mark, Quote
from efir.punctuation.reading import read
from efir.punctuation.scripts import Script, likely_language, script_of
from efir.punctuation.tokens import Token, tokenize
from efir.punctuation.windows import plan


@given(st.lists(st.integers(0, 8), max_size=400))
def test_windows_keep_each_word_once_and_away_from_their_edges(lengths):
    offsets = [0, *accumulate(lengths)]
    windows = list(plan(offsets, 32))
    assert [word for _, kept in windows for word in range(len(lengths))[kept]] == list(range(len(lengths)))
    for seen, kept in windows:
        assert offsets[seen.stop] - offsets[seen.start] <= 32
        assert seen.start <= kept.start <= kept.stop <= seen.stop


def test_a_kept_word_has_context_on_both_sides():
    for seen, kept in list(plan(range(1001), 100))[1:-1]:
        assert min(kept.start - seen.start, seen.stop - kept.stop) >= 10


@given(st.text(), st.sampled_from(["uk", "zh", "th"]))
def test_tokens_lose_nothing(text, language):
    tokens = tokenize(text + " a", script_of(language))
    assert "".join(part for token in tokens for part in token) == text + " a"


@given(st.lists(st.tuples(st.lists(st.floats(0.01, 1), min_size=5, max_size=5), st.sampled_from(Mark)), max_size=20))
def test_quotes_pair_within_a_sentence(rows):
    chances, marks = np.array([row for row, _ in rows], np.float32).reshape(-1, 5), [mark for _, mark in rows]
    quotes = best_quotes(chances / chances.sum(1, keepdims=True), 0, marks, START, closes=True)
    assert re.fullmatch("(0|4|12*3)*", "".join(str(int(quote)) for quote in quotes))
    assert not any(q in (Quote.FIRST, Quote.INSIDE) and m in SENTENCE_ENDS for q, m in zip(quotes, marks, strict=True))


@pytest.mark.parametrize(
    ("language", "word", "label", "expected"),
    [
        ("uk", "київ", Label(Mark.DASH, Case.CAPITAL), "Київ —"),
        ("uk", "дія", Label(Mark.COMMA, Case.CAPITAL, Quote.WHOLE), "«Дія»,"),
        ("uk", "iphone", Label(Mark.PERIOD, Case.CAPITAL), "iPhone."),
        ("uk", "СБУ", Label(), "СБУ"),
        ("uk", "olena@example.org", Label(case=Case.CAPITAL), "olena@example.org"),
        ("de", "straße", Label(case=Case.UPPER), "Straße"),
        ("tr", "izmir", Label(case=Case.CAPITAL), "İzmir"),
        ("el", "πού", Label(Mark.QUESTION), "πού;"),
        ("zh-tw", "好", Label(Mark.PERIOD), "好。"),
        ("ar", "أين", Label(Mark.QUESTION), "أين؟"),
        ("hi", "है", Label(Mark.PERIOD), "है।"),
        ("ka", "კარგი", Label(case=Case.CAPITAL), "კარგი"),
    ],
)
def test_each_script_has_its_own_marks_and_capitals(language, word, label, expected):
    assert Token("", word, "", " ").written(label, script_of(language), {"iphone": "iPhone"}) == expected


def test_a_mark_that_is_there_is_not_doubled():
    written = [token.written(Label(Mark.PERIOD), Script(), {}) for token in tokenize("так, ні — (може) або;", Script())]
    assert written == ["так,", "ні —", "(може).", "або;"]


def test_labels_are_read_from_text():
    assert [(each.word, *each.label) for each in read('Це — «Нова пошта», "Дія" і ЗСУ?! 2,5\n')] == [
        ("Це", Mark.DASH, Case.CAPITAL, Quote.OUTSIDE),
        ("Нова", Mark.NONE, Case.CAPITAL, Quote.FIRST),
        ("пошта", Mark.COMMA, Case.LOWER, Quote.LAST),
        ("Дія", Mark.NONE, Case.CAPITAL, Quote.WHOLE),
        ("і", Mark.NONE, Case.LOWER, Quote.OUTSIDE),
        ("ЗСУ", Mark.QUESTION, Case.UPPER, Quote.OUTSIDE),
        ("2,5", Mark.PERIOD, Case.LOWER, Quote.OUTSIDE),
    ]


def test_the_language_is_told_by_its_letters():
    assert [likely_language(text) for text in ("це її iphone", "это мы", "it is київ")] == ["uk", "ru", "en"]

"""The shipped tagger, through the library and the command."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from efir import EfirError
from efir.punctuation.labels import Case, Mark

WRITTEN = [
    "Він сказав, що приїде до Києва завтра.",
    "Скільки це коштує?",
    "Он сказал, что приедет в Москву завтра.",
    "What do you think about it?",
]
NEWS = (
    "сьогодні вранці у львові відкрили нову школу мер міста сказав що будівництво тривало два роки "
    "скільки дітей там навчатиметься поки невідомо але батьки вже подають заяви це перша школа яку звели після війни"
)


def bare(text):
    return re.sub("[,.?]", "", text).lower()


def letters(text):
    return [kept for word in text.lower().split() if (kept := re.sub("[,.?!:—«»“”]", "", word))]


@pytest.mark.parametrize("text", WRITTEN)
def test_three_languages(punctuator, text):
    assert punctuator.restore(bare(text)) == text


def test_languages_mix_in_one_text(punctuator):
    restored = punctuator.restore(bare(f"{WRITTEN[0]} {WRITTEN[2]}"))
    assert "сказав, що" in restored
    assert "сказал, что" in restored


def test_mixed_case_forms(punctuator):
    restored = punctuator.restore("iphone можна купити через приватбанк повідомили в сбу")
    assert {"iPhone", "ПриватБанк", "СБУ"} <= set(re.findall(r"\w+", restored))


def test_labels_come_with_posteriors(punctuator):
    labels, posteriors = punctuator.predict(bare(WRITTEN[0]).split())
    assert (labels[1].mark, labels[5].case, labels[-1].mark) == (Mark.COMMA, Case.CAPITAL, Mark.PERIOD)
    assert posteriors.marks[1, Mark.COMMA] > 0.8
    assert np.allclose([head.sum(axis=1) for head in posteriors], 1, atol=1e-4)
    assert punctuator.predict([]).labels == []


@given(st.text(max_size=80) | st.lists(st.sampled_from([*NEWS.split(), "\u200b", "<s>", "ß", "中文"])).map(" ".join))
def test_no_word_is_added_dropped_or_altered(punctuator, text):
    assert letters(punctuator.restore(text)) == letters(text)


def test_a_long_text_with_a_huge_word(punctuator):
    text = " ".join([NEWS] * 10 + ["ж" * 100_000] + [NEWS] * 10)
    restored = punctuator.restore(text)
    assert letters(restored) == letters(text)
    assert restored.count("сказав, що") == 20
    assert not re.search(r"[.?!] «?[а-яіїє]", restored)


def test_spaces_lines_and_given_marks_stay(punctuator):
    assert punctuator.restore("  Так,  це\tправда!\n\n— \n") == "  Так,  це\tправда!\n\n— \n"


@settings(max_examples=5)
@given(st.lists(st.integers(0, len(NEWS)), max_size=8), st.integers(1, 8))
def test_a_stream_releases_words_after_its_lag(punctuator, cuts, lag):
    stream, released, cuts = punctuator.stream("uk", lag), "", sorted(cuts)
    for first, stop in zip([0, *cuts], [*cuts, len(NEWS)], strict=True):
        released += stream.push(NEWS[first:stop])
        assert len(letters(released)) == max(NEWS[:stop].count(" ") - lag, 0)
    released += stream.finish()
    assert letters(released) == NEWS.split()
    assert released[-1] in ".?!"
    assert not re.search(r"[.?!] «?[а-яіїє]", released)


def test_a_language_that_the_tagger_lacks_is_refused(punctuator):
    assert punctuator.restore("так", " UK_ua") == punctuator.restore("так", "uk")
    with pytest.raises(EfirError, match="knows uk, ru, en, but not 'pl'"):
        punctuator.restore("tak", "pl")


def test_the_command_takes_a_document_a_line(efir, tmp_path):
    text = "\n".join([*WRITTEN, "", *WRITTEN]) + "\n"
    (tmp_path / "saved.txt").write_bytes(bare(text).replace("\n", "\r\n").encode("cp1251"))
    assert efir("punctuate", stdin=bare(text)).stdout == efir("punctuate", "saved.txt").stdout == text


def test_the_command_streams_before_its_input_ends():
    command = [sys.executable, "-m", "efir", "punctuate", "--stream", "--lag", "3"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        text = bare(WRITTEN[0]).encode()
        process.stdin.write(text[:-1])  # it stops inside a letter
        early = os.read(process.stdout.fileno(), 1000)
        rest, _ = process.communicate(text[-1:])
    assert (early.decode(), (early + rest).decode()) == ("Він сказав, що ", WRITTEN[0] + "\n")


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (["--model", "nowhere"], 1, "holds no tagger"),
        (["--language", "українська"], 2, "give a code"),
        (["x"], 1, "x:"),
    ],
)
def test_the_command_names_a_fault(efir, options, code, cause):
    run = efir("punctuate", *options, stdin="так")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (code, "", 1)
    assert cause in run.stderr


@pytest.mark.parametrize(("name", "least_f1"), [("uk-wmtspeech.dev", 77), ("uk-ntrex.dev", 77), ("ru-ntrex.dev", 79)])
def test_accuracy_on_text(shared, name, least_f1):
    pytest.importorskip("scipy", reason="the scorer needs the extra `dev`")
    scorer, command = shared / "tools/score.py", f"{sys.executable} -m efir punctuate"
    scores = json.loads(
        subprocess.check_output([sys.executable, scorer, "text", shared / f"data/text/{name}.jsonl.xz", command])
    )
    assert scores["changed_words"] == 0
    assert scores["f1_overall"] >= least_f1

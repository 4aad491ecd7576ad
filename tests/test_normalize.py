"""The written form of timed words and of text, and the command."""

from dataclasses import replace

import pytest
from factories import words

from efir.errors import OptionError
from efir.postprocessor.spelling import spoken_form
from efir.postprocessor.written import LONG_PAUSE_MS, normalize, written_words


def heard(text, language="uk"):
    """An underscore is a space inside a word."""
    spaced = [replace(word, text=word.text.replace("_", " "), language=language) for word in words(text)]
    return [replace(word, spoken=spoken_form(word.text)) for word in spaced]


def texts(run, **options):
    return [word.text for word in written_words(run, **options)]


def test_a_written_word_keeps_the_spoken_form_span_and_lowest_confidence():
    run = heard("Двадцять четвертого лютого дві тисячі двадцять другого року.")
    run[5] = replace(run[5], confidence=0.4)
    day, month, year, noun = written_words(run)
    assert (day.text, day.spoken, day.start_ms, day.end_ms) == ("24", "двадцять четвертого", 0, run[1].end_ms)
    assert (year.text, year.start_ms, year.end_ms, year.confidence) == ("2022", run[3].start_ms, run[6].end_ms, 0.4)
    assert month is run[2] and noun is run[7]


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("на сім відсотків.", ["на", "7%."]),
        ("«Номер сорок два»_— так", ["«№ 42» —", "так"]),
        ("дванадцять тисяч триста сорок п'ять,", ["12\xa0345,"]),
        ("двадцять п'ять тисяч", ["25", "тисяч"]),
        ("двадцять п'ять-тридцять", ["25–30"]),
        ("двадцять_— п'ять", ["20 —", "п'ять"]),
        ("дві тисячі-три тисячі", ["2", "тисячі-3", "тисячі"]),
        ("№_1 в ес бе у.", ["№ 1", "в", "СБУ."]),
        ("", []),
    ],
)
def test_words_and_marks(spoken, written):
    run = heard(spoken)
    assert texts(run) == written
    assert " ".join(word.spoken for word in written_words(run)) == " ".join(word.spoken for word in run)


@pytest.mark.parametrize(
    ("before", "after", "written"),
    [
        ("двадцять", "п'ять", ["20", "п'ять"]),
        ("сто", "двісті", ["сто", "двісті"]),
        ("двадцять одна", "тисяча п'ятсот", ["21", "тисяча", "500"]),
        ("п'ятого", "травня", ["5", "травня"]),
        ("о п'ятій", "тридцять", ["о", "5-й", "30"]),
    ],
)
def test_a_long_pause_parts_numerals_only(before, after, written):
    first = heard(before)
    run = first + [word.shifted(first[-1].end_ms + LONG_PAUSE_MS) for word in heard(after)]
    assert texts(run) == written
    assert written_words(written_words(run)) == written_words(run)


def test_other_languages_stay():
    assert texts(heard("сто двадесет и три", "bg")) == ["сто", "двадесет", "и", "три"]
    assert texts(heard("двадцять", "ru") + heard("три")) == ["23"]
    assert texts(heard("iPhone 15", "en") + heard("відсотків")) == ["iPhone", "15%"]


def test_numbers_can_be_left_as_spoken():
    assert texts(heard("сорок два в бі-бі-сі"), numbers=False) == ["сорок", "два", "в", "BBC"]


def test_all_else_in_a_text_stays():
    assert normalize(" (Сорок  два)\tЙОГО\u200b  м’ячі…\r") == " (42)\tЙОГО\u200b  м’ячі…\r"
    assert normalize("двадцять\tп'ять\nсорок\nдва") == "20\tп'ять\n40\nдва"


def test_language_codes():
    assert normalize("сорок", "UK-ua") == "40"
    with pytest.raises(OptionError, match="choose from uk, ru"):
        normalize("forty", "en")


def test_the_command_keeps_the_lines(efir, cli, tmp_path):
    result = efir("normalize", stdin="сорок два\n\nдвадцать пять процентов")
    assert (result.returncode, result.stdout) == (0, "42\n\n25%\n")
    (tmp_path / "text.txt").write_bytes("Минуло тридцять два дні.\r\n".encode("cp1251"))
    assert cli("normalize", "text.txt", "--language", "uk").stdout == "Минуло 32 дні.\n"


def test_the_command_refuses_another_language(cli):
    result = cli("normalize", "--language", "en", stdin="")
    assert (result.returncode, result.stdout) == (2, "")
    assert "cannot normalize language 'en'" in result.stderr

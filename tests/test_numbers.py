import csv
import random
import time
import unicodedata
from pathlib import Path

import pytest

from benchmarks.numbers import MONTHS, analyzer, cases, has_number, sentences, verdict
from efir.postprocessor.numbers import month_of, value_of
from efir.postprocessor.written import normalize

with (Path(__file__).parent / "data/numbers.tsv").open(encoding="utf-8") as file:  # model-written
    PHRASES = [(row["spoken"], row["written"]) for row in csv.DictReader(file, delimiter="\t")]


def test_phrases_of_every_kind():
    assert [(spoken, normalize(spoken)) for spoken, _ in PHRASES] == PHRASES


def test_written_phrases_pass_unchanged():
    assert [normalize(written) for _, written in PHRASES] == [written for _, written in PHRASES]


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("з першого по п'яте січня", "з 1 по 5 січня"),
        ("першого, другого і третього травня", "1, 2 і 3 травня"),
        ("двадцять п'ятого-двадцять шостого лютого", "25–26 лютого"),
        ("з дві тисячі чотирнадцятого по дві тисячі двадцять другий рік", "з 2014 по 2022 рік"),
        ("двадцятий рік поспіль", "20-й рік поспіль"),
        ("у двох тисяч десятому році", "у 2010 році"),
        ("у вісімдесятих-дев'яностих", "у 80–90-х"),
        ("з дев'ятої до вісімнадцятої тридцять", "з 9-ї до 18:30"),
        ("о сьомій годині п'ять хвилин", "о 7:05"),
        ("о 5 тридцять", "о 5:30"),
        ("в пять часов утра", "в 5 часов утра"),
        ("в десять пятнадцать раз", "в 10 15 раз"),
        ("знаю друга двадцять років", "знаю друга 20 років"),
        ("дві-три тисячі", "2–3 тисячі"),
        ("два-три відсотки", "2–3%"),
        ("двадцять п'ять-тридцять", "25–30"),
        ("двадцяти-тридцятирічні", "20–30-річні"),
        ("двадцяти п'яти річний", "25-річний"),
        ("п'ятитисячний натовп", "5-тисячний натовп"),
        ("дев'яноста річниця", "90-та річниця"),
        ("дев'яноста двома", "92"),
        ("двадцятьма сьома голосами", "27 голосами"),
        ("два і п'ять відсотка", "2,5%"),
        ("два і п'ять відсотків", "2 і 5%"),
        ("сім десятих відсотка", "0,7%"),
        ("дві цілих п'ять мільйона", "2,5 мільйона"),
        ("дванадцять з половиною років", "12 з половиною років"),
        ("п'ять тисяч шість тисяч", "5 тисяч 6 тисяч"),
        ("топ-десять", "топ-10"),
        ("_сто двадцять_ \x1b[32mсто двадцять\x1b[0m сто\u200b двадцять", "_120_ \x1b[32m120\x1b[0m 120"),
        ("наказ No 15, Downing Street No 10", "наказ № 15, Downing Street No 10"),
        ("номер дві тисячі", "№ 2000"),
        ("о шостій тридцять Харків обстріляли", "о 6:30 Харків обстріляли"),
        ("дванадцятиповерхівка", "12-поверхівка"),
        ("сорок, ось мій номер", "40, ось мій номер"),
        ("від п'яти до 10%", "від 5 до 10%"),
        ("№ п'ять", "№ 5"),
        ("№п'ять", "№ 5"),
        ("п'ять %", "5%"),
        ("номер п'ять двісті учнів", "№ 5 двісті учнів"),
        ("плюс тридцять вісім нуль п'ятдесят сто двадцять три сорок п'ять шістдесят сім", "+380501234567"),
        ("нуль вісімсот тридцять сорок п'ятдесят", "0800304050"),
        ("нуль п'ятдесят, сто одинадцять, двадцять два, нуль три", "050, 111, 22, 03"),
        ("восемь девятьсот три сто один двадцать два тридцать три", "8-903-101-22-33"),
        ("двадцать п'ять", "25"),
        ("нуль кома п'ять десятих", "0,5 десятих"),
        ("0.5 десятых процента", "0,5 десятых процента"),
        ("курс 2,5 десятого травня", "курс 2,5 10 травня"),
        ("о 9.30", "о 9:30"),
        ("о 9.30 Reuters повідомило", "о 9:30 Reuters повідомило"),
        ("о 21.05", "о 21:05"),
        ("об 11.00 і 12.30", "об 11:00 і 12:30"),
        ("в 12.05 начался обстрел", "в 12:05 начался обстрел"),
        ("до 7.10 ранку", "до 7:10 ранку"),
        ("о 9.30-10.15", "о 9:30–10:15"),
        ("36.6 градуса", "36,6 градуса"),
        ("температура 36.6.", "температура 36,6."),
        ("2.5 мільйона", "2,5 мільйона"),
        ("у Києві 2.5 мільйона", "у Києві 2,5 мільйона"),
        ("1.5 року", "1,5 року"),
        ("в 2.25 раза", "в 2,25 раза"),
        ("41.25 грн і 3.75 млрд", "41,25 грн і 3,75 млрд"),
        ("від 1.25 до 12.05 відсотка", "від 1,25 до 12,05%"),
        ("на 2.5%", "на 2,5%"),
        ("2.5-3.5 тисячі", "2,5–3,5 тисячі"),
        ("мільйон двісті тисяч", "1 мільйон 200 тисяч"),
        ("Миллиард триста миллионов рублей", "1 миллиард 300 миллионов рублей"),
        ("у двадцять двадцять четвертому році", "у 2024 році"),
        ("в двадцать ноль восьмом году", "в 2008 году"),
        ("п'ятого травня дев'ятнадцять сорок п'ятого року", "5 травня 1945 року"),
        ("тридцять шість і шість", "36 і шість"),
        ("тридцять шість і шість градусів", "36,6 градусів"),
        ("тридцать семь и два градуса", "37,2 градуса"),
        ("п'ятнадцять і сім градусів", "15 і сім градусів"),
    ],
)
def test_rules(spoken, written):
    assert normalize(spoken) == written
    assert normalize(written) == written


@pytest.mark.parametrize(
    "text",
    [
        "зі ста двадцять вижили",
        "з 5 тисяч 200 загинули",
        "зібрали 3 тисячі 24 лютого",
        "сто перших покупців",
        "двадцять п'ятирічних дітей",
        "тридцять двоє поранених",
        "мільйон двісті",
        "дві тисячі двадцять дві тисячі двадцять один",
        "п'ять тисяч першого дня",
        "2,5 тисячі 300",
        "півтори тисячі",
        "півтора-два мільйони",
        "п'ятдесят-п'ятдесят",
        "сто двісті метрів",
        "5 двісті",
        "двадцять 500",
        "20 п'ять",
        "десять,п'ятнадцять",
        "три шістнадцятих",
        "двадцять п'ять сотих",
        "десята частина",
        "номер 5 лютого, 21-й 10",
        "дві цілих десятих",
        "дві цілих, п'ять десятих відсотка",
        "нуль п'ять відсотка",
        "нуль шістдесят сім сто двадцять",
        "десять крапка нуль крапка один",
        "двадцять хвилин на дванадцяту",
        "за чверть одинадцята",
        "без двадцати девять",
        "в половине двенадцатого",
        "о пятой точке",
        "з першої години війни",
        "набрав номер два рази",
        "не один мільйон",
        "обходить десятою дорогою",
        "по-десяте",
        "роман «Дванадцять стільців»",
        "вулиця Першого Травня",
        "Сорока розповів. Стах пішов, а сорока раз у раз кричала.",
        "0,5 десятих від відсотка",
        "2,25 сотих, 0,1 десята, 0,0005 десятитисячних, 2 цілих 05 сотих, 0,5, десятих",
        "24.02, 24.02.2022, до 12.05, з 24.02 по 10.03, в 24.02, о 25.30, о 9.75",
        "в 12.05 2022 года, в 11.09 року, к 12.05",
        "он говорил о 11.09 и обо всём этом",
        "24.02 тисячі людей виїхали",
        "версія 2.5, Python 3.9, GPT-3.5, Індустрія 4.0, на Андроїді 4.4, 2.5.x, в 3.12 версии",
        "пункти 2.1, 2.3 і 2.4, п. 3.1, § 4.2, № 5.1, в статье 12.8",
        "2.1. Загальні положення",
        "1.500 гривень",
        "1.1.",
        "з рівнянь (1.1)–(1.3) (мал. 34.2)",
        "it grew by 2.5 last year",
        "у двадцять двадцять четвертому",
        "йому було дев'ятнадцять сорок першого року",
        "столітній дуб, двадцятеро, стоматолог",
        "12 345, 12345, №5, 5 %, 24-го лютого, 5-ти, 10-15, 1.2.3, 007, ٣ ²",
    ],
)
def test_what_is_in_doubt_or_written_stays(text):
    assert normalize(text) == text


def test_a_ukrainian_ordinal_is_an_ordinary_word_in_russian():
    assert normalize("сто другому", "uk") == "102-му"
    assert normalize("сто другому", "ru") == "сто другому"
    assert normalize("он отдал эти сто другому человеку") == "он отдал эти сто другому человеку"
    assert normalize("двадцять другого лютого", "ru") == "22 лютого"


@pytest.mark.parametrize(
    "respelled",
    [
        lambda text: text.replace("'", "’"),
        lambda text: text.replace("'", "ʼ"),
        lambda text: text.replace("'", ""),
        lambda text: text.replace("і", "i"),
        lambda text: text.replace("а", "а\u0301"),
        lambda text: text.replace(" ", " \xa0"),
        lambda text: unicodedata.normalize("NFD", text),
        str.upper,
        str.capitalize,
    ],
)
def test_spelling_does_not_matter(respelled):
    assert normalize(respelled("двадцять один мільйон п'ятсот вісім тисяч двісті сім")) == "21\xa0508\xa0207"
    assert normalize(respelled("двадцать четвёртый")).lower() == "24-й"


def test_a_second_pass_changes_nothing():
    pool = sorted({word for spoken, _ in PHRASES for word in spoken.split() if normalize(f"сто {word}")[:4] != "100 "})
    pool += (
        "десять двадцять сорок сто двісті тисяч 2 20 100 2000 2,5 о в до і номер року лютого цілих відсотків".split()
        * 4
    )
    pool += "2.5 9.30 24.02 мільйон десятих градусів".split() * 2
    generator = random.Random(0)
    for _ in range(4000):
        gaps = generator.choices([" ", ", ", "-"], [12, 1, 1], k=generator.randint(2, 6))
        once = normalize(spoken := "".join(generator.choice(pool) + gap for gap in gaps), "uk")
        assert normalize(once, "uk") == once, spoken


@pytest.mark.parametrize(
    "piece", ["двадцять ", "нуль ", "нуль, ", "сто-", "тисяча ", "один крапка ", "9", "1,", "2.1, ", "1.", "ес ", "сто"]
)
def test_time_is_linear(piece):
    started = time.process_time()
    assert normalize(piece * 10_000 + " і тридцять два").endswith(" і 32")
    assert time.process_time() - started < 3  # quadratic work would take minutes


def test_house_style(shared):
    for case in cases(shared, "house-style-uk"):
        assert normalize(case["spoken"], "uk").replace("\xa0", " ") == case["written"]


@pytest.mark.parametrize("language", ["uk", "ru"])
def test_no_wrong_value_on_the_outside_sets(shared, language):
    rows = cases(shared, f"outside-{language}")
    verdicts = [verdict(normalize(row["spoken"], language), row["written"]) for row in rows]
    assert "wrong" not in verdicts
    assert verdicts.count("right") > len(rows) / 2


@pytest.mark.parametrize("name", ["uk-tatoeba", "uk-drama", "ru-tatoeba", "ru-drama"])
def test_a_sentence_without_a_number_stays(shared, name):
    changed = [text for text in sentences(shared / f"data/text/{name}.dev.jsonl.xz") if normalize(text) != text]
    assert changed
    assert [text for text in changed if not has_number(text, name[:2])] == []


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (0, "нуль ноль нульовий"),
        (2, "дві двома другого других двоє двоим вторая"),
        (5, "п'ять п’ятеро пʼятої пятерыми"),
        (10, "десятеро десятих десятью"),
        (40, "сорока сороковых"),
        (1000, "тисяча тысячами тис тыс тисячний"),
        (2000, "двохтисячного двухтысячном"),
        (10**6, "мільйонів миллиона млн"),
        (10**9, "мільярд млрд"),
        (None, "сім'я стіл півтора двадцятирічний річний 12 травня"),
    ],
)
def test_value_of_a_word(value, words):
    assert {value_of(word) for word in words.split()} == {value}


@pytest.mark.parametrize("language", ["uk", "ru"])
def test_month_of_a_word(language):
    for month, name in enumerate(MONTHS[language].split("|"), 1):
        forms = {form.word for parse in analyzer(language).parse(name) for form in parse.lexeme}
        assert month_of(name) == month
        assert {month_of(form) for form in forms} <= {month, None}
    assert [month_of(word) for word in ["січень", "лютому", "грудні", "мае", "декабрём"]] == [1, 2, 12, 5, 12]
    assert month_of("") is month_of("трава") is value_of("") is None

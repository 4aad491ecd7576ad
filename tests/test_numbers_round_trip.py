"""Numbers spelled by num2words, and declined by it or by pymorphy3, come back as the same digits."""

import random
import re

import pymorphy3
import pytest
from num2words import num2words

from efir.postprocessor.written import normalize

CASES = ["nominative", "genitive", "dative", "accusative", "instrumental"]
SCALES = {"тис": 10**3, "тыс": 10**3, "мільйон": 10**6, "миллион": 10**6, "мільярд": 10**9, "миллиард": 10**9}


def sample(seed, largest):
    generator = random.Random(seed)
    spread = [generator.randrange(10, 10 ** generator.randint(3, largest)) for _ in range(200)]
    return [*range(10, 130), *range(200, 1000, 100), *spread]


def grouped(value):
    return f"{value:,}".replace(",", "\xa0") if value >= 10_000 else str(value)


def value_of(written):
    """Of digits with scale words between them, and no other word."""
    parts = re.findall(rf"([\d\xa0]+)(?: ({'|'.join(SCALES)})\w*)?|(\w+)", written)
    assert not any(word for _, _, word in parts), written
    return sum(int(digits.replace("\xa0", "")) * SCALES.get(scale, 1) for digits, scale, _ in parts)


@pytest.mark.parametrize(
    ("language", "case", "gender"),
    [("uk", case, gender) for case in [*CASES, "locative"] for gender in ("masculine", "feminine")]
    + [("ru", case, gender) for case in [*CASES, "prepositional"] for gender in "mfn"],
)
def test_cardinals(language, case, gender):
    """The preposition tells сорока from the bird. num2words has some wrong forms, such as двохста, which pass too."""
    for value in sample(case + gender, 11):
        spoken = num2words(value, lang=language, case=case, gender=gender, animate=False)
        written = normalize(f"до {spoken}", language).removeprefix("до ")
        assert written == grouped(value) if value % 1000 else value_of(written) == value, spoken


@pytest.mark.parametrize("language", ["uk", "ru"])
def test_round_numbers_keep_their_scale_word(language):
    for multiplier in [1, 2, 5, 21, 40, 112, 999]:
        for scale in (10**3, 10**6, 10**9):
            spoken = num2words(multiplier * scale, lang=language)
            assert normalize(spoken, language) == f"{multiplier} {spoken.split()[-1]}"


@pytest.mark.parametrize("language", ["uk", "ru"])
def test_ordinals(language):
    """num2words has Ukrainian ordinals only in the nominative, so a dictionary declines the last word."""
    analyzer, checked = pymorphy3.MorphAnalyzer(lang=language), 0
    for value in [value for value in [*sample(language, 3), *range(1890, 2040)] if value % 1000]:
        *head, last = num2words(value, lang=language, to="ordinal").split()
        parse = next(parse for parse in analyzer.parse(last) if "ADJF" in str(parse.tag) and "masc" in str(parse.tag))
        for form in {form.word for form in parse.lexeme if not re.search("ADJS|COMP|Supr|Poss", str(form.tag))}:
            spoken = " ".join([*head, form])
            written = normalize(f"{spoken} зона" if form.endswith("а") else spoken, language).removesuffix(" зона")
            if form.endswith(("их", "іх", "ых", "ьих")) and value % 10 and not 10 < value % 100 < 20:
                assert not re.search(r"\d-", written)  # двадцять перших may be twenty first ones
            elif form != "другими" and not re.search("(ая|еє|ії|ую|юю|яя|єє)$" if language == "uk" else "^$", form):
                digits, _, ending = written.partition("-")
                assert digits == str(value) and form.replace("ё", "е").endswith(ending) and ending, spoken
                checked += 1
    assert checked > 4000


@pytest.mark.parametrize("case", [*CASES, "prepositional"])
def test_russian_ordinal_endings(case):
    masculine = dict(zip([*CASES, "prepositional"], ["й", "го", "му", "го", "м", "м"], strict=True))
    for value in [23, 40, 48, 100, 1945, 2022]:
        assert normalize(num2words(value, lang="ru", to="ordinal", case=case), "ru") == f"{value}-{masculine[case]}"


def test_decimals():
    """num2words reads a Ukrainian decimal with кома, and a Russian one with целых."""
    generator = random.Random(0)
    for _ in range(300):
        digits = f"{generator.randrange(300)}.{generator.choice(['', '0'])}{generator.randrange(10)}7"
        for language in ("uk", "ru"):
            assert normalize(num2words(digits, lang=language), language) == digits.replace(".", ",")


def test_every_time_of_day():
    analyzer = pymorphy3.MorphAnalyzer(lang="uk")
    for hour in range(1, 24):
        *head, last = num2words(hour, lang="uk", to="ordinal").split()
        parse = next(parse for parse in analyzer.parse(last) if "ADJF" in str(parse.tag))
        spoken_hour = " ".join([*head, parse.inflect({"femn", "loct"}).word])
        for minute in range(60):
            uk, ru = (num2words(minute, lang=language) for language in ("uk", "ru"))
            uk, ru = (f"нуль {uk}", f"ноль {ru}") if minute < 10 else (uk, ru)
            assert normalize(f"о {spoken_hour} {uk}") == f"о {hour}:{minute:02}"
            assert normalize(f"в {num2words(hour, lang='ru')} {ru}") == f"в {hour}:{minute:02}"

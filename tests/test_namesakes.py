"""A name is found in either language."""

import pytest
from shelves import Shelf

from efir import Archive
from efir.kb.search.namesakes import NAMES_FILE


@pytest.fixture
def shelf():
    with Archive() as archive:
        yield Shelf(archive)


@pytest.mark.databases("sqlite", "postgres")
def test_any_form_finds_both_languages_and_the_typed_one_first(shelf):
    shelf.add("в Харькове", "у Харкові", "Владимира Зеленского", "Ивано-Франковской области", "под Купянском")
    assert shelf.matched("Харкові") == ["Харкові", "Харькове"]
    assert shelf.matched("Харьков") == shelf.matched("Харків OR Харьков") == ["Харькове", "Харкові"]
    assert shelf.matched("Харкові", exact=True) == ["Харкові"]
    assert shelf.matched('"Володимир Зеленський"') == ["Владимира Зеленского"]
    assert shelf.matched("Івано-Франківська область") == ["Ивано-Франковской области"]
    assert shelf.matched("Куп’янськ") == ["Купянском"]


def test_a_name_finds_no_other_word(shelf):
    shelf.add("Иванов Петров Харьковская германий ровно суммы кий")
    for query in ("Іван", "Петро", "Харків", "Німеччина", "Рівне", "Суми", "Київ"):
        assert shelf.matched(query) == [], query


def test_each_side_of_the_list_is_spelled_in_its_own_alphabet():
    pairs = [line.split(" = ") for line in NAMES_FILE.read_text("utf-8").splitlines() if line[:1] not in "#"]
    assert len(pairs) > 150
    for ukrainian, russian in pairs:
        assert set(ukrainian) <= set("абвгґдеєжзиіїйклмнопрстуфхцчшщьюя' "), ukrainian
        assert set(russian) <= set("абвгдежзийклмнопрстуфхцчшщъыьэюя "), russian

import pytest
from factories import words
from hypothesis import given
from hypothesis import strategies as st

from efir.postprocessor import postprocess
from efir.postprocessor.language import word_languages
from efir.postprocessor.spelling import CYRILLIC, LATIN, repaired


@pytest.mark.parametrize(
    ("heard", "language", "written"),
    [
        ("п<unk>ять", "uk", "п'ять"),
        ("здоров<unk>я,", "uk", "здоров'я,"),
        ("<unk>Нафтогаз<unk>.", "uk", "Нафтогаз."),
        ("ещ<unk>", "ru", "ещё"),
        ("<unk>лка", "ru", "ёлка"),
        ("ид<unk>т", "ru", "идёт"),
        ("<unk>Правда<unk>", "ru", "Правда"),
        ("<unk>Жизнь<unk>", "ru", "Жизнь"),
        ("5<unk>10", "uk", "5–10"),
        ("don<unk>t", "en", "don't"),
        ("вiйна", "uk", "війна"),
        ("Kиïв", "uk", "Київ"),
        ("мiр", "ru", "мир"),
        ("Зеленsький", "uk", "Зеленський"),
        ("Gооgle", "uk", "Google"),
        ("YouTubeі", "uk", "YouTube'і"),
        ("IT-компанія", "uk", "IT-компанія"),
    ],
)
def test_spelling(heard, language, written):
    assert repaired(heard, language) == written


@given(
    st.lists(st.sampled_from([*"aiXwßøłпїЖё", "<unk>"]), min_size=1).map("".join), st.sampled_from(["uk", "ru", "en"])
)
def test_no_word_keeps_two_alphabets_or_an_unknown(text, language):
    written = repaired(text, language)
    assert "<" not in written
    assert not any(CYRILLIC.search(part) and LATIN.search(part) for part in written.split("'"))


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("Вона була на роботі 5 годин", "uk uk uk uk uk uk"),
        ("Она была на работе", "ru ru ru ru"),
        ("Він сказав нам таке. Мы этого не делали.", "uk uk uk uk ru ru ru ru"),
        ("Це новий альбом Black Sabbath", "uk uk uk en en"),
        ("Thank you for that question", "en en en en en"),
        ("Dzień dobry, zapraszam państwa na wiadomości", "pl pl pl pl pl pl"),
    ],
)
def test_languages(text, languages):
    assert word_languages(text.split(), None) == languages.split()


def test_the_expected_language_settles_only_shared_words():
    assert [word_languages(["Так."], language) for language in ("uk", "ru")] == [["uk"], ["ru"]]
    assert word_languages(["Конечно", "нет."], "uk") == ["ru", "ru"]


def test_stretches_join_until_a_pause_or_another_language():
    stretches = [
        words("Добрий вечір."),
        words("<unk> Це новини.", 700),
        words("Далі погода.", 9000),
        words("Это всё.", 9700),
    ]
    turns = postprocess(stretches, None)
    assert [(turn.language, turn.text) for turn in turns] == [
        ("uk", "Добрий вечір. Це новини."),
        ("uk", "Далі погода."),
        ("ru", "Это всё."),
    ]
    assert [word.spoken for word in turns[1].words] == ["далі", "погода"]

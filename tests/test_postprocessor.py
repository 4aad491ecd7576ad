import pytest
from factories import words
from hypothesis import given
from hypothesis import strategies as st

from efir.postprocessor.language import word_languages
from efir.postprocessor.spelling import CYRILLIC, LATIN, repaired
from efir.postprocessor.turns import postprocess
from efir.transcript import Turn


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
        ("No42,", "uk", "№ 42,"),
        ("Nokia", "uk", "Nokia"),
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


def test_stretches_join_until_a_pause_another_language_or_another_speaker():
    said = [
        ("S1", "Добрий вечір.", 0),
        ("S1", "<unk> Це новини.", 700),
        ("S1", "Далі погода. Это всё.", 9000),
        ("S2", "Спасибо.", 10_300),
    ]
    turns = postprocess(Turn(speaker, "uk", words(text, start_ms)) for speaker, text, start_ms in said)
    assert [(turn.speaker, turn.language, turn.text) for turn in turns] == [
        ("S1", "uk", "Добрий вечір. Це новини."),
        ("S1", "uk", "Далі погода."),
        ("S1", "ru", "Это всё."),
        ("S2", "ru", "Спасибо."),
    ]
    assert [word.spoken for word in turns[1].words] == ["далі", "погода"]


def test_a_change_of_speaker_closes_the_sentence():
    said = [("S1", "Хто там,", 0), ("S2", "це я", 700), ("S2", "і брат", 1400)]
    turns = postprocess(Turn(speaker, "uk", words(text, start_ms)) for speaker, text, start_ms in said)
    assert [turn.text for turn in turns] == ["Хто там.", "Це я і брат."]


def test_a_paragraph_ends_only_with_a_sentence():
    said = [("Він сказав, що", 0), ("прийде.", 3500), ("Далі", 6500), ("погода", 12_000)]
    turns = postprocess(Turn("S1", "uk", words(text, start_ms)) for text, start_ms in said)
    assert [turn.text for turn in turns] == ["Він сказав, що прийде.", "Далі.", "Погода."]


@pytest.mark.parametrize("text", ["Це речення. ", "без жодної крапки "])
def test_a_lecture_is_not_one_paragraph(text):
    turns = postprocess([Turn("S1", "uk", words(text * 600))])
    assert sum(len(turn.words) for turn in turns) == 600 * len(text.split())
    assert max(turn.end_ms - turn.start_ms for turn in turns) < 100_000

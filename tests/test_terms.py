"""How the lexicon's terms, splits and joins, and alternatives are written."""

from dataclasses import replace

import pytest
from factories import words

from efir import Term, Turn
from efir.knowledge.lexicon import Lexicon
from efir.knowledge.terms import typed_term
from efir.postprocessor.turns import postprocess
from efir.transcript import Alternative


def processed(heard, *terms, language="uk", **options):
    stretch = Turn("S1", language, words(heard) if isinstance(heard, str) else tuple(heard))
    turns = postprocess([stretch], lexicon=Lexicon(map(typed_term, terms)), **options)
    return [word for turn in turns for word in turn.words]


def written(*arguments, **options):
    return " ".join(word.text for word in processed(*arguments, **options))


@pytest.mark.parametrize(
    ("term", "heard", "expected"),
    [
        ("Натанз", "Удар по місту натанс.", "Удар по місту Натанз."),
        ("Пепперберг", "Це сказали Пеперберга учні.", "Це сказали Пепперберга учні."),
        ("Оззі Осборн", "Помер озі, співак.", "Помер Оззі, співак."),
        ("Оззі Осборн", "Смерть Озі, осборна.", "Смерть Оззі Осборна."),
        ("Томмі Флітвуд", "Грає том міфлітвуд сьогодні.", "Грає Томмі Флітвуд сьогодні."),
        ("Нова пошта", "Відділення нової пошти.", "Відділення Нової пошти."),
        ("Верховна Рада", "У верховній раді.", "У Верховній Раді."),
        ("МакДональд", "Говорили з макдональдом.", "Говорили з МакДональдом."),
        ("Кам'янець-Подільський", "У кам'янці подільському.", "У Кам'янці-Подільському."),
        ("Black Sabbath: блек себет", "Гурт «Блек Себет» грає.", "Гурт «Black Sabbath» грає."),
        ("Black Sabbath", "Гурт блек себет грає.", "Гурт Black Sabbath грає."),
        ("Black Sabbath", "Гурт black sabbath грає.", "Гурт Black Sabbath грає."),
        ("Facebook: фейсбук", "Допис у фейсбуці.", "Допис у Facebook."),
        ("iPhone", "Новий Iphone вийшов.", "Новий iPhone вийшов."),
        ("Шольц: шолс", "Зустріч із шолсом.", "Зустріч із Шольцом."),
        ("F-16: еф шістнадцять", "Літаки еф шістнадцять і двадцять танків.", "Літаки F-16 і 20 танків."),
        ("F-16: еф шістнадцять", "Літаки еф 16 летять.", "Літаки F-16 летять."),
        ("F-16", "Літаки Ф-16 летять.", "Літаки F-16 летять."),
        ("Віталій Кличко", "Це мер кличко.", "Це мер Кличко."),
        ("Дія: дія", "Застосунок дія працює.", "Застосунок Дія працює."),
        ("Сто тисяч", "Вистава сто тисяч іде.", "Вистава Сто тисяч іде."),
        ("шекель", "Шекелі подорожчали.", "Шекелі подорожчали."),
    ],
)
def test_a_term_is_written_its_own_way(term, heard, expected):
    assert written(heard, term) == expected


@pytest.mark.parametrize(
    ("term", "heard"),
    [
        ("Надія", "Це наша надія."),
        ("Мороз", "Через мороз і вітер."),
        ("Жан", "Це сказала Жанна."),
        ("Філатов", "Були Філатов і Корбан."),
        ("Tim: тім", "Перед тим було тихо."),
        ("Telegram: телеграм", "Я отримав телеграму."),
        ("Наталія Мосейчук", "Це Наталя Іванова."),
        ("Patriot", "Він справжній патріот."),
        ("Нова пошта", "Вона нова. Пошта працює."),
        ("Одеса", "Это была Одесса, как всегда."),
        ("Київ", "Мы были в Киеве."),
        ("Apple", "We ate an apple there."),
    ],
)
def test_a_term_is_not_forced_on_another_word(term, heard):
    assert written(heard, term) == heard


def test_terms_from_python_need_not_be_clean():
    lexicon = Lexicon(["Кам’янець-Подільський", Term("Facebook", "фейсбук")])
    (turn,) = postprocess([Turn("S1", "uk", words("У кам'янці подільському є фейсбук."))], lexicon=lexicon)
    assert turn.text == "У Кам'янці-Подільському є Facebook."


def test_a_term_keeps_what_was_heard_and_its_time():
    _, term, _ = processed("Літак еф шістнадцять летить", "F-16: еф шістнадцять")
    assert (term.text, term.spoken, term.start_ms, term.end_ms) == ("F-16", "еф шістнадцять", 300, 900)


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("Ані будьчого підозрілого.", "Ані будь-чого підозрілого."),
        ("Будьхто знає обєкт.", "Будь-хто знає об'єкт."),
        ("Хай хто небудь скаже.", "Хай хто-небудь скаже."),
        ("Це були рятуваль ники.", "Це були рятувальники."),
        ("Я незнаю, що це.", "Я не знаю, що це."),
        ("Спроби «мароканських» рятувальників.", "Спроби «марокканських» рятувальників."),
        ("Это ктото сделал.", "Это кто-то сделал."),
    ],
)
def test_what_the_dictionary_settles_is_mended(heard, expected):
    assert written(heard) == expected


@pytest.mark.parametrize(
    "heard",
    [
        "Хай будь що буде.",
        "Він прийшов у день свята.",
        "Це Фордо і Бретт а не інші.",
        "Там дірав землі.",
        "Це рятуваль, ники.",
    ],
)
def test_and_nothing_else(heard):
    assert written(heard) == heard


def test_what_can_only_be_a_name_gets_a_capital():
    assert written("Це слісарчук, коваль і дедалі більше людей.") == "Це Слісарчук, коваль і дедалі більше людей."


def test_a_term_is_not_mended():
    assert written("Крамниця будьчого відкрилася.", "Будьчого") == "Крамниця Будьчого відкрилася."


def test_numbers_may_stay_as_spoken():
    heard = "За даними бі-бі-сі, минуло тридцять два дні."
    assert written(heard, numbers=False) == "За даними BBC, минуло тридцять два дні."
    number = processed(heard)[-2]
    assert (number.text, number.spoken, number.start_ms, number.end_ms) == ("32", "тридцять два", 1200, 1800)


def test_alternatives_are_mended_and_take_the_words_capital():
    others = [("бiг", 0.1), ("біг", 0.15), ("Бік", 0.3), ("бук", 0.2)]  # the first has a Latin i
    (word,) = processed([replace(words("бік")[0], alternatives=tuple(map(Alternative._make, others)))])
    assert word.alternatives == (("Біг", 0.25), ("Бук", 0.2))

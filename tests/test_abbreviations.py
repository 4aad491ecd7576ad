import pymorphy3
import pytest

from efir.postprocessor import abbreviation_lists as lists
from efir.postprocessor.abbreviations import ONE_WORD
from efir.postprocessor.written import normalize


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("бі-бі-сі", "BBC"),
        ("Бі-Бі-Сі повідомляє", "BBC повідомляє"),
        ("бі бі сі", "BBC"),
        ("«бібісі»,", "«BBC»,"),
        ("ббс", "BBC"),
        ("би-би-си", "BBC"),
        ("сі-ен-ен", "CNN"),
        ("ес бе у", "СБУ"),
        ("есбеу", "СБУ"),
        ("эс-бэ-у", "СБУ"),
        ("а у ес бе у у Києві", "а у СБУ у Києві"),
        ("ем ве ес і ес бе у", "МВС і СБУ"),
        ("о бе ес є", "ОБСЄ"),
        ("а-те-о", "АТО"),
        ("країни є ес", "країни ЄС"),
        ("сэ ш а", "США"),
        ("ЕС ЕМ ЕС", "SMS"),
        ("ес-ем-ес-повідомлення", "SMS-повідомлення"),
        ("ай-ті-компанія", "IT-компанія"),
        ("пе ер бе", "ПРБ"),
        ("джі-ті-ар-сі", "GTRC"),
    ],
)
def test_letter_names_become_letters(spoken, written):
    assert normalize(spoken) == written
    assert normalize(written) == written


@pytest.mark.parametrize(
    "text",
    [
        "а те о котрій",
        "це ті де не ем",
        "ха-ха-ха, ге-ге-ге, ай-ай-ай, о-о-о, е-е-ем",
        "бі-бі-бі, пі-пі, бе-бе-бе",
        "ні бе ні ме",
        "це бе",
        "ти ви",
        "те-бе, фе-е-ен",
        "ді-джей",
        "ес, бе, у",
        "ем ен ел",
        "а бе ве ге де е же зе",
        "а-бе-ве-ге-де-е-же-зе",
    ],
)
def test_words_and_interjections_stay(text):
    assert normalize(text) == text


def test_every_known_abbreviation_can_be_spelled():
    names = lists.CYRILLIC_NAMES | lists.LATIN_NAMES
    missed = [
        letters
        for letters in lists.KNOWN.split()
        if normalize("-".join(names[letter].split()[0] for letter in letters)) != letters
    ]
    assert missed == []


@pytest.mark.parametrize("language", ["uk", "ru"])
def test_no_run_together_spelling_is_a_word(language):
    analyzer = pymorphy3.MorphAnalyzer(lang=language)
    names = ["бібісі", "айбіем"]  # the dictionary has these very abbreviations
    assert [word for word in ONE_WORD if analyzer.word_is_known(word) and word not in names] == []

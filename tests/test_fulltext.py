"""What a query finds."""

import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
from alembic import command, config
from factories import transcript, words
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from shelves import Shelf
from sqlalchemy import create_engine, delete, update

from efir.errors import OptionError
from efir.kb import Archive
from efir.kb.rows import turn_row
from efir.kb.schema import recordings, transcripts, turns
from efir.kb.search import Filters
from efir.kb.search.candidates import candidates
from efir.kb.search.index import index_turns, unindex_turns
from efir.kb.search.passages import NEAR_WORDS
from efir.kb.search.patterns import expand
from efir.kb.search.syntax import parse
from efir.kb.source import Source
from efir.transcript import Turn, Word

pytestmark = pytest.mark.databases("sqlite", "postgres")

with_one_archive = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def shelf():
    with Archive() as archive:
        yield Shelf(archive)


def with_spoken(*pairs):
    timed = (Word(text, at * 300, at * 300 + 300, 0.9, "uk", spoken) for at, (text, spoken) in enumerate(pairs))
    return Turn("S1", "uk", tuple(timed))


FOUND = """
Київ Києві | Києві Київ | Зеленський Зеленського | зеленському ЗЕЛЕНСЬКИЙ | стіл стола | року рік | Кличка Кличко
Харьков Харькове | Зеленский Зеленскому | Зеленского Зеленский | Буданова Буданову | ёлка елки | елка ёлки
Шмигаленчук Шмигаленчукові | Шмигаленчука Шмигаленчуком | Кривоґузенка Кривогузенко | Бздирська Бздирської
Тарабуці Тарабука | Жмыхову Жмыховым | Хмелюків Хмелюковим
 здоров'я здоров’я | здоровʼя здоров'ям | здоров`я здоровʼя | мясо м'яса
м"ясо м'ясо | ганок ґанку | Kиїв Києві | київ Kиєвi | Ки́їв Київ | Київ Ки́єві | nato NАTО | Франківськ Івано-Франківську
Івано-Франківськ Івано-Франківська | міністр прем'єр-міністра | Зелен* Зеленою | 5 п'яти | п'ять 5 | 93 93-тя
93-тя 93-ї | 2,5 2.5 | сорок 40 | 20 двадцятого | 5:30 5:30
"""


@pytest.mark.parametrize(
    ("query", "text"), [pair.strip().split(" ") for pair in FOUND.strip().replace("\n", "|").split("|")]
)
def test_another_form_is_found(shelf, query, text):
    shelf.add(f"ось «{text}», кажуть")
    assert shelf.matched(query) == [f"«{text}»,"]


@pytest.mark.parametrize(
    ("query", "text"), [("Київ", "кий"), ("про", "при"), ("5", "25"), ("друга", "2"), ("2", "2,5")]
)
def test_another_word_is_not(shelf, query, text):
    shelf.add(text)
    assert shelf.matched(query) == []


def test_unicode_forms(shelf):
    shelf.add("Київ", unicodedata.normalize("NFD", "Київ"))
    assert len(shelf.matched("Київ", exact=True)) == len(shelf.matched(unicodedata.normalize("NFD", "Києві"))) == 2


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("32", "тридцяти двох"),
        ("тридцять два", "32"),
        ("2022", "дві тисячі двадцять другого"),
        ("дві тисячі двадцять другий", "2022"),
        ("25000", "25 тисяч"),
        ("25 тисяч", "25 000"),
        ("10 000", "десять тисяч"),
        ('"двадцять четверте лютого"', "24 лютого"),
        ('"93 бригада"', "93-ї бригади"),
    ],
)
def test_numbers(shelf, query, text):
    shelf.add(f"це {text} знову")
    assert shelf.matched(query) == [text]


def test_grouped_digits_are_one_number(shelf):
    shelf.add(with_spoken(("25\xa0000", "")))
    assert shelf.matched("25000") == shelf.matched("25 000") == shelf.matched("25 тисяч") == ["25\xa0000"]
    assert shelf.matched("25") == []


def test_the_spoken_form(shelf):
    shelf.add(with_spoken(("Зросло", "зросло"), ("25%", "двадцять п'ять відсотків"), ("ВВП.", "ве ве пе")))
    for query in ("25", "двадцять п'ять", "відсоток", '"25 відсотків"'):
        assert shelf.matched(query) == ["25%"]
    assert shelf.matched('"зросло 25 ве ве пе"', exact=True) == ["Зросло 25% ВВП."]
    assert shelf.matched("20") == shelf.matched("5") == shelf.matched('"5 відсотків"') == []


def test_operators(shelf):
    shelf.add("У Києві дощ.", "У Львові сонце.", "Сонце у Києві.", "Леся Українка")
    assert shelf.matched("Київ сонце") == ["Сонце Києві."]
    assert shelf.matched("Київ OR Львів -дощ") == ["Львові", "Києві."]
    assert shelf.matched("сонце Київ АБО Львів") == ["Львові сонце.", "Сонце Києві."]
    assert shelf.matched('Київ -"сонце у"') == ["Києві"]
    assert shelf.matched('"Леся Українка" OR Українка') == ["Леся Українка"]
    assert shelf.matched('"дощ у"') == shelf.matched("Київ", exact=True) == []
    for quoted in ('"Київ дощ"', "«Київ дощ»", "„Київ дощ“", "'Київ дощ'", '"Київ дощ', '"киє* дощ"'):
        assert shelf.matched(quoted) == ["Києві дощ."]
    assert shelf.matched("«дощ Київ»") == []


VOCABULARY = [("aa", "aa"), ("bb,", "bb"), ("cc", "cc"), ("aa-bb", "aa bb"), ("dd", "bb cc")]
runs = st.lists(
    st.tuples(st.sampled_from(VOCABULARY), st.sampled_from([0, 0, 0, 1, 7, 14, 29])), min_size=8, max_size=40
)
phrases = st.lists(st.sampled_from(["aa", "bb", "cc", "dd", "zz"]), min_size=1, max_size=7)


def scanned(said, phrase):
    """The last word of the longest match from each first word, by trying every reading."""

    def ends(place, rest, is_first):
        for reading in said[place] if place < len(said) else ():
            tokens = reading.strip(",").replace("-", " ").split()
            for tail in (tokens[start:] for start in range(len(tokens) if is_first else 1)):
                if tail[: len(rest)] == rest:
                    yield place
                elif rest[: len(tail)] == tail:
                    yield from ends(place + 1, rest[len(tail) :], False)

    return {first: max(lasts) for first in range(len(said)) if (lasts := list(ends(first, phrase, True)))}


@with_one_archive
@given(runs, phrases, st.sampled_from(["", "cc", "-cc"]))
def test_every_mention_once_as_a_scan_finds_it(shelf, run, phrase, other):
    said = [word for first, gap in run for word in [first, *[("zz", "zz")] * gap]]
    only = Filters(recording=shelf.add(with_spoken(*said)))
    for part in (phrase, phrase[:2], phrase[:1]):
        spans, others = scanned(said, part), scanned(said, ["cc"])
        expected = [
            (first, last)
            for first, last in spans.items()
            if not any(start < first and last <= end for start, end in spans.items())
            if not other or any(abs(start - first) <= NEAR_WORDS for start in others) == (other == "cc")
        ]
        hits = shelf.find(f'"{" ".join(part)}" {other}', only, limit=None).hits
        assert len(hits) == len(expected)
        for hit, (first, last) in zip(hits, expected, strict=True):
            places = {word.start_ms // 300 for word in hit.words}
            assert places >= set(range(first, last + 1)) and len(places) <= last - first + 1 + (other == "cc")


def test_a_long_phrase_across_passages(shelf):
    texts = [f"w{number}" for number in range(300)]
    shelf.add(" ".join(texts))
    for start in range(0, 250, 7):
        quote = " ".join(texts[start : start + 50])
        assert shelf.matched(f'"{quote}"') == [quote]


def test_common_inflected_neighbours(shelf, monkeypatch):
    monkeypatch.setattr("efir.kb.search.candidates.MANY_PASSAGES", 0)
    shelf.add("цього міста", "міста цього")
    assert shelf.matched('"це місто"') == ["цього міста"]


@with_one_archive
@given(
    st.text()
    | st.lists(st.sampled_from([*"\"«'*-():^+\0\ud800  07²", "OR", "NEAR", "NOT", "київ", "сто"])).map("".join)
)
def test_any_query_gets_an_answer_or_a_message(shelf, query):
    try:
        assert shelf.find(query, Filters(speaker=query, language=query, channel=query)).hits == []
        assert shelf.find(query).hits == []
    except OptionError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("query", "message"),
    [("", "needs a word"), ("-дощ", "minus"), ("к*", "prefix"), ("а OR -б", "OR"), ("так " * 10_000, "at most")],
    ids=range(5),
)
def test_messages(shelf, query, message):
    with pytest.raises(OptionError, match=message):
        shelf.find(query)


def test_a_hit(shelf):
    shelf.add("раз " * 10 + "у Києві, " + "два " * 10, air_time="2022-02-24T05:00:00")
    [hit] = shelf.find("Київ").hits
    assert (hit.start_ms, hit.end_ms, hit.speaker, hit.air_time) == (3300, 3600, "S1", "2022-02-24T05:00:00")
    assert hit.snippet == "… " + "раз " * 7 + "у Києві, " + "два " * 8 + "…"
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["Києві,"]


def test_filters(shelf):
    shelf.add("Київ", channel="Суспільне", programme="Новини", air_time="2022-02-24T23:59:00+02:00")
    shelf.add(Turn("S1", "uk", words("Київ")), Turn("S2", "ru", words("Київ", 900)), air_time="2022-03-01")
    shelf.add("Київ")
    shelf.archive.voices.name("2:S2", "Дар'я Коваль")
    for filters, expected in {
        Filters(channel="СУСПІЛЬНЕ", programme="новини"): [1],
        Filters(channel="інший"): [],
        Filters(since="2022-02-24", until="24.02.2022"): [1],
        Filters(since="2022-03"): [2, 2],
        Filters(until="2022"): [1, 2, 2],
        Filters(language="ru-RU"): [2],
        Filters(speaker="дар’я коваль"): [2],
        Filters(speaker="Коваль", language="uk"): [],
        Filters(speaker="3:s1"): [3],
        Filters(speaker="S1"): [1, 2, 3],
    }.items():
        assert shelf.recordings("Київ", filters, order="oldest") == expected, filters
    with pytest.raises(OptionError, match="not a date"):
        shelf.find("Київ", Filters(since="2022-02-30"))
    shelf.archive.voices.merge("2:S1", "2:S2")
    assert [hit.speaker for hit in shelf.find("Київ", Filters(speaker="Коваль")).hits] == ["Дар'я Коваль"] * 2


def test_order_and_pages(shelf):
    shelf.add("Київ", "Київ", air_time="2021-01-01")
    shelf.add("Києві", air_time="2023-01-01")
    shelf.add("Київ")
    shelf.add("Київ", air_time="2022-01-01")
    for order, expected in {"relevance": [1, 1, 4, 3, 2], "newest": [2, 4, 1, 1, 3], "oldest": [1, 1, 4, 2, 3]}.items():
        pages = [shelf.find("Київ", order=order, limit=2, offset=offset) for offset in (0, 2, 4)]
        assert [hit.recording for page in pages for hit in page.hits] == expected
        assert [page.has_more for page in pages] == [True, True, False]


def test_an_edit_is_searchable_with_its_transaction(shelf):
    shelf.add("у Києві", "і в Києві")
    edited = turn_row(1, 0, replace(transcript("x").turns[0], words=words("у Львові")))

    def edit(connection):
        unindex_turns(connection, 1, [0])
        connection.execute(update(turns).filter_by(transcript_id=1, position=0).values(edited))
        index_turns(connection, 1, [0])

    with shelf.archive.database.transaction(writes=True) as connection:
        edit(connection)
        connection.rollback()
    assert shelf.matched("Київ OR Львів") == ["Києві", "Києві"]
    with shelf.archive.database.transaction(writes=True) as connection:
        edit(connection)
    assert shelf.matched("Київ OR Львів") == ["Львові", "Києві"]


def test_removed_text_leaves_the_index(shelf):
    shelf.add("Київ")
    with shelf.archive.database.transaction(writes=True) as connection:
        connection.execute(delete(recordings))
        assert candidates(connection, expand(parse("Київ"))) == []


def test_only_the_shown_transcript_is_searched(shelf):
    shelf.add("Київ")
    shelf.archive.store(Source(Path("/media/0.mp3"), "0" * 64), transcript("Львів"))
    assert shelf.matched("Київ") == []


@pytest.mark.databases("sqlite")
def test_an_archive_from_before_the_search(home):
    home.mkdir()
    engine, options = create_engine(f"sqlite:///{home}/archive.sqlite"), config.Config()
    options.set_main_option("script_location", "efir.kb:migrations")
    with engine.begin() as connection:
        options.attributes["connection"] = connection
        command.upgrade(options, "0004")
        connection.exec_driver_sql("INSERT INTO recordings (id, sha256, path, transcript_id) VALUES (1, '', x'61', 7)")
        connection.exec_driver_sql(
            f"INSERT INTO {transcripts} VALUES (7, 1, '2024-01-01', 900, '{{}}', '[]', '{{}}', NULL)"
        )
        connection.execute(turns.insert(), turn_row(7, 3, transcript("у Києві").turns[0]))
    engine.dispose()
    with Archive() as archive:
        assert Shelf(archive).matched("Київ") == ["Києві"]

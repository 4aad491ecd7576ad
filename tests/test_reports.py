import json

import pytest
from factories import words
from shelves import Shelf

from efir.kb import Archive
from efir.kb.reports import mentions_over_time, talk_time
from efir.kb.search import Filters
from efir.transcript import Turn

pytestmark = pytest.mark.databases("sqlite", "postgres")


@pytest.fixture
def database():
    with Archive() as archive:
        shelf = Shelf(archive)
        shelf.add("Київ у Києві", air_time="2022-01-01T10:00:00", channel="Один")
        shelf.add(Turn("S1", "uk", words("дощ")), Turn("S2", "ru", words("Київ да", 900)), air_time="2022-01-31")
        shelf.add("сонце", air_time="2022-03-01")
        shelf.add("Києва")
        for who in ("1:S1", "2:S2"):
            archive.voices.name(who, "Олена")
        yield archive.database


def test_mentions_over_time(database):
    assert mentions_over_time(database, "Київ") == [("2022-01", 3, 2, 2), ("2022-03", 0, 0, 1), (None, 1, 1, 1)]
    assert mentions_over_time(database, "Київ", Filters(channel="один"), per="week") == [("2021-W52", 2, 1, 1)]
    assert mentions_over_time(database, "Київ", Filters(language="ru", since="2022"), per="year") == [("2022", 1, 1, 3)]


def test_talk_time(database):
    assert talk_time(database) == ({"Олена": 1500, "2:S1": 300, "3:S1": 300, "4:S1": 300}, {"uk": 1800, "ru": 600})
    assert talk_time(database, Filters(speaker="Олена", since="2022-01-02")) == ({"Олена": 600}, {"ru": 600})


def test_the_command(database, efir, cli):
    assert json.loads(cli("report", "Київ", "--channel", "Один", "--json").stdout) == {
        "mentions": [{"period": "2022-01", "mentions": 2, "recordings": 1, "searched": 1}],
        "speakers": [{"speaker": "Олена", "talk": 0.9}],
        "languages": [{"language": "uk", "talk": 0.9}],
    }
    assert ["ru", "00:00:01", "25%"] in map(str.split, efir("report").stdout.splitlines())
    assert '"undated",1,1,1' in cli("report", "Київ", "--csv").stdout

import os
from pathlib import Path
from urllib.parse import unquote

import pytest
from clients import HEARD, NEWS, refusal, retype
from factories import transcript

from efir.kb.source import Source

pytestmark = pytest.mark.databases("sqlite", "postgres")


@pytest.fixture(autouse=True)
def recordings(api):
    api.archive.store(NEWS, HEARD)
    for name in ("Ялта.mp3", "Ґанок 2022-02-24.mp3"):
        api.archive.store(Source(NEWS.path.with_name(name), name), transcript("Так."))
    api.archive.catalogue.register_unreadable(NEWS.path.with_name("їжак.mp3"), "no such file", {"channel": "Перший"})


def listed(api, **query):
    return [one["id"] for one in api.get("/recordings", params=query).json()]


def test_the_list_is_filtered_sorted_and_paged(api):
    assert listed(api) == [4, 3, 2, 1]
    assert listed(api, sort="name", descending=False) == [3, 4, 1, 2]
    assert listed(api, sort="duration") == [1, 3, 2, 4]
    assert (listed(api, q="ЯЛТ"), listed(api, q="архів"), listed(api, q="%")) == ([2], [], [])
    assert listed(api, state="failed") == listed(api, channel="Перший") == [4]
    assert listed(api, state="running") == []
    for query in ({}, {"q": "mp3"}):
        page = api.get("/recordings", params=query | {"limit": 2, "offset": 1})
        assert ([one["id"] for one in page.json()], page.headers["x-total-count"]) == ([3, 2], "4")


def test_a_description_changes_only_what_it_gives(api):
    api.patch("/recordings/1", json={"title": " <b>Новини</b> ", "channel": "Ера", "air_time": "24.02.2022 05:30"})
    found = api.patch("/recordings/1", json={"channel": "", "programme": "Ранок"}).json()
    assert (found["title"], found["channel"], found["air_time"][:16]) == ("<b>Новини</b>", None, "2022-02-24T05:30")
    assert api.get("/facets").json() == {"channel": ["Перший"], "programme": ["Ранок"]}
    assert "'колись'" in refusal(api.patch("/recordings/1", json={"title": "Інше", "air_time": "колись"}), 400)
    assert api.get("/recordings/1").json() == found


def test_the_review_state_follows_edits_until_someone_sets_it(api):
    retype(api, 0, "Привіт.")
    api.patch("/recordings/2", json={"review": "reviewed"})
    assert [listed(api, review=state) for state in ("in_review", "reviewed", "unreviewed")] == [[1], [2], [3]]


def test_edits_are_removed_only_by_force(api):
    retype(api, 0, "Привіт.")
    assert "people have edited" in refusal(api.delete("/recordings/1"), 400)
    assert api.delete("/recordings/1", params={"force": True}).status_code == 204
    assert api.get("/search", params={"q": "привіт"}).json() == []


@pytest.mark.parametrize("part", ["", "/transcript", "/revisions", "/export", "/audio", "/video"])
def test_an_unknown_recording_is_named(api, part):
    assert "recording 9" in refusal(api.get(f"/recordings/9{part}"), 404)


@pytest.mark.parametrize("name", ['a"; b=\r\nSet-Cookie: c.mp3', os.fsdecode(b"\xed\xee\xe2.mp3")])
def test_a_files_name_stays_text_in_a_header(api, name):
    api.archive.store(Source(Path("/архів", name), "b" * 64), HEARD)
    answer = api.get("/recordings/5/export", params={"format": "srt"})
    kind, _, sent = answer.headers["content-disposition"].partition("; filename*=UTF-8''")
    assert kind == "attachment" and not set(sent) & set('"; \r\n') and "set-cookie" not in answer.headers
    assert unquote(sent) == api.get("/recordings/5").json()["name"].replace(".mp3", ".srt")
    assert {hit["recording"] for hit in api.get("/search", params={"q": "вечір"}).json()} == {1, 5}
    assert api.get("/search.csv", params={"q": "вечір"}).status_code == 200


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/recordings/1/export?format=doc", 400, "unknown format 'doc'"),
        ("/recordings?limit=nan", 422, "query.limit"),
        ("/recordings?q=%00", 422, "query.q"),
        (f"/recordings/{10**30}", 422, "path.id"),
        ("/search?q=так&since=вчора", 400, "is not a date"),
        (f"/voices/appearances?name={10**30}:S1", 400, "no voice"),
    ],
)
def test_an_odd_value_is_named(api, path, status, cause):
    assert cause in refusal(api.get(path), status)

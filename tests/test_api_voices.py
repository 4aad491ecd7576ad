import pytest
from clients import HEARD, NEWS, draft, refusal, retype

pytestmark = pytest.mark.databases("sqlite", "postgres")

OTHER = NEWS._replace(sha256="b" * 64)


@pytest.fixture(autouse=True)
def recordings(api):
    """One voice in both."""
    api.archive.store(NEWS, HEARD)
    api.archive.store(OTHER, HEARD)


def name(api, who, name, **options):
    return api.post("/voices/name", json={"who": who, "name": name, **options})


def names(api):
    return [draft(api, recording_id)["speakers"][0]["name"] for recording_id in (1, 2)]


def test_a_name_reaches_other_recordings_until_it_is_taken_away_or_forgotten(api):
    name(api, "1:S1", "<i>Ганна</i>")
    assert api.get("/voices").json() == [{"name": "<i>Ганна</i>", "named": 1, "matched": 1, "suggested": 0}]
    name(api, "<i>Ганна</i>", "Ганна")
    found = api.get("/voices/appearances", params={"name": "ганна"}).json()
    assert [(one["recording"]["id"], one["naming"]) for one in found] == [(2, "automatic"), (1, "user")]
    assert api.get("/recordings/2/export").text.startswith("Ганна: ")
    name(api, "2:S1", None)
    assert names(api) == ["Ганна", None]
    api.delete("/voices", params={"who": "Ганна"})
    assert (names(api), api.get("/voices").json()) == ([None, None], [])


def test_a_name_that_is_not_remembered_stays_in_its_recording(api):
    name(api, "1:S1", "Слухач", remember=False)
    for step in (
        lambda: api.archive.store(NEWS, HEARD),
        lambda: retype(api, 0, "Привіт."),
        lambda: api.archive.store(NEWS, HEARD),
        lambda: api.post("/recordings/1/revisions", json={"revision": None}),
        lambda: api.post("/recordings/1/revisions", json={"revision": 1}),
    ):
        step()
        api.archive.store(OTHER, HEARD)
        assert names(api) == ["Слухач", None]
    name(api, "1:S1", "Слухач")
    assert names(api) == ["Слухач", "Слухач"]


def test_two_voices_merge(api):
    name(api, "1:S1", "Ганна"), name(api, "2:S1", "Аня")
    assert "merge them" in refusal(name(api, "Аня", "Ганна"), 400)
    api.post("/voices/merge", json={"who": "Аня", "into": "Ганна"})
    assert names(api) == ["Ганна", "Ганна"]


@pytest.mark.parametrize(
    ("who", "new", "cause"),
    [
        ("1:S7", "Ганна", "no speaker 1:S7"),
        ("1:S1", " ", "1 to"),
        ("1:S1", "S2", "label"),
        (f"{10**30}:S1", "Я", "no "),
    ],
)
def test_a_bad_naming_is_refused_with_its_cause(api, who, new, cause):
    assert cause in refusal(name(api, who, new), 400)

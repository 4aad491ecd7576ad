"""The lexicon, and punctuation alone."""

import pytest
from clients import refusal

from efir.folding import folded_words

pytestmark = pytest.mark.databases("sqlite", "postgres")


def test_terms_are_added_listed_and_removed(api):
    terms = [{"text": "AC/DC", "sounds_like": ["ейсі дісі"]}, {"text": "Натанз", "sounds_like": []}]
    assert api.post("/lexicon", json=terms).json() == {"added": 2, "changed": 0}
    assert api.get("/lexicon", params={"q": "НАТ"}).json() == terms[1:]
    page = api.get("/lexicon", params={"limit": 1})
    assert (page.json(), page.headers["x-total-count"]) == (terms[:1], "2")
    assert api.delete("/lexicon", params={"text": "ac/dc"}).status_code == 204
    assert "has no 'ac/dc'" in refusal(api.delete("/lexicon", params={"text": "ac/dc"}), 404)


def test_one_bad_term_adds_none(api):
    terms = [{"text": "Натанз"}, {"text": "Queen", "sounds_like": ["кв<і>н"]}]
    assert "кв<і>н" in refusal(api.post("/lexicon", json=terms), 400)
    assert api.get("/lexicon").json() == []


@pytest.mark.databases("sqlite")
def test_punctuation_keeps_the_words_and_the_lines(api):
    bare = "добрий вечір в ефірі новини\r\n\r\nякою буде погода завтра"
    first, blank, last = api.post("/punctuate", json={"text": bare}).json()["text"].split("\n")
    assert (first[0], first[-1], blank, last[0]) == ("Д", ".", "", "Я")
    assert folded_words(f"{first} {last}") == bare.split()
    assert api.post("/punctuate", json={"text": ""}).json() == {"text": ""}


@pytest.mark.databases("sqlite")
def test_text_that_cannot_be_punctuated_is_refused_with_its_cause(api):
    assert "xx" in refusal(api.post("/punctuate", json={"text": "так", "language": "xx"}), 400)
    assert "500000" in refusal(api.post("/punctuate", json={"text": "а" * 500_001}), 422)
    for body in (b'{"text": "\\ud800"}', b'{"text": '):
        assert "body" in refusal(
            api.post("/punctuate", content=body, headers={"Content-Type": "application/json"}), 422
        )

"""What people carry over from other search engines is understood or refused, never misread."""

import pytest
from factories import transcript

from efir import Archive
from efir.kb.search.syntax import QueryError, parse


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("Іран|Газа", "Іран OR Газа"), ("Оззі NOT Осборн", "Оззі -Осборн"), ("удар (Іран OR Газа)", "удар Іран OR Газа")],
)
def test_other_spellings_of_an_operator(typed, meant):
    assert parse(typed) == parse(meant)


@pytest.mark.parametrize("typed", ["(Іран удар) OR (Газа голод)", "Іран -Фордо OR Натанз", "*ядерн", "яд*ний"])
def test_what_cannot_be_done_is_refused(typed):
    with pytest.raises(QueryError):
        parse(typed)


def test_a_filter_that_nothing_passes_is_named(efir, tmp_path):
    (tmp_path / "a").write_text("sound")
    with Archive() as archive:
        archive.store(tmp_path / "a", transcript("Так"))
    told = efir("search", "так", "--language", "ua", "--speaker", "S1", "--from", "2022").stderr
    assert told.splitlines() == [f"Nothing in the archive passes --{one}." for one in ("language ua", "from 2022")] + [
        "No hits."
    ]

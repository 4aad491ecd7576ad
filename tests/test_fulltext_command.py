"""`efir search`, and its exports."""

import csv
import io
import json

import pytest
from shelves import Shelf

from efir.exports.hits import hits_as_csv
from efir.kb import Archive
from efir.tables import as_csv

pytestmark = pytest.mark.databases("sqlite", "postgres")


def test_json_and_text(efir, cli):
    with Archive() as archive:
        Shelf(archive).add("У Києві дощ.", "У Києві сонце.", path="/media/новини.mp3")
    [hit] = json.loads(efir("search", "Київ -дощ", "--json").stdout)
    expected = {"recording": 1, "path": "/media/новини.mp3", "name": "новини.mp3", "speaker": "S1", "start": 1.7}
    assert hit.items() >= (expected | {"end": 2.0, "snippet": "У Києві сонце."}).items()
    assert hit["words"] == [{"text": "Києві", "start": 1.7, "end": 2.0, "span": [2, 7]}]
    text = cli("search", "--", "-сонце", "Київ").stdout
    assert text == "1 00:00:00.300 00:00:00.600  новини.mp3  S1\n    У [Києві] дощ.\n"
    refused = cli("search", "***", "--json")
    assert (refused.returncode, refused.stderr) == (2, "efir: a query needs a word to look for\n")


def test_a_cut_list_says_so_and_csv_is_whole(cli):
    with Archive() as archive:
        Shelf(archive).add("Київ " * 70)
    first, second = cli("search", "Київ", "--json"), cli("search", "Київ", "--json", "--page", "2")
    assert len(json.loads(first.stdout)) == 50 and "--page 2" in first.stderr
    assert len(json.loads(second.stdout)) == 20 and not second.stderr
    assert len(cli("search", "Київ", "--csv").stdout.splitlines()) == 71


def test_csv_for_excel():
    with Archive() as archive:
        shelf = Shelf(archive)
        shelf.add('=1+1 у Києві, "так"', path="/media/@\udcff.mp3", channel="+1")
        content = hits_as_csv(shelf.find("Київ").hits, ";")
    assert content.startswith(b"\xef\xbb\xbf") and content.endswith(b"\r\n")
    [row] = csv.DictReader(io.StringIO(content.decode("utf-8-sig")), delimiter=";")
    assert (row["snippet"], row["file"], row["channel"]) == ('\'=1+1 у Києві, "так"', "'@\ufffd.mp3", "'+1")


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize("cell", ["=A1", "\t=A1", "\r+1", " -1", "@x", "a;=A1", "a,+1", 'a;"=A1"', "a\n=A1"])
@pytest.mark.parametrize("separator", ",;")
def test_no_cell_is_a_formula_whichever_separator_is_expected(cell, separator):
    rows = csv.reader(io.StringIO(as_csv([[1, cell]]).decode("utf-8-sig")), delimiter=separator)
    assert not any(part.lstrip(' "').startswith(tuple("=+-@")) for row in rows for part in row)

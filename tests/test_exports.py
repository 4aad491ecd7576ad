import json

import pytest
from factories import transcript

from efir import export
from efir.errors import OptionError


def test_json_keeps_the_contract():
    document = json.loads(export(transcript("Минуло 32 дні."), "json"))
    assert (document["version"], document["duration"], document["missed"]) == (1, 1.4, [])
    (turn,) = document["turns"]
    words = turn.pop("words")
    assert turn == {"speaker": "S1", "language": "uk", "start": 0, "end": 0.9, "text": "Минуло 32 дні."}
    assert words[1] == {"text": "32", "spoken": "32", "start": 0.3, "end": 0.6, "confidence": 0.9, "language": "uk"}


def test_txt_has_a_paragraph_for_each_turn():
    assert export(transcript("Хто це?", "Це я."), ".TXT").decode() == "Хто це?\n\nЦе я.\n"


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(OptionError, match="docx, txt, html"):
        export(transcript(), "doc")

import json
from dataclasses import replace

import pytest
from factories import transcript

from efir import export
from efir.errors import OptionError
from efir.exports.json import turn_fields
from efir.kb.rows import turn_row
from efir.transcript import Alternative
from efir.web.shapes import stored_turn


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


def test_a_stored_turn_is_served_as_the_json_export_writes_it():
    (turn,) = transcript("Добрий вечір.").turns
    turn = replace(turn, words=(replace(turn.words[0], alternatives=(Alternative("Добре", 0.25),)), turn.words[1]))
    assert stored_turn(7, turn_row(1, 7, turn)) == {"position": 7} | turn_fields(turn)

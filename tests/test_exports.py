import json
from itertools import pairwise

import pysubs2
import pytest
from factories import transcript, transcripts
from hypothesis import given

from efir import export
from efir.errors import OptionError


def cues(source):
    return pysubs2.SSAFile.from_string(export(source, "srt").decode(), "srt")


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
    with pytest.raises(OptionError, match="json, txt, srt"):
        export(transcript(), "doc")


def test_cues_break_at_sentences_and_not_after_prepositions():
    found = cues(
        transcript("Сьогодні в ефірі головні новини тижня. Уряд ухвалив рішення про виплати на наступний рік.")
    )
    assert [cue.plaintext for cue in found] == [
        "Сьогодні в ефірі головні новини тижня.",
        "Уряд ухвалив рішення\nпро виплати на наступний рік.",
    ]


def test_markup_in_words_stays_text():
    assert [cue.plaintext for cue in cues(transcript(r"<b> --> {\an8} &"))] == [r"‹b› --› (\an8) &"]


@given(transcripts())
def test_cues_keep_every_word_and_their_limits(source):
    found = cues(source)
    assert " ".join(cue.plaintext for cue in found).split() == [word.text for word in source.words]
    assert all(cue.end <= following.start for cue, following in pairwise(found))
    for cue in found:
        assert 0 < cue.duration <= 7000
        assert len(lines := cue.plaintext.split("\n")) <= 2
        assert max(map(len, lines)) <= 42

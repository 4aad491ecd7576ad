from dataclasses import replace

import pytest
from factories import transcript, transcripts, words
from hypothesis import given

from efir import export
from efir.transcript import Media, Transcript, Turn, Word

NEWS = Transcript(
    9000,
    (
        Turn("Олена Коваль", "uk", words("Добрий вечір.", 400) + words("Новини.", 4000)),
        Turn("S2", "uk", words("Так!", 4500)),
    ),
    media=Media("Новини 24.02 (вечір).mxf"),
)


def lines(source, format):
    return export(source, format).decode().splitlines()


def test_rttm_has_a_line_for_each_turn_and_leaves_out_long_pauses():
    assert lines(NEWS, "rttm") == [
        "SPEAKER Новини_24.02_(вечір) 1 0.400 0.600 <NA> <NA> Олена_Коваль <NA> <NA>",
        "SPEAKER Новини_24.02_(вечір) 1 4.000 0.300 <NA> <NA> Олена_Коваль <NA> <NA>",
        "SPEAKER Новини_24.02_(вечір) 1 4.500 0.300 <NA> <NA> S2 <NA> <NA>",
    ]


@pytest.mark.parametrize(
    ("name", "recording"),
    [("Новини 24.02.wav", "Новини_24.02"), ('"Факти\xa0дня;\n2.mp3', "Факти_дня_2"), ("", "recording")],
)
def test_pyannote_reads_the_rttm(tmp_path, name, recording):
    loader = pytest.importorskip("pyannote.database.util")
    (tmp_path / "news.rttm").write_bytes(export(replace(NEWS, media=Media(name)), "rttm"))
    tracks = loader.load_rttm(tmp_path / "news.rttm")[recording].itertracks(yield_label=True)
    assert [(part.start, round(part.end, 3), speaker) for part, _, speaker in tracks] == [
        (0.4, 1.0, "Олена_Коваль"),
        (4.0, 4.3, "Олена_Коваль"),
        (4.5, 4.8, "S2"),
    ]


def test_a_ctm_word_has_no_space_or_marks():
    said = (
        Word("«М’ясо» —", 0, 500, 0.5),
        Word("32,", 500, 1100, 0.97, spoken="тридцять два"),
        Word("20\xa0000", 1100, 1500, 1),
        Word("…", 1500, 1600, 1),
    )
    assert lines(Transcript(2000, (Turn("S1", "uk", said),), media=Media("a b.wav")), "ctm") == [
        "a_b 1 0.000 0.500 м'ясо 0.500",
        "a_b 1 0.500 0.300 тридцять 0.970",
        "a_b 1 0.800 0.300 два 0.970",
        "a_b 1 1.100 0.400 20000 1.000",
    ]


@given(transcripts())
def test_ctm_lines_have_six_fields_and_are_in_order(source):
    rows = [line.split() for line in lines(source, "ctm")]
    starts = [float(start) for _, _, start, _, _, _ in rows]
    assert starts == sorted(starts)


def test_ctm_is_in_the_order_of_time_where_turns_overlap():
    source = Transcript(900, (Turn("S1", "uk", words("раз два три")), Turn("S2", "uk", words("угу", 400))))
    assert [line.split()[4] for line in lines(source, "ctm")] == ["раз", "два", "угу", "три"]


def test_no_speech_is_an_empty_file():
    assert export(transcript(), "rttm") == export(transcript(), "ctm") == b""

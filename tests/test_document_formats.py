import csv
import io
from dataclasses import replace

import docx
import pytest
from awkward import AWKWARD, NAME, TEXTS
from docx.oxml.ns import qn
from factories import transcript, transcripts, words
from hypothesis import given
from praatio import textgrid

from efir import ExportOptions, export
from efir.errors import OptionError
from efir.exports import FORMATS, Order, fulfil
from efir.exports.json import from_json
from efir.exports.order import Audio
from efir.transcript import Transcript, Turn, Word

TIMED = ExportOptions(timecodes=True, start_timecode="10:00:00:00")


def document(source, options=None):
    return docx.Document(io.BytesIO(export(source, "docx", options)))


def tiers(source, folder):
    (path := folder / "a.TextGrid").write_bytes(export(source, "textgrid"))
    grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=True, reportingMode="error")
    for tier in grid.tiers:
        edges = [0, *(time for entry in tier.entries for time in entry[:2]), grid.maxTimestamp]
        assert edges[::2] == edges[1::2] and all(entry.start < entry.end for entry in tier.entries)
    return {tier.name: [tuple(entry) for entry in tier.entries if entry.label] for tier in grid.tiers}


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_takes_an_empty_transcript(format):
    assert isinstance(export(transcript(), format, TIMED), bytes)


def test_an_empty_transcript_reads_back_and_has_no_cue():
    assert from_json(export(transcript(), "json", TIMED).decode()) == transcript()
    assert export(transcript(), "srt", TIMED).decode("utf-8-sig").strip() == ""


def test_txt_with_timecodes():
    assert (
        export(AWKWARD, "txt", TIMED).decode() == f"[10:00:00:10] {NAME}: {TEXTS[0]}\n\n[10:00:03:00] S2: {TEXTS[1]}\n"
    )


def test_only_timecodes_divide_a_long_turn_in_txt():
    long = transcript("Раз два три чотири. " * 60)
    assert export(long, "txt").decode() == f"{long.text}\n"
    timed = export(long, "txt", ExportOptions(timecodes=True)).decode().split("\n\n")
    assert [paragraph[:14] for paragraph in timed] == ["[00:00:00] Раз", "[00:00:45] Раз"]


def test_docx_has_styled_speakers_and_text():
    read = document(AWKWARD, TIMED)
    title = '$(touch x); "новини" |'
    assert read.core_properties.title.endswith(title) and read.paragraphs[0].text.endswith(title)
    assert (read.core_properties.author, read.core_properties.language) == ("Efir", "uk-UA")
    assert [(paragraph.style.name, paragraph.text) for paragraph in read.paragraphs[1:]] == [
        ("Subtitle", "00:00:05"),
        ("Speaker", NAME),
        ("Timed Speech", f"10:00:00:10\t{TEXTS[0]}"),
        ("Speaker", "S2"),
        ("Timed Speech", f"10:00:03:00\t{TEXTS[1]}"),
    ]


def test_docx_marks_languages_and_drops_control_characters():
    said = (Word("Так\x00\ufffe\x0b", 0, 1, 1), Word("конечно", 1, 2, 1, "ru"), Word("yes", 2, 3, 1, "en"))
    runs = document(Transcript(3, (Turn("S1", "uk", said),))).paragraphs[2].runs
    assert [(run.text.strip(), run.element.rPr.find(qn("w:lang")).get(qn("w:val"))) for run in runs] == [
        ("Так", "uk-UA"),
        ("конечно", "ru-RU"),
        ("yes", "en-GB"),
    ]


@given(transcripts())
def test_docx_keeps_every_word(source):
    speech = (paragraph.text for paragraph in document(source).paragraphs if paragraph.style.name == "Speech")
    assert " ".join(speech).split() == source.text.split()


def test_csv_has_a_row_for_each_turn_and_no_formula():
    assert list(csv.reader(io.StringIO(export(AWKWARD, "csv", TIMED).decode("utf-8-sig")))) == [
        ["start", "end", "speaker", "language", "confidence", "text", "start_timecode", "end_timecode"],
        ["00:00:00.400", "00:00:02.500", NAME, "uk", "0.9", f"'{TEXTS[0]}", "10:00:00:10", "10:00:02:12"],
        ["00:00:03.000", "00:00:03.900", "S2", "uk", "0.9", TEXTS[1], "10:00:03:00", "10:00:03:22"],
    ]


def test_textgrid_has_each_speakers_turns_and_words(tmp_path):
    assert tiers(AWKWARD, tmp_path) == {
        f"{turn.speaker} - {kind}": [(part.start_ms / 1000, part.end_ms / 1000, part.text) for part in parts]
        for turn in AWKWARD.turns
        for kind, parts in (("turns", [turn]), ("words", turn.words))
    }


def test_textgrid_keeps_empty_and_overlapping_words(tmp_path):
    said = (Word("а", 0, 0, 1), Word("б", 0, 900, 1), Word("в", 500, 700, 1), Word("г", 1000, 1000, 1))
    assert tiers(Transcript(1000, (Turn("S1", "uk", said),)), tmp_path)["S1 - words"] == [
        (0, 0.001, "а"),
        (0.001, 0.5, "б"),
        (0.5, 0.7, "в"),
        (1, 1.001, "г"),
    ]
    assert tiers(transcript(), tmp_path) == {"S1 - turns": [], "S1 - words": []}


def test_pyannote_reads_the_stm(tmp_path):
    loader = pytest.importorskip("pyannote.database.util")
    (tmp_path / "a.stm").write_bytes(export(AWKWARD, "stm"))
    (annotation,) = loader.load_stm(tmp_path / "a.stm").values()
    assert [(part.start, part.end) for part in annotation.itersegments()] == [(0.4, 2.5), (3, 3.9)]
    texts = [line.split(maxsplit=5)[5] for line in (tmp_path / "a.stm").read_text("utf-8").splitlines()]
    assert texts == ["1 1 b script так", "добрий вечір друзі"]


def test_a_page_refuses_too_much_audio_before_reading_it():
    long = Transcript(13 * 3_600_000, (Turn("S1", "uk", words("Так.")),))
    order = Order(long, audio=Audio("a" * 64, True, pytest.fail, pytest.fail))
    with pytest.raises(OptionError, match="at most 12 hours"):
        fulfil(order, "html")
    assert "Так." in fulfil(order._replace(options=replace(TIMED, audio=False)), "html").decode()

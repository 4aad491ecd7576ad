"""Subtitles as people save them, down to words and speakers."""

from itertools import product
from pathlib import Path

import pytest
from factories import transcripts
from hypothesis import given

from efir.exports import ExportOptions, export
from efir.pipeline.importing.reading import from_cues
from efir.subtitle_files import parse_subtitles
from efir.textfile import TextFileError

SRT = "1\n00:00:01,500 --> 00:00:03,000\nДобрий вечір,\nу нас\n\n2\n00:00:04,000 --> 00:00:05,000\n2024\n\n"
CUES = [(1500, 3000, "Добрий вечір, у нас"), (4000, 5000, "2024")]
VTT = """WEBVTT - Новини
Kind: captions

STYLE
::cue { color: red }

REGION
id:low

перша
00:01.5 --> 00:03.000 align:start line:0%
<v.loud Оля><c.red>Добрий</c> <00:02.000>вечір,
у&#32;нас</v>

NOTE перевірити
це

друга
00:04.000 --> 00:05.000
2024
"""
YOUTUBE = """WEBVTT

00:00:01.000 --> 00:00:03.000 align:start position:0%
\x20
добрий<00:00:02.500><c> вечір</c>

00:00:03.000 --> 00:00:03.010
добрий вечір
\x20

00:00:03.010 --> 00:00:04.000
добрий вечір
так

00:00:04.000 --> 00:00:04.010
так
\x20

00:00:04.010 --> 00:00:05.000
так
так
"""


def parsed(text):
    return parse_subtitles(text, Path("a.srt"))


def imported(text):
    return from_cues(parsed(text).cues, Path("a.srt"), None, None, None, print)


def timed(*texts):
    return "".join(f"00:{n:02},000 --> 00:{n:02},900\n{text}\n\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    "text",
    [
        SRT,
        VTT,
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("1\n", "", 1).replace("\n2\n", "\n"),
        SRT.replace("1\n", "", 1).replace("\n\n2\n", "\n"),
        SRT.replace("\n2\n", "\n\ufeff17\n"),
        SRT.replace("\n2\n", "\n2 "),
        SRT.replace(",500", ".5").replace("00:00:0", "0:0"),
        SRT.replace(",500", ":500").replace(" --> ", "->"),
        SRT.replace("03,000", "03,000  X1:40 X2:600 Y1:20 Y2:50"),
        SRT.replace("03,000\n", "03,000 "),
        SRT.replace("у нас", '{\\an8}<font color="red"><I>у</I></font>&nbsp;нас'),
        SRT[SRT.index("2\n") :] + SRT,
        "Новини\n\n" + SRT,
    ],
)
def test_every_way_of_saving_gives_the_same_cues(text):
    assert [(cue.start_ms, cue.end_ms, cue.text) for cue in parsed(text).cues] == CUES


@pytest.mark.parametrize(
    "timing",
    ["00:00:0x,000 --> 00:00:05,000", "00:00:04,000 00:00:05,000", "00:00:04,000 -->", "00:0", "Текст без часу",
     "00:00:06,000 --> 00:00:05,000", "00:00:04:10 --> 00:00:05:00", "00:00:74,000 --> 00:00:75,000"],
)  # fmt: skip
def test_a_broken_timing_is_named_by_its_line(timing):
    with pytest.raises(TextFileError, match="line 7"):
        parsed(SRT.replace("00:00:04,000 --> 00:00:05,000", timing))


@pytest.mark.parametrize(
    "text", ["<нерозбірливо> так", "a < b > c", "А --> Б", "10:00 - 11:00", "R&reg", "♪ ♪", "-5 °C"]
)
def test_text_that_looks_like_markup_is_kept(text):
    assert imported(timed(text)).text == text


def test_rolling_lines_are_read_once_and_keep_their_words_times():
    words = list(imported(YOUTUBE).words)
    assert [(w.text, w.start_ms) for w in words] == [("добрий", 1000), ("вечір", 2500), ("так", 3010), ("так", 4010)]
    assert imported(timed("Так.", "Так.", "Так.\nНі.", "Два\nрядки.")).text.count("Так.") == 3


def test_dashes_and_voices_change_the_speaker():
    found = imported(timed("- Хто це?\n-Я.", "Київ\n— столиця.", "– Так. – Ні.", "<v Оля>Все.", "<v S1>Кінець."))
    assert [turn.speaker for turn in found.turns] == ["S2", "S3", "S2", "S3", "Оля", "S1"]
    assert found.text == "Хто це?\nЯ. Київ — столиця.\nТак.\nНі.\nВсе.\nКінець."


def test_words_of_overlapping_cues_stay_in_order_and_get_their_forms():
    text = "00:01,0 --> 00:09,0\nЦе ваші «Новини».\n00:02,0 --> 00:03,0\nЧто это\n00:02,0 --> 00:04,0\nбыло?"
    found = imported(text)
    assert [(turn.language, turn.start_ms, turn.end_ms) for turn in found.turns] == [
        ("uk", 1000, 2000),
        ("ru", 2000, 4000),
    ]
    assert [word.spoken for word in found.words] == ["це", "ваші", "новини", "что", "это", "было"]


@given(transcripts().filter(lambda one: one.turns))
def test_our_own_subtitles_come_back_with_the_same_words(transcript):
    for format, has_names in product(("srt", "vtt"), (False, True)):
        found = imported(export(transcript, format, ExportOptions(speaker_names=has_names)).decode())
        assert found.text.split() == transcript.text.split()

"""Each format, read back by another project's parser."""

import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import pysubs2
import pytest
from factories import transcript, transcripts, words
from hypothesis import given, settings
from media_files import Track, read, silence, write
from ttconv import model
from ttconv.imsc import reader as ttml_reader
from ttconv.srt import reader as srt_reader
from ttconv.stl import reader as stl_reader
from ttconv.stl.config import STLReaderConfiguration
from ttconv.vtt import reader as vtt_reader

from efir.errors import OptionError
from efir.exports import ExportOptions, Order, fulfil
from efir.exports.charsets import romanized
from efir.exports.cues import ordered_cues
from efir.exports.profiles import PROFILES, Profile
from efir.transcript import Media, Transcript, Turn

MARKUP = r"<b> --> & {\an8} =1+1 &amp; \N"
BROADCAST = PROFILES["broadcast"]
READERS = {
    "srt": lambda content: srt_reader.to_model(io.StringIO(content.decode())),
    "vtt": lambda content: vtt_reader.to_model(io.StringIO(content.decode())),
    "ttml": lambda content: ttml_reader.to_model(ElementTree.parse(io.BytesIO(content))),
    "stl": lambda content: stl_reader.to_model(io.BytesIO(content), STLReaderConfiguration(program_start_tc="TCP")),
}


def written(source, format, title=None, **options):
    notes = []
    return fulfil(Order(source, ExportOptions(**{"profile": BROADCAST} | options), notes.append, title), format), notes


def read_back(source, format, **options):
    body = READERS[format](written(source, format, **options)[0]).get_body()
    paragraphs = [one for one in body.dfs_iterator() if isinstance(one, model.P)] if body else []
    return [(round((p.get_begin() or 0) * 1000), round(p.get_end() * 1000), text_of(p)) for p in paragraphs]


def text_of(element):
    if isinstance(element, model.Text):
        return element.get_text()
    return "\n" if isinstance(element, model.Br) else "".join(map(text_of, element))


def expected(source, profile=BROADCAST, **how):
    return [(*cue[:2], "\n".join(cue.lines)) for cue in ordered_cues(Order(source, ExportOptions(profile)), **how)]


def at(start_ms, **media):
    turn = Turn("S1", "uk", words("Добрий вечір усім.", start_ms, 400))
    return Transcript(start_ms + 9000, (turn,), media=Media(**media))


def in_and_out(content):
    return tuple(content[1029:1033]), tuple(content[1033:1037])


@pytest.mark.parametrize("format", ["srt", "vtt", "ttml"])
@settings(max_examples=20)
@given(source=transcripts())
def test_words_and_times_are_read_back(format, source):
    assert read_back(source, format) == expected(source)


@pytest.mark.parametrize("profile", [BROADCAST, Profile(line_length=37, lines=4)])
@settings(max_examples=20)
@given(source=transcripts())
def test_stl_is_read_back_to_the_last_frame_shown(profile, source):
    cues = expected(source, profile, on_frames=True)
    found = read_back(source, "stl", profile=profile, start_timecode="10:00:00:00")
    assert found == [(start_ms, end_ms - 40, text.replace("ґ", "г")) for start_ms, end_ms, text in cues]


@pytest.mark.parametrize("format", ["vtt", "ttml", "stl"])
def test_markup_stays_text(format):
    assert [text for *_, text in read_back(transcript(MARKUP), format)] == [MARKUP]


def test_srt_has_stand_ins_for_markup_and_reports_them():
    content, notes = written(transcript(MARKUP), "srt")
    inert = r"‹b› --› & (\an8) =1+1 ＆amp; ＼N"
    assert [cue.plaintext for cue in pysubs2.SSAFile.from_string(content.decode(), "srt")] == [inert]
    assert read_back(transcript(MARKUP), "srt")[0][2] == inert
    assert notes == [
        "SRT cannot escape markup, so wrote < as ‹ (1), > as › (2), { as ( (1), } as ) (1), & as ＆ (1), \\ as ＼ (1)"
    ]


@pytest.mark.parametrize("text", ["ціна < 5 гривень", "ціна > 5 гривень", "AT&T і M & M"])
def test_srt_leaves_harmless_signs(text):
    content, notes = written(transcript(text), "srt")
    assert (pysubs2.SSAFile.from_string(content.decode(), "srt")[0].plaintext, notes) == (text, [])


@pytest.mark.parametrize("format", ["srt", "vtt", "ttml"])
def test_a_start_timecode_does_not_shift_media_time(format):
    assert read_back(at(2000, start_timecode="10:00:00:00"), format, start_timecode="11:00:00:00")[0][0] == 2000


def test_ttml_declares_its_profile_and_languages():
    source = transcript("Добрий вечір усім.", "Це головні новини.", "Good evening.")
    source = replace(source, turns=(*source.turns[:2], replace(source.turns[2], language="en")))
    root, language = ElementTree.fromstring(written(source, "ttml")[0]), "{http://www.w3.org/XML/1998/namespace}lang"
    assert root.findtext(".//{*}conformsToStandard") == "urn:ebu:tt:distribution:2014-01"
    assert [one.get(language) for one in (root, *root.findall(".//{*}p"))] == ["uk", None, None, "en"]


def test_ttml_keeps_to_the_values_of_ebu_tt_d():
    root = ElementTree.fromstring(written(at(3_600_000, start_timecode="10:00:00:00"), "ttml")[0])
    values = {name.rpartition("}")[2]: value for one in root.iter() for name, value in one.attrib.items()}
    assert (values["timeBase"], values["begin"], values["end"]) == ("media", "01:00:00.000", "01:00:01.600")
    assert all(re.fullmatch(r"\d+% \d+%", values[name]) for name in ("origin", "extent"))
    assert all(re.fullmatch("#[0-9A-F]{6}", values[name]) for name in ("color", "backgroundColor"))


def test_an_mxfs_timecode_is_added_to_stl_once_and_never_to_vtt(tmp_path):
    path = write(tmp_path / "tape.mxf", Track(silence(1)), video=1, tags={"timecode": "10:00:00:00"})
    source = replace(at(2000), media=read(path).media)
    assert in_and_out(written(source, "stl")[0])[0] == (10, 0, 2, 0)
    assert read_back(source, "stl")[0][0] == read_back(source, "vtt")[0][0] == 2000


def test_stl_reports_each_stand_in():
    source = transcript("«Ґанок» — м’ясо… 5 ₴ café 漢")
    assert read_back(source, "stl")[0][2] == '"Ганок" - м\'ясо... 5 грн cafe ?'
    assert written(source, "stl")[1] == [
        'STL\'s character table is ISO 8859-5, so wrote « as " (1), Ґ as Г (1), » as " (1), — as - (1), '
        "’ as ' (1), … as ... (1), ₴ as грн (1), é as e (1), 漢 as ? (1)"
    ]


def test_stl_rows_fit_teletext_after_stand_ins():
    source = transcript("так… " * 40)
    assert max(len(line) for *_, text in read_back(source, "stl", profile=Profile()) for line in text.split("\n")) <= 37
    assert "37 characters" in written(source, "stl", profile=Profile())[1][0]


def test_a_long_stl_cue_goes_on_in_an_extension_block():
    source, profile = transcript("відповідальність " * 8), Profile(line_length=37, lines=4)
    content, _ = written(source, "stl", profile=profile)
    assert (content[238:248], content[1024 + 3], content[1152 + 3]) == (b"0000200001", 0, 0xFF)
    assert read_back(source, "stl", profile=profile)[0][2].split() == source.text.split()


def test_the_stl_header():
    content, _ = written(at(2000, start_timecode="10:00:00:00"), "stl", "Єдині новини — «Щедрик»")
    assert content[:48].rstrip() == b'850STL25.0110149Yedyni novyny - "Shchedryk"'
    assert (content[255:277], len(content)) == (b"1100000001000020011UKR", 1024 + 128)


def test_titles_are_romanized():
    assert romanized("Згорани, Знам’янка, ЮРІЙ, Ёлка № 5 ₴") == "Zghorany, Znamianka, YURII, Elka No 5 hrn"


@pytest.mark.parametrize(
    ("start_ms", "rate", "start", "label"),
    [
        (2000, None, None, (0, 0, 2, 0)),
        (2000, "25", "10:00:00:10", (10, 0, 2, 10)),
        (2000, "50", "10:00:00:10", (10, 0, 2, 5)),
        (2000, None, "09:59:59.480", (10, 0, 1, 12)),
        (2000, "25", "23:59:59:00", (0, 0, 1, 0)),
        (60_060, "30000/1001", "10:00:00;00", (10, 1, 0, 2)),
        (60_060, "30000/1001", "10:00:00:00", (10, 1, 0, 0)),
    ],
)
def test_stl_is_on_the_programmes_timecode(start_ms, rate, start, label):
    assert in_and_out(written(at(start_ms, frame_rate=rate, start_timecode=start), "stl")[0])[0] == label


def test_drop_frame_is_read_back():
    found = read_back(at(3_725_000, frame_rate="30000/1001", start_timecode="10:00:00;00"), "stl")
    assert found[0][0] == pytest.approx(3_725_000, abs=17)


def test_options_take_the_place_of_the_medias_timecode():
    source = at(2000, frame_rate="24", start_timecode="01:00:00:00")
    content, _ = written(source, "stl", frame_rate="25", start_timecode="10:00:00:00")
    assert in_and_out(content) == ((10, 0, 2, 0), (10, 0, 3, 14))


def test_stl_tells_of_midnight():
    assert "midnight" in written(at(2000, start_timecode="23:59:59:00"), "stl")[1][0]


@pytest.mark.parametrize(("source", "cause"), [(at(0, frame_rate="24000/1001"), "not 23.976"), (at(10**8), "24 hours")])
def test_stl_refuses_what_it_cannot_hold(source, cause):
    with pytest.raises(OptionError, match=cause):
        written(source, "stl")

"""Whatever is typed or saved gives a sound result or a clear refusal."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mutations import ODD_TEXTS, spoiled

from efir import air_time
from efir.errors import EfirError
from efir.evaluation.marks import score_marks
from efir.evaluation.references import Reference, read_reference
from efir.exports.order import ExportOptions
from efir.exports.profiles import Profile, load_profile
from efir.exports.timecodes import checked_frame_rate, checked_timecode, timecode
from efir.kb.search.syntax import parse
from efir.knowledge.terms import read_terms, term_key, typed_term
from efir.pipeline.alignment.script import script_words
from efir.pipeline.importing.reading import from_cues
from efir.pipeline.manifest import read_manifest
from efir.postprocessor.spelling import spoken_form
from efir.postprocessor.written import normalize, written_words
from efir.subtitle_files import parse_subtitles
from efir.transcript import Media, Word

LONG = 200_000  # characters: work that grows as the square of this takes minutes
MANIFEST = "Файл;Назва;Дата ефіру;Час\na.mp3;Ранок;24.02.2022;5:30\nb.mp3;Вечір;25 лютого 2022;\nc.mp3;Ніч;44616;0,75\n"
DATES = ["24.02.2022 5:30", "2022-02-24T05:30:00-05:00", "чт, 24 лютого 2022 р. о 5:30", "2/24/22 5 PM EET", "44616,25"]
NUMERALS = """нуль один дві п'ять десять двадцять сорок сто двісті тисяча тисяч мільйонів перше п'ятій десятих цілих
    кома крапка року лютого відсотків номер о в і пів на плюс хвилин двадцятирічний бі сі ес бе у 5 05 9.30 2022 No
""".split()


def from_file(read, name, text):
    with TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_text(text, "utf-8")
        return read(path)


def manifest(text):
    return from_file(lambda path: read_manifest(path, lambda _: None), "a.csv", text)


def profile(text):
    return from_file(lambda path: load_profile(str(path)), "a.toml", text)


def imported(text):
    return from_cues(parse_subtitles(text, Path("a.srt")).cues, Path("a.srt"), None, None, None, print)


def cue(text, number=1):
    return f"{number}\n00:00:{number:02},000 --> 00:00:{number:02},900\n{text}\n\n"


@given(st.lists(st.tuples(st.sampled_from([*NUMERALS * 3, *ODD_TEXTS, "хліб"]), st.sampled_from([*"    -", ", "]))))
def test_numbers_take_no_other_word_with_them(pieces):
    text = "".join(word + gap for word, gap in pieces)
    assert normalize(text).count("хліб") == text.count("хліб")
    words = [Word(word, at, at + 1, 1, "uk", word) for at, word in enumerate(text.split())]
    assert " ".join(word.spoken for word in written_words(words)).split() == text.split()


@given(spoiled('"добрий вечір" OR новин* -погода 25 000', "NOT 'дощ' (а | б) двадцять п'ять", pieces=["\ud800"]))
def test_a_query_has_words_or_is_refused(text):
    with suppress(EfirError):
        query = parse(text)
        terms = [*(term for terms in query.wanted for term in terms), *query.unwanted]
        assert query.wanted and all(term.words and all(map(str.isprintable, term.words)) for term in terms)


@given(spoiled(*DATES, pieces=["\ud800"]), spoiled("5:30", "0,75", "05:30-06:00"))
def test_an_air_time_is_iso_and_reads_as_itself(text, time):
    found = [air_time.from_tag(text), air_time.from_file_name(text), air_time.from_file_name(text, "%d %b %Y")]
    with suppress(ValueError):
        found.append(air_time.parsed(text))
        found.append(air_time.with_time(found[-1], time))
    for one in filter(None, found):
        assert 1920 <= datetime.fromisoformat(one).year <= 2099 and air_time.from_tag(one) == one


@given(spoiled(MANIFEST))
def test_a_manifest_loses_no_untouched_row(text):
    with suppress(EfirError):
        names = [entry.path.name for entry in manifest(text)]
        is_whole = text.startswith(MANIFEST.partition("\n")[0] + "\n") and text.count('"') < 2
        assert not is_whole or set(re.findall(r"(?m)^(\w\.mp3);", text)) <= set(names)


@pytest.mark.parametrize("text", [MANIFEST.replace(";Ранок", ';"Ранок'), re.sub(";(?=Ранок|Ніч)", ';"', MANIFEST)])
def test_an_open_quotation_mark_does_not_swallow_rows(text):
    with pytest.raises(EfirError, match=r"line 2: .*left open"):
        manifest(text)
    assert manifest(MANIFEST.replace("Ранок", '"Добрий\nранок"'))[0].title == "Добрий ранок"


@given(spoiled("Black Sabbath: блек себет\n- F-16\nІВАН ПЕТРЕНКО\n", "term,sounds like\nHIMARS,хаймарс\nДія+,\n"))
def test_a_term_has_a_key_and_can_be_shown(text):
    with suppress(EfirError):
        terms = from_file(read_terms, "a.txt", text)
        assert terms and all(term_key(term.text) and term.text.isprintable() for term in terms)


@given(st.just("29.97") | spoiled("25", "30000/1001"), st.just("10:00:00") | spoiled("10:00:00;02", "01:00:00.500"))
def test_timecodes_are_well_formed(rate, start):
    with suppress(EfirError):
        options = ExportOptions(frame_rate=checked_frame_rate(rate), start_timecode=checked_timecode(start))
        assert options.start_timecode.isascii()
        assert re.fullmatch(r"[0-2]\d(:[0-5]\d){2}[:;]\d{2,3}", timecode(61_000, Media(), options))


@given(spoiled("line_length = 37\ncharacters_per_second = 15.5\n", pieces=["[" * 2000, "inf", "0x"]))
def test_a_profile_is_in_range(text):
    with suppress(EfirError):
        assert isinstance(found := profile(text), Profile) and 5 <= found.characters_per_second <= 60


@pytest.mark.parametrize("name", ["~nobody-has-this-name/a.toml", "a" * 5000], ids=["home", "long"])
def test_a_profile_that_no_path_can_name_is_refused(name):
    with pytest.raises(EfirError):
        load_profile(name)


@given(spoiled("Добрий вечір, друзі.\n«Як справи?» — 2,5%", "SPEAKER a 1 0.50 1e1 <NA> <NA> S1 <NA> <NA>\n" * 2))
def test_a_reference_scores_no_error_against_itself(text):
    with suppress(EfirError):
        words, speech, marks = from_file(lambda path: read_reference(path, ["a"]), "a.txt", text)
        assert words or all(0 <= span.start_ms <= span.end_ms for span, _ in speech)
        assert score_marks(marks, marks).slot_error_rate == 0


@given(spoiled("— Добрий вечір , « друзі » !\n* * *\n№ 5 ( так )"))
def test_a_script_keeps_every_letter(text):
    found = " ".join(script_words(text))
    assert re.findall(r"\w", found) == re.findall(r"\w", unicodedata.normalize("NFC", text))
    assert not re.search("[\0-\x1f]", found)


def test_a_terminals_colours_are_no_part_of_a_text():
    text = "\x1b[32mРанок\x1b[0m"
    assert script_words(text) == [imported(cue(text)).text] == [manifest(f"path;title\na.mp3;{text}")[0].title]
    assert script_words(text) == ["Ранок"]
    assert from_file(lambda path: read_reference(path, []), "a.txt", text).words == ["ранок"]


@given(
    st.lists(st.sampled_from(["", "", "2024", "Так.", "<i></i>", "♪", "R&regions;", "S1&#58;", "- Ні."]), max_size=6)
)
def test_cues_neither_lose_nor_gain_words(texts):
    texts = ["Новини", *(f"{text} {at}" if len(text) > 7 else text for at, text in enumerate(texts)), "Кінець"]
    cues = parse_subtitles("".join(cue(text, at) for at, text in enumerate(texts, 1)), Path("a.srt")).cues
    assert [one.text for one in cues] == [text.replace("&#58;", ":") for text in texts if text not in ("", "<i></i>")]


@pytest.mark.parametrize(
    ("read", "text", "wanted"),
    [
        (spoken_form, "а" + "." * LONG + "б!", "а" + "." * LONG + "б"),
        (lambda text: imported(cue(text)).text.split(), "<v" + " " * LONG + "так", ["<v", "так"]),
        (lambda text: len(imported(cue(text)).turns[0].words), "♪ " * (LONG // 8) + "так", 1),
        (lambda text: len(parse_subtitles(cue(text) + cue(text + "б", 2), Path()).cues), "а\n" * (LONG // 10), 2),
        (script_words, "так " + "(" * LONG, ["так"]),
        (lambda text: Reference.of_text(text).words, "так" + "\n" * LONG + "— ні", ["так", "ні"]),
        (lambda text: len(manifest(f"path;title\na.mp3;{text}")), "(" * (LONG // 2), 1),
    ],
    ids=["marks", "voice", "notes", "lines", "script", "reference", "manifest"],
)
def test_long_runs_are_read(read, text, wanted):
    assert read(text) == wanted


@pytest.mark.parametrize(("read", "piece"), [(parse, " '_"), (typed_term, "("), (profile, "9")])
def test_long_runs_are_refused(read, piece):
    with pytest.raises(EfirError):
        read("lines = 1" + piece * LONG)

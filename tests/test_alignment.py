import json
from dataclasses import replace

import docx
import pytest
from factories import transcript
from hypothesis import given
from hypothesis import strategies as st

from efir import export
from efir.data import SAMPLE
from efir.documents import read_paragraphs
from efir.errors import EfirError
from efir.pipeline.alignment.script import script_paragraphs, with_script


def aligned(heard, script, confidence=0.99):
    made = transcript(*heard.split("\n"))
    turns = (replace(t, words=tuple(replace(w, confidence=confidence) for w in t.words)) for t in made.turns)
    return with_script(replace(made, turns=tuple(turns)), script_paragraphs(script))


def differences(result):
    return [(omission.kind, omission.detail) for omission in result.missed]


def test_the_script_keeps_its_own_words_and_takes_the_heard_times():
    result = aligned("добрий вечір у києві\nбуде тепло", "— Добрий ВЕЧІР! У «Києві» — буде тепло…")
    assert result.text == "— Добрий ВЕЧІР! У «Києві» —\nбуде тепло…"
    assert [word.start_ms for word in result.words] == [0, 300, 600, 900, 1700, 2000]
    assert not result.missed


@pytest.mark.parametrize(
    ("heard", "script"),
    [
        ("минуло 32 дні", "минуло тридцять два дні"),
        ("за п'ять кілометрів звідси", "за 5 км звідси"),
        ("зросла на 7% за рік", "зросла на 7 % за рік"),
        ("у 2022 році було 3 мільйони гривень", "у 2022 р. було 3 млн грн"),
        ("гурт блек себет грає", "гурт Black Sabbath грає"),
        ("там 3 тисяч вчених", "там 3000 вчених"),
        ("це 2,5 мільйона людей", "це 2 500 000 людей"),
        ("було 24 лютого 2022 вранці", "було 24.02.2022 вранці"),
        ("зустріч о 9:30 на вулиці миру", "зустріч о 09:30 на вул. Миру"),
        ("рахунок два один сьогодні", "рахунок 2:1 сьогодні"),
        ("літаки ф-16 прибули", "літаки F-16 прибули"),
        ("він був в києві й харкові", "він був у Києві і Харкові"),
        ("це хеві металу зірка", "це хеві-металу зірка"),
        ("там працює 12\xa0345 вчених", "там працює 12 345 вчених"),
    ],
)
def test_other_spellings_of_the_same_speech_pair(heard, script):
    result = aligned(heard.replace("\xa0", ""), script)
    assert (result.text, result.missed) == (script, ())


def test_what_differs_is_marked_on_both_sides():
    heard = "добрий вечір у студії олена коваль у вівторок уряд виділив 15 мільйонів на школи"
    script = "ВЕДУЧА:\nДобрий вечір. У понеділок уряд виділив 50 мільйонів на школи і на лікарні."
    result = aligned(heard, script)
    assert [detail for kind, detail in differences(result) if kind == "not_spoken"] == [
        "ВЕДУЧА:",
        "понеділок",
        "50",
        "і на лікарні.",
    ]
    assert (
        export(result, "txt").decode().startswith("[not spoken: ВЕДУЧА:] Добрий вечір. У [not spoken: понеділок] уряд")
    )
    assert ("not_in_script", "15") in differences(result)
    assert "лікарні" not in export(result, "srt").decode()


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("22", "ВЕДУЧА:"),
        ("дональд", "(00:01:12)"),
        ("3 тисяч", "5000"),
        ("найбільший", "найменший"),
        ("іранську", "іракську"),
    ],
)
def test_another_word_in_the_same_place_is_a_difference(heard, written):
    result = aligned(f"він тоді сказав {heard} і пішов геть", f"він тоді сказав {written} і пішов геть")
    assert differences(result) == [("not_spoken", written), ("not_in_script", heard)]


def test_an_unsure_word_may_be_further_from_the_script():
    heard, script = "якщо бабуха говорить", "якщо папуга говорить"
    assert not aligned(heard, script, confidence=0.5).missed
    assert aligned("якщо людина говорить", script).missed


def test_a_stray_short_word_pairs_nothing():
    result = aligned("погода на завтра і курс валют", "спорт і культура у столиці")
    assert not result.turns


def test_a_short_script_is_found_in_a_long_recording():
    filler = (
        " ".join(f"і на {first}{second}" for first in "бвгджзклмн" for second in ("ара", "ору", "иси", "еле")) + " "
    )
    result = aligned(filler * 20 + "і на заході дощі " + filler * 20, "І на заході дощі.")
    assert [word.start_ms for word in result.words] == [720_000, 720_300, 720_600, 720_900]


_texts = st.lists(
    st.sampled_from("у на і київ києві 5 п'ять двадцять два % — уряд ухвалив рішення".split()), min_size=1, max_size=40
)


@given(_texts, _texts)
def test_every_word_of_the_script_is_timed_or_marked_and_times_never_go_back(heard, script):
    script = " ".join(["Слово", *script])
    result = aligned(" ".join(heard), script)
    unspoken = [word for kind, detail in differences(result) if kind == "not_spoken" for word in detail.split()]
    assert sorted([*result.text.split(), *unspoken]) == sorted(script.split())
    times = [time for word in result.words for time in (word.start_ms, word.end_ms)]
    assert times == sorted(times)


def test_documents(tmp_path):
    document = docx.Document()
    document.add_paragraph("Добрий вечір.")
    document.add_table(1, 1).cell(0, 0).text = "Ми & ви"
    document.save(tmp_path / "a.DOCX")
    (tmp_path / "a.srt").write_text(
        "1\r\n0:00:01,0 --> 0:00:02,0\r\n<i>Добрий</i>\r\nвечір.\r\n2\r\n0:00:03,0 --> 0:00:04,0\r\n{\\an8}Ми & ви",
        "utf-16",
        newline="",
    )
    (tmp_path / "a.vtt").write_text(
        "WEBVTT\n\nNOTE x\n\nintro\n00:01.000 --> 00:02.000 line:0\n<v Олена>Добрий вечір.\n\n"
        "next\n00:03.000 --> 00:04.000\nМи &amp; ви\n",
        "utf-8",
    )
    (tmp_path / "a.txt").write_text("S1: Добрий вечір.\n\nS2: Ми & ви\n", "cp1251")
    (tmp_path / "a.json").write_bytes(export(transcript("Добрий вечір.", "Ми & ви"), "json"))
    assert [read_paragraphs(path) for path in tmp_path.glob("a.*")] == [["Добрий вечір.", "Ми & ви"]] * 5
    (tmp_path / "b.docx").write_text("plain")
    with pytest.raises(EfirError, match="not a Word document"):
        read_paragraphs(tmp_path / "b.docx")


def test_the_command(efir, tmp_path):
    script = "ПОГОДА\nДобрий вечір, в ефірі «Новини»!\nУ Києві буде тепло, а на заході країни пройдуть дощі."
    (tmp_path / "sample.aligned.txt").write_text(script, "utf-8")
    assert efir("align", SAMPLE, "sample.aligned.txt").returncode == 0
    assert (tmp_path / "sample.aligned.txt").read_text("utf-8") == script
    result = json.loads((tmp_path / "sample.aligned (2).json").read_bytes())
    assert [turn["text"] for turn in result["turns"]] == script.split("\n")[1:]
    assert [(one["kind"], one["detail"].lower()) for one in result["missed"]] == [
        ("not_spoken", "погода"),
        ("not_in_script", "якою буде погода завтра?"),
    ]
    assert json.loads(efir("status", "--json").stdout) == []

    (tmp_path / "other.txt").write_text("Уряд ухвалив бюджет.", "utf-8")
    failed = efir("align", SAMPLE, "other.txt", "-o", "none")
    assert (failed.returncode, list((tmp_path / "none").iterdir())) == (1, [])
    assert "no word of the script was heard" in failed.stderr

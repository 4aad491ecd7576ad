from pathlib import Path

import pytest

from efir.pipeline.manifest import Entry, read_manifest
from efir.textfile import TextFileError


@pytest.fixture
def notes():
    return []


@pytest.fixture
def read(tmp_path, notes):
    def read(text, encoding="utf-8", order=None):
        (tmp_path / "list.csv").write_bytes(text.encode(encoding))
        return read_manifest(tmp_path / "list.csv", notes.append, order)

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize(
    "text",
    [
        'path,title,channel,programme,air_time\nефір/а.mp3,"Ранок, новини",Перший,Марафон,2022-02-24T05:30\n',
        "Опис фонду;;\r\n;;\r\nДата ефіру;Час;НАЗВА;Канал;Програма;Шлях до файлу\r\n\r\n"
        "24.02.2022;5:30;Ранок, новини;Перший;Марафон;ефір\\а.mp3\r\n;;;;;\r\n",
        "Имя файла\tНазвание\tТелеканал\tПередача\tДата и время эфира\n"
        "./ефір/а.mp3\t Ранок,  новини \tПерший\tМарафон\t44616,2291666667",
    ],
)
def test_as_spreadsheets_save_it(read, tmp_path, notes, text, encoding):
    expected = Entry(tmp_path / "ефір/а.mp3", "Ранок, новини", "Перший", "Марафон", "2022-02-24T05:30:00")
    assert (read(text, encoding), notes) == ([expected], [])


def test_what_is_not_read_is_told(read, tmp_path, notes):
    entries = read("File,Shelf,Date\na.mp3,7,n/a\n,Total: 1,\nFile,Shelf,Date\nb.mp3")
    assert entries == [Entry(tmp_path / "a.mp3"), Entry(tmp_path / "b.mp3")]
    assert [note.split("list.csv")[1] for note in notes] == [
        ": columns not read: Shelf",
        ", line 3: skipped, since it names no file",
    ]


def test_a_list_of_paths(read, tmp_path):
    entries = read('Ранок, новини.mp3\n\n"D:\\Архів\\б.mp3"\nв\\г.wav\n')
    assert entries == [
        Entry(tmp_path / "Ранок, новини.mp3"),
        Entry(Path("D:/Архів/б.mp3")),
        Entry(tmp_path / "в/г.wav"),
    ]


def test_a_name_that_a_mac_decomposed_is_found(read, tmp_path):
    (tmp_path / "и\u0306.wav").touch()
    assert read("й.wav")[0].path.exists()


@pytest.mark.parametrize(
    ("other", "order", "expected"),
    [("24/02/2022", None, "2024-02-01"), ("2/24/2022", None, "2024-01-02"), ("", "mdy", "2024-01-02")],
)
def test_another_row_or_the_option_settles_the_order(read, other, order, expected):
    assert read(f"path,date\na.mp3,01/02/2024\nb.mp3,{other}", order=order)[0].air_time == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,date\na.mp3,24.02.2022\nb.mp3,01/02/2024", "line 3: in '01/02/2024' .* --date-order dmy"),
        ("path,date\na.mp3,24/02/2022\nb.mp3,02/24/2022", "line 3: '02/24/2022' and '24/02/2022' on line 2"),
        ("path,date\na.mp3,вчора", "line 2: cannot read the air time 'вчора'"),
        ("path,date,time\na.mp3,24.02.2022,0.25", "line 2: .*'0.25'.* like 05:30"),
        ("path,title\na.mp3,Ранок, новини", "line 2: more cells than headings"),
        ("a.mp3;Новини;24.02.2022", "line 1: .* name the columns"),
        ("path,title\n", "names no files"),
        ("", "names no files"),
    ],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(TextFileError, match=message):
        read(text)


def test_emoji_do_not_turn_utf_8_into_another_encoding(tmp_path):
    content = "file,date,time,title\na.mp3,2022-02-24,05:30,Susa 👨‍💻 ✅\nb.mp3,2022-03-01,21:00,Вечір\n"
    (tmp_path / "list.csv").write_text(content, "utf-8")
    assert read_manifest(tmp_path / "list.csv", print)[1].title == "Вечір"

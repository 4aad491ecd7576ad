"""The stored lexicon, its files and its commands."""

import json

import pytest

from efir import Archive, Term
from efir.errors import EfirError
from efir.kb import lexicon
from efir.knowledge.terms import read_terms

pytestmark = pytest.mark.databases("sqlite", "postgres")

TERMS = [Term("Black Sabbath", ("блек себет",)), Term("Кам'янець-Подільський"), Term("Оззі Осборн")]


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize(
    "content",
    [
        "Black Sabbath: блек себет\nКам'янець-Подільський\nОззі Осборн",
        "Імена:\r\n\r\n1. Black Sabbath: Блек Себет\r\n# міста\r\n• «Кам’янець-Подільський»\r\n-  Оззі\xa0 Осборн,\r\n",
        'Black Sabbath (блек себет)\nKам"янець-Подільський\nОЗЗІ ОСБОРН',
        "Назва;Як вимовляється\nBlack Sabbath;блек себет\nКам'янець-Подільський;-\nОззі Осборн;\n",
        "Black Sabbath,блек себет\nКам'янець-Подільський,\nОззі Осборн,\n,\n",
        "Black Sabbath\tблек себет\nКам'янець-Подільський\nОззі Осборн\n",
        "1;Black Sabbath;блек себет\n2;Кам'янець-Подільський;\n3;Оззі Осборн;\n",
        "Term\nBlack Sabbath: блек себет\nКам'янець-Подільський\nОззі Осборн",
        "sep=;\nСловник, 2025;;\n;;\nПримітка;ВИМОВА;Термін\n"
        "гурт, рок;блек себет;Black Sabbath\n;;Кам'янець-Подільський\n"
        '"два\nрядки";;"Оззі Осборн"\n',
    ],
)
def test_lists_and_tables_as_people_save_them(tmp_path, content, encoding):
    (tmp_path / "terms").write_bytes(content.encode(encoding))
    assert read_terms(tmp_path / "terms") == TERMS


@pytest.mark.databases("sqlite")
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Натанз\nКиїв, Львів, Одеса", "line 2: 'Львів' does not sound like 'Київ'"),
        ("Іванов;Іваненко", "line 1: 'Іваненко' does not sound"),
        ("Віталій Кличко — мер Києва", "'мер Києва' does not sound"),
        ("{\\rtf1\\ansi Натанз}", "this is RTF"),
        ("term;sound\nNike;<b>найк</b>", "use only letters"),
        ("term;sounds like\n;блек", "line 2: 'блек' has no term"),
        ("Натанз\n\n???", "line 3: '\\?\\?\\?' is not a word"),
        ("слово " * 11, "line 1: .* is too long"),
        ('Натанз\n"Нова пошта\nФордо', "line 2: .* quotation mark"),
        ("\n\n", "no terms"),
    ],
)
def test_what_cannot_be_understood_is_named(tmp_path, content, cause):
    (tmp_path / "terms").write_text(content, "utf-8")
    with pytest.raises(EfirError, match=cause):
        read_terms(tmp_path / "terms")


def test_a_known_term_takes_the_new_case_and_keeps_its_sounds():
    with Archive() as archive:
        assert archive.lexicon.add("black sabbath: блек себет", "Star Wars: Andor") == (2, 0)
        assert archive.lexicon.add(Term("Black Sabbath", ("блек саббат",)), "Star Wars: Andor") == (0, 1)
        assert archive.knowledge().terms == (
            Term("Black Sabbath", ("блек себет", "блек саббат")),
            Term("Star Wars: Andor"),
        )


def test_changes_are_whole_or_not_at_all(monkeypatch):
    monkeypatch.setattr(lexicon, "MOST_TERMS", 4)
    with Archive() as archive:
        archive.lexicon.add(*TERMS)
        with pytest.raises(EfirError, match="at most 4 terms"):
            archive.lexicon.add("Фордо", "Натанз")
        with pytest.raises(EfirError, match="has no 'Фордо'"):
            archive.lexicon.remove("Оззі Осборн", "Фордо")
        assert archive.lexicon.terms() == TERMS
        assert archive.lexicon.remove("кам’янець подільський") == 1


def test_the_commands_and_a_list_that_is_read_back(efir, cli, tmp_path):
    assert (
        cli("lexicon", "add", "Black Sabbath", "--sounds-like", "блек себет", "--sounds-like", "блек саббат").returncode
        == 0
    )
    assert cli("lexicon", "add", "Слово", '"Ми" і вони', "Київ, столиця", "+380 Медіа").stderr == "Added 4 terms.\n"
    assert cli("lexicon", "add", "Оззі", "Осборн", "--sounds-like", "озі").returncode == 2
    assert cli("lexicon", "remove", "слово").returncode == 0
    listed, other = json.loads(cli("lexicon", "list", "--json").stdout), {"EFIR_HOME": str(tmp_path / "other")}
    assert len(listed) == 4
    assert efir("lexicon", "import", "-", stdin=cli("lexicon", "list").stdout, **other).returncode == 0
    assert json.loads(cli("lexicon", "list", "--json", **other).stdout) == listed

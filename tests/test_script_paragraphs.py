import textwrap

import docx
import pytest
from factories import transcript

from efir import export
from efir.documents import unwrapped
from efir.exports.cues import build_cues
from efir.pipeline.alignment.script import script_paragraphs, with_script

HEADLINE = "Смерть Оззі Осборна"
STORY = "Легендарний фронтмен гурту Оззі Осборн помер у віці 76 років. Останній концерт він дав у Бірмінгемі."


def aligned(script, *paragraphs):
    """To one heard turn without a pause."""
    return with_script(transcript(" ".join(paragraphs).lower()), script_paragraphs(script))


@pytest.mark.parametrize("paragraphs", [(HEADLINE, STORY), ("Їх було двадцять", "Два роки минуло.")])
def test_a_paragraph_ends_the_turn(tmp_path, paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(tmp_path / "a.docx")
    result = aligned(tmp_path / "a.docx", "їх було 20 2 роки минуло", HEADLINE, STORY)
    assert export(result, "txt").decode().strip().split("\n\n") == list(paragraphs)


def test_a_headline_has_a_cue_of_its_own():
    assert build_cues(aligned(f"{HEADLINE}\n{STORY}", HEADLINE, STORY))[0].lines == (HEADLINE,)


@pytest.mark.parametrize("width", [30, 37, 45, 60, 72, 1000])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_wrapped_lines_are_not_paragraphs(tmp_path, width, between):
    (path := tmp_path / "a.txt").write_text(f"Новини{between}{textwrap.fill(STORY, width)}\n\n{HEADLINE}\n", "utf-8")
    assert aligned(path, "Новини", STORY, HEADLINE).text.splitlines() == ["Новини", STORY, HEADLINE]


def test_a_list_in_small_letters_does_not_make_a_text_wrapped():
    assert unwrapped(f"{HEADLINE}\n{STORY}\nгітара\nбас") == [HEADLINE, STORY, "гітара\nбас"]


def test_cues_are_not_paragraphs(tmp_path):
    (path := tmp_path / "a.srt").write_text(
        "1\n0:00:01,0 --> 0:00:02,0\nСмерть\n\n2\n0:00:03,0 --> 0:00:04,0\nОззі Осборна\n", "utf-8"
    )
    assert aligned(path, HEADLINE).text == HEADLINE

import pytest
from factories import transcript

from efir.exports.cues import build_cues
from efir.pipeline.alignment.script import script_paragraphs, with_script


@pytest.mark.parametrize(
    "lines",
    [
        ("ледь помітна діра в землі", "менше 30 сантиметрів у діаметрі,"),
        ("Колодязь, в який провалився", "п'ятирічний Раян,"),
        ("Як повідомили в уряді,", "виплати почнуться наступного тижня."),
    ],
)
def test_where_a_line_breaks(lines):
    assert [cue.lines for cue in build_cues(transcript(" ".join(lines)))] == [lines]


@pytest.mark.parametrize("paragraphs", [("Підсумки Євро 2024", "Іспанія перемогла."), ("Хто це був?", "— Це був я.")])
def test_a_number_or_a_dash_does_not_join_two_paragraphs(paragraphs):
    heard = transcript(" ".join(paragraphs).replace("— ", ""))
    cues = build_cues(with_script(heard, script_paragraphs("\n".join(paragraphs))))
    assert [cue.lines for cue in cues] == [(paragraph,) for paragraph in paragraphs]

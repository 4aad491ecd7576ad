from clients import NEWS
from editing import Editor
from factories import transcript


def test_typing_in_an_hour_of_text_draws_and_sends_only_what_is_near(archive, server, page):
    archive.store(NEWS, transcript(*(f"репліка{number} " + "слово " * 99 for number in range(120))))
    editor = Editor(page, server)
    with page.expect_request("**/edits") as sent:
        editor.retype("репліка0", "початок")
        editor.save()
    assert editor.turns.count() < 40
    assert "початок" in sent.value.post_data and "репліка1" not in sent.value.post_data

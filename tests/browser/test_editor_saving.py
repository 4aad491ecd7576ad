"""Nothing that is typed is lost: through reloads, closed tabs, outages and other people's edits."""

import json

import pytest
from editing import Editor
from factories import transcript
from playwright.sync_api import expect
from servers import Server

from efir.data import SAMPLE

TEXTS = "Добрий вечір, в ефірі новини.", "Якою буде погода завтра?", "У Києві буде тепло."


@pytest.fixture
def stored(archive):
    archive.store(SAMPLE, transcript(*TEXTS))
    return lambda: [turn.text for turn in archive.transcript(1).turns]


@pytest.fixture
def editor(stored, server, page):
    return Editor(page, server)


def test_an_edit_saves_itself_keeps_other_times_and_reaches_export_and_search(editor, archive, server):
    before = [(word.start_ms, word.end_ms) for word in archive.transcript(1).words]
    editor.retype("Києві", "Львові")
    editor.wait("saving")
    editor.wait("saved")
    assert [(word.start_ms, word.end_ms) for word in archive.transcript(1).words] == before
    editor.page.reload()
    editor.shows(*TEXTS[:2], "У Львові буде тепло.")

    editor.retype("тепло", "сонячно")  # not yet saved when the export is asked for
    editor.button("Export").click()
    editor.page.get_by_role("radio", name="JSON").check()
    with editor.page.expect_download() as download:
        editor.button("Download").click()
    assert json.loads(download.value.path().read_text("utf-8"))["turns"][2]["text"] == "У Львові буде сонячно."

    editor.page.goto(f"{server.url}/search?q=Львів")
    editor.page.locator("a[href*='?t=']").first.click()
    expect(editor.page.locator(".heard")).to_have_text("Львові")


def test_closing_the_tab_at_once_still_saves(editor, stored, server, new_context):
    editor.retype("вечір", "ранок")
    editor.page.goto("about:blank")
    Editor(new_context().new_page(), server).shows("Добрий ранок, в ефірі новини.", *TEXTS[1:])


def test_edits_made_offline_outlive_their_tabs(editor, stored, server):
    context = editor.page.context
    second = Editor(context.new_page(), server)
    context.set_offline(True)
    for tab, old, new in ((editor, "вечір", "ранок"), (second, "завтра", "сьогодні")):
        tab.retype(old, new)
        tab.wait("offline")
        tab.page.close()
    context.set_offline(False)
    assert stored() == list(TEXTS)
    again = Editor(context.new_page(), server)
    again.shows(*(wanted := ["Добрий ранок, в ефірі новини.", "Якою буде погода сьогодні?", TEXTS[2]]))
    again.wait("saved")
    assert stored() == wanted
    assert again.page.evaluate("Object.keys(localStorage).filter((name) => name.includes('unsent'))") == []


@pytest.mark.parametrize("server", [Server], indirect=True)
def test_typing_goes_on_through_a_server_restart(editor, stored, server):
    editor.retype("вечір", "ранок")
    server.kill()
    editor.keys.type(" усім")
    editor.wait("offline")
    server.start()
    editor.wait("saved")
    assert stored()[0] == "Добрий ранок усім, в ефірі новини."


def test_a_save_whose_answer_is_lost_is_stored_once(editor, stored, archive):
    editor.page.route("**/edits", lambda route: (route.fetch(), route.abort()), times=1)
    editor.retype("вечір", "ранок")
    editor.wait("offline")
    editor.keys.type(" усім")
    editor.save()
    assert stored()[0] == "Добрий ранок усім, в ефірі новини."
    assert len(archive.revisions.history(1)) == 2


def test_two_people_on_different_turns_see_each_others_edits(editor, stored, server, new_context):
    other = Editor(new_context().new_page(), server)
    editor.select("в ефірі", "before")
    editor.keys.press("Enter")
    other.retype("тепло", "сонячно")
    for one in (editor, other):
        one.shows("Добрий вечір,", "в ефірі новини.", TEXTS[1], "У Києві буде сонячно.")
    other.keys.type(" й тихо")  # the cursor has stayed in its place
    other.keys.press("Control+z")
    other.keys.press("Control+z")  # and undo takes back only one's own
    other.save()
    assert stored() == ["Добрий вечір,", "в ефірі новини.", *TEXTS[1:]]


@pytest.mark.parametrize(("choice", "word"), [("Keep mine", "спекотно"), ("Take theirs", "холодно")])
def test_on_the_same_turn_the_later_one_chooses(editor, stored, server, new_context, choice, word):
    other = Editor(new_context().new_page(), server)
    editor.page.context.set_offline(True)
    editor.retype("тепло", "спекотно")
    editor.retype("вечір", "ранок")
    other.retype("тепло", "холодно")
    other.save()
    editor.page.context.set_offline(False)
    editor.wait("conflict")
    assert stored() == ["Добрий ранок, в ефірі новини.", TEXTS[1], "У Києві буде холодно."]
    editor.page.reload()
    expect(editor.page.locator(".conflict mark")).to_have_text(["спекотно.", "холодно."])
    editor.button(choice).click()
    editor.wait("saved")
    assert stored()[2] == f"У Києві буде {word}."
    expect(editor.turns.last).to_have_text(stored()[2])


def test_the_history_names_the_author_and_restores(editor, stored):
    editor.page.evaluate("""localStorage.setItem("efir.author", '"Оля"')""")
    editor.page.reload()
    for old, new in (("вечір", "ранок"), ("тепло", "сонячно")):
        editor.retype(old, new)
        editor.save()
    editor.button("History").click()
    entries = editor.page.locator(".history > li")
    expect(entries.first).to_contain_text("Оля")
    expect(entries.first.locator("del, ins")).to_have_text(["тепло.", "сонячно."])
    entries.nth(1).get_by_label("Restore this version").click()
    editor.shows("Добрий ранок, в ефірі новини.", *TEXTS[1:])
    entries.last.get_by_label("Restore this version").click()
    editor.shows(*TEXTS)
    assert stored() == list(TEXTS)


def test_an_open_editor_follows_a_new_transcription_and_a_merge_of_speakers(editor, archive):
    archive.store(SAMPLE, transcript("Зовсім інший текст.", "І друга репліка."))
    editor.shows("Зовсім інший текст.", "І друга репліка.")
    editor.select("друга")
    editor.keys.press("Alt+s")
    editor.button("New speaker").click()
    editor.save()
    archive.voices.merge("1:S2", "1:S1")
    expect(editor.turns.last).to_have_attribute("data-speaker", "Speaker S1", timeout=20_000)


def test_edits_that_fit_no_stored_version_are_shown_and_not_dropped(editor, server):
    context = editor.page.context
    context.set_offline(True)
    editor.retype("вечір", "ранок")
    editor.wait("offline")
    editor.page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(server.url)
    page.evaluate("""() => {  // as if they were made to an archive that has been replaced since
        const name = Object.keys(localStorage).find((one) => one.includes("unsent"));
        localStorage[name] = localStorage[name].replace('"revision":0', '"revision":7');
    }""")
    Editor(page, server)
    expect(page.locator("dialog textarea")).to_have_value("Добрий ранок, в ефірі новини.")

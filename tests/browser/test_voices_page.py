"""Checking and tidying the named voices."""

from dataclasses import replace

from factories import transcript
from playwright.sync_api import expect

from efir.transcript import Speaker, Voiceprint

HOSTILE = "<img src=x onerror=alert(1)>"


def test_suggestions_are_settled_and_a_voice_is_renamed_merged_and_forgotten(page, server, archive, tmp_path):
    for name, vector in (("named", (1, 0)), ("right", (1, 0)), ("wrong", (1, 0)), ("other", (0, 1))):
        (tmp_path / name).write_text(name)
        speaker = Speaker("S1", voiceprint=Voiceprint("test", vector, 5000, 0.9, None))
        archive.store(tmp_path / name, replace(transcript("Добрий вечір"), speakers=(speaker,)))
    archive.voices.name("1:S1", "Олена")
    archive.voices.name("4:S1", "Андрій")

    def change(verb, fill):
        page.get_by_role("button", name=verb).click()
        fill(dialog := page.get_by_role("dialog"))
        dialog.get_by_role("button", name=verb).click()

    page.goto(f"{server.url}/voices")
    page.get_by_role("link", name="Олена 1 recording 2 to check").click()
    page.get_by_role("button", name="Confirm: right").click()
    expect(page.get_by_role("link", name="Олена 2 recordings 1 to check")).to_be_visible()
    page.get_by_role("button", name="Reject: wrong").click()
    expect(page.get_by_role("region", name="Олена").get_by_role("link")).to_have_text(["right", "named"])

    page.get_by_role("button", name="Hear a sample: right").click()
    expect(page.get_by_text("cannot be played")).to_be_visible()

    change("Rename", lambda dialog: dialog.get_by_role("textbox").fill(HOSTILE))
    expect(page.get_by_role("heading", name=HOSTILE)).to_be_visible()
    change("Merge", lambda dialog: dialog.get_by_role("combobox").select_option("Андрій"))
    expect(page.get_by_role("region", name="Андрій").get_by_role("link")).to_have_count(3)
    change("Forget", lambda dialog: expect(dialog).to_contain_text("cannot be undone"))
    expect(page.get_by_text("No voices have names yet")).to_be_visible()
    assert archive.voices.known() == []

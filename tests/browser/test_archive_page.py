"""The archive's page, and the shell around it."""

import re

import pytest
from factories import transcript
from playwright.sync_api import expect
from servers import Server

from efir.data import SAMPLE

HOSTILE = "<img src=x onerror=alert(1)>" + "ї" * 100
TRANSCRIBED_MS = 180_000


@pytest.fixture
def add(archive, tmp_path):
    def add(name, **facts):
        (tmp_path / name).write_text(name, "utf-8")
        recording = archive.store(tmp_path / name, transcript("Добрий вечір"))
        if facts:
            archive.catalogue.describe(recording, facts)
        return recording

    return add


def drop(page, path):
    """As from a file manager, which a script's own events cannot imitate for folders."""
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 600, "data": data})


def test_a_dropped_folder_is_transcribed_and_opens_in_the_editor(page, server, tmp_path):
    (folder := tmp_path / "tapes" / "monday").mkdir(parents=True)
    (folder / SAMPLE.name).write_bytes(SAMPLE.read_bytes())
    (folder / "notes.txt").write_text("not media")
    page.goto(server.url)
    expect(page.get_by_text("The archive is empty")).to_be_visible()
    drop(page, folder.parent)
    expect(page.get_by_text("not audio or video: 1")).to_be_visible()
    link = page.get_by_role("table").get_by_role("link", name=SAMPLE.name)
    link.wait_for(timeout=TRANSCRIBED_MS)
    drop(page, SAMPLE)
    expect(page.get_by_text("Already in the archive")).to_be_visible()
    link.click()
    expect(page).to_have_url(f"{server.url}/recordings/1")


def test_a_failure_gives_its_reason_and_is_retried(new_context, archive, home, tmp_path):
    (path := tmp_path / "notes.mp3").write_text("not media")
    archive.catalogue.register_unreadable(path, "no such file", {})
    with Server(home, "--upload-limit=0.000001") as server:
        page = new_context(locale="uk").new_page()
        page.goto(server.url)
        expect(page.get_by_text("Файл не знайдено")).to_be_visible()
        page.get_by_role("button", name="Повторити").click()
        page.get_by_text(re.compile("Це не аудіо- чи відеофайл|Файл зник")).wait_for(timeout=TRANSCRIBED_MS)

        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Додати файли").click()
        chooser.value.set_files(SAMPLE)
        expect(page.get_by_role("alert")).to_contain_text("Файл більший, ніж дозволяє сервер")


def test_filters_order_and_page_are_kept_in_the_address(page, server, add):
    for number in range(52):
        add(f"tape-{number:02}.mp3", channel="Радіо" if number < 2 else "ТБ")
    page.goto(server.url)
    names = page.get_by_role("table").get_by_role("link")
    page.get_by_role("button", name="Next").click()
    expect(names).to_have_text(["tape-01.mp3", "tape-00.mp3"])
    page.get_by_role("searchbox").fill("TAPE-5")
    expect(names).to_have_text(["tape-51.mp3", "tape-50.mp3"])
    page.get_by_role("button", name="Clear filters").click()
    page.get_by_role("combobox", name="Channel").select_option("Радіо")
    page.get_by_role("button", name="Recording", exact=True).click()
    page.reload()
    expect(names).to_have_text(["tape-00.mp3", "tape-01.mp3"])
    page.go_back()
    expect(names).to_have_text(["tape-01.mp3", "tape-00.mp3"])


def test_a_recording_with_a_hostile_name_is_reviewed_described_and_removed(new_context, server, add):
    add(HOSTILE)
    page = new_context(viewport={"width": 820, "height": 1180}).new_page()
    page.goto(server.url)
    expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    with page.expect_response("**/api/recordings/1"):
        page.get_by_label("Review of").select_option("Reviewed")
    assert server.api.get("/recordings/1").json()["review"] == "reviewed"

    page.get_by_role("button", name="Actions").click()
    page.get_by_role("button", name="Edit details").click()
    page.get_by_label("Title", exact=True).fill("Новини")
    page.get_by_label("Air time").fill("yesterday")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Cannot read the air time")
    page.get_by_label("Air time").fill("24.02.2022 05:30")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="Новини")).to_contain_text("24 Feb 2022 05:30")
    expect(page.get_by_role("button", name="Actions")).to_be_focused()

    page.keyboard.press("Enter")
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("dialog")).to_contain_text("The original file stays")
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("The archive is empty")).to_be_visible()


def test_the_shell_follows_navigation_and_remembers_the_settings(new_context, server):
    page = new_context(color_scheme="dark").new_page()
    page.goto(server.url)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.get_by_role("link", name="Voices").click()
    expect(page).to_have_title("Voices · Efir")
    expect(page.get_by_role("main")).to_be_focused()
    for name in ("Settings", "Light", "Українська"):
        page.get_by_role("button", name=name).click()
    page.reload()
    expect(page).to_have_title("Голоси · Efir")
    expect(page.locator("html[lang=uk]")).to_have_attribute("data-theme", "light")


def test_uploads_go_on_between_pages_and_can_be_cancelled(page, server):
    page.goto(server.url)
    expect(page.get_by_text("The archive is empty")).to_be_visible()
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 1000}
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", slow)
    files = [{"name": f"{number}.mp3", "mimeType": "audio/mpeg", "buffer": bytes(500_000)} for number in range(4)]
    page.locator("[type=file]").last.set_input_files(files)
    expect(page.get_by_role("progressbar")).to_have_count(3)
    page.get_by_role("link", name="Lexicon").click()
    page.get_by_role("link", name="Files left to upload: 4").click()
    page.get_by_role("button", name="Cancel: 0.mp3").click()
    expect(page.get_by_role("progressbar", name="3.mp3")).to_be_visible()
    page.get_by_role("button", name="Cancel all").click()
    expect(page.get_by_role("region", name="Uploads")).to_have_count(0)
    assert server.api.get("/recordings").json() == []

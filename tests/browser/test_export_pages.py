"""The editor's export dialog, and the HTML export opened as a file."""

import pytest
from awkward import AWKWARD, NAME, TEXTS
from editing import Editor
from factories import transcript
from playwright.sync_api import expect

from efir import ExportOptions, export
from efir.data import SAMPLE
from efir.exports import FORMATS, fulfil
from efir.kb.source import Source
from efir.pipeline.orders import unstored_order


@pytest.fixture
def show(browser, tmp_path):
    """Any request but for the file and its audio, and any error, fails the test."""
    page, faults = browser.new_page(), []
    page.on("request", lambda request: request.url.startswith(("file:", "blob:", "data:")) or faults.append(request))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))

    def show(content):
        (tmp_path / "page.html").write_bytes(content)
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield show
    page.close()
    assert faults == []


def test_the_page_shows_the_text_and_plays_from_a_word(archive, show):
    page = show(fulfil(unstored_order(archive, Source.from_file(SAMPLE), AWKWARD, ExportOptions()), "html"))
    expect(page.locator("main p")).to_have_text(TEXTS)
    expect(page.locator("h2")).to_have_text([NAME, "S2"])
    times = page.locator("main span").evaluate_all("all => all.map((word) => word.dataset.ms)")
    assert times == [f"{word.start_ms} {word.end_ms}" for word in AWKWARD.words]
    audio = page.locator("audio")
    expect(audio).to_have_js_property("readyState", 4)
    audio.evaluate("audio => { audio.playbackRate = 0 }")
    page.get_by_text("вечір,").click()
    expect(page.locator(".heard")).to_have_text("вечір,")
    expect(audio).to_have_js_property("currentTime", 3.3)
    audio.evaluate("audio => { audio.playbackRate = 1 }")
    expect(page.locator(".heard")).to_have_count(0)
    assert audio.evaluate("audio => audio.currentTime") > 3.6


def test_a_page_without_audio_says_so(show):
    page = show(export(AWKWARD, "html"))
    expect(page.locator("main p")).to_have_text(TEXTS)
    expect(page.locator("footer")).to_have_text("У цьому файлі немає звуку.")


def test_the_dialog_offers_every_format_remembers_options_and_shows_notes(archive, server, page):
    archive.store(SAMPLE, transcript("Ґанок у Києві."))
    editor = Editor(page, server)
    editor.button("Export").click()
    assert sorted(page.get_by_role("radio").evaluate_all("all => all.map((one) => one.value)")) == sorted(FORMATS)
    page.get_by_role("radio", name="TXT").check()
    expect(page.get_by_label("Start timecode")).to_have_count(0)
    page.get_by_label("Timecodes").check()
    page.get_by_label("Start timecode").fill("soon")
    editor.button("Download").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("not a timecode")
    page.get_by_label("Start timecode").fill("10:00:00:00")

    page.reload()
    editor.button("Export").click()
    with page.expect_download() as download:
        editor.button("Download").click()
    assert download.value.suggested_filename == "sample.txt"
    assert download.value.path().read_text("utf-8") == "[10:00:00:00] Ґанок у Києві.\n"

    editor.button("Export").click()
    page.get_by_role("radio", name="STL").check()
    with page.expect_download():
        editor.button("Download").click()
    expect(page.locator(".export .notes")).to_contain_text("Ґ → Г")
    editor.button("Done").click()
    expect(page.get_by_role("dialog")).to_have_count(0)

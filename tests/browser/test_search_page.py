"""Searching, hearing a hit, and the chart."""

import pytest
from factories import transcript
from playwright.sync_api import expect

from efir.data import SAMPLE


@pytest.fixture(autouse=True)
def recordings(archive, tmp_path):
    archive.store(SAMPLE, transcript("😀 <b>Завтра</b> у Києві тепло"))
    for day in ("2022-01-10", "2022-02-24", "2022-06-01"):
        (path := tmp_path / f"{day}.mp3").write_text(day)
        archive.catalogue.describe(archive.store(path, transcript("Говорить Київ")), {"air_time": day})


def test_a_hit_is_marked_heard_in_place_and_linked_to_its_word(page, server):
    page.goto(f"{server.url}/search")
    page.get_by_role("searchbox").fill("Києві")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["Києві", "Київ", "Київ", "Київ"])
    page.get_by_label("Exact form").check()
    hit = page.get_by_role("listitem")
    expect(hit).to_have_count(1)
    expect(hit).to_contain_text("😀 <b>Завтра</b> у Києві тепло")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert len(download.value.path().read_text("utf-8").splitlines()) == 2

    hit.get_by_role("button", name="Play").click()
    hit.locator("[aria-pressed=true][aria-busy=false]").wait_for()
    hit.locator("[aria-pressed=false]").wait_for()
    expect(page.get_by_text("cannot be played")).to_have_count(0)
    expect(hit.get_by_role("link", name="Open in the editor")).to_have_attribute("href", "/recordings/1?t=0.9")

    page.get_by_role("searchbox").fill("к*")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("A prefix needs at least 2 letters")
    expect(hit).to_have_count(0)


def test_the_chart_keeps_gaps_and_narrows_the_dates(page, server):
    page.goto(f"{server.url}/search?q=Київ")
    chart = page.get_by_role("region", name="Mentions over time")
    bars = chart.get_by_role("link")
    expect(bars).to_have_count(3)
    expect(chart).to_contain_text("not charted: 1")
    january, february, june = (bar.bounding_box()["x"] for bar in bars.all())
    assert june - february == pytest.approx((february - january) * 120 / 31, rel=0.02)

    chart.get_by_role("button", name="Weeks").click()
    expect(chart.get_by_role("link", name="27 Feb 2022")).to_be_visible()
    bars.first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_label("From", exact=True)).to_have_value("2022-02-21")
    expect(page.get_by_label("To", exact=True)).to_have_value("2022-02-27")
    expect(page.get_by_role("heading", level=3)).to_have_text(["2022-02-24.mp3"])

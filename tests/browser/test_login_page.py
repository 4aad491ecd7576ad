"""Logging in, roles, and a session that ends in mid-work."""

import pytest
from factories import transcript
from playwright.sync_api import expect
from servers import Server

from efir.data import SAMPLE

PASSWORD = "correct horse battery"


@pytest.fixture
def server(archive, home):
    archive.store(SAMPLE, transcript("Добрий вечір"))
    archive.accounts.add("olena", "editor", PASSWORD)
    archive.accounts.add("taras", "viewer", PASSWORD)
    with Server(home, "--login") as server:
        yield server


def log_in(page, name, password=PASSWORD):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def test_each_role_is_offered_only_what_it_may_do(page, server):
    page.goto(server.url)
    log_in(page, "taras", "wrong")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong")
    log_in(page, "taras")
    expect(page.get_by_role("link", name=SAMPLE.name)).to_be_visible()
    expect(page.get_by_role("button", name="Upload")).to_have_count(0)
    expect(page.locator("tbody :is(button, select)")).to_have_count(0)

    page.get_by_role("button", name="taras").click()
    page.get_by_role("button", name="Log out").click()
    log_in(page, "olena")
    page.get_by_role("button", name="Actions").click()
    expect(page.get_by_role("dialog").get_by_role("button")).to_have_text(["Edit details"])


def test_work_outlasts_a_session_but_is_not_shown_to_another_user(page, server, archive):
    page.goto(f"{server.url}/lexicon")
    log_in(page, "olena")
    box = page.get_by_label("Term", exact=True)

    def add_too_late(term):
        box.fill(term)
        page.context.clear_cookies()
        box.press("Enter")
        expect(page.get_by_role("dialog", name="Your session has ended")).to_be_visible()

    expect(page.get_by_text("No terms yet")).to_be_visible()
    add_too_late("Буча")
    for _ in range(2):
        page.keyboard.press("Escape")
    log_in(page, "olena")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(box).to_have_value("Буча")
    box.press("Enter")
    expect(page.get_by_role("cell", name="Буча", exact=True)).to_be_visible()

    add_too_late("Ірпінь")
    with page.expect_event("load"):
        log_in(page, "taras")
    expect(page.get_by_role("button", name="taras")).to_be_visible()
    assert [term.text for term in archive.lexicon.terms()] == ["Буча"]

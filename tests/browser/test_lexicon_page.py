"""Keeping the lexicon in the browser."""

from playwright.sync_api import expect


def test_terms_are_added_filtered_removed_and_brought_back(page, server):
    page.goto(f"{server.url}/lexicon")
    box, terms = page.get_by_label("Term", exact=True), page.locator("td:first-child")
    box.fill("HIMARS")
    page.get_by_label("Sounds like").fill("хаймарс, гаймарс")
    page.keyboard.press("Enter")
    expect(terms).to_have_text(["HIMARS"])

    box.fill("Black Sabbath: блек себет\n\nStarlink\tстарлінк\n???")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("alert")).to_contain_text("'???' is not a word")
    box.fill(box.input_value().replace("???", "Буча"))
    page.get_by_role("button", name="Add").click()
    expect(terms).to_have_text(["Black Sabbath", "HIMARS", "Starlink", "Буча"])

    page.get_by_role("searchbox").fill("mars")
    expect(terms).to_have_text(["HIMARS"])
    page.get_by_role("button", name="Remove: HIMARS").click()
    expect(page.get_by_text("No terms match")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(terms).to_have_text(["HIMARS"])
    sounds = [term["sounds_like"] for term in server.api.get("/lexicon").json()]
    assert sounds == [["блек себет"], ["хаймарс", "гаймарс"], ["старлінк"], []]

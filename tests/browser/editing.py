"""The editor page as a person drives it."""

from playwright.sync_api import expect

_SELECT = """([turn, text, edge]) => {
    const walker = document.createTreeWalker(turn, NodeFilter.SHOW_TEXT), start = turn.textContent.indexOf(text);
    const point = (offset) => {
        for (walker.currentNode = turn; walker.nextNode(); offset -= walker.currentNode.length)
            if (offset <= walker.currentNode.length) return [walker.currentNode, offset];
    };
    const range = new Range();
    range.setStart(...point(start + (edge === "after" ? text.length : 0)));
    range.setEnd(...point(start + (edge === "before" ? 0 : text.length)));
    const { x, y, width, height } = range.getBoundingClientRect();
    if (edge === "middle") return [x + width / 2, y + height / 2];
    turn.parentNode.focus();
    getSelection().setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
    return new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""


class Editor:
    def __init__(self, page, server, recording=1, query=""):
        self.page, self.keys, self.turns = page, page.keyboard, page.locator(".turn")
        page.goto(f"{server.url}/recordings/{recording}{query}")
        self.turns.first.wait_for()

    def select(self, text, edge="whole"):
        """Or, with "before" or "after", puts the cursor beside it."""
        return self.page.evaluate(_SELECT, [self.turns.filter(has_text=text).first.element_handle(), text, edge])

    def click(self, word):
        self.page.mouse.click(*self.select(word, "middle"))

    def retype(self, old, new):
        self.select(old)
        self.keys.type(new)

    def wait(self, state):
        expect(self.page.locator(".save-state")).to_have_attribute("data-state", state)

    def save(self):
        self.keys.press("Control+s")
        self.wait("saved")

    def shows(self, *texts):
        expect(self.turns).to_have_text(list(texts))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

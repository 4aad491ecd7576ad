import pytest
from playwright.sync_api import expect
from servers import chromium, chromium_path, threaded

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    """Closed after each file: while it runs, its event loop is in the way of tests that start their own."""
    if not chromium_path():
        pytest.skip("needs Chromium or Chrome on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def server(archive, home, request):
    """`indirect` may name `Server`, for a test that kills it."""
    with getattr(request, "param", threaded)(home) as server:
        yield server


@pytest.fixture
def new_context(browser):
    """Each is another person's browser. A script error, a blocked resource or an outside request fails the test."""
    contexts, faults = [], []

    def watch_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def watch_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:")):
            faults.append(request.url)

    def make(**options):
        context = browser.new_context(**{"locale": "en-GB", "viewport": {"width": 1366, "height": 768}} | options)
        context.set_default_timeout(20_000)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("console", watch_console)
        context.on("request", watch_request)
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_context):
    return new_context().new_page()

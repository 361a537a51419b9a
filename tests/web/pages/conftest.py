import pytest

from tests.support.chromium import require_chromium
from tests.support.gazette import serve_gazette
from tests.support.server import serving


@pytest.fixture
def server(home):
    with serving(home, crawl_delay=0) as running:
        yield running


@pytest.fixture
def news(origin):
    return serve_gazette(origin)


@pytest.fixture(scope="module")
def browser():
    """For one module only: while it is open, Playwright holds this thread's event loop."""
    program = require_chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test if a script of ours raises, or the content policy refuses a part of our pages."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        tab, faults = context.new_page(), []
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
        assert faults == []


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect

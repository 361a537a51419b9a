"""A real Chromium for tests. Where it is missing they skip, except in CI.

program = require_chromium()      # for Playwright's `executable_path`
settings = browser_settings()     # for anything that renders
"""

import importlib.util
import os

import pytest

from feedwright import Settings
from feedwright.fetch.browser.chromium import BrowserMissingError, find_chromium

INSTALL_HINT = "A browser is missing. Install it with: apt-get install chromium; pip install '.[browser]'"


def require_chromium():
    try:
        if importlib.util.find_spec("playwright"):
            return find_chromium()
    except BrowserMissingError:
        pass
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(INSTALL_HINT)


def browser_settings(**values):
    """The sandbox is off because containers seldom allow it, and the pages are our own."""
    return Settings(**{"chromium_path": require_chromium(), "chromium_sandbox": False} | values)


def press(scope, name, role="button"):
    """Clicks a control of a page, or of a part of one, and waits for the page that it leads to."""
    with getattr(scope, "page", scope).expect_navigation():
        scope.get_by_role(role, name=name, exact=True).first.click()

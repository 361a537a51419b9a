"""Find and start a Chromium that has no network of its own."""

from __future__ import annotations

import asyncio
import os
import shutil
from contextlib import suppress
from typing import TYPE_CHECKING

from feedwright.model.errors import FeedwrightError, MissingExtraError
from feedwright.settings import Settings
from feedwright.settings.folders import expand_path

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_FLAGS = (
    # Whatever is not relayed finds no host, not even by its number: sockets, prefetching, pop-ups.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    # WebRTC's UDP needs no resolver. Chrome reads the first flag, and the headless shell the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Images that fail would make pages swap their addresses for a placeholder's.
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
    "--disable-gpu",
)
ANSWER_SECONDS = 30
"""For what takes a sound browser a moment, such as opening a tab."""
_INSTALL_HINT = (
    "Install Chromium (on Debian: apt-get install chromium), or name a browser in the chromium_path setting."
)


class BrowserMissingError(FeedwrightError):
    """There is no browser that starts."""

    code = "missing_browser"


def find_chromium(chosen: str = "") -> str:
    """The program that the user chose, else the first one installed."""
    for name in [str(expand_path(chosen))] if chosen else _PROGRAMS:
        if program := shutil.which(name):
            return program
    cause = f"The chromium_path {chosen} is not a program." if chosen else "Rendering needs Chromium."
    raise BrowserMissingError(cause, _INSTALL_HINT)


class Chromium:
    """One browser, started at first use and again after it or its driver has crashed or frozen."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._endings: set[asyncio.Task[None]] = set()

    async def running(self) -> Browser:
        async with self._starting:
            if self._browser is not None and not await _answers(self._browser):
                self._begin_ending()
            if self._browser is None:
                self._browser = await self._launch()
            return self._browser

    async def aclose(self) -> None:
        async with self._starting:
            self._begin_ending()
            await asyncio.gather(*self._endings)

    def _begin_ending(self) -> None:
        """The driver gives a frozen browser half a minute before it kills it, and no page waits for that."""
        playwright, self._playwright, self._browser = self._playwright, None, None
        if playwright is not None:
            ending = asyncio.create_task(_stop(playwright))
            self._endings.add(ending)
            ending.add_done_callback(self._endings.discard)

    async def _launch(self) -> Browser:
        try:
            from playwright.async_api import Error, async_playwright
        except ImportError:
            raise MissingExtraError.for_feature("Rendering", "browser") from None
        program = find_chromium(self._settings.chromium_path)
        self._playwright = self._playwright or await async_playwright().start()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        sandbox = self._settings.chromium_sandbox and not is_root
        try:
            return await self._playwright.chromium.launch(
                executable_path=program, args=_FLAGS, chromium_sandbox=sandbox, handle_sigint=False
            )
        except Error as error:
            if sandbox and "sandboxing failed" in error.message:
                hint = "Allow user namespaces, or in a container turn the chromium_sandbox setting off."
                raise BrowserMissingError("Chromium could not start its sandbox.", hint) from error
            raise BrowserMissingError(f"{program} did not start as a browser.", _INSTALL_HINT) from error


async def _answers(browser: Browser) -> bool:
    """`is_connected` stays true for a browser that is frozen, or whose driver has died."""
    from playwright.async_api import Error

    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            await (await browser.new_browser_cdp_session()).detach()
    except (Error, TimeoutError):
        return False
    return True


async def _stop(playwright: Playwright) -> None:
    """This also ends the browser and removes its profile."""
    with suppress(OSError):
        await playwright.stop()

"""The one way to a page as it is after its JavaScript has run. Playwright is imported at the first render."""

from __future__ import annotations

import asyncio

from feedwright.fetch.browser.chromium import Chromium
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import FetchOptions
from feedwright.model.addresses import host_of, normalize_address
from feedwright.model.response import Response
from feedwright.settings import Settings


class Renderer:
    """Share one across a process, and close it when done. It costs nothing until the first render."""

    def __init__(self, fetcher: Fetcher, settings: Settings) -> None:
        self._fetcher = fetcher
        self._settings = settings
        self._chromium = Chromium(settings)
        self._tabs = asyncio.Semaphore(settings.render_concurrency)

    async def render(self, url: str, options: FetchOptions) -> Response:
        """The page once it has settled; a feed or JSON comes as it is. Fails as `Fetcher.fetch` does."""
        url = normalize_address(url)
        options.policy.check_host(host_of(url))
        async with self._tabs:
            browser = await self._chromium.running()
            # Only now is Playwright known to be installed.
            from feedwright.fetch.browser.tab import render_in

            return await render_in(browser, self._fetcher, url, options, self._settings)

    async def aclose(self) -> None:
        await self._chromium.aclose()


__all__ = ["Renderer"]

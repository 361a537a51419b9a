"""Load one page in a browser context of its own, and wait until it has settled."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import replace
from time import monotonic, time

from playwright.async_api import Browser, BrowserContext, Error, Page

from feedwright.fetch.browser import chromium
from feedwright.fetch.browser.relay import Relay, is_html, too_large
from feedwright.fetch.cookies import read_cookies
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import FetchOptions
from feedwright.model import fetch_errors
from feedwright.model.addresses import host_of, without_credentials
from feedwright.model.response import Response
from feedwright.settings import Settings

# Runs before the page's own scripts. It counts the short timers that a page sets to put off its work;
# one that a timer set is a clock or a poll, and would never end.
PREPARE = """(() => {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"])
    delete window[name];
  window.open = () => null;
  const {setTimeout: set, clearTimeout: clear} = window, pending = new Set();
  let inTimer = false;
  window.setTimeout = (work, delay, ...rest) => {
    if (typeof work !== "function") return set(work, delay, ...rest);
    const id = set(() => {
      pending.delete(id);
      inTimer = true;
      try { work.apply(window, rest); } finally { inTimer = false; }
    }, delay);
    if (!inTimer && !(delay > 3000)) pending.add(id);
    return id;
  };
  window.clearTimeout = id => { pending.delete(id); clear(id); };
  Object.defineProperty(window, "__feedwrightTimers", {value: pending});
})()"""

# [links, letters, busy]. Digits are left out, so that a clock or a ticker does not count as change.
PROBE = """() => {
  let links = 0, letters = 0;
  const roots = [document];
  for (const root of roots) {
    links += root.querySelectorAll("a[href]").length;
    for (const part of root.children) letters += part.textContent.replace(/[\\d\\s]+/g, "").length;
    for (const element of root.querySelectorAll("*")) if (element.shadowRoot) roots.push(element.shadowRoot);
  }
  return [links | 0, letters | 0, document.readyState !== "complete" || window.__feedwrightTimers?.size > 0];
}"""

# The page as a reader sees it, with web components unfolded, or null if it is longer than the limit.
SNAPSHOT = """limit => {
  const inert = document.implementation.createHTMLDocument("");
  const copy = node => {
    const twin = inert.importNode(node, false);
    const slotted = node.assignedNodes?.() ?? [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes)
      if (child.localName !== "noscript") twin.appendChild(copy(child));
    return twin;
  };
  const html = "<!DOCTYPE html>" + copy(document.documentElement).outerHTML;
  return html.length > limit ? null : html;
}"""


_PROBE_SECONDS = 0.1
_QUIET_SECONDS = 0.5
# For copying the page, once its time is up.
_SNAPSHOT_SECONDS = 3
# Tall, so that lists which load as they come into view do so without scrolling.
_WIDTH, _HEIGHT = 1280, 4000


async def render_in(
    browser: Browser, fetcher: Fetcher, url: str, options: FetchOptions, settings: Settings
) -> Response:
    relay = Relay(fetcher, url, options, settings)
    context = None
    try:
        async with asyncio.timeout(chromium.ANSWER_SECONDS):
            context = await _new_context(browser, options)
            page = await context.new_page()
            await relay.attach(await context.new_cdp_session(page))
        async with asyncio.timeout(settings.render_timeout + _SNAPSHOT_SECONDS):
            return await _read(page, relay, url, settings)
    except TimeoutError:
        raise relay.failure or _too_slow(url, settings) from None
    except Error as error:
        message = f"The browser failed on {url}: {error.message.splitlines()[0].rstrip('.')}."
        raise relay.failure or fetch_errors.RenderError(message, passing=True) from error
    finally:
        if context is not None:
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(chromium.ANSWER_SECONDS):
                    await context.close()
        await relay.aclose()


async def _new_context(browser: Browser, options: FetchOptions) -> BrowserContext:
    cookies = read_cookies(options.cookies_file) if options.cookies_file else ()
    context = await browser.new_context(
        user_agent=options.user_agent,
        viewport={"width": _WIDTH, "height": _HEIGHT},
        service_workers="block",
        accept_downloads=False,
    )
    await context.add_init_script(PREPARE)
    for cookie in cookies:
        if not 0 < cookie.expiry < time():
            # One that the browser finds malformed must not cost the others.
            with suppress(Error):
                await context.add_cookies(
                    [
                        {
                            "name": cookie.name,
                            "value": cookie.value,
                            "domain": f".{cookie.domain}" if cookie.subdomains else cookie.domain,
                            "path": cookie.path,
                            "secure": cookie.secure,
                            "httpOnly": cookie.http_only,
                            "sameSite": "Lax",
                        }
                    ]
                )
    return context


async def _read(page: Page, relay: Relay, url: str, settings: Settings) -> Response:
    deadline = monotonic() + settings.render_timeout
    try:
        async with asyncio.timeout(settings.render_timeout):
            await page.goto(without_credentials(url), wait_until="commit", timeout=0)
    except Error:
        # The relay withholds what is no page, and a script may have moved on already.
        if relay.document is None:
            raise
    has_links = await _settle(page, relay, deadline, patience=settings.render_timeout / 2)
    if relay.failure or relay.document is None:
        raise relay.failure or _too_slow(url, settings)
    if not is_html(relay.document):
        return relay.document
    if not has_links and isinstance(relay.shortfall, fetch_errors.TooLargeError):
        raise relay.shortfall
    if not has_links and relay.is_loading:
        raise _too_slow(url, settings)
    html = await page.evaluate(SNAPSHOT, settings.render_max_bytes)
    if html is None:
        raise too_large(settings)
    # No validators: an unchanged shell says nothing about what its scripts load.
    headers = {k: v for k, v in relay.document.headers.items() if k in ("content-language", "link")}
    headers["content-type"] = "text/html; charset=utf-8"
    # A script may have rewritten the address, and relative links count from the new one.
    final = without_credentials(page.url) if page.url.startswith("http") else relay.document.url
    return replace(relay.document, url=final, headers=headers, body=html.encode(errors="replace"))


async def _settle(page: Page, relay: Relay, deadline: float, patience: float) -> bool:
    """Wait until nothing changes and nothing is awaited. Says whether the page then has links.

    A page with links that has not changed for `patience` is done, whatever it still waits for.
    """
    shown = (0, 0)
    changed_at = busy_at = monotonic()
    while relay.failure is None and relay.document and is_html(relay.document) and monotonic() < deadline:
        try:
            links, letters, is_busy = await page.evaluate(PROBE)
        except Error as error:
            if "context was destroyed" not in error.message:
                raise
            links, letters, is_busy = 0, 0, True
        now = monotonic()
        if (links, letters) != shown:
            shown, changed_at = (links, letters), now
        if is_busy or relay.is_loading:
            busy_at = now
        if now - max(changed_at, busy_at) >= _QUIET_SECONDS or (links and now - changed_at >= patience):
            break
        await asyncio.sleep(_PROBE_SECONDS)
    return shown[0] > 0


def _too_slow(url: str, settings: Settings) -> fetch_errors.FetchTimeoutError:
    message = f"The page of {host_of(url)} did not finish within {settings.render_timeout:g} seconds."
    return fetch_errors.FetchTimeoutError(message, "Raise the render_timeout setting.", passing=True)

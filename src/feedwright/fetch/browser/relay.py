"""Makes a tab's requests for it, through the fetcher and within one allowance.

It speaks the DevTools protocol, because Playwright's routes skip the later hops of a redirect and waive CORS.
"""

from __future__ import annotations

import asyncio
import logging
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import CDPSession, Error

from feedwright.fetch.fetcher import Deadline, Fetcher, Visit
from feedwright.fetch.options import FetchOptions, origin_of
from feedwright.fetch.transport import Answer
from feedwright.model import fetch_errors
from feedwright.model.errors import FeedwrightError
from feedwright.model.response import Response, Validators
from feedwright.model.secrets import redact
from feedwright.settings import Settings

log = logging.getLogger(__name__)

_Event = dict[str, Any]

_NEEDED_KINDS = frozenset({"Script", "Stylesheet", "XHR", "Fetch", "Preflight", "Other"})
# Many sites query by POST, and OPTIONS asks whether they may.
_READING_METHODS = frozenset({"GET", "HEAD", "POST", "OPTIONS"})
_REQUESTS_AT_ONCE = 8
_MAX_UPLOAD_BYTES = 256 * 1024
# The transport frames and unpacks bodies itself.
_WIRE_HEADERS = frozenset(
    {"accept-encoding", "connection", "content-encoding", "content-length", "host", "transfer-encoding"}
)


class Relay:
    def __init__(self, fetcher: Fetcher, url: str, options: FetchOptions, settings: Settings) -> None:
        self.document: Response | None = None
        """The page as its server sent it."""
        self.failure: FeedwrightError | None = None
        """Why the page itself could not be had."""
        self.shortfall: FeedwrightError | None = None
        """The first reason that the page went without something it asked for."""
        self._fetcher = fetcher
        self._settings = settings
        # The browser's jar holds the user's cookies, so that its rules for other sites apply to them.
        options = replace(options, cookies_file="", home_origin=options.home_origin or origin_of(url))
        self._visit = Visit(url, options, Deadline(options.timeout), Validators())
        self._part_visits: dict[str, Visit] = {}
        self._navigations = self._requests = self._bytes = 0
        self._slots = asyncio.Semaphore(_REQUESTS_AT_ONCE)
        self._tasks: set[asyncio.Task[None]] = set()
        self._asked_for: set[str] = set()
        self._awaited: set[asyncio.Task[None]] = set()

    @property
    def is_loading(self) -> bool:
        """Something is on its way that the page has not asked for before, so polling does not count."""
        return bool(self._awaited)

    async def attach(self, session: CDPSession) -> None:
        self._session = session
        self._main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", self._start)
        await session.send("Fetch.enable")

    async def aclose(self) -> None:
        """Call this after the tab has closed."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, event: _Event) -> None:
        task = asyncio.create_task(self._serve(event))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        request = event["request"]
        wish = f"{request['method']} {request['url']} {hash(request.get('postData'))}"
        if wish not in self._asked_for and self._requests < self._settings.render_max_requests:
            self._asked_for.add(wish)
            self._awaited.add(task)
            task.add_done_callback(self._awaited.discard)

    async def _serve(self, event: _Event) -> None:
        is_page = event["resourceType"] == "Document" and event["frameId"] == self._main_frame
        answer = None
        try:
            answer = await (self._page(event["request"]) if is_page else self._part(event))
        except FeedwrightError as error:
            log.info("The browser did not get %s: %s", redact(event["request"]["url"]), error.message)
            if is_page:
                self.failure = self.failure or error
            else:
                self.shortfall = self.shortfall or error
        finally:
            await self._reply(event["requestId"], answer)

    async def _reply(self, request_id: str, answer: Answer | None) -> None:
        # The page may have given up on the request, or have closed.
        with suppress(Error):
            if answer is not None:
                await self._session.send("Fetch.fulfillRequest", {"requestId": request_id, **_wire(answer)})
                return
        with suppress(Error):
            await self._session.send("Fetch.failRequest", {"requestId": request_id, "errorReason": "Aborted"})

    async def _page(self, request: _Event) -> Answer | None:
        """One hop of the tab's own address, whether a server or a script sent it there."""
        if request["method"] != "GET":
            return None
        limit = self._visit.options.redirect_limit
        self._navigations += 1
        if self._navigations > limit + 1:
            raise fetch_errors.RedirectError(
                f"There were more than {limit} redirects, up to {request['url']}."
            )
        answer = await self._fetcher.fetch_hop(request["url"], self._visit, _headers(request))
        self._spend(answer)
        if answer.response.status < 300:
            self.document = answer.response
            if not is_html(answer.response):
                return None
        return answer

    async def _part(self, event: _Event) -> Answer | None:
        request = event["request"]
        body = b"".join(b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", []))
        if not _is_needed(event) or len(body) > _MAX_UPLOAD_BYTES or self.document is None:
            return None
        self._requests += 1
        if self._requests > self._settings.render_max_requests:
            message = f"The page made more than {self._settings.render_max_requests} requests."
            raise fetch_errors.TooLargeError(message, "Raise the render_max_requests setting.")
        visit = self._part_visits.get(event.get("redirectedRequestId", ""))
        visit = self._part_visits[event["requestId"]] = visit or self._visit.branch(self.document.url)
        async with self._slots:
            if self._bytes >= self._settings.render_max_bytes:
                raise too_large(self._settings)
            visit.options = replace(
                visit.options, max_bytes=self._settings.render_max_bytes - self._bytes + 1, truncate=True
            )
            answer = await self._fetcher.relay(
                request["method"], request["url"], visit, _headers(request), body or None
            )
            self._spend(answer)
        return answer

    def _spend(self, answer: Answer) -> None:
        self._bytes += len(answer.response.body)
        if self._bytes > self._settings.render_max_bytes:
            raise too_large(self._settings)


def too_large(settings: Settings) -> fetch_errors.TooLargeError:
    message = f"In the browser, the page is larger than the limit of {settings.render_max_bytes:,} bytes."
    return fetch_errors.TooLargeError(message, "Raise the render_max_bytes setting.")


def is_html(response: Response) -> bool:
    """False for feeds and data, which a browser would wrap in a viewer or download."""
    start = response.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if start.startswith((b"<!doctype html", b"<html")):
        return True
    is_feed = any(root in start for root in (b"<rss", b"<feed ", b"<rdf:rdf"))
    return "html" in (response.content_type or "html").lower() and not is_feed and start[:1] not in b"{["


def _is_needed(event: _Event) -> bool:
    headers = _headers(event["request"])
    # Icons and prefetching come under the same kind as a worker's script.
    is_spare = "Sec-Purpose" in headers or headers.get("Accept", "").startswith("image/")
    is_reading = event["request"]["method"] in _READING_METHODS
    return event["resourceType"] in _NEEDED_KINDS and is_reading and not is_spare


def _headers(request: _Event) -> dict[str, str]:
    return {
        name.title(): text for name, text in request["headers"].items() if name.lower() not in _WIRE_HEADERS
    }


def _wire(answer: Answer) -> _Event:
    response = answer.response
    # An attachment would be downloaded in place of being shown.
    dropped = _WIRE_HEADERS | {"content-disposition"}
    pairs = [pair for pair in response.headers.items() if pair[0] not in dropped]
    pairs += [("set-cookie", line) for line in answer.set_cookies]
    lines = "\0".join(f"{name}: {text}" for name, text in pairs).encode(errors="surrogateescape")
    return {
        "responseCode": response.status,
        "responsePhrase": "-",
        "binaryResponseHeaders": b64encode(lines).decode(),
        "body": b64encode(response.body).decode(),
    }

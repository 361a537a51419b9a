"""A response to its feed. Plain data on both sides, so it can run in a thread or a process."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from feedwright.extraction.request import ReadRequest
from feedwright.extraction.strategies import NotHtmlError, Trail, newly_learned, read_by_priority
from feedwright.model.addresses import without_credentials
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed
from feedwright.model.response import Response
from feedwright.page import Page
from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.extraction.spec import Spec
    from feedwright.model.report import Report
    from feedwright.model.source import Learned


class Result(NamedTuple):
    feed: Feed
    failure: FeedwrightError | None = None
    """Why there are no items, where the page is not merely without a list."""
    needs_script: bool = False
    """There are no items, and the page's scripts might bring some."""
    learned: Learned | None = None
    """None says to keep what is stored."""
    spec: Spec | None = None
    """Only where the request asks to explain, or for a next page."""
    report: Report | None = None


def held_response(content: bytes, url: str) -> Response:
    """For a page that the user saved or fetched."""
    return Response(url=without_credentials(url), body=content)


def feed_of(response: Response, settings: Settings) -> Feed:
    """Raises if the bytes are no page, or if they give no items and an obstacle explains that."""
    result = read_response(ReadRequest(response.url, settings), response)
    if result.failure:
        raise result.failure
    return result.feed


def read_response(request: ReadRequest, response: Response) -> Result:
    source = request.origin
    options = request.settings.read_options(response.fetched_at, response.headers.get("content-language"))
    trail = Trail(request, response, options)
    extraction = read_by_priority(trail)
    feed, page = extraction.feed, extraction.page
    feed["provenance"]["source"] = source
    feed["provenance"]["warnings"][:0] = trail.plugins.warnings
    needs_script = False
    if page is not None and not feed["items"]:
        obstacle = _obstacle(page, response)
        trail.failure = obstacle or trail.failure
        if obstacle and obstacle.code == "javascript_shell" and source == "rendered":
            obstacle.hint = "It was still empty in the browser. Raise render_timeout, or pass --cookies."
        needs_script = obstacle.code == "javascript_shell" if obstacle else "<script" in page.source.lower()
    if feed["items"] and not feed["next_url"] and "next" in (header := response.headers.get("link", "")):
        from feedwright.discover.links import header_links, related

        feed["next_url"] = next(iter(related(header_links(header, response.url), "next")), None)
    has_sequel = request.max_pages > 1 and feed["next_url"]
    report = None
    if request.explain:
        from feedwright.extraction.explain import explain

        report = explain(trail, extraction, needs_script=needs_script and source != "rendered")
    return Result(
        feed=feed,
        failure=trail.failure,
        needs_script=needs_script,
        learned=newly_learned(trail, extraction),
        spec=extraction.spec if request.explain or has_sequel else None,
        report=report,
    )


def _obstacle(page: Page, response: Response) -> FeedwrightError | None:
    from feedwright.model.fetch_errors import obstacle_error
    from feedwright.page.obstacles import find_obstacle

    text = page.source
    if obstacle := find_obstacle(page, response.headers):
        return obstacle_error(obstacle, response.url, response.status)
    if "\0" in text[:1024]:
        return NotHtmlError.of(response, "binary data")
    if "<" not in text and "html" not in (response.content_type or ""):
        return NotHtmlError.of(response, "plain text" if text.strip() else "empty")
    return None

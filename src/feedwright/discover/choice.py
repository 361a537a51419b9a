"""Which address should be the source for what a user typed, and why."""

from __future__ import annotations

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

from feedwright.discover.crawler import scan_site
from feedwright.discover.ranking import VerifiedFeed, covers, is_comments, is_dead, is_own
from feedwright.discover.scan import Scan, ScanOptions, SubstituteKind, When
from feedwright.discover.substitutes import is_convincing
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import origin_of
from feedwright.model.feed import Feed
from feedwright.model.secrets import redact
from feedwright.pipeline.definition import FeedDefinition

_OPTIONS = ScanOptions(pages_only=True, sitemaps=When.IF_NOTHING_FOUND, substitutes=When.ALWAYS)
_READ_INSTEAD: dict[SubstituteKind, str] = {
    "page": "the page itself",
    "news-page": "its news page",
    "wordpress-api": "its WordPress API",
    "news-sitemap": "its news sitemap",
}


@dataclass(frozen=True, slots=True)
class SourceChoice:
    url: str
    kind: Literal["feed"] | SubstituteKind
    reason: str
    """A sentence for the user."""
    feed: Feed | None
    """What the address gives now. None if no stories were found anywhere."""
    forbidden_feed: str | None = None
    """A feed that might have served, had robots.txt not forbidden it."""


async def choose_source(
    fetcher: Fetcher, request: FeedDefinition, executor: Executor | None = None
) -> SourceChoice:
    """The site's own feed if it covers the page, else the page, else what else holds the site's news.

    Raises the page's error if it cannot be fetched.
    """
    scan = await scan_site(fetcher, request, replace(_OPTIONS, executor=executor))
    if scan.error:
        raise scan.error
    choice = _choose(scan)
    forbidden = next(iter(scan.forbidden), None) if choice.kind != "feed" else None
    return replace(choice, url=_with_login(choice.url, request.address), forbidden_feed=forbidden)


def _choose(scan: Scan) -> SourceChoice:
    if scan.feeds and scan.feeds[0].is_asked_for:
        return SourceChoice(scan.url, "feed", "The address is a feed.", scan.feeds[0].feed)
    feeds = [found for found in scan.feeds if is_own(found, scan.site.url) and not is_comments(found)]
    page = next((substitute for substitute in scan.substitutes if substitute.kind == "page"), None)
    if page:
        for found in feeds:
            if covers(found, page.feed, page.url):
                return _feed(found, "The site's own feed covers the page.")
        if is_convincing(page):
            return SourceChoice(scan.url, "page", _reason(scan, "page"), page.feed)
    if feeds and not (is_dead(feeds[0]) and scan.substitutes):
        return _feed(feeds[0], "The page shows no list of news, so the site's own feed is read.")
    if scan.substitutes:
        kind, url, feed = scan.substitutes[0]
        return SourceChoice(url, kind, _reason(scan, kind), feed)
    if scan.forbidden:
        return SourceChoice(scan.url, "page", f"{_refusal(scan)}, and no list of stories was found.", None)
    return SourceChoice(scan.url, "page", "Neither a feed nor a list of stories was found.", None)


def _reason(scan: Scan, kind: SubstituteKind) -> str:
    if scan.forbidden:
        return f"{_refusal(scan)}, so {_READ_INSTEAD[kind]} is read."
    if kind == "news-sitemap":
        return "The site's news sitemap is read in place of a feed."
    lack = "that covers the page" if kind == "page" else "with its news"
    return f"The site has no feed {lack}, so {_READ_INSTEAD[kind]} is read."


def _refusal(scan: Scan) -> str:
    return f"The site's robots.txt forbids its feed {redact(scan.forbidden[0])}"


def _feed(found: VerifiedFeed, reason: str) -> SourceChoice:
    return SourceChoice(found.url, "feed", reason, found.feed)


def _with_login(url: str, typed: str) -> str:
    """A user and password that were typed hold for the other addresses of the same origin."""
    login, at, _ = urlsplit(typed).netloc.rpartition("@")
    return url.replace("://", f"://{login}@", 1) if at and origin_of(url) == origin_of(typed) else url

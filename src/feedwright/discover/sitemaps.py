"""Looking through a site's sitemaps for feeds, and for a news sitemap."""

from __future__ import annotations

import re
from collections import deque
from typing import NamedTuple

from feedwright.discover.addresses import home_of, is_feed_address, is_unlikely_feed, mentions_feeds
from feedwright.discover.candidates import DOUBTFUL, PLAUSIBLE, Candidate
from feedwright.discover.frontier import Frontier
from feedwright.discover.scan import Visitor
from feedwright.extraction.native import looks_like_feed
from feedwright.extraction.sitemaps import is_sitemap_index, sitemap_entries
from feedwright.model.errors import FeedwrightError
from feedwright.model.response import Response
from feedwright.page.relations import usable_link

_MARK = re.compile(r"rss|atom|feed|rdf|\.xml|syndication", re.IGNORECASE)
_NEWS = re.compile(r"news(?!letter)", re.IGNORECASE)

_MOST_SITEMAPS = 6
_MOST_CANDIDATES = 40
_DEPTH = 2


class Sitemap(NamedTuple):
    candidates: list[Candidate]
    children: list[str]


def read_sitemap(content: bytes, url: str) -> Sitemap:
    locations = (entry[b"loc"] for entry in sitemap_entries(content) if entry.get(b"loc"))
    is_index = is_sitemap_index(content)
    chosen = locations if is_index else filter(_MARK.search, locations)
    urls = [link for location in chosen if (link := usable_link(url, location))]
    if is_index:
        return Sitemap([], _news_first(urls))
    wanted = (link for link in urls if not is_unlikely_feed(link))
    return Sitemap([candidate for link in wanted if (candidate := _candidate(link))], [])


def is_named_news(url: str) -> bool:
    return bool(_NEWS.search(url.split("/", 3)[-1]))


def _news_first(urls: list[str]) -> list[str]:
    return sorted(urls, key=lambda url: not is_named_news(url))


def _candidate(url: str) -> Candidate | None:
    if is_feed_address(url):
        return Candidate(url, "sitemap", PLAUSIBLE)
    return Candidate(url, "sitemap", DOUBTFUL) if url.endswith(".xml") or mentions_feeds(url) else None


async def named_sitemaps(url: str, visitor: Visitor) -> list[str]:
    links = (usable_link(url, sitemap) for sitemap in await visitor.sitemaps(url))
    return _news_first([link for link in links if link])


async def search_sitemaps(frontier: Frontier, visitor: Visitor) -> None:
    site = frontier.site_url
    waiting = deque(await named_sitemaps(site, visitor) or [f"{home_of(site)}sitemap.xml"])
    seen: set[str] = set()
    while waiting and len(seen) < _MOST_SITEMAPS:
        if (url := waiting.popleft()) in seen:
            continue
        seen.add(url)
        answer = await visitor.get(url, retry=False, truncate=True)
        if not isinstance(answer, Response):
            continue
        # A news sitemap reads as a feed, and a feed may itself be named as a sitemap.
        if looks_like_feed(answer.body, answer.content_type):
            await frontier.take(Candidate(url, "sitemap", PLAUSIBLE), answer)
        try:
            sitemap = await visitor.read(read_sitemap, answer.body, answer.url)
        except FeedwrightError:
            continue
        waiting.extend(sitemap.children)
        await frontier.follow(sitemap.candidates[:_MOST_CANDIDATES], _DEPTH)

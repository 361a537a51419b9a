"""The lists that a site keeps for programs: sitemaps, feeds and WordPress's API."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from html import unescape

from feedwright.discover.platforms import wordpress_posts
from feedwright.extraction.native import read_feed
from feedwright.extraction.sitemaps import is_sitemap_index, sitemap_entries
from feedwright.model.crawl import Kind, Standing
from feedwright.model.options import ReadOptions
from feedwright.model.response import Response
from feedwright.page.relations import usable_link

LARGEST_SITEMAP = 50 * 1024 * 1024
"""The protocol's own limit."""

_API_PAGE = re.compile(r"(?<=&page=)\d+")
_POSTS_A_PAGE = 100


@dataclass(slots=True)
class Link:
    url: str
    kind: Kind = "page"
    standing: Standing = Standing.LINKED
    title: str | None = None
    published: datetime | None = None
    latest: datetime | None = None
    """Nothing at the address was published after this."""
    is_next: bool = False
    """It continues the list that links to it."""


def sitemap_links(response: Response) -> Iterator[Link]:
    kind: Kind = "sitemap" if is_sitemap_index(response.body) else "page"
    for entry in sitemap_entries(response.body):
        if entry.get(b"loc") and (url := usable_link(response.url, entry[b"loc"])):
            published = _moment(entry.get(b"publication_date"))
            standing = Standing.IN_FEED if published else Standing.MAPPED
            yield Link(url, kind, standing, entry.get(b"title"), published, _moment(entry.get(b"lastmod")))


def feed_links(response: Response, options: ReadOptions) -> list[Link]:
    feed = read_feed(response.body, response.url, response.content_type, options)
    links = [
        Link(item["link"], "page", Standing.IN_FEED if date else Standing.LISTED, item["title"], date)
        for item in feed["items"]
        for date in [item["pubdate"]]
    ]
    if feed["next_url"]:
        links.append(Link(feed["next_url"], "feed", latest=oldest_of(links), is_next=True))
    return links


def wordpress_start(api_root: str) -> Link:
    query = f"per_page={_POSTS_A_PAGE}&page=1&_fields=link,date_gmt,title"
    return Link(wordpress_posts(api_root, query), "wordpress")


def wordpress_links(response: Response, asked: str) -> list[Link]:
    posts = []
    with suppress(ValueError, RecursionError):
        posts = json.loads(response.body)
    links = []
    for post in posts if isinstance(posts, list) else []:
        if isinstance(post, dict) and (url := usable_link(response.url, str(post.get("link") or ""))):
            title = post["title"].get("rendered") if isinstance(post.get("title"), dict) else None
            published = _moment(post.get("date_gmt") or post.get("date"))
            links.append(Link(url, "page", Standing.NAMED, title and unescape(str(title)), published))
    number, total = _API_PAGE.search(asked), response.headers.get("x-wp-totalpages", "")
    if links and number and (int(number[0]) < int(total[:9]) if total.isdecimal() else len(links) > 1):
        following = _API_PAGE.sub(str(int(number[0]) + 1), asked)
        links.append(Link(following, "wordpress", latest=oldest_of(links), is_next=True))
    return links


def oldest_of(links: list[Link]) -> datetime | None:
    """Where a list that runs from new to old has got to. Its first entries may be pinned."""
    dates = [link.published for link in links if link.published]
    rest = dates[len(dates) // 3 :]
    is_falling = len(dates) > 1 and rest == sorted(rest, reverse=True) and max(dates) > dates[-1]
    return dates[-1] if is_falling else None


def _moment(text: object) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(str(text))
        # Generators write the year 1 or 1970 for "never".
        if 1970 < moment.year < 3000:
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None

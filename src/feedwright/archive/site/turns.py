"""Which links a crawl follows, and in what order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum

from feedwright.archive.site.addresses import (
    Address,
    days_of,
    describe,
    is_page,
    is_runaway,
    plain_link,
)
from feedwright.archive.site.indexes import Link
from feedwright.archive.site.order import SiteCrawl
from feedwright.dates import DateReader
from feedwright.model.addresses import without_credentials
from feedwright.model.crawl import Standing, Target

_DEEPEST_SITEMAP = 5


class Turn(IntEnum):
    """Cheapest first: what names many stories at once, then what is surely a story, then what may lead to one."""

    START = 0
    INDEX = 1
    STORY = 2
    LATER_INDEX = 3
    LISTING = 4
    SEQUEL = 5
    MAPPED = 6
    LINK = 7
    TAG = 8
    LAST = 9


def worth_following(crawl: SiteCrawl, links: Iterable[Link], parent: Target | None) -> Iterator[Link]:
    for link in links:
        link.url = without_credentials(plain_link(link.url) if link.kind == "page" else link.url)
        if parent is None:
            yield link
        elif not crawl.is_on_site(link.url):
            continue
        elif link.kind != "page":
            if link.kind != "sitemap" or parent.depth < _DEEPEST_SITEMAP:
                yield link
        elif crawl.rules:
            rules = crawl.rules_for(link.url)
            if any(rule.is_story for rule in rules):
                link.standing = Standing.NAMED
            if (
                rules
                and not is_runaway(link.url)
                and (is_page(link.url, is_listed=True) or link.url.endswith(".pdf"))
            ):
                yield link
        elif (
            link.standing >= Standing.IN_FEED
            or (link.published and link.url.lower().endswith(".pdf"))
            or (
                is_page(link.url, is_listed=link.standing > Standing.LINKED)
                and (link.standing == Standing.MAPPED or not is_runaway(link.url))
            )
        ):
            yield link


def turn_of(crawl: SiteCrawl, link: Link, parent: Target | None, dates: DateReader) -> Turn:
    if link.kind != "page":
        # With --since, each sitemap may rule out pages that a link would have us fetch.
        is_later = link.is_next or (parent is not None and parent.kind == "sitemap")
        return Turn.LATER_INDEX if is_later and not crawl.since else Turn.INDEX
    if link.standing >= Standing.IN_FEED:
        return Turn.STORY
    if parent is None:
        return Turn.START
    address = describe(link.url)
    if address.role == "tag":
        return Turn.TAG
    if link.is_next:
        return Turn.SEQUEL
    if address.role in ("home", "section"):
        return Turn.LISTING
    if address.is_index:
        return Turn.LINK
    if address.role == "utility":
        return Turn.LAST
    if link.standing >= Standing.LISTED or has_day(link.url, address, dates):
        return Turn.STORY
    return Turn.MAPPED if link.standing == Standing.MAPPED else Turn.LINK


def has_day(url: str, address: Address, dates: DateReader) -> bool:
    return address.is_named and not address.is_index and days_of(url, dates) is not None

"""One story by its address, and all the stories of a site."""

from __future__ import annotations

import logging
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from typing import TYPE_CHECKING

from feedwright.api.arguments import When, given_address, given_period, given_texts
from feedwright.fetch.options import FetchOptions
from feedwright.model.addresses import normalize_address
from feedwright.model.article import Article, Record
from feedwright.model.fetch_errors import FetchError
from feedwright.pipeline.pages import PageLoader
from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.archive.site.order import SiteCrawl

log = logging.getLogger(__name__)


async def article_at(pages: PageLoader, settings: Settings, url: str, *, refresh: bool) -> Article:
    from feedwright.pipeline.full_text import fetch_article

    address = normalize_address(given_address(url))
    options = FetchOptions.from_settings(settings).for_source(address, typed=True)
    return (await fetch_article(pages, address, options, settings, refresh=refresh)).article


def site_crawl(
    settings: Settings,
    site: str,
    period: tuple[When, When],
    patterns: tuple[Iterable[str], Iterable[str]],
    domains: Iterable[str],
    limit: int | None,
) -> SiteCrawl:
    from feedwright.archive.site.order import Patterns, SiteCrawl, domain_of

    since, until = given_period(*period, settings)
    return SiteCrawl(
        start_urls=(normalize_address(given_address(site)),),
        domains=tuple(map(domain_of, given_texts(domains))),
        patterns=Patterns(*map(given_texts, patterns)),
        since=since,
        until=until,
        limit=limit,
        typed=True,
    )


async def site_articles(pages: PageLoader, settings: Settings, crawl: SiteCrawl) -> AsyncGenerator[Article]:
    from feedwright.archive.site.crawler import SiteCounts
    from feedwright.archive.site.runs import stories_of

    counts = SiteCounts()
    async with aclosing(stories_of(crawl, settings, pages.fetcher, counts)) as stories:
        async for story in stories:
            if record := story.record:
                article = story.article or _without_text(record)
                yield {**article, "url": record.link, "published_date": record.published_at}
    for line in counts.bounds:
        log.warning("%s", line)
    if counts.error:
        raise FetchError(counts.error, passing=True)
    if counts.failed:
        log.warning("Pages that could not be read: %d.", counts.failed)


def _without_text(record: Record) -> Article:
    return Article(
        url=record.link,
        title=record.title,
        content="",
        content_html="",
        author=None,
        published_date=record.published_at,
        word_count=0,
        language=None,
        source="",
        metadata={"top_image": None, "keywords": [], "summary": ""},
    )

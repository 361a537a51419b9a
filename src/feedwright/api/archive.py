"""Fill the archive from code."""

from __future__ import annotations

from contextlib import closing
from dataclasses import asdict
from typing import Any

from feedwright.api.blocking import Blocking
from feedwright.archive.crawl import Crawl, Crawler
from feedwright.fetch.fetcher import Fetcher
from feedwright.settings import Settings
from feedwright.store import Store
from feedwright.store.archive.mongodb import ListedFeed


def crawl_all_feeds(max_articles_per_feed: int = 10, *, settings: Settings | None = None) -> dict[str, Any]:
    """Archive the newest stories that have no text yet, of every active source and MongoDB feed.

    With no `settings` it reads the settings file and the variables, so it fills the command's archive.
    """
    return _run(Crawl(limit=max_articles_per_feed, typed=True), settings)


def crawl_rss_feed(
    feed_url: str, feed_name: str | None = None, max_articles: int = 10, *, settings: Settings | None = None
) -> dict[str, Any]:
    """As `crawl_all_feeds`, for one feed or listing, which is not saved. `feed_name` is its records' source."""
    return _run(Crawl(limit=max_articles, feed=ListedFeed(feed_url, feed_name), typed=True), settings)


def _run(crawl: Crawl, settings: Settings | None) -> dict[str, Any]:
    chosen = settings or Settings.resolve()
    with Store(chosen) as store, closing(Blocking(Fetcher)) as blocking:
        counts = blocking.run(lambda fetcher: Crawler(store, fetcher, chosen, crawl).run())
    return asdict(counts)

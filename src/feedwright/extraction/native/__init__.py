"""Reading feeds that already exist: RSS, RDF, Atom, JSON Feed and sitemaps."""

from __future__ import annotations

from feedwright.extraction.native.parsed import (
    DescribedFeed,
    FeedFacts,
    FeedFormatError,
    looks_like_feed,
    looks_like_sitemap,
)
from feedwright.model.feed import Feed
from feedwright.model.options import ReadOptions

__all__ = [
    "DescribedFeed",
    "FeedFacts",
    "FeedFormatError",
    "describe_feed",
    "looks_like_feed",
    "looks_like_sitemap",
    "read_feed",
]


def read_feed(content: bytes, url: str, content_type: str | None, options: ReadOptions) -> Feed:
    """The feed in `content`. Raises `FeedFormatError`, a `ContentError`, if there is none."""
    return _read(content, url, content_type, options).feed


def describe_feed(content: bytes, url: str, content_type: str | None, options: ReadOptions) -> DescribedFeed:
    """Like `read_feed`, with what the feed says about itself. A plain sitemap is none to subscribe to."""
    described = _read(content, url, content_type, options)
    if described.facts.version == "sitemap":
        raise FeedFormatError("This sitemap lists pages but no news.")
    return described


def _read(content: bytes, url: str, content_type: str | None, options: ReadOptions) -> DescribedFeed:
    # Every HTML page passes through `looks_like_feed`, and should not pay for the XML parser.
    from feedwright.extraction.native.items import read

    return read(content, url, content_type, options)

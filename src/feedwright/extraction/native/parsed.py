"""Telling a feed from a page by its first bytes, and what each kind of feed is parsed into."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from feedwright.model.errors import ContentError
from feedwright.model.feed import Enclosure, Extension, Feed, ItemDetails

_WINDOW = 32_768
_FIRST_TELLING_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)"
    # Some output filters wrap whatever a site sends in an empty page.
    rb"|<html[^<>]*>\s*<body>\s*(?=<(?:rss|feed)\s)"
    rb"|<(?:[\w.-]+:)?(html|head|body|meta|title|script|rss|feed|rdf|urlset|channel)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
# The roots of feeds, each with what else the document must hold.
_MARKS = {
    b"rss": b"",
    b"feed": b"",
    # Microsoft's Channel Definition Format, which is better refused as a feed than read as a page.
    b"channel": b"",
    b"rdf": b"channel",
    b"urlset": b"sitemap-news",
}
_JSON_OBJECT = re.compile(rb"[\xef\xbb\xbf\xfe\xff\s]*\{")
_JSON_FEED_VERSION = re.compile(rb'"version"\s*:\s*"https?:\\?/\\?/(?:www\.)?jsonfeed\.org\\?/version')

_MERE_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^<>]*+>?\s*+)*+(?:<(?:r[sd]?s?|rdf:?\w*+|fe?e?d?)?)?", re.IGNORECASE
)
_SITEMAP = re.compile(
    rb"[^<]{0,64}+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+)*+<(?:[\w.-]+:)?(?:urlset|sitemapindex)[\s>]", re.DOTALL
)
_FEED_TYPE = re.compile(r"(?:rss|atom|rdf)\+xml|feed\+json", re.IGNORECASE)


class FeedFormatError(ContentError):
    code = "bad_feed"


@dataclass(slots=True, kw_only=True)
class FeedFacts:
    """What a feed says about itself. Text is plain, addresses are absolute, and nothing is filled in."""

    version: str
    """As feedparser names it (`rss20`, `rss10`, `atom10`, `json11`), or `news-sitemap` or `sitemap`."""
    title: str = ""
    description: str = ""
    link: str | None = None
    language: str | None = None
    self_url: str | None = None
    next_url: str | None = None
    new_feed_url: str | None = None
    hubs: list[str] = field(default_factory=list)
    author: str | None = None
    copyright: str | None = None
    generator: str | None = None
    tags: list[str] = field(default_factory=list)
    image: str | None = None
    icon: str | None = None
    extensions: list[Extension] = field(default_factory=list)
    is_podcast: bool = False
    is_explicit: bool | None = None
    updated: datetime | None = None
    """The feed's own date, which many feeds set to the time of the request."""
    update_interval: timedelta | None = None
    """How long the publisher asks readers to wait, from `ttl` or the syndication module."""
    bozo: bool = False
    """The document was ill-formed and had to be repaired."""


@dataclass(frozen=True, slots=True)
class DescribedFeed:
    feed: Feed
    facts: FeedFacts


@dataclass(slots=True, kw_only=True)
class ParsedEntry:
    base: str | None = None
    """What relative addresses in the summary and the content start from, if the feed declares it."""
    id: str = ""
    title: str = ""
    shown_title: str | None = None
    link: str | None = None
    original_link: str | None = None
    """Where `link` leads, if that is a click counter."""
    revisions: list[str] = field(default_factory=list)
    details: ItemDetails = field(default_factory=ItemDetails)
    dates: list[str] = field(default_factory=list)
    """As written, the best first."""
    summary_html: str = ""
    content_html: str = ""
    content_text: str = ""
    authors: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    image: str | None = None
    enclosures: list[Enclosure] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class ParsedFeed:
    facts: FeedFacts
    entries: list[ParsedEntry]
    dates: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def is_mere_start(content: bytes) -> bool:
    """Whether `content` is empty, or ends before the name of its root is through."""
    return bool(_MERE_START.fullmatch(content))


def looks_like_sitemap(content: bytes) -> bool:
    return bool(_SITEMAP.match(content[:_WINDOW].replace(b"\0", b"")))


def looks_like_feed(content: bytes, content_type: str | None) -> bool:
    """Whether `content` should be read as a feed. Warnings that a script printed before it do no harm."""
    # Dropping the zero bytes makes ASCII of the markup in UTF-16 and UTF-32.
    head = content[:_WINDOW].replace(b"\0", b"")
    if _JSON_OBJECT.match(head):
        is_labelled = "feed+json" in (content_type or "").lower() and b'"items"' in content
        return is_labelled or any(map(_JSON_FEED_VERSION.search, (head, content)))
    if is_mere_start(content):
        return bool(content.strip(b"\xef\xbb\xbf \t\r\n<") or _FEED_TYPE.search(content_type or ""))
    for tag in _FIRST_TELLING_TAG.finditer(head):
        if tag[1]:
            mark = _MARKS.get(tag[1].lower())
            return mark is not None and mark in head
    return False

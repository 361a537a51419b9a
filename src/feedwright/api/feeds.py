"""Bytes to a feed and a feed to a document, with no I/O, and the base of an extractor plugin."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from feedwright.extraction.collector import collector_paused
from feedwright.extraction.content import read_content
from feedwright.formats import render_feed
from feedwright.model.errors import InputError
from feedwright.model.feed import Feed
from feedwright.model.options import ReadOptions

if TYPE_CHECKING:
    from feedwright.api.specs import FeedSpec


def extract(
    content: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    now: datetime | None = None,
    spec: FeedSpec | Mapping[str, Any] | None = None,
) -> Feed:
    """The feed of a page or feed that you already hold. A page with no listing gives no items.

    `url` is where it came from, for relative links. `now` is when, for relative dates; naive means UTC.
    """
    if not isinstance(url, str) or url.lstrip()[:1] in ("<", "{"):
        raise InputError(
            "url must be the page's address as text.", "The content comes first: extract(content, url)."
        )
    now = now or datetime.now(UTC)
    options = ReadOptions(now=now if now.tzinfo else now.replace(tzinfo=UTC))
    guidance = None
    if spec is not None:
        from feedwright.api.specs import unwrapped
        from feedwright.extraction.spec import Guidance

        guidance = Guidance(spec=unwrapped(spec))
    # Resumed only once the page is freed, the collector has nothing of it to walk.
    with collector_paused():
        return read_content(as_bytes(content), url, content_type, options, guidance).feed


def as_bytes(content: bytes | str) -> bytes:
    # The byte order mark outranks whatever charset the text still declares.
    return content.lstrip("\ufeff").encode("utf-8-sig", "replace") if isinstance(content, str) else content


def format_feed(feed: Feed, fmt: str = "json", public_url: str | None = None) -> str:
    """`fmt` is json, jsonfeed, rss, atom, csv, html, markdown or yaml. `public_url` is its link to itself."""
    return render_feed(feed, fmt, public_url=public_url)


class BaseExtractorPlugin(ABC):
    """Reads the pages of some sites by code of its own. Any object with these two methods will do."""

    @abstractmethod
    def matches(self, url: str) -> bool:
        """Whether this plugin reads the page at `url`."""

    @abstractmethod
    def extract(self, url: str, data: bytes | None = None, **kwargs: Any) -> Mapping[str, Any]:
        """A feed from the fetched bytes in `data`. It needs `items`, each with a `title` or a `link`."""

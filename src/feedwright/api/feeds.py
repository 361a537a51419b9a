"""Bytes to a feed, a feed to a document, and the base of an extractor plugin."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from feedwright.extraction.request import ReadRequest
from feedwright.extraction.strategies import read_response
from feedwright.formats import render_feed
from feedwright.model.errors import InputError
from feedwright.model.feed import Feed
from feedwright.model.response import Response
from feedwright.settings import Settings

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
    response = Response(
        url=url,
        body=as_bytes(content),
        headers={"content-type": content_type} if content_type else {},
        fetched_at=now if now.tzinfo else now.replace(tzinfo=UTC),
    )
    own = None
    if spec is not None:
        from feedwright.api.specs import unwrapped

        own = unwrapped(spec)
    request = ReadRequest(url, _default_settings(), origin="prefetched", spec=own, plugins=(), bridges=())
    return read_response(request, response).feed


@cache
def _default_settings() -> Settings:
    return Settings()


def as_bytes(content: bytes | str) -> bytes:
    # The byte order mark outranks whatever charset the text still declares.
    return content.lstrip("\ufeff").encode("utf-8-sig", "replace") if isinstance(content, str) else content


def format_feed(feed: Feed, fmt: str = "json", public_url: str | None = None) -> str:
    """`fmt` is json, jsonfeed, rss, atom, csv, html, markdown or yaml. `public_url` is its link to itself."""
    if fmt.strip().lower() == "atom":
        from feedwright.pipeline.first_seen import with_first_seen

        feed = with_first_seen(feed, "atom")
    return render_feed(feed, fmt, public_url=public_url)


class BaseExtractorPlugin(ABC):
    """Reads the pages of some sites by code of its own. Any object with these two methods will do."""

    @abstractmethod
    def matches(self, url: str) -> bool:
        """Whether this plugin reads the page at `url`."""

    @abstractmethod
    def extract(self, url: str, data: bytes | None = None, **kwargs: Any) -> Mapping[str, Any]:
        """A feed from the fetched bytes in `data`. It needs `items`, each with a `title` or a `link`."""

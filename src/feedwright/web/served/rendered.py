"""A served feed as finished bytes with its headers, and what a request says that it wants or has already."""

from __future__ import annotations

import gzip
import hashlib
import re
import time
from dataclasses import dataclass, replace
from email.utils import formatdate, mktime_tz, parsedate_tz
from typing import Literal, NamedTuple

from starlette.datastructures import Headers

from feedwright.formats import find_format
from feedwright.formats.html import COPY_POLICY, write_with_address
from feedwright.model.feed import Feed, Provenance
from feedwright.model.secrets import mask_address
from feedwright.settings import Settings
from feedwright.web.served.query import FeedQuery
from feedwright.web.served.versions import FeedVersion

# Readers that also accept a page name a feed's type too, or send Java's default with its bare star.
_READER_SIGN = re.compile(r"rss|atom|feed\+json|(?<!/)\*;")
_ENCODING = re.compile(r"(?:^|,)\s*(gzip|\*)\s*(?:;\s*q=([0-9.]+)\s*)?(?=,|$)")


def wants_page(headers: Headers) -> bool:
    return "text/html" in headers.get("accept", "")


def is_browser(headers: Headers) -> bool:
    """Stricter than `wants_page`, because a reader that is taken for a browser gets no feed."""
    accept = headers.get("accept", "")
    if not accept.startswith("text/html") or _READER_SIGN.search(accept):
        return False
    return headers.get("sec-fetch-dest", "document") != "empty"


def accepts_gzip(headers: Headers) -> bool:
    weights = dict(_ENCODING.findall(headers.get("accept-encoding", "").lower()))
    weight = weights.get("gzip", weights.get("*", "0"))
    return not weight or bool(weight.strip("0."))


def has_current_copy(headers: Headers, etag: str, modified: int) -> bool:
    """RFC 9110, section 13.2.2: a date counts only where there is no tag."""
    if (tags := headers.get("if-none-match")) is not None:
        return tags.strip() == "*" or etag.removeprefix("W/") in tags
    since = parsedate_tz(headers.get("if-modified-since", ""))
    try:
        return since is not None and modified <= mktime_tz(since)
    except (ValueError, OverflowError):
        return False


_STALE = {"X-Feedwright-Stale": "1", "Warning": '110 - "Response is Stale"'}
_STALE_MAX_AGE = 60
# The page has a policy of its own for the rest.
_PAGE_POLICY = "object-src 'none'; frame-ancestors 'self'"
_PAGE_NOTE = "This is a feed. To follow it, paste its address into your feed reader."

Kind = Literal["address", "source", "tag", "topic"]


class Order(NamedTuple):
    """All that decides a feed's bytes."""

    kind: Kind
    slug: str
    query: FeedQuery
    self_link: str
    as_page: bool

    @property
    def is_for_reader(self) -> bool:
        """A program needs a date for every item. A person would take the time of reading for the story's."""
        return not self.as_page and self.query.format not in ("html", "markdown")


@dataclass(frozen=True, slots=True, kw_only=True)
class RenderedFeed:
    body: bytes
    gzipped: bytes
    media_type: str
    etag: str
    modified: int
    headers: dict[str, str]
    """Those that a 304 has too."""
    provenance: Provenance

    def unconfirmed(self) -> RenderedFeed:
        """As it is served while the store is down."""
        return replace(self, headers=self.headers | _STALE | {"Cache-Control": "no-store"})


def render(
    order: Order, version: FeedVersion, feed: Feed, before: RenderedFeed | None, settings: Settings
) -> RenderedFeed:
    chosen = find_format("html" if order.as_page else order.query.format)
    if order.as_page:
        feed["description"] = " ".join([_PAGE_NOTE, *feed["provenance"]["warnings"][: version.stale]])
        text = write_with_address(feed, order.self_link)
    else:
        # The reader has the address already, and a copy of the document should not pass its secret on.
        is_private = any(mask_address(url) != url for url in order.query.urls)
        text = chosen.write(feed, None if is_private else order.self_link)
    body = text.encode(errors="replace")
    etag = f'W/"{hashlib.sha256(body).hexdigest()[:32]}"'
    modified = int(version.changed_at.timestamp() if version.changed_at else time.time())
    if before:
        # A date has whole seconds, and must still differ whenever the bytes do.
        modified = before.modified if before.etag == etag else max(modified, before.modified + 1)
    headers = {
        "ETag": etag,
        "Last-Modified": formatdate(modified, usegmt=True),
        "Cache-Control": _cache_control(order, version, settings),
        "Vary": "Accept, Accept-Encoding",
    }
    if version.stale:
        headers |= _STALE
    if chosen.media_type == "text/html":
        scripts = COPY_POLICY if order.as_page else "script-src 'none'"
        headers["Content-Security-Policy"] = f"{scripts}; {_PAGE_POLICY}"
    return RenderedFeed(
        body=body,
        gzipped=gzip.compress(body, 6, mtime=0),
        media_type=f"{chosen.media_type}; charset=utf-8",
        etag=etag,
        modified=modified,
        headers=headers,
        provenance=feed["provenance"],
    )


def _cache_control(order: Order, version: FeedVersion, settings: Settings) -> str:
    seconds = settings.content_ttl
    if order.kind != "address":
        seconds = min(seconds, settings.watch_min_interval)
    if version.stale:
        seconds = min(seconds, _STALE_MAX_AGE)
    guarded = settings.api_tokens or settings.feed_signing_key or order.kind != "address"
    return f"{'private, ' if guarded else ''}max-age={seconds:.0f}"

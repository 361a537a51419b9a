"""A feed as others may see it.

The address of a native feed can be a secret in any of its parts, so the link that the feed declares stands
in for all of it. A page is its own link, and loses only its login and tokens.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from feedwright.model.addresses import without_credentials
from feedwright.model.feed import Feed, Item
from feedwright.model.links import clean_link, resolve_link
from feedwright.model.secrets import mask_address, redact

_ADDRESS = re.compile(r"""https?://[^\s"<>]*[^\s"<>.,:;!?')]""", re.IGNORECASE)


class Cover:
    """Hides the addresses at which one source is read. `declared` is the link that it gives for itself."""

    def __init__(self, polled: Iterable[str], declared: str | None, *, is_native: bool) -> None:
        addresses = [address for address in polled if address]
        self._is_native = is_native
        self._polled = {_page_of(form) for address in addresses for form in (address, redact(address))}
        link = declared or next(iter(addresses), "")
        is_hidden = is_native and _page_of(link) in self._polled
        self.link = redact((resolve_link(link, "/") or "") if is_hidden else link)

    def address(self, link: str) -> str:
        """An entry with no page of its own links to its source."""
        if _page_of(link) not in self._polled:
            return link
        if not self._is_native:
            return redact(link)
        _, mark, fragment = link.partition("#")
        return self.link.partition("#")[0] + mark + fragment

    def text(self, text: str) -> str:
        return redact(_ADDRESS.sub(lambda found: self.address(found[0]), text))

    def warning(self, text: str) -> str:
        """It may also name a later page or the end of a redirect, which hold the same secret."""
        return _ADDRESS.sub(lambda _: self.link, text) if self._is_native else mask_address(text)

    def item(self, item: Item) -> Item:
        shown = item.copy()
        for key in ("link", "title", "native_id", "comments"):
            if isinstance(value := item.get(key), str) and value.startswith("http"):
                shown[key] = self.address(value)
        if links := item.get("extra", {}).get("links"):
            shown["extra"] = {**item["extra"], "links": list(map(self.address, links))}
        if (source := item.get("source")) and source.get("link"):
            shown["source"] = {**source, "link": self.address(source["link"])}
        return shown


def cover_of(feed: Feed, *also_polled: str, is_secret: bool = False) -> Cover:
    provenance = feed.get("provenance")
    # A served feed has an id, and its link already stands in for its address.
    polled = [provenance.get("effective_url", "") if provenance and "id" not in feed else "", *also_polled]
    return Cover(polled, feed.get("link"), is_native=is_secret or "native_format" in feed)


def public_feed(feed: Feed, *, is_secret: bool = False) -> Feed:
    """With `is_secret`, a page's address is hidden as a native feed's is."""
    cover, shown = cover_of(feed, is_secret=is_secret), feed.copy()
    if feed.get("link"):
        shown["link"] = cover.link
    for key in ("title", "description"):
        if feed.get(key):
            shown[key] = cover.text(feed[key])
    if "items" in feed:
        shown["items"] = list(map(cover.item, feed["items"]))
    if (provenance := feed.get("provenance")) and (polled := provenance.get("effective_url")):
        is_native = is_secret or "native_format" in feed
        masked = cover.link if is_native else redact(polled)
        warnings = list(map(cover.warning, provenance.get("warnings", [])))
        shown["provenance"] = {**provenance, "effective_url": masked, "warnings": warnings}
        if (next_url := feed.get("next_url")) and (is_native or masked != polled):
            shown["next_url"] = None if is_native else mask_address(next_url)
    return shown


@lru_cache(maxsize=1024)
def _page_of(link: str) -> str:
    """The same for an address as it was typed and as it was asked for."""
    return (
        clean_link(without_credentials(resolve_link("", link) or link)).partition("#")[0].partition("://")[2]
    )

"""What a page or its response says that other addresses are: `<link>` elements and the Link header."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from feedwright.model.links import resolve_link
from feedwright.page.document import Page

_HEADER_LINK = re.compile(r'<([^<>]*)>((?:[^<"]|"[^"]*")*)')
_HEADER_PARAMETER = re.compile(r';\s*([\w*-]+)\s*=\s*(?:"([^"]*)"|([^;,\s]*))')
_FEED_TYPE = re.compile(r"(?:application|text)/(?:x[-.])?(?:rss|atom|rdf|feed)(?:\+(?:xml|json))?")
_FEED_SCHEME = re.compile(r"\s*(?:feed|rss|itpc|pcast|podcast):(?://)?(?=(https?:)?)", re.IGNORECASE)
_EMBEDDED_ADDRESS = re.compile(r"[/=](?:feed/)?(https?://[^&]+)")
_READERS = re.compile(
    r"(?:^|\.)(?:feedly\.com|inoreader\.com|newsblur\.com|netvibes\.com|theoldreader\.com|feedbin\.com"
    r"|subtome\.com|add\.my\.yahoo\.com|fusion\.google\.com|bloglines\.com)$"
)
# These relations point at editing endpoints, searches and metadata, under a feed's media type.
_OTHER_RELATIONS = frozenset({"service.post", "service.edit", "edit", "edituri", "search", "meta", "hub"})
_LONGEST_ADDRESS = 2000

LinkSource = Literal["autodiscovery", "link-header"]


class WebLink(NamedTuple):
    url: str
    relations: frozenset[str]
    media_type: str
    title: str
    source: LinkSource

    @property
    def is_service(self) -> bool:
        return bool(self.relations & _OTHER_RELATIONS)

    @property
    def declares_feed(self) -> bool:
        return not self.is_service and (is_feed_type(self.media_type) or "feed" in self.relations)


def element_links(page: Page) -> list[WebLink]:
    return [
        _link(url, {name: element.attr(name) or "" for name in ("rel", "type", "title")}, "autodiscovery")
        for element in page.document.iter_elements("link")
        if (href := (element.attr("href") or "").strip()) and (url := link_target(page, href))
    ]


def header_links(header: str, base: str) -> list[WebLink]:
    links = []
    for target, rest in _HEADER_LINK.findall(header):
        if url := usable_link(base, target):
            pairs = _HEADER_PARAMETER.findall(rest)
            links.append(_link(url, {name.lower(): a or b for name, a, b in pairs}, "link-header"))
    return links


def related(links: list[WebLink], relation: str) -> list[str]:
    return [link.url for link in links if relation in link.relations]


def is_feed_type(media_type: str) -> bool:
    return bool(_FEED_TYPE.match(media_type.strip().lower()))


def usable_link(base: str, href: str) -> str | None:
    """`href` made absolute, if it is an address that could be asked for."""
    url = resolve_link(base, href) if len(href) <= _LONGEST_ADDRESS else None
    try:
        return url if url and urlsplit(url).hostname else None
    except ValueError:
        return None


def link_target(page: Page, href: str) -> str | None:
    """Where a link leads, seen through `feed://` and through a reader's "subscribe" button."""
    if named := _FEED_SCHEME.match(href):
        href = href[named.end() :] if named[1] else f"//{href[named.end() :]}"
    url = usable_link(page.base_url, href)
    if url and _READERS.search(urlsplit(url).netloc) and (inner := _EMBEDDED_ADDRESS.search(unquote(url))):
        url = usable_link(url, inner[1])
    return url and url.partition("#")[0]


def _link(url: str, attributes: dict[str, str], source: LinkSource) -> WebLink:
    relations = frozenset(attributes.get("rel", "").lower().replace(",", " ").split())
    media_type = attributes.get("type", "").partition(";")[0].strip().lower()
    return WebLink(url, relations, media_type, " ".join(attributes.get("title", "").split()), source)

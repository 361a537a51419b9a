"""The feeds that a page points to: declared in `<link>` elements and headers, or shown in anchors and scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from feedwright.discover.addresses import (
    is_data_file,
    is_feed_address,
    is_media_file,
    is_unlikely_feed,
    mentions_data,
    mentions_feeds,
    same_site,
)
from feedwright.discover.candidates import DECLARED, DOUBTFUL, LIKELY, PLAUSIBLE, Candidate, FoundBy
from feedwright.page import Element, Page
from feedwright.page.relations import WebLink, is_feed_type, link_target, usable_link

_PLAIN_TYPES = frozenset({"application/xml", "text/xml", "application/json"})
_FEED_LABEL = re.compile(
    r"(?<![a-z])(?:rss|atom|xml|(?:news|web|json)?feeds?|syndication|flux|besleme(?:si)?)(?![a-z])"
    r"|фид\b|рсс|フィード|订阅源|피드(?!백)|خلاصات|فید\b"
)
_INDEX_NAME = re.compile(r"(?<![a-z])(?:rss|(?:news|web)?feeds|syndication)(?![a-z])")
_FEED_ICON = re.compile(
    r"(?<![a-z])(?:rss(?!widget)|(?:atom|xml|feed)[-_]?[\dx]*(?:\.|$)|feed[-_]?(?:icon|link))"
    r"|rss(?![a-z])"
)
# Such pages often have feeds that the front page does not name.
_OWN_FEEDS = re.compile(r"blogs?|podcasts?|subscribe|follow")
_UNDER_OWN_FEEDS = re.compile(
    r"/(?:(?:podcasts?|subscribe)(?:/\w+){1,2}|blog/(?:posts|entries|all|latest))/?$"
)
_RSS = re.compile(r"\b(?:RSS|Atom feed)\b", re.IGNORECASE)
_WRITTEN_ADDRESS = re.compile(r"https?://[^\s<>\"']{4,500}(?<![.,;:)])")
_QUOTED_ADDRESS = re.compile(r"""["']((?:https?:)?(?:\\?/[^\s<>"'\\/]*+){1,12})\\?["']""")
_SCRIPT_MARK = re.compile(r"rss|atom|feed")
_ICON_ATTRIBUTES = ("class", "id", "src", "data-src", "href", "xlink:href", "data-icon")
_FRAME = "nav, header, footer"
# In words. A longer text is a headline that happens to mention feeds.
_LONGEST_LABEL = 5
_MOST_ICON_PARTS = 6
_MOST_OWN_FEED_PAGES = 4


def declared_candidates(links: list[WebLink]) -> list[Candidate]:
    return [
        Candidate(link.url, link.source, confidence, link.title, link.media_type)
        for link in links
        if (confidence := _confidence(link))
    ]


def _confidence(link: WebLink) -> float:
    if link.is_service:
        return 0
    if link.declares_feed:
        return DECLARED
    if link.relations.isdisjoint({"alternate", "self"}) and link.relations:
        return 0
    if is_unlikely_feed(link.url) or _is_wordpress_api(link.url):
        return 0
    if is_feed_address(link.url):
        return LIKELY
    return DOUBTFUL if link.media_type in _PLAIN_TYPES or is_data_file(link.url) else 0


def _is_wordpress_api(url: str) -> bool:
    return "/wp-json/" in url or "rest_route=" in url


class Anchor(NamedTuple):
    url: str
    label: str
    element: Element


def anchors_of(page: Page) -> list[Anchor]:
    return [
        Anchor(url, _label(element), element)
        for element in page.document.iter_elements(("a", "area"))
        if (href := (element.attr("href") or "").strip())
        and not href.startswith("#")
        and (url := link_target(page, href))
        and url != page.url
    ]


def anchor_candidates(page: Page, anchors: list[Anchor]) -> list[Candidate]:
    candidates = [candidate for anchor in anchors if (candidate := _candidate(anchor, page.url))]
    sections = dict.fromkeys(anchor.url for anchor in anchors if _may_have_own_feeds(anchor, page.url))
    candidates += [
        Candidate(url, "link-heuristic", DOUBTFUL) for url in list(sections)[:_MOST_OWN_FEED_PAGES]
    ]
    # Only the first few doubtful candidates are followed, so those that speak of feeds go first.
    return sorted(
        candidates, key=lambda candidate: candidate.confidence < PLAUSIBLE and _faintness(candidate)
    )


def is_feed_index(page: Page) -> bool:
    """Whether this is a site's "RSS feeds" page."""
    heading = page.document.select_one("h1")
    names = re.split(r"\s[-|–—·]\s", page.title) + ([heading.text] if heading else [])
    return any(_INDEX_NAME.search(name.lower()) for name in names if len(name.split()) <= _LONGEST_LABEL)


def written_candidates(page: Page) -> list[Candidate]:
    """Addresses that an index page offers for copying: in its text, or in a form's fields."""
    values = [field.attr("value") or "" for field in page.document.iter_elements(("input", "option"))]
    body = page.document.select_one("body")
    written = _WRITTEN_ADDRESS.findall(" ".join([*values, *(body.strings if body else ())]))
    paths = [value for value in values if value.startswith("/")]
    urls = (usable_link(page.base_url, href) for href in written + paths)
    return [Candidate(url, "index-page", PLAUSIBLE) for url in urls if url and _has_feed_shape(url)]


def unmarked_candidates(page: Page, anchors: list[Anchor]) -> list[Candidate]:
    """The links in an index page's own content, for when none of them looks like a feed."""
    content = [anchor for anchor in anchors if anchor.element.closest(_FRAME) is None]
    if any(is_feed_address(anchor.url) for anchor in content):
        return []
    own = (
        anchor for anchor in content if same_site(anchor.url, page.url) and not is_unlikely_feed(anchor.url)
    )
    return [Candidate(anchor.url, "index-page", DOUBTFUL, anchor.label) for anchor in own]


def script_candidates(page: Page) -> list[Candidate]:
    """A page that JavaScript builds keeps its feed's address among its data."""
    texts = (script.text for script in page.scripts if _SCRIPT_MARK.search(script.text))
    quoted = (
        found for text in texts for found in _QUOTED_ADDRESS.findall(text) if _SCRIPT_MARK.search(found)
    )
    urls = (usable_link(page.base_url, found.replace("\\/", "/")) for found in dict.fromkeys(quoted))
    return [Candidate(url, "script", DOUBTFUL) for url in urls if url and _has_feed_shape(url)]


def _faintness(candidate: Candidate) -> int:
    if (
        candidate.source == "icon"
        or mentions_feeds(candidate.url)
        or _FEED_LABEL.search(candidate.title.lower())
    ):
        return 0
    return 2 if mentions_data(candidate.url) or _UNDER_OWN_FEEDS.search(candidate.url) else 1


def _has_feed_shape(url: str) -> bool:
    return is_feed_address(url) and not is_unlikely_feed(url)


def _candidate(anchor: Anchor, page_url: str) -> Candidate | None:
    url, label, element = anchor
    if is_feed_type(media_type := element.attr("type") or ""):
        return Candidate(url, "link-heuristic", DECLARED, label, media_type)
    is_brief = len(label.split()) <= _LONGEST_LABEL
    if is_unlikely_feed(url):
        # Where the site says "RSS" of an address of its own, only the answer can tell.
        is_claimed = is_brief and _RSS.search(label) and same_site(url, page_url) and not is_media_file(url)
        return Candidate(url, "link-heuristic", DOUBTFUL, label) if is_claimed else None
    is_named = is_brief and bool(_FEED_LABEL.search(label.lower()))
    has_icon = is_brief and not is_named and _has_icon(element)
    source: FoundBy = "icon" if has_icon else "link-heuristic"
    if is_feed_address(url):
        return Candidate(url, source, LIKELY if is_named or has_icon else PLAUSIBLE, label)
    if is_named or has_icon:
        is_index = mentions_feeds(url) or "feeds" in label.lower() or url.endswith((".html", ".htm"))
        is_plausible = is_data_file(url) or (same_site(url, page_url) and not is_index)
        return Candidate(url, source, PLAUSIBLE if is_plausible else DOUBTFUL, label)
    is_hinted = _RSS.search(f"{label} {element.attr('title') or ''}") or "xml" in media_type
    if is_hinted or mentions_data(url) or mentions_feeds(url) or _UNDER_OWN_FEEDS.search(url):
        return Candidate(url, source, DOUBTFUL, label)
    return None


def _may_have_own_feeds(anchor: Anchor, page_url: str) -> bool:
    parts = urlsplit(anchor.url)
    name = parts.path.strip("/").rpartition("/")[2] or parts.netloc.partition(".")[0]
    return bool(_OWN_FEEDS.fullmatch(name.lower())) and not parts.query and same_site(anchor.url, page_url)


def _has_icon(anchor: Element) -> bool:
    return any(_FEED_ICON.search(name.lower().rpartition("/")[2]) for name in _icon_names(anchor))


def _icon_names(anchor: Element) -> Iterator[str]:
    yield from f"{anchor.attr('class') or ''} {anchor.attr('id') or ''}".split()
    if (parent := anchor.parent) is not None and isinstance(parent, Element) and parent.tag == "li":
        yield from (name for name in (parent.attr("class") or "").split() if "rss" in name)
    for part in anchor.select("img, svg, use, i, span")[:_MOST_ICON_PARTS]:
        for attribute in _ICON_ATTRIBUTES:
            if (value := part.attr(attribute)) and not value.startswith("data:"):
                yield from value.split()


def _label(anchor: Element) -> str:
    text = "" if anchor.select_one("style") else anchor.text.strip()
    if not any(map(str.isalnum, text)):
        image = anchor.select_one("img[alt], img[title]")
        holders = (anchor, image) if image else (anchor,)
        names = (holder.attr(name) for holder in holders for name in ("aria-label", "title", "alt"))
        text = next(filter(None, names), "")
    return " ".join(text.split())

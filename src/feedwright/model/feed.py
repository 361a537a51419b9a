"""A feed and its items, as they cross the library's boundary, and as a reader first finds them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from math import inf
from typing import Literal, NotRequired, TypedDict, cast

ContentKind = Literal["html", "text"]


class Enclosure(TypedDict):
    url: str
    type: str | None
    length: int | None


class Picture(TypedDict):
    url: str
    description: str


class ItemSource(TypedDict):
    title: str
    link: str


class Extension(TypedDict):
    """An element of another vocabulary that passes through unread, such as `itunes:duration`."""

    name: str
    text: NotRequired[str]
    attributes: NotRequired[dict[str, str]]
    children: NotRequired[list[Extension]]


EXTENSION_NAMESPACES = {
    "itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
    "podcast": "https://podcastindex.org/namespace/1.0",
    "psc": "http://podlove.org/simple-chapters",
    "googleplay": "http://www.google.com/schemas/play-podcasts/1.0",
    "slash": "http://purl.org/rss/1.0/modules/slash/",
    "wfw": "http://wellformedweb.org/CommentAPI/",
    "georss": "http://www.georss.org/georss",
}


class ItemDetails(TypedDict, total=False):
    """What only some feeds say of an item. No id or hash depends on it."""

    revised: datetime
    comments: str
    """The address of its discussion."""
    pictures: list[Picture]
    """Those attached to it, where there are several or one is described."""
    source: ItemSource
    """The feed that it came from, where that is another than the one that holds it."""
    extensions: list[Extension]


class FeedDetails(TypedDict, total=False):
    icon: str
    image: str
    """A logo, or a podcast's cover."""
    author: str
    copyright: str
    extensions: list[Extension]


class ItemExtra(TypedDict):
    links: list[str]
    images: list[str]


class Item(ItemDetails):
    title: str
    description: str | None
    """Plain text."""
    pubdate: datetime | None
    """Aware UTC, or None where the source shows no date."""
    link: str
    unique_id: str
    content_hash: str
    raw_html: str | None
    extra: ItemExtra
    image: str | None
    enclosures: list[Enclosure]
    author: NotRequired[str]
    categories: NotRequired[list[str]]
    content: NotRequired[str]
    content_kind: NotRequired[ContentKind]
    native_id: NotRequired[str]


class Provenance(TypedDict):
    source: str
    strategy: str
    confidence: float
    warnings: list[str]
    effective_url: str


class Feed(FeedDetails):
    title: str
    language: str | None
    link: str
    description: str
    items: list[Item]
    provenance: Provenance
    next_url: str | None
    native_format: NotRequired[str]
    id: NotRequired[str]
    """What names a served feed, whose source's address is not told."""


class FeedSummary(TypedDict):
    title: str
    link: str
    description: str
    language: str | None


class FeedHead(FeedSummary, FeedDetails):
    """What the last reading found besides items, free of secrets."""

    provenance: NotRequired[Provenance]
    native_format: NotRequired[str]
    update_interval: NotRequired[float]
    """The seconds that a native feed asks its readers to wait."""


MOST_ITEMS = 10_000


@dataclass(slots=True, kw_only=True)
class Draft:
    """An item before its link is cleaned and its id is given."""

    title: str
    link: str | None
    """Absolute, with any tracking parameters still on it. None for an entry with no link of its own."""
    description: str | None = None
    pubdate: datetime | None = None
    date_text: str = ""
    """The date as the source spells it. Empty for a relative date, whose spelling ages."""
    image: str | None = None
    author: str | None = None
    categories: list[str] = field(default_factory=list)
    enclosures: list[Enclosure] = field(default_factory=list)
    content: str | None = None
    content_kind: ContentKind = "html"
    native_id: str | None = None
    raw_html: str | None = None
    links: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    details: ItemDetails = field(default_factory=ItemDetails)
    shown_title: str | None = None
    shown_description: str | None = None
    shown_link: str | None = None
    """These three go into the item, where they say more than the plain ones that its id is made from."""

    def fill_gaps(self, other: Draft) -> None:
        """Takes what this draft lacks from another showing of the same story."""
        if self.pubdate is None:
            self.pubdate, self.date_text = other.pubdate, other.date_text
        if not self.description and other.description != self.title:
            self.description = other.description
        self.image = self.image or other.image
        self.author = self.author or other.author
        self.categories = self.categories or other.categories


def add_details(feed: FeedDetails, known: Mapping[str, object]) -> None:
    feed.update(cast(FeedDetails, {key: known[key] for key in FeedDetails.__annotations__ if known.get(key)}))


def within_item_limit(drafts: list[Draft], warnings: list[str]) -> list[Draft]:
    """The newest `MOST_ITEMS` drafts, in their own order. Adds a warning if that leaves any out."""
    if len(drafts) <= MOST_ITEMS:
        return drafts
    warnings.append(f"Of {len(drafts):,} items only the newest {MOST_ITEMS:,} were kept, which is the limit.")
    ages = [-draft.pubdate.timestamp() if draft.pubdate else inf for draft in drafts]
    newest = sorted(range(len(drafts)), key=ages.__getitem__)[:MOST_ITEMS]
    return [drafts[index] for index in sorted(newest)]


def empty_feed(title: str = "", link: str = "", *, source: str = "url", strategy: str = "none") -> Feed:
    provenance = Provenance(source=source, strategy=strategy, confidence=0, warnings=[], effective_url=link)
    return Feed(
        title=title, language=None, link=link, description="", items=[], provenance=provenance, next_url=None
    )

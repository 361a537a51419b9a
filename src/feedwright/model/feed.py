"""A feed and its items, as they cross the library's boundary, and as a reader first finds them."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from math import inf
from typing import Literal, NotRequired, TypedDict

ContentKind = Literal["html", "text"]


class Enclosure(TypedDict):
    url: str
    type: str | None
    length: int | None


class ItemExtra(TypedDict):
    links: list[str]
    images: list[str]


class Item(TypedDict):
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


class Feed(TypedDict):
    title: str
    language: str | None
    link: str
    description: str
    items: list[Item]
    provenance: Provenance
    next_url: str | None
    native_format: NotRequired[str]


class FeedSummary(TypedDict):
    title: str
    link: str
    description: str
    language: str | None


class FeedHead(FeedSummary):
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

    def fill_gaps(self, other: Draft) -> None:
        """Takes what this draft lacks from another showing of the same story."""
        if self.pubdate is None:
            self.pubdate, self.date_text = other.pubdate, other.date_text
        if not self.description and other.description != self.title:
            self.description = other.description
        self.image = self.image or other.image
        self.author = self.author or other.author
        self.categories = self.categories or other.categories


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

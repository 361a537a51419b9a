"""A story's full text, and its record in the archive."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, NotRequired, TypedDict

from feedwright.model.query import And, Query


class ArticleMetadata(TypedDict):
    top_image: str | None
    keywords: list[str]
    summary: str
    """A few sentences taken from the text."""
    paywalled: NotRequired[bool]
    """Present, and true, where the text is only the teaser before a paywall."""


class Article(TypedDict):
    url: str
    title: str
    content: str
    """Plain text, with a blank line between paragraphs."""
    content_html: str
    """Sanitised, with images and absolute links."""
    author: str | None
    """Several authors are joined by ", "."""
    published_date: datetime | None
    """Aware UTC, or None where neither the page nor the caller gave a date."""
    word_count: int
    language: str | None
    source: str
    """The name of the extractor that gave the text."""
    metadata: ArticleMetadata


class PlainRecord(TypedDict):
    """A record as exports and the library give it."""

    title: str
    link: str
    summary: str | None
    full_content: str | None
    word_count: int
    source: str
    published_at: datetime | None
    crawled_at: datetime | None
    created_at: datetime
    author: str | None
    language: str | None
    image: str | None
    error: str | None
    keywords: list[str]
    tags: list[str]
    """Those that its source has now."""
    group: int | None


class PlainHit(PlainRecord):
    score: float
    snippet: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    id: int = 0
    """Given by the database."""
    title: str
    link: str
    summary: str | None
    full_content: str | None
    """Plain text. Where the page gave none, the feed's own content if it has any."""
    content_html: str | None
    """The article, sanitised. None where `full_content` is not the page's."""
    word_count: int
    source: str
    """The source's name when the story was archived."""
    source_id: int
    author: str | None = None
    language: str | None = None
    image: str | None = None
    categories: tuple[str, ...] = ()
    """As the feed gave them."""
    keywords: tuple[str, ...] = ()
    group_id: int | None = None
    """Shared by the stories that tell of one event."""
    published_at: datetime | None
    crawled_at: datetime | None
    """None until the story's page has been read."""
    created_at: datetime
    error: str | None = None
    """Why the last try at the page failed."""

    @property
    def dated_at(self) -> datetime:
        """What a date range applies to."""
        return self.published_at or self.created_at


class TopicRecords(NamedTuple):
    """A topic's records: those of its sources, and its matches that came from another source first."""

    topic_id: int
    source_ids: frozenset[int]


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """The records that meet all of this. With nothing set, the whole archive."""

    query: Query | None = None
    source_ids: frozenset[int] = frozenset()
    source_names: frozenset[str] = frozenset()
    """A record needs one of these ids or one of these names, if there are any."""
    among: frozenset[int] | None = None
    """Its source must also be one of these."""
    topic: TopicRecords | None = None
    since: datetime | None = None
    until: datetime | None = None
    is_news: bool = False
    """Without the undated stories that no poll has seen, which a crawl may have dug up from any year."""
    has_failed: bool = False
    """Only those whose page could not be read."""

    def narrowed(self, query: Query | None = None, among: frozenset[int] | None = None) -> Scope:
        """The part of it that also fits `query` and is from the sources with these ids."""
        if self.among is not None:
            among = self.among if among is None else among & self.among
        both = And((self.query, query)) if self.query and query else self.query or query
        return replace(self, query=both, among=among)

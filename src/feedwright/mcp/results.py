"""What the tools answer. Every text and list is bounded, since a page decides how long they would be."""

from __future__ import annotations

from datetime import datetime
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from feedwright.formats.text import printable
from feedwright.model.addresses import MAX_ADDRESS_LENGTH

MOST_ITEMS = 100
MOST_FEEDS = 50


def cut(text: str, length: int) -> str:
    text = printable(text)
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def _first(count: int, values: list[Any]) -> list[Any]:
    return values[:count]


Name = Annotated[str, AfterValidator(partial(cut, length=100))]
Text = Annotated[str, AfterValidator(partial(cut, length=500))]
Address = Annotated[str, AfterValidator(partial(cut, length=MAX_ADDRESS_LENGTH // 4))]
Names = Annotated[list[Name], AfterValidator(partial(_first, 10))]
Texts = Annotated[list[Text], AfterValidator(partial(_first, 10))]


class NewsItem(BaseModel):
    title: Text
    link: Address
    published: datetime | None = Field(description="In UTC. Null where the page shows no date.")
    description: Text | None
    author: Name | None
    categories: Names


class News(BaseModel):
    source: Address
    title: Text
    language: Name | None
    strategy: Name = Field(description="How the stories were found.")
    confidence: float = Field(description="From 0 to 1. Below 0.5 this may be the wrong list.")
    warnings: Texts
    items: list[NewsItem]


class FoundFeed(BaseModel):
    title: Text
    url: Address
    feedtype: Name
    num_entries: int | None = None
    language: Name | None = None


class FoundFeeds(BaseModel):
    source: Address
    error: Text | None = Field(description="Why the site could not be searched.")
    feeds: list[FoundFeed] = Field(description="The best first.")
    news_pages: list[Address] = Field(description="Where the site has no feed: addresses for extract_news.")


class Explanation(BaseModel):
    result: str = Field(description="The report, as text.")


class Story(BaseModel):
    url: Address
    title: Text
    author: Text | None
    published: datetime | None
    language: Name | None
    word_count: int = Field(description="Of the whole story.")
    text: str
    paywalled: bool = Field(default=False, description="The text is only the teaser before a paywall.")
    archived_at: datetime | None = Field(description="When the archive read it. Null if it was fetched now.")
    next_offset: int | None = Field(
        description="The offset that gives the rest of the text. Null at its end."
    )


class OtherStory(BaseModel):
    title: Text
    link: Address
    source: Text


OtherStories = Annotated[list[OtherStory], AfterValidator(partial(_first, 10))]


class ArchivedStory(BaseModel):
    title: Text
    link: Address
    source: Text
    author: Text | None
    published: datetime | None
    word_count: int
    snippet: Text
    also: OtherStories = Field(description="With `grouped`: other matches about the same event.")


class ArchiveResults(BaseModel):
    results: list[ArchivedStory]
    total: int = Field(description="How many stories match.")
    next_offset: int | None = Field(description="The offset of the next results. Null if there are no more.")


class SavedSource(BaseModel):
    id: Name
    name: Text
    link: Address = Field(description="Its site, which is not always the address that is polled.")
    tags: Names
    status: Name
    last_new_at: datetime | None


class SavedSources(BaseModel):
    sources: list[SavedSource]
    next_offset: int | None


class SavedTopic(BaseModel):
    id: Name
    name: Name
    query: Text
    tags: Names
    sources: Names = Field(description="Ids. With neither these nor tags, it covers all saved sources.")
    full_text: bool


class SavedTopics(BaseModel):
    topics: list[SavedTopic]
    next_offset: int | None


class BriefingEvent(BaseModel):
    title: Text
    summary: Text
    outlets: int
    stories: OtherStories


class BriefingSection(BaseModel):
    topic: Name
    total_stories: int
    total_events: int
    events: list[BriefingEvent] = Field(description="The most covered first.")


class Briefing(BaseModel):
    since: datetime
    sections: list[BriefingSection]
    other_topics: list[Name] = Field(description="Those that did not fit. Ask for them by name.")

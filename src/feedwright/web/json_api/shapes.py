"""The API's bodies, from which its OpenAPI description is made."""

from __future__ import annotations

from dataclasses import fields, replace
from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from feedwright.model.source import SourceEntry, SourceOptions, SourceStatus
from feedwright.settings.reading import language_code

LARGEST_ID = 2**63 - 1
Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
_Texts = tuple[Text, ...]
_OPTIONS = frozenset(field.name for field in fields(SourceOptions))


class Given(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ProblemBody(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    code: str
    hint: str
    request_id: str


class _Choices(BaseModel):
    name: Text | None = None
    tags: _Texts = ()
    paused: bool = False
    interval: float | None = Field(None, description="Seconds between polls. Null adapts to the source.")
    query: Text | None = Field(None, description="Keeps the items that match, as `q` does in a search.")
    include: _Texts = ()
    exclude: _Texts = ()
    spec: str | None = Field(None, description="The text of a spec, never a path.")
    timezone: Text | None = None
    language: Text | None = None
    max_pages: int | None = None
    render: bool | None = None
    full_text: bool | None = None
    content_extractor: Text | None = None
    channels: _Texts = ()


class SourceChange(_Choices, Given):
    """What is left out stays as it is."""

    url: Text = ""
    headers: dict[Text, Text] = Field({}, description="Sent to the source's own origin, and never shown.")

    def applied_to(self, entry: SourceEntry) -> SourceEntry:
        given: dict[str, Any] = {name: getattr(self, name) for name in self.model_fields_set}
        options = {name: given.pop(name) for name in _OPTIONS & given.keys()}
        if self.language:
            options["language"] = language_code(self.language)
        return replace(entry, **given, options=replace(entry.options, **options))


class NewSource(SourceChange):
    """The address is saved as it is. To find a site's own feed first, call /api/scan."""

    url: Text


class SourceBody(_Choices):
    id: str
    url: str = Field(description="Without any password or token.")
    feed_url: str = Field(description="The short address for readers. It needs no token.")
    title: str | None
    status: SourceStatus
    last_poll_at: datetime | None
    last_success_at: datetime | None
    last_new_at: datetime | None
    next_poll_at: datetime | None
    failures: int
    error: str | None
    error_hint: str | None


class SourcePage(BaseModel):
    sources: list[SourceBody]
    next: int | None = Field(description="Pass it as `after` for the next page.")


class TagBody(BaseModel):
    name: str
    sources: int
    feed_url: str


class EnclosureBody(BaseModel):
    url: str
    type: str | None
    length: int | None


class ItemBody(BaseModel):
    source: str = Field(description="The source's id.")
    unique_id: str
    title: str
    link: str
    description: str | None
    pubdate: datetime | None = Field(description="Null where the source shows no date.")
    first_seen: datetime
    image: str | None
    enclosures: list[EnclosureBody]
    author: str | None = None
    categories: list[str] = []
    content: str | None = None
    content_kind: str | None = None


class FoundFeed(BaseModel):
    model_config = ConfigDict(extra="allow")

    title: str
    url: str
    feedtype: str
    source: list[str]
    confidence: float
    verification: str
    num_entries: int | None = None
    language: str | None = None


class SuggestedPage(BaseModel):
    kind: str
    title: str
    url: str
    num_entries: int
    feed_url: str = Field(description="Where this server offers it as a feed.")


class ScanBody(BaseModel):
    url: str
    items: list[FoundFeed]
    suggestions: list[SuggestedPage]
    warnings: list[str] = []


class MessageBody(BaseModel):
    id: int
    status: str
    channel: str
    destination: str
    title: str
    link: str | None
    created_at: datetime
    due_at: datetime
    attempts: int
    retry_at: datetime | None
    error: str | None
    source: str | None = Field(description="The id of the source that it came from.")


class MessageChoice(Given):
    ids: list[int] | None = Field(None, min_length=1, description="Null: every message that waits.")
    channel: Text | None = None


class CrawlOrder(Given):
    max_articles_per_feed: int = Field(default=10, ge=1, le=10_000)
    retry_failed: bool = False

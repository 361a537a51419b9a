"""What is remembered of a story in order to know it again."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from feedwright.model.feed import Item

TEXT_WAIT = timedelta(hours=1)
"""How long messages and filters wait for a new item's full text."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Traits:
    """Signed 64-bit digests of what tells one story from another. They outlive the story's text."""

    id_key: int
    link_key: int | None
    """None for an entry that links to nothing but its own page."""
    serial_key: int | None
    """Of the article number in the link, which stays when a site rewrites the words beside it."""
    path_key: int | None = None
    """Of the link without its parameters."""
    title_key: int
    body_key: int | None
    details_key: int | None = None
    """Of its files, date of revision and the like. Their change is no edit, but has the item stored again."""
    pubdate: datetime | None
    clues: Clues | None = field(default=None, compare=False)
    """Only for an item that is at hand."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Clues:
    """What else an item tells of itself. It is not stored."""

    title: str
    text: str
    parameters: str
    """The names of its link's parameters."""
    has_long_serial: bool
    has_slug: bool
    """Its link's path spells out several words, and so names one story."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Habits:
    """What a source's changes have shown of it."""

    growth: int = 0
    """Above 0 if its list has lately grown at the top, and below if at the bottom."""
    tokens: tuple[str, ...] = ()
    """The `Clues.parameters` of links that have changed while their stories stayed."""
    positional: int | None = None
    """The key of a link or id that has passed from one listed story to another, as `#id1` does in a changelog.

    Such links or ids are taken for positions in the list, which name no story, until it leaves the page or a
    new story shifts none of them.
    """


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    traits: Traits
    version: int
    """0 for a story that the source's filters have always kept out."""
    wordings: tuple[int, ...]
    """The title and body keys seen lately. Going back to one of them is no edit.

    Empty for a story that another program or release read, whose words may differ although nothing changed.
    """


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownStory:
    id: int
    memory: Memory
    on_page: bool
    """Whether the previous poll saw it."""
    stored: bool
    """False for a tombstone: pruned, or kept out by filters."""
    first_seen: datetime | None = None
    item: Item | None = None
    """As it was stored, for a story on the page that has no wordings."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    item: Item
    wanted: bool
    known: KnownStory | None
    memory: Memory
    """What to remember from now on."""
    news: Literal["new", "edited"] | None
    shared_key: int | None
    """The same in every source that lists this story. None if its link does not identify it."""
    is_positional: bool = False
    """Its link leads to it only until the list changes."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Changes:
    on_page: list[Change]
    """Oldest first."""
    left: list[int]
    """The ids of the stories that the previous poll saw and this one does not."""
    held_back: int
    """Unseen items that the filters let through, and that are taken for old ones."""
    habits: Habits = field(default_factory=Habits)


def link_of_entry(item: Item) -> str:
    """Where the archive keeps an item that has no link of its own."""
    return f"{item['link'].partition('#')[0]}#{item['unique_id']}"


@dataclass(frozen=True, slots=True)
class TextState:
    """How far fetching a stored item's full text has got."""

    first_seen: datetime
    tries: int
    retry_at: datetime | None

    def is_due(self, now: datetime) -> bool:
        return self.retry_at <= now if self.retry_at else not self.tries

    @property
    def is_pending(self) -> bool:
        return bool(self.retry_at or not self.tries)

    def is_awaited(self, now: datetime) -> bool:
        return self.is_pending and now - self.first_seen < TEXT_WAIT

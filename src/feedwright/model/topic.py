"""A topic: a saved query across sources."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Tone = Literal["positive", "neutral", "negative"]


@dataclass(frozen=True, slots=True, kw_only=True)
class TopicEntry:
    """A topic as a person describes it."""

    name: str
    query: str
    tags: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    """Ids, names or addresses. With neither these nor tags, it covers all saved sources."""
    channels: tuple[str, ...] = ()
    full_text: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Topic:
    id: int
    slug: str
    """A short random id, for its feed's address. It never changes."""
    revision: int
    """Counts the edits that changed what it matches or where that goes."""
    entry: TopicEntry
    """Its `sources` are ids. One that was removed stays, or the topic would widen to all."""

    @property
    def name(self) -> str:
        return self.entry.name

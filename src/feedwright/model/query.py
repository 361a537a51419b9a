"""A query, once it has been read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

STORY_FIELDS = ("title", "description", "content")
"""Where a word is looked for unless it names a field."""
FIELDS = (*STORY_FIELDS, "author", "category", "link")


@dataclass(frozen=True, slots=True)
class Word:
    """Matches each of its forms."""

    fields: tuple[str, ...]
    word: str


@dataclass(frozen=True, slots=True)
class Phrase:
    """Folded words that must follow one another just so."""

    fields: tuple[str, ...]
    words: tuple[str, ...]
    is_prefix: bool
    """The last word may go on."""

    @property
    def needle(self) -> str:
        """What to look for among words that each stand between two spaces."""
        return " " + " ".join(self.words) + ("" if self.is_prefix else " ")


@dataclass(frozen=True, slots=True)
class Not:
    part: Query


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[Query, ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple[Query, ...]


Term = Word | Phrase
Query = Word | Phrase | Not | And | Or


def terms_of(query: Query, *, wanted: bool = True) -> Iterator[Term]:
    """The terms that speak for a story, or with `wanted=False` those that speak against it."""
    if isinstance(query, Not):
        yield from terms_of(query.part, wanted=not wanted)
    elif isinstance(query, And | Or):
        for part in query.parts:
            yield from terms_of(part, wanted=wanted)
    elif wanted:
        yield query

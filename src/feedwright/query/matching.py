"""Hold a story against queries. Its text is analysed once, and each query then costs a few look-ups."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self
from unicodedata import combining

from feedwright.model.query import And, Not, Phrase, Query, Term, Word, terms_of
from feedwright.query.words import forms_of, is_unspaced, lowered, placed_words, stemming_language, words_in

if TYPE_CHECKING:
    from feedwright.model.article import Record
    from feedwright.model.feed import Item

Span = tuple[int, int]

_TAG = re.compile(r"<[^<>]*>")


def _content(item: Item) -> list[str]:
    from html import unescape

    content = item.get("content", "")
    return [content if item.get("content_kind") == "text" else unescape(_TAG.sub(" ", content))]


def _link(link: str) -> str:
    from urllib.parse import unquote

    return unquote(link)


ITEM_FIELDS: dict[str, Callable[[Item], list[str]]] = {
    "title": lambda item: [item["title"]],
    "description": lambda item: [item["description"] or ""],
    "author": lambda item: [item.get("author", "")],
    "category": lambda item: item.get("categories", []),
    "link": lambda item: [_link(item["link"])],
    "content": _content,
}


class Field:
    """The words of one part of a story."""

    def __init__(self, text: str, language: str) -> None:
        self._forms = [forms_of(word, language) for word in words_in(lowered(text))]

    @cached_property
    def words(self) -> list[str]:
        """Folded, in order."""
        return [word for word, _ in self._forms]

    @cached_property
    def stems(self) -> list[str]:
        return [stem for _, stems in self._forms for stem in stems]

    @cached_property
    def distinct_stems(self) -> frozenset[str]:
        return frozenset(self.stems)

    @cached_property
    def line(self) -> str:
        """Each word between two spaces."""
        return f" {' '.join(self.words)} "


class StoryText:
    """A story's texts by field. Each is analysed when a query first asks for it."""

    def __init__(self, texts: Mapping[str, str | None], language: str | None = None) -> None:
        self.texts, self.language = texts, stemming_language(language)
        self._fields: dict[str, Field] = {}

    @classmethod
    def of_item(cls, item: Item, language: str | None = None) -> Self:
        """An item has no language of its own: give its feed's."""
        return cls({name: "\n".join(read(item)) for name, read in ITEM_FIELDS.items()}, language)

    @classmethod
    def of_record(cls, record: Record) -> Self:
        texts = {"title": record.title, "description": record.summary, "content": record.full_content}
        more = {"author": record.author, "category": "\n".join(record.categories), "link": _link(record.link)}
        return cls(texts | more, record.language)

    def field(self, name: str) -> Field:
        if name not in self._fields:
            self._fields[name] = Field(self.texts.get(name) or "", self.language)
        return self._fields[name]

    def matches(self, query: Query) -> bool:
        return bool(self.verdict(query))

    def verdict(self, query: Query, awaited: Collection[str] = ()) -> bool | None:
        """Whether it matches. None where that hangs on what is still to come in the `awaited` fields."""
        if isinstance(query, Word | Phrase):
            if self._has(query):
                return True
            return None if awaited and any(name in awaited for name in query.fields) else False
        if isinstance(query, Not):
            inner = self.verdict(query.part, awaited)
            return None if inner is None else not inner
        deciding = not isinstance(query, And)
        outcome: bool | None = not deciding
        for part in query.parts:
            if (one := self.verdict(part, awaited)) is deciding:
                return deciding
            if one is None:
                outcome = None
        return outcome

    def terms_found(self, query: Query, name: str) -> list[Term]:
        """The terms that speak for the story and that this field has."""
        return [term for term in terms_of(query) if name in term.fields and self._has(term, name)]

    def _has(self, term: Term, only: str | None = None) -> bool:
        fields = map(self.field, [only] if only else term.fields)
        if isinstance(term, Phrase):
            needle = term.needle
            return any(needle in field.line for field in fields)
        stems = forms_of(term.word, self.language)[1]
        return not all(field.distinct_stems.isdisjoint(stems) for field in fields)


def spans_in(passage: str, terms: Collection[Term], language: str) -> list[Span]:
    """Where the terms stand in `passage` as it is written, in order and without overlaps."""
    text, origins = _lowered_with_origins(passage)
    placed = list(placed_words(text))
    forms = [forms_of(word, language) for word, _ in placed]
    found: list[Span] = []
    for term in terms:
        for first, last in _occurrences(term, forms, language):
            start, end = placed[first][1][0], placed[last][1][1]
            if isinstance(term, Phrase) and term.is_prefix and is_unspaced(term.words[-1]):
                end = placed[last][1][0] + 1
            found.append((origins[start], max(origins[end], origins[end - 1] + 1)))
    spans: list[Span] = []
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _occurrences(term: Term, forms: list[tuple[str, tuple[str, ...]]], language: str) -> list[Span]:
    """The first and the last word of each."""
    if isinstance(term, Word):
        wanted = set(forms_of(term.word, language)[1])
        return [(at, at) for at, (_, stems) in enumerate(forms) if not wanted.isdisjoint(stems)]
    words, length = [word for word, _ in forms], len(term.words)
    starts = (at for at, word in enumerate(words) if word.startswith(term.words[0]))
    return [
        (at, at + length - 1)
        for at in starts
        if f" {' '.join(words[at : at + length])} ".startswith(term.needle)
    ]


def _lowered_with_origins(passage: str) -> tuple[str, Sequence[int]]:
    """Lowering may change a length, so this also gives the place that each character came from."""
    if len(text := lowered(passage)) == len(passage) and text == passage.lower():
        return text, range(len(text) + 1)
    # A letter is lowered with the marks and Hangul vowels that join it.
    joins = (combining(char) or char in "\uff9e\uff9f" or "\u1160" <= char <= "\u11ff" for char in passage)
    starts = [at for at, is_joined in enumerate(joins) if not (at and is_joined)]
    pieces = [lowered(passage[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=False)]
    origins = [start for start, piece in zip(starts, pieces, strict=True) for _ in piece]
    return "".join(pieces), [*origins, len(passage)]

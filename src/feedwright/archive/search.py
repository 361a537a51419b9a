"""Search the archive."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from feedwright.archive.export import as_plain
from feedwright.archive.selection import Selection
from feedwright.archive.snippets import Snippet, snippet_of
from feedwright.model.article import PlainHit, Record, Scope
from feedwright.model.errors import InputError
from feedwright.query.matching import StoryText
from feedwright.settings import Settings
from feedwright.store import Connection
from feedwright.store.archive import finding, records

DEEPEST_RESULT = 10_000


@dataclass(frozen=True, slots=True)
class Hit:
    record: Record
    snippet: Snippet
    score: float
    """Higher is better. It compares only the results of one search."""


class Results(NamedTuple):
    hits: list[Hit]
    total: int
    """Of all matches, on every page."""


def find(
    connection: Connection, selection: Selection, settings: Settings, limit: int, offset: int
) -> Results:
    return search(connection, selection.scope(connection, settings), limit, offset)


def search(connection: Connection, scope: Scope, limit: int = 20, offset: int = 0) -> Results:
    """One page of the scope's records, best first. With no query, the newest."""
    check_page(limit, offset)
    scores, total = finding.ranked(connection, scope, limit, offset)
    return Results(hits_of(connection, scope, scores), total)


def check_page(limit: int, offset: int) -> None:
    if limit < 1 or offset < 0 or offset + limit > DEEPEST_RESULT:
        hint = "Narrow the search by source or date, or export its stories."
        raise InputError(f"A search gives results 1 to {DEEPEST_RESULT:,}.", hint)


def hits_of(connection: Connection, scope: Scope, scores: dict[int, float]) -> list[Hit]:
    return [
        Hit(record, snippet_of(StoryText.of_record(record), scope.query), float(f"{scores[record.id]:.4g}"))
        for record in records.in_order(connection, list(scores))
    ]


def describe_hit(hit: Hit) -> dict[str, object]:
    """A result without its text. Each highlight is a start and an end within the snippet."""
    shown = ("id", "title", "link", "source", "author", "published_at", "word_count")
    return {name: getattr(hit.record, name) for name in shown} | {
        "score": hit.score,
        "snippet": hit.snippet.text,
        "highlights": hit.snippet.highlights,
    }


def plain_hits(connection: Connection, hits: Sequence[Hit]) -> list[PlainHit]:
    plain = as_plain(connection, [hit.record for hit in hits])
    return [
        PlainHit(**one, score=hit.score, snippet=hit.snippet.text)
        for one, hit in zip(plain, hits, strict=True)
    ]

"""A search of the archive, as a form, the API or a tool words it."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from feedwright.formats.text import one_line
from feedwright.model.article import Record, Scope
from feedwright.model.errors import InputError
from feedwright.query.periods import parse_period
from feedwright.settings import Settings
from feedwright.store import Connection
from feedwright.store.archive import index, records
from feedwright.store.archive.records import Texts
from feedwright.store.archive.terms import Wanted, fold, parse_query
from feedwright.watch.sources import UnknownSourceError, find_source

_LENGTH, _LEAD_IN = 220, 60
_LONGEST_WORD = 25
_fold_character = lru_cache(maxsize=16384)(fold)

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Snippet:
    text: str
    """Plain text on one line: escape it before it goes into a page."""
    highlights: list[Span]

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each piece with whether it is a match."""
        done = 0
        for start, end in self.highlights:
            yield from ((self.text[done:start], False), (self.text[start:end], True))
            done = end
        yield self.text[done:], False


def snippet_of(record: Record, query: Sequence[Wanted]) -> Snippet:
    text = "\n".join(filter(None, [record.summary, record.full_content]))
    # The first paragraph with the most of the query, and a subheading only if there is no other.
    found = [
        (sum(bool(one.pattern.search(line)) for one in query), len(line) > _LEAD_IN or not query)
        for line in fold(text).split("\n")
    ]
    passage = unicodedata.normalize("NFC", one_line(text.split("\n")[found.index(max(found))]))
    spans = _matches(passage, query)
    start = _word_start(passage, spans[0][0] - _LEAD_IN) if spans and spans[0][1] > _LENGTH - _LEAD_IN else 0
    end = max(_word_start(passage, start + _LENGTH), spans[0][1] if spans else 0)
    opening, shown = "…" if start else "", passage[start:end].rstrip()
    shift = len(opening) - start
    highlights = [(first + shift, last + shift) for first, last in spans if last <= end]
    return Snippet(opening + shown + ("…" if end < len(passage) else ""), highlights)


def _matches(passage: str, query: Sequence[Wanted]) -> list[Span]:
    """Where the query occurs, in order and without overlaps. Folding may change a character's length."""
    folded = list(map(_fold_character, passage))
    origins = [place for place, piece in enumerate(folded) for _ in piece] + [len(passage)]
    searched = "".join(folded)
    spans: list[Span] = []
    for first, last in sorted(match.span() for one in query for match in one.pattern.finditer(searched)):
        start, end = origins[first], max(origins[last], origins[last - 1] + 1)
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _word_start(passage: str, near: int) -> int:
    """`near` itself in a script without spaces."""
    if not 0 < near < len(passage):
        return max(0, min(near, len(passage)))
    return passage.rfind(" ", max(0, near - _LONGEST_WORD), near) + 1 or near


LONGEST_QUERY = 300
DEEPEST_RESULT = 10_000

_CANDIDATES = 100
"""Of each of the index's three kinds. Pages of results within this many come from one ranking."""
# BM25's usual constants. Every result has every term, so there is no need to weigh rare terms.
_SATURATION, _LENGTH_EFFECT, _USUAL_CHARACTERS = 1.2, 0.75, 4000
_TITLE_WEIGHT, _SUMMARY_WEIGHT = 1.5, 0.3


@dataclass(frozen=True, slots=True)
class Hit:
    record: Record
    snippet: Snippet
    score: float


def find_scope(
    connection: Connection,
    source: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Scope:
    """`source` is a source's id, name or address, or the name that records carry."""
    if not source:
        return Scope(since=since, until=until)
    name = source.strip() if records.has_source_name(connection, source.strip()) else None
    try:
        source_id = find_source(connection, source).id
    except UnknownSourceError:
        if name is None:
            raise
        source_id = None
    return Scope(source_id=source_id, source_name=name, since=since, until=until)


def search(connection: Connection, query: str, scope: Scope, limit: int = 20, offset: int = 0) -> list[Hit]:
    """The records that have every word and "phrase" of `query`, best first. With no query, the newest."""
    if len(query) > LONGEST_QUERY:
        raise InputError(f"The query is longer than {LONGEST_QUERY} characters.")
    if limit < 1 or offset < 0 or offset + limit > DEEPEST_RESULT:
        hint = "Narrow the search by source or date."
        raise InputError(f"A search gives results 1 to {DEEPEST_RESULT:,}.", hint)
    if not query.strip():
        return [Hit(one, snippet_of(one, []), 0) for one in records.newest(connection, scope, limit, offset)]
    if not (wanted := parse_query(query)):
        return []
    ranked = _ranked(connection, wanted, scope, offset + limit)[offset : offset + limit]
    found = {one.id: one for one in records.by_ids(connection, [record_id for _, record_id in ranked])}
    return [Hit(found[key], snippet_of(found[key], wanted), round(score, 3)) for score, key in ranked]


def describe_hit(hit: Hit) -> dict[str, object]:
    """A result as plain data. Each highlight is a start and an end within the snippet."""
    shown = ("id", "title", "link", "source", "author", "published_at", "word_count")
    return {name: getattr(hit.record, name) for name in shown} | {
        "score": hit.score,
        "snippet": hit.snippet.text,
        "highlights": hit.snippet.highlights,
    }


def _ranked(
    connection: Connection, wanted: list[Wanted], scope: Scope, needed: int
) -> list[tuple[float, int]]:
    each, scores = max(_CANDIDATES, needed), dict[int, float]()
    while True:
        ids = index.candidates(connection, wanted, scope, each)
        for texts in records.texts_of(connection, sorted(ids - scores.keys())):
            scores[texts.id] = _score(texts, wanted)
        ranked = sorted(((score, key) for key, score in scores.items() if score), reverse=True)
        if len(ranked) >= needed or len(ids) < each or each >= DEEPEST_RESULT:
            return ranked
        each *= 4


def _score(texts: Texts, query: Sequence[Wanted]) -> float:
    """0 if the record lacks one of the words or phrases."""
    title, summary, body = (fold(text or "") for text in texts[1:])
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(body) / _USUAL_CHARACTERS)
    total = 0.0
    for wanted in query:
        uses = len(wanted.pattern.findall(body))
        score = uses / (uses + damping)
        score += _TITLE_WEIGHT * bool(wanted.pattern.search(title))
        score += _SUMMARY_WEIGHT * bool(wanted.pattern.search(summary))
        if not score:
            return 0
        total += score
    return total


@dataclass(frozen=True, slots=True)
class Search:
    """An empty part sets no bound."""

    words: str
    source: str | None
    since: str | None
    until: str | None

    def hits(self, connection: Connection, settings: Settings, limit: int, offset: int) -> list[Hit]:
        options = settings.read_options(datetime.now(UTC))
        period = parse_period(self.since or None, self.until or None, options)
        scope = find_scope(connection, self.source, *period)
        return search(connection, self.words, scope, limit, offset)

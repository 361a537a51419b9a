"""The search index in PostgreSQL: a tsvector for each record under a GIN index, ranked by `ts_rank`.

A tsvector loses the places of words in a long text. So it only says which records have a phrase's words,
and the phrase is then looked for in the words themselves, which a column for each field holds.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    and_,
    cast,
    column,
    delete,
    func,
    literal_column,
    or_,
    select,
    table,
    text,
)
from sqlalchemy.dialects.postgresql import TSQUERY

from feedwright.model.query import FIELDS, STORY_FIELDS, And, Not, Or, Phrase, Query, Term, Word, terms_of
from feedwright.query.matching import StoryText
from feedwright.store.archive.tables import articles
from feedwright.store.archive.terms import EVERY, stem_terms, word_terms

_terms = table("article_terms", *map(column, ("entry", "terms", *FIELDS)))
_INSERT = text(
    f"INSERT INTO article_terms (entry, terms, {', '.join(FIELDS)})"
    f" VALUES (:entry, CAST(:terms AS tsvector), :{', :'.join(FIELDS)})"
)
# The summary and the text are told apart by weight, and the other fields by a mark before each term, which
# the index alone can answer. A term's places only count its uses: more would hardly change the rank.
_WEIGHT = {"description": "B", "content": "C"}
_PLACES = {"title": ["1A"], "description": ["2B"], "content": [f"{place}C" for place in range(3, 9)]}
_WORTH_OF_DCBA = "'{0.2, 0.2, 0.4, 1}'::real[]"
_BY_LOG_OF_LENGTH = 1
_VECTOR_BYTES = 1_000_000
_NOTHING = "'_none'"


def new_entries(connection: Connection, count: int) -> Sequence[int]:
    numbers = select(func.nextval("article_terms_entry_seq")).select_from(func.generate_series(1, count))
    return connection.scalars(numbers).all()


def write(connection: Connection, stories: Mapping[int, StoryText]) -> None:
    rows = [
        {"entry": entry, "terms": _vector(story), **{name: story.field(name).line for name in FIELDS}}
        for entry, story in stories.items()
    ]
    connection.execute(_INSERT, rows)


def drop(connection: Connection, entries: Sequence[int]) -> None:
    connection.execute(delete(_terms).where(_terms.c.entry.in_(entries)))


def matching(connection: Connection, query: Query, languages: Sequence[str], scored: bool) -> Select[int]:
    # The planner does not count the cost of unpacking each vector, and compiling takes longer than it saves.
    connection.execute(text("SET LOCAL enable_seqscan = off; SET LOCAL jit = off"))
    joined = _terms.join(articles, articles.c.entry == _terms.c.entry)
    found = select(articles.c.id).select_from(joined).where(_has(_tsquery(query, languages)))
    if _has_phrase(query):
        found = found.where(_exactly(query, languages))
    # Given AND, `ts_rank` would judge by how near the places are.
    any_term = " | ".join(_term(term, languages, "|") for term in terms_of(query)) or _NOTHING
    score = func.ts_rank(
        literal_column(_WORTH_OF_DCBA), _terms.c.terms, cast(any_term, TSQUERY), _BY_LOG_OF_LENGTH
    )
    return found.add_columns(score.label("score")) if scored else found


def _vector(story: StoryText) -> str:
    places: defaultdict[str, list[str]] = defaultdict(list, {EVERY: ["1"]})
    for name in sorted(FIELDS, key="content".__eq__):
        marks, free = {_mark(name), ""} if name in STORY_FIELDS else {_mark(name)}, _PLACES.get(name, ["1"])
        uses = Counter(story.field(name).words + stem_terms(story, name))
        for mark in marks:
            for term, count in uses.items():
                places[mark + term] += free[:count]
    # A tsvector has a limit on its size, past which a text's last new words are left out.
    terms, size = [], 0
    for term, at in places.items():
        if (size := size + len(term.encode()) + 2 * len(at) + 3) > _VECTOR_BYTES:
            break
        terms.append(f"'{term}':{','.join(at)}")
    return " ".join(terms)


def _mark(field: str) -> str:
    return "" if field in _WEIGHT else f"_{field}_"


def _has(tsquery: str) -> ColumnElement[Any]:
    return _terms.c.terms.bool_op("@@")(cast(tsquery, TSQUERY))


def _tsquery(query: Query, languages: Sequence[str], *, if_unsure: bool = True) -> str:
    """It cannot tell whether a phrase's words are in order, and then takes `if_unsure` for the answer."""
    if isinstance(query, Not):
        return f"('{EVERY}' & !{_tsquery(query.part, languages, if_unsure=not if_unsure)})"
    if isinstance(query, And | Or):
        parts = (_tsquery(part, languages, if_unsure=if_unsure) for part in query.parts)
        return f"({(' & ' if isinstance(query, And) else ' | ').join(parts)})"
    return _term(query, languages, "&") if if_unsure or not _has_phrase(query) else _NOTHING


def _term(term: Term, languages: Sequence[str], between_words: str) -> str:
    field = term.fields[0]
    mark, weight = (_mark(field), _WEIGHT.get(field, "")) if len(term.fields) == 1 else ("", "")

    def lexeme(word: str, is_prefix: bool = False) -> str:
        return f"'{mark}{word}':{'*' * is_prefix}{weight}".removesuffix(":")

    if isinstance(term, Word):
        return f"({' | '.join(map(lexeme, word_terms(term, languages)))})"
    return f"({between_words.join([*map(lexeme, term.words[:-1]), lexeme(term.words[-1], term.is_prefix)])})"


def _has_phrase(query: Query) -> bool:
    terms = (*terms_of(query), *terms_of(query, wanted=False))
    return any(isinstance(term, Phrase) and len(term.words) > 1 for term in terms)


def _exactly(query: Query, languages: Sequence[str]) -> ColumnElement[bool]:
    if isinstance(query, Word) or not _has_phrase(query):
        # Not an indexed test, so that the planner asks the index only once.
        return _has(_tsquery(query, languages)).is_(True)
    if isinstance(query, Phrase):
        return or_(*(func.strpos(_terms.c[name], query.needle) > 0 for name in query.fields))
    if isinstance(query, Not):
        return ~_exactly(query.part, languages)
    return (and_ if isinstance(query, And) else or_)(*(_exactly(part, languages) for part in query.parts))

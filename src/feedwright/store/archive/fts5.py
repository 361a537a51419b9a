"""The search index in SQLite: a table of FTS5 with a column for each field, ranked by its BM25."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from zlib import crc32

from sqlalchemy import Connection, Select, column, delete, func, insert, literal_column, select, table

from feedwright.model.query import FIELDS, And, Not, Or, Query, Word
from feedwright.query.matching import StoryText
from feedwright.store.archive.tables import articles
from feedwright.store.archive.terms import EVERY, stem_terms, word_terms

_COLUMNS = (*FIELDS, "every")
_WEIGHTS = {"title": 8, "description": 2, "every": 0}
# FTS5 takes queries and commands through a column with the table's name.
_terms = table("article_terms", *map(column, ("article_terms", "rowid", *_COLUMNS)))
_checks = table("article_terms_checks", column("entry"), column("checksum"))


def new_entries(connection: Connection, count: int) -> Sequence[int]:
    first = (connection.scalar(select(func.max(_checks.c.entry))) or 0) + 1
    return range(first, first + count)


def write(connection: Connection, stories: Mapping[int, StoryText]) -> None:
    rows = {entry: _row(story) for entry, story in stories.items()}
    connection.execute(insert(_terms), [{"rowid": entry, **row} for entry, row in rows.items()])
    checks = [{"entry": entry, "checksum": _checksum(row)} for entry, row in rows.items()]
    connection.execute(insert(_checks), checks)


def drop(connection: Connection, stories: Mapping[int, StoryText]) -> None:
    """The table keeps no text, so it must be told an entry's terms, and other ones would damage it.

    Where a newer stemmer gives other terms, the entry stays, and leads to no record.
    """
    for entry, story in stories.items():
        row = _row(story)
        is_same = (_checks.c.entry == entry) & (_checks.c.checksum == _checksum(row))
        if connection.execute(delete(_checks).where(is_same)).rowcount:
            connection.execute(insert(_terms), {"article_terms": "delete", "rowid": entry, **row})


def matching(query: Query, languages: Sequence[str], scored: bool) -> Select[int]:
    # Adding nought keeps the planner from starting at the records and asking the index about each.
    joined = _terms.join(articles, articles.c.entry == _terms.c.rowid + literal_column("0"))
    is_match = _terms.c.article_terms.match(_expression(query, languages))
    found = select(articles.c.id).select_from(joined).where(is_match)
    score = -func.bm25(_terms.c.article_terms, *(_WEIGHTS.get(name, 1) for name in _COLUMNS))
    return found.add_columns(score.label("score")) if scored else found


def _row(story: StoryText) -> dict[str, str]:
    fields = {name: " ".join(story.field(name).words + stem_terms(story, name)) for name in FIELDS}
    return fields | {"every": EVERY}


def _checksum(row: dict[str, str]) -> int:
    return crc32("\n".join(row.values()).encode())


def _expression(query: Query, languages: Sequence[str]) -> str:
    if isinstance(query, Or):
        return f"({' OR '.join(_expression(part, languages) for part in query.parts)})"
    if isinstance(query, And | Not):
        # FTS5's NOT only takes away from what stands before it.
        parts = query.parts if isinstance(query, And) else (query,)
        wanted = [_expression(part, languages) for part in parts if not isinstance(part, Not)]
        unwanted = [_expression(part.part, languages) for part in parts if isinstance(part, Not)]
        kept = f"({' AND '.join(wanted) or EVERY})"
        return f"({kept} NOT ({' OR '.join(unwanted)}))" if unwanted else kept
    if isinstance(query, Word):
        sought = " OR ".join(f'"{term}"' for term in word_terms(query, languages))
    else:
        sought = f'"{" ".join(query.words)}"' + "*" * query.is_prefix
    return f"{{{' '.join(query.fields)}}}: ({sought})"

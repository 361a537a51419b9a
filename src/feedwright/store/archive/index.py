"""The search index: FTS5 in SQLite, a GIN index of tsvectors in PostgreSQL.

Both get their terms ready made from `query`, so they find just what the matcher finds. The terms of a field
are its folded words, and their stems, each marked with the story's language.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, Select, select, text

from feedwright.model.article import Record
from feedwright.model.query import Query
from feedwright.query.matching import StoryText
from feedwright.store.archive import fts5, tsvector

_ADD_LANGUAGE = text("INSERT INTO article_terms_languages VALUES (:language) ON CONFLICT DO NOTHING")


def add_entries(connection: Connection, records: Sequence[Record]) -> Sequence[int]:
    """Index the records. Each must be stored with the entry that this gives it."""
    entries = (fts5.new_entries if _is_sqlite(connection) else tsvector.new_entries)(connection, len(records))
    write_entries(connection, dict(zip(entries, map(StoryText.of_record, records), strict=True)))
    return entries


def write_entries(connection: Connection, stories: Mapping[int, StoryText]) -> None:
    languages = sorted({story.language for story in stories.values()})
    connection.execute(_ADD_LANGUAGE, [{"language": language} for language in languages])
    (fts5 if _is_sqlite(connection) else tsvector).write(connection, stories)


def drop_entries(connection: Connection, records: Mapping[int, Record]) -> None:
    if _is_sqlite(connection):
        fts5.drop(connection, {entry: StoryText.of_record(record) for entry, record in records.items()})
    else:
        tsvector.drop(connection, list(records))


def matching(connection: Connection, query: Query, *, scored: bool = False) -> Select[int]:
    """The `id` of each row of `articles` that matches, and if asked its `score`. Higher is better."""
    # A query has no language, so its words are stemmed in each one that the archive holds.
    languages = connection.scalars(select(text("language FROM article_terms_languages ORDER BY 1"))).all()
    if _is_sqlite(connection):
        return fts5.matching(query, languages, scored)
    return tsvector.matching(connection, query, languages, scored)


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"

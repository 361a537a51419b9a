"""The archive's tables. `article_terms` differs between the databases, and belongs to `index`."""

from __future__ import annotations

from sqlalchemy import Column, ForeignKey, Index, Integer, Table, Text

from feedwright.store.columns import Json, Moment, OutsideText, RowId
from feedwright.store.tables import metadata

# What a search narrows by comes before the long texts, because SQLite reads a row from its start.
articles = Table(
    "articles",
    metadata,
    Column("id", RowId, primary_key=True),
    # The record's place in `article_terms`. A new text gets a new one.
    Column("entry", RowId, nullable=False),
    # No foreign key: a record outlives its source, and a source's id is never used again.
    Column("source_id", RowId, nullable=False),
    Column("dated_at", Moment, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("published_at", Moment),
    Column("crawled_at", Moment),
    Column("attempts", Integer, nullable=False),
    Column("word_count", Integer, nullable=False),
    Column("link", OutsideText, nullable=False),
    Column("host", Text, nullable=False),
    Column("source", OutsideText, nullable=False),
    Column("title", OutsideText, nullable=False),
    Column("error", OutsideText),
    # The MongoDB collection that has the text. Empty if none has; null while there is no text.
    Column("copied_to", Text),
    Column("author", OutsideText),
    Column("language", OutsideText),
    Column("image", OutsideText),
    Column("fingerprints", Json(list[str])),
    Column("summary", OutsideText),
    Column("full_content", OutsideText),
    Column("content_html", OutsideText),
    Column("group_id", RowId),
    Column("keywords", Json(tuple[str, ...]), nullable=False, server_default="[]"),
    Column("categories", Json(tuple[str, ...]), nullable=False, server_default="[]"),
    Index("articles_by_group", "group_id"),
    Index("articles_by_age", "created_at"),
    Index("articles_by_link", "link", unique=True),
    Index("articles_by_entry", "entry", unique=True),
    Index("articles_by_date", "dated_at"),
    Index("articles_by_host", "host", "id"),
    Index("articles_by_source", "source_id", "dated_at"),
    Index("articles_by_source_name", "source", "dated_at"),
    Index("articles_by_copy", "copied_to"),
    sqlite_autoincrement=True,
)

# The links of deleted records, so that no crawl or poll archives them again.
deleted_articles = Table("deleted_articles", metadata, Column("link", OutsideText, primary_key=True))

# The active feeds that MongoDB last listed, so that a crawl goes on while it is down.
mongodb_feeds = Table(
    "mongodb_feeds",
    metadata,
    Column(
        "source_id",
        RowId,
        ForeignKey("sources.id", ondelete="CASCADE"),
        primary_key=True,
        autoincrement=False,
    ),
    Column("name", OutsideText),
)

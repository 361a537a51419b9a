"""The search index with stems, and what the archive says of each record."""

import logging
from urllib.parse import unquote

import sqlalchemy as sa
from alembic import op

from feedwright.query.matching import StoryText
from feedwright.store.archive.index import write_entries

revision = "0008"
down_revision = "0007"

_FIELDS = ("title", "description", "content", "author", "category", "link")
_AT_ONCE = 500


def upgrade() -> None:
    op.add_column("articles", sa.Column("group_id", sa.BigInteger().with_variant(sa.Integer, "sqlite")))
    for name in ("keywords", "categories"):
        op.add_column("articles", sa.Column(name, sa.Text, nullable=False, server_default="[]"))
    op.create_index("articles_by_group", "articles", ["group_id"])
    op.create_index("articles_by_age", "articles", ["created_at"])
    op.create_table("deleted_articles", sa.Column("link", sa.Text, primary_key=True))
    op.create_table("article_terms_languages", sa.Column("language", sa.Text, primary_key=True))
    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP TABLE article_terms")
        op.execute(
            f"CREATE VIRTUAL TABLE article_terms USING fts5({', '.join(_FIELDS)}, every,"
            """ content='', tokenize="ascii tokenchars '_'")"""
        )
        op.execute("CREATE TABLE article_terms_checks (entry INTEGER PRIMARY KEY, checksum INTEGER NOT NULL)")
    else:
        op.execute("TRUNCATE article_terms")
        for name in _FIELDS:
            op.add_column("article_terms", sa.Column(name, sa.Text, nullable=False))
    _index_anew(op.get_bind())


def _index_anew(connection: sa.Connection) -> None:
    if (count := connection.scalar(sa.text("SELECT count(*) FROM articles"))) > 10 * _AT_ONCE:
        logging.getLogger("feedwright.store").warning("Indexing %d archived stories anew, once.", count)
    batch = sa.text(
        "SELECT entry, language, title, summary AS description, full_content AS content, author, link"
        f" FROM articles WHERE entry > :last ORDER BY entry LIMIT {_AT_ONCE}"
    )
    last = 0
    while rows := connection.execute(batch, {"last": last}).mappings().all():
        texts = {
            row["entry"]: StoryText({**row, "link": unquote(row["link"])}, row["language"]) for row in rows
        }
        write_entries(connection, texts)
        last = rows[-1]["entry"]

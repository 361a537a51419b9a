"""The frontier of a site crawl, and one spelling for each tag."""

from unicodedata import normalize

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


_ROW_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "crawls",
        sa.Column("id", _ROW_ID, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("runs", sa.Integer, nullable=False),
    )
    op.create_index("crawls_by_key", "crawls", ["key"], unique=True)
    op.create_table(
        "crawl_pages",
        sa.Column("id", _ROW_ID, primary_key=True),
        sa.Column("crawl_id", _ROW_ID, sa.ForeignKey("crawls.id", ondelete="CASCADE"), nullable=False),
        sa.Column("key", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("url", "kind", "state")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("priority", "depth", "standing")),
        *(sa.Column(name, sa.BigInteger) for name in ("shape", "parent_shape")),
        sa.Column("title", sa.Text),
        *(sa.Column(name, sa.DateTime(timezone=True)) for name in ("published", "latest")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("run", "attempts")),
        sa.Column("revisit", sa.Boolean, nullable=False),
        sa.Column("digest", sa.BigInteger),
        *(sa.Column(name, sa.Text) for name in ("etag", "last_modified")),
    )
    op.create_index("crawl_pages_by_key", "crawl_pages", ["crawl_id", "key"], unique=True)
    op.create_index("crawl_pages_queue", "crawl_pages", ["crawl_id", "state", "priority", "id"])
    op.create_index("crawl_pages_by_digest", "crawl_pages", ["crawl_id", "digest"])
    op.create_table(
        "crawl_shapes",
        sa.Column("crawl_id", _ROW_ID, sa.ForeignKey("crawls.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("shape", sa.BigInteger, primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("stories", "others", "barren")),
    )
    _merge_tags()


def _merge_tags() -> None:
    """Every spelling keeps its row in `tags`, so that its feed's address goes on working."""
    connection = op.get_bind()
    kept: dict[str, str] = {}
    for name in sorted(connection.scalars(sa.text("SELECT name FROM tags"))):
        names = {"old": name, "new": kept.setdefault(normalize("NFC", name).casefold(), name)}
        if names["new"] != name:
            has_both = "source_id IN (SELECT source_id FROM source_tags WHERE tag = :new)"
            connection.execute(sa.text(f"DELETE FROM source_tags WHERE tag = :old AND {has_both}"), names)
            connection.execute(sa.text("UPDATE source_tags SET tag = :new WHERE tag = :old"), names)

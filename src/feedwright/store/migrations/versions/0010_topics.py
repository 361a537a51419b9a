"""Topics, their matches, and the new stories that wait to be held against them."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_ROW_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "topics",
        sa.Column("id", _ROW_ID, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("slug", "name_key")),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("entry", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("topics_by_slug", "topics", ["slug"], unique=True)
    op.create_index("topics_by_name", "topics", ["name_key"], unique=True)
    op.create_table(
        "topic_arrivals",
        sa.Column(
            "item_id",
            _ROW_ID,
            sa.ForeignKey("items.id", ondelete="CASCADE"),
            primary_key=True,
            autoincrement=False,
        ),
        sa.Column("source_id", _ROW_ID, nullable=False),
        sa.Column("topics", sa.Text, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("due_at", _MOMENT),
    )
    op.create_index("topic_arrivals_by_source", "topic_arrivals", ["source_id"])
    op.create_table(
        "topic_matches",
        sa.Column("topic_id", _ROW_ID, sa.ForeignKey("topics.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("story_key", sa.BigInteger, primary_key=True),
        sa.Column("article_id", _ROW_ID, sa.ForeignKey("articles.id", ondelete="CASCADE"), nullable=False),
        sa.Column("matched_at", _MOMENT, nullable=False),
        sa.Column("tone", sa.Text),
        sa.Column("tone_tries", sa.Integer, nullable=False),
    )
    op.create_index("topic_matches_by_article", "topic_matches", ["article_id", "topic_id"])
    op.create_index("topic_matches_by_time", "topic_matches", ["matched_at"])

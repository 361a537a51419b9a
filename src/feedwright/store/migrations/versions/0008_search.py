"""The search index with stems, and what the archive says of each record."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("articles", sa.Column("group_id", sa.BigInteger().with_variant(sa.Integer, "sqlite")))
    for name in ("keywords", "categories"):
        op.add_column("articles", sa.Column(name, sa.Text, nullable=False, server_default="[]"))
    op.create_index("articles_by_group", "articles", ["group_id"])
    op.create_index("articles_by_age", "articles", ["created_at"])
    op.create_table("deleted_articles", sa.Column("link", sa.Text, primary_key=True))

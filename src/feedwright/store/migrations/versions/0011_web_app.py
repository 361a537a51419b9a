"""Sessions that were signed out of, and what the web app chose channels for."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "ended_sessions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "channel_roles",
        sa.Column("role", sa.Text, primary_key=True),
        sa.Column("channel", sa.Text, primary_key=True),
    )

"""How far each item's text has got, and the lists that users chose for served feeds."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("items", sa.Column("text_tries", sa.Integer, nullable=False, server_default="0"))
    op.add_column("items", sa.Column("text_retry_at", sa.DateTime(timezone=True)))
    op.create_table(
        "chosen_lists",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("spec", sa.Text, nullable=False),
    )

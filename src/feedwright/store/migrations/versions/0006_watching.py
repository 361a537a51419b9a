"""What polls remember in order to catch up and to recover."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    for column in (
        sa.Column("page_url", sa.Text),
        sa.Column("moved_at", _TIME),
        sa.Column("verified_at", _TIME),
        sa.Column("unverified", sa.Integer, nullable=False, server_default="0"),
        sa.Column("gap_since", _TIME),
        sa.Column("habits", sa.Text, nullable=False, server_default="{}"),
        sa.Column("reader", sa.Text),
        sa.Column("error_remedy", sa.Text),
    ):
        op.add_column("sources", column)
    op.add_column("stories", sa.Column("path_key", sa.BigInteger))
    op.add_column("stories", sa.Column("details_key", sa.BigInteger))
    op.create_table(
        "clock",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("believed", _TIME, nullable=False),
        sa.Column("doubted", _TIME),
    )
    op.create_table(
        "outages",
        sa.Column("scope", sa.Text, primary_key=True),
        sa.Column("since", _TIME, nullable=False),
    )
    # A 410 used to end a source's polls.
    op.execute("UPDATE sources SET hold_until = NULL WHERE trouble = 'gone'")
    op.execute(
        "UPDATE sources SET next_poll_at = last_poll_at WHERE trouble = 'gone' AND saved AND NOT paused"
    )

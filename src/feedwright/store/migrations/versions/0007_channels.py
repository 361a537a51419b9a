"""Channels that are kept in the store, and their health."""

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    pass

"""The search index with stems, and what the archive says of each record."""

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    pass

"""What polls remember in order to catch up and to recover."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass

"""The frontier of a site crawl, and one spelling for each tag."""

from unicodedata import normalize

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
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

"""Bring a database up to this release's tables.

A migration is `migrations/versions/NNNN_name.py` with `revision = "NNNN"`. The file names alone tell
whether a database is current, so Alembic is imported only when it has work.
"""

from __future__ import annotations

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from feedwright.store.errors import NewerStoreError

VERSION_TABLE = "feedwright_version"
_MIGRATIONS = Path(__file__).parent / "migrations"


def revision_of(connection: Connection) -> str | None:
    """None for a database that is new."""
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    revision: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return revision


def is_current(connection: Connection, location: str) -> bool:
    """Only reads. Raises `NewerStoreError` for a revision that this release does not have."""
    revision = revision_of(connection)
    known = sorted(path.name[:4] for path in (_MIGRATIONS / "versions").glob("[0-9]*.py"))
    if revision is not None and revision not in known:
        raise NewerStoreError(
            f"The database {location} is from a newer release of Feedwright, and was left untouched.",
            "Upgrade Feedwright, or set database_url to another database.",
        )
    return revision == known[-1]


def upgrade(connection: Connection) -> None:
    """Run the missing migrations inside the connection's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")

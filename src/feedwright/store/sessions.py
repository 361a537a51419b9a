"""The web app's sessions that were signed out of, kept until their cookies would have expired."""

from __future__ import annotations

from datetime import datetime

from sqlalchemy import Column, Connection, Table, Text, delete, select

from feedwright.store.columns import Moment, upsert
from feedwright.store.tables import metadata

ended_sessions = Table(
    "ended_sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("expires_at", Moment, nullable=False),
)


def has_ended(connection: Connection, session_id: str) -> bool:
    return connection.scalar(select(ended_sessions.c.id).filter_by(id=session_id)) is not None


def end_session(connection: Connection, session_id: str, expires_at: datetime, now: datetime) -> None:
    connection.execute(delete(ended_sessions).where(ended_sessions.c.expires_at < now))
    statement = upsert(connection, ended_sessions).values(id=session_id, expires_at=expires_at)
    connection.execute(statement.on_conflict_do_nothing())

"""The default channels and the alert channel, as chosen in the web app. The settings outrank them."""

from __future__ import annotations

from typing import NamedTuple

from sqlalchemy import Column, Connection, Table, Text, delete, insert, select

from feedwright.store.tables import metadata

channel_roles = Table(
    "channel_roles",
    metadata,
    Column("role", Text, primary_key=True),
    Column("channel", Text, primary_key=True),
)


class Roles(NamedTuple):
    defaults: tuple[str, ...] = ()
    """For the sources that name no channel."""
    alerts: str = ""


def read_roles(connection: Connection) -> Roles:
    rows = connection.execute(select(channel_roles).order_by(channel_roles.c.channel)).all()
    return Roles(
        defaults=tuple(name for role, name in rows if role == "default"),
        alerts=next((name for role, name in rows if role == "alerts"), ""),
    )


def save_roles(connection: Connection, roles: Roles) -> None:
    connection.execute(delete(channel_roles))
    pairs = [*(("default", name) for name in set(roles.defaults)), ("alerts", roles.alerts)]
    if rows := [{"role": role, "channel": name} for role, name in pairs if name]:
        connection.execute(insert(channel_roles), rows)


def clear_roles(connection: Connection, name: str) -> None:
    connection.execute(delete(channel_roles).filter_by(channel=name))

"""Channels that are kept in the store, what a named channel is keyed by, and how each channel fares."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Integer,
    Table,
    Text,
    bindparam,
    delete,
    select,
    update,
)

from feedwright.model.delivery import NAMED, Route
from feedwright.model.source import Cursor
from feedwright.store.columns import Json, Moment, OutsideText, RowId, upsert
from feedwright.store.tables import metadata, outbox, sources
from feedwright.store.topics import forget_channel

stored_channels = Table(
    "stored_channels",
    metadata,
    Column("name", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("options", Json(), nullable=False),
    Column("revision", Integer, nullable=False),
)

named_routes = Table(
    "named_routes",
    metadata,
    Column("channel", Text, primary_key=True),
    # Stands in the channel's cursors, messages and idempotency keys, so it never changes.
    Column("destination", Text, nullable=False),
    # Where the channel sent when a process last read its settings. Only for display.
    Column("recipient", Text, nullable=False),
)

channel_health = Table(
    "channel_health",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("destination", Text, primary_key=True),
    Column("last_sent_at", Moment),
    Column("failures", Integer, nullable=False),
    Column("failing_since", Moment),
    Column("error", OutsideText),
    Column("is_refusing", Boolean, nullable=False),
    Column("is_announced", Boolean, nullable=False),
)
_HEALTH = select(*(column for column in channel_health.c if not column.primary_key)).filter_by(
    channel=bindparam("channel"), destination=bindparam("destination")
)

# Of a channel with several targets, those that have a message which still waits for the others.
reached_targets = Table(
    "reached_targets",
    metadata,
    Column("message_id", RowId, ForeignKey("outbox.id", ondelete="CASCADE"), primary_key=True),
    Column("target", Text, primary_key=True),
)

_COUNTED = {"preserve_rowcount": True}
_DESTINATION = re.compile(rf"[^\s:#]+[:#].*|{NAMED}")


@dataclass(frozen=True, slots=True)
class StoredChannel:
    name: str
    kind: str
    options: dict[str, Any] = field(repr=False)
    revision: int
    keyed_by: str
    """The destination of its route."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Health:
    last_sent_at: datetime | None = None
    failures: int = 0
    """Attempts in a row."""
    failing_since: datetime | None = None
    error: str | None = None
    is_refusing: bool = False
    """It takes no message until somebody mends it."""
    is_announced: bool = False
    """The alert channel has heard of the trouble, and not of its end."""


def list_stored(connection: Connection) -> dict[str, StoredChannel]:
    routed = stored_channels.join(named_routes, named_routes.c.channel == stored_channels.c.name)
    query = select(stored_channels, named_routes.c.destination).select_from(routed)
    rows = connection.execute(query.order_by(stored_channels.c.name))
    return {row.name: StoredChannel(*row) for row in rows}


def stored_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(stored_channels.c.name).order_by(stored_channels.c.name)))


def add_stored(connection: Connection, name: str, kind: str, options: dict[str, Any]) -> bool:
    """False if the name is taken. `settle_route` must follow."""
    statement = upsert(connection, stored_channels).values(name=name, kind=kind, options=options, revision=1)
    return connection.execute(statement.on_conflict_do_nothing(), execution_options=_COUNTED).rowcount == 1


def change_stored(connection: Connection, name: str, options: dict[str, Any], revision: int) -> bool:
    """False unless the channel is still at `revision`."""
    chosen = update(stored_channels).filter_by(name=name, revision=revision)
    return bool(connection.execute(chosen.values(options=options, revision=revision + 1)).rowcount)


def delete_stored(connection: Connection, name: str) -> None:
    """Take it off its sources and topics too, so that a later channel of this name starts afresh."""
    connection.execute(delete(stored_channels).filter_by(name=name))
    connection.execute(delete(channel_health).filter_by(channel=name))
    for source_id, options in connection.execute(select(sources.c.id, sources.c.options)).all():
        if name in options.channels:
            kept = replace(options, channels=tuple(one for one in options.channels if one != name))
            connection.execute(update(sources).filter_by(id=source_id).values(options=kept))
    _rewrite_cursors(connection, name, lambda _: {})
    forget_channel(connection, name)


def known_routes(connection: Connection) -> dict[str, tuple[str, str]]:
    """For each name, the destination that it is keyed by and its latest recipient."""
    return {name: (keyed, latest) for name, keyed, latest in connection.execute(select(named_routes))}


def settle_route(connection: Connection, name: str, recipient: str, *, shared_with_flags: bool) -> Route:
    """A named channel's route. The first call for a name takes over what was keyed by its recipients.

    Under a name that flags use too, such as `webhook`, other recipients may be other channels. They keep
    their queues, and this one only starts from where they are.
    """
    former: list[str] = []
    if name not in known_routes(connection):
        former = _former_destinations(connection, name)
        if shared_with_flags and former and recipient not in former:
            _rewrite_cursors(connection, name, lambda own: own | _furthest(own, Route(name, NAMED)))
        if shared_with_flags:
            former = [one for one in former if one == recipient]
    keyed = recipient if recipient in former else next(iter(former), NAMED)
    statement = upsert(connection, named_routes).values(channel=name, destination=keyed, recipient=recipient)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["channel"], set_={"recipient": recipient})
    )
    route = Route(name, known_routes(connection)[name][0])
    if len(former) > 1:
        waiting = update(outbox).where(outbox.c.channel == name, outbox.c.destination.in_(former))
        connection.execute(waiting.values(destination=route.destination))
        _rewrite_cursors(connection, name, lambda own: _furthest(own, route))
    return route


def _furthest(cursors: dict[str, Cursor], route: Route) -> dict[str, Cursor]:
    return {str(route): max(cursors.values(), key=lambda at: at.revision)}


def _former_destinations(connection: Connection, name: str) -> list[str]:
    """The one with the latest message comes first."""
    latest = select(outbox.c.destination).filter_by(channel=name).order_by(outbox.c.id.desc())
    found = dict.fromkeys(connection.scalars(latest))
    for cursors in connection.scalars(select(sources.c.cursors)):
        found |= dict.fromkeys(_destinations_in(cursors, name))
    return [one for one in found if _DESTINATION.fullmatch(one)]


def _destinations_in(cursors: dict[str, Cursor], name: str) -> list[str]:
    rests = (key.removeprefix(f"{name} ") for key in cursors if key.startswith(f"{name} "))
    return [rest for rest in rests if _DESTINATION.fullmatch(rest)]  # `desk` is not `desk two`.


def _rewrite_cursors(
    connection: Connection, name: str, rewrite: Callable[[dict[str, Cursor]], dict[str, Cursor]]
) -> None:
    rows = select(sources.c.id, sources.c.cursors).order_by(sources.c.id).with_for_update()
    for source_id, cursors in connection.execute(rows).all():
        keys = [str(Route(name, one)) for one in _destinations_in(cursors, name)]
        if own := {key: cursors.pop(key) for key in keys}:
            connection.execute(update(sources).filter_by(id=source_id).values(cursors=cursors | rewrite(own)))


def health_of(connection: Connection, route: Route) -> Health:
    row = connection.execute(_HEALTH, route._asdict()).mappings().first()
    return Health(**row) if row else Health()


def save_health(connection: Connection, route: Route, health: Health) -> None:
    values = asdict(health)
    statement = upsert(connection, channel_health).values(route._asdict() | values)
    connection.execute(statement.on_conflict_do_update(index_elements=list(route._fields), set_=values))

"""Messages that wait to be sent, were refused, or are remembered as sent."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Table,
    Update,
    bindparam,
    delete,
    exists,
    func,
    or_,
    select,
    update,
)

from feedwright.model.delivery import Document, ItemMessage, Notice
from feedwright.model.delivery import Route as Route
from feedwright.store.channels import channel_health, named_routes, reached_targets
from feedwright.store.columns import in_chunks, insert_rows, upsert
from feedwright.store.tables import destinations, outbox, sources

Status = Literal["pending", "parked", "sent", "dropped"]
Scope = Literal["all", "saved"] | tuple[int, ...]
"""Whose messages are meant. Those of a removed source are in every scope."""

_SHORTEST_RANGE = 200
_CLOCK_SKEW = timedelta(minutes=5)
_FRESH = {"attempts": 0, "failing_since": None, "retry_at": None}


def _same_route(table: Table) -> ColumnElement[bool]:
    return (table.c.channel == outbox.c.channel) & (table.c.destination == outbox.c.destination)


_UNSENT = outbox.c.status.in_(("pending", "parked"))
_ENTRIES = select(
    outbox,
    func.coalesce(named_routes.c.recipient, outbox.c.destination).label("recipient"),
    sources.c.slug.label("source"),
    sources.c.name.label("source_name"),
).select_from(outbox.outerjoin(sources).outerjoin(named_routes, _same_route(named_routes)))

# Built once: every message runs them, and building a statement costs more than running it.
_IS_DUE = (outbox.c.status == "pending") & or_(
    outbox.c.due_at <= bindparam("now"), outbox.c.created_at > bindparam("ahead")
)
_ON_ROUTE = (outbox.c.channel == bindparam("channel")) & (outbox.c.destination == bindparam("destination"))
_DUE = _ENTRIES.where(_IS_DUE, _ON_ROUTE).order_by(outbox.c.due_at, outbox.c.id).limit(bindparam("limit"))
_BACKLOGS = (
    select(outbox.c.channel, outbox.c.destination, func.count(), func.min(outbox.c.due_at))
    .where(_IS_DUE)
    .group_by(outbox.c.channel, outbox.c.destination)
)
_UNFINISHED = update(outbox).where(outbox.c.finished_at.is_(None), outbox.c.id.in_(bindparam("ids")))
_REACHED = select(reached_targets.c.target).filter_by(message_id=bindparam("message_id"))
_READY_AT = select(destinations.c.ready_at).filter_by(destination=bindparam("destination"))


@dataclass(frozen=True, slots=True, kw_only=True)
class QueuedMessage:
    id: int
    channel: str
    destination: str
    recipient: str
    """Where it would go now. A named channel keeps its `destination` when this changes."""
    source_id: int | None
    source: str | None
    """The source's slug."""
    source_name: str | None
    status: Status
    title: str
    batch: str | None
    created_at: datetime
    due_at: datetime
    """Later than `created_at` while the message waits for a digest."""
    attempts: int
    failing_since: datetime | None
    retry_at: datetime | None
    error: str | None
    message: ItemMessage | Notice

    @property
    def route(self) -> Route:
        return Route(self.channel, self.destination)


class Failing(NamedTuple):
    """A source's messages that one channel has not taken."""

    channel: str
    waiting: int
    parked: int
    error: str


class Backlog(NamedTuple):
    route: Route
    size: int
    oldest: datetime


def enqueue(
    connection: Connection,
    route: Route,
    messages: Sequence[ItemMessage | Notice],
    *,
    source_id: int | None,
    now: datetime,
    due_at: datetime,
) -> int:
    """Queue those of `messages` whose key is not known yet, and count them."""
    if not messages:
        return 0
    shared = route._asdict() | {"source_id": source_id, "status": "pending", "attempts": 0}
    shared |= {"created_at": now, "due_at": due_at}
    statement = upsert(connection, outbox).on_conflict_do_nothing(index_elements=["key"])
    rows = [shared | _message_row(message) for message in messages]
    return len(insert_rows(connection, statement, rows))


def due_messages(
    connection: Connection,
    route: Route,
    now: datetime,
    limit: int,
    *,
    source_id: int | None = None,
    batch: str | None = None,
) -> list[QueuedMessage]:
    """The head of a route's queue. A `source_id` of 0 stands for the messages that have no source."""
    query = _DUE
    if source_id is not None:
        query = query.where(outbox.c.source_id == (source_id or None))
    if batch is not None:
        query = query.where(outbox.c.batch == batch)
    rows = connection.execute(query, route._asdict() | _due_by(now) | {"limit": limit})
    return [_entry(row) for row in rows]


def sources_due(connection: Connection, route: Route, now: datetime, scope: Scope) -> list[int]:
    """The sources with messages due on a route, the longest waiting first. 0 stands for no source."""
    query = select(outbox.c.source_id).where(_IS_DUE, _ON_ROUTE, *_within(scope))
    query = query.group_by(outbox.c.source_id).order_by(func.min(outbox.c.id))
    return [source_id or 0 for source_id in connection.scalars(query, route._asdict() | _due_by(now))]


def count_by_route(connection: Connection) -> dict[tuple[Route, Status], int]:
    """Of the pending and the parked messages."""
    columns = (outbox.c.channel, outbox.c.destination, outbox.c.status)
    query = select(*columns, func.count()).where(_UNSENT).group_by(*columns)
    return {(Route(name, to), status): size for name, to, status, size in connection.execute(query)}


def failing_deliveries(connection: Connection, source_id: int) -> list[Failing]:
    """Messages that only wait behind another source's failing one count too."""
    is_parked = outbox.c.status == "parked"
    error = func.coalesce(func.max(channel_health.c.error), func.max(outbox.c.error))
    query = (
        select(outbox.c.channel, func.count().filter(~is_parked), func.count().filter(is_parked), error)
        .outerjoin(channel_health, _same_route(channel_health))
        .where(outbox.c.source_id == source_id, _UNSENT)
        .group_by(outbox.c.channel)
        .having(error.is_not(None))
        .order_by(outbox.c.channel)
    )
    return [Failing(*row) for row in connection.execute(query)]


def backlogs(connection: Connection, now: datetime, scope: Scope = "all") -> list[Backlog]:
    """Each route that has messages due."""
    query = _BACKLOGS if scope == "all" else _BACKLOGS.where(*_within(scope))
    rows = connection.execute(query, _due_by(now))
    return [Backlog(Route(name, to), size, oldest) for name, to, size, oldest in rows]


def list_messages(
    connection: Connection,
    statuses: Collection[Status] = ("pending", "parked"),
    *,
    channel: str | None = None,
    limit: int | None = None,
) -> list[QueuedMessage]:
    """Pending or parked messages, oldest first."""
    query = _ENTRIES.where(outbox.c.status.in_(statuses)).order_by(outbox.c.id).limit(limit)
    if channel is not None:
        query = query.where(outbox.c.channel == channel)
    return [_entry(row) for row in connection.execute(query)]


def join_batch(connection: Connection, ids: Sequence[int], batch: str) -> None:
    _change(connection, ids, batch=batch)


def finish(
    connection: Connection, ids: Sequence[int], status: Literal["sent", "dropped"], now: datetime
) -> int:
    """Keep only the key of each message, so that it is not queued again."""
    return _change(connection, ids, status=status, finished_at=now, item=None, feed=None, notice=None)


def record_failure(
    connection: Connection, ids: Sequence[int], error: str, now: datetime, retry_at: datetime | None
) -> None:
    """With no `retry_at`, the messages are parked."""
    since = func.coalesce(outbox.c.failing_since, bindparam("now", now, outbox.c.failing_since.type))
    counted = _UNFINISHED.values(attempts=outbox.c.attempts + 1, failing_since=since)
    status = "pending" if retry_at else "parked"
    _change(connection, ids, counted, status=status, retry_at=retry_at, error=error)


def requeue(connection: Connection, ids: Sequence[int], route: Route | None = None) -> int:
    """Make messages pending, with no wait. Each keeps its reason until its next attempt.

    `route` sends them somewhere else.
    """
    moved = route._asdict() | {"batch": None} if route else {}
    return _change(connection, ids, status="pending", **_FRESH, **moved)


def drop_channel(connection: Connection, name: str, now: datetime) -> int:
    ids = connection.scalars(select(outbox.c.id).where(outbox.c.channel == name, _UNSENT)).all()
    return finish(connection, ids, "dropped", now)


def make_due(connection: Connection, ids: Sequence[int], now: datetime) -> None:
    _change(connection, ids, due_at=now)


def reached(connection: Connection, message_id: int) -> frozenset[str]:
    return frozenset(connection.scalars(_REACHED, {"message_id": message_id}))


def add_reached(connection: Connection, message_id: int, targets: Collection[str]) -> None:
    if targets:
        rows = [{"message_id": message_id, "target": target} for target in targets]
        connection.execute(upsert(connection, reached_targets).on_conflict_do_nothing(), rows)


def ready_at(connection: Connection, destination: str) -> datetime | None:
    moment: datetime | None = connection.scalar(_READY_AT, {"destination": destination})
    return moment


def set_ready_at(connection: Connection, destination: str, moment: datetime) -> None:
    statement = upsert(connection, destinations).values(destination=destination, ready_at=moment)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["destination"], set_={"ready_at": moment})
    )


def touch(connection: Connection, now: datetime) -> None:
    """A write that no destination heeds, to learn whether the store can be written."""
    set_ready_at(connection, "", now)


def prune_finished(connection: Connection, before: datetime, limit: int) -> int:
    old = select(outbox.c.id).where(outbox.c.finished_at < before).limit(limit)
    return connection.execute(delete(outbox).where(outbox.c.id.in_(old))).rowcount


def _due_by(now: datetime) -> dict[str, Any]:
    """A message from the future was queued while the clock was wrong."""
    return {"now": now, "ahead": now + _CLOCK_SKEW}


def _within(scope: Scope) -> list[ColumnElement[bool]]:
    if scope == "all":
        return []
    if scope == "saved":
        chosen = exists().where(sources.c.id == outbox.c.source_id, sources.c.saved)
        return [or_(chosen, outbox.c.source_id.is_(None))]
    return [_from_sources(scope)]


@lru_cache(maxsize=4)
def _from_sources(source_ids: tuple[int, ...]) -> ColumnElement[bool]:
    """A list of thousands mostly has consecutive ids, and ranges keep the statement short."""
    column = outbox.c.source_id
    runs = [
        [id_ for _, id_ in run] for _, run in groupby(enumerate(sorted(source_ids)), lambda at: at[1] - at[0])
    ]
    ranges = [column.between(run[0], run[-1]) for run in runs if len(run) >= _SHORTEST_RANGE]
    rest = [id_ for run in runs if len(run) < _SHORTEST_RANGE for id_ in run]
    listed = bindparam("source_ids", rest, column.type, expanding=True, literal_execute=True)
    return or_(column.is_(None), column.in_(listed), *ranges)


def _change(
    connection: Connection, ids: Sequence[int], statement: Update = _UNFINISHED, /, **values: Any
) -> int:
    return sum(connection.execute(statement, values | {"ids": part}).rowcount for part in in_chunks(ids))


def _message_row(message: ItemMessage | Notice) -> dict[str, Any]:
    row: dict[str, Any] = {"key": message.idempotency_key, "item": None, "feed": None, "notice": None}
    if isinstance(message, Notice):
        return row | {"title": message.title, "notice": asdict(message)}
    return row | {"title": message.item["title"], "item": message.item, "feed": message.feed}


def _entry(row: Row[Any]) -> QueuedMessage:
    message: ItemMessage | Notice = ItemMessage(row.item, row.feed, row.key)
    if row.notice:
        message = (Document if "html" in row.notice else Notice)(**row.notice)
    columns = {
        field.name: getattr(row, field.name) for field in fields(QueuedMessage) if field.name != "message"
    }
    columns["source_name"] = row.source_name or (row.feed or {}).get("title")
    return QueuedMessage(**columns, message=message)

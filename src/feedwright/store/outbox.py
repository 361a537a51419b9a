"""Messages that wait to be sent, were refused, or are remembered as sent."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, exists, func, or_, select, update

from feedwright.model.delivery import ItemMessage, Notice
from feedwright.store.columns import in_chunks, upsert
from feedwright.store.tables import destinations, outbox, sources

Status = Literal["pending", "parked", "sent", "dropped"]
Scope = Literal["all", "saved"] | tuple[int, ...]
"""Whose messages are meant. Those of a removed source are in every scope."""

_SHORTEST_RANGE = 200
_FRESH = {"attempts": 0, "failing_since": None, "retry_at": None, "error": None}


class Route(NamedTuple):
    """A channel's name with its recipient. Under another recipient the same name is another channel."""

    channel: str
    destination: str

    def __str__(self) -> str:
        return f"{self.channel} {self.destination}"


@dataclass(frozen=True, slots=True, kw_only=True)
class QueuedMessage:
    id: int
    channel: str
    destination: str
    source_id: int | None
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
    return len(connection.execute(statement.returning(outbox.c.id), rows).all())


def due_messages(
    connection: Connection,
    route: Route,
    now: datetime,
    limit: int,
    *,
    scope: Scope = "all",
    batch: str | None = None,
) -> list[QueuedMessage]:
    """The head of a route's queue."""
    query = select(outbox).where(*_pending_on(route), outbox.c.due_at <= now, *_within(scope))
    if batch is not None:
        query = query.where(outbox.c.batch == batch)
    query = query.order_by(outbox.c.due_at, outbox.c.id).limit(limit)
    return [_entry(row) for row in connection.execute(query)]


def backlogs(connection: Connection, now: datetime, scope: Scope = "all") -> list[Backlog]:
    """Each route that has messages due."""
    route = (outbox.c.channel, outbox.c.destination)
    query = select(*route, func.count(), func.min(outbox.c.due_at)).group_by(*route)
    query = query.where(outbox.c.status == "pending", outbox.c.due_at <= now, *_within(scope))
    return [Backlog(Route(name, to), size, oldest) for name, to, size, oldest in connection.execute(query)]


def list_messages(
    connection: Connection,
    statuses: Collection[Status] = ("pending", "parked"),
    *,
    channel: str | None = None,
    limit: int | None = None,
) -> list[QueuedMessage]:
    """Pending or parked messages, oldest first."""
    query = select(outbox).where(outbox.c.status.in_(statuses)).order_by(outbox.c.id).limit(limit)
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
    status = "pending" if retry_at else "parked"
    attempts = outbox.c.attempts + 1
    _change(
        connection, ids, status=status, attempts=attempts, failing_since=since, retry_at=retry_at, error=error
    )


def requeue(connection: Connection, ids: Sequence[int], route: Route | None = None) -> int:
    """Make messages pending with a clean record. `route` sends them somewhere else.

    A destination that has rested since it refused one of them is open again.
    """
    for chunk in in_chunks(ids):
        refusing = select(outbox.c.destination).where(outbox.c.id.in_(chunk), outbox.c.status == "parked")
        connection.execute(delete(destinations).where(destinations.c.destination.in_(refusing)))
    moved = route._asdict() | {"batch": None} if route else {}
    return _change(connection, ids, status="pending", **_FRESH, **moved)


def ready_at(connection: Connection, destination: str) -> datetime | None:
    query = select(destinations.c.ready_at).where(destinations.c.destination == destination)
    moment: datetime | None = connection.scalar(query)
    return moment


def set_ready_at(connection: Connection, destination: str, moment: datetime) -> None:
    statement = upsert(connection, destinations).values(destination=destination, ready_at=moment)
    connection.execute(
        statement.on_conflict_do_update(index_elements=["destination"], set_={"ready_at": moment})
    )


def prune_finished(connection: Connection, before: datetime, limit: int) -> int:
    old = select(outbox.c.id).where(outbox.c.finished_at < before).limit(limit)
    return connection.execute(delete(outbox).where(outbox.c.id.in_(old))).rowcount


def _pending_on(route: Route) -> list[ColumnElement[bool]]:
    return [outbox.c.status == "pending", *(outbox.c[name] == part for name, part in route._asdict().items())]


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


def _change(connection: Connection, ids: Sequence[int], **values: Any) -> int:
    unfinished = update(outbox).where(outbox.c.finished_at.is_(None)).values(**values)
    return sum(
        connection.execute(unfinished.where(outbox.c.id.in_(part))).rowcount for part in in_chunks(ids)
    )


def _message_row(message: ItemMessage | Notice) -> dict[str, Any]:
    row: dict[str, Any] = {"key": message.idempotency_key, "item": None, "feed": None, "notice": None}
    if isinstance(message, Notice):
        return row | {"title": message.title, "notice": asdict(message)}
    return row | {"title": message.item["title"], "item": message.item, "feed": message.feed}


def _entry(row: Row[Any]) -> QueuedMessage:
    message = Notice(**row.notice) if row.notice else ItemMessage(row.item, row.feed, row.key)
    columns = {
        field.name: getattr(row, field.name) for field in fields(QueuedMessage) if field.name != "message"
    }
    return QueuedMessage(**columns, message=message)

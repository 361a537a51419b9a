"""Sources, their tags and their schedule."""

from __future__ import annotations

import base64
import hashlib
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, func, insert, or_, select, update

from feedwright.model.addresses import host_of, without_credentials
from feedwright.model.source import CLOCK_SLACK, LONGEST_HOLD, PollState, Source, SourceEntry, SourceOptions
from feedwright.store.columns import in_chunks, upsert
from feedwright.store.tables import chosen_lists, source_tags, sources, tags
from feedwright.store.tags import spelled

_STATE_FIELDS = tuple(field.name for field in fields(PollState))
_OWN_FIELDS = tuple(field.name for field in fields(Source) if field.name != "state")

# Built once: every poll runs them, and building a statement costs more than running it.
_SELECT = select(*(sources.c[name] for name in _OWN_FIELDS + _STATE_FIELDS))
_GET = _SELECT.where(sources.c.id == bindparam("source_id"))
_LOCK = _GET.with_for_update(key_share=True)
_UPDATE = update(sources).where(sources.c.id == bindparam("source_id"))


class Due(NamedTuple):
    id: int
    host: str


class Tag(NamedTuple):
    name: str
    slug: str
    sources: int


def get_source(connection: Connection, source_id: int, *, lock: bool = False) -> Source | None:
    """`lock` keeps other writers off the source until the transaction ends."""
    row = connection.execute(_LOCK if lock else _GET, {"source_id": source_id}).first()
    return _source(row) if row else None


def find_by_slug(connection: Connection, slug: str) -> Source | None:
    return next(iter(_where(connection, sources.c.slug == slug)), None)


def find_by_address(connection: Connection, url: str, variant: str = "") -> Source | None:
    """The source that was added at `url` or has moved there. For `variant`, see `ensure_source`."""
    key = _address_key(url, variant)
    found = _where(connection, or_(sources.c.address_key == key, sources.c.moved_key == key))
    return max(found, key=lambda source: source.saved, default=None)


def find_by_name(connection: Connection, name: str) -> list[Source]:
    return _where(connection, sources.c.saved, func.lower(sources.c.name) == func.lower(name))


def saved_sources(
    connection: Connection, *, tag: str | None = None, after_id: int = 0, limit: int | None = None
) -> list[Source]:
    """In the order they were added. `after_id` and `limit` give one page of them."""
    conditions = [sources.c.saved, sources.c.id > after_id]
    if tag is not None:
        conditions.append(
            sources.c.id.in_(
                select(source_tags.c.source_id).where(source_tags.c.tag == spelled(connection, tag))
            )
        )
    return _where(connection, *conditions, limit=limit)


def ensure_source(
    connection: Connection, url: str, now: datetime, options: SourceOptions | None = None, variant: str = ""
) -> Source:
    """The source at `url`. If there is none, an unsaved one with `options` is made.

    `variant` tells apart unsaved sources that read one address in different ways.
    """
    if source := find_by_address(connection, url, variant):
        return source
    values = {
        "slug": new_slug(),
        "address_key": _address_key(url, variant),
        "url": url,
        "host": host_of(url),
        "saved": False,
        "paused": False,
        "typed": False,
        "options": options or SourceOptions(),
        "created_at": now,
        "expires_at": now,
    }
    state = {name: getattr(PollState(), name) for name in _STATE_FIELDS}
    statement = upsert(connection, sources).on_conflict_do_nothing(index_elements=["address_key"])
    connection.execute(statement, values | state)
    return _where(connection, sources.c.address_key == values["address_key"])[0]


def keep_until(connection: Connection, source_ids: Sequence[int], moment: datetime) -> None:
    """Put off the expiry of those of the sources that are unsaved."""
    for chunk in in_chunks(source_ids):
        later = update(sources).where(sources.c.id.in_(chunk), sources.c.expires_at < moment)
        connection.execute(later.values(expires_at=moment))


def save_entry(connection: Connection, source: Source, entry: SourceEntry) -> None:
    """Make `source` a saved one that is as `entry` describes it."""
    values: dict[str, Any] = {"name": entry.name, "paused": entry.paused, "options": entry.options}
    if without_credentials(entry.url) != without_credentials(source.url):
        values |= {"url": entry.url, "host": host_of(entry.url), "moved_key": None}
        values["address_key"] = _address_key(entry.url)
    connection.execute(_UPDATE, {"source_id": source.id, "saved": True, "expires_at": None} | values)
    _set_tags(connection, source.id, entry.tags)


def set_access(connection: Connection, source_id: int, url: str, *, typed: bool) -> None:
    """`url` is the source's own address, with the login to use."""
    connection.execute(_UPDATE, {"source_id": source_id, "url": url, "typed": typed})


def save_state(connection: Connection, source: Source, state: PollState) -> None:
    """Write the fields in which `state` differs from the source's."""
    before = source.state
    changed = {name: new for name in _STATE_FIELDS if (new := getattr(state, name)) != getattr(before, name)}
    if changed:
        connection.execute(_UPDATE, {"source_id": source.id} | changed)


def record_move(connection: Connection, source: Source, url: str) -> None:
    # A variant is found only by the address that it was made for.
    moved_key = _address_key(url) if find_by_address(connection, source.url) == source else None
    values = {"source_id": source.id, "url": url, "host": host_of(url), "moved_key": moved_key}
    # The user's trust was in the host that they named.
    connection.execute(_UPDATE, values | {"typed": source.typed and host_of(url) == host_of(source.url)})


def delete_source(connection: Connection, source_id: int) -> None:
    """Its stories go with it. What it has already queued is still sent."""
    connection.execute(delete(sources).where(sources.c.id == source_id))


def delete_expired(connection: Connection, now: datetime, limit: int) -> int:
    expired = select(sources.c.id).where(sources.c.expires_at < now).limit(limit)
    return connection.execute(delete(sources).where(sources.c.id.in_(expired))).rowcount


def due_sources(
    connection: Connection, now: datetime | None, *, host: str | None = None, limit: int | None = None
) -> list[Due]:
    """The longest overdue first. With no `now`, every source that is scheduled at all."""
    due = sources.c.next_poll_at <= now if now else sources.c.next_poll_at.is_not(None)
    query = select(sources.c.id, sources.c.host).where(due).order_by(sources.c.next_poll_at).limit(limit)
    if host is not None:
        query = query.where(sources.c.host == host)
    return [Due(*row) for row in connection.execute(query)]


def in_turn(connection: Connection, due: Sequence[Due]) -> list[Due]:
    """Those that were asked longest ago first."""
    asked: dict[int, float] = {}
    for chunk in in_chunks([one.id for one in due]):
        query = select(sources.c.id, sources.c.last_poll_at).where(sources.c.id.in_(chunk))
        asked |= {id_: moment.timestamp() for id_, moment in connection.execute(query) if moment}
    return sorted(due, key=lambda one: asked.get(one.id, 0))


def wake_stalled(connection: Connection, now: datetime) -> None:
    """Make due the scheduled sources that were last polled by a clock that was ahead."""
    is_ahead = (sources.c.last_poll_at > now + CLOCK_SLACK) | (sources.c.hold_until > now + LONGEST_HOLD)
    connection.execute(update(sources).where(is_ahead, sources.c.next_poll_at > now).values(next_poll_at=now))


def due_hosts(connection: Connection, now: datetime, limit: int | None = None) -> list[str]:
    """The longest overdue first. `limit` counts hosts, so that one with a long backlog hides no other."""
    query = select(sources.c.host).where(sources.c.next_poll_at <= now).group_by(sources.c.host)
    return list(connection.scalars(query.order_by(func.min(sources.c.next_poll_at)).limit(limit)))


def tags_of(connection: Connection, source_ids: Sequence[int]) -> dict[int, tuple[str, ...]]:
    """Each source's tags in the order given. One that has none maps to an empty tuple."""
    found: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
    for chunk in in_chunks(source_ids):
        query = select(source_tags.c.source_id, source_tags.c.tag).where(source_tags.c.source_id.in_(chunk))
        for source_id, tag in connection.execute(query.order_by(source_tags.c.position)):
            found[source_id] += (tag,)
    return found


def list_tags(connection: Connection) -> list[Tag]:
    query = (
        select(tags.c.name, tags.c.slug, func.count()).join(source_tags).group_by(tags.c.name, tags.c.slug)
    )
    return [Tag(*row) for row in connection.execute(query.order_by(tags.c.name))]


def tag_by_slug(connection: Connection, slug: str) -> str | None:
    name: str | None = connection.scalar(select(tags.c.name).where(tags.c.slug == slug))
    return name and spelled(connection, name)


def save_chosen_list(connection: Connection, spec: str) -> str:
    """Gives the list's id, which is the same for the same spec."""
    list_id = hashlib.sha256(spec.encode()).hexdigest()[:16]
    statement = upsert(connection, chosen_lists).on_conflict_do_nothing(index_elements=["id"])
    connection.execute(statement, {"id": list_id, "spec": spec})
    return list_id


def chosen_list(connection: Connection, list_id: str) -> str | None:
    spec: str | None = connection.scalar(select(chosen_lists.c.spec).where(chosen_lists.c.id == list_id))
    return spec


def _set_tags(connection: Connection, source_id: int, names: Sequence[str]) -> None:
    connection.execute(delete(source_tags).where(source_tags.c.source_id == source_id))
    if names:
        new_tags = upsert(connection, tags).on_conflict_do_nothing(index_elements=["name"])
        connection.execute(new_tags, [{"name": name, "slug": new_slug()} for name in names])
        rows = [{"source_id": source_id, "tag": name, "position": n} for n, name in enumerate(names)]
        connection.execute(insert(source_tags), rows)


def _where(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Source]:
    query = _SELECT.where(*conditions).order_by(sources.c.id).limit(limit)
    return [_source(row) for row in connection.execute(query)]


def _source(row: Row[Any]) -> Source:
    state = PollState(**dict(zip(_STATE_FIELDS, row[len(_OWN_FIELDS) :], strict=True)))
    return Source(**dict(zip(_OWN_FIELDS, row, strict=False)), state=state)


def _address_key(url: str, variant: str = "") -> str:
    return hashlib.sha256(f"{without_credentials(url)}\n{variant}".encode()).hexdigest()[:32]


def new_slug() -> str:
    """Sixty random bits: short enough to type, too many to guess or to collide."""
    return base64.b32encode(secrets.token_bytes(8)).decode().lower()[:12]

"""The frontier of a site crawl: every address that it has met, and what came of each."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    and_,
    bindparam,
    func,
    insert,
    or_,
    select,
    update,
)

from feedwright.model.crawl import State, Target
from feedwright.store.archive.tables import articles
from feedwright.store.columns import Moment, OutsideText, RowId, in_chunks, upsert
from feedwright.store.tables import metadata

crawls = Table(
    "crawls",
    metadata,
    Column("id", RowId, primary_key=True),
    # A digest of the site and of the rules that say what its stories are.
    Column("key", Text, nullable=False),
    Column("runs", Integer, nullable=False),
    Index("crawls_by_key", "key", unique=True),
)

# Its columns are the fields of `Target`.
crawl_pages = Table(
    "crawl_pages",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("crawl_id", RowId, ForeignKey("crawls.id", ondelete="CASCADE"), nullable=False),
    Column("key", BigInteger, nullable=False),
    Column("url", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("standing", Integer, nullable=False),
    Column("shape", BigInteger),
    Column("parent_shape", BigInteger),
    Column("title", OutsideText),
    Column("published", Moment),
    Column("latest", Moment),
    Column("run", Integer, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("revisit", Boolean, nullable=False),
    Column("digest", BigInteger),
    Column("etag", OutsideText),
    Column("last_modified", OutsideText),
    Index("crawl_pages_by_key", "crawl_id", "key", unique=True),
    Index("crawl_pages_queue", "crawl_id", "state", "priority", "id"),
    Index("crawl_pages_by_digest", "crawl_id", "digest"),
)

# Its columns are the fields of `Tally`.
crawl_shapes = Table(
    "crawl_shapes",
    metadata,
    Column("crawl_id", RowId, ForeignKey("crawls.id", ondelete="CASCADE"), primary_key=True),
    Column("shape", BigInteger, primary_key=True),
    Column("stories", Integer, nullable=False),
    Column("others", Integer, nullable=False),
    Column("barren", Integer, nullable=False),
)


class Tally(NamedTuple):
    """What the pages of one shape turned out to be."""

    stories: int = 0
    others: int = 0
    barren: int = 0
    """The latest of them, in a row, that led to no story."""


_FIELDS = tuple(field.name for field in fields(Target))
_page = crawl_pages.c
_SELECT = select(*(_page[name] for name in _FIELDS)).where(_page.crawl_id == bindparam("crawl"))
# Built once: every page runs them.
_BY_KEYS = _SELECT.where(_page.key.in_(bindparam("keys", expanding=True)))
_BY_DIGEST = _SELECT.where(_page.digest == bindparam("wanted"), _page.key != bindparam("own")).limit(1)
_NEXT = _SELECT.where(_page.state == "waiting").order_by(_page.priority, _page.id).limit(bindparam("most"))
_UPDATE = update(crawl_pages).where(_page.id == bindparam("target_id"))
_shape = crawl_shapes.c
_TALLY = select(_shape.stories, _shape.others, _shape.barren).where(
    _shape.crawl_id == bindparam("crawl"), _shape.shape == bindparam("wanted")
)


def begin_run(connection: Connection, key: str, most_attempts: int | None) -> tuple[int, int]:
    """The crawl's id and the run's number. What may have changed, or was only ruled out, waits again."""
    statement = upsert(connection, crawls).values(key=key, runs=1)
    counted = statement.on_conflict_do_update(index_elements=["key"], set_={"runs": crawls.c.runs + 1})
    connection.execute(counted)
    crawl_id, run = connection.execute(select(crawls.c.id, crawls.c.runs).where(crawls.c.key == key)).one()
    tries_left = [] if most_attempts is None else [_page.attempts < most_attempts]
    again = or_(_page.revisit, _page.state == "skipped", and_(_page.state == "failed", *tries_left))
    connection.execute(update(crawl_pages).where(_page.crawl_id == crawl_id, again).values(state="waiting"))
    # What was held stays so, but must not count against this run's new addresses.
    connection.execute(update(crawl_shapes).where(_shape.crawl_id == crawl_id).values(barren=0))
    return crawl_id, run


def by_keys(connection: Connection, crawl_id: int, keys: Collection[int]) -> dict[int, Target]:
    chunks = (connection.execute(_BY_KEYS, {"crawl": crawl_id, "keys": some}) for some in in_chunks([*keys]))
    return {target.key: target for rows in chunks for target in _targets(rows)}


def same_content(connection: Connection, crawl_id: int, target: Target) -> Target | None:
    values = {"crawl": crawl_id, "wanted": target.digest, "own": target.key}
    return next(iter(_targets(connection.execute(_BY_DIGEST, values))), None) if target.digest else None


def next_waiting(connection: Connection, crawl_id: int, most: int) -> list[Target]:
    return _targets(connection.execute(_NEXT, {"crawl": crawl_id, "most": most}))


def count_in_state(connection: Connection, crawl_id: int, state: State) -> int:
    return (
        connection.scalar(select(func.count()).where(_page.crawl_id == crawl_id, _page.state == state)) or 0
    )


def first_in_state(connection: Connection, crawl_id: int, state: State) -> str | None:
    query = select(_page.url).where(_page.crawl_id == crawl_id, _page.state == state)
    url: str | None = connection.scalar(query.order_by(_page.priority, _page.id).limit(1))
    return url


def archived_among(connection: Connection, links: Sequence[str]) -> set[str]:
    """The links whose text the archive has already."""
    query = select(articles.c.link).where(articles.c.link.in_(links), articles.c.crawled_at.is_not(None))
    return set(connection.scalars(query))


def add(connection: Connection, crawl_id: int, targets: Sequence[Target]) -> None:
    if targets:
        connection.execute(insert(crawl_pages), [_values(one) | {"crawl_id": crawl_id} for one in targets])


def save(connection: Connection, targets: Sequence[Target]) -> None:
    if targets:
        connection.execute(_UPDATE, [_values(one) | {"target_id": one.id} for one in targets])


def release(connection: Connection, crawl_id: int, shape: int | None) -> int:
    """Let the held pages of one shape wait again, or with None those of every shape."""
    own = [] if shape is None else [_page.shape == shape]
    held = update(crawl_pages).where(_page.crawl_id == crawl_id, _page.state == "held", *own)
    return connection.execute(held.values(state="waiting")).rowcount


def tally_of(connection: Connection, crawl_id: int, shape: int | None) -> Tally:
    return Tally(*connection.execute(_TALLY, {"crawl": crawl_id, "wanted": shape}).first() or ())


def save_tally(connection: Connection, crawl_id: int, shape: int, tally: Tally) -> None:
    own = update(crawl_shapes).where(_shape.crawl_id == crawl_id, _shape.shape == shape)
    if not connection.execute(own, tally._asdict()).rowcount:
        connection.execute(insert(crawl_shapes), {"crawl_id": crawl_id, "shape": shape, **tally._asdict()})


def _values(target: Target) -> dict[str, Any]:
    values = {name: getattr(target, name) for name in _FIELDS if name != "id"}
    return values | {"standing": int(target.standing), "priority": int(target.priority)}


def _targets(rows: Iterable[Sequence[Any]]) -> list[Target]:
    return [Target(**dict(zip(_FIELDS, row, strict=True))) for row in rows]

"""Move a SQLite store into an empty PostgreSQL one, whole or not at all."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from sqlalchemy import Connection, Table, Text, column, exc, func, insert, inspect, select, table, text

from feedwright.model.article import Record
from feedwright.model.errors import InputError
from feedwright.store.archive import index
from feedwright.store.archive.tables import articles
from feedwright.store.columns import Json
from feedwright.store.database import Store
from feedwright.store.errors import explaining_failures
from feedwright.store.schema import VERSION_TABLE
from feedwright.store.tables import metadata

_ROWS_AT_ONCE = 1000
_SEARCH_INDEX = "article_terms"
"""The start of its tables' names. The databases keep it in different forms, so it is built anew."""


class CopyError(InputError):
    code = "cannot_copy"


def copy_store(source: Store, target: Store) -> dict[str, int]:
    """The rows copied, by table. Ids, slugs and the keys of sent messages stay as they are."""
    with _alone_in(source) as old, target.writing() as new:
        _check_tables(old, new, target)
        counts = {}
        for one in metadata.sorted_tables:
            counts[one.name] = 0
            for rows in _batches(old, one, source):
                new.execute(insert(_as_stored(one)), _indexed(new, rows) if one is articles else rows)
                counts[one.name] += len(rows)
            _continue_ids(old, new, one)
        # Until the planner has seen the tables, it takes them for small.
        new.execute(text(f"ANALYZE {', '.join([*counts, _SEARCH_INDEX])}"))
    return counts


@contextmanager
def _alone_in(source: Store) -> Iterator[Connection]:
    """A watcher that went on with the old store would send all that the new one sends."""
    with source.reading() as connection:
        try:
            connection.exec_driver_sql("PRAGMA busy_timeout = 1000")
            # In this mode, the lock is refused for as long as another process has the file open.
            connection.exec_driver_sql("PRAGMA locking_mode = EXCLUSIVE")
            connection.exec_driver_sql("BEGIN EXCLUSIVE")
        except exc.OperationalError as error:
            if getattr(error.orig, "sqlite_errorname", None) != "SQLITE_BUSY":
                raise
            raise CopyError(
                f"Another process is using {source.location}.", "Stop `watch` and `serve`, then copy again."
            ) from None
        yield connection


def _check_tables(old: Connection, new: Connection, target: Store) -> None:
    others = set(inspect(old).get_table_names()) - {*metadata.tables, VERSION_TABLE}
    if unknown := sorted(name for name in others if not name.startswith(_SEARCH_INDEX)):
        raise CopyError(
            f"The table {unknown[0]} is not Feedwright's, so it would be left behind.", "Move or drop it."
        )
    new.execute(text(f"LOCK TABLE {', '.join(metadata.tables)} IN EXCLUSIVE MODE"))
    for one in metadata.sorted_tables:
        if new.execute(select(one).limit(1)).first():
            raise CopyError(
                f"The database {target.location} is not empty: it has {one.name}. Nothing was copied.",
                "Copy into a new database.",
            )


def _as_stored(one: Table) -> Any:
    """The table with its JSON as text, which then crosses unread."""
    columns = (column(c.name, Text() if isinstance(c.type, Json) else c.type) for c in one.columns)
    return table(one.name, *columns)


def _batches(old: Connection, one: Table, source: Store) -> Iterator[list[dict[str, Any]]]:
    # Search prefers later entries, so they keep their order.
    order = [articles.c.entry] if one is articles else one.primary_key.columns
    query = select(_as_stored(one)).order_by(*(column(key.name) for key in order))
    with explaining_failures(source.location):
        for rows in old.execute(query).mappings().partitions(_ROWS_AT_ONCE):
            yield [dict(row) for row in rows]


def _indexed(new: Connection, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    records = [Record(**{field.name: row[field.name] for field in fields(Record)}) for row in rows]
    return [row | {"entry": entry} for row, entry in zip(rows, index.add_entries(new, records), strict=True)]


def _continue_ids(old: Connection, new: Connection, one: Table) -> None:
    """The ids of deleted rows count too: the archive still names the sources that are gone."""
    if (key := one.autoincrement_column) is None:
        return
    used = old.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": one.name})
    if last := used or old.scalar(select(func.max(key))):
        new.execute(select(func.setval(func.pg_get_serial_sequence(one.name, key.name), last)))

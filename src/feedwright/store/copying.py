"""Copy one store into another, of either kind, whole or not at all."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, Text, column, exc, func, insert, inspect, select, table, text

from feedwright.model.article import Record
from feedwright.model.errors import InputError
from feedwright.store import tables
from feedwright.store.archive import index
from feedwright.store.archive.tables import articles
from feedwright.store.columns import Json
from feedwright.store.database import Store
from feedwright.store.errors import explaining_failures
from feedwright.store.schema import VERSION_TABLE
from feedwright.store.sqlite import is_busy

_ROWS_AT_ONCE = 1000
_PASSING = tables.hosts, tables.clock
_SEARCH_INDEX = "article_terms"
"""The start of its tables' names. The databases keep it in different forms, so it is built anew."""


class CopyError(InputError):
    code = "cannot_copy"


def all_tables() -> list[Table]:
    """Each after those that it refers to. A table is known only once its module has been imported."""
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        if ".migrations" not in module.name:
            import_module(module.name)
    return tables.metadata.sorted_tables


def table_in_use(connection: Connection) -> str | None:
    """The name of a table that has rows. Those that any run fills by itself do not count."""
    lasting = (one for one in all_tables() if one not in _PASSING)
    return next((one.name for one in lasting if connection.scalar(select(1).select_from(one).limit(1))), None)


def move_store(source: Store, target: Store) -> dict[str, int]:
    """From SQLite that nothing else has open: a watcher that went on with it would send everything twice."""
    with alone_in(source, "Stop `watch` and `serve`, then copy again.") as old:
        others = set(inspect(old).get_table_names()) - {*(one.name for one in all_tables()), VERSION_TABLE}
        if unknown := sorted(name for name in others if not name.startswith(_SEARCH_INDEX)):
            raise CopyError(
                f"The table {unknown[0]} is not Feedwright's, so it would be left behind.", "Move or drop it."
            )
        return _copy(old, source, target, replace=False)


def copy_store(source: Store, target: Store, *, replace: bool = False) -> dict[str, int]:
    """`source` as it is at one moment, while others use it. `replace` is for a PostgreSQL target."""
    with source.reading() as old:
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ" if source.is_shared else "BEGIN"
        old.exec_driver_sql(snapshot)
        return _copy(old, source, target, replace)


@contextmanager
def alone_in(store: Store, hint: str) -> Iterator[Connection]:
    """A connection to a SQLite store that no other process has open."""
    with store.reading() as connection:
        try:
            connection.exec_driver_sql("PRAGMA busy_timeout = 1000")
            # In this mode, the lock is refused for as long as another process has the file open.
            connection.exec_driver_sql("PRAGMA locking_mode = EXCLUSIVE")
            connection.exec_driver_sql("BEGIN EXCLUSIVE")
        except exc.OperationalError as error:
            if not is_busy(error.orig):
                raise
            raise CopyError(f"Another process is using {store.location}.", hint) from None
        yield connection


def _copy(old: Connection, source: Store, target: Store, replace: bool) -> dict[str, int]:
    """The rows copied, by table. Ids, slugs and the keys of sent messages stay as they are."""
    every = all_tables()
    names = ", ".join([*map(old.dialect.identifier_preparer.format_table, every), _SEARCH_INDEX])
    counts = dict.fromkeys((one.name for one in every), 0)
    with target.writing() as new:
        if target.is_shared:
            new.execute(text(f"TRUNCATE {names}" if replace else f"LOCK TABLE {names} IN EXCLUSIVE MODE"))
        if used := table_in_use(new):
            raise CopyError(
                f"The database {target.location} is not empty: it has {used}. Nothing was copied.",
                "Copy into a new database.",
            )
        for passing in _PASSING:
            new.execute(passing.delete())
        for one in every:
            for rows in _batches(old, one, source):
                new.execute(insert(_as_stored(one)), _indexed(new, rows) if one is articles else rows)
                counts[one.name] += len(rows)
            _continue_ids(old, new, one)
        if target.is_shared:
            # Until the planner has seen the tables, it takes them for small.
            new.execute(text(f"ANALYZE {names}"))
    return counts


def _as_stored(one: Table) -> Any:
    """The table with its JSON as text, which then crosses unread."""
    columns = (column(c.name, Text() if isinstance(c.type, Json) else c.type) for c in one.columns)
    return table(one.name, *columns)


def _batches(old: Connection, one: Table, source: Store) -> Iterator[list[dict[str, Any]]]:
    # Search prefers later entries, so they keep their order.
    order = [articles.c.entry] if one is articles else one.primary_key.columns
    query = select(_as_stored(one)).order_by(*(column(key.name) for key in order))
    with explaining_failures(source.location):
        for rows in old.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
            yield [dict(row) for row in rows]


def _indexed(new: Connection, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    def value(row: dict[str, Any], name: str) -> Any:
        kind = articles.c[name].type
        return kind.process_result_value(row[name], new.dialect) if isinstance(kind, Json) else row[name]

    records = [Record(**{field.name: value(row, field.name) for field in fields(Record)}) for row in rows]
    return [row | {"entry": entry} for row, entry in zip(rows, index.add_entries(new, records), strict=True)]


def _continue_ids(old: Connection, new: Connection, one: Table) -> None:
    """The ids of deleted rows count too: the archive still names the sources that are gone."""
    if (key := one.autoincrement_column) is None:
        return
    sequence, named = func.pg_get_serial_sequence(one.name, key.name), {"name": one.name}
    if old.dialect.name == "sqlite":
        used = old.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), named)
    else:
        used = old.scalar(select(func.pg_sequence_last_value(sequence)))
    if not (last := max(used or 0, old.scalar(select(func.max(key))) or 0)):
        return
    if new.dialect.name == "sqlite":
        new.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), named)
        new.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), named | {"last": last})
    else:
        new.execute(select(func.setval(sequence, last)))

"""Column types that behave alike in both databases, and helpers for statements."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
from sqlalchemy import BigInteger, Connection, DateTime, Dialect, Insert, Integer, Table, Text, TypeDecorator
from sqlalchemy.dialects import postgresql, sqlite

from feedwright.formats.json import item_from_data

T = TypeVar("T")

_VALUES_PER_STATEMENT = 5000
"""Well under the bound parameters that either database takes, even for three lists at once."""

RowId = BigInteger().with_variant(Integer, "sqlite")


class Moment(TypeDecorator[datetime]):
    """An aware time, read back in UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class OutsideText(TypeDecorator[str]):
    """Text from a page or a server, less the NULs and lone surrogates that a database refuses."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "").encode(errors="replace").decode()


class Json(TypeDecorator[Any]):
    """A value kept as JSON text and read back as `shape`."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any = Any) -> None:
        super().__init__()
        self.shape = shape
        self._decoder = msgspec.json.Decoder(shape)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value, enc_hook=str).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self._decoder.decode(value)


class ItemJson(Json):
    """An item. It is not checked against its type, so keys from a plugin or a later release pass through."""

    cache_ok = True

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        data = super().process_result_value(value, dialect)
        return data and item_from_data(data)


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return postgresql.insert(table) if connection.dialect.name == "postgresql" else sqlite.insert(table)


def insert_rows(connection: Connection, statement: Insert, rows: Sequence[Mapping[str, Any]]) -> list[int]:
    """The ids of the rows that went in, in their order. Those skipped by `on_conflict_do_nothing` have none.

    Use this in place of RETURNING, which SQLite has only from 3.35. The table has one integer key.
    """
    if connection.dialect.name == "sqlite":
        results = (connection.execute(statement, row) for row in rows)
        return [result.lastrowid for result in results if result.rowcount]
    if not rows:
        return []
    # PostgreSQL numbers the rows of a statement in their order.
    return sorted(connection.scalars(statement.returning(*statement.table.primary_key), rows))


def in_chunks(values: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(values), _VALUES_PER_STATEMENT):
        yield values[start : start + _VALUES_PER_STATEMENT]

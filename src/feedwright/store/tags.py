"""`News` and `news` are one tag. It is spelled as it was first written."""

from __future__ import annotations

from unicodedata import normalize

from sqlalchemy import Connection, select

from feedwright.store.tables import source_tags, tags


def fold(name: str) -> str:
    return normalize("NFC", name).casefold()


def spelled(connection: Connection, name: str) -> str:
    """The store's spelling of this tag, or `name` if it is new."""
    if connection.scalar(select(source_tags.c.tag).where(source_tags.c.tag == name).limit(1)):
        return name
    # The databases fold case in different ways. Tags that were merged keep a row each, for their feeds' addresses.
    wanted = fold(name)
    return min((tag for tag in connection.scalars(select(tags.c.name)) if fold(tag) == wanted), default=name)


def all_spelled(connection: Connection, names: tuple[str, ...]) -> tuple[str, ...]:
    """Each tag once, in the store's spelling."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(fold(name), name)
    return tuple(spelled(connection, name) for name in first.values())

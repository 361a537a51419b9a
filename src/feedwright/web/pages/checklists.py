"""The lists from which sources, tags and channels are ticked."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from feedwright.model.article import Scope
from feedwright.query.words import fold
from feedwright.store import Connection, sources
from feedwright.store.archive import finding
from feedwright.store.archive.tables import articles
from feedwright.store.tags import all_spelled
from feedwright.web.pages.activity import title_of
from feedwright.web.pages.wording import counted


class Option(NamedTuple):
    value: str
    label: str
    note: str = ""
    is_ticked: bool = False


def checklist(options: Iterable[Option], ticked: Sequence[str], gone: str = "") -> list[Option]:
    """The ticked come first. One that is no longer on offer stays, labelled `gone`, or saving would drop it."""
    known, wanted = {one.value: one for one in options}, set(ticked)
    for value in wanted - known.keys():
        known[value] = Option(value, gone or value)
    marked = (one._replace(is_ticked=one.value in wanted) for one in known.values())
    return sorted(marked, key=lambda one: (not one.is_ticked, fold(one.label)))


def tag_checklist(connection: Connection, ticked: Sequence[str]) -> list[Option]:
    options = (Option(name, name, counted(size, "source")) for name, _, size in sources.list_tags(connection))
    return checklist(options, all_spelled(connection, tuple(ticked)))


def source_checklist(connection: Connection, ticked: Sequence[str]) -> list[Option]:
    options = (Option(one.slug, title_of(one)) for one in sources.saved_sources(connection))
    return checklist(options, ticked, gone="A source that was removed")


def archived_source_checklist(connection: Connection, ticked: Sequence[str]) -> list[Option]:
    """Those with stories in the archive. One that is not saved goes by the name that its records carry."""
    sizes = finding.count_by(connection, Scope(), articles.c.source_id)
    options = [
        Option(one.slug, title_of(one), f"{size:,}")
        for one in sources.saved_sources(connection)
        if (size := sizes.pop(one.id, 0)) or one.slug in ticked
    ]
    if sizes:
        named = finding.count_by(connection, Scope(source_ids=frozenset(sizes)), articles.c.source)
        options += (Option(name, name, f"{size:,}") for name, size in named.items())
    return checklist(options, ticked)

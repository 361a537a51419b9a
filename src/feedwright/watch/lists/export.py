"""Saved sources as a file that can be imported again. Passwords, tokens, headers and proxies are left out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict

import yaml

from feedwright.formats.opml import Outline, write_opml
from feedwright.model.secrets import redact
from feedwright.model.source import SourceEntry

_SECRET_OPTIONS = ("headers", "proxy")


def has_secrets(entry: SourceEntry) -> bool:
    in_address = redact(entry.url) != entry.url
    return in_address or any(getattr(entry.options, name) for name in _SECRET_OPTIONS)


def public_fields(entry: SourceEntry) -> dict[str, object]:
    """What is set, under the keys of a YAML list."""
    own = {"url": redact(entry.url), "name": entry.name, "tags": entry.tags}
    values = own | {"paused": entry.paused or None} | asdict(entry.options)
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in values.items()
        if value not in (None, ()) and key not in _SECRET_OPTIONS
    }


def _as_opml(entries: Sequence[SourceEntry]) -> str:
    outlines = (Outline(redact(entry.url), entry.name, tags=entry.tags) for entry in entries)
    return write_opml(outlines, "Feedwright sources")


def _as_urls(entries: Sequence[SourceEntry]) -> str:
    return "".join(f"{redact(entry.url)}\n" for entry in entries)


def _as_yaml(entries: Sequence[SourceEntry]) -> str:
    return yaml.safe_dump({"sources": list(map(public_fields, entries))}, allow_unicode=True, sort_keys=False)


SOURCE_LIST_WRITERS: dict[str, Callable[[Sequence[SourceEntry]], str]] = {
    "opml": _as_opml,
    "urls": _as_urls,
    "yaml": _as_yaml,
}

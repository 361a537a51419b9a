"""Saved sources as a file that can be imported again, and what such a file leaves out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict

import yaml

from feedwright.discover.addresses import is_home
from feedwright.formats.opml import Outline, write_opml
from feedwright.model.secrets import redact
from feedwright.model.source import SourceEntry

_SECRET_OPTIONS = ("headers", "proxy")


def left_out(entries: Sequence[SourceEntry], kind: str) -> list[str]:
    """Sentences on what an export of this kind lacks."""
    lines = []
    for entry in entries:
        secrets = [name for name in _SECRET_OPTIONS if getattr(entry.options, name)]
        secrets += ["password or token"] * (redact(entry.url) != entry.url)
        if secrets:
            lines.append(f"The export has left out the {' and '.join(secrets)} of {redact(entry.url)}")
    held = {"opml": {"url", "name", "tags"}, "urls": {"url"}}.get(kind)
    if held and (lost := sorted({key for entry in entries for key in public_fields(entry)} - held)):
        lines.append(f"This format has left out: {', '.join(lost)}. An export as YAML keeps them.")
    return lines


def public_fields(entry: SourceEntry) -> dict[str, object]:
    """What is set, under the keys of a YAML list."""
    own = {"url": redact(entry.url), "name": entry.name, "tags": entry.tags}
    values = own | {"paused": entry.paused or None} | asdict(entry.options)
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in values.items()
        if value not in (None, (), {}) and key not in _SECRET_OPTIONS
    }


def _as_opml(entries: Sequence[SourceEntry]) -> str:
    outlines = (Outline(redact(entry.url), entry.name, tags=entry.tags) for entry in entries)
    return write_opml(outlines, "Feedwright sources")


def _as_urls(entries: Sequence[SourceEntry]) -> str:
    return "".join(f"{redact(entry.url)}\n" for entry in entries)


def _as_yaml(entries: Sequence[SourceEntry]) -> str:
    listed = [public_fields(one) | ({"as_is": True} if is_home(one.url) else {}) for one in entries]
    return yaml.safe_dump({"sources": listed}, allow_unicode=True, sort_keys=False)


SOURCE_LIST_WRITERS: dict[str, Callable[[Sequence[SourceEntry]], str]] = {
    "opml": _as_opml,
    "urls": _as_urls,
    "yaml": _as_yaml,
}

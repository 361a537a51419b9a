"""Lists of sources as people save them: an address per line, a spreadsheet's table, OPML or YAML.

Each reader gives normalised addresses, once each and in the file's order. What it cannot read for certain
raises `InputError` with the file and line.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from feedwright.model.errors import InputError
from feedwright.model.source import SourceEntry
from feedwright.model.userfiles import FilePath, decode_text, read_bytes
from feedwright.watch.lists.fields import OnBadAddress, refuse
from feedwright.watch.lists.opml import parse_opml
from feedwright.watch.lists.table import parse_url_list
from feedwright.watch.lists.yaml import parse_yaml_sources

__all__ = ["EmptyListError", "parse_source_list", "read_source_list", "without_repeats"]

_MARKUP = re.compile(r"\s*<(?:[?!]|opml|html|rss|feed[\s>])", re.IGNORECASE)
_YAML = re.compile(
    r"^(?:sources\s*+:|[ \t]*+-\s++\w++\s*+:(?:\s|$)|[ \t]*+[\[{]\s*+[\"{]|\[[ \t]*+$)",
    re.IGNORECASE | re.MULTILINE,
)
# How workbooks start: as ZIP archives, and in Excel's older format.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class EmptyListError(InputError):
    pass


def read_source_list(
    path: FilePath, *, opml_pages: bool = False, on_bad: OnBadAddress = refuse
) -> list[SourceEntry]:
    """The sources in a file of any of the kinds, which its content tells. `-` is standard input."""
    return parse_source_list(
        read_bytes(path, "list of sources"), str(path), opml_pages=opml_pages, on_bad=on_bad
    )


def parse_source_list(
    content: bytes, name: str, *, opml_pages: bool = False, on_bad: OnBadAddress = refuse
) -> list[SourceEntry]:
    """As `read_source_list`, for an upload. `opml_pages` prefers an outline's page to its feed."""
    if content.startswith(_WORKBOOKS):
        raise InputError(f"{name} is a workbook or an archive, not text.", "Save the sheet as CSV.")
    text = decode_text(content, name)
    if _MARKUP.match(text):
        entries = parse_opml(text, name, prefer_pages=opml_pages, on_bad=on_bad)
    elif name.lower().endswith((".yaml", ".yml")) or _YAML.search(text):
        entries = parse_yaml_sources(text, name, on_bad)
    else:
        entries = parse_url_list(text, name, on_bad)
    if not entries:
        raise EmptyListError(f"{name} lists no address.", "Put one address on each line.")
    return without_repeats(entries)


def without_repeats(entries: Iterable[SourceEntry]) -> list[SourceEntry]:
    """Each address once, with the tags of all its mentions."""
    mentions: dict[str, list[SourceEntry]] = {}
    for entry in entries:
        mentions.setdefault(entry.url, []).append(entry)
    return [same[0] if len(same) == 1 else _merged(same) for same in mentions.values()]


def _merged(mentions: list[SourceEntry]) -> SourceEntry:
    name = next((entry.name for entry in mentions if entry.name), None)
    tags = dict.fromkeys(tag for entry in mentions for tag in entry.tags)
    return replace(mentions[0], name=name, tags=tuple(tags))

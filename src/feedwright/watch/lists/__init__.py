"""Lists of sources as people save them: an address per line, a table or workbook, OPML, YAML or JSON.

Each reader gives normalised addresses, once each and in the file's order. What it cannot read for certain
is an `InputError` with the file and line: raised if it spoils the file, and remarked on if only one entry.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from feedwright.model.errors import InputError
from feedwright.model.source import SourceEntry
from feedwright.model.userfiles import FilePath, decode_text, read_bytes, without_fences
from feedwright.watch.lists.fields import OnBadEntry, Remarks, refuse
from feedwright.watch.lists.opml import parse_opml
from feedwright.watch.lists.table import parse_sheets, parse_url_list
from feedwright.watch.lists.workbook import SIGNATURES, read_workbook
from feedwright.watch.lists.yaml import parse_yaml_sources

__all__ = [
    "EmptyListError",
    "parse_entries",
    "parse_source_list",
    "read_source_list",
    "without_repeats",
]

_MARKUP = re.compile(r"\s*<(?:[?!]|opml|html|rss|feed[\s>])", re.IGNORECASE)
_YAML = re.compile(
    r"^(?:sources\s*+:|[ \t]*+-\s++\w++\s*+:(?:\s|$)|[ \t]*+[\[{]\s*+[\"{]|\[[ \t]*+$)",
    re.IGNORECASE | re.MULTILINE,
)


class EmptyListError(InputError):
    @classmethod
    def of(cls, name: str) -> EmptyListError:
        return cls(f"{name} lists no address.", "Put one address on each line.")


def read_source_list(
    path: FilePath, *, opml_pages: bool = False, on_bad: OnBadEntry = refuse
) -> list[SourceEntry]:
    """The sources in a file of any of the kinds, which its content tells. `-` is standard input."""
    return parse_source_list(
        read_bytes(path, "list of sources"), str(path), opml_pages=opml_pages, on_bad=on_bad
    )


def parse_source_list(
    content: bytes, name: str, *, opml_pages: bool = False, on_bad: OnBadEntry = refuse
) -> list[SourceEntry]:
    """As `read_source_list`, for an upload. `opml_pages` prefers an outline's page to its feed."""
    entries = parse_entries(content, name, Remarks(on_bad), opml_pages=opml_pages)
    if not entries:
        raise EmptyListError.of(name)
    return entries


def parse_entries(
    content: bytes, name: str, remarks: Remarks, *, opml_pages: bool = False
) -> list[SourceEntry]:
    if content.startswith(SIGNATURES):
        return without_repeats(parse_sheets(read_workbook(content, name), name, remarks))
    text = without_fences(decode_text(content, name))
    if _MARKUP.match(text):
        entries = parse_opml(text, name, prefer_pages=opml_pages, remarks=remarks)
    elif name.lower().endswith((".yaml", ".yml", ".json")) or _YAML.search(text):
        entries = parse_yaml_sources(text, name, remarks)
    else:
        entries = parse_url_list(text, name, remarks)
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

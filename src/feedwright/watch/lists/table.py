"""An address on each line, or a spreadsheet's table with a column of them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from feedwright.formats.text import one_line
from feedwright.model.addresses import MAX_ADDRESS_LENGTH, is_mailbox
from feedwright.model.errors import InputError
from feedwright.model.secrets import redact
from feedwright.model.source import SourceEntry, clean_tags
from feedwright.watch.lists.fields import OnBadAddress, entry_at

# Headings without their spaces and punctuation, the likeliest first.
_ADDRESS_HEADINGS = (
    "(?:rss|atom|xml|feed){1,2}(?:url|uri|link|address)",
    "rssfeed|atomfeed|feed",
    "rss|atom",
    "urls?|uri",
    "links?",
    "address|pageurl|sourceurl",
    # A site's list of stories says more than its home page.
    "(?:news|press|blog|media)(?:room|releases?|cent(?:er|re))?(?:page|feed|section)?(?:url|link|address)?",
    "htmlurl|siteurl|websiteurl",
    "website",
    "site",
    "page",
    "homepage",
    "domain",
    "source",
)
_NAME_HEADINGS = ("name", "title", "feedname", "feedtitle", "sourcename", "sitename", "source", "feed")
_TAG_HEADINGS = ("tags", "tag", "folder", "category", "categories", "group")


_DELIMITERS = "\t;,"
_ADDRESS = re.compile(
    r"""[\s"'`<“‘„«]*(?:[a-z]{3,8}:/|feed:|(?:[^\s/@,;"]+@)?"""
    r"""(?:localhost|\[[\da-f:]+\]|\d+(?:\.\d+){3}|[\w-]+(?=:\d)|(?:[^\s./,;:"]+\.)+[^\W\d][\w-]+\.?)"""
    r"""(?::\d+)?(?:[/?#]|[\s"'`>”’“»]*$))""",
    re.IGNORECASE,
)
_ADDRESS_LIKE = re.compile(r"//|\w\.[^\W\d]{2}|^[a-z\d-]++/\S++$")
_SECOND_ADDRESS = re.compile(r"[^?#]*[,;|]https?://", re.IGNORECASE)
# The header of a table whose first column numbers the rows.
_NUMBERED_HEADER = re.compile(r"#(?:[,;\t][\w ]++){2,}")
_BULLET = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_COMMENT = re.compile(r"\s#.*")
_END = "\ue000end"


class _Row(NamedTuple):
    line: int
    cells: list[str]


def parse_url_list(text: str, name: str, on_bad: OnBadAddress) -> list[SourceEntry]:
    # Files that were joined keep their byte order marks.
    lines = text.replace("\ufeff", "").split("\n")
    first = 1 if _NUMBERED_HEADER.fullmatch(lines[0]) else 0
    lines[first:] = ["" if line.lstrip(' \t"').startswith("#") else line for line in lines[first:]]
    lines[0] = "" if lines[0].lower().startswith("sep=") else lines[0]
    for delimiter in _DELIMITERS:
        if any(delimiter in line for line in lines):
            entries = _table(list(_rows(lines, delimiter, name)), delimiter, name, on_bad)
            if entries is not None:
                return entries
    return list(_plain_list(lines, name, on_bad))


def _plain_list(lines: list[str], name: str, on_bad: OnBadAddress) -> Iterator[SourceEntry]:
    started = False
    for number, line in enumerate(lines, 1):
        text = _COMMENT.sub("", line).strip().strip(_DELIMITERS + " ")
        text = text[bullet.end() :] if (bullet := _BULLET.match(text)) else text
        # A title or a heading may stand above the list, but what may be a mistyped address is never skipped.
        if text.strip("\"'") and (started or _is_address(text) or _ADDRESS_LIKE.search(text)):
            started = True
            if entry := _entry(text, f"{name}, line {number}", on_bad):
                yield entry


def _rows(lines: list[str], delimiter: str, name: str) -> Iterator[_Row]:
    # An open quote takes in the rest of the file, which the mark at its end gives away.
    reader = csv.reader((f"{line}\n" for line in [*lines, _END]), delimiter=delimiter, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for cells in reader:
            if reader.line_num > len(lines):
                if cells == [_END]:
                    return
                break
            if any(cells := [cell.strip() for cell in cells]):
                yield _Row(line, cells)
            line = reader.line_num + 1
    raise InputError(f"{name}, line {line}: a quote is never closed, or a cell is far too long.")


def _table(rows: list[_Row], delimiter: str, name: str, on_bad: OnBadAddress) -> list[SourceEntry] | None:
    """None if the rows are no table with this delimiter, which an address may also hold."""
    start = next((n for n, row in enumerate(rows) if any(map(_is_address, row.cells))), len(rows))
    body = rows[start:]
    if not body or len(body[0].cells) < 2:
        return None
    with_addresses = {n for row in body for n, cell in enumerate(row.cells) if _is_address(cell)}
    # Rows between the header and the first address have lost theirs.
    start = next((n + 1 for n in reversed(range(start)) if _heads(rows[n], with_addresses)), start)
    body = rows[start:]
    header = rows[start - 1].cells if start and sum(map(bool, rows[start - 1].cells)) > 1 else []
    if not header and not _is_headless_table(body, delimiter):
        return None

    headed = [n for n in _columns(header, _ADDRESS_HEADINGS) if n in with_addresses]
    column, *others = headed or [_unheaded_column(with_addresses, body, name)]
    name_column = next((n for n in _columns(header, _NAME_HEADINGS) if n != column), None)
    tag_column = next(iter(_columns(header, _TAG_HEADINGS)), None)
    entries = []
    for line, cells in body:
        place, by_column = f"{name}, line {line}", dict[int | None, str](enumerate(cells))
        if cells == header:
            continue
        if header and any(cells[len(header) :]):
            raise InputError(f"{place}: the row has more cells than the header.", "Put quotes around a cell.")
        # As in OPML, a row with no feed has its site.
        spares = (by_column.get(n, "") for n in others if n != name_column)
        address = by_column.get(column) or next(filter(_is_address, spares), "")
        if entry := _entry(address, place, on_bad):
            tags = clean_tags(re.split("[,;|]", by_column.get(tag_column, "")))
            entries.append(replace(entry, name=one_line(by_column.get(name_column)) or None, tags=tags))
    return entries


def _columns(header: Sequence[str], patterns: Iterable[str]) -> list[int]:
    headings = [re.sub(r"[\W_]", "", cell).lower() for cell in header]
    return [n for pattern in patterns for n, heading in enumerate(headings) if re.fullmatch(pattern, heading)]


def _heads(row: _Row, with_addresses: set[int]) -> bool:
    return sum(map(bool, row.cells)) > 1 and not with_addresses.isdisjoint(
        _columns(row.cells, _ADDRESS_HEADINGS)
    )


def _is_headless_table(body: list[_Row], delimiter: str) -> bool:
    """Whether the delimiter parts cells, and is not just a character in some of the addresses."""
    if any(len(row.cells) < 2 or _COMMENT.search(row.cells[0]) for row in body):
        return False
    if delimiter == "\t" or not _is_address(body[0].cells[0]):
        return True
    rest = [cell for row in body for cell in row.cells[1:]]
    all_words = len(body) > 1 and all(cell.isalpha() for cell in rest)
    return all_words or any(" " in cell or "://" in cell for cell in rest)


def _unheaded_column(with_addresses: set[int], body: list[_Row], name: str) -> int:
    on_web = {
        n for row in body for n, cell in enumerate(row.cells) if _is_address(cell) and not is_mailbox(cell)
    }
    columns = on_web or with_addresses
    full = [n for n in columns if all(_is_address("".join(row.cells[n : n + 1])) for row in body)]
    if len(candidates := full or list(columns)) > 1:
        raise InputError(
            f"{name}, line {body[0].line}: several columns hold addresses.",
            "Put one address on each line, or head the column that you mean with 'url'.",
        )
    return candidates[0]


def _is_address(text: str) -> bool:
    return bool(_ADDRESS.match(text, 0, MAX_ADDRESS_LENGTH))


def _entry(text: str, place: str, on_bad: OnBadAddress) -> SourceEntry | None:
    if not text:
        on_bad(place, InputError(f"{place}: the row has no address.", "Add it, or start the line with #."))
    elif not _is_address(text) or len(text.strip("\"' ").split()) > 1 or _SECOND_ADDRESS.match(text):
        cause = f"{place}: '{redact(text[:MAX_ADDRESS_LENGTH])[:200]}' is not one web address."
        hint = "Put one address on each line, with %20 for a space in it. Start a comment with #."
        on_bad(text, InputError(cause, hint))
    else:
        return entry_at(text, place, on_bad)
    return None

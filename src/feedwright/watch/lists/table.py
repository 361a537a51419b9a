"""An address on each line, or a spreadsheet's table with a column of them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from feedwright.formats.text import one_line
from feedwright.model.addresses import MAX_ADDRESS_LENGTH, is_mailbox
from feedwright.model.errors import InputError
from feedwright.model.secrets import redact
from feedwright.model.source import SourceEntry, clean_tags
from feedwright.watch.lists.columns import ADDRESSES, NAMES, TAG_LISTS, TAGS, columns_headed
from feedwright.watch.lists.fields import Remarks, entry_at
from feedwright.watch.lists.workbook import Sheets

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


class _AmbiguousError(InputError):
    pass


class _Row(NamedTuple):
    line: int
    cells: list[str]


def parse_url_list(text: str, name: str, remarks: Remarks) -> list[SourceEntry]:
    # Files that were joined keep their byte order marks.
    lines = text.replace("\ufeff", "").split("\n")
    first = 1 if _NUMBERED_HEADER.fullmatch(lines[0]) else 0
    lines[first:] = ["" if line.lstrip(' \t"').startswith("#") else line for line in lines[first:]]
    lines[0] = "" if lines[0].lower().startswith("sep=") else lines[0]
    for delimiter in _DELIMITERS:
        if any(delimiter in line for line in lines):
            entries = _table(list(_rows(lines, delimiter, name)), delimiter, name, remarks)
            if entries is not None:
                return entries
    return list(_plain_list(lines, name, remarks))


def _plain_list(lines: list[str], name: str, remarks: Remarks) -> Iterator[SourceEntry]:
    started = False
    for number, line in enumerate(lines, 1):
        text = _COMMENT.sub("", line).strip().strip(_DELIMITERS + " ")
        text = text[bullet.end() :] if (bullet := _BULLET.match(text)) else text
        # A title or a heading may stand above the list, but what may be a mistyped address is never skipped.
        if text.strip("\"'") and (started or _is_address(text) or _ADDRESS_LIKE.search(text)):
            started = True
            if entry := _entry(text, f"{name}, line {number}", remarks):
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


def parse_sheets(sheets: Sheets, name: str, remarks: Remarks) -> Iterator[SourceEntry]:
    """The entries of each sheet that holds addresses."""
    for title, rows in sheets.items():
        header, body, with_addresses = _parts([_Row(*row) for row in rows if not row[1][0].startswith("# ")])
        try:
            if body:
                yield from _entries(header, body, with_addresses, f"{name}, sheet '{title}', row", remarks)
        except _AmbiguousError as error:
            remarks.on_bad(title, error)


def _parts(rows: list[_Row]) -> tuple[list[str], list[_Row], set[int]]:
    """The header if there is one, the rows below it, and the columns that hold addresses."""
    start = next((n for n, row in enumerate(rows) if any(map(_is_address, row.cells))), len(rows))
    with_addresses = {n for row in rows[start:] for n, cell in enumerate(row.cells) if _is_address(cell)}
    # Rows between the header and the first address have lost theirs.
    start = next((n + 1 for n in reversed(range(start)) if _heads(rows[n], with_addresses)), start)
    header = rows[start - 1].cells if start and sum(map(bool, rows[start - 1].cells)) > 1 else []
    return header, rows[start:], with_addresses


def _table(rows: list[_Row], delimiter: str, name: str, remarks: Remarks) -> list[SourceEntry] | None:
    """None if the rows are no table with this delimiter, which an address may also hold."""
    header, body, with_addresses = _parts(rows)
    if not body or len(next(row for row in body if any(map(_is_address, row.cells))).cells) < 2:
        return None
    if not header and not _is_headless_table(body, delimiter):
        return None

    return _entries(header, body, with_addresses, f"{name}, line", remarks)


def _entries(
    header: list[str], body: list[_Row], with_addresses: set[int], where: str, remarks: Remarks
) -> list[SourceEntry]:
    headed = [n for n in columns_headed(header, ADDRESSES) if n in with_addresses]
    column, *others = headed or [_unheaded_column(with_addresses, body, where)]
    with_words = {n for row in body for n, cell in enumerate(row.cells) if any(map(str.isalpha, cell))}
    names = [n for n in columns_headed(header, NAMES) if n != column and not _all_addresses(n, body)]
    if not header and len(with_words - with_addresses) == 1:
        names = list(with_words - with_addresses)
    name_column = next(iter(names), None)
    tag_lists = columns_headed(header, TAG_LISTS)
    tag_columns = sorted(tag_lists + columns_headed(header, TAGS))
    filled = {n for row in body for n, cell in enumerate(row.cells) if cell}
    remarks.unused_columns += (
        one_line("".join(header[n : n + 1])) or f"column {n + 1}"
        for n in sorted(filled - {column, *others, name_column, *tag_columns})
        if n < len(header) or not header
    )

    entries = []
    for line, cells in body:
        place, by_column = f"{where} {line}", dict[int | None, str](enumerate(cells))
        if cells == header:
            continue
        # As in OPML, a row with no feed has its site.
        choices = (by_column.get(n, "") for n in (column, *others) if n != name_column)
        address = next(filter(_is_address, choices), by_column.get(column, ""))
        if header and any(cells[len(header) :]):
            fault = InputError(
                f"{place}: the row has more cells than the header.", "Put quotes around a cell."
            )
            remarks.on_bad(address or place, fault)
        elif entry := _entry(address, place, remarks):
            texts = ((n, by_column.get(n, "")) for n in tag_columns)
            tags = (
                tag for n, text in texts for tag in (re.split("[,;|]", text) if n in tag_lists else [text])
            )
            name = one_line(by_column.get(name_column)) or None
            entries.append(replace(entry, name=name, tags=clean_tags(tags)))
    return entries


def _all_addresses(column: int, body: list[_Row]) -> bool:
    return all(_is_address(cell) for row in body for cell in row.cells[column : column + 1] if cell)


def _heads(row: _Row, with_addresses: set[int]) -> bool:
    return sum(map(bool, row.cells)) > 1 and not with_addresses.isdisjoint(
        columns_headed(row.cells, ADDRESSES)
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


def _unheaded_column(with_addresses: set[int], body: list[_Row], where: str) -> int:
    on_web = {
        n for row in body for n, cell in enumerate(row.cells) if _is_address(cell) and not is_mailbox(cell)
    }
    columns = on_web or with_addresses
    full = [n for n in columns if all(_is_address("".join(row.cells[n : n + 1])) for row in body)]
    if len(candidates := full or list(columns)) > 1:
        raise _AmbiguousError(
            f"{where} {body[0].line}: several columns hold addresses.",
            "Put one address on each line, or head the column that you mean with 'url'.",
        )
    return candidates[0]


def _is_address(text: str) -> bool:
    return bool(_ADDRESS.match(text, 0, MAX_ADDRESS_LENGTH))


def _entry(text: str, place: str, remarks: Remarks) -> SourceEntry | None:
    if not text:
        remarks.on_bad(
            place, InputError(f"{place}: the row has no address.", "Add it, or start the line with #.")
        )
    elif not _is_address(text) or len(text.strip("\"' ").split()) > 1 or _SECOND_ADDRESS.match(text):
        cause = f"{place}: '{redact(text[:MAX_ADDRESS_LENGTH])[:200]}' is not one web address."
        hint = "Put one address on each line, with %20 for a space in it. Start a comment with #."
        remarks.on_bad(text, InputError(cause, hint))
    else:
        return entry_at(text, place, remarks)
    return None

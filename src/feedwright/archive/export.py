"""The archive's records as a document, made piece by piece."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from feedwright.formats.csv import to_csv
from feedwright.formats.json import to_json
from feedwright.formats.text import paragraphs_to_html, printable
from feedwright.model.article import RECORD_FIELDS, Record, Scope
from feedwright.page.markup import html_to_markdown
from feedwright.store import Connection
from feedwright.store.archive import records

_COLUMNS = (*RECORD_FIELDS, "author", "language", "image", "error")


def export_archive(connection: Connection, fmt: str, scope: Scope) -> Iterator[str]:
    """Pieces of a `jsonl`, `csv` or `markdown` document, oldest story first."""
    header = to_csv(_COLUMNS, [])
    if fmt == "csv":
        yield header
    for record in records.stream(connection, scope):
        values = {name: getattr(record, name) for name in _COLUMNS}
        if fmt == "csv":
            yield to_csv(_COLUMNS, [values.values()]).removeprefix(header)
        else:
            yield f"{to_json(values)}\n" if fmt == "jsonl" else f"{_markdown(record)}\n\n"


def readable_html(record: Record) -> str:
    """The most that is known of the story, as safe HTML."""
    return record.content_html or paragraphs_to_html(record.full_content or record.summary or "")


def _markdown(record: Record) -> str:
    day = record.published_at.date().isoformat() if record.published_at else None
    credit = " · ".join(filter(None, [record.source, record.author, day]))
    heading = f'<h1><a href="{escape(record.link)}">{escape(record.title or record.link)}</a></h1>'
    return printable(html_to_markdown(f"{heading}<p>{escape(credit)}</p>{readable_html(record)}"))

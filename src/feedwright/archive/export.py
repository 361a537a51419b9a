"""The archive's records as a document, made piece by piece."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape

from feedwright.article.summary import summarize
from feedwright.formats.csv import to_csv
from feedwright.formats.json import to_json
from feedwright.formats.text import paragraphs_to_html, printable
from feedwright.model.article import PlainRecord, Record, Scope
from feedwright.page.markup import html_to_markdown
from feedwright.store import Connection, sources
from feedwright.store.archive import finding, records

_COLUMNS = tuple(PlainRecord.__annotations__)


def export_archive(connection: Connection, fmt: str, scope: Scope) -> Iterator[str]:
    """Pieces of a `jsonl`, `csv` or `markdown` document, oldest story first."""
    header = to_csv(_COLUMNS, [])
    if fmt == "csv":
        yield header
    for ids in finding.id_batches(connection, scope):
        if fmt == "markdown":
            yield from (f"{_markdown(record)}\n\n" for record in records.in_order(connection, ids))
        elif fmt == "csv":
            yield to_csv(_COLUMNS, map(_cells, plain_records(connection, ids))).removeprefix(header)
        else:
            yield from (f"{to_json(record)}\n" for record in plain_records(connection, ids))


def plain_records(connection: Connection, ids: Sequence[int]) -> list[PlainRecord]:
    return as_plain(connection, records.in_order(connection, ids))


def as_plain(connection: Connection, found: Sequence[Record]) -> list[PlainRecord]:
    tags = sources.tags_of(connection, list({record.source_id for record in found}))
    return [
        PlainRecord(
            title=one.title,
            link=one.link,
            summary=one.summary,
            full_content=one.full_content,
            word_count=one.word_count,
            source=one.source,
            published_at=one.published_at,
            crawled_at=one.crawled_at,
            created_at=one.created_at,
            author=one.author,
            language=one.language,
            image=one.image,
            error=one.error,
            # None are stored for a story whose page failed, or that an earlier release archived.
            keywords=list(one.keywords) or summarize(one.title, one.full_content or "")[0],
            tags=list(tags[one.source_id]),
            group=one.group_id,
        )
        for one in found
    ]


def _cells(record: PlainRecord) -> list[object]:
    return [", ".join(value) if isinstance(value, list) else value for value in record.values()]


def readable_html(record: Record) -> str:
    """The most that is known of the story, as safe HTML."""
    return record.content_html or paragraphs_to_html(record.full_content or record.summary or "")


def _markdown(record: Record) -> str:
    day = record.published_at.date().isoformat() if record.published_at else None
    credit = " · ".join(filter(None, [record.source, record.author, day]))
    heading = f'<h1><a href="{escape(record.link)}">{escape(record.title or record.link)}</a></h1>'
    return printable(html_to_markdown(f"{heading}<p>{escape(credit)}</p>{readable_html(record)}"))

"""feedwright archive"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.logs import log
from feedwright.cli.options import combine, format_option, output_option, pass_settings
from feedwright.cli.output import text_table, write_output, write_pieces

if TYPE_CHECKING:
    from feedwright.archive.events import EventHit
    from feedwright.model.article import Scope
    from feedwright.settings import Settings
    from feedwright.store import Store

_DELETED_AT_ONCE = 200

_selection_options = combine(
    click.argument("words", nargs=-1, metavar="[QUERY]..."),
    click.option(
        "--source", "sources", multiple=True, help="Only this source, by id, name or address; repeatable."
    ),
    click.option("--tag", "tags", multiple=True, help="Only the sources with this tag; repeatable."),
    click.option("--topic", metavar="NAME", help="Only the stories of this topic."),
    click.option("--since", metavar="DATE", help="Published from then on: 2026-03-01, yesterday, 3d."),
    click.option("--until", metavar="DATE", help="Published up to then, that day included."),
)


@click.group()
def command() -> None:
    """Search, count, export and delete the stories that `crawl` and `watch --full-text` gathered."""


@command.command()
@_selection_options
@click.option(
    "-n", "--limit", type=click.IntRange(1), default=20, show_default=True, help="The most results."
)
@click.option("--offset", type=click.IntRange(0), default=0, help="Results to pass over.")
@click.option("--grouped", is_flag=True, help="Give each event once, with its other stories below it.")
@format_option("text", "json", default="text")
@pass_settings
def search(settings: Settings, limit: int, offset: int, grouped: bool, fmt: str, **given: Any) -> None:
    """Find stories, best first. With no query, the newest.

    A query has words, "phrases", OR, -not, (brackets), prefix* and title:word. Put it in single quotes.
    """
    from feedwright.archive import events
    from feedwright.formats.json import to_json
    from feedwright.settings.reading import find_zone

    with _opened(settings, **given) as (store, scope), store.reading() as connection:
        find = events.search_events if grouped else events.search_stories
        hits, total, _ = find(connection, scope, limit, offset)
    if fmt == "json":
        write_output(to_json([events.describe_event(hit, grouped=grouped) for hit in hits], indent=2))
    elif hits:
        write_output("\n\n".join(_shown(hit, find_zone(settings.default_timezone)) for hit in hits))
    if hits:
        shown = f"{'events ' * grouped}{offset + 1:,} to {offset + len(hits):,}"
        click.echo(f"Showing {shown} of {_stories(total)}.", err=True)
    elif total:
        click.echo(f"--offset passes over all that was found: {_stories(total)}.", err=True)
    elif fmt == "text":
        click.echo("No story was found.", err=True)


@command.command()
@_selection_options
@click.option(
    "--by",
    type=click.Choice(["day", "source", "tag", "tone"]),
    default="day",
    show_default=True,
    help="What a row is. A tone is the language model's, and needs --topic.",
)
@format_option("table", "csv", "json", default="table")
@output_option
@pass_settings
def stats(settings: Settings, by: str, fmt: str, output: Path | None, **given: Any) -> None:
    """Count the stories that a search would find."""
    from feedwright.archive.coverage import coverage
    from feedwright.formats.csv import to_csv
    from feedwright.formats.json import to_json

    with _opened(settings, **given) as (store, scope), store.reading() as connection:
        rows = coverage(connection, scope, by, settings.read_options(datetime.now(UTC)))
    if fmt == "json":
        write_output(to_json([{by: key, "stories": count} for key, count in rows], indent=2), output)
    elif fmt == "csv":
        write_output(to_csv([by, "stories"], rows), output)
    else:
        shown = [(key or f"(no {by})", count) for key, count in rows]
        write_output("\n".join(text_table([by.upper(), "STORIES"], shown)), output)


@command.command()
@_selection_options
@format_option("jsonl", "csv", "markdown", default="jsonl")
@output_option
@pass_settings
def export(settings: Settings, fmt: str, output: Path | None, **given: Any) -> None:
    """Write the records that a search would find, oldest first. With no query, all."""
    from feedwright.archive.export import export_archive

    with _opened(settings, **given) as (store, scope), store.reading() as connection:
        write_pieces(export_archive(connection, fmt, scope), output)


@command.command()
@_selection_options
@click.option("--all", "everything", is_flag=True, help="Delete the whole archive.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@pass_settings
def delete(settings: Settings, everything: bool, yes: bool, **given: Any) -> None:
    """Delete the stories that a search would find. They are never archived again."""
    from feedwright.model.article import Scope
    from feedwright.store.archive import finding, records

    with _opened(settings, **given) as (store, scope):
        if everything != (scope == Scope()):
            raise click.UsageError(
                "Give either --all, or a query, --source, --tag, --topic, --since or --until."
            )
        with store.reading() as connection:
            ids = finding.ids_in(connection, scope)
        if ids and not yes:
            click.confirm(f"Delete {_stories(len(ids))} for good?", abort=True, err=True)
        count = 0
        # In short transactions, so that polls go on meanwhile.
        for start in range(0, len(ids), _DELETED_AT_ONCE):
            with store.writing() as connection:
                count += records.delete_records(connection, ids[start : start + _DELETED_AT_ONCE])
    click.echo(f"Deleted {_stories(count)}.", err=True)


@contextmanager
def _opened(settings: Settings, words: tuple[str, ...], **given: Any) -> Iterator[tuple[Store, Scope]]:
    from feedwright.archive.selection import Selection
    from feedwright.store import Store
    from feedwright.store.archive import records

    # Among several arguments, plain words with a space were quoted as a phrase, and the shell took the marks.
    query = " ".join(_as_term(word) if len(words) > 1 else word for word in words)
    with Store(settings) as store:
        with store.reading() as connection:
            scope = Selection(query, **given).scope(connection, settings)
            # Watching alone fills no archive, which is easily missed.
            if records.is_empty(connection):
                hint = "Fetch the saved sources' stories with: feedwright crawl"
                log.warning("The archive is empty.", extra={"hint": hint})
        yield store, scope


def _as_term(argument: str) -> str:
    if " " not in argument.strip():
        return argument
    return f"({argument})" if re.search(r'["()|*]|\b(OR|AND|NOT)\b| -\S|:\S', argument) else f'"{argument}"'


def _stories(count: int) -> str:
    return "1 story" if count == 1 else f"{count:,} stories"


def _shown(event: EventHit, zone: tzinfo) -> str:
    from feedwright.formats.text import one_line

    def strong(text: str) -> str:
        return click.style(text, bold=True) if sys.stdout.isatty() else text

    hit, record = event.hit, event.hit.record
    day = record.published_at.astimezone(zone).date().isoformat() if record.published_at else None
    snippet = "".join(strong(piece) if is_match else piece for piece, is_match in hit.snippet.pieces())
    credit = one_line(" · ".join(filter(None, [day, record.source, record.link])))
    also = (one_line(f"Also: {one.title} · {one.source} · {one.link}") for one in event.others)
    return "\n  ".join(filter(None, [strong(one_line(record.title)), credit, snippet, *also]))

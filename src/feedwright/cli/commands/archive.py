"""feedwright archive"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli.logs import log
from feedwright.cli.options import combine, format_option, output_option, pass_settings
from feedwright.cli.output import write_output, write_pieces

if TYPE_CHECKING:
    from feedwright.archive.search import Hit
    from feedwright.model.article import Scope
    from feedwright.settings import Settings
    from feedwright.store import Connection

_scope_options = combine(
    click.option("--source", help="Only this source, by id, name or address."),
    click.option("--since", metavar="DATE", help="Published from then on: 2026-03-01, yesterday, 3d."),
    click.option("--until", metavar="DATE", help="Published up to then, that day included."),
)


@click.group()
def command() -> None:
    """Search and export the stories that `crawl` and `watch --full-text` gathered."""


@command.command()
@click.argument("words", nargs=-1, metavar="[QUERY]...")
@_scope_options
@click.option(
    "-n", "--limit", type=click.IntRange(1), default=20, show_default=True, help="The most results."
)
@click.option("--offset", type=click.IntRange(0), default=0, help="Results to pass over.")
@format_option("text", "json", default="text")
@pass_settings
def search(
    settings: Settings, words: tuple[str, ...], limit: int, offset: int, fmt: str, **scope: str | None
) -> None:
    """Find the stories that have every word and "quoted phrase", best first. With no query, the newest."""
    from feedwright.archive import search
    from feedwright.formats.json import to_json
    from feedwright.settings.reading import find_zone

    # Among several arguments, one with a space was quoted as a phrase, and the shell took the marks.
    phrases = (f'"{word}"' if len(words) > 1 and " " in word and '"' not in word else word for word in words)
    with _opened(settings, **scope) as (connection, chosen):
        hits = search.search(connection, " ".join(phrases), chosen, limit, offset)
        if not hits:
            _warn_if_empty(connection)
    if fmt == "json":
        write_output(to_json(list(map(search.describe_hit, hits)), indent=2))
    elif hits:
        write_output("\n\n".join(_shown(hit, find_zone(settings.default_timezone)) for hit in hits))
    else:
        click.echo("No story was found.", err=True)


@command.command()
@_scope_options
@format_option("jsonl", "csv", "markdown", default="jsonl")
@output_option
@pass_settings
def export(settings: Settings, fmt: str, output: Path | None, **scope: str | None) -> None:
    """Write the archive's records, oldest first."""
    from feedwright.archive.export import export_archive

    with _opened(settings, **scope) as (connection, chosen):
        write_pieces(export_archive(connection, fmt, chosen), output)
        _warn_if_empty(connection)


def _warn_if_empty(connection: Connection) -> None:
    """Watching alone fills no archive, which is easily missed."""
    from feedwright.archive import search
    from feedwright.model.article import Scope

    if not search.search(connection, "", Scope(), limit=1):
        hint = "Fetch the saved sources' stories with: feedwright crawl"
        log.warning("The archive is empty.", extra={"hint": hint})


@contextmanager
def _opened(
    settings: Settings, source: str | None, since: str | None, until: str | None
) -> Iterator[tuple[Connection, Scope]]:
    from feedwright.archive.search import find_scope
    from feedwright.query.periods import parse_period
    from feedwright.store import Store

    period = parse_period(since, until, settings.read_options(datetime.now(UTC)))
    with Store(settings) as store, store.reading() as connection:
        yield connection, find_scope(connection, source, *period)


def _shown(hit: Hit, zone: tzinfo) -> str:
    from feedwright.formats.text import one_line

    def strong(text: str) -> str:
        return click.style(text, bold=True) if sys.stdout.isatty() else text

    record = hit.record
    day = record.published_at.astimezone(zone).date().isoformat() if record.published_at else None
    snippet = "".join(strong(piece) if is_match else piece for piece, is_match in hit.snippet.pieces())
    credit = one_line(" · ".join(filter(None, [day, record.source, record.link])))
    return "\n  ".join(filter(None, [strong(one_line(record.title)), credit, snippet]))

"""feedwright extract"""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli.logs import log, report_error
from feedwright.cli.options import (
    format_option,
    local_options,
    net_options,
    output_option,
    pass_settings,
    setting_option,
)
from feedwright.cli.output import EXIT_EMPTY, EXIT_FAILURE, write_output
from feedwright.cli.query_option import query_option
from feedwright.cli.reading_options import (
    as_invoked,
    build_feed,
    hint_of,
    read_local,
    reading_options,
    spec_of,
    spec_option,
)
from feedwright.cli.source_options import filter_options
from feedwright.formats import FORMATS, render_feed

if TYPE_CHECKING:
    from feedwright.pipeline.selection import FeedResult
    from feedwright.settings import Settings


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@format_option(*FORMATS, default="json")
@output_option
@click.option("-n", "--limit", type=click.IntRange(0), metavar="N", help="Keep the first N items.")
@click.option("--since", metavar="DATE", help="Keep items from this day on: 2026-03-01, yesterday, 3d.")
@click.option("--until", metavar="DATE", help="Keep items up to and including this day.")
@query_option
@filter_options
@click.option(
    "--max-pages", type=click.IntRange(1), default=1, metavar="N", help="Follow the next link, up to N pages."
)
@setting_option("--full-text/--no-full-text", setting="full_text", help="Add each item's whole article.")
@click.option("--fail-on-empty", is_flag=True, help="With no items, exit with 3 and leave -o's file alone.")
@click.option("--explain", is_flag=True, help="Say on standard error why the page gave these items.")
@click.option("--explain-json", is_flag=True, help="The same, as a line of JSON.")
@spec_option
@reading_options
@local_options
@net_options
@pass_settings
def command(
    settings: Settings,
    urls: tuple[str, ...],
    fmt: str,
    output: Path | None,
    limit: int | None,
    since: str | None,
    until: str | None,
    query: str | None,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    max_pages: int,
    fail_on_empty: bool,
    explain: bool,
    explain_json: bool,
    spec: str | None,
    examples: tuple[str, ...],
    link_pattern: str | None,
    selector: str | None,
    no_cache: bool,
    refresh: bool,
    file: str | None,
    base_url: str | None,
) -> None:
    """Make a feed of a news page. Several addresses merge into one feed."""
    from feedwright.model.addresses import normalize_address
    from feedwright.pipeline.definition import FeedDefinition
    from feedwright.pipeline.first_seen import with_first_seen
    from feedwright.query.filters import ItemFilter
    from feedwright.query.periods import parse_period

    start, end = parse_period(since, until, settings.read_options(datetime.now(UTC)))
    hint = hint_of(examples, link_pattern, selector)
    local = read_local(file, base_url, settings, has_url=bool(urls))
    addresses = [local.url] if local else list(dict.fromkeys(map(normalize_address, urls)))
    definition = FeedDefinition(
        addresses[0],
        settings,
        typed=True,
        refresh=refresh,
        more_urls=tuple(addresses[1:]),
        spec=spec_of(spec, hint),
        hint=hint,
        max_pages=max_pages,
        wanted=ItemFilter.parse(include, exclude, query=query, since=start, until=end, limit=limit),
        explain=explain or explain_json,
    )
    built = build_feed(definition, local, use_cache=not no_cache)
    if definition.explain:
        _explain(built, settings, "json-line" if explain_json else "text")
    for error in built.errors:
        report_error(error)
    if not built.is_read:
        raise click.exceptions.Exit(EXIT_FAILURE)

    items, warnings = built.feed["items"], built.feed["provenance"]["warnings"]
    for warning in warnings:
        log.warning("%s", warning)
    if not items and built.found:
        log.warning("None of the %d items passed the filters.", built.found)
    elif not items and not warnings:
        log.warning("No items were found.")
    is_refused = fail_on_empty and not items
    if not (is_refused and output):
        write_output(render_feed(with_first_seen(built.feed, fmt, settings, output), fmt), output)
    if is_refused or built.errors:
        raise click.exceptions.Exit(EXIT_FAILURE if built.errors else EXIT_EMPTY)


def _explain(built: FeedResult, settings: Settings, fmt: str) -> None:
    from feedwright.extraction.explain.formats import render_report

    for report in built.reports:
        click.echo(render_report(as_invoked(report, settings), fmt), err=True, nl=False)

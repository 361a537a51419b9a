"""feedwright watch"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.channel_options import channel_flags, channel_options, default_channels
from feedwright.cli.options import net_options, pass_settings, setting_option
from feedwright.cli.output import EXIT_FAILURE, write_output
from feedwright.cli.query_option import query_option
from feedwright.cli.source_options import filter_options, list_options, listed_addresses, parse_interval
from feedwright.model.userfiles import WriteError

if TYPE_CHECKING:
    from feedwright.settings import Settings


def _backfill(ctx: click.Context, parameter: click.Parameter, value: str | None) -> int | None:
    if value is None:
        return None
    if value.strip().lower() == "all":
        return sys.maxsize
    if not value.strip().isdecimal():
        raise click.BadParameter("give a number of items, or 'all'.")
    return int(value)


@click.command()
@click.argument("urls", nargs=-1, metavar="[URL]...")
@list_options
@click.option(
    "-i",
    "--interval",
    type=parse_interval,
    metavar="TIME",
    help="Time between polls: 90, 15m, 2h. Default: 5m; saved sources adapt.",
)
@channel_options
@filter_options
@query_option
@setting_option(
    "--max-pages", setting="watch_max_pages", type=click.IntRange(1), help="Pages to read per poll."
)
@click.option("--once", is_flag=True, help="Poll each source once, deliver, and end.")
@click.option("--max-iterations", type=click.IntRange(0), default=0, help="End after N polls of each source.")
@click.option("--due", is_flag=True, help="As --once, but only the saved sources whose time has come.")
@click.option(
    "--backfill", callback=_backfill, metavar="N|all", help="Also send the items of the first poll."
)
@setting_option("--deliver-updates", setting="deliver_updates", is_flag=True, help="Also send edited items.")
@setting_option(
    "--full-text", setting="full_text", is_flag=True, help="Send and archive each new item's article."
)
@net_options
@pass_settings
def command(settings: Settings, **given: Any) -> None:
    """Poll sources and deliver each new item once. With no address, the saved sources are polled.

    A bounded run exits with 1 if a source failed or a delivery is left.
    """
    import asyncio

    from feedwright.model.source import SourceOptions
    from feedwright.query.filters import ItemFilter
    from feedwright.run.local import Watch, run_watch

    urls = listed_addresses(given["urls"], given["urls_file"], given["from_opml"], given["opml_pages"])
    include, exclude, query = given["include"], given["exclude"], given["query"]
    is_filtered = include or exclude or query
    if urls and given["due"]:
        raise click.UsageError("--due is for saved sources, so it takes no address.")
    if is_filtered and not urls:
        raise click.UsageError(
            "--include, --exclude and --query need an address. Saved sources have `sources edit`."
        )
    ItemFilter.parse(include, exclude, query=query)
    watch = Watch(
        urls=urls,
        filters=SourceOptions(include=include, exclude=exclude, query=query) if is_filtered else None,
        # The web app's default channels are for saved sources.
        channels=default_channels(given, settings) or (["stdout"] if urls else []),
        otherwise=["stdout"],
        flags=channel_flags(given),
        interval=given["interval"],
        backfill=given["backfill"],
        rounds=1 if given["once"] or given["due"] else given["max_iterations"],
        only_due=given["due"],
    )
    try:
        succeeded = asyncio.run(run_watch(watch, settings))
    except WriteError:
        write_output(b"")  # Ends as every command does if the pipe is closed.
        raise
    if not succeeded:
        raise click.exceptions.Exit(EXIT_FAILURE)

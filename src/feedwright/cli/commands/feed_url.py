"""feedwright feed-url"""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.options import format_option, pass_settings
from feedwright.cli.output import write_output
from feedwright.cli.query_option import query_option
from feedwright.cli.source_options import filter_options
from feedwright.formats import FORMATS

if TYPE_CHECKING:
    from feedwright.settings import Settings


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@format_option(*FORMATS, default="atom")
@click.option("-n", "--limit", type=click.IntRange(1), help="The most items.")
@click.option("--since", metavar="DATE", help="Only items from then on: 2026-03-01, or 3d.")
@query_option
@filter_options
@click.option("--full-text", is_flag=True, help="Put each story's text in the feed.")
@click.option("--example", metavar="TEXT", help="A headline or link from the list that you want.")
@pass_settings
def command(settings: Settings, fmt: str, **given: Any) -> None:
    """Print the address at which `serve` offers these pages as one feed, signed if a key or token is set."""
    from feedwright.web.served.links import Links
    from feedwright.web.served.query import FeedQuery

    query = FeedQuery(format=fmt, **given)
    query.check(settings, datetime.now(UTC))
    write_output(Links(settings).feed(query))

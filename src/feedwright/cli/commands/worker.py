"""feedwright worker"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.channel_options import channel_flags, channel_options, default_channels
from feedwright.cli.options import net_options, pass_settings
from feedwright.cli.source_options import parse_interval

if TYPE_CHECKING:
    from feedwright.settings import Settings


@click.command()
@click.option(
    "-i",
    "--interval",
    type=parse_interval,
    metavar="TIME",
    help="Time between polls of a source that has none of its own. Default: it adapts.",
)
@channel_options
@click.option(
    "--processes",
    type=click.IntRange(1),
    metavar="N",
    help="Processes that read pages. Default: one per core.",
)
@net_options
@pass_settings
def command(settings: Settings, interval: float | None, processes: int | None, **given: Any) -> None:
    """Poll the saved sources and deliver, together with other workers on one PostgreSQL.

    Start any number, on any machines, with the same settings. SIGTERM stops one cleanly.
    """
    import asyncio

    from feedwright.run.cluster import run_worker

    channels, flags = default_channels(given, settings), channel_flags(given)
    # psycopg refuses the loop that is the default on Windows. Elsewhere this one is the default.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(run_worker(settings, channels, flags, interval, processes))

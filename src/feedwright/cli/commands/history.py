"""feedwright history"""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli.options import format_option, output_option, pass_settings
from feedwright.cli.output import write_pieces

if TYPE_CHECKING:
    from feedwright.settings import Settings


@click.command()
@click.argument("reference", required=False, metavar="[SOURCE]")
@format_option("jsonl", "csv", default="jsonl")
@click.option(
    "--since", metavar="DATE", help="Only versions first seen from then on: 2026-03-01, yesterday, 3d."
)
@output_option
@pass_settings
def command(
    settings: Settings, reference: str | None, fmt: str, since: str | None, output: Path | None
) -> None:
    """Export each version of the watched items, with when it was first and last seen.

    SOURCE is an address, a name or an id. Without one, all sources are exported.
    """
    from feedwright.query.periods import parse_period
    from feedwright.store import Store
    from feedwright.watch.history import export_history
    from feedwright.watch.sources import find_source

    start, _ = parse_period(since, None, settings.read_options(datetime.now(UTC)))
    with Store(settings) as store, store.reading() as connection:
        source_id = find_source(connection, reference).id if reference else None
        write_pieces(export_history(connection, fmt, source_id, start), output)

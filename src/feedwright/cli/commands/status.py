"""feedwright status"""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import click

from feedwright.cli.options import format_option, pass_settings
from feedwright.cli.output import EXIT_FAILURE, write_output
from feedwright.cli.source_options import parse_interval

if TYPE_CHECKING:
    from feedwright.run.status import Status
    from feedwright.settings import Settings


@click.command()
@format_option("text", "json", default="text")
@click.option(
    "--max-lag", type=parse_interval, metavar="TIME", help="Exit with 1 if polling or delivery lags more."
)
@pass_settings
def command(settings: Settings, fmt: str, max_lag: float | None) -> None:
    """Show whether polling and delivery keep up, and how many sources fail."""
    from dataclasses import asdict

    from feedwright.formats.json import to_json
    from feedwright.run.status import read_status
    from feedwright.store import Store

    now = datetime.now(UTC)
    with Store(settings) as store, store.reading() as connection:
        status = read_status(connection, now)
    write_output(to_json(asdict(status), indent=2) if fmt == "json" else _text(status, store.location, now))
    if max_lag is not None and max(status.polling_lag, status.delivery_lag) > max_lag:
        raise click.exceptions.Exit(EXIT_FAILURE)


def _text(status: Status, location: str, now: datetime) -> str:
    from feedwright.cli.output import relative_time, text_table

    def queue(depth: int, lag: float) -> str:
        oldest = relative_time(now - timedelta(seconds=lag), now)
        return f"{depth} due, the oldest {oldest}" if depth else "nothing due"

    def counts(first: str, others: dict[str, int]) -> str:
        return ", ".join([first, *(f"{count} {name}" for name, count in others.items() if count)])

    troubles = {str(trouble): count for trouble, count in status.troubles.items()}
    unsent = {"waiting for a digest": status.held_messages, "parked": status.parked_messages}
    rows = [
        *([("Workers", str(status.workers))] if status.workers is not None else []),
        ("Sources", counts(f"{status.sources} saved", {"paused": status.paused_sources} | troubles)),
        ("Polling", queue(status.due_sources, status.polling_lag)),
        ("Delivery", counts(queue(status.due_messages, status.delivery_lag), unsent)),
        *((f"To {one.channel}", queue(one.due_messages, one.delivery_lag)) for one in status.channels),
    ]
    return "\n".join(text_table(("Database", location), rows))

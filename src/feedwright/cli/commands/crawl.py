"""feedwright crawl"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from feedwright.cli.options import format_option, net_options, pass_settings, setting_option
from feedwright.cli.output import EXIT_FAILURE, write_output
from feedwright.model.errors import InputError

if TYPE_CHECKING:
    from feedwright.archive.crawl import CrawlCounts
    from feedwright.settings import Settings


@click.command()
@click.argument("limit", type=click.IntRange(1), default=10, metavar="[N]")
@click.option(
    "--source", "references", multiple=True, help="Only this source, by id, name or address; repeatable."
)
@setting_option("--delay", setting="crawl_delay", metavar="TIME", help="Between requests to a host (1s).")
@click.option("--retry-failed", is_flag=True, help="Also try the stories that were given up on.")
@format_option("text", "json", default="text")
@net_options
@pass_settings
def command(
    settings: Settings, limit: int, references: tuple[str, ...], retry_failed: bool, fmt: str
) -> None:
    """Archive the full text of up to N (10) unread stories of each active source.

    Exits with 1 if a source or MongoDB failed. Stories that fail are counted, and tried again next time.
    """
    import asyncio
    from dataclasses import asdict

    from feedwright.archive.crawl import Crawl, run_crawl
    from feedwright.formats.json import to_json

    crawl = Crawl(limit=limit, references=references, typed=True, retry_failed=retry_failed)
    with _progress_bar() as show:
        counts = asyncio.run(run_crawl(crawl, settings, show))
    if not (counts.sources or counts.mongodb_written or counts.mongodb_error):
        raise InputError("There is no active source to crawl.", "Save one with: feedwright sources add URL")
    write_output(to_json(asdict(counts)) if fmt == "json" else _summary(counts))
    if counts.sources_failed or counts.mongodb_waiting or counts.mongodb_error:
        raise click.exceptions.Exit(EXIT_FAILURE)


@contextmanager
def _progress_bar() -> Iterator[Callable[[CrawlCounts], None]]:
    """On standard error, and only if that is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = "Stories", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}"
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def show(counts: CrawlCounts) -> None:
            state = f"{counts.sources_done} of {counts.sources} sources done, {counts.failed} stories failed"
            bar.update(task, total=counts.planned or None, completed=counts.archived + counts.failed)
            bar.update(task, description=state)

        yield show


def _summary(counts: CrawlCounts) -> str:
    lines = [
        f"Sources: {counts.sources - counts.sources_failed} read, {counts.sources_failed} failed",
        f"Stories: {counts.archived} archived ({counts.words:,} words), {counts.failed} failed"
        + (" (-v says why)" if counts.failed else ""),
    ]
    if counts.mongodb_written or counts.mongodb_waiting or counts.skipped:
        written, waiting = counts.mongodb_written, counts.mongodb_waiting
        lines.append(f"MongoDB: {written} written, {waiting} waiting, {counts.skipped} already there")
    return "\n".join(lines)

"""feedwright crawl"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from feedwright.cli.options import flagged_settings, format_option, net_options, pass_settings, setting_option
from feedwright.cli.output import EXIT_FAILURE, write_output
from feedwright.model.errors import InputError

if TYPE_CHECKING:
    from feedwright.archive.crawl import CrawlCounts
    from feedwright.model.source import SourceEntry
    from feedwright.settings import Settings


@click.command()
@click.argument("count", type=click.IntRange(1), required=False, metavar="[N]")
@click.option(
    "--source", "references", multiple=True, help="Only this source, by id, name or address; repeatable."
)
@click.option("--site", metavar="URL", help="Archive all the stories of this site.")
@click.option("--spider", type=click.Path(), help="Crawl as this JSON file's rules say.")
@click.option("--urls-file", type=click.Path(allow_dash=True), help="Archive the stories at these addresses.")
@click.option("--since", metavar="DATE", help="Only stories from this day on: 2025, 2025-03-01, 30d.")
@click.option("--until", metavar="DATE", help="Only stories up to and including this day.")
@click.option(
    "--allow", multiple=True, metavar="REGEX", help="Only stories whose address matches; repeatable."
)
@click.option("--deny", multiple=True, metavar="REGEX", help="Fetch no address that matches; repeatable.")
@click.option("--domain", "domains", multiple=True, help="A further domain of the site; repeatable.")
@click.option(
    "-n", "--limit", type=click.IntRange(1), metavar="N", help="Stop after N stories. The same as N."
)
@click.option("--max-pages", type=click.IntRange(1), metavar="N", help="Stop after N pages (250,000).")
@click.option("--list", "list_only", is_flag=True, help="Print the stories' addresses, and archive nothing.")
@setting_option("--delay", setting="crawl_delay", metavar="TIME", help="Between requests to a host (1s).")
@click.option("--retry-failed", is_flag=True, help="Also try the stories that were given up on.")
@format_option("text", "json", default="text")
@net_options
@pass_settings
def command(
    settings: Settings,
    count: int | None,
    limit: int | None,
    references: tuple[str, ...],
    retry_failed: bool,
    fmt: str,
    **site_flags: Any,
) -> None:
    """Archive the full text of up to N (10) unread stories of each active source, or all those of a --site.

    Exits with 1 if a source, a site or MongoDB failed. Stories that fail are counted, and tried again next time.
    """
    ways = sum(site_flags[name] is not None for name in ("site", "spider", "urls_file"))
    if ways + bool(references) > 1:
        raise click.UsageError("Give only one of --source, --site, --spider and --urls-file.")
    if ways:
        from feedwright.cli import site_crawl
        from feedwright.settings import under_spider

        if site_flags["spider"]:
            settings = under_spider(settings, site_flags["spider"], but=flagged_settings())
        crawl = site_crawl.crawl_of(settings, site_flags, limit or count, retry_failed=retry_failed)
        site_crawl.run(crawl, settings, fmt)
    elif any(site_flags.values()):
        raise click.UsageError("These flags are for a site's crawl. Add --site, --spider or --urls-file.")
    else:
        _crawl_sources(settings, limit or count or 10, references, retry_failed, fmt)


def _crawl_sources(
    settings: Settings, limit: int, references: tuple[str, ...], retry_failed: bool, fmt: str
) -> None:
    import asyncio
    from dataclasses import asdict

    from feedwright.archive.crawl import Crawl, run_crawl
    from feedwright.formats.json import to_json

    listed = _config_sources(settings)
    crawl = Crawl(limit=limit, references=references, listed=listed, typed=True, retry_failed=retry_failed)
    with _progress_bar() as show:
        counts = asyncio.run(run_crawl(crawl, settings, show))
    if not (counts.sources or counts.mongodb_written or counts.mongodb_error):
        raise InputError("There is no active source to crawl.", "Save one with: feedwright sources add URL")
    write_output(to_json(asdict(counts)) if fmt == "json" else _summary(counts))
    if counts.sources_failed or counts.mongodb_waiting or counts.mongodb_error:
        raise click.exceptions.Exit(EXIT_FAILURE)


def _config_sources(settings: Settings) -> list[SourceEntry]:
    """The sources in the file that -c names, if it has any."""
    from feedwright.cli.logs import log
    from feedwright.model.userfiles import read_yaml
    from feedwright.settings.folders import expand_path
    from feedwright.watch.lists import read_source_list
    from feedwright.watch.sources import checked

    if not (name := click.get_current_context().params["config"]):
        return []
    path = expand_path(name)
    if "sources" not in (str(key).lower() for key in read_yaml(path).data or ()):
        return []
    listed = read_source_list(path, on_bad=lambda _, error: log.warning("Skipped: %s", error))
    return [checked(entry, settings) for entry in listed]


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

"""feedwright scan"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from feedwright.cli.logs import log, report_error
from feedwright.cli.options import format_option, net_options, output_option, pass_settings
from feedwright.cli.output import EXIT_EMPTY, EXIT_FAILURE, write_output
from feedwright.formats.scan import SCAN_FORMATS, render_scan

if TYPE_CHECKING:
    from feedwright.discover import Scan, ScanOptions
    from feedwright.model.scan import ScanResult
    from feedwright.settings import Settings


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@format_option(*SCAN_FORMATS, default="json")
@output_option
@click.option("--sitemap", is_flag=True, help="Also look through the site's sitemaps.")
@click.option("--no-verify", is_flag=True, help="List what looks like a feed without fetching it.")
@click.option("--max-workers", type=click.IntRange(1), default=8, metavar="N", help="Requests at once (8).")
@click.option(
    "--max-depth", type=click.IntRange(0), default=10, metavar="N", help="The longest chain of pages (10)."
)
@click.option(
    "--total-timeout",
    type=click.FloatRange(0),
    default=60,
    metavar="SECONDS",
    help="Stop at a site after this long, with what was found (60).",
)
@click.option("--fail-on-empty", is_flag=True, help="With no feeds, exit with 3.")
@net_options
@pass_settings
def command(
    settings: Settings,
    urls: tuple[str, ...],
    fmt: str,
    output: Path | None,
    sitemap: bool,
    no_verify: bool,
    max_workers: int,
    max_depth: int,
    total_timeout: float,
    fail_on_empty: bool,
) -> None:
    """Find the feeds that a site already has, the best first."""
    from feedwright.discover import ScanOptions, When, scan_result

    options = ScanOptions(
        verify=not no_verify,
        sitemaps=When.ALWAYS if sitemap else When.NEVER,
        concurrency=max_workers,
        max_depth=max_depth,
        total_timeout=total_timeout,
    )
    scans = _scan(urls, settings, options)
    results = [scan_result(scan) for scan in scans]
    for scan, result in zip(scans, results, strict=True):
        if scan.error:
            report_error(scan.error)
        else:
            _remark_on(result, bool(scan.forbidden))
    if not all(scan.error for scan in scans):
        write_output(render_scan(results if len(urls) > 1 else results[0], fmt), output)
    if any(scan.error for scan in scans):
        raise click.exceptions.Exit(EXIT_FAILURE)
    if fail_on_empty and not any(result["items"] for result in results):
        raise click.exceptions.Exit(EXIT_EMPTY)


def _scan(urls: tuple[str, ...], settings: Settings, options: ScanOptions) -> list[Scan]:
    import asyncio

    from feedwright.discover import scan_each
    from feedwright.fetch.fetcher import Fetcher
    from feedwright.pipeline.definition import FeedDefinition

    requests = [FeedDefinition(url, settings, typed=True) for url in dict.fromkeys(urls)]

    async def scan() -> list[Scan]:
        async with Fetcher() as fetcher:
            return await scan_each(fetcher, requests, options, sites_at_once=options.concurrency)

    return asyncio.run(scan())


def _remark_on(result: ScanResult, is_forbidden: bool) -> None:
    for warning in result.get("warnings", []):
        log.warning("%s", warning)
    if is_forbidden and not result["items"]:
        hint = "If you may read it, use --ignore-robots."
        log.warning("No feed of %s is open to robots.", result["url"], extra={"hint": hint})
    elif not result["items"]:
        hints = [
            f'To make one of the {best["num_entries"]} stories in "{best["title"]}", run: {best["command"]}'
            for best in result.get("suggestions", [])[:1]
        ]
        hint = hints[0] if hints else "Try --sitemap, or run `feedwright extract` on the site's news page."
        log.warning("No feed was found on %s", result["url"], extra={"hint": hint})

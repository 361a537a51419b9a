"""`feedwright crawl` for a whole site, a spider or a list of stories."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Coroutine
from concurrent.futures import Executor
from contextlib import aclosing
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

import click
from rich.console import Console

from feedwright.archive.site.crawler import SiteCounts
from feedwright.archive.site.order import MOST_PAGES, Patterns, SiteCrawl, domain_of
from feedwright.archive.site.runs import archive_sites, by_site, stories_of
from feedwright.archive.site.spider import read_spider
from feedwright.cli.logs import log
from feedwright.cli.output import EXIT_FAILURE, write_output
from feedwright.fetch.fetcher import Fetcher
from feedwright.formats.json import to_json
from feedwright.model.addresses import normalize_address
from feedwright.pipeline.processes import reader_pool
from feedwright.query.periods import parse_period
from feedwright.settings import Settings
from feedwright.watch.lists import read_source_list

_SECONDS_BETWEEN_LINES = 10


def crawl_of(
    settings: Settings, flags: dict[str, Any], limit: int | None, *, retry_failed: bool
) -> SiteCrawl:
    if flags["spider"]:
        crawl = read_spider(flags["spider"])
    elif flags["urls_file"]:
        listed = read_source_list(
            flags["urls_file"], on_bad=lambda _, error: log.warning("Skipped: %s", error)
        )
        crawl = SiteCrawl(start_urls=tuple(entry.url for entry in listed), only_named=True)
    else:
        crawl = SiteCrawl(start_urls=(normalize_address(flags["site"]),))
    since, until = parse_period(flags["since"], flags["until"], settings.read_options(datetime.now(UTC)))
    return replace(
        crawl,
        domains=(
            *crawl.domains,
            *(domain_of(one) for listed in flags["domains"] for one in listed.split(",")),
        ),
        patterns=Patterns(flags["allow"], flags["deny"]),
        since=since,
        until=until,
        limit=limit,
        max_pages=flags["max_pages"] or MOST_PAGES,
        retry_failed=retry_failed,
        list_only=flags["list_only"],
        typed=True,
    )


def run(crawl: SiteCrawl, settings: Settings, fmt: str) -> None:
    counts = SiteCounts()
    with reader_pool(settings) as pool:
        if crawl.list_only:
            asyncio.run(_print_addresses(crawl, settings, counts, pool, fmt))
        else:
            asyncio.run(_with_progress(archive_sites(by_site(crawl), settings, counts, pool), counts))
    for line in counts.bounds:
        log.warning("%s", line)
    if not crawl.list_only:
        write_output(to_json(asdict(counts)) if fmt == "json" else _summary(counts))
    if counts.error:
        log.error("%s", counts.error)
    if counts.error or (crawl.only_named and counts.failed):
        raise click.exceptions.Exit(EXIT_FAILURE)


async def _print_addresses(
    crawl: SiteCrawl, settings: Settings, counts: SiteCounts, pool: Executor, fmt: str
) -> None:
    async with Fetcher() as fetcher, aclosing(stories_of(crawl, settings, fetcher, counts, pool)) as stories:
        async for story in stories:
            link = story.record.link if story.record else story.target.url
            write_output(
                to_json({"link": link, "published_at": story.target.published}) if fmt == "json" else link
            )


async def _with_progress(work: Coroutine[Any, Any, None], counts: SiteCounts) -> None:
    """On standard error: one moving line on a terminal, and otherwise a line now and then."""
    console, task = Console(stderr=True), asyncio.create_task(work)
    last_line = time.monotonic()
    try:
        with console.status("") as status:
            while not (await asyncio.wait([task], timeout=0.25))[0]:
                line = f"{counts.archived:,} stories archived, {counts.fetched:,} pages, {counts.waiting:,} waiting"
                status.update(line)
                if not console.is_terminal and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
                    last_line = time.monotonic()
                    _progress.info("%s", line)
    finally:
        task.cancel()
        await asyncio.wait([task])
    task.result()


def _summary(counts: SiteCounts) -> str:
    without = f", {counts.without_text:,} of them without text" if counts.without_text else ""
    pages = f"Pages: {counts.fetched:,} fetched, {counts.failed:,} failed" + " (-v says why)" * bool(
        counts.failed
    )
    return (
        f"Stories: {counts.archived:,} archived ({counts.words:,} words){without}\n"
        f"{pages}, {counts.ruled_out:,} ruled out, {counts.waiting:,} left for the next run"
    )


# Its lines show without -v.
_progress = logging.getLogger("feedwright.progress")
_progress.setLevel(logging.INFO)

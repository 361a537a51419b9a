"""Site crawls from start to end: into the archive, or on a store that is thrown away."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from feedwright.archive.site.crawler import SiteCounts, SiteCrawler
from feedwright.archive.site.frontier import Visited
from feedwright.archive.site.order import SiteCrawl
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import origin_of
from feedwright.model.source import Source
from feedwright.pipeline.full_text import all_of
from feedwright.settings import Settings
from feedwright.store import Store
from feedwright.store.hosts import pacer_for


def crawl_of_source(source: Source) -> SiteCrawl:
    """The back catalogue of a source. A feed's stories are on the site that it names."""
    named = source.state.feed and source.state.feed["link"]
    site = named if named and named.startswith(("http://", "https://")) else source.url
    return SiteCrawl(start_urls=tuple(dict.fromkeys((site, source.url))), source_id=source.id)


def by_site(crawl: SiteCrawl) -> list[SiteCrawl]:
    """Named stories may be of many sites, and each site is a source of its own."""
    if not crawl.only_named:
        return [crawl]
    sites: dict[str, list[str]] = {}
    for url in crawl.start_urls:
        sites.setdefault(origin_of(url), []).append(url)
    return [replace(crawl, start_urls=tuple(urls)) for urls in sites.values()]


async def archive_sites(
    crawls: Sequence[SiteCrawl], settings: Settings, counts: SiteCounts, executor: Executor | None
) -> None:
    # The crawls share the counts, so a limit is met exactly only if they take turns.
    slots = asyncio.Semaphore(1 if crawls[0].limit else settings.crawl_concurrency)
    with Store(settings) as store, pacer_for(store) as pacer:
        async with Fetcher(pacer) as fetcher:

            async def run(crawl: SiteCrawl) -> None:
                async with slots:
                    await SiteCrawler(store, fetcher, settings, crawl, executor=executor, counts=counts).run()

            await all_of(map(run, crawls))


async def stories_of(
    crawl: SiteCrawl,
    settings: Settings,
    fetcher: Fetcher,
    counts: SiteCounts,
    executor: Executor | None = None,
) -> AsyncGenerator[Visited]:
    """Each story as it arrives. The crawl waits for its reader, ends with it, and leaves nothing behind."""
    arrived: asyncio.Queue[Visited] = asyncio.Queue(1)
    with TemporaryDirectory(prefix="feedwright-") as folder:
        own = settings.replace(database_url=str(Path(folder, "crawl.db")))
        with await asyncio.to_thread(Store, own) as store:
            passing = replace(crawl, archives=False)
            crawler = SiteCrawler(
                store, fetcher, own, passing, executor=executor, on_story=arrived.put, counts=counts
            )
            running = asyncio.create_task(crawler.run())
            coming = None
            try:
                while not (running.done() and arrived.empty()):
                    coming = asyncio.create_task(arrived.get())
                    await asyncio.wait([running, coming], return_when=asyncio.FIRST_COMPLETED)
                    if coming.done() or not arrived.empty():
                        yield await coming
                running.result()
            finally:
                tasks = [running, *filter(None, [coming])]
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

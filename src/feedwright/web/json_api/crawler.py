"""Fill the archive in the background."""

from dataclasses import replace
from datetime import UTC, datetime

from fastapi import APIRouter
from pydantic import Field

from feedwright.archive.crawl import Crawl, Crawler
from feedwright.archive.site.crawler import SiteCrawler
from feedwright.archive.site.runs import crawl_of_source
from feedwright.model.source import Source
from feedwright.query.periods import parse_period
from feedwright.watch.sources import find_saved
from feedwright.web.context import Context, ServerContext
from feedwright.web.crawls import Progress, SiteProgress
from feedwright.web.json_api.shapes import CrawlOrder, Given, Text

router = APIRouter(prefix="/crawler", tags=["archive"])


class SiteOrder(Given):
    since: Text | None = Field(None, description="Such as 2025, 2025-03-01 or 30d.")
    until: Text | None = None
    limit: int | None = Field(None, ge=1, description="The most stories in this run.")
    retry_failed: bool = False


@router.post("/start", status_code=202)
async def crawl_all(context: ServerContext, order: CrawlOrder | None = None) -> Progress:
    """Start to archive the newest stories of every active source. 409 while a crawl is running."""
    return _start(context, order)


@router.post("/feed/{source_id}", status_code=202)
async def crawl_source(context: ServerContext, source_id: str, order: CrawlOrder | None = None) -> Progress:
    """The same, for one saved source."""
    source = await context.store.read(find_saved, source_id)
    return _start(context, order, source.slug)


@router.get("/status")
async def crawl_status(context: ServerContext) -> Progress:
    """The latest crawl of this server process."""
    return context.crawls.progress


@router.post("/site/{source_id}", status_code=202)
async def crawl_site(context: ServerContext, source_id: str, order: SiteOrder | None = None) -> SiteProgress:
    """Start to archive the back catalogue of a saved source's site. 409 while that is running."""
    return start_site_crawl(
        context, await context.store.read(find_saved, source_id), order or SiteOrder.model_validate({})
    )


@router.get("/site/{source_id}")
async def site_status(context: ServerContext, source_id: str) -> SiteProgress:
    """The source's latest site crawl in this server process."""
    return context.crawls.site_progress((await context.store.read(find_saved, source_id)).id)


@router.delete("/site/{source_id}")
async def stop_site(context: ServerContext, source_id: str) -> SiteProgress:
    """Stop it. The next one goes on from there."""
    source = await context.store.read(find_saved, source_id)
    await context.crawls.stop_site(source.id)
    return context.crawls.site_progress(source.id)


def start_site_crawl(context: Context, source: Source, order: SiteOrder) -> SiteProgress:
    """The owner's trust in a private source does not pass to the rest of its host."""
    settings = context.settings
    since, until = parse_period(
        order.since or None, order.until or None, settings.read_options(datetime.now(UTC))
    )
    crawl = replace(
        crawl_of_source(source), since=since, until=until, limit=order.limit, retry_failed=order.retry_failed
    )
    crawler = SiteCrawler(context.store, context.fetcher, settings, crawl, executor=context.executor)
    return context.crawls.start_site(source.id, crawler)


def _start(context: Context, order: CrawlOrder | None, *references: str) -> Progress:
    order = order or CrawlOrder()
    crawl = Crawl(limit=order.max_articles_per_feed, references=references, retry_failed=order.retry_failed)
    context.crawls.start(
        Crawler(context.store, context.fetcher, context.settings, crawl, executor=context.executor)
    )
    return context.crawls.progress

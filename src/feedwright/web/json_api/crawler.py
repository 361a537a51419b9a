"""Fill the archive in the background."""

from fastapi import APIRouter

from feedwright.archive.crawl import Crawl, Crawler
from feedwright.watch.sources import find_saved
from feedwright.web.context import Context, ServerContext
from feedwright.web.crawls import Progress
from feedwright.web.json_api.shapes import CrawlOrder

router = APIRouter(prefix="/crawler", tags=["archive"])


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


def _start(context: Context, order: CrawlOrder | None, *references: str) -> Progress:
    order = order or CrawlOrder()
    crawl = Crawl(limit=order.max_articles_per_feed, references=references, retry_failed=order.retry_failed)
    context.crawls.start(
        Crawler(context.store, context.fetcher, context.settings, crawl, executor=context.executor)
    )
    return context.crawls.progress

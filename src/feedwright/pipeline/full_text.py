"""The one path from a feed's item to its article."""

from __future__ import annotations

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeVar

from feedwright.article.boilerplate import STORIES_TO_REMEMBER
from feedwright.article.continuation import continues
from feedwright.article.extraction import (
    ArticleReading,
    KnownFacts,
    NoArticleError,
    cut_short,
    joined,
    without_boilerplate,
    without_repeats,
)
from feedwright.article.extractors import build_chain
from feedwright.article.pdf import is_pdf
from feedwright.article.responses import Part, read_part
from feedwright.article.worth import is_worse, with_own_media
from feedwright.fetch.options import FetchOptions, origin_of
from feedwright.model.addresses import host_of, without_credentials
from feedwright.model.article import Article
from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed, Item
from feedwright.model.fetch_errors import FetchError, RedirectError
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.pages import Loaded, PageLoader
from feedwright.pipeline.processes import reader_pool
from feedwright.pipeline.selection import AddText
from feedwright.settings import Settings

log = logging.getLogger(__name__)


T = TypeVar("T")
Outcome = ArticleReading | FeedwrightError
SiteStories = Mapping[str, Sequence[list[str]]]
"""By the host of their links, the fingerprints of stories that were read before, newest first."""

# In words. A longer text is a story, wherever else it is shown.
_LONGEST_NOTICE = 150
_MOST_WRAPPERS = 5
_MOST_PAGES = 30
_NOTHING_KNOWN = KnownFacts()


async def fetch_article(
    pages: PageLoader,
    url: str,
    options: FetchOptions,
    settings: Settings,
    *,
    executor: Executor | None = None,
    known: KnownFacts = _NOTHING_KNOWN,
    first: Response | None = None,
    refresh: bool = False,
) -> ArticleReading:
    """The whole article at `url`: behind redirect pages, over several pages, or in a PDF.

    `first` is the answer from `url`, where the caller has it already. Pages are read in `executor`.
    Raises a FeedwrightError, which is a NoArticleError where the page came and has no story.
    """
    options = replace(options, home_origin=options.home_origin or origin_of(url))
    story = _Story(pages, options, settings, executor, refresh)
    return await story.whole(await story.opening(url, known, first))


@dataclass(slots=True)
class _Story:
    """The requests for one article."""

    pages: PageLoader
    options: FetchOptions
    settings: Settings
    executor: Executor | None
    refresh: bool
    visited: set[str] = field(default_factory=set)

    async def opening(self, url: str, known: KnownFacts, first: Response | None) -> Part:
        """The first page, behind any that only lead to it."""
        part = await self._read(url, known, held=first)
        for _ in range(_MOST_WRAPPERS):
            if not part.wrapped or _page_of(part.wrapped) in self.visited:
                break
            if self.options.may_redirect_to and not self.options.may_redirect_to(part.wrapped):
                raise RedirectError(redact(f"{url} leads to {part.wrapped}, which is outside the crawl."))
            part = await self._read(part.wrapped, known)
        if part.wrapped:
            raise RedirectError(redact(f"{url} leads from one redirect page to another, and to no story."))
        return part

    async def whole(self, part: Part) -> ArticleReading:
        """The first page's text and that of the pages after it. Where one fails, a link to it stands in."""
        if isinstance(part.outcome, FeedwrightError):
            raise part.outcome
        parts, missing, interruption = [part.outcome], None, None
        while (link := part.next_page) and _page_of(link.url) not in self.visited:
            if len(parts) == _MOST_PAGES:
                missing = link.url, f"It has more than {_MOST_PAGES} pages."
                break
            try:
                # No hint: a later page must show its own headline to prove that it belongs.
                part = await self._read(link.url, _NOTHING_KNOWN, len(parts) + 1)
            except FeedwrightError as error:
                part = Part(error)
            if isinstance(part.outcome, FeedwrightError):
                missing = (link.url, part.outcome.message) if link.is_certain or parts[1:] else None
                if isinstance(part.outcome, FetchError) and (missing or part.outcome.passing):
                    interruption = part.outcome
                break
            more = await asyncio.to_thread(without_repeats, part.outcome, parts)
            if not more or not continues(parts[0].article, more.article, link):
                break
            parts.append(more)
        whole = (await asyncio.to_thread(joined, parts))._replace(interruption=interruption)
        return cut_short(whole, *missing) if missing else whole

    async def _read(self, url: str, known: KnownFacts, number: int = 1, held: Response | None = None) -> Part:
        if held:
            loaded = Loaded(held, "off")
        else:
            ttl = self.settings.full_text_ttl
            loaded = await self.pages.load(url, self.options, ttl=ttl, refresh=self.refresh)
        response = loaded.response
        self.visited.update(map(_page_of, (url, response.url)))
        if origin_of(response.url) != self.options.home_origin:
            # Another origin must not choose where on the source's own its credentials are used.
            self.options = replace(self.options, headers={})
        with ExitStack() as stack:
            executor = self.executor
            if executor is None and is_pdf(response.body):
                # A small PDF can unpack to gigabytes, and only a process can be held to a limit.
                executor = stack.enter_context(reader_pool(self.settings, 1))
            loop = asyncio.get_running_loop()
            part = await loop.run_in_executor(executor, read_part, response, self.settings, known, number)
        # A gallery will have no story next time either. A wall may be gone by then.
        if part.wrapped or isinstance(part.outcome, ArticleReading | NoArticleError):
            await self.pages.keep(url, loaded)
        return part


class FullText:
    """`executor` runs extraction; None is the loop's threads."""

    def __init__(self, pages: PageLoader, executor: Executor | None = None) -> None:
        self._pages, self._executor = pages, executor

    @contextmanager
    def for_feeds(self, feeds: Sequence[tuple[FeedDefinition, Feed]]) -> Iterator[AddText]:
        """A way to give these feeds' items their text, some at a time. Only a wrong extractor setting raises."""
        # A story is fetched with the headers and the trust of the address that listed it.
        owners = {item["link"]: own for own, feed in reversed(feeds) for item in feed["items"]}
        site_stories: dict[str, list[list[str]]] = {}
        outcomes: dict[str, Outcome] = {}

        async def read(definition: FeedDefinition, feed: Feed, items: Sequence[Item]) -> None:
            own = [item for item in items if owners[item["link"]] is definition]
            for item, outcome in zip(
                own, await self.read_each(own, definition, feed["items"], site_stories), strict=True
            ):
                outcomes[item["unique_id"]] = outcome
                if isinstance(outcome, ArticleReading):
                    site_stories.setdefault(host_of(item["link"]), []).insert(0, outcome.fingerprints)

        async def add_text(items: Sequence[Item]) -> list[Item]:
            await all_of(read(definition, feed, items) for definition, feed in feeds)
            pairs = ((item, outcomes[item["unique_id"]]) for item in items)
            return [
                with_article(item, one.article) if isinstance(one, ArticleReading) else item
                for item, one in pairs
            ]

        yield add_text
        if failures := list(filter(None, map(_why_no_text, outcomes.values()))):
            message = "%d of %d items have no full text. The first: %s"
            log.warning(message, len(failures), len(outcomes), failures[0].message)

    async def read_each(
        self,
        items: Sequence[Item],
        definition: FeedDefinition,
        listed: Sequence[Item],
        site_stories: SiteStories,
        on_read: Callable[[Item, Outcome], Awaitable[None]] | None = None,
    ) -> list[Outcome]:
        """An article or a failure for each item, in their order.

        `listed` are the feed's other items, which show whether one shares its page.
        `on_read` hears of each at once. The final outcome differs where later stories reveal boilerplate.
        """
        if not items:
            return []
        await asyncio.to_thread(build_chain, definition.settings)
        options = definition.fetch_options()
        slots = asyncio.Semaphore(definition.settings.full_text_workers)
        links = {item["unique_id"]: item["link"] for item in (*listed, *items)}
        uses = Counter(map(_page_of, [definition.address, *links.values()]))
        read: list[Outcome | None] = [None] * len(items)

        def judged(item: Item, outcome: Outcome) -> Outcome:
            host = host_of(item["link"])
            readings = (one for one, of in zip(read, hosts, strict=True) if of == host)
            stories = [one.fingerprints for one in readings if isinstance(one, ArticleReading)]
            return compared(outcome, [*stories, *site_stories.get(host, ())])

        async def attempt(position: int, item: Item) -> Outcome:
            async with slots:
                read[position] = outcome = _lacks_page(item, uses) or await self._read(
                    item, definition, options
                )
                if failure := _why_no_text(outcome):
                    log.info("No full text for '%s': %s", item["title"], failure.message)
                if on_read:
                    await on_read(item, await asyncio.to_thread(judged, item, outcome))
                return outcome

        hosts = [host_of(item["link"]) for item in items]
        outcomes = await all_of(attempt(*pair) for pair in enumerate(items))
        return await asyncio.to_thread(lambda: list(map(judged, items, outcomes)))

    async def _read(self, item: Item, definition: FeedDefinition, options: FetchOptions) -> Outcome:
        link = item["link"]
        try:
            return await fetch_article(
                self._pages,
                link,
                options,
                definition.settings,
                executor=self._executor,
                known=KnownFacts(title=item["title"], date=item["pubdate"]),
                refresh=definition.refresh,
            )
        except FeedwrightError as error:
            return error
        except Exception as error:  # The boundary that keeps one story from costing the whole feed.
            log.debug("Reading %s raised:", redact(link), exc_info=True)
            return FeedwrightError(redact(f"Reading {link} met a bug in Feedwright: {error!r}."))


async def all_of(jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Their results. If one raises, the others are stopped before its error goes on."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
    return [task.result() for task in tasks]


def _why_no_text(outcome: Outcome) -> FeedwrightError | None:
    return outcome.paywall if isinstance(outcome, ArticleReading) else outcome


def with_article(item: Item, article: Article) -> Item:
    html = None if is_worse(article, item) else article["content_html"]
    return completed(
        item, html, article["published_date"], article["metadata"]["top_image"], article["author"]
    )


def completed(
    item: Item, html: str | None, date: datetime | None, image: str | None, author: str | None
) -> Item:
    """`item` with this text, and with the date, image and author where it has none of its own."""
    filled = item.copy()
    filled["pubdate"], filled["image"] = item["pubdate"] or date, item["image"] or image
    if author := item.get("author") or author:
        filled["author"] = author
    if html:
        filled["content"], filled["content_kind"] = with_own_media(html, item), "html"
    return filled


def _page_of(link: str) -> str:
    return without_credentials(link).partition("#")[0]


def _lacks_page(item: Item, uses: Counter[str]) -> NoArticleError | None:
    """A changelog's entry shares its page with the others, and an episode links to its file."""
    link = item["link"]
    if uses[_page_of(link)] > 1 or any(link == enclosure["url"] for enclosure in item["enclosures"]):
        return NoArticleError(f"'{item['title']}' has no page of its own.")
    return None


def compared(outcome: Outcome, site_stories: list[list[str]]) -> Outcome:
    """`outcome` once it has been held against its site's stories, which include its own."""
    if isinstance(outcome, FeedwrightError):
        return outcome
    article, marks = outcome.article, outcome.fingerprints
    if marks and article["word_count"] <= _LONGEST_NOTICE and site_stories.count(marks) > 1:
        return NoArticleError(f"{article['url']} shows the same notice as other stories, not its own text.")
    return outcome._replace(article=without_boilerplate(article, site_stories[:STORIES_TO_REMEMBER]))

"""The five tools. A method's docstring is the description that a client's model reads."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Annotated

from pydantic import Field

from feedwright.archive import search as searching
from feedwright.archive.selection import Selection
from feedwright.discover import ScanOptions, scan_result, scan_site
from feedwright.extraction.explain.formats import render_report
from feedwright.mcp import results
from feedwright.mcp.results import MOST_FEEDS, MOST_ITEMS
from feedwright.model.secrets import redact
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.full_text import fetch_article
from feedwright.pipeline.steps import Pipeline
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings
from feedwright.store import Store

_LONGEST_REPORT = 20_000
_LONGEST_TEXT = 50_000
_MOST_RESULTS = 50

Url = Annotated[str, Field(description="A public http or https address.")]
Day = Annotated[
    str | None, Field(description="A date such as 2026-03-01 or yesterday, or an age such as 3d.")
]
Offset = Annotated[int, Field(ge=0, description="The next_offset of an earlier answer.")]


class Tools:
    """No request is marked as typed: a model may have taken its address from a page."""

    def __init__(self, settings: Settings, pipeline: Pipeline) -> None:
        self._settings, self._pipeline = settings.replace(full_text=False), pipeline

    @cached_property
    def _store(self) -> Store:
        return Store(self._settings)

    def close(self) -> None:
        if "_store" in vars(self):
            self._store.close()

    async def extract_news(
        self, url: Url, limit: Annotated[int, Field(description=f"Held to 1-{MOST_ITEMS}.")] = 20
    ) -> results.News:
        """List the stories of a news page, blog or feed, newest first. The page needs no feed of its own."""
        wanted = ItemFilter(limit=_held(limit, MOST_ITEMS))
        request = FeedDefinition(url, self._settings, wanted=wanted, order="newest")
        feed = (await self._pipeline.build(request)).feed
        return results.News(
            source=redact(request.address),
            title=feed["title"],
            language=feed["language"],
            strategy=feed["provenance"]["strategy"],
            confidence=feed["provenance"]["confidence"],
            warnings=feed["provenance"]["warnings"],
            items=[
                results.NewsItem(
                    title=item["title"],
                    link=item["link"],
                    published=item["pubdate"],
                    description=item["description"],
                    author=item.get("author"),
                    categories=item.get("categories", []),
                )
                for item in feed["items"]
            ],
        )

    async def find_feeds(self, url: Url) -> results.FoundFeeds:
        """Find the RSS, Atom and JSON feeds that a site already has. Each has been fetched and checked."""
        request = FeedDefinition(url, self._settings)
        options = ScanOptions(executor=self._pipeline.executor)
        found = scan_result(await scan_site(self._pipeline.pages.fetcher, request, options), for_screen=True)
        return results.FoundFeeds(
            source=redact(found["url"]),
            error=found.get("error")
            or (None if found["items"] else " ".join(found.get("warnings", [])))
            or None,
            feeds=[results.FoundFeed.model_validate(item) for item in found["items"][:MOST_FEEDS]],
            news_pages=[suggestion["url"] for suggestion in found.get("suggestions", [])[:MOST_FEEDS]],
        )

    async def explain_page(self, url: Url) -> results.Explanation:
        """Say why extract_news gave what it gave: which lists the page has, which won, and what to try."""
        report = (await self._pipeline.build(FeedDefinition(url, self._settings, explain=True))).report
        assert report is not None
        return results.Explanation(result=results.cut(render_report(report), _LONGEST_REPORT))

    async def read_article(
        self,
        url: Url,
        max_chars: Annotated[int, Field(description=f"Held to 1-{_LONGEST_TEXT}.")] = 20_000,
        offset: Offset = 0,
    ) -> results.Story:
        """Fetch one story and give its plain text, without menus, adverts or comments."""
        request, pages = FeedDefinition(url, self._settings), self._pipeline.pages
        # An agent that asks again wants the page as it is now, not last week's copy.
        settings = replace(self._settings, full_text_ttl=self._settings.content_ttl)
        reading = await fetch_article(
            pages, request.address, request.fetch_options(), settings, executor=self._pipeline.executor
        )
        article = reading.article
        end = offset + _held(max_chars, _LONGEST_TEXT)
        return results.Story(
            url=redact(article["url"]),
            title=article["title"],
            author=article["author"],
            published=article["published_date"],
            language=article["language"],
            word_count=article["word_count"],
            text=article["content"][offset:end],
            next_offset=end if end < len(article["content"]) else None,
        )

    async def search_archive(
        self,
        query: Annotated[str, Field(description='Words and "quoted phrases". Empty gives the newest.')] = "",
        source: Annotated[str | None, Field(description="A source's name, id or address.")] = None,
        since: Day = None,
        until: Day = None,
        limit: Annotated[int, Field(description=f"Held to 1-{_MOST_RESULTS}.")] = 10,
        offset: Offset = 0,
    ) -> results.ArchiveResults:
        """Search the stories that this Feedwright has archived, best first. Nothing is fetched."""
        wanted = Selection(query, sources=[source or ""], since=since, until=until)
        limit = _held(limit, _MOST_RESULTS)
        hits, total = await self._store.read(searching.find, wanted, self._settings, limit, offset)
        return results.ArchiveResults(
            results=list(map(_archived, hits)),
            next_offset=offset + limit if total > offset + limit else None,
        )


def _archived(hit: searching.Hit) -> results.ArchivedStory:
    record = hit.record
    return results.ArchivedStory(
        title=record.title,
        link=record.link,
        source=record.source,
        author=record.author,
        published=record.published_at,
        word_count=record.word_count,
        snippet=hit.snippet.text,
    )


def _held(value: int, most: int) -> int:
    return max(1, min(value, most))

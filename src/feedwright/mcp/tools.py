"""The tools. A method's docstring is the description that a client's model reads."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Annotated

from pydantic import Field

from feedwright.archive import events
from feedwright.archive.selection import Selection
from feedwright.discover import ScanOptions, scan_result, scan_site
from feedwright.extraction.explain.formats import render_report
from feedwright.mcp import results
from feedwright.mcp.results import MOST_FEEDS, MOST_ITEMS
from feedwright.model.article import Record
from feedwright.model.links import clean_link
from feedwright.model.secrets import redact
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.full_text import fetch_article
from feedwright.pipeline.steps import Pipeline
from feedwright.query.filters import ItemFilter
from feedwright.settings import Settings
from feedwright.store import Store, sources, topics
from feedwright.store.address import sqlite_file
from feedwright.store.archive import records
from feedwright.topics.briefing import Section, write_briefing
from feedwright.topics.editing import describe_topic
from feedwright.watch.head import public_head

_LONGEST_REPORT = 20_000
_LONGEST_TEXT = 50_000
_MOST_RESULTS = 50
_MOST_LISTED = 200
_MOST_SECTIONS = 10
_MOST_EVENTS = 20

Url = Annotated[str, Field(description="A public http or https address.")]
Day = Annotated[
    str | None, Field(description="A date such as 2026-03-01 or yesterday, or an age such as 3d.")
]
TopicName = Annotated[str | None, Field(description="A name from list_topics.")]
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
        """Give one story's plain text, without menus, adverts or comments: from the archive, else fetched."""
        request, pages = FeedDefinition(url, self._settings), self._pipeline.pages
        end = offset + _held(max_chars, _LONGEST_TEXT)
        if record := await self._archived(url, request.address):
            return _archived_story(record, offset, end)
        # An agent that asks again wants the page as it is now, not last week's copy.
        settings = replace(self._settings, full_text_ttl=self._settings.content_ttl)
        reading = await fetch_article(
            pages, request.address, request.fetch_options(), settings, executor=self._pipeline.executor
        )
        article = reading.article
        return results.Story(
            url=redact(article["url"]),
            title=article["title"],
            author=article["author"],
            published=article["published_date"],
            language=article["language"],
            word_count=article["word_count"],
            text=article["content"][offset:end],
            paywalled=reading.paywall is not None,
            next_offset=end if end < len(article["content"]) else None,
            archived_at=None,
        )

    async def _archived(self, *links: str) -> Record | None:
        """No database is made just to find that it is empty."""
        if (file := sqlite_file(self._settings)) and not file.exists():
            return None
        found = await self._store.read(records.by_links, [*links, *map(clean_link, links)])
        return next((one for one in found if one.crawled_at and one.full_content), None)

    async def search_archive(
        self,
        query: Annotated[
            str, Field(description='Words, "phrases", OR, -not, prefix*, title:word. Empty gives the newest.')
        ] = "",
        source: Annotated[str | None, Field(description="A source's name, id or address.")] = None,
        since: Day = None,
        until: Day = None,
        limit: Annotated[int, Field(description=f"Held to 1-{_MOST_RESULTS}.")] = 10,
        offset: Offset = 0,
        tag: str | None = None,
        topic: TopicName = None,
        grouped: Annotated[bool, Field(description="Give each event once, with its other stories.")] = False,
    ) -> results.ArchiveResults:
        """Search the stories that this Feedwright has archived, best first. Nothing is fetched."""
        wanted = Selection(
            query, sources=[source or ""], tags=[tag or ""], topic=topic, since=since, until=until
        )
        limit = _held(limit, _MOST_RESULTS)
        scope = await self._store.read(wanted.scope, self._settings)
        find = events.search_events if grouped else events.search_stories
        hits, total, has_more = await self._store.read(find, scope, limit, offset)
        return results.ArchiveResults(
            results=list(map(_search_result, hits)),
            total=total,
            next_offset=offset + limit if has_more else None,
        )

    async def list_sources(self, tag: str | None = None, offset: Offset = 0) -> results.SavedSources:
        """List the sources that the user follows, with their tags and health."""
        end = offset + _MOST_LISTED
        found = await self._store.read(sources.saved_sources, tag=tag or None, limit=min(end + 1, 2**31))
        tags = await self._store.read(sources.tags_of, [source.id for source in found[offset:end]])
        return results.SavedSources(
            sources=[
                results.SavedSource(
                    id=source.slug,
                    name=(head := public_head(source))["title"],
                    link=head["link"],
                    tags=list(tags[source.id]),
                    status=source.status,
                    last_new_at=source.state.last_new_at,
                )
                for source in found[offset:end]
            ],
            next_offset=end if len(found) > end else None,
        )

    async def list_topics(self, offset: Offset = 0) -> results.SavedTopics:
        """List the user's topics: saved queries that are held against each new story."""
        found, end = await self._store.read(topics.all_topics), offset + _MOST_LISTED
        return results.SavedTopics(
            topics=[results.SavedTopic.model_validate(describe_topic(one)) for one in found[offset:end]],
            next_offset=end if len(found) > end else None,
        )

    async def get_briefing(
        self,
        topic: TopicName = None,
        since: Day = "24h",
        limit: Annotated[int, Field(description=f"Events of each topic, held to 1-{_MOST_EVENTS}.")] = 10,
    ) -> results.Briefing:
        """What happened in one topic or in all: its events, the most covered first. Nothing is fetched."""
        names = [topic] if topic else [one.name for one in await self._store.read(topics.all_topics)]
        briefing = await write_briefing(self._store, self._settings, names[:_MOST_SECTIONS], since or "24h")
        return results.Briefing(
            since=briefing.since,
            sections=[_section(one, _held(limit, _MOST_EVENTS)) for one in briefing.sections],
            other_topics=names[_MOST_SECTIONS:][:_MOST_LISTED],
        )


def _section(section: Section, limit: int) -> results.BriefingSection:
    return results.BriefingSection(
        topic=section.topic,
        total_stories=section.stories,
        total_events=len(section.events),
        events=[
            results.BriefingEvent(
                title=event.title,
                summary=event.summary,
                outlets=event.outlets,
                stories=[
                    results.OtherStory(title=one.title, link=one.link, source=one.outlet)
                    for one in event.stories
                ],
            )
            for event in section.events[:limit]
        ],
    )


def _archived_story(record: Record, offset: int, end: int) -> results.Story:
    text = record.full_content or ""
    return results.Story(
        url=redact(record.link),
        title=record.title,
        author=record.author,
        published=record.published_at,
        language=record.language,
        word_count=record.word_count,
        text=text[offset:end],
        next_offset=end if end < len(text) else None,
        archived_at=record.crawled_at,
    )


def _search_result(event: events.EventHit) -> results.ArchivedStory:
    hit, record = event.hit, event.hit.record
    return results.ArchivedStory(
        title=record.title,
        link=record.link,
        source=record.source,
        author=record.author,
        published=record.published_at,
        word_count=record.word_count,
        snippet=hit.snippet.text,
        also=[results.OtherStory.model_validate(events.describe_heading(one)) for one in event.others],
    )


def _held(value: int, most: int) -> int:
    return max(1, min(value, most))

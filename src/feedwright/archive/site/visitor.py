"""Fetch one address of a crawl, and read it as what it is: a sitemap, a feed, a story or another page."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from feedwright.archive.site import indexes
from feedwright.archive.site.addresses import describe, key_of, number_of, plain_link
from feedwright.archive.site.frontier import Visited
from feedwright.archive.site.order import SiteCrawl
from feedwright.archive.site.survey import Survey, survey_page
from feedwright.article.boilerplate import STORIES_TO_REMEMBER
from feedwright.article.extraction import ArticleReading, KnownFacts, NoArticleError
from feedwright.discover.addresses import home_of
from feedwright.extraction.native import looks_like_feed
from feedwright.extraction.sitemaps import is_sitemap
from feedwright.fetch.fetcher import Fetcher
from feedwright.fetch.options import FetchOptions
from feedwright.model.addresses import host_of
from feedwright.model.article import Record
from feedwright.model.crawl import Standing, Target
from feedwright.model.feed import Draft
from feedwright.model.fetch_errors import FetchError, LoginWallError, ScriptShellError, obstacle_error
from feedwright.model.identity import finish_items
from feedwright.model.response import Response, Validators
from feedwright.model.secrets import redact
from feedwright.model.source import Source
from feedwright.page.relations import usable_link
from feedwright.pipeline.full_text import FullText, Outcome, compared, fetch_article
from feedwright.pipeline.pages import PageLoader
from feedwright.settings import Settings
from feedwright.store import Store
from feedwright.store.archive import records
from feedwright.watch.archivist import Archivist

T = TypeVar("T")


class Visitor:
    def __init__(
        self,
        store: Store,
        fetcher: Fetcher,
        settings: Settings,
        crawl: SiteCrawl,
        source: Source,
        executor: Executor | None,
    ) -> None:
        self._store, self._settings, self._crawl, self._source = store, settings, crawl, source
        self._executor, self._pages = executor, PageLoader(fetcher)
        self._archivist = Archivist(store, FullText(self._pages), settings, lambda: datetime.now(UTC))
        # The headers and the login stay with the origin that they were given for.
        options = FetchOptions.from_settings(settings).for_source(
            source.url if crawl.source_id else crawl.start_urls[0]
        )
        named = {*map(host_of, crawl.start_urls), *crawl.domains} if crawl.typed else set()
        self._options = replace(
            options, policy=options.policy.trusting(*named), may_redirect_to=crawl.may_fetch
        )
        self._recent: list[list[str]] = []
        self._first_stories: list[Visited] = []

    async def begin(self, notes: list[str]) -> list[str]:
        """The sitemaps to start with."""
        site = self._crawl.site
        known = await self._store.read(records.site_stories, [site], STORIES_TO_REMEMBER)
        self._recent = known[host_of(site)]
        if not self._crawl.finds_stories_itself:
            return []
        try:
            named = (await self._pages.fetcher.robots(site, self._options)).sitemaps
        except FetchError:
            named = []  # If it matters, the first page will fail for the same reason.
        urls = [url for sitemap in named if (url := usable_link(site, sitemap))]
        own = list(filter(self._crawl.is_on_site, urls))
        if elsewhere := next((url for url in urls if url not in own), None):
            notes.append(f"The sitemap {redact(elsewhere)} is on another host. --domain would let it in.")
        folder = self._crawl.start_urls[0].partition("?")[0].rpartition("/")[0]
        return own or list(dict.fromkeys([f"{home_of(site)}sitemap.xml", f"{folder}/sitemap.xml"]))

    async def visit(self, target: Target) -> Visited:
        options = self._options
        if target.kind == "sitemap":
            options = replace(
                options, max_bytes=max(options.max_bytes, indexes.LARGEST_SITEMAP), truncate=True
            )
        known = Validators(target.etag, target.last_modified) if target.revisit else None
        response = await self._pages.fetcher.fetch(target.url, options, known)
        target.state = "read"
        if response.not_modified:
            return Visited(target)
        target.etag, target.last_modified = response.validators
        if target.kind == "wordpress":
            return Visited(target, await self._read(indexes.wordpress_links, response, target.url))
        is_start = target.depth == 0 and self._crawl.finds_stories_itself
        if (target.kind != "page" or is_start) and is_sitemap(response.body):
            return Visited(target, indexes.sitemap_links(response))
        if (target.kind != "page" or is_start) and looks_like_feed(response.body, response.content_type):
            read_options = self._settings.read_options(response.fetched_at)
            return Visited(target, await self._read(indexes.feed_links, response, read_options))
        return await self._page(target, response) if target.kind == "page" else Visited(target)

    async def _page(self, target: Target, response: Response) -> Visited:
        crawl, url = self._crawl, plain_link(response.url)
        if response.body.startswith(b"%PDF-"):
            survey = Survey(is_story=target.standing >= Standing.LISTED_WITH_DATE)
        elif "html" in (response.content_type or "html").lower() or response.body.lstrip()[:1] == b"<":
            judge = partial(survey_page, judge=crawl.finds_stories_itself)
            survey = await self._read(judge, response, target, self._settings)
        else:
            survey = Survey(is_story=crawl.only_named)
        if survey.obstacle and not (
            survey.is_story or (survey.obstacle == "javascript_shell" and survey.links)
        ):
            raise obstacle_error(survey.obstacle, response.url, response.status)
        follows = (
            not crawl.rules or not target.depth or any(rule.follow for rule in crawl.rules_for(target.url))
        )
        links = survey.links if follows and not crawl.only_named else []
        visited = Visited(target, links, aliases=[url], is_listing=survey.is_listing)
        target.digest = visited.page_digest = survey.digest
        is_story = survey.is_story or any(rule.is_story for rule in crawl.rules_for(url) if not target.depth)
        if is_story:
            target.etag = target.last_modified = None
            await self._story(visited, response, survey)
        return visited

    async def _story(self, visited: Visited, response: Response, survey: Survey) -> None:
        crawl, target, url = self._crawl, visited.target, visited.aliases[0]
        # A feed's date is exact, and a listing's may be that of an update or a guess from "3 days ago".
        stated = target.published if target.standing >= Standing.IN_FEED else None
        target.published = stated or survey.published or target.published
        outcome: Outcome = NoArticleError("Only its address was asked for.")
        if crawl.patterns.fit(url) and not crawl.list_only and not crawl.rules_out(*[target.published] * 2):
            outcome = await self._article(target, response)
        if isinstance(outcome, ArticleReading):
            article = outcome.article
            target.published = stated or article["published_date"] or target.published
            target.digest = number_of(
                article["title"], article["content"], survey.published and survey.published.date()
            )
            visited.aliases += map(plain_link, outcome.addresses)
            visited.reading = outcome
            outcome = await asyncio.to_thread(compared, outcome, [outcome.fingerprints, *self._recent])
            visited.article = outcome.article if isinstance(outcome, ArticleReading) else None
        title = outcome.article["title"] if isinstance(outcome, ArticleReading) else survey.title
        target.title = title or target.title or ""
        is_undated = bool(crawl.since or crawl.until) and target.published is None
        if is_undated or crawl.rules_out(target.published, target.published) or not crawl.patterns.fit(url):
            # A later run knows it for a story, and need not fetch it to rule it out.
            target.state, target.standing = "skipped", Standing.NAMED
            if crawl.rules_out(None, target.published):
                # Its links lead to stories as old as itself.
                visited.links = ()
            return
        target.state = "story"
        visited.record = self._record(url, target.title, target.published, outcome)
        visited.canonical = self._trusted(survey.canonical, url)

    def _record(self, link: str, title: str, published: datetime | None, outcome: Outcome) -> Record:
        (item,) = finish_items([Draft(title=title, link=link, pubdate=published)], link)
        return self._archivist.cut(self._archivist.record(self._source, item, outcome))

    async def _article(self, target: Target, response: Response) -> Outcome:
        known = KnownFacts(title=target.title, date=target.published)
        try:
            return await fetch_article(
                self._pages,
                response.url,
                self._options,
                self._settings,
                executor=self._executor,
                known=known,
                first=response,
            )
        except (NoArticleError, ScriptShellError, LoginWallError) as error:
            return error

    def _trusted(self, canonical: str | None, url: str) -> str | None:
        """Templates name the home page, a list, or a script without its parameters as every story's address."""
        if not canonical or not self._crawl.may_fetch(canonical) or not self._crawl.is_on_site(canonical):
            return None
        if key_of(canonical) == key_of(url):
            return canonical if home_of(canonical) == home_of(url) else None
        named = describe(canonical)
        is_script = "?" in url and "?" not in canonical and not (named.is_named or named.in_section)
        return None if named.is_index or is_script else canonical

    async def remember(self, visited: Visited) -> None:
        """A site's stories show which passages of the next one are boilerplate."""
        if visited.reading is None:
            return
        if len(self._recent) < STORIES_TO_REMEMBER and self._crawl.archives:
            self._first_stories.append(replace(visited, links=()))
        self._recent = [visited.reading.fingerprints, *self._recent][:STORIES_TO_REMEMBER]
        if len(self._recent) == STORIES_TO_REMEMBER:
            await self.correct_first_stories()

    async def correct_first_stories(self) -> None:
        """They were stored before there were others to hold them against."""
        while self._first_stories:
            visited = self._first_stories.pop()
            first, reading = visited.record, visited.reading
            if not (first and reading):
                continue
            outcome = await asyncio.to_thread(compared, reading, self._recent)
            record = self._record(first.link, first.title, first.published_at, outcome)
            if record.full_content != first.full_content:
                await self._store.write(
                    records.save, record, reading.fingerprints, counts_as_attempt=False, correcting=True
                )

    async def _read(self, read: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._executor, read, *arguments)

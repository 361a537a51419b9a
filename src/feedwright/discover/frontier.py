"""Following candidates: each address is fetched once, and turns out to be a feed, a page or nothing."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import dataclass

from feedwright.discover.addresses import same_site
from feedwright.discover.candidates import DOUBTFUL, KNOWN, PLAUSIBLE, Candidate, pages_to_read
from feedwright.discover.pages import PageClues, read_clues
from feedwright.discover.ranking import VerifiedFeed
from feedwright.discover.scan import Scan, ScanOptions, Substitute, Visitor
from feedwright.extraction.native import describe_feed, looks_like_feed
from feedwright.model.errors import FeedwrightError
from feedwright.model.fetch_errors import RobotsError, StatusError
from feedwright.model.links import clean_link
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.page import Page
from feedwright.page.relations import header_links, related
from feedwright.settings import Settings

log = logging.getLogger(__name__)

_MOST_ADDRESSES = 300
_MOST_PAGES, _MOST_PAGES_OF_A_FULL_CRAWL = 25, 200
# A guess that fails is the normal case, so only what a site vouches for is retried or reported.
_VOUCHED_FOR = KNOWN


@dataclass(frozen=True, slots=True)
class ReadPage:
    response: Response
    clues: PageClues


class Frontier:
    def __init__(self, visitor: Visitor, scan: Scan, options: ScanOptions, settings: Settings) -> None:
        self.site_url = scan.url
        """Only this site's pages are read. Its feeds may be anywhere."""
        self.pages: dict[str, ReadPage] = {}
        """By the address asked for."""
        self._visitor = visitor
        self._scan = scan
        self._options = options
        self._settings = settings
        self._mentions: dict[str, list[Candidate]] = {}
        self._tried: set[str] = set()
        self._feeds: dict[str, VerifiedFeed] = {}
        self._bodies: set[int] = set()

    @property
    def feeds(self) -> list[VerifiedFeed]:
        """In the order of their first mention, whichever answered first."""
        return [self._feeds[url] for url in self._mentions if url in self._feeds]

    @property
    def unverified(self) -> list[Candidate]:
        if self._options.verify:
            return []
        waiting = (candidates for url, candidates in self._mentions.items() if url not in self._tried)
        return [
            candidate
            for candidates in waiting
            if any(map(self._is_listed, candidates))
            for candidate in candidates
        ]

    def may_read(self, depth: int) -> bool:
        most = _MOST_PAGES_OF_A_FULL_CRAWL if self._options.every_page else _MOST_PAGES
        return len(self._bodies) < most and (not self._options.max_depth or depth <= self._options.max_depth)

    async def follow(self, candidates: Iterable[Candidate], depth: int, *, read: bool = True) -> None:
        """`depth` is the place that a page among `candidates` would have in its chain."""
        fresh = [candidate for candidate in candidates if self._admit(candidate)]
        await asyncio.gather(
            *(self._visit(candidate, depth, read and self.may_read(depth)) for candidate in fresh)
        )

    async def take(self, candidate: Candidate, response: Response) -> ReadPage | None:
        """Note the feed or the page that `candidate` turned out to be."""
        url = clean_link(candidate.url)
        self._mentions.setdefault(url, [candidate])
        self._tried.add(url)
        if looks_like_feed(response.body, response.content_type):
            await self._take_feed(url, response)
            return None
        is_new = hash(response.body) not in self._bodies
        if not (is_new and _may_be_page(response) and same_site(response.url, self.site_url)):
            return None
        self._bodies.add(hash(response.body))
        self._tried.add(clean_link(response.url))
        try:
            page = self.pages[url] = ReadPage(response, await self._visitor.read(_read_clues, response))
        except FeedwrightError as error:
            self._warn(f"{redact(url)} was not searched. {error.message}")
            return None
        return page

    async def explore(self, page: ReadPage, depth: int) -> None:
        """Follow the candidates of a page whose place in its chain is `depth`."""
        clues = page.clues
        least = DOUBTFUL if self.may_read(depth + 1) else PLAUSIBLE
        await self.follow(
            (candidate for candidate in clues.candidates if candidate.confidence >= least), depth + 1
        )
        await self.follow(clues.unmarked, depth + 1, read=False)
        if self._options.every_page and self.may_read(depth + 1):
            await self.follow(pages_to_read(clues.own_links), depth + 1)

    def _is_listed(self, candidate: Candidate) -> bool:
        return (
            not self._options.verify and candidate.confidence >= PLAUSIBLE and candidate.source != "platform"
        )

    def _admit(self, candidate: Candidate) -> bool:
        url = clean_link(candidate.url)
        mentions = self._mentions.setdefault(url, [])
        mentions.append(candidate)
        if url in self._tried or any(map(self._is_listed, mentions)):
            return False
        if len(self._tried) >= _MOST_ADDRESSES:
            self._warn(f"The scan stopped at {_MOST_ADDRESSES} addresses, so there may be more feeds.")
            return False
        self._tried.add(url)
        return True

    async def _visit(self, candidate: Candidate, depth: int, read: bool) -> None:
        is_vouched_for = candidate.confidence >= _VOUCHED_FOR
        answer = await self._visitor.get(clean_link(candidate.url), retry=is_vouched_for)
        if isinstance(answer, FeedwrightError):
            is_dead_link = isinstance(answer, StatusError) and answer.status in (404, 410)
            if is_vouched_for and isinstance(answer, RobotsError) and not answer.passing:
                self._scan.forbidden.append(clean_link(candidate.url))
            elif is_vouched_for and not is_dead_link:
                self._warn(f"A likely feed could not be checked. {answer.message}")
        elif read or looks_like_feed(answer.body, answer.content_type):
            page = await self.take(candidate, answer)
            if page:
                await self.explore(page, depth)

    async def _take_feed(self, url: str, response: Response) -> None:
        options = self._settings.read_options(response.fetched_at, response.headers.get("content-language"))
        try:
            described = await self._visitor.read(
                describe_feed, response.body, response.url, response.content_type, options
            )
        except FeedwrightError as error:
            log.info("%s is no feed. %s", redact(url), error.message)
            return
        if described.facts.version == "news-sitemap":
            self._scan.substitutes.append(Substitute("news-sitemap", response.url, described.feed))
            return
        # For WebSub, the headers outrank the document.
        links, facts = header_links(response.headers.get("link", ""), response.url), described.facts
        facts.hubs = list(dict.fromkeys(related(links, "hub") + facts.hubs))
        facts.self_url = next(iter(related(links, "self")), facts.self_url)
        # A passing redirect to another site, such as a signed link, is no address to subscribe to.
        is_lasting = response.moved_permanently or same_site(url, response.url)
        self._feeds[url] = VerifiedFeed(
            url=response.url if is_lasting else url,
            feed=described.feed,
            facts=facts,
            fetched_at=response.fetched_at,
            content_type=response.content_type or "",
            content_length=len(response.body),
            candidates=self._mentions[url],
        )

    def _warn(self, warning: str) -> None:
        if warning not in self._scan.warnings:
            self._scan.warnings.append(warning)


def _may_be_page(response: Response) -> bool:
    return "html" in (response.content_type or "html").lower() or b"<html" in response.body[:1024].lower()


def _read_clues(response: Response) -> PageClues:
    page = Page(response.body, response.url, response.content_type)
    return read_clues(page, response.headers.get("link", ""))

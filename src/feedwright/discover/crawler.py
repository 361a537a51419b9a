"""The order in which a site is searched: the cheapest place first, and no further than is needed."""

from __future__ import annotations

import asyncio
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace

from feedwright.discover import platforms
from feedwright.discover.addresses import home_of, is_home
from feedwright.discover.candidates import DECLARED, Candidate, pages_to_read
from feedwright.discover.frontier import Frontier, ReadPage
from feedwright.discover.ranking import (
    VerifiedFeed,
    distinct,
    is_comments,
    is_dead,
    is_own,
    ranked,
    ranked_candidates,
)
from feedwright.discover.scan import Scan, ScanOptions, Site, Visitor, When
from feedwright.discover.sitemaps import search_sitemaps
from feedwright.discover.substitutes import Substitutes
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.addresses import without_credentials
from feedwright.model.errors import FeedwrightError
from feedwright.model.fetch_errors import ConnectError, FetchError, FetchTimeoutError
from feedwright.model.links import clean_link
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.pipeline.definition import FeedDefinition

_LARGEST_ICON = 256 * 1024
# The type comes from the bytes, since servers label icons wrongly and answer 200 with an error page.
_SIGNATURES = {
    b"\x89PNG": "png",
    b"\x00\x00\x01\x00": "x-icon",
    b"GIF8": "gif",
    b"\xff\xd8\xff": "jpeg",
    b"RIFF": "webp",
    b"BM": "bmp",
}


_MOST_SCRIPT_CANDIDATES = 8
_MOST_NEWS_PAGES = 3
_FIRST_PAGE, _SECOND_PAGE = 1, 2


async def scan_site(fetcher: Fetcher, request: FeedDefinition, options: ScanOptions) -> Scan:
    """The feeds of the site at `request.url`. A failure is in the result's `error`, and is not raised."""
    return (await scan_each(fetcher, [request], options))[0]


async def scan_each(
    fetcher: Fetcher, requests: Sequence[FeedDefinition], options: ScanOptions, *, sites_at_once: int = 0
) -> list[Scan]:
    """A scan for each request, in their order, with `options.concurrency` shared among them.

    Each has `total_timeout` from its own start. With no `sites_at_once`, all start together.
    """
    slots = asyncio.Semaphore(max(options.concurrency, 1))
    sites = asyncio.Semaphore(sites_at_once or len(requests))

    async def scan(request: FeedDefinition) -> Scan:
        async with sites:
            try:
                crawl = _Crawl(fetcher, request, options, slots)
            except FeedwrightError as error:
                return Scan(url=redact(request.url), error=error)
            return await crawl.run()

    return await asyncio.gather(*map(scan, requests))


class _Crawl:
    def __init__(
        self, fetcher: Fetcher, request: FeedDefinition, options: ScanOptions, slots: asyncio.Semaphore
    ) -> None:
        self._request = request
        self._options = options
        self._scan = Scan(url=without_credentials(request.address))
        self._visitor = Visitor(fetcher, request.fetch_options(), slots, self._scan.traffic, options.executor)
        self._frontier = Frontier(self._visitor, self._scan, options, request.settings)
        self._substitutes = Substitutes(self._scan, request.settings, self._visitor)
        self._response: Response | None = None
        self._page: ReadPage | None = None
        self._home: ReadPage | None = None

    async def run(self) -> Scan:
        scan, frontier, seconds = self._scan, self._frontier, self._options.total_timeout
        try:
            async with asyncio.timeout(seconds or None):
                await self._search()
        except TimeoutError:
            if self._response is None and scan.error is None:
                scan.error = FetchTimeoutError(f"{scan.url} did not answer within {seconds:g} seconds.")
            elif self._response:
                scan.warnings.append(f"Time ran out after {seconds:g} seconds, so there may be more feeds.")
        await self._read_substitutes()
        clues = self._page.clues if self._page else None
        scan.feeds = ranked(distinct(frontier.feeds), frontier.site_url, clues)
        scan.unverified = ranked_candidates(frontier.unverified, frontier.site_url)
        if scan.error and scan.feeds:
            scan.warnings.append(scan.error.message)
            scan.error = None
        if not scan.site.url:
            scan.site = _describe_site(frontier.site_url, self._main_pages())
        return scan

    async def _search(self) -> None:
        answer = await self._open()
        if isinstance(answer, FeedwrightError):
            self._scan.error = answer
            await self._search_behind(answer)
            return
        self._response, self._frontier.site_url = answer, answer.url
        self._page = await self._frontier.take(Candidate(self._scan.url, "direct", DECLARED), answer)
        if self._page:
            await self._frontier.explore(self._page, _FIRST_PAGE)
            await self._try_platforms(self._page)
        elif self._options.pages_only:
            return
        if not platforms.is_shared_host(answer.url):
            await self._search_site()
        await self._read_substitutes()
        if self._is_due(self._options.substitutes):
            api = next(filter(None, (page.clues.wordpress_api for page in self._main_pages())), None)
            await self._substitutes.ask_site(answer.url, api)
        if self._options.favicon_data and self._frontier.feeds:
            self._scan.site = _describe_site(answer.url, self._main_pages())
            await _load_favicon(self._scan.site, self._visitor)

    async def _open(self) -> Response | FeedwrightError:
        """A bare host is tried over https, and over http only if nothing listens there."""
        answer = await self._visitor.get(self._scan.url)
        is_bare = "://" not in self._request.url and self._scan.url.startswith("https:")
        if is_bare and isinstance(answer, ConnectError):
            plain = replace(self._request, url=self._request.address.replace("https:", "http:", 1))
            self._visitor.options = plain.fetch_options()
            url = without_credentials(plain.address)
            if isinstance(second := await self._visitor.get(url), Response):
                self._scan.url = url
                return second
        return answer

    async def _search_behind(self, error: FeedwrightError) -> None:
        """A site that keeps robots from its pages, or has no front page, may still publish feeds."""
        url, status = self._scan.url, error.status if isinstance(error, FetchError) else None
        if status is None and error.code != "robots":
            return
        await self._frontier.follow(platforms.address_candidates(url), _SECOND_PAGE, read=False)
        is_open_to_guesses = status == 403 or (status == 404 and is_home(url))
        if is_open_to_guesses and not platforms.is_shared_host(url):
            await self._guess()

    async def _search_site(self) -> None:
        frontier, options = self._frontier, self._options
        await self._read_home()
        if self._lacks_feed():
            scripted = [candidate for page in self._main_pages() for candidate in page.clues.in_scripts]
            await frontier.follow(scripted[:_MOST_SCRIPT_CANDIDATES], _SECOND_PAGE, read=False)
        for candidate in pages_to_read(self._news_pages()):
            if (
                all(map(is_dead, self._usable_feeds()))
                and not frontier.unverified
                and frontier.may_read(_SECOND_PAGE)
            ):
                await frontier.follow([candidate], _SECOND_PAGE)
        for page in list(frontier.pages.values()):
            if self._lacks_feed():
                await self._try_platforms(page)
        if self._is_due(options.sitemaps):
            await search_sitemaps(frontier, self._visitor)
        await self._guess()

    async def _read_home(self) -> None:
        home = home_of(self._frontier.site_url)
        if not self._options.home_page or home in (self._frontier.site_url, self._scan.url):
            return
        await self._frontier.follow(pages_to_read([home]), _FIRST_PAGE)
        self._home = self._frontier.pages.get(home)

    async def _try_platforms(self, page: ReadPage) -> None:
        """An address tells for sure. Software is asked one path at a time, until one of them is a feed."""
        frontier = self._frontier
        await frontier.follow(platforms.address_candidates(page.clues.url), _SECOND_PAGE, read=False)
        section = None if is_home(page.clues.url) else page.clues.url.partition("?")[0].rstrip("/")
        for candidate in page.clues.by_platform:
            # Themes often declare the whole site's feed on a section that has one of its own.
            if self._lacks_feed() or (section and candidate.url.startswith(section)):
                await frontier.follow([candidate], _SECOND_PAGE, read=False)

    async def _guess(self) -> None:
        url, when = self._frontier.site_url, self._options.guess
        await self._frontier.follow(platforms.guessed_candidates(url, self._options.paths), _SECOND_PAGE)
        common = platforms.guessed_candidates(url, platforms.COMMON_PATHS)
        rounds = (
            (when, (platforms.section_candidates(url) if self._page else []) + common),
            (when, platforms.guessed_candidates(url, platforms.FURTHER_PATHS)),
            (When.IF_NOTHING_FOUND, platforms.guessed_candidates(url, platforms.RARE_PATHS)),
        )
        for due, candidates in rounds:
            if when is not When.NEVER and self._is_due(due):
                await self._frontier.follow(candidates, _SECOND_PAGE)

    async def _read_substitutes(self) -> None:
        if self._response and self._is_due(self._options.substitutes):
            pages = (self._frontier.pages.get(url) for url in self._news_pages())
            await self._substitutes.read_pages(self._response, [page.response for page in pages if page])

    def _news_pages(self) -> list[str]:
        urls = (clean_link(url) for page in self._main_pages() for url in page.clues.news_pages)
        return list(dict.fromkeys(urls))[:_MOST_NEWS_PAGES]

    def _main_pages(self) -> list[ReadPage]:
        return [page for page in (self._page, self._home) if page]

    def _is_due(self, when: When) -> bool:
        return when is When.ALWAYS or (when is When.IF_NOTHING_FOUND and self._lacks_feed())

    def _lacks_feed(self) -> bool:
        return not (self._usable_feeds() or self._frontier.unverified)

    def _usable_feeds(self) -> list[VerifiedFeed]:
        """A feed that is empty, of comments or from a blogroll is no reason to stop looking."""
        own = (found for found in self._frontier.feeds if is_own(found, self._frontier.site_url))
        return [found for found in own if found.feed["items"] and not is_comments(found)]


def _describe_site(url: str, pages: list[ReadPage]) -> Site:
    """The last of `pages`, which is the home page if that was read, speaks first."""
    all_clues = [page.clues for page in reversed(pages)]
    return Site(
        name=next((clues.site_name for clues in all_clues if clues.site_name), ""),
        url=home_of(url).rstrip("/"),
        favicon=next((icon for clues in all_clues for icon in clues.icons), None),
    )


async def _load_favicon(site: Site, visitor: Visitor) -> None:
    for url in dict.fromkeys(filter(None, (site.favicon, f"{site.url}/favicon.ico"))):
        answer = await visitor.get(url, retry=False)
        if isinstance(answer, Response) and (kind := _image_kind(answer.body)):
            site.favicon = url
            if len(answer.body) <= _LARGEST_ICON:
                site.favicon_data_uri = f"data:image/{kind};base64,{b64encode(answer.body).decode()}"
            return


def _image_kind(content: bytes) -> str | None:
    start = content[:1024].lower()
    if b"<svg" in start and b"html" not in start.partition(b"<svg")[0]:
        return "svg+xml"
    return next((kind for signature, kind in _SIGNATURES.items() if content.startswith(signature)), None)

"""What can stand in for a feed: the page itself, the site's news page, WordPress's API or a news sitemap."""

from __future__ import annotations

from feedwright.discover.addresses import is_home
from feedwright.discover.scan import Scan, Substitute, SubstituteKind, Visitor
from feedwright.discover.sitemaps import is_named_news, named_sitemaps
from feedwright.extraction.native import looks_like_feed
from feedwright.extraction.request import ReadRequest
from feedwright.extraction.strategies import read_response
from feedwright.model.errors import FeedwrightError
from feedwright.model.response import Response
from feedwright.settings import Settings


class Substitutes:
    """Adds to a scan's `substitutes`, keeping the best first."""

    def __init__(self, scan: Scan, settings: Settings, visitor: Visitor) -> None:
        self._visitor = visitor
        self._scan = scan
        self._settings = settings
        self._has_read_pages = False

    async def read_pages(self, start: Response, news_pages: list[Response]) -> None:
        """Makes no request, so it may run when time is up."""
        if self._has_read_pages:
            return
        found = [] if looks_like_feed(start.body, start.content_type) else await self._read("page", start)
        for page in news_pages:
            found += await self._read("news-page", page)
        self._scan.substitutes = sorted(
            found + self._scan.substitutes, key=lambda one: not is_convincing(one)
        )
        self._has_read_pages = True

    async def ask_site(self, url: str, wordpress_api: str | None) -> None:
        """Makes requests only while there is nothing convincing."""
        found, visitor = self._scan.substitutes, self._visitor
        if wordpress_api and not any(map(is_convincing, found)):
            found[:0] = await self._read("wordpress-api", await visitor.get(wordpress_api, retry=False))
        if any(map(is_convincing, found)):
            return
        if sitemap := next(filter(is_named_news, await named_sitemaps(url, visitor)), None):
            found[:0] = await self._read("news-sitemap", await visitor.get(sitemap, retry=False))

    async def _read(self, kind: SubstituteKind, answer: Response | FeedwrightError) -> list[Substitute]:
        if isinstance(answer, FeedwrightError):
            return []
        try:
            extraction = await self._visitor.read(
                read_response, ReadRequest(answer.url, self._settings), answer
            )
            if extraction.failure:
                raise extraction.failure
        except FeedwrightError as error:
            if kind == "page":
                self._scan.warnings.append(f"{error.message} {error.remedy}".strip())
            return []
        feed = extraction.feed
        # A news sitemap holds only the last two days, so an empty one is normal.
        is_sitemap = feed.get("native_format") == "news-sitemap"
        is_usable = is_sitemap if kind == "news-sitemap" else bool(feed["items"])
        return [Substitute(kind, answer.url, feed)] if is_usable else []


def is_convincing(substitute: Substitute) -> bool:
    """A front page's undated list is more often of products or services than of news."""
    items = substitute.feed["items"]
    is_dated = sum(item["pubdate"] is not None for item in items) > len(items) / 2
    return is_dated or not (substitute.kind == "page" and is_home(substitute.url))

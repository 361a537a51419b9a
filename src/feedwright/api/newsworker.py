"""newsworker's classes, so that switching is a change of imports."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from feedwright.api.arguments import given_address, given_settings
from feedwright.api.blocking import Blocking
from feedwright.api.service import FeedService, Session
from feedwright.api.specs import FeedSpec, unwrapped
from feedwright.discover import ScanOptions, When, scan_result, scan_site
from feedwright.extraction.spec import Hint, NoListingError
from feedwright.fetch.fetcher import Fetcher
from feedwright.formats.scan import render_scan
from feedwright.model.feed import Feed
from feedwright.model.scan import ScanResult
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.selection import FeedResult
from feedwright.settings import Settings


class FeedExtractor:
    """Reads without a cache. `debug`, `patterns` and `filtered_text_length` have no effect."""

    def __init__(
        self,
        debug: bool = True,
        patterns: object = None,
        filtered_text_length: int = 150,
        max_bytes: int | None = None,
        verify_tls: bool = True,
        respect_robots: bool = True,
        timeout: float | None = None,
        proxy: str | None = None,
        extra_headers: Mapping[str, str] | None = None,
        cookies_file: str | None = None,
        default_language: str | None = None,
    ) -> None:
        self.settings = Settings(
            max_content_bytes=max_bytes,
            verify_tls=verify_tls,
            respect_robots=respect_robots,
            request_timeout=timeout,
            proxy=proxy,
            extra_headers=extra_headers,
            cookies_file=cookies_file,
            default_language=default_language,
        )
        self._service = FeedService(self.settings, use_cache=False)

    def get_feed(
        self,
        url: str,
        data: bytes | str | None = None,
        user_agent: str | None = None,
        cached_p: object = None,
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The feed, and a session that holds its provenance.

        No date patterns need caching, so `cached_p` is ignored and `feed["cache"]["pats"]` is empty.
        """
        service, settings = self._service, self.settings.replace(user_agent=user_agent)
        if service.settings != settings:
            service = self._service = FeedService(settings, use_cache=False)
        feed = service.get_feed(url, data=data)
        return {**feed, "cache": {"pats": []}}, {"debug": dict(feed["provenance"])}


class FeedsFinder:
    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = given_settings(settings)
        self._blocking = Blocking(Fetcher)

    def find_feeds(
        self,
        url: str,
        noverify: bool = True,
        force_htmlparse: bool = False,
        include_entries: bool = False,
        extractrss: bool = False,
        crawl: bool = False,
        timeout: float = 30,
        include_sitemap: bool = False,
        max_workers: int = 8,
    ) -> ScanResult:
        """The feeds of the site at `url`, the best first. A failure is under the key `error`.

        `noverify=False` fetches each candidate and keeps the real feeds. With `extractrss`, a site with
        no feed gives the one that Feedwright makes of its news; `force_htmlparse` adds that in any case.
        `crawl` follows all of the site's links. `timeout` is for the whole search.
        """
        options = ScanOptions(
            verify=not noverify,
            sitemaps=When.ALWAYS if include_sitemap else When.NEVER,
            every_page=crawl,
            concurrency=max_workers,
            total_timeout=timeout,
            substitutes=When.ALWAYS if force_htmlparse else When.IF_NOTHING_FOUND,
        )
        request = FeedDefinition(str(url), self.settings, typed=True)
        scan = self._blocking.run(lambda fetcher: scan_site(fetcher, request, options))
        return scan_result(scan, entries=include_entries, substitute=extractrss or force_htmlparse)


def format_scan(
    results: ScanResult | Sequence[ScanResult], fmt: str = "json", public_url: str | None = None
) -> str:
    """`fmt` is json, rss, atom, csv or opml."""
    return render_scan(results, fmt, public_url)


_MATCHES_NOTHING = {"version": 2, "items": {"selector": ":not(*)"}}


class _Reader:
    """Reads with no cache, plugin or bridge."""

    def __init__(self, extractor: FeedExtractor | None, settings: Settings | None) -> None:
        self._settings = given_settings(settings or (extractor and extractor.settings))
        self._blocking = Blocking(Session)

    def _request(self, url: str, user_agent: str | None) -> FeedDefinition:
        settings = self._settings.replace(user_agent=user_agent)
        return FeedDefinition(given_address(url), settings, typed=True, plugins=(), bridges=())

    def _build(self, request: FeedDefinition, data: bytes | str | None) -> FeedResult:
        return self._blocking.run(lambda session: session.build(request, data))


class SpecAnalyzer(_Reader):
    """`extractor` only lends its settings, and `filtered_text_length` has no effect."""

    def __init__(
        self,
        extractor: FeedExtractor | None = None,
        filtered_text_length: int = 150,
        *,
        settings: Settings | None = None,
    ) -> None:
        super().__init__(extractor, settings)

    def analyze(
        self,
        url: str,
        data: bytes | str | None = None,
        user_agent: str | None = None,
        require_items: bool = False,
        *,
        examples: Iterable[str] = (),
        link_pattern: str | None = None,
        selector: str | None = None,
    ) -> FeedSpec:
        """The page's spec. A page with no listing raises with `require_items`, else gets one with no items."""
        shown = (examples,) if isinstance(examples, str) else tuple(examples)
        lesson = Hint(examples=shown, link_pattern=link_pattern, selector=selector)
        request = self._request(url, user_agent)
        settings = request.settings.replace(full_text=False)
        built = self._build(replace(request, settings=settings, hint=lesson or None, explain=True), data)
        if built.failure:
            raise built.failure
        if built.spec:
            return FeedSpec(built.spec)
        if require_items:
            raise NoListingError(
                f"No list of stories was found at {built.feed['provenance']['effective_url']}."
            )
        return FeedSpec.from_dict(_MATCHES_NOTHING)


class SpecExtractor(_Reader):
    def __init__(self, extractor: FeedExtractor | None = None, *, settings: Settings | None = None) -> None:
        super().__init__(extractor, settings)

    def extract(
        self,
        url: str,
        spec: FeedSpec | Mapping[str, Any],
        data: bytes | str | None = None,
        user_agent: str | None = None,
    ) -> Feed:
        return self._build(replace(self._request(url, user_agent), spec=unwrapped(spec)), data).feed

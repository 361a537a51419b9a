"""feedsearch-crawler's calls and `FeedInfo`, so that switching is a change of imports."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from aiohttp import ClientTimeout
from yarl import URL

from feedwright.api.blocking import Blocking
from feedwright.discover import Scan, ScanOptions, When, scan_each
from feedwright.fetch.fetcher import Fetcher
from feedwright.formats.opml import Outline, write_opml
from feedwright.model.errors import FeedwrightError, InputError
from feedwright.model.fetch_errors import FetchError
from feedwright.pipeline.definition import FeedDefinition
from feedwright.settings import Settings

if TYPE_CHECKING:
    from feedwright.discover.ranking import VerifiedFeed
    from feedwright.discover.scan import Site


@dataclass(kw_only=True)
class FeedInfo:
    url: URL | None = None
    title: str = ""
    description: str = ""
    version: str = ""
    link: URL | None = None
    language: str = ""
    author: str = ""
    copyright: str = ""
    generator: str = ""
    tags: list[str] = field(default_factory=list)
    image: URL | None = None
    is_explicit: bool | None = None
    new_feed_url: URL | None = None
    item_count: int = 0
    last_updated: datetime | None = None
    velocity: float = 0.0
    """Items per day."""
    site_name: str = ""
    site_url: URL | None = None
    favicon: URL | None = None
    favicon_data_uri: str = field(default="", repr=False)
    is_push: bool = False
    """It names a WebSub hub and its own address, which is what a subscription takes."""
    is_podcast: bool = False
    hubs: list[str] = field(default_factory=list)
    content_type: str = ""
    content_length: int = 0
    bozo: int = 0
    """1 if the document is ill-formed and had to be repaired."""
    self_url: URL | None = None
    score: int = 0

    def __hash__(self) -> int:
        return hash(self.url)

    def serialize(self) -> dict[str, Any]:
        """The fields as values that JSON can hold."""
        return {entry.name: _plain(getattr(self, entry.name)) for entry in fields(self)}


def output_opml(feeds: Iterable[FeedInfo]) -> bytes:
    outlines = (
        Outline(str(feed.url), feed.title, _plain(feed.site_url), feed.description)
        for feed in feeds
        if feed.url
    )
    return write_opml(outlines).encode()


def feed_info(found: VerifiedFeed, site: Site) -> FeedInfo:
    facts = found.facts
    return FeedInfo(
        url=_url(found.url),
        title=found.title,
        description=facts.description,
        version=facts.version,
        link=_url(facts.link),
        language=found.feed["language"] or "",
        author=facts.author or "",
        copyright=facts.copyright or "",
        generator=facts.generator or "",
        tags=facts.tags,
        image=_url(facts.image),
        is_explicit=facts.is_explicit,
        new_feed_url=_url(facts.new_feed_url),
        item_count=len(found.feed["items"]),
        last_updated=found.last_updated,
        velocity=found.velocity,
        site_name=site.name,
        site_url=_url(site.url),
        favicon=_url(site.favicon),
        favicon_data_uri=site.favicon_data_uri,
        is_push=bool(facts.hubs and facts.self_url),
        is_podcast=facts.is_podcast,
        hubs=facts.hubs,
        content_type=found.content_type,
        content_length=found.content_length,
        bozo=int(facts.bozo),
        self_url=_url(facts.self_url),
        score=found.score,
    )


def _url(text: str | None) -> URL | None:
    try:
        return URL(text, encoded=True) if text else None
    except ValueError:
        return None


def _plain(value: Any) -> Any:
    if isinstance(value, URL):
        return str(value)
    return value.isoformat() if isinstance(value, datetime) else value


Addresses = str | URL | Iterable[str | URL]
Guesses = bool | Iterable[str]


class SearchOptions(TypedDict, total=False):
    crawl_hosts: bool
    concurrency: int
    total_timeout: float | ClientTimeout
    request_timeout: float | ClientTimeout
    user_agent: str
    max_content_length: int
    max_depth: int
    headers: Mapping[str, str]
    favicon_data_uri: bool
    delay: float
    max_retries: int
    respect_robots: bool
    requests_per_host_per_sec: float
    full_crawl: bool
    allowed_domains: Iterable[str]
    ssl: bool
    settings: Settings
    """For what has no option here, such as a proxy or `ca_file`."""


_SETTING_OF = {
    "request_timeout": "request_timeout",
    "user_agent": "user_agent",
    "max_content_length": "max_content_bytes",
    "headers": "extra_headers",
    "max_retries": "request_retries",
    "respect_robots": "respect_robots",
    "allowed_domains": "allowed_hosts",
    "ssl": "verify_tls",
}


class ErrorType(StrEnum):
    DNS_FAILURE = "dns_failure"
    CONNECTION_ERROR = "connection_error"
    SSL_ERROR = "ssl_error"
    HTTP_ERROR = "http_error"
    TIMEOUT = "timeout"
    INVALID_URL = "invalid_url"
    OTHER = "other"


_ERROR_TYPES = {
    "dns": ErrorType.DNS_FAILURE,
    "cannot_connect": ErrorType.CONNECTION_ERROR,
    "broken_response": ErrorType.CONNECTION_ERROR,
    "proxy": ErrorType.CONNECTION_ERROR,
    "tls": ErrorType.SSL_ERROR,
    "timeout": ErrorType.TIMEOUT,
    "bad_address": ErrorType.INVALID_URL,
}


@dataclass(frozen=True, slots=True)
class SearchError:
    url: str
    error_type: ErrorType
    message: str
    status_code: int | None = None
    original_exception: str | None = None


@dataclass(slots=True)
class SearchResult:
    feeds: list[FeedInfo] = field(default_factory=list)
    root_error: SearchError | None = None
    """Why the first of the addresses that failed did so."""
    stats: dict[str, Any] | None = None


def search(url: Addresses, try_urls: Guesses = False, **options: Unpack[SearchOptions]) -> list[FeedInfo]:
    """The feeds of one or more sites, the best first. A site that fails gives none.

    `try_urls` is True to try the usual paths too, or a list of paths to try.
    """
    return search_with_info(url, try_urls, **options).feeds


async def search_async(
    url: Addresses, try_urls: Guesses = False, **options: Unpack[SearchOptions]
) -> list[FeedInfo]:
    return (await search_async_with_info(url, try_urls, **options)).feeds


def search_with_info(
    url: Addresses, try_urls: Guesses = False, include_stats: bool = False, **options: Unpack[SearchOptions]
) -> SearchResult:
    """As `search`, with the reason for a failure and, if asked for, figures on the requests."""
    blocking = Blocking(Fetcher)
    try:
        return blocking.run(lambda fetcher: _search(fetcher, url, try_urls, include_stats, options))
    finally:
        blocking.close()


async def search_async_with_info(
    url: Addresses, try_urls: Guesses = False, include_stats: bool = False, **options: Unpack[SearchOptions]
) -> SearchResult:
    async with Fetcher() as fetcher:
        return await _search(fetcher, url, try_urls, include_stats, options)


async def _search(
    fetcher: Fetcher, url: Addresses, try_urls: Guesses, include_stats: bool, options: SearchOptions
) -> SearchResult:
    if unknown := options.keys() - SearchOptions.__annotations__.keys():
        raise TypeError(f"search() has no option {', '.join(map(repr, sorted(unknown)))}")
    started, settings = time.monotonic(), _settings(options)
    addresses = dict.fromkeys(map(str, [url] if isinstance(url, str | URL) else url))
    requests = [FeedDefinition(address, settings, typed=True) for address in addresses]
    scans = await scan_each(fetcher, requests, _scan_options(try_urls, options))
    feeds = [feed_info(found, scan.site) for scan in scans for found in scan.feeds]
    best: dict[URL | None, FeedInfo] = {}
    for feed in sorted(feeds, key=lambda feed: -feed.score):
        best.setdefault(feed.url, feed)
    return SearchResult(
        list(best.values()),
        next((_search_error(scan.url, scan.error) for scan in scans if scan.error), None),
        _stats(scans, time.monotonic() - started) if include_stats else None,
    )


def _settings(options: SearchOptions) -> Settings:
    if not isinstance(options.get("ssl"), bool | None):
        raise InputError(
            "ssl is True or False.", "To trust an authority, pass settings=Settings(ca_file=PATH)."
        )
    base = options.get("settings") or Settings(request_timeout=5, request_retries=3)
    values = {setting: options.get(name) for name, setting in _SETTING_OF.items()}
    values["request_timeout"] = _seconds(options.get("request_timeout"))
    rate = options.get("requests_per_host_per_sec", 5)
    return base.replace(
        per_host_delay=max(options.get("delay") or base.per_host_delay, 1 / rate if rate else 0),
        per_host_concurrency=options.get("concurrency", 10),
        **{name: value for name, value in values.items() if value is not None},
    )


def _seconds(timeout: float | ClientTimeout | None) -> float | None:
    """There is one deadline for a request, so a time-out without a `total` gives the sum of its parts."""
    if isinstance(timeout, ClientTimeout):
        return (
            timeout.total or (timeout.connect or timeout.sock_connect or 0) + (timeout.sock_read or 0) or None
        )
    return timeout


def _scan_options(try_urls: Guesses, options: SearchOptions) -> ScanOptions:
    paths = [try_urls] if isinstance(try_urls, str) else try_urls if isinstance(try_urls, Iterable) else ()
    is_thorough = try_urls is True or options.get("full_crawl")
    return ScanOptions(
        guess=When.ALWAYS if try_urls is True else When.NEVER,
        paths=tuple(paths),
        sitemaps=When.ALWAYS if is_thorough else When.IF_NOTHING_FOUND,
        home_page=options.get("crawl_hosts", True),
        every_page=options.get("full_crawl", False),
        max_depth=options.get("max_depth", 10),
        concurrency=options.get("concurrency", 10),
        total_timeout=30 if (total := _seconds(options.get("total_timeout"))) is None else total,
        substitutes=When.NEVER,
        favicon_data=options.get("favicon_data_uri", True),
    )


def _search_error(url: str, error: FeedwrightError) -> SearchError:
    status = error.status if isinstance(error, FetchError) else None
    kind = _ERROR_TYPES.get(error.code, ErrorType.HTTP_ERROR if status else ErrorType.OTHER)
    return SearchError(url, kind, str(error), status, type(error).__name__)


def _stats(scans: list[Scan], seconds: float) -> dict[str, Any]:
    traffic = [scan.traffic for scan in scans]
    failures = sum((each.failures for each in traffic), Counter[str]())
    fetched = sum(each.fetched for each in traffic)
    total = fetched + failures.total()
    return {
        "summary": {
            "total_duration_sec": round(seconds, 2),
            "total_requests": total,
            "success_rate": round(fetched / total, 3) if total else 0.0,
        },
        "requests": {"queued": total, "successful": fetched, "failed": failures.total()},
        "status_codes": dict(sum((each.statuses for each in traffic), Counter[int]())),
        "errors": {"by_category": dict(failures)},
        "content": {"total_bytes": sum(each.bytes for each in traffic)},
    }

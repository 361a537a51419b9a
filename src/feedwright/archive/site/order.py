"""What a user asked of a site crawl, and which addresses that lets in."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from feedwright.fetch.options import origin_of
from feedwright.model.addresses import host_of, normalize_address, without_credentials
from feedwright.model.errors import InputError

MOST_PAGES = 250_000


@dataclass(frozen=True, slots=True)
class Patterns:
    """Regexes on an address. With no `allow`, all that is not denied fits."""

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for pattern in (*self.allow, *self.deny):
            _searcher(pattern)

    def denies(self, url: str) -> bool:
        return _any_found(self.deny, url)

    def fit(self, url: str) -> bool:
        return (not self.allow or _any_found(self.allow, url)) and not self.denies(url)


@dataclass(frozen=True, slots=True)
class Rule:
    patterns: Patterns
    is_story: bool
    follow: bool = True
    """Whether the links on the pages that it matches are followed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SiteCrawl:
    start_urls: tuple[str, ...]
    """The first is the site's own address."""
    name: str | None = None
    """The records' source. None is the saved source's name, or else the host."""
    source_id: int | None = None
    """The source that the records belong to, and whose options apply. None is the one at the site's address."""
    domains: tuple[str, ...] = ()
    """They belong to the site too, with their subdomains."""
    patterns: Patterns = Patterns()
    rules: tuple[Rule, ...] = ()
    """A spider's. They alone then say what is followed, and what is a story."""
    only_named: bool = False
    """The start addresses are the stories, and no link is followed."""
    since: datetime | None = None
    until: datetime | None = None
    limit: int | None = None
    """The most stories in this run."""
    max_pages: int = MOST_PAGES
    """The most addresses to fetch in this run."""
    retry_failed: bool = False
    archives: bool = True
    """False where the stories are only passed on."""
    list_only: bool = False
    """Find the stories, and fetch only the pages that this takes."""
    typed: bool = False
    """The user named the hosts on the command line or in code, so they may be private. Never for a server."""

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError("The number of stories must be at least 1.")

    @property
    def site(self) -> str:
        return f"{origin_of(self.start_urls[0])}/" if self.only_named else self.start_urls[0]

    @property
    def finds_stories_itself(self) -> bool:
        return not (self.rules or self.only_named)

    @property
    def identity(self) -> str:
        """Runs that have the same one share a frontier. The other choices only rule its addresses in or out."""
        return repr(
            (tuple(map(without_credentials, self.start_urls)), self.rules, self.only_named, self.domains)
        )

    def is_on_site(self, url: str) -> bool:
        place = _place(url)
        return place in _places(self.start_urls) or any(
            f".{place[0]}".endswith(f".{one}") for one in self.domains
        )

    def may_fetch(self, url: str) -> bool:
        return (self.only_named or self.is_on_site(url)) and not self.patterns.denies(url)

    def rules_for(self, url: str) -> list[Rule]:
        return [rule for rule in self.rules if rule.patterns.fit(url)]

    def rules_out(self, first: datetime | None, last: datetime | None) -> bool:
        """Whether nothing that was published between these times is wanted."""
        return bool(
            (self.since and last and last < self.since) or (self.until and first and first > self.until)
        )


def domain_of(typed: str) -> str:
    """A domain as people write it: also as an address, with a port, or after `*.`."""
    return host_of(normalize_address(typed.strip().lstrip("*."))).removeprefix("www.")


def _place(url: str) -> tuple[str, int | None]:
    """A site is the same with and without `www`, and by http and https."""
    port = urlsplit(url).port
    return host_of(url).removeprefix("www."), None if port in (80, 443) else port


@lru_cache(maxsize=8)
def _places(urls: tuple[str, ...]) -> set[tuple[str, int | None]]:
    return set(map(_place, urls))


def _any_found(patterns: Iterable[str], url: str) -> bool:
    return any(_searcher(pattern)(text) for pattern in patterns for text in {url, unquote(url)})


@lru_cache(maxsize=256)
def _searcher(pattern: str) -> Callable[[str], object]:
    """RE2 takes linear time on any address. Spiders are written for Python, so it has the look-arounds."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        search: Callable[[str], object] = re2.compile(pattern, options).search
    except (re2.error, UnicodeError):
        try:
            return re.compile(pattern).search
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(f"The regex '{pattern}' is not valid: {error}.") from None
    return search

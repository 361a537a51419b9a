"""Feeds that were fetched and parsed: which are the same, and which suits the page that was asked about."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from urllib.parse import unquote, urlsplit

from feedwright.discover.addresses import comparable, is_home, same_site
from feedwright.discover.candidates import KNOWN, Candidate
from feedwright.discover.pages import PageClues
from feedwright.extraction.native import FeedFacts
from feedwright.model.feed import Feed
from feedwright.page.relations import usable_link

_DAY = timedelta(days=1)

_COMMENTS_ADDRESS = re.compile(r"[/=_.-]comments?(?:[/&._]|-(?:rss|atom|feed)|$)|\.disqus\.com/")
_COMMENTS_TITLE = re.compile(
    r"^comments (?:on|for)\b|comments feed|^(?:all|recent|latest) comments$|[:»|-] comments$"
)
_PLAIN_WORDS = frozenset(
    {"rss", "atom", "rdf", "xml", "json", "feed", "feeds", "index", "default", "html", "htm", "php", "aspx"}
    | {"category", "tag", "section", "topic", "all", "main", "home", "latest", "posts", "format"}
)
_DEAD_AFTER = timedelta(days=365)
_FRESH_FOR = timedelta(days=30)
# Each of these outweighs all the merits together.
_ASKED_FOR, _COMMENTS, _DEAD = 1000, -400, -200
_COVERING_SHARE = 0.5


@dataclass(slots=True, kw_only=True)
class VerifiedFeed:
    url: str
    feed: Feed
    facts: FeedFacts
    fetched_at: datetime
    content_type: str = ""
    content_length: int = 0
    candidates: list[Candidate] = field(default_factory=list)
    """Every mention that led here."""
    score: int = 0

    @property
    def title(self) -> str:
        return self.facts.title or next(
            (candidate.title for candidate in self.candidates if candidate.title), ""
        )

    @property
    def is_asked_for(self) -> bool:
        """The user gave this feed's own address."""
        return any(candidate.source == "direct" for candidate in self.candidates)

    @property
    def story_links(self) -> list[str]:
        return [comparable(item["link"]) for item in self.feed["items"]]

    @property
    def last_updated(self) -> datetime | None:
        """When the newest item appeared. Many feeds give the time of the request as their own date."""
        return max(self._dates(), default=self.facts.updated)

    @property
    def velocity(self) -> float:
        """Items per day, between the oldest and the newest."""
        dates = self._dates()
        if len(dates) < 2 or max(dates) == min(dates):
            return 0.0
        return round((len(dates) - 1) / ((max(dates) - min(dates)) / _DAY), 3)

    def _dates(self) -> list[datetime]:
        dates = (item["pubdate"] for item in self.feed["items"])
        return [date for date in dates if date and date <= self.fetched_at + _DAY]


def distinct(feeds: Iterable[VerifiedFeed]) -> list[VerifiedFeed]:
    """One of each feed, at the address that it calls its own, else at the one most surely meant."""
    copies: dict[Hashable, list[VerifiedFeed]] = {}
    for found in feeds:
        copies.setdefault(_identity(found), []).append(found)
    kept = []
    for group in copies.values():
        best = max(group, key=_authority)
        best.candidates = [candidate for found in group for candidate in found.candidates]
        kept.append(best)
    return kept


def _identity(found: VerifiedFeed) -> Hashable:
    """The RSS and Atom forms of one list stay apart, since a reader may need either."""
    titles = tuple(item["title"] for item in found.feed["items"])
    # An item with no link of its own is given the address of its feed.
    links = tuple(link for link in found.story_links if link != comparable(found.url))
    return found.facts.version, found.facts.title, titles, links, not titles and found.facts.link


def _authority(found: VerifiedFeed) -> tuple[bool, bool, float, bool, int]:
    return (
        found.is_asked_for,
        found.url == found.facts.self_url,
        max(candidate.confidence for candidate in found.candidates),
        found.url.startswith("https:"),
        -len(found.url),
    )


def ranked(feeds: list[VerifiedFeed], url: str, page: PageClues | None) -> list[VerifiedFeed]:
    """`feeds` with their scores, the best first. `page` is what stands at `url`, if that is a page."""
    mentions = list(dict.fromkeys(candidate.url for candidate in page.candidates)) if page else []
    links = {comparable(link) for link in page.own_links} if page else set()
    for found in feeds:
        own_candidates = [candidate for candidate in found.candidates if candidate.url in mentions]
        merits = _section_merit(found, url, links) + _standing(found, url, own_candidates)
        faults = _COMMENTS * is_comments(found) + _DEAD * is_dead(found)
        found.score = round(merits) + _ASKED_FOR * found.is_asked_for + faults
    return sorted(feeds, key=lambda found: -found.score)


def ranked_candidates(candidates: list[Candidate], url: str) -> list[Candidate]:
    """The same order, as far as it can be told without fetching."""
    return sorted(
        candidates,
        key=lambda candidate: (
            _is_named_comments(candidate.url, candidate.title),
            -len(_words(candidate.url) & _words(url)),
            -candidate.confidence,
        ),
    )


def is_comments(found: VerifiedFeed) -> bool:
    links = [item["link"] for item in found.feed["items"]]
    to_comments = sum("#comment" in link or "showComment=" in link for link in links)
    return _is_named_comments(found.url, found.title) or to_comments > len(links) / 2


def is_own(found: VerifiedFeed, url: str) -> bool:
    """False for another site's feed that the site at `url` merely links to."""
    addresses = [found.url, found.facts.link, *(item["link"] for item in found.feed["items"][:1])]
    is_declared = any(candidate.confidence >= KNOWN for candidate in found.candidates)
    return is_declared or any(same_site(link, url) for link in addresses if link and usable_link(url, link))


def is_dead(found: VerifiedFeed) -> bool:
    updated = found.last_updated
    return not found.feed["items"] or bool(updated and found.fetched_at - updated > _DEAD_AFTER)


def covers(found: VerifiedFeed, listing: Feed, page_url: str) -> bool:
    """Whether a subscriber to this feed gets the page's stories, and not mostly others.

    Either list may reach further back than the other. A front page shows a selection of a site's stories.
    """
    shown, links = {comparable(item["link"]) for item in listing["items"]}, found.story_links
    titles = {item["title"].casefold() for item in listing["items"]}
    # Feeds often link through a counter, so a story is also known by its title.
    places = [
        place
        for place, (link, item) in enumerate(zip(links, found.feed["items"], strict=True))
        if link in shown or item["title"].casefold() in titles
    ]
    if not places or len(places) < _COVERING_SHARE * min(len(shown), len(links)):
        return False
    return is_home(page_url) or len(places) > _COVERING_SHARE * (places[-1] - places[0] + 1)


def _is_named_comments(url: str, title: str) -> bool:
    return bool(_COMMENTS_ADDRESS.search(url.lower()) or _COMMENTS_TITLE.search(title.lower()))


def _section_merit(found: VerifiedFeed, url: str, page_links: Collection[str]) -> float:
    """From -12 to 110: how well the feed's address, name and stories match the page."""
    section = _words(url)
    own = _words(found.url)
    link = (found.facts.link and usable_link(url, found.facts.link)) or ""
    merit = -4.0 * min(len(own - section), 3)
    if link and comparable(link) == comparable(url):
        merit += 20
    stories = found.story_links
    if section:
        named = own | _words(link) | set(re.findall(r"\w+", found.title.lower()))
        merit += 30 * bool(section & named) + 20 * len(section & named) / len(section)
        merit += 20 * sum(story.startswith(f"{comparable(url)}/") for story in stories) / max(len(stories), 1)
    return merit + 20 * sum(story in page_links for story in stories) / max(len(stories), 1)


def _standing(found: VerifiedFeed, url: str, own_candidates: list[Candidate]) -> float:
    """From 0 to 70: how plainly the page offers the feed, whose it is, and how well it is kept."""
    merit = 25 * max((candidate.confidence for candidate in own_candidates), default=0)
    merit += 30 * is_own(found, url)
    updated = found.last_updated
    merit += 8 * bool(updated and found.fetched_at - updated < _FRESH_FOR)
    return merit + 5 * (not found.facts.bozo) + 2 * bool(found.facts.hubs)


def _words(url: str) -> set[str]:
    parts = urlsplit(url)
    words = re.findall(r"[^\W_]+", unquote(f"{parts.path} {parts.query}").lower())
    return {word for word in words if word.rstrip("0123456789") not in _PLAIN_WORDS}

"""Which address a crawl takes next, and what it learns from each. Every call is one transaction."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from feedwright.archive.site.addresses import (
    SLACK,
    Address,
    days_of,
    days_of_sitemap,
    describe,
    key_of,
    number_of,
)
from feedwright.archive.site.indexes import Link
from feedwright.archive.site.order import SiteCrawl
from feedwright.archive.site.turns import Turn, has_day, turn_of, worth_following
from feedwright.article.extraction import ArticleReading
from feedwright.dates import DateReader
from feedwright.model.article import Article, Record
from feedwright.model.crawl import Standing, State, Target
from feedwright.store import Connection, crawls
from feedwright.store.archive import records
from feedwright.store.crawls import Tally

MOST_BARREN_OF_A_SHAPE = 50
MOST_BARREN = 1000
"""Pages in a row that led to no new story, after which links are no longer followed: of one shape, and in all."""

_ANY_SHAPE = 0
_PATIENCE_WITH_LISTS = 2
_WEIGHT_OF_A_DEAD_LINK = 5
_LINKS_AT_ONCE = 1000
_PROOF_OF_A_SHAPE = 10


@dataclass(slots=True)
class Visited:
    """What came of one address. `target` is as it is to be stored."""

    target: Target
    links: Iterable[Link] = ()
    record: Record | None = None
    reading: ArticleReading | None = None
    article: Article | None = None
    """That of `reading`, less the site's boilerplate."""
    aliases: list[str] = field(default_factory=list)
    """Other addresses that were fetched for it: where it redirects to, and its story's later pages."""
    canonical: str | None = None
    is_listing: bool = False
    may_pass: bool = False
    """It failed for a reason that says nothing of its address."""
    page_digest: int | None = None
    """Of the whole page, where the target's is that of its story."""


class Batch(NamedTuple):
    to_fetch: list[Target]
    listed: list[Target]
    """Stories that are known for such without being fetched, in a crawl that only lists."""
    ruled_out: int
    is_last: bool


def _needless(connection: Connection, links: list[str]) -> set[str]:
    return crawls.archived_among(connection, links) | records.deleted_among(connection, links)


@dataclass(slots=True)
class Frontier:
    crawl: SiteCrawl
    now: datetime
    dates: DateReader = field(init=False)
    crawl_id: int = 0
    run: int = 0
    waiting: int = 0
    _look_ahead: int = 0

    def __post_init__(self) -> None:
        self.dates = DateReader(now=self.now)

    def begin(self, connection: Connection, key: str, most_attempts: int, sitemaps: list[str]) -> None:
        crawl = self.crawl
        self.crawl_id, self.run = crawls.begin_run(
            connection, key, None if crawl.retry_failed else most_attempts
        )
        if crawl.retry_failed:
            crawls.release(connection, self.crawl_id, None)
        standing = Standing.NAMED if crawl.only_named else Standing.LINKED
        starts = [Link(url, standing=standing) for url in crawl.start_urls]
        self._offer(connection, starts + [Link(url, "sitemap") for url in sitemaps], None)
        self.waiting = crawls.count_in_state(connection, self.crawl_id, "waiting")

    def take(self, connection: Connection, busy: set[int], most: int) -> Batch:
        """Up to `most` addresses to fetch. Those before them that need no request are settled on the way."""
        waiting = crawls.next_waiting(connection, self.crawl_id, len(busy) + most + self._look_ahead)
        if any(one.id in busy and one.priority < Turn.STORY for one in waiting):
            # What a sitemap or a feed says of a page may spare the request for it.
            waiting = [one for one in waiting if one.priority < Turn.STORY]
        targets = [one for one in waiting if one.id not in busy]
        first_turn = [one for one in targets if one.priority < Turn.STORY]
        targets = first_turn or targets
        archived = _needless(connection, [one.url for one in targets])
        to_fetch: list[Target] = []
        listed: list[Target] = []
        settled: list[Target] = []
        for target in targets:
            if len(to_fetch) + len(listed) == most:
                break
            state = self._without_fetching(connection, target, is_archived=target.url in archived)
            if state is None:
                to_fetch.append(target)
                continue
            settled.append(replace(target, state=state))
            if state == "story" and self.crawl.list_only:
                listed.append(target)
        crawls.save(connection, settled)
        self.waiting -= len(settled)
        # Addresses that are ruled out come in long runs.
        self._look_ahead = min(2 * (len(settled) - len(listed)), _LINKS_AT_ONCE)
        return Batch(to_fetch, listed, sum(one.state == "skipped" for one in settled), is_last=not targets)

    def _without_fetching(self, connection: Connection, target: Target, *, is_archived: bool) -> State | None:
        crawl = self.crawl
        if target.depth == 0 and not crawl.only_named:
            return None
        if crawl.patterns.denies(target.url) or self._is_outside_period(target):
            return "skipped"
        if is_archived and not target.revisit:
            return "story"
        tally, address = self._tally(connection, target.shape), describe(target.url)
        if target.kind == "page" and self._is_surely_story(target, address, tally):
            if not crawl.patterns.fit(target.url):
                return "skipped"
            is_dated = target.published and not crawl.rules_out(
                target.published + SLACK, target.published - SLACK
            )
            if crawl.list_only and (is_dated or not (crawl.since or crawl.until)):
                return "story"
        # A sitemap's entries end, and a page that is read again has been of use.
        if target.revisit or target.run or (target.kind == "page" and target.standing == Standing.MAPPED):
            return None
        if target.standing < Standing.IN_FEED and not crawl.only_named:
            is_lost = (
                target.standing <= Standing.MAPPED
                and self._tally(connection, _ANY_SHAPE).barren >= MOST_BARREN
            )
            patience = _PATIENCE_WITH_LISTS if target.standing == Standing.LISTED_WITH_DATE else 1
            if is_lost or tally.barren >= patience * MOST_BARREN_OF_A_SHAPE:
                return "held"
        return None

    def _is_outside_period(self, target: Target) -> bool:
        crawl, published = self.crawl, target.published
        if not (crawl.since or crawl.until):
            return False
        if published:
            # A story that was fetched has its own date, and any other a listing's local day.
            slack = SLACK * (not target.run and target.standing < Standing.IN_FEED)
            return crawl.rules_out(published - slack, published + slack)
        if target.digest and target.standing == Standing.NAMED:
            return True  # It was read before, and has no date.
        days = days_of(target.url, self.dates) if target.kind == "page" else days_of_sitemap(target.url)
        if days and crawl.rules_out(days.first - SLACK, days.last + SLACK):
            return True
        # Sitemaps often leave a list's date as it was when stories are added to it.
        address = describe(target.url)
        is_front = (
            target.standing == Standing.MAPPED and address.role == "section" and not address.page_number
        )
        return not is_front and crawl.rules_out(None, target.latest and target.latest + SLACK)

    def _is_surely_story(self, target: Target, address: Address, tally: Tally) -> bool:
        if target.standing >= Standing.IN_FEED:
            return True
        if address.role != "other" or address.is_index or not self.crawl.finds_stories_itself:
            return False
        is_proven = tally.stories >= _PROOF_OF_A_SHAPE and not tally.others
        return (
            is_proven
            or target.standing == Standing.LISTED_WITH_DATE
            or has_day(target.url, address, self.dates)
        )

    def finish(self, connection: Connection, visited: Visited) -> Record | None:
        """Store all that one visit brought. Gives its record, unless the story has one already."""
        target, record = visited.target, visited.record
        (stored,) = crawls.by_keys(connection, self.crawl_id, [target.key]).values()
        if stored.standing > target.standing and target.state == "read" and target.kind == "page":
            target.state = self._state_when_raised(target, stored.standing)
        target.standing = max(stored.standing, target.standing)
        is_first_visit, target.run = not target.run, self.run
        others = crawls.by_keys(connection, self.crawl_id, {*map(key_of, visited.aliases)} - {target.key})
        twin = crawls.same_content(connection, self.crawl_id, target)
        is_repeat = stored.state == "story" or any(one.state == "story" for one in others.values())
        if record:
            # A server that ignores a parameter shows its list again, at an address that may look like a story's.
            shown = crawls.same_content(
                connection, self.crawl_id, replace(target, digest=visited.page_digest)
            )
            is_repeat = is_repeat or bool(shown and describe(shown.url).is_index)
            is_repeat = is_repeat or bool(twin and twin.state == "story")
            record = None if is_repeat else self._keep(connection, visited, record)
        elif twin and target.depth and is_first_visit:
            visited.links = ()
        self.waiting -= (stored.state == "waiting") - (target.state == "waiting")
        self._settle_aliases(connection, visited)

        new, first_listed = self._offer(connection, visited.links, target)
        if target.state == "read" and target.kind == "page" and not target.revisit:
            is_useful = (
                (new > 0 or target.depth < 2) if visited.is_listing else (new > 0 and "?" not in target.url)
            )
            target.revisit = self._shows_news(target, is_useful=is_useful)
        crawls.save(connection, [target])
        if is_first_visit and not visited.may_pass:
            is_story = bool(record) or (target.state == "skipped" and not twin)
            is_fruitful = is_story or bool(first_listed) or (target.kind != "page" and new > 0)
            self._count(connection, target, is_story=is_story, is_fruitful=is_fruitful)
        return record

    def _keep(self, connection: Connection, visited: Visited, record: Record) -> Record | None:
        if visited.canonical and key_of(visited.canonical) != key_of(record.link):
            named = crawls.by_keys(connection, self.crawl_id, [key_of(visited.canonical)]).get(
                key_of(visited.canonical)
            )
            if named and named.state == "story" and named.title == record.title:
                return None
            # Some sites call one page the canonical form of all.
            if not named or named.state == "waiting":
                record = replace(record, link=visited.canonical)
                visited.aliases.append(visited.canonical)
        elif visited.canonical:
            record = replace(record, link=visited.canonical)
        if not self.crawl.archives:
            return record
        if len(record.link) > records.LONGEST_LINK or _needless(connection, [record.link]):
            return None
        records.save(connection, record, visited.reading.fingerprints if visited.reading else None)
        return record

    def _settle_aliases(self, connection: Connection, visited: Visited) -> None:
        target = visited.target
        if target.state not in ("story", "read"):
            return
        aliases = {key_of(url): url for url in visited.aliases}
        aliases.pop(target.key, None)
        known = crawls.by_keys(connection, self.crawl_id, aliases)
        found = [
            known.get(key) or Target(key=key, url=url, depth=target.depth + 1) for key, url in aliases.items()
        ]
        waiting = (one for one in found if one.state == "waiting")
        done = [replace(one, state=target.state, run=self.run, title=target.title) for one in waiting]
        crawls.save(connection, [one for one in done if one.id])
        crawls.add(connection, self.crawl_id, [one for one in done if not one.id])
        self.waiting -= sum(bool(one.id) for one in done)

    def _shows_news(self, target: Target, *, is_useful: bool) -> bool:
        """Whether a later run must read the page again: it is where a list starts, and that list may grow."""
        address = describe(target.url)
        if not is_useful or address.page_number is not None or target.priority in (Turn.SEQUEL, Turn.LAST):
            return False
        if address.role == "period":
            days = days_of(target.url, self.dates)
            return days is not None and days.first <= self.now <= days.last + SLACK
        return address.role != "tag" and (target.depth < 4 or address.role == "section")

    def _count(self, connection: Connection, target: Target, *, is_story: bool, is_fruitful: bool) -> None:
        shapes = {target.shape, _ANY_SHAPE, target.parent_shape if is_story else None}
        for shape in (one for one in shapes if one is not None):
            before = self._tally(connection, shape)
            # What a sitemap names is fetched in any case, and says nothing of where links lead.
            own = shape == target.shape
            weight = _WEIGHT_OF_A_DEAD_LINK if own and target.state == "failed" and not before.stories else 1
            barren = 0 if is_fruitful else before.barren + weight * (target.standing != Standing.MAPPED)
            after = Tally(before.stories + (own and is_story), before.others + (own and not is_story), barren)
            if after != before:
                crawls.save_tally(connection, self.crawl_id, shape, after)
            if is_fruitful and shape != _ANY_SHAPE and before.barren >= MOST_BARREN_OF_A_SHAPE:
                self.waiting += crawls.release(connection, self.crawl_id, shape)

    def _tally(self, connection: Connection, shape: int | None) -> Tally:
        return crawls.tally_of(connection, self.crawl_id, shape)

    def _offer(self, connection: Connection, links: Iterable[Link], parent: Target | None) -> tuple[int, int]:
        """Gives how many addresses were new, and how many known stories no list had shown before."""
        new = first_listed = 0
        sequels: list[int] = []
        wanted = worth_following(self.crawl, links, parent)
        while chunk := list(islice(wanted, _LINKS_AT_ONCE)):
            # Of two spellings of one address, the better attested counts.
            offered = {key_of(link.url): link for link in sorted(chunk, key=lambda link: link.standing)}
            order = dict.fromkeys(key_of(link.url) for link in chunk)
            known = crawls.by_keys(connection, self.crawl_id, offered)
            added = [self._target(key, offered[key], parent) for key in order if key not in known]
            changed = []
            for key, old in known.items():
                link = offered[key]
                sequels += [key] * link.is_next
                if (merged := self._merged(old, link, parent)) != old and key != (parent and parent.key):
                    changed.append(merged)
                    self.waiting += (merged.state == "waiting") - (old.state == "waiting")
                    is_raised = old.standing < Standing.LISTED <= link.standing
                    first_listed += is_raised and old.state in ("story", "skipped")
            crawls.add(connection, self.crawl_id, added)
            crawls.save(connection, changed)
            new += len(added)
        if new:
            # A list that has grown may have pushed new stories on to its next page.
            read = crawls.by_keys(connection, self.crawl_id, sequels).values()
            again = [
                replace(one, state="waiting")
                for one in read
                if one.state in ("read", "failed") and one.run < self.run
            ]
            crawls.save(connection, again)
            self.waiting += len(again)
        self.waiting += new
        return new, first_listed

    def _target(self, key: int, link: Link, parent: Target | None) -> Target:
        address = describe(link.url)
        is_root = parent is None and not self.crawl.only_named
        # A sitemap with a date is read again when its index gives another, and a next page when its list grows.
        is_living = link.kind != "page" and not link.is_next and not self._is_over(link)
        return Target(
            key=key,
            url=link.url,
            kind=link.kind,
            priority=turn_of(self.crawl, link, parent, self.dates),
            depth=0
            if parent is None
            else parent.depth + (2 if parent.kind != "page" and link.kind == "page" else 1),
            standing=link.standing,
            shape=address.shape if link.kind == "page" else number_of(link.kind, address.shape),
            parent_shape=parent.shape if parent else None,
            title=link.title,
            published=None if address.is_index and link.standing < Standing.IN_FEED else link.published,
            latest=link.latest,
            revisit=is_root or is_living,
        )

    def _is_over(self, link: Link) -> bool:
        """A date without a time does not change when a second story is added on that day."""
        return link.latest is not None and link.latest + 2 * SLACK < self.now

    def _merged(self, old: Target, link: Link, parent: Target | None) -> Target:
        is_better = link.standing > old.standing
        is_later = link.latest is not None and link.latest != old.latest
        if parent is None or link.kind != old.kind or not (is_better or is_later or old.state == "waiting"):
            return old
        given = self._target(old.key, link, parent)
        new = replace(old, priority=min(old.priority, given.priority), depth=min(old.depth, given.depth))
        if is_later:
            new.latest = link.latest
            if old.state == "skipped" or (old.kind == "sitemap" and old.state == "read"):
                new.state, new.revisit = "waiting", given.revisit
        if is_better:
            new.standing, new.parent_shape = link.standing, parent.shape
            if old.state != "story":
                new.title, new.published = link.title or old.title, given.published or old.published
            if old.state == "held" or (old.state == "read" and old.kind == "page"):
                new.state = self._state_when_raised(old, link.standing)
        return new

    def _state_when_raised(self, target: Target, standing: int) -> State:
        """A page that did not look like a story is judged again once a feed or a dated list names it."""
        address = describe(target.url)
        may_be_story = address.role == "other" and not address.is_index and not target.revisit
        is_worth_it = standing >= Standing.IN_FEED or (standing == Standing.LISTED_WITH_DATE and may_be_story)
        return "waiting" if is_worth_it or target.state == "held" else "read"

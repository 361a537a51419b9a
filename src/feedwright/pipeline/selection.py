"""The last steps of every feed: full text, filter, order, limit. The one result that they give."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING, Literal

from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed, Item

if TYPE_CHECKING:
    from feedwright.extraction.spec import Spec
    from feedwright.extraction.strategies import Extraction
    from feedwright.model.fetch_errors import FetchError
    from feedwright.model.report import Report
    from feedwright.model.source import Learned
    from feedwright.pipeline.definition import FeedDefinition

CacheState = Literal["hit", "revalidated", "miss", "off"]
AddText = Callable[[Sequence[Item]], Awaitable[list[Item]]]


@dataclass(frozen=True, slots=True)
class FeedResult:
    feed: Feed
    found: int = 0
    """How many items there were before the filter."""
    errors: Sequence[FeedwrightError] = ()
    """Of the addresses that gave no feed."""
    is_read: bool = True
    """False if none gave one."""
    reports: Sequence[Report] = ()
    spec: Spec | None = None
    """Reports and a spec are there only if the definition asks to explain."""
    learned: Learned | None = field(default=None, repr=False)
    """What to remember for the next reading. None says to keep what is stored."""
    cache_state: CacheState = "off"
    interruption: FetchError | None = None
    """The passing fault for which the later pages are missing."""

    @classmethod
    def of_page(cls, page: Extraction, cache_state: CacheState = "off") -> FeedResult:
        return cls(
            page.feed,
            errors=[page.failure] if page.failure else (),
            is_read=not page.failure,
            reports=[page.report] if page.report else (),
            spec=page.spec,
            learned=page.learned,
            cache_state=cache_state,
        )

    @property
    def failure(self) -> FeedwrightError | None:
        return None if self.is_read else self.errors[0]

    @property
    def report(self) -> Report | None:
        return self.reports[0] if self.reports else None


def select(built: FeedResult, definition: FeedDefinition) -> FeedResult:
    """Filter, order and limit, for items that have all the text that they will get."""
    feed, wanted = built.feed.copy(), definition.wanted.in_language(built.feed["language"])
    items = feed["items"]
    feed["items"] = _ordered(list(filter(wanted.accepts, items)), definition)[: wanted.limit]
    if (wanted.since or wanted.until) and (undated := sum(item["pubdate"] is None for item in items)):
        feed["provenance"] = provenance = feed["provenance"].copy()
        warning = f"Left out for want of a date to compare: {undated} of {len(items)} items."
        provenance["warnings"] = [*provenance["warnings"], warning]
    return replace(built, feed=feed, found=built.found or len(items))


async def with_needed_text(built: FeedResult, definition: FeedDefinition, add_text: AddText) -> FeedResult:
    """No story is fetched that is ruled out already, and none once the limit is filled."""
    wanted, feed = definition.wanted.in_language(built.feed["language"]), built.feed.copy()
    waiting = _ordered([one for one in feed["items"] if wanted.before_text(one) is not False], definition)
    # An undated story may turn out to be the newest.
    is_in_order = definition.order == "page" or all(item["pubdate"] for item in waiting)
    room = wanted.limit if is_in_order and wanted.limit is not None else len(waiting)
    found, feed["items"] = len(feed["items"]), []
    while waiting and room > 0:
        batch, waiting = waiting[:room], waiting[room:]
        texts = iter(await add_text(list(filter(_has_a_page, batch))))
        batch = [next(texts) if _has_a_page(item) else item for item in batch]
        feed["items"] += batch
        room -= sum(map(wanted.accepts, batch))
    return replace(built, feed=feed, found=found)


def _has_a_page(item: Item) -> bool:
    """In a merged feed, an entry without one links to its source."""
    return "source" not in item or item["link"].partition("#")[0] != item["source"]["link"]


def _ordered(items: list[Item], definition: FeedDefinition) -> list[Item]:
    return sorted(items, key=age) if definition.order == "newest" else items


def age(item: Item) -> float:
    """The key that sorts the newest first, and the undated last."""
    return -item["pubdate"].timestamp() if item["pubdate"] else inf

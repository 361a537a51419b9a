"""Follow a listing's next links, and join its pages into one feed."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable
from datetime import datetime

from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed, Item
from feedwright.model.links import story_address
from feedwright.model.public import Cover
from feedwright.model.secrets import redact
from feedwright.pipeline.definition import FeedDefinition

log = logging.getLogger(__name__)

# A page's order is judged by its last dates, since its first items may be pinned.
_TAIL = 3

WantsMore = Callable[[Feed, int], Awaitable[bool]]
"""Whether to read on, given the pages so far as one feed, and their number."""


async def follow_pages(
    first: Feed,
    read_page: Callable[[str], Awaitable[Feed]],
    definition: FeedDefinition,
    wants_more: WantsMore | None = None,
) -> tuple[Feed, FeedwrightError | None]:
    """Items stay in page order. A later page that fails gives a warning and its error, and stays `next_url`."""
    feed, page, wanted = first.copy(), first, definition.wanted.in_language(first["language"])
    is_kept = wanted.before_text if definition.settings.full_text else wanted.accepts
    feed["provenance"] = first["provenance"].copy()
    warnings = feed["provenance"]["warnings"] = list(first["provenance"]["warnings"])
    items = feed["items"] = list(first["items"])
    visited = {story_address(first["provenance"]["effective_url"])}
    known = {key for item in items for key in _identities(item, first)}
    for number in range(2, definition.max_pages + 1):
        url = feed["next_url"]
        is_full = wanted.limit is not None and sum(bool(is_kept(item)) for item in items) >= wanted.limit
        if not url or is_full or (wanted.since and _reaches_back(page, wanted.since)):
            break
        if story_address(url) in visited:
            log.info("The next link leads back to %s.", redact(url))
            feed["next_url"] = None
            break
        if wants_more and not await wants_more(feed, number - 1):
            break
        try:
            page = await read_page(url)
        except FeedwrightError as error:
            warnings.append(redact(f"Stopped before page {number}: {error.message}"))
            return feed, error
        visited.update(map(story_address, (url, page["provenance"]["effective_url"])))
        fresh = [item for item in page["items"] if known.isdisjoint(_identities(item, page))]
        known.update(key for item in fresh for key in _identities(item, page))
        if "native_format" in page:
            # An entry with no page of its own links to the feed, and only the first page's address gets hidden.
            later, own = page["provenance"]["effective_url"], first["provenance"]["effective_url"]
            fresh = list(map(Cover([later], own, is_native=True).item, fresh))
        items += fresh
        # Many sites answer any page number past the last with a page that they have shown already.
        feed["next_url"] = page["next_url"] if fresh else None
    return feed, None


def _identities(item: Item, page: Feed) -> tuple[str, str]:
    """The id of a story that shares its link differs from page to page, so link and title count too."""
    is_linkless = item["link"] == page["provenance"]["effective_url"]
    place = item["unique_id"] if is_linkless else story_address(item["link"])
    return item["unique_id"], f"{place} {item['pubdate'] and item['pubdate'].date()} {item['title']}"


def _reaches_back(page: Feed, since: datetime) -> bool:
    """Whether the pages after this one can only hold older items than `since`."""
    dates = [date for item in page["items"] if (date := item["pubdate"])]
    if not dates or (dates == sorted(dates) and dates[0] < dates[-1]):
        return False
    tail = dates[-_TAIL:]
    return (tail[-1] if tail == sorted(tail, reverse=True) else max(dates)) < since

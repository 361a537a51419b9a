"""Several feeds as one: the pages of a listing, or the feeds of several addresses."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from hashlib import md5

from feedwright.model.errors import FeedwrightError
from feedwright.model.feed import Feed, Item, Provenance
from feedwright.model.links import story_address
from feedwright.model.secrets import redact
from feedwright.pipeline.definition import FeedRequest
from feedwright.pipeline.selection import age

log = logging.getLogger(__name__)

_TITLES_SHOWN = 3
# A page's order is judged by its last dates, since its first items may be pinned.
_TAIL = 3


def merge_feeds(feeds: Sequence[Feed]) -> Feed:
    """Newest first, then the undated items of each feed in turn. Of a story in several, the first stays."""
    if len(feeds) == 1:
        return feeds[0]
    first, sources = feeds[0], [feed["provenance"] for feed in feeds]
    titles = list(dict.fromkeys(feed["title"] for feed in feeds))
    more = f" and {len(titles) - _TITLES_SHOWN} more" if len(titles) > _TITLES_SHOWN else ""
    return Feed(
        title=" + ".join(titles[:_TITLES_SHOWN]) + more,
        language=first["language"] if len({feed["language"] for feed in feeds}) == 1 else None,
        link=first["link"],
        description="Merged from " + ", ".join(feed["link"] for feed in feeds),
        items=_merge_items(feeds),
        provenance=Provenance(
            source=sources[0]["source"],
            strategy="merged",
            confidence=min(source["confidence"] for source in sources),
            warnings=[
                f"{source['effective_url']}: {text}" for source in sources for text in source["warnings"]
            ],
            effective_url=sources[0]["effective_url"],
        ),
        next_url=None,
    )


def _merge_items(feeds: Sequence[Feed]) -> list[Item]:
    placed: list[tuple[int, Item]] = []
    earlier_stories: set[tuple[str, str]] = set()
    ids: set[str] = set()
    for feed in feeds:
        stories = _stories(feed)
        for position, (story, item) in enumerate(zip(stories, feed["items"], strict=True)):
            if story not in earlier_stories:
                placed.append((position, _with_own_id(item, feed) if item["unique_id"] in ids else item))
        ids.update(item["unique_id"] for item in feed["items"])
        earlier_stories.update(stories)
    placed.sort(key=lambda entry: (age(entry[1]), entry[0]))
    return [item for _, item in placed]


def _stories(feed: Feed) -> list[tuple[str, str]]:
    """What tells each item from those of other feeds: its link, and its title if others share that link."""
    addresses = [story_address(item["link"]) for item in feed["items"]]
    uses = Counter([*addresses, story_address(feed["link"])])
    return [
        (address, item["title"] if uses[address] > 1 else "")
        for address, item in zip(addresses, feed["items"], strict=True)
    ]


def _with_own_id(item: Item, feed: Feed) -> Item:
    """Two feeds may each number their entries from 1."""
    renamed = item.copy()
    handle = f"{feed['provenance']['effective_url']} {item['unique_id']}"
    renamed["unique_id"] = md5(handle.encode(), usedforsecurity=False).hexdigest()
    return renamed


async def follow_pages(
    first: Feed, read_page: Callable[[str], Awaitable[Feed]], definition: FeedRequest
) -> tuple[Feed, FeedwrightError | None]:
    """Items stay in page order. A later page that fails gives a warning and its error, and stays `next_url`."""
    feed, page, wanted = first.copy(), first, definition.wanted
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
        try:
            page = await read_page(url)
        except FeedwrightError as error:
            warnings.append(redact(f"Stopped before page {number}: {error.message}"))
            return feed, error
        visited.update(map(story_address, (url, page["provenance"]["effective_url"])))
        fresh = [item for item in page["items"] if known.isdisjoint(_identities(item, page))]
        known.update(key for item in fresh for key in _identities(item, page))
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

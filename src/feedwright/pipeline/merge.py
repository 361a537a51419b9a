"""The feeds of several addresses as one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from hashlib import md5

from feedwright.model.feed import Feed, Item, ItemSource, Provenance
from feedwright.model.links import story_address
from feedwright.model.public import cover_of, public_feed
from feedwright.pipeline.selection import age

_TITLES_SHOWN = 3


def merge_feeds(feeds: Sequence[Feed]) -> Feed:
    """Newest first, then the undated items of each feed in turn. Of a story in several, the first stays."""
    if len(feeds) == 1:
        return feeds[0]
    heads = [public_feed({**feed, "items": []}) for feed in feeds]
    first, sources = heads[0], [head["provenance"] for head in heads]
    # Once merged, no feed is known to be native, and its address could no longer be hidden.
    places = [source["effective_url"] for source in sources]
    titles = list(dict.fromkeys(head["title"] for head in heads))
    more = f" and {len(titles) - _TITLES_SHOWN} more" if len(titles) > _TITLES_SHOWN else ""
    return Feed(
        title=" + ".join(titles[:_TITLES_SHOWN]) + more,
        language=first["language"] if len({feed["language"] for feed in feeds}) == 1 else None,
        link=first["link"],
        description="Merged from " + ", ".join(head["link"] for head in heads),
        items=_merge_items(feeds, heads),
        provenance=Provenance(
            source=sources[0]["source"],
            strategy="merged",
            confidence=min(source["confidence"] for source in sources),
            warnings=[
                f"{place}: {text}"
                for place, source in zip(places, sources, strict=True)
                for text in source["warnings"]
            ],
            effective_url=places[0],
        ),
        next_url=None,
    )


def _merge_items(feeds: Sequence[Feed], heads: Sequence[Feed]) -> list[Item]:
    placed: list[tuple[int, Item]] = []
    earlier_stories: set[tuple[str, str]] = set()
    ids: set[str] = set()
    for feed, head in zip(feeds, heads, strict=True):
        stories, cover = _stories(feed), cover_of(feed)
        for position, (story, item) in enumerate(zip(stories, feed["items"], strict=True)):
            if story not in earlier_stories:
                shown = cover.item(_with_own_id(item, feed) if item["unique_id"] in ids else item)
                shown["source"] = ItemSource(title=head["title"], link=head["link"])
                placed.append((position, shown))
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

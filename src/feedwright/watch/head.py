"""What a poll keeps of a feed for others to see: its head and its items, free of the source's secrets."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from feedwright.extraction.native import describe_feed
from feedwright.model.feed import Feed, FeedHead, Item, add_details, empty_feed
from feedwright.model.public import Cover, cover_of, public_feed
from feedwright.model.response import Response
from feedwright.model.secrets import mask_address, redact
from feedwright.model.source import Source
from feedwright.settings import Settings

_ASKS_TO_WAIT = re.compile(rb"<ttl\b|:updatePeriod\b", re.IGNORECASE)


def head_of(feed: Feed, response: Response | None, settings: Settings) -> FeedHead:
    shown = public_feed({**feed, "items": []})
    head = FeedHead(
        title=shown["title"],
        link=shown["link"],
        description=shown["description"],
        language=feed["language"],
        provenance=shown["provenance"],
    )
    add_details(head, feed)
    if "native_format" in feed:
        # For `source_cover`, which must know the end of a redirect too.
        head["provenance"]["effective_url"] = mask_address(feed["provenance"]["effective_url"])
        head["native_format"] = feed["native_format"]
        if response and (interval := _update_interval(response, settings)):
            head["update_interval"] = interval
    return head


def _update_interval(response: Response, settings: Settings) -> float | None:
    """A `Feed` has no place for it, so a feed that states one is read a second time."""
    if not _ASKS_TO_WAIT.search(response.body):
        return None
    options = settings.read_options(response.fetched_at, None)
    interval = describe_feed(
        response.body, response.url, response.content_type, options
    ).facts.update_interval
    return interval.total_seconds() if interval else None


def without_tokens(items: list[Item], fetched: Sequence[str], feed: Feed | None = None) -> list[Item]:
    """`fetched` are the source's own addresses."""
    return list(map(cover_of(feed or empty_feed(), *fetched).item, items))


def public_head(source: Source) -> Feed:
    """A source as others may see it, without items, whenever its head was stored and if none was."""
    known: dict[str, Any] = dict(source.state.feed or {})
    cover, head = source_cover(source), empty_feed(source="store", strategy="stored")
    head["link"] = cover.link if known else Cover([source.url], None, is_native=True).link
    head["title"] = cover.text(source.title) if source.title else head["link"]
    head["description"] = cover.text(known.get("description") or "")
    head["language"] = known.get("language")
    provenance = head["provenance"] = known.get("provenance", head["provenance"]).copy()
    provenance["warnings"] = list(map(cover.warning, provenance["warnings"]))
    provenance["effective_url"] = head["link"]
    if "native_format" in known:
        head["native_format"] = known["native_format"]
    elif known:
        provenance["effective_url"] = redact(source.url)
    add_details(head, known)
    return head


def source_cover(source: Source) -> Cover:
    known = source.state.feed
    provenance = known.get("provenance") if known else None
    polled = [source.url, provenance["effective_url"] if provenance else ""]
    # One that was never read may be a private feed. Whoever asks for an unsaved one knows its address.
    is_native = "native_format" in known if known else source.saved
    return Cover(polled, known["link"] if known else None, is_native=is_native)

"""What a poll keeps of a feed for others to see: its head and its items, free of the source's secrets."""

from __future__ import annotations

import re
from collections.abc import Sequence

from feedwright.extraction.native import describe_feed
from feedwright.model.feed import Feed, FeedHead, Item
from feedwright.model.links import clean_link
from feedwright.model.response import Response
from feedwright.model.secrets import redact
from feedwright.settings import Settings

_ASKS_TO_WAIT = re.compile(rb"<ttl\b|:updatePeriod\b", re.IGNORECASE)


def head_of(feed: Feed, response: Response | None, settings: Settings) -> FeedHead:
    """A feed with no title of its own is called by its address, which may hold a token."""
    provenance = feed["provenance"].copy()
    provenance["effective_url"] = redact(provenance["effective_url"])
    provenance["warnings"] = list(map(redact, provenance["warnings"]))
    head = FeedHead(
        title=redact(feed["title"]),
        link=redact(feed["link"]),
        description=redact(feed["description"]),
        language=feed["language"],
        provenance=provenance,
    )
    if "native_format" in feed:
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


def without_tokens(items: list[Item], fetched: Sequence[str]) -> list[Item]:
    """`fetched` are the source's own addresses."""
    secret = [_page_of(address) for address in fetched if redact(address) != address]
    return [_without_token(item, secret) for item in items] if secret else items


def _without_token(item: Item, secret_addresses: list[str]) -> Item:
    """An entry with no page of its own links to its source, whose token no channel may be shown."""

    def public(link: str) -> str:
        return redact(link) if _page_of(link) in secret_addresses else link

    shown = item.copy()
    shown["link"] = public(item["link"])
    shown["extra"] = {**item["extra"], "links": list(map(public, item["extra"]["links"]))}
    return shown


def _page_of(link: str) -> str:
    return clean_link(link).partition("#")[0]

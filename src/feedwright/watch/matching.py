"""Pair the items on a page with the stories already known, by the hashes that each is known by.

Stores hold these digests for good, so a change to how one is made needs a migration.

No single trait can be trusted: publishers change guids, reuse them, rewrite links and edit titles. Rules run
from the surest to the weakest, and a known story is claimed once. In doubt an item counts as new, because
a repeat does less harm than a loss.
"""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from feedwright.model.feed import Item
from feedwright.model.links import story_address
from feedwright.model.story import KnownStory, Traits

_SERIAL = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<!\d)(?!(?:19|20)\d\d[01]\d)\d{6,}", re.IGNORECASE
)
_TAG = re.compile(r"<[^<>]*>")
_WORD_OR_SYMBOL = re.compile(r"[^\s\"'‘’‚“”„«»\-‐‑–—\u00ad\u200b-\u200f\ufeff]+")


def digest(text: str) -> int:
    raw = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(raw, signed=True)


def traits_of(item: Item, page_addresses: frozenset[str]) -> Traits:
    """`page_addresses` are the story addresses of the page itself, which identify no item."""
    address = story_address(item["link"])
    has_link = bool(address) and address not in page_addresses
    serials = _SERIAL.findall(address.partition("/")[2]) if has_link else []
    title = _wording(item["title"])
    body = _wording(_TAG.sub(" ", item.get("content") or "")) or _wording(item["description"] or "")
    return Traits(
        id_key=digest(item["unique_id"]),
        link_key=digest(address) if has_link else None,
        serial_key=digest(" ".join(serials)) if serials else None,
        title_key=digest(title),
        body_key=digest(body) if body and body != title else None,
        pubdate=item["pubdate"],
    )


def _wording(text: str) -> str:
    """`text` without case, spacing, quotes and dashes, whose changes are no edit."""
    return "".join(_WORD_OR_SYMBOL.findall(unicodedata.normalize("NFKC", text).casefold()))


_DATE_DRIFT = timedelta(hours=12)
"""How far two readings of one date may lie apart, as those of "3 hours ago" do."""


@dataclass(frozen=True, slots=True)
class _Rule:
    key: Callable[[Traits], Hashable | None]
    accepts: Callable[[Traits, KnownStory], bool]
    unique: bool = False
    """Whether the key counts only if no other item and no other known story has it."""


def dates_agree(one: Traits, other: Traits) -> bool:
    return one.pubdate is None or other.pubdate is None or abs(one.pubdate - other.pubdate) < _DATE_DRIFT


def _always(seen: Traits, known: KnownStory) -> bool:
    return True


def _same_body(seen: Traits, known: KnownStory) -> bool:
    return seen.body_key is not None and seen.body_key == known.memory.traits.body_key


def _not_reused(seen: Traits, known: KnownStory) -> bool:
    """False if a guid or link now stands for another story, or for the next issue of a bulletin."""
    before = known.memory.traits
    if None in (seen.pubdate, before.pubdate) or seen.pubdate == before.pubdate or _same_body(seen, known):
        return True
    rewritten = None not in (seen.body_key, before.body_key) and not dates_agree(seen, before)
    return seen.title_key == before.title_key and not rewritten


def _just_replaced(seen: Traits, known: KnownStory) -> bool:
    return known.on_page and dates_agree(seen, known.memory.traits)


def _republished(seen: Traits, known: KnownStory) -> bool:
    same_moment = seen.pubdate is not None and seen.pubdate == known.memory.traits.pubdate
    return known.on_page and same_moment and _same_body(seen, known)


_RULES = (
    _Rule(lambda traits: (traits.id_key, traits.link_key), _always),
    _Rule(lambda traits: traits.link_key, _not_reused, unique=True),
    _Rule(lambda traits: (traits.link_key, traits.title_key, traits.body_key, traits.pubdate), _always),
    _Rule(lambda traits: (traits.link_key, traits.title_key), _just_replaced, unique=True),
    _Rule(lambda traits: traits.id_key, _not_reused),
    _Rule(lambda traits: traits.serial_key, _just_replaced, unique=True),
    _Rule(lambda traits: traits.body_key and (traits.link_key, traits.body_key), _just_replaced, unique=True),
    _Rule(lambda traits: traits.title_key, _republished, unique=True),
)
_SITE_MOVED = _Rule(lambda traits: traits.title_key, _just_replaced, unique=True)


def match_stories(page: Sequence[Traits], known: Sequence[KnownStory]) -> dict[int, KnownStory]:
    """The known story for each position on the page that has one."""
    matches: dict[int, KnownStory] = {}
    for rule in _RULES:
        if len(matches) < len(page):
            matches |= _apply(rule, page, known, matches)
    # Titles alone are believed only when most of the page has new links and ids at once.
    moved = _apply(_SITE_MOVED, page, known, matches)
    if len(moved) > max(1, len(matches)):
        matches |= moved
    return matches | _retitled(page, known, matches)


def _retitled(
    page: Sequence[Traits], known: Sequence[KnownStory], matches: dict[int, KnownStory]
) -> dict[int, KnownStory]:
    """An entry that is only a title and a date is known by its date, unless it may have rolled off the page."""
    dates = [date for story in matches.values() if (date := story.memory.traits.pubdate)]
    if not dates or len(matches) == len(page):
        return {}
    oldest = min(dates)

    def bare_date(traits: Traits) -> datetime | None:
        date = traits.pubdate
        return date if date and date > oldest and traits.link_key is traits.body_key is None else None

    return _apply(_Rule(bare_date, _just_replaced, unique=True), page, known, matches)


def _apply(
    rule: _Rule, page: Sequence[Traits], known: Sequence[KnownStory], earlier: dict[int, KnownStory]
) -> dict[int, KnownStory]:
    claimed = {story.id for story in earlier.values()}
    on_page = Counter(rule.key(traits) for traits in page)
    by_key: defaultdict[Hashable, list[KnownStory]] = defaultdict(list)
    for story in known:
        by_key[rule.key(story.memory.traits)].append(story)

    found: dict[int, KnownStory] = {}
    for position, traits in enumerate(page):
        key = rule.key(traits)
        candidates = by_key.get(key, [])
        if position in earlier or key is None or (rule.unique and (on_page[key] > 1 or len(candidates) > 1)):
            continue
        for story in candidates:
            if story.id not in claimed and rule.accepts(traits, story):
                found[position] = story
                claimed.add(story.id)
                break
    return found

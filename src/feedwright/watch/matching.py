"""Pair the items on a page with the stories already known, by the hashes that each is known by.

Stores hold the digests of ids and links for good, so a change to how one is made needs a migration.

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
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from operator import attrgetter, itemgetter

from feedwright.model.feed import Item
from feedwright.model.links import story_address
from feedwright.model.story import Clues, Habits, KnownStory, Traits

_SERIAL = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<!\d)(?!(?:19|20)\d\d[01]\d)\d{6,}", re.IGNORECASE
)
# At either end of a part of the path, and neither a year nor what follows one.
_SHORT_SERIAL = re.compile(
    r"(?<!(?:19|20)\d\d)(?:[/=]((?!(?:19|20)\d\d\b)[1-9]\d{2,4})\b|[-_,]((?!(?:19|20)\d\d\b)[1-9]\d{2,4})(?=[/.?&]|$))"
)
_SLUG = re.compile(r"(?:[-_][^-_/]+){3}")
_DIGITS = re.compile(r"\d[\d.,]*")
_NEIGHBOURS = 100
_LONG_TEXT = 60
"""Bytes, which count a word of any script about alike."""
_TAG = re.compile(r"<[^<>]*>")
_WORD_OR_SYMBOL = re.compile(r"[^\s\"'‘’‚“”„«»\-‐‑–—\u00ad\u200b-\u200f\ufeff]+")


def digest(text: str) -> int:
    raw = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(raw, signed=True)


def traits_of(item: Item, page_addresses: frozenset[str]) -> Traits:
    """`page_addresses` are the story addresses of the page itself, which identify no item."""
    address = story_address(item["link"])
    has_link = bool(address) and address not in page_addresses
    path, _, query = address.partition("?")
    place = f"/{address.partition('/')[2]}" if has_link else ""
    serials = _SERIAL.findall(place)
    numbers = serials or ["".join(groups) for groups in _SHORT_SERIAL.findall(place)]
    title = _wording(item["title"])
    body = _wording(_TAG.sub(" ", item.get("content") or "")) or _wording(item["description"] or "")
    parameters = " ".join(pair.partition("=")[0] for pair in query.split("&"))
    return Traits(
        id_key=digest(item["unique_id"]),
        link_key=digest(address) if has_link else None,
        serial_key=digest(" ".join(numbers)) if numbers else None,
        path_key=digest(path) if has_link else None,
        title_key=digest(title),
        body_key=digest(body) if body and body != title else None,
        details_key=_details_key(item),
        pubdate=item["pubdate"],
        clues=Clues(
            title=title,
            text=body,
            parameters=parameters,
            has_long_serial=bool(serials),
            has_slug=bool(_SLUG.search(path.partition("/")[2])),
        ),
    )


def _details_key(item: Item) -> int | None:
    # A count of comments would have the item stored again at every poll.
    extensions = [one for one in item.get("extensions", ()) if not one["name"].startswith("slash:")]
    details = extensions, item["enclosures"], item.get("revised"), item.get("pictures"), item.get("comments")
    return digest(repr(details)) if any(details) else None


def shape_of(traits: Traits) -> int | None:
    """A digest of title and text without their figures, which a counter leaves the same."""
    clues = traits.clues
    return digest(_DIGITS.sub("0", f"{clues.title} {clues.text}")) if clues else None


def _wording(text: str) -> str:
    """`text` without case, spacing, quotes and dashes, whose changes are no edit."""
    return "".join(_WORD_OR_SYMBOL.findall(unicodedata.normalize("NFKC", text).casefold()))


_DATE_DRIFT = timedelta(hours=12)
"""How far two readings of one date may lie apart, as those of "3 hours ago" do."""

_Key = Callable[[Traits], int | None]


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


def _has_long_serial(seen: Traits, known: KnownStory) -> bool:
    return bool(seen.clues and seen.clues.has_long_serial) and _just_replaced(seen, known)


def _has_long_text(seen: Traits, known: KnownStory) -> bool:
    is_long = bool(seen.clues and len(seen.clues.text.encode(errors="replace")) >= _LONG_TEXT)
    return is_long and _just_replaced(seen, known)


def _nothing_against(seen: Traits, known: KnownStory) -> bool:
    before = known.memory.traits
    has_other_text = None not in (seen.body_key, before.body_key) and not _same_body(seen, known)
    return dates_agree(seen, before) and (not has_other_text or shape_of(seen) in known.memory.wordings)


def _just_relinked(seen: Traits, known: KnownStory) -> bool:
    return known.on_page and _nothing_against(seen, known)


def _just_given_token(seen: Traits, known: KnownStory) -> bool:
    return (_just_replaced if seen.clues and seen.clues.has_slug else _just_relinked)(seen, known)


def _path_and_title(traits: Traits) -> Hashable | None:
    return traits.path_key and (traits.path_key, traits.title_key)


_RULES = (
    _Rule(lambda traits: (traits.id_key, traits.link_key), _always),
    _Rule(lambda traits: traits.link_key, _not_reused, unique=True),
    _Rule(lambda traits: (traits.link_key, traits.title_key, traits.body_key, traits.pubdate), _always),
    _Rule(lambda traits: (traits.link_key, traits.title_key), _just_replaced, unique=True),
    _Rule(lambda traits: traits.id_key, _not_reused),
    _Rule(lambda traits: traits.serial_key, _has_long_serial, unique=True),
    _Rule(lambda traits: traits.body_key and (traits.link_key, traits.body_key), _just_replaced, unique=True),
    _Rule(lambda traits: traits.title_key, _republished, unique=True),
)
_BY_WORDS = (
    _Rule(lambda traits: (traits.title_key, traits.body_key, traits.pubdate), _always),
    _Rule(lambda traits: (traits.title_key, traits.body_key), _just_replaced, unique=True),
    _Rule(lambda traits: (traits.link_key, traits.title_key, traits.body_key), _just_replaced),
    _Rule(lambda traits: traits.title_key, _just_replaced, unique=True),
    _Rule(lambda traits: traits.body_key and (traits.link_key, traits.body_key), _just_replaced, unique=True),
)
"""In place of `_RULES`, where links are positions."""
_REDATED = _Rule(lambda traits: (traits.title_key, traits.body_key), lambda _, one: one.on_page, unique=True)
_EDITED_IN_PLACE = _Rule(
    lambda traits: traits.link_key, lambda seen, one: one.on_page and _not_reused(seen, one), unique=True
)
_SITE_MOVED = _Rule(lambda traits: traits.title_key, _just_replaced, unique=True)
_TOKENS_CHANGED = _Rule(_path_and_title, _just_given_token, unique=True)
_SAME_TEXT = _Rule(lambda traits: traits.body_key, _has_long_text, unique=True)
_SAME_NUMBER = _Rule(lambda traits: traits.serial_key, _just_relinked, unique=True)


def match_stories(
    page: Sequence[Traits], known: Sequence[KnownStory], habits: Habits
) -> tuple[dict[int, KnownStory], int | None]:
    """The known story for each position on the page that has one, and `Habits.positional` from now on."""
    positional = _positional_key(page, known, habits.positional)
    if positional is None:
        return _match(page, known, habits.tokens, _RULES, {}), None

    are_links = any(one.link_key == positional for one in page)
    key = attrgetter("link_key" if are_links else "id_key")
    matches = _by_words(page, known, {}) if are_links else {}
    rules = _RULES if not are_links else (_EDITED_IN_PLACE,) if _is_steady(key, page, matches) else ()
    matches = _match([replace(one, id_key=0) for one in page], known, habits.tokens, rules, matches)
    if _is_steady(key, page, matches):
        used = {key(story.memory.traits) for story in known}
        if any(at not in matches and key(page[at]) not in used for at in range(max(matches))):
            # A story came and pushed none along, so what passed on was a slip that the publisher mended.
            return matches, None
    return matches, positional


def _is_steady(key: _Key, page: Sequence[Traits], matches: dict[int, KnownStory]) -> bool:
    """Whether most of the page is known, and none of that has shifted."""
    has_shifted = any(key(page[at]) != key(story.memory.traits) for at, story in matches.items())
    return 2 * len(matches) > len(page) and not has_shifted


def _by_words(
    page: Sequence[Traits], known: Sequence[KnownStory], matches: dict[int, KnownStory]
) -> dict[int, KnownStory]:
    for rule in _BY_WORDS:
        if len(matches) < len(page):
            matches = matches | _apply(rule, page, known, matches)
    # "2 weeks ago" drifts by days, but keeps the stories' order. A notice that is issued again overtakes some.
    redated = _apply(_REDATED, page, known, matches)
    dates = {
        at: (now, before)
        for at, story in (matches | redated).items()
        if (now := page[at].pubdate) and (before := story.memory.traits.pubdate)
    }
    return matches | {
        at: redated[at]
        for at, (now, before) in dates.items()
        if at in redated and not any(other[0] < now and other[1] > before for other in dates.values())
    }


def _match(
    page: Sequence[Traits],
    known: Sequence[KnownStory],
    tokens: Sequence[str],
    rules: Sequence[_Rule],
    matches: dict[int, KnownStory],
) -> dict[int, KnownStory]:
    def found_by(rule: _Rule) -> dict[int, KnownStory]:
        return _apply(rule, page, known, matches) if len(matches) < len(page) else {}

    def has_token(seen: Traits, story: KnownStory) -> bool:
        is_token = bool(seen.clues and seen.clues.parameters in ("", *tokens))
        return is_token and dates_agree(seen, story.memory.traits)

    for rule in rules:
        matches |= found_by(rule)
    # The remaining signs are believed only where the rest of the page bears them out.
    if len(relinked := found_by(_TOKENS_CHANGED)) > 1:
        matches |= relinked
    if tokens:
        matches |= found_by(_Rule(_path_and_title, has_token, unique=True))
    if len(moved := found_by(_SITE_MOVED)) > max(1, len(matches)):
        matches |= moved
    for position, story in found_by(_SAME_TEXT).items():
        # On a page of one story at a time, the text may be the same for all.
        date = page[position].pubdate
        if len(page) > 1 or (date and date == story.memory.traits.pubdate):
            matches[position] = story
    numbers = [traits.serial_key for traits in page if traits.serial_key]
    if len(set(numbers)) == len(numbers) > max(2, len(page) / 2):
        matches |= found_by(_SAME_NUMBER)
    matches |= _retitled(page, known, matches)
    return matches | _reread(page, known, matches)


def _positional_key(page: Sequence[Traits], known: Sequence[KnownStory], earlier: int | None) -> int | None:
    """A link, or else an id, that has passed from a listed story to another."""
    if earlier is not None and any(earlier in (one.link_key, one.id_key) for one in page):
        return earlier
    listed = [story for story in known if story.on_page]
    return _passed_on(attrgetter("link_key"), page, listed) or _passed_on(attrgetter("id_key"), page, listed)


def _passed_on(key: _Key, page: Sequence[Traits], listed: Sequence[KnownStory]) -> int | None:
    is_unchanged = _Rule(lambda one: (key(one), one.title_key, one.body_key, one.pubdate), _always)
    found = _apply(is_unchanged, page, listed, {})
    uses = Counter(map(key, page))
    holders = {key(one): at for at, one in enumerate(page) if at not in found and uses[key(one)] == 1}
    # Where each story's key now stands under other words. Mostly the story was just edited.
    takers = {one.id: holders[own] for one in listed if (own := key(one.memory.traits)) and own in holders}
    if not takers:
        return None
    found = _by_words(page, listed, found)
    for position, story in sorted(found.items(), key=itemgetter(0)):
        at = takers.get(story.id, position)
        seen, taker, before = page[position], page[at], story.memory.traits
        is_proven = (_same_body(seen, story) and not _same_body(taker, story)) or (
            seen.pubdate is not None and seen.pubdate == before.pubdate != taker.pubdate
        )
        # A story is pushed down the list. A title such as "Today's menu" passes up, to a new story.
        if (_nothing_against(seen, story) or _same_body(seen, story)) and (at < position or is_proven):
            return key(taker)
    has_turned_over = len(takers) == len(listed) > 1 and not found
    if has_turned_over and all(_is_successor(page[takers[story.id]], story) for story in listed):
        return key(page[min(takers.values())])
    return None


def _is_successor(seen: Traits, known: KnownStory) -> bool:
    """Whether it is later, and differs in its title, its text and more than their figures."""
    before, wordings = known.memory.traits, known.memory.wordings
    is_later = bool(seen.pubdate and before.pubdate and seen.pubdate > before.pubdate and wordings)
    return is_later and {seen.title_key, seen.body_key, shape_of(seen)}.isdisjoint(wordings)


def tokens_in(page: Sequence[Traits], matches: dict[int, KnownStory]) -> set[str]:
    """The parameters that have changed on several links, each of which names its story by its path."""
    paths = Counter(traits.path_key for traits in page)
    changed = Counter(
        seen.clues.parameters
        for seen, before in ((page[at], story.memory.traits) for at, story in matches.items())
        if seen.link_key != before.link_key and seen.path_key == before.path_key
        if seen.clues and seen.clues.parameters and paths[seen.path_key] == 1
    )
    return {parameters for parameters, count in changed.items() if count > 1}


def _reread(
    page: Sequence[Traits], known: Sequence[KnownStory], matches: dict[int, KnownStory]
) -> dict[int, KnownStory]:
    """Another release may have read any of a story's title, link, date and text otherwise."""
    claimed = {story.id for story in matches.values()}
    left = [one for one in known if one.on_page and not one.memory.wordings and one.id not in claimed]
    unmatched = [position for position in range(len(page)) if position not in matches]
    if not left or not unmatched:
        return {}
    top = min(matches, default=0)
    old = {story.id: traits_of(story.item, frozenset()).clues for story in left if story.item}

    def likeness(position: int, story: KnownStory) -> int:
        seen, before, clues = page[position], story.memory.traits, old.get(story.id)
        is_same_title = seen.title_key == before.title_key
        is_same_moment = seen.pubdate is not None and seen.pubdate == before.pubdate
        if seen.link_key and before.link_key and seen.link_key != before.link_key:
            is_plausible = is_same_moment or _same_body(seen, story) or 0 < top < position
        else:
            is_plausible = (
                dates_agree(seen, before) or _same_body(seen, story) or top < position or not matches
            )
        if not is_plausible or not (
            is_same_title or (seen.clues and clues and _share_title(seen.clues, clues))
        ):
            return 0
        return 1 + 2 * is_same_title + 2 * _same_body(seen, story) + is_same_moment

    # Both lists run from newest to oldest, so in a long one only neighbours are compared.
    pairs = [
        (-score, position, order)
        for index, position in enumerate(unmatched)
        for order in range(len(left))[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
        if (score := likeness(position, left[order]))
    ]
    found: dict[int, KnownStory] = {}
    # Of items that fit a story alike, the lowest is the old one.
    for _, position, order in sorted(pairs, key=lambda pair: (pair[0], -pair[1], -pair[2])):
        if position not in found and left[order].id not in claimed:
            found[position] = left[order]
            claimed.add(left[order].id)
    return found


def _share_title(one: Clues, other: Clues) -> bool:
    """Whether one's title is part of the other, as when a title was cut, or taken from the wrong place."""
    return any(
        # "Notice 1" is no part of "Notice 12".
        re.search(rf"{re.escape(title)}(?!(?<=\d)\d)", whole)
        for part, rest in ((one, other), (other, one))
        if (title := part.title.rstrip(".")) and title in (whole := f"{rest.title} {rest.text}")
    )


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

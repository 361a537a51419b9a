"""Decide what a freshly read page means for the stories already known."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from statistics import median_low
from typing import Literal

from feedwright.model.feed import Item
from feedwright.model.links import story_address
from feedwright.model.story import Change, Changes, Habits, KnownStory, Memory, Traits
from feedwright.watch.matching import dates_agree, digest, match_stories, shape_of, tokens_in, traits_of

_BACK_CATALOGUE = 25
"""So many old items at once are an archive that was opened. Fewer may be news that was backdated."""
_UNDATED_BACK_CATALOGUE = 100
"""On a list that has not shown yet at which end it grows."""
_OVERLOOKED = 5
"""So many old items in a new release's first reading are some that the one before did not find."""
_FIRMEST_HABIT = 3
_TOKENS_KEPT = 8
_COUNTED_EDITS = 4
"""A story is allowed this many versions that change only its figures, and one more each day."""
_CLOCKS_APART = timedelta(hours=14)
"""How far a date that is read in the wrong zone can lie ahead."""
_NUMBER = re.compile(r"[-_]?\d+")

Dates = Sequence[datetime | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class Gap:
    """The time from the previous look at a source to this one."""

    since: datetime
    until: datetime
    read_differently: bool = False
    """The source's options changed meanwhile, so more pages or another list may show."""
    reread: bool = False
    """Another release read the page last time."""
    same_bytes: bool = False
    caught_up: bool = False
    """Later pages were followed, whose new stories may lie below known ones."""


def _back_catalogue(
    dates: Dates, matched: Collection[int], known: Sequence[KnownStory], gap: Gap, growth: int
) -> set[int]:
    """The positions of the unseen items that are old. One that is dated within `gap` never is."""
    since = gap.since - timedelta(days=_shows_only_days(dates))
    unseen = {
        position: date
        for position, date in enumerate(dates)
        if position not in matched and not (date and since < date <= gap.until + _CLOCKS_APART)
    }
    if gap.read_differently:
        return {position for position in unseen if position >= min(matched, default=0)}
    if not known:
        return set(unseen) if len(unseen) >= _BACK_CATALOGUE else set()

    previous = [story.memory.traits.pubdate for story in known if story.on_page]
    # The middle date, because the oldest may be that of a pinned story.
    shown = list(filter(None, previous))
    middle = min(median_low(shown), since) if shown else None
    older = {position for position, date in unseen.items() if date and middle and date < middle}
    # Where most of the previous page has left, the last known story may be a pinned one.
    end = max(matched) if 2 * len(matched) > len(previous) and growth >= 0 else len(dates)
    below = {position for position, date in unseen.items() if position > end and not (date and middle)}
    if len(below) < (_BACK_CATALOGUE if growth > 0 else _UNDATED_BACK_CATALOGUE):
        below = set()
    return older | below if below or len(older) >= (_OVERLOOKED if gap.reread else _BACK_CATALOGUE) else set()


def _habits_after(
    habits: Habits, page: Sequence[Traits], matches: dict[int, KnownStory], old: Collection[int]
) -> Habits:
    growth = habits.growth
    if matches and (new := [at for at in range(len(page)) if at not in matches and at not in old]):
        growth += 1 if new[0] < max(matches) else -1
    tokens = dict.fromkeys((*habits.tokens, *sorted(tokens_in(page, matches))))
    growth = max(-_FIRMEST_HABIT, min(growth, _FIRMEST_HABIT))
    return replace(habits, growth=growth, tokens=(*tokens,)[-_TOKENS_KEPT:])


def _shows_only_days(dates: Dates) -> bool:
    """A day is read as its midnight, so today's story seems older than this morning's poll."""
    times = {date.time() for date in dates if date}
    # Summer time gives midnight a second hour.
    return len(times) <= 2 and len({(time.minute, time.second) for time in times}) == 1


_WORDINGS_KEPT = 24
_NAMESAKES_COMPARED = 20


@dataclass(frozen=True, slots=True)
class Sighting:
    item: Item
    traits: Traits
    wanted: bool
    """Whether the source's filters let it through."""


def sight(items: Iterable[Item], wanted_ids: Collection[str], page_urls: Iterable[str]) -> list[Sighting]:
    """The page's items with their traits. A story that is listed twice, as a pinned one is, comes once."""
    page_addresses = frozenset(map(story_address, page_urls))
    sightings = []
    namesakes: defaultdict[tuple[int, int], list[Sighting]] = defaultdict(list)
    for item in items:
        traits = traits_of(item, page_addresses)
        sighting = Sighting(item, traits, item["unique_id"] in wanted_ids)
        earlier = namesakes[traits.link_key or traits.id_key, traits.title_key]
        if not any(_is_repeat(sighting, other) for other in earlier[-_NAMESAKES_COMPARED:]):
            earlier.append(sighting)
            sightings.append(sighting)
    return sightings


def _is_repeat(one: Sighting, other: Sighting) -> bool:
    """For two items of one link and title."""
    if one.item.get("native_id") != other.item.get("native_id"):
        return one.traits.pubdate == other.traits.pubdate
    return dates_agree(one.traits, other.traits)


def find_changes(
    page: Sequence[Sighting],
    known: Sequence[KnownStory],
    gap: Gap | None = None,
    habits: Habits | None = None,
) -> Changes:
    """`known` holds the stories of the previous page, and those that share a trait with one of `page`.

    A first look has no `gap`, and holds nothing back.
    """
    traits, habits = [sighting.traits for sighting in page], habits or Habits()
    matches, positional = match_stories(traits, known, habits)
    habits = replace(habits, positional=positional)
    numbered = {_unnumbered(one) for one in page if positional and one.traits.link_key == positional}
    old: set[int] = set()
    if gap and gap.same_bytes:
        old = set(range(len(page))) - set(matches)
    elif gap and not gap.caught_up:
        old = _back_catalogue([one.pubdate for one in traits], matches, known, gap, habits.growth)
    known_ids = {story.memory.traits.id_key for story in known}
    link_uses = Counter(sighting.traits.link_key for sighting in page)
    link_uses.update(story.memory.traits.link_key for story in known)

    changes = []
    for position, sighting in enumerate(page):
        story = matches.get(position)
        if story is None:
            change = _first_seen(sighting, id_taken=bool(positional) or sighting.traits.id_key in known_ids)
            change = replace(change, news=None) if position in old else change
        else:
            change = _seen_again(sighting, story, gap.until if gap else None)
        own_uses = 2 if story and story.memory.traits.link_key == sighting.traits.link_key else 1
        if numbered and (place := _unnumbered(sighting)) in numbered:
            words = sighting.traits.title_key, sighting.traits.body_key, str(sighting.traits.pubdate)
            change = replace(change, is_positional=True, shared_key=digest(f"{place} {words}"))
        elif link_uses[sighting.traits.link_key] == own_uses and "/" in story_address(sighting.item["link"]):
            change = replace(change, shared_key=sighting.traits.link_key)
        changes.append(change)

    still_here = {story.id for story in matches.values()}
    left = [story.id for story in known if story.on_page and story.id not in still_here]
    held_back = 0 if gap and gap.same_bytes else sum(page[position].wanted for position in old)
    habits = _habits_after(habits, traits, matches, old)
    return Changes(on_page=_oldest_first(changes), left=left, held_back=held_back, habits=habits)


def _unnumbered(sighting: Sighting) -> str:
    host, _, rest = story_address(sighting.item["link"]).partition("/")
    return f"{host}/{_NUMBER.sub('', rest)}"


def _first_seen(sighting: Sighting, *, id_taken: bool) -> Change:
    item = sighting.item
    if id_taken:
        # A reader would hide a new story that came under the id of an old one.
        text = f"{item['unique_id']} {item['content_hash']}"
        item = item.copy()
        item["unique_id"] = hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
    memory = Memory(traits=sighting.traits, version=int(sighting.wanted), wordings=_wordings(sighting.traits))
    news: Literal["new"] | None = "new" if sighting.wanted else None
    return Change(item=item, wanted=sighting.wanted, known=None, memory=memory, news=news, shared_key=None)


def _seen_again(sighting: Sighting, story: KnownStory, moment: datetime | None) -> Change:
    before, now = story.memory, sighting.traits
    # A teaser comes and goes with a story's place on the page, so only one replaced by another is an edit.
    body_edited = None not in (now.body_key, before.traits.body_key) and now.body_key not in before.wordings
    edited = bool(before.wordings) and (body_edited or now.title_key not in before.wordings)
    if edited and shape_of(now) in before.wordings and moment and story.first_seen:
        edited = before.version <= _COUNTED_EDITS + (moment - story.first_seen).days
    news: Literal["new", "edited"] | None = None
    version = before.version
    if sighting.wanted:
        version = max(1, version + edited)
        if edited:
            news = "edited" if before.version else "new"

    is_misread = not before.wordings and not dates_agree(now, before.traits)
    pinned = now.pubdate if is_misread else before.traits.pubdate or now.pubdate
    item = sighting.item.copy()
    item["pubdate"] = pinned
    memory = Memory(
        traits=replace(now, pubdate=pinned, body_key=now.body_key or before.traits.body_key),
        version=version,
        wordings=_wordings(now, before.wordings),
    )
    return Change(item=item, wanted=sighting.wanted, known=story, memory=memory, news=news, shared_key=None)


def _wordings(traits: Traits, earlier: tuple[int, ...] = ()) -> tuple[int, ...]:
    keys = traits.title_key, traits.body_key, shape_of(traits)
    current = tuple(key for key in keys if key is not None)
    if all(key in earlier for key in current):
        return earlier
    return (*(key for key in earlier if key not in current), *current)[-_WORDINGS_KEPT:]


def _oldest_first(changes: list[Change]) -> list[Change]:
    """By date if every item has one. Else, and among equal dates, a page lists its newest first."""
    changes = changes[::-1]
    dated = [(date, change) for change in changes if (date := change.item["pubdate"])]
    if len(dated) < len(changes):
        return changes
    return [change for _, change in sorted(dated, key=lambda pair: pair[0])]

"""The stretch of the page that belongs to each story, and its text cut into pieces that could each be a field."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, pairwise
from statistics import median_high

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.date_spans import Stamp
from feedwright.extraction.listing.groups import Group
from feedwright.extraction.listing.index import Survey
from feedwright.extraction.listing.links import Lead
from feedwright.extraction.listing.tree import INLINE, LINE_BREAK, Box, widest_between

# An inline element with one of these marks is a field of its own, even where only one card has it.
_FIELD_MARKS = (
    v.BADGE | v.DATE | v.CATEGORY | v.TITLE | v.TEASER | v.UNSEEN | v.AUTHOR | v.META | v.MORE | v.HIDDEN
)
_STYLING = INLINE - {"a"}
_PHRASING = frozenset({"i", "em", "sup", "sub", "mark", "code", "abbr", "q", "ruby", "u", "s", "nobr", "tt"})
# Fields stand at a card's start; what follows is the story's body.
_MOST_TEXTS = 60
_LONGEST_SECOND_LINE = 100
_SAMPLED_CARDS = 4
_FEWEST_WORDS = 3


class Part:
    __slots__ = ("anchor", "box", "end", "marks", "opens_line", "slot", "stamp", "start", "text")

    text: str
    stamp: Stamp | None
    slot: tuple[int, int]
    """Equal for the same field of two cards."""

    def __init__(self, start: int, box: Box, anchor: Box | None, marks: int, opens_line: bool) -> None:
        self.start = start
        self.end = start + 1
        self.box = box
        self.anchor = anchor
        self.marks = marks
        """Of the box and its ancestors inside the card."""
        self.opens_line = opens_line


def cut_parts(cards: list[Card], survey: Survey) -> None:
    owners, locate = survey.outline.owners, survey.places.locate
    paths = [
        [locate(owner).path for owner in owners[card.start : min(card.end, card.start + _MOST_TEXTS)]]
        for card in cards
    ]
    usage = Counter(chain.from_iterable(map(set, paths)))
    usual = {path for path, count in usage.items() if count >= len(cards) / 2}
    usual -= _word_wrappers(cards, paths, survey)
    for card in cards:
        card.parts = _parts(card, usual, survey)


def _word_wrappers(cards: list[Card], paths: list[list[int]], survey: Survey) -> set[int]:
    """The paths of elements that each hold a word or two of a headline, as scripts and word processors leave them.

    Fields are as many in each card, and words are not.
    """
    found = set()
    for card, own in zip(cards[:_SAMPLED_CARDS], paths, strict=False):
        box = card.lead.box
        inside = own[max(box.text_start - card.start, 0) : max(box.text_end - card.start, 0)]
        for path in set(inside) if len(inside) >= _FEWEST_WORDS else ():
            count = inside.count(path)
            if count < _FEWEST_WORDS or path in found:
                continue
            owner = survey.outline.owners[card.start + own.index(path)]
            varies = count > 2 * _FEWEST_WORDS or len({other.count(path) for other in paths}) > 2
            if owner.tag in _STYLING and (varies or (owner.zone & v.HEADING and count > _FEWEST_WORDS)):
                found.add(path)
    return found


def _parts(card: Card, usual: set[int], survey: Survey) -> list[Part]:
    outline = survey.outline
    texts, owners = outline.texts, outline.owners
    top = card.box.index if not card.is_run else (card.box.parent or card.box).index
    parts: list[Part] = []
    last = None
    for index in range(card.start, min(card.end, card.start + _MOST_TEXTS)):
        box = owners[index]
        while box.tag in _STYLING and box.index > top and box.parent and _only_styles(box, usual, survey):
            box = box.parent
        if last and (box is last.box or box.zone & v.HEADING) and _continues(last, box, index, card, survey):
            last.end = index + 1
            continue
        marks, anchor, above = 0, None, box
        while above.index > top and above.parent:
            marks |= above.marks
            anchor = anchor or (above if above.tag == "a" else None)
            above = above.parent
        if above is card.box:
            marks |= above.marks & (v.HEADING if above.end - above.index > 3 else ~0)
            anchor = anchor or (above if above.tag == "a" else None)
        last = Part(index, box, anchor, marks, texts[index][0] == LINE_BREAK)
        parts.append(last)
    seen: dict[int, int] = {}
    stamps = survey.stamps.between(card.start, parts[-1].end) if parts else []
    for part in parts:
        part.stamp = None
        for stamp in stamps:
            if stamp.start < part.end and part.start < stamp.end:
                part.stamp = stamp
        path = part.box.path
        seen[path] = ordinal = seen.get(path, -1) + 1
        part.slot = path, ordinal
        part.text = outline.text(part.start, part.end)
    return parts


def _continues(last: Part, box: Box, index: int, card: Card, survey: Survey) -> bool:
    """Whether the text at `index` carries on the part before it."""
    if box is not last.box and not _is_split_link(last.box, box, card):
        return False
    if survey.outline.texts[index][0] != LINE_BREAK:
        return True
    # A line break within a headline, as opposed to one between a headline and its date or teaser.
    if not (box.zone & v.HEADING or box.tag == "a" or box.marks & v.TITLE):
        return False
    return len(survey.outline.words[index]) < _LONGEST_SECOND_LINE and not any(
        stamp.stands_alone and stamp.match.rest < 8 for stamp in survey.stamps.between(index - 1, index + 1)
    )


def _is_split_link(earlier: Box, later: Box, card: Card) -> bool:
    """Editors leave one headline in several links to the same address, some with a styled span inside."""
    one, other = (
        box.parent or box if box.tag in _STYLING and not box.marks & _FIELD_MARKS else box
        for box in (earlier, later)
    )
    if one is other or not one.tag == other.tag == "a" or one.parent is not other.parent:
        return False
    anchors = card.lead.anchors
    return (one in anchors and other in anchors) or one.element.attr("href") == other.element.attr("href")


def _only_styles(box: Box, usual: set[int], survey: Survey) -> bool:
    """Whether an inline element merely styles some words of the text around it."""
    if box.marks & _FIELD_MARKS:
        return False
    parent = box.parent or box
    if box.text_start == parent.text_start and box.text_end == parent.text_end:
        return False
    if box.path not in usual or (
        box.tag in _PHRASING
        and not survey.stamps.between(box.text_start, box.text_end)
        and not box.element.attr("class")
        and parent.tag != "a"
    ):
        return True
    # Text of the parent's own on both sides, or a like element that carries the sentence on.
    owners, texts = survey.outline.owners, survey.outline.texts
    if not parent.text_start < box.text_start or not box.text_end < parent.text_end:
        return False
    enclosed = owners[box.text_start - 1] is parent and owners[box.text_end] is parent
    return enclosed and LINE_BREAK not in (texts[box.text_start][0], texts[box.text_end][0])


@dataclass(slots=True, eq=False)
class Card:
    lead: Lead
    box: Box
    """The largest subtree that holds no other story of its list."""
    start: int
    end: int
    """The range of texts, which in a flat run reaches over the box's siblings."""
    parts: list[Part] = field(default_factory=list)
    title: Part | None = None

    @classmethod
    def of(cls, lead: Lead, box: Box) -> Card:
        return cls(lead, box, box.text_start, box.text_end)

    @property
    def is_run(self) -> bool:
        return self.start < self.box.text_start or self.end > self.box.text_end


def cut_cards(groups: list[Group], survey: Survey) -> list[list[Card]]:
    """The cards of each group. None reaches into a story of another group."""
    stories = sorted((lead for group in groups for lead in group.leads), key=lambda lead: lead.box.index)
    indexes = [lead.box.index for lead in stories]
    starts = [lead.box.text_start for lead in stories]
    lists = []
    for group in groups:
        cards = [Card.of(lead, box) for lead, box in zip(group.leads, group.cards, strict=True)]
        for card in cards if len(groups) > 1 else ():
            inside = stories[bisect_left(indexes, card.box.index) : bisect_left(indexes, card.box.end)]
            _keep_clear(card, [lead.box for lead in inside if lead.link != card.lead.link], survey)
        widen_runs(cards, starts, survey)
        lists.append(cards)
    return lists


def _keep_clear(card: Card, others: list[Box], survey: Survey) -> None:
    """Narrows a card that holds other stories, such as a lead with its related links."""
    own = card.lead.box.index
    after = max((box.index for box in others if box.index < own), default=card.box.index - 1)
    before = min((box.index for box in others if box.index > own), default=card.box.end)
    if after >= card.box.index:
        card.box = widest_between(card.lead.box, after, before)
        card.start, card.end = card.box.text_start, card.box.text_end
    elif before < card.box.end:
        following = survey.outline.boxes[before]
        card.end = max(widest_between(following, own, card.box.end).text_start, card.lead.box.text_end)


def widen_runs(cards: list[Card], story_starts: list[int], survey: Survey) -> None:
    """Where loose siblings stand between most cards, give them to the card that they belong to."""
    gaps = [
        later.start - earlier.end
        for earlier, later in pairwise(cards)
        if (earlier.box.parent or earlier.box).holds(later.box) and later.start > earlier.end
    ]
    if not gaps or len(gaps) < 0.6 * (len(cards) - 1):
        return
    usual = median_high(gaps)
    if _links_close_their_runs(cards, survey):
        _widen_backwards(cards, usual, survey)
        return
    for card, following in zip(cards, [*cards[1:], None], strict=True):
        parent = card.box.parent or card.box
        is_last = following is None or not parent.holds(following.box)
        at = bisect_right(story_starts, card.lead.box.text_start)
        limit = min(
            parent.text_end, following.start if following else parent.text_end, *story_starts[at : at + 1]
        )
        if card.end == card.box.text_end:
            card.end = max(card.end, min(limit, card.end + usual) if is_last else limit)


def _links_close_their_runs(cards: list[Card], survey: Survey) -> bool:
    """Whether each link is only a "read more", and its story's headline stands before its card."""
    first, second = cards[:2]
    if len({card.lead.text for card in cards}) > len(cards) / 2 or survey.outline.headings_in(first.box):
        return False
    if first.start <= (first.box.parent or first.box).text_start:
        return False
    before = [survey.places.locate(survey.outline.owners[card.start - 1]).path for card in (first, second)]
    return before[0] == before[1]


def _widen_backwards(cards: list[Card], usual: int, survey: Survey) -> None:
    heading_starts = [box.text_start for box in survey.outline.headings]
    previous_end = None
    for card in cards:
        parent = card.box.parent or card.box
        if previous_end is not None and previous_end > parent.text_start:
            start = previous_end
        else:
            at = bisect_left(heading_starts, card.start) - 1
            start = max(min([card.start - usual, *heading_starts[max(at, 0) : at + 1]]), parent.text_start)
            start = max(start, card.start - 2 * usual)
        card.start, previous_end = start, card.end

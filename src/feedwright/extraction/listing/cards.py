"""The stretch of the page that belongs to each story, and its text cut into pieces that could each be a field."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, pairwise
from statistics import median_high

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.date_spans import DateSpan
from feedwright.extraction.listing.groups import Group
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.links import Link
from feedwright.extraction.listing.tree import INLINE, LINE_BREAK, Node, widest_between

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
    __slots__ = ("anchor", "date_span", "end", "marks", "node", "opens_line", "slot", "start", "text")

    text: str
    date_span: DateSpan | None
    slot: tuple[int, int]
    """Equal for the same field of two cards."""

    def __init__(self, start: int, node: Node, anchor: Node | None, marks: int, opens_line: bool) -> None:
        self.start = start
        self.end = start + 1
        self.node = node
        self.anchor = anchor
        self.marks = marks
        """Of the box and its ancestors inside the card."""
        self.opens_line = opens_line

    def copy(self) -> Part:
        twin = Part(self.start, self.node, self.anchor, self.marks, self.opens_line)
        twin.end, twin.slot, twin.text, twin.date_span = self.end, self.slot, self.text, self.date_span
        return twin


def cut_parts(cards: list[Card], page_index: PageIndex) -> None:
    owners, locate = page_index.tree.owners, page_index.places.locate
    paths = [
        [locate(owner).path for owner in owners[card.start : min(card.end, card.start + _MOST_TEXTS)]]
        for card in cards
    ]
    usage = Counter(chain.from_iterable(map(set, paths)))
    usual = {path for path, count in usage.items() if count >= len(cards) / 2}
    usual -= _word_wrappers(cards, paths, page_index)
    for card in cards:
        card.parts = _parts(card, usual, page_index)


def _word_wrappers(cards: list[Card], paths: list[list[int]], page_index: PageIndex) -> set[int]:
    """The paths of elements that each hold a word or two of a headline, as scripts and word processors leave them.

    Fields are as many in each card, and words are not.
    """
    found = set()
    for card, own in zip(cards[:_SAMPLED_CARDS], paths, strict=False):
        node = card.link.node
        inside = own[max(node.text_start - card.start, 0) : max(node.text_end - card.start, 0)]
        for path in set(inside) if len(inside) >= _FEWEST_WORDS else ():
            count = inside.count(path)
            if count < _FEWEST_WORDS or path in found:
                continue
            owner = page_index.tree.owners[card.start + own.index(path)]
            varies = count > 2 * _FEWEST_WORDS or len({other.count(path) for other in paths}) > 2
            if owner.tag in _STYLING and (varies or (owner.zone & v.HEADING and count > _FEWEST_WORDS)):
                found.add(path)
    return found


def _parts(card: Card, usual: set[int], page_index: PageIndex) -> list[Part]:
    tree = page_index.tree
    texts, owners = tree.texts, tree.owners
    top = card.node.index if not card.is_run else (card.node.parent or card.node).index
    parts: list[Part] = []
    last = None
    for index in range(card.start, min(card.end, card.start + _MOST_TEXTS)):
        node = owners[index]
        while (
            node.tag in _STYLING
            and node.index > top
            and node.parent
            and _only_styles(node, usual, page_index)
        ):
            node = node.parent
        if (
            last
            and (node is last.node or node.zone & v.HEADING)
            and _continues(last, node, index, card, page_index)
        ):
            last.end = index + 1
            continue
        marks, anchor, above = 0, None, node
        while above.index > top and above.parent:
            marks |= above.marks
            anchor = anchor or (above if above.tag == "a" else None)
            above = above.parent
        if above is card.node:
            marks |= above.marks & (v.HEADING if above.end - above.index > 3 else ~0)
            anchor = anchor or (above if above.tag == "a" else None)
        last = Part(index, node, anchor, marks, texts[index][0] == LINE_BREAK)
        parts.append(last)
    seen: dict[int, int] = {}
    date_spans = page_index.date_spans.between(card.start, parts[-1].end) if parts else []
    for part in parts:
        part.date_span = None
        for date_span in date_spans:
            if date_span.start < part.end and part.start < date_span.end:
                part.date_span = date_span
        path = part.node.path
        seen[path] = ordinal = seen.get(path, -1) + 1
        part.slot = path, ordinal
        part.text = tree.text(part.start, part.end)
    return parts


def _continues(last: Part, node: Node, index: int, card: Card, page_index: PageIndex) -> bool:
    """Whether the text at `index` carries on the part before it."""
    if node is not last.node and not _is_split_link(last.node, node, card):
        return False
    if page_index.tree.texts[index][0] != LINE_BREAK:
        return True
    # A line break within a headline, as opposed to one between a headline and its date or teaser.
    if not (node.zone & v.HEADING or node.tag == "a" or node.marks & v.TITLE):
        return False
    return len(page_index.tree.words[index]) < _LONGEST_SECOND_LINE and not any(
        date_span.stands_alone and date_span.match.rest < 8
        for date_span in page_index.date_spans.between(index - 1, index + 1)
    )


def _is_split_link(earlier: Node, later: Node, card: Card) -> bool:
    """Editors leave one headline in several links to the same address, some with a styled span inside."""
    one, other = (
        node.parent or node if node.tag in _STYLING and not node.marks & _FIELD_MARKS else node
        for node in (earlier, later)
    )
    if one is other or not one.tag == other.tag == "a" or one.parent is not other.parent:
        return False
    anchors = card.link.anchors
    return (one in anchors and other in anchors) or one.element.attr("href") == other.element.attr("href")


def _only_styles(node: Node, usual: set[int], page_index: PageIndex) -> bool:
    """Whether an inline element merely styles some words of the text around it."""
    if node.marks & _FIELD_MARKS:
        return False
    parent = node.parent or node
    if node.text_start == parent.text_start and node.text_end == parent.text_end:
        return False
    if node.path not in usual or (
        node.tag in _PHRASING
        and not page_index.date_spans.between(node.text_start, node.text_end)
        and not node.element.attr("class")
        and parent.tag != "a"
        and parent in page_index.tree.with_own_text
    ):
        return True
    # Text of the parent's own on both sides, or a like element that carries the sentence on.
    owners, texts = page_index.tree.owners, page_index.tree.texts
    if not parent.text_start < node.text_start or not node.text_end < parent.text_end:
        return False
    enclosed = owners[node.text_start - 1] is parent and owners[node.text_end] is parent
    return enclosed and LINE_BREAK not in (texts[node.text_start][0], texts[node.text_end][0])


@dataclass(slots=True, eq=False)
class Card:
    link: Link
    node: Node
    """The largest subtree that holds no other story of its list."""
    start: int
    end: int
    """The range of texts, which in a flat run reaches over the box's siblings."""
    opener: Node | None = None
    """The heading or date that opens it, if it is a whole entry."""
    parts: list[Part] = field(default_factory=list)
    title: Part | None = None

    @classmethod
    def of(cls, link: Link, node: Node) -> Card:
        return cls(link, node, node.text_start, node.text_end)

    @property
    def is_run(self) -> bool:
        return self.start < self.node.text_start or self.end > self.node.text_end


def cut_cards(groups: list[Group], page_index: PageIndex) -> list[list[Card]]:
    """The cards of each group. None reaches into a story of another group."""
    stories = sorted((link for group in groups for link in group.links), key=lambda link: link.node.index)
    indexes = [link.node.index for link in stories]
    starts = [link.node.text_start for link in stories]
    lists = []
    for group in groups:
        cards = [Card.of(link, node) for link, node in zip(group.links, group.cards, strict=True)]
        for card in cards if len(groups) > 1 else ():
            inside = stories[bisect_left(indexes, card.node.index) : bisect_left(indexes, card.node.end)]
            _keep_clear(card, [link.node for link in inside if link.url != card.link.url], page_index)
        widen_runs(cards, starts, page_index)
        lists.append(cards)
    return lists


def _keep_clear(card: Card, others: list[Node], page_index: PageIndex) -> None:
    """Narrows a card that holds other stories, such as a lead with its related links."""
    own = card.link.node.index
    after = max((node.index for node in others if node.index < own), default=card.node.index - 1)
    before = min((node.index for node in others if node.index > own), default=card.node.end)
    if after >= card.node.index:
        card.node = widest_between(card.link.node, after, before)
        card.start, card.end = card.node.text_start, card.node.text_end
    elif before < card.node.end:
        following = page_index.tree.nodes[before]
        card.end = max(widest_between(following, own, card.node.end).text_start, card.link.node.text_end)


def widen_runs(cards: list[Card], story_starts: list[int], page_index: PageIndex) -> None:
    """Where loose siblings stand between most cards, give them to the card that they belong to."""
    gaps = [
        later.start - earlier.end
        for earlier, later in pairwise(cards)
        if (earlier.node.parent or earlier.node).holds(later.node) and later.start > earlier.end
    ]
    if not gaps or len(gaps) < 0.6 * (len(cards) - 1):
        return
    usual = median_high(gaps)
    if _links_close_their_runs(cards, page_index):
        _widen_backwards(cards, usual, page_index)
        return
    for card, following in zip(cards, [*cards[1:], None], strict=True):
        parent = card.node.parent or card.node
        is_last = following is None or not parent.holds(following.node)
        at = bisect_right(story_starts, card.link.node.text_start)
        limit = min(
            parent.text_end, following.start if following else parent.text_end, *story_starts[at : at + 1]
        )
        if card.end == card.node.text_end:
            card.end = max(card.end, min(limit, card.end + usual) if is_last else limit)


def _links_close_their_runs(cards: list[Card], page_index: PageIndex) -> bool:
    """Whether each link is only a "read more", and its story's headline stands before its card."""
    first, second = cards[:2]
    if len({card.link.text for card in cards}) > len(cards) / 2 or page_index.tree.headings_in(first.node):
        return False
    if first.start <= (first.node.parent or first.node).text_start:
        return False
    before = [
        page_index.places.locate(page_index.tree.owners[card.start - 1]).path for card in (first, second)
    ]
    return before[0] == before[1]


def _widen_backwards(cards: list[Card], usual: int, page_index: PageIndex) -> None:
    heading_starts = [node.text_start for node in page_index.tree.headings]
    previous_end = None
    for card in cards:
        parent = card.node.parent or card.node
        if previous_end is not None and previous_end > parent.text_start:
            start = previous_end
        else:
            at = bisect_left(heading_starts, card.start) - 1
            start = max(min([card.start - usual, *heading_starts[max(at, 0) : at + 1]]), parent.text_start)
            start = max(start, card.start - 2 * usual)
        card.start, previous_end = start, card.end

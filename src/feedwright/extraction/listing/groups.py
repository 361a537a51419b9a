"""Links that stand in the same place of a repeated structure, each with the card around it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_high

from feedwright.extraction.addresses import Address, read_address
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, PAGE_ORDER, Link, runs_in_prose
from feedwright.extraction.listing.models import spread
from feedwright.extraction.listing.phrases import is_link_filler, names_file, names_version
from feedwright.extraction.listing.tree import (
    INLINE,
    LINE_BREAK,
    Node,
    Tree,
    count_between,
    text_weight,
    widest_between,
)

# An issue number or a commit beside a line of a changelog.
_REFERENCE = re.compile(r"(?:#|gh-|bpo-|PR ?#?)\d+|[0-9a-f]{7,40}|@\w+")
# A card with more texts than this and no heading is no row of a table.
_MOST_TEXTS = 12

# A group is judged on this many of its cards, spread evenly.
SAMPLE_SIZE = 5
# Links with this share of its text are what a page is for, however short they are.
_FILLS_PAGE = 0.4
# Bounds the work on a page of thousands of unlike links.
_MOST_GROUPS = 150
_BUTTON = re.compile(
    r"[?&](?:share=[a-z]|replytocom=)"
    r"|/(?:shar\w+|intent/\w+|pin/create/\w+|submit|send|bookmark)(?:\.php)?/?\?.{0,300}?=https?[%:]",
    re.IGNORECASE,
)
# Behind a headline, these may be stories.
_ACTION = re.compile(
    r"/(?:(?:up)?vote|hide|flag|reply)(?:\.php)?\?|[?&](?:print=[1t]|tmpl=component|option=com_mailto)"
)
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp")
_STYLES = frozenset({"font", "b", "strong", "span", "i", "em", "u", "big"})


def name_by_cards(links: list[Link], cards: list[Node], ends: list[int], page_index: PageIndex) -> None:
    is_short = sum([link.weight for link in links]) < 0.7 * HEADLINE_WEIGHT * len(links)
    is_short = is_short or names_file(links[0].text)
    is_repeated = len({link.text for link in links}) <= len(links) / 2
    if not (is_repeated or (is_short and (not links[0].in_heading or names_version(links[0].text)))):
        return
    if _REFERENCE.fullmatch(links[0].text) or len({link.url for link in links}) < 0.8 * len(links):
        return
    found, misses = [], 0
    for link, card, end in zip(links, cards, ends, strict=True):
        headline = _headline(link, card, end, page_index)
        found.append(headline)
        misses += headline is None
        if misses > 0.3 * len(links):
            return
    for link, headline in zip(links, found, strict=True):
        if headline:
            link.headline, link.in_heading = headline
            link.weight = HEADLINE_WEIGHT if names_version(link.headline) else text_weight(link.headline)


def _headline(link: Link, card: Node, end: int, page_index: PageIndex) -> tuple[str, bool] | None:
    """The text, and whether it is a heading. None where another link of the card names the story."""
    tree = page_index.tree
    if names_version(link.text) and not names_file(link.text):
        return link.text, link.in_heading
    if runs_in_prose(link, tree) and not is_link_filler(link.text):
        return None
    if count_between(page_index.headline_indexes, card.index, card.end) > (link.weight >= HEADLINE_WEIGHT):
        return None
    at = bisect_left(tree.heading_indexes, card.index)
    heading = tree.headings[at] if at < len(tree.headings) else None
    if (
        heading
        and heading.text_start < end
        and heading.tag != "h1"
        and not heading.element.select_one("a[href]")
    ):
        return (tree.text_of(heading), True) if len(tree.headings_in(card)) <= 2 else None
    if len(link.text) < 3 and (label := _label(link.node)):
        return label, False
    if end - card.text_start > _MOST_TEXTS:
        return None
    text = max(_unlinked_texts(card.text_start, end, tree), key=len, default="")
    return (text[:120], False) if text_weight(text) >= 0.7 * HEADLINE_WEIGHT else None


def _label(anchor: Node) -> str | None:
    element, image = anchor.element, anchor.element.select_one("img")
    label = element.attr("aria-label") or element.attr("title") or (image and image.attr("alt")) or ""
    return label if text_weight(label) >= 0.7 * HEADLINE_WEIGHT else None


def _unlinked_texts(start: int, end: int, tree: Tree) -> list[str]:
    pairs = zip(tree.words[start:end], tree.owners[start:end], strict=True)
    return [text for text, owner in pairs if not owner.element.closest("a[href]")]


@dataclass(slots=True, eq=False)
class Group:
    links: list[Link]
    cards: list[Node]
    ends: list[int]
    """Where each card's text ends, with the loose siblings that follow it."""
    sample: list[int]
    """Positions in `links` and `cards`."""
    addresses: list[Address]
    """Of the sample."""
    features: dict[str, float] = field(default_factory=dict)
    score: float = 0.0
    """The probability that this is the page's main list."""
    belongs: float = 0.0
    """The probability that its stories belong in the feed, given the main list."""

    @property
    def start(self) -> int:
        return self.cards[0].text_start

    @property
    def end(self) -> int:
        return self.ends[-1]

    def card_weights(self, tree: Tree) -> list[int]:
        weights = tree.weights
        return [
            weights[end] - weights[card.text_start] for card, end in zip(self.cards, self.ends, strict=True)
        ]


def find_groups(page_index: PageIndex) -> list[Group]:
    """The groups that could be stories, in page order."""
    by_path: defaultdict[int, list[Link]] = defaultdict(list)
    for link in page_index.links:
        if not _is_button(link):
            by_path[link.node.path].append(link)
    groups = []
    alike = sorted(_with_strays_united(list(by_path.values())), key=len, reverse=True)[: 4 * _MOST_GROUPS]
    roles = [role for links in alike if not _is_hopeless(links) for role in _by_role(links, page_index)]
    for links, cards in [block for role in roles for block in _by_block(*role, page_index)]:
        sample = spread(len(links), SAMPLE_SIZE)
        ends = _ends(cards)
        if len(links) > 1:
            name_by_cards(links, cards, ends, page_index)
        if _could_be_stories(links, cards, ends, page_index):
            addresses = [read_address(links[i].url or page_index.page.url) for i in sample]
            groups.append(Group(links, cards, ends, sample, addresses))
    return sorted(groups[:_MOST_GROUPS], key=lambda group: group.links[0].node.index)


def _is_button(link: Link) -> bool:
    if not link.url or "=" not in link.url:
        return False
    is_action = link.weight < HEADLINE_WEIGHT / 2 and _ACTION.search(link.url)
    return bool(is_action or (not link.text and link.url.endswith("format=pdf")) or _BUTTON.search(link.url))


def _is_hopeless(links: list[Link]) -> bool:
    """A gallery, one address again and again, or a lone link in a menu or footer."""
    first = links[0]
    if all((link.url or "").partition("?")[0].lower().endswith(_PICTURES) for link in (first, links[-1])):
        return True
    if len(links) > 2:
        return (
            first.url is not None and first.url == links[1].url == links[-1].url == links[len(links) // 2].url
        )
    return bool(first.node.zone & (v.NAVIGATION | v.FOOTER)) and not first.in_heading


def _with_strays_united(alike: list[list[Link]]) -> list[list[Link]]:
    """Joins lone headlines whose own markup is the same although their paths differ.

    Elements left unclosed, and layouts that give each story its own wrappers, would otherwise make no group.
    """
    united: dict[object, list[Link]] = {}
    for links in alike:
        link = links[0]
        is_headline = link.in_heading or link.weight >= HEADLINE_WEIGHT
        key: object = link
        if is_headline and len(links) <= 2:
            key = link.node.zone & v.MARGINS, own_markup(link.node)
        elif is_headline:
            key = _unstyled_path(link.node)
        united.setdefault(key, []).extend(links)
    return [sorted(links, key=PAGE_ORDER) for links in united.values()]


def _unstyled_path(node: Node) -> tuple[object, ...]:
    """The same for links that differ only in the `font` and `b` that an editor left around some of them."""
    parent = node.parent or node
    while parent.tag in _STYLES and parent.parent and not parent.element.attr("class"):
        parent = parent.parent
    return parent.path, v.read_names(node.element.attr("class") or "")[1][0], node.tag, node.marks & v.MARGINS


def own_markup(node: Node) -> tuple[tuple[str, str], ...]:
    """The tag and first class name of a link and of its nearest ancestors."""
    steps = []
    for _ in range(3):
        steps.append((node.tag, v.read_names(node.element.attr("class") or "")[1][0]))
        node = node.parent or node
    return tuple(steps)


def _by_role(links: list[Link], page_index: PageIndex) -> list[tuple[list[Link], list[Node]]]:
    """Splits links that look alike but play different parts in each row, such as a title and its project."""
    cards = cards_around(links, page_index)
    if len(leads := _without_side_links(links, cards, page_index.tree)) < len(links):
        links, cards = leads, cards_around(leads, page_index)
    if len(links) < 4 or len({card.parent for card in cards}) < 3:
        return [(links, cards)]
    rows: defaultdict[Node | None, list[Link]] = defaultdict(list)
    for link, card in zip(links, cards, strict=True):
        rows[card if card.tag in ("tr", "li") else card.parent].append(link)
    if not 3 <= len(rows) <= 0.85 * len(links) or len(links) > 5 * len(rows):
        return [(links, cards)]
    columns: defaultdict[int, list[Link]] = defaultdict(list)
    for row in rows.values():
        for position, link in enumerate(row):
            columns[position].append(link)
    first, second = ([_kind(link) for link in columns[position][:SAMPLE_SIZE]] for position in (0, 1))
    lead_elsewhere = set(first).isdisjoint(second) and min(len(set(first)), len(set(second))) == 1
    variety = sorted(len({link.text for link in columns[at]}) / len(columns[at]) for at in (0, 1))
    if not lead_elsewhere and not (variety[0] <= 0.6 and variety[1] > 0.8):
        return [(links, cards)]
    ordered = [sorted(column, key=PAGE_ORDER) for column in columns.values()]
    return [(column, cards_around(column, page_index)) for column in ordered]


def _without_side_links(links: list[Link], cards: list[Node], tree: Tree) -> list[Link]:
    """Less the labels that follow a story's link, such as "Français", "Annex" or "Print"."""
    if not any(card.tag in INLINE for card in cards):
        return links
    uses, leads = Counter([link.text for link in links]), links[:1]
    has_rows = len({card.parent for card in cards}) >= max(3, len(cards) / _MOST_TEXTS)
    for (before, link), (earlier, card) in zip(pairwise(links), pairwise(cards), strict=True):
        start, end, lead = before.node.text_end, link.node.text_start, leads[-1]
        is_beside = card.tag in INLINE and card.parent is earlier.parent and link.text not in ("", lead.text)
        if is_beside and tree.weights[end] - tree.weights[start] < HEADLINE_WEIGHT:
            gap, own = "".join(tree.texts[start:end]), read_address(link.url or "")
            is_short = link.weight < HEADLINE_WEIGHT / 2 and LINE_BREAK not in gap + tree.texts[end][0]
            if has_rows:
                is_label = uses[link.text] > 1 or (is_short and (own.document or own.slug_words < 2))
            else:
                is_label = is_short and own.folder != read_address(lead.url or "").folder
            # A date or a number opens the next row.
            if (is_label or is_link_filler(link.text)) and not any(map(str.isdigit, gap)):
                continue
        leads.append(link)
    return leads


def _by_block(
    links: list[Link], cards: list[Node], page_index: PageIndex
) -> list[tuple[list[Link], list[Node]]]:
    """Splits dated stories from blocks of like cards that lead elsewhere, such as a home page's services."""
    firsts = {card.parent: card for card in reversed(cards)}
    if not 2 <= len(firsts) <= min(len(cards) / 3, 4) or cards[0].zone & (v.NAVIGATION | v.FOOTER):
        return [(links, cards)]
    between = page_index.date_spans.between
    dated = {parent for parent, card in firsts.items() if between(card.text_start, card.text_end)}
    blocks = [
        [at for at, card in enumerate(cards) if (card.parent in dated) is side] for side in (True, False)
    ]
    one, other = (
        {read_address(links[at].url or "").folder for at in block[:SAMPLE_SIZE]} for block in blocks
    )
    if not (one and other and one.isdisjoint(other)):
        return [(links, cards)]
    return [([links[at] for at in block], [cards[at] for at in block]) for block in blocks]


def _kind(link: Link) -> tuple[object, ...]:
    address = read_address(link.url or "")
    return address.site, address.section, address.document


def cards_around(links: list[Link], page_index: PageIndex) -> list[Node]:
    last = len(page_index.tree.nodes)
    if len(links) == 1:
        # With no like to bound it, a lone story ends where the next headline begins.
        node, rivals = links[0].node, page_index.headline_indexes
        before, after = bisect_left(rivals, node.index), bisect_right(rivals, node.index)
        return [
            widest_between(
                node, rivals[before - 1] if before else 1, rivals[after] if after < len(rivals) else last - 1
            )
        ]
    bounds = [-1, *(link.node.index for link in links), last]
    return [widest_between(link.node, bounds[i], bounds[i + 2]) for i, link in enumerate(links)]


def _ends(cards: list[Node]) -> list[int]:
    ends = [card.text_end for card in cards]
    gaps = [
        (position, later.text_start)
        for position, (earlier, later) in enumerate(pairwise(cards))
        if later.text_start > earlier.text_end and (earlier.parent or earlier).holds(later)
    ]
    if gaps and len(gaps) >= 0.6 * (len(cards) - 1):
        for position, end in gaps:
            ends[position] = end
        usual = median_high(end - cards[position].text_end for position, end in gaps)
        ends[-1] = max(ends[-1], min(ends[-1] + usual, (cards[-1].parent or cards[-1]).text_end))
    return ends


def _could_be_stories(links: list[Link], cards: list[Node], ends: list[int], page_index: PageIndex) -> bool:
    """False for what is plainly a menu: short texts with nothing around them."""
    tree = page_index.tree
    fills_page = len(links) > 3 and sum([link.weight for link in links]) > _FILLS_PAGE * tree.weights[-1]
    links, cards = links[:SAMPLE_SIZE], cards[:SAMPLE_SIZE]
    if len(links) == 1 and tree.weight(cards[0]) == links[0].weight and is_link_filler(links[0].text):
        return False
    if any(link.in_heading or link.headline is not link.text for link in links):
        return True
    if len(links) < 3 and all(runs_in_prose(link, tree) for link in links):
        return False
    if all(_is_submenu_entry(link, card, tree) for link, card in zip(links, cards, strict=True)):
        return False
    spans = [(card.text_start, min(end, card.text_end + 4)) for card, end in zip(cards, ends, strict=False)]
    weight = sum([tree.weights[end] - tree.weights[start] for start, end in spans]) / len(cards)
    if links[0].node.zone & (v.NAVIGATION | v.FOOTER):
        return len(links) > 1 and weight >= 1.5 * HEADLINE_WEIGHT
    if fills_page or weight >= 0.7 * HEADLINE_WEIGHT:
        return True
    pictured = not weight and len(links) > 2 and all(card.element.select_one("img[alt]") for card in cards)
    dated = sum([bool(page_index.date_spans.between(start - 1, end + 1)) for start, end in spans[:3]])
    return pictured or dated >= min(len(cards), 3) / 2


def _is_submenu_entry(link: Link, card: Node, tree: Tree) -> bool:
    """A bare, short link in a list under another link, with no number in its address to make it a story."""
    above = card.parent and card.parent.parent
    if not above or not link.weight or not card.tag == above.tag == "li" or tree.weight(card) != link.weight:
        return False
    is_short = link.weight < 2 * HEADLINE_WEIGHT and tree.owners[above.text_start].tag == "a"
    return is_short and read_address(link.url or "").digits < 3

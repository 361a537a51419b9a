"""Entries that stand whole on the page, as in a changelog or a notice board, with an anchor or no link at all."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card, widen_runs
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.links import Link, runs_in_prose, without_fragment
from feedwright.extraction.listing.phrases import is_link_filler, names_version
from feedwright.extraction.listing.tree import Node, widest_between

_OFF_SUBJECT = v.NAVIGATION | v.FOOTER | v.COMMENTS | v.ASIDE | v.RELATED | v.HIDDEN
# The entries hold at least this share of the text outside links, or they are a box beside the page's subject.
_LEAST_SHARE = 0.4


class Entries(NamedTuple):
    cards: list[Card]
    weight: int

    @property
    def are_releases(self) -> bool:
        return sum(names_version(card.link.text) for card in self.cards) > len(self.cards) / 2

    def holds(self, node: Node) -> bool:
        return self.cards[0].start <= node.text_start < self.cards[-1].end


def find_entries(page_index: PageIndex) -> Entries | None:
    """The largest run of like entries that each begin with a date or a version."""
    weights = page_index.tree.weights
    unlinked = weights[-1] - sum(map(page_index.tree.weight, page_index.tree.anchors))
    for finder in (_headed, _dated):
        runs = [
            Entries(cards, sum(weights[card.end] - weights[card.start] for card in cards))
            for cards in finder(page_index)
        ]
        best = max(runs, key=lambda run: run.weight, default=None)
        if best and best.weight >= _LEAST_SHARE * unlinked and best.weight >= 25 * len(best.cards):
            return best
    return None


def _headed(page_index: PageIndex) -> Iterator[list[Card]]:
    by_path: defaultdict[int, list[Node]] = defaultdict(list)
    for node in page_index.tree.headings:
        if not page_index.places.locate(node).zone & _OFF_SUBJECT:
            by_path[node.path].append(node)
    for headings in by_path.values():
        proven = [node for node in headings if _opens_entry(node, page_index)]
        versioned = bool(proven) and names_version(page_index.tree.text_of(proven[0]))
        if len(proven) >= max(2 if versioned else 3, 0.6 * len(headings)):
            cards, opening = _cards(headings, page_index), set(proven)
            # One undated entry among many is an entry; above the versions it is "Unreleased".
            lenient = len(proven) >= 0.9 * len(headings) and not versioned
            yield [card for card in cards if lenient or card.link.node in opening]


def _opens_entry(heading: Node, page_index: PageIndex) -> bool:
    text = page_index.tree.text_of(heading)
    if names_version(text):
        return True
    for date_span in page_index.date_spans.between(heading.text_start - 2, heading.text_end + 3):
        inside = heading.text_start <= date_span.start < heading.text_end
        if date_span.stands_alone or (inside and date_span.match.has_year):
            return True
    return False


def _dated(page_index: PageIndex) -> Iterator[list[Card]]:
    by_path: defaultdict[int, list[Node]] = defaultdict(list)
    for date_span in page_index.date_spans.between(0, len(page_index.tree.words)):
        match = date_span.match
        if not match.weak and (match.rest < 10 or match.start <= 1):
            node = page_index.places.locate(date_span.node)
            nodes = by_path[node.path]
            if not node.zone & _OFF_SUBJECT and (not nodes or nodes[-1] is not node):
                nodes.append(node)
    for nodes in by_path.values():
        if len(nodes) >= 3:
            yield _cards(nodes, page_index)


def _cards(nodes: list[Node], page_index: PageIndex) -> list[Card]:
    bounds = [-1, *(node.index for node in nodes), len(page_index.tree.nodes)]
    cards = []
    for position, node in enumerate(nodes):
        around = widest_between(node, bounds[position], bounds[position + 2])
        cards.append(Card.of(Link(node, None, page_index.tree), around))
    widen_runs(cards, [node.text_start for node in nodes], page_index)
    links = _links_of(cards, page_index)
    anchor_starts = [node.text_start for node in page_index.tree.anchors]
    for card in cards:
        node, link = card.link.node, links.get(card)
        anchor, is_offered = _anchor(card, page_index)
        # A link in the heading is the entry's. One further down gives way to an anchor that readers are offered.
        is_permalink = link and (
            node.holds(link.node) or link.node.holds(node) or link.text == card.link.text
        )
        prefers_anchor = anchor and not is_permalink and (is_offered or names_version(card.link.text))
        card.link = Link(node, link.href if link and not prefers_anchor else anchor, page_index.tree)
        # Whatever a reader would click is likely the entry's title.
        at = bisect_left(anchor_starts, card.start)
        clickable = page_index.tree.anchors[at : at + 1] if prefers_anchor else []
        card.link.anchors += [link.node] if link and not prefers_anchor else clickable
    return cards


def _links_of(cards: list[Card], page_index: PageIndex) -> dict[Card, Link]:
    """The link that each entry has in the same place, if most have just one there."""
    starts = [card.start for card in cards]
    columns: defaultdict[int, list[tuple[Card, Link]]] = defaultdict(list)
    for link in page_index.links:
        card = cards[max(bisect_right(starts, link.node.text_start) - 1, 0)]
        if link.url and card.start <= link.node.text_start < card.end:
            columns[link.node.path].append((card, link))
    best: dict[Card, Link] = {}
    best_rank = 0.0
    for column in columns.values():
        links = dict(reversed(column))
        if len(column) <= 1.3 * len(links) and len({link.url for link in links.values()}) >= 0.8 * len(links):
            rank = sum(_link_worth(link, card, page_index) for card, link in links.items()) / len(cards)
            if rank > max(best_rank, 0.6):
                best, best_rank = links, rank
    return best


def _link_worth(link: Link, card: Card, page_index: PageIndex) -> float:
    opener = card.link.node
    address = read_address(link.url or "")
    if (
        address.is_index
        or address.asset
        or (runs_in_prose(link, page_index.tree) and not is_link_filler(link.text))
    ):
        return 0
    if opener.holds(link.node) or link.node.holds(opener):
        return 3 if link.weight > page_index.tree.weight(opener) / 4 else 1
    is_own = address.site == page_index.address.site
    if page_index.date_spans.between(link.node.text_start, link.node.text_end):
        return 2 * is_own
    is_title = len(link.text) > (page_index.tree.weights[card.end] - page_index.tree.weights[card.start]) / 3
    is_title = is_title or link.text == card.link.text
    return 1 + is_title if is_title or is_own or address.document or is_link_filler(link.text) else 0


def _anchor(card: Card, page_index: PageIndex) -> tuple[str | None, bool]:
    """The address of the entry on its page, and whether the entry itself links to that."""
    node = card.link.node
    scope = node if node.marks & v.HEADING else card.node
    offered = None
    names = [node.element.attr("id")]
    if inner := scope.element.select_one("a[href*='#'], a[name], [id]"):
        address, _, fragment = (inner.attr("href") or "").partition("#")
        if not address or page_index.page.resolve(address) == without_fragment(page_index.page.url):
            offered = fragment
        names += [offered, inner.attr("name"), inner.attr("id")]
    above = node
    while above is not card.node and above.parent:
        above = above.parent
        names.append(above.element.attr("id"))
    before = page_index.tree.nodes[card.node.index - 1]
    if before.text_start == before.text_end and before.tag in ("a", "span"):
        names.append(before.element.attr("id") or before.element.attr("name"))
    name = next(filter(None, names), None)
    return (f"{without_fragment(page_index.page.url)}#{name}" if name else None), bool(offered)

"""Entries that stand whole on the page, as in a changelog or a notice board, with an anchor or no link at all."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card, Part, widen_runs
from feedwright.extraction.listing.date_spans import DateSpan
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.links import Link, runs_in_prose, without_fragment
from feedwright.extraction.listing.phrases import is_link_filler, names_version
from feedwright.extraction.listing.tree import HEADINGS, LINE_BREAK, Node, widest_between

_OFF_SUBJECT = v.NAVIGATION | v.FOOTER | v.COMMENTS | v.ASIDE | v.RELATED
_NO_HEADLINE = v.BADGE | v.UNSEEN | v.HIDDEN | v.DATE | v.MORE
# Entries with less of the text outside links are a box beside the page's subject.
_LEAST_SHARE = 0.2
_UP_TO_VERSION = re.compile(r"(\D{0,30})\d+\.\d")
_WORD = re.compile(r"[^\W\d]")
_MOST_RUNS = 4
_ANCHOR_REACH = 8
_LONGEST_LABEL = 40
_LONGEST_HEADLINE = 160
_MOST_TEXTS_OF_A_TEASER = 60


class Entries(NamedTuple):
    cards: list[Card]
    """Each has the heading or the date that opens it for a link, until `link_entries` finds better."""
    weight: int

    def holds(self, node: Node) -> bool:
        return self.cards[0].start <= node.text_start < self.cards[-1].end


def find_entries(page_index: PageIndex) -> list[Entries]:
    """The largest runs of like entries that each begin with a date, a version or an advisory's number."""
    tree = page_index.tree
    least = _LEAST_SHARE * (tree.weights[-1] - sum(map(tree.weight, tree.anchors)))
    headed = list(dict.fromkeys(map(tuple, [*_headed(page_index), *_versioned(page_index)])))
    # The dates under a run's headings open no entries of their own.
    named = [nodes for nodes in headed if len(set(map(tree.text_of, nodes))) > 0.8 * len(nodes)]
    dated = [
        own
        for own in _dated(page_index)
        if not any(0.8 <= len(own) / len(nodes) <= 1.2 or set(own) < set(nodes) for nodes in named)
    ]
    runs = []
    for nodes in [*map(list, headed), *dated]:
        cards = _cards(nodes, page_index)
        weight = sum([tree.weights[card.end] - tree.weights[card.start] for card in cards])
        if weight >= max(least, 25 * len(cards)):
            runs.append(Entries(cards, weight))
    return sorted(runs, key=lambda run: -run.weight)[:_MOST_RUNS]


def _headed(page_index: PageIndex) -> Iterator[list[Node]]:
    tree, between = page_index.tree, page_index.date_spans.between
    by_path: defaultdict[int, list[Node]] = defaultdict(list)
    # Some changelogs set a major release in a larger heading than a patch, and spell both alike.
    by_spelling: defaultdict[str, list[Node]] = defaultdict(list)
    for node in tree.headings:
        if not page_index.places.locate(node).zone & _OFF_SUBJECT:
            by_path[node.path].append(node)
            text = tree.text_of(node)
            # Beside "tool-1.3.1", "tool-1.4" is a version too, but "1.4 Upgrading" is none.
            if (found := _UP_TO_VERSION.match(text)) and (
                names_version(text) or not _WORD.search(text, found.end())
            ):
                by_spelling[found[1]].append(node)
    versions = {*max([[], *by_spelling.values()], key=len)}
    if not any(names_version(tree.text_of(node)) for node in versions):
        versions.clear()
    for headings in by_path.values():
        labelled = [node for node in headings if names_entry(node, page_index)]
        near = [
            node
            for node in headings
            if any(_is_sure_date(span) for span in between(node.text_start - 2, node.text_end + 3))
        ]
        if 2 * len(versions.intersection(labelled)) > len(labelled):
            # Other news may stand among the releases, with a date of its own below its heading.
            below = ((node, span) for node in near for span in between(node.text_end, node.text_end + 1))
            versions.update(
                labelled,
                [node for node, span in below if span.match.rest < 4 and span.node.tag not in HEADINGS],
            )
            continue
        if len(labelled) >= 2:
            # The other headings are then sub-headings, or "Unreleased".
            yield labelled
        is_known = len(labelled) >= 0.6 * len(near) or 2 * len(versions.intersection(near)) >= len(near)
        if not is_known and len(near) >= max(3, 0.6 * len(headings)):
            yield headings if len(near) >= 0.9 * len(headings) else near
    if len(versions) >= 2:
        yield sorted(versions, key=attrgetter("index"))


def _is_sure_date(span: DateSpan) -> bool:
    """The "2.1." that opens a heading reads as a day too."""
    return span.stands_alone and (span.match.has_year or span.match.relative or span.match.rest < 4)


def names_entry(heading: Node, page_index: PageIndex) -> bool:
    spans = page_index.date_spans.between(heading.text_start, heading.text_end)
    is_dated = any(span.match.has_year or (span.stands_alone and span.match.rest < 4) for span in spans)
    return is_dated or names_version(page_index.tree.text_of(heading))


def _versioned(page_index: PageIndex) -> Iterator[list[Node]]:
    """Versions that open a line and are no headings."""
    tree = page_index.tree
    by_path: defaultdict[int, dict[Node, None]] = defaultdict(dict)
    for text, words, owner in zip(tree.texts, tree.words, tree.owners, strict=True):
        if text[0] == LINE_BREAK and len(words) < _LONGEST_LABEL and names_version(words):
            node = page_index.places.locate(owner)
            if not node.zone & (_OFF_SUBJECT | v.HEADING) and node.tag != "a":
                by_path[node.path][node] = None
    for nodes in map(list, by_path.values()):
        # Dates open more entries than versions do, where a page has both.
        if len(nodes) >= 3 and not any(
            span.stands_alone
            for span in page_index.date_spans.between(nodes[1].text_start - 2, nodes[1].text_end + 2)
        ):
            yield nodes


def _dated(page_index: PageIndex) -> Iterator[list[Node]]:
    by_path: defaultdict[int, list[Node]] = defaultdict(list)
    for span in page_index.date_spans.between(0, len(page_index.tree.words)):
        match = span.match
        is_heading = page_index.places.locate(span.node).zone & v.HEADING
        if (
            not match.weak
            and (match.rest < 10 or match.start <= 1)
            and (not is_heading or _is_sure_date(span))
        ):
            node = page_index.places.locate(span.node)
            nodes = by_path[node.path]
            if not node.zone & _OFF_SUBJECT and (not nodes or nodes[-1] is not node):
                nodes.append(node)
    return (nodes for nodes in by_path.values() if len(nodes) >= 3)


def _cards(nodes: list[Node], page_index: PageIndex) -> list[Card]:
    bounds = [-1, *(node.index for node in nodes), len(page_index.tree.nodes)]
    cards = []
    for position, node in enumerate(nodes):
        around = widest_between(node, bounds[position], bounds[position + 2])
        cards.append(
            Card(Link(node, None, page_index.tree), around, around.text_start, around.text_end, node)
        )
    widen_runs(cards, [node.text_start for node in nodes], page_index)
    return cards


def link_entries(entries: Entries, page_index: PageIndex) -> list[Card]:
    """The cards, each linked to its own page or else to its anchor."""
    tree, links = page_index.tree, _links_of(entries.cards, page_index)
    anchor_starts = [node.text_start for node in tree.anchors]
    cards = []
    for card in entries.cards:
        node, link = card.link.node, links.get(card)
        anchor, is_offered = anchor_of(card, page_index)
        # A link that is the heading is the entry's. Any other gives way to an anchor that readers are offered.
        is_permalink = link and (
            node.holds(link.node) or link.node.holds(node) or link.text == card.link.text
        )
        if link and read_address(link.url or "").site != page_index.address.site:
            is_permalink = False
        if anchor and not is_permalink and (is_offered or names_version(card.link.text)):
            link = None
        own = Link(node, link.href if link else anchor, tree)
        # Whatever a reader would click is likely the entry's title.
        at = bisect_left(anchor_starts, card.start)
        own.anchors += [link.node] if link else tree.anchors[at : at + is_offered]
        cards.append(Card(own, card.node, card.start, card.end, node))
    return cards


def _links_of(cards: list[Card], page_index: PageIndex) -> dict[Card, Link]:
    """The link that each entry has in the same place, if most have just one there."""
    starts = [card.start for card in cards]
    columns: defaultdict[tuple[int, bool], list[tuple[Card, Link]]] = defaultdict(list)
    for link in page_index.links:
        card = cards[max(bisect_right(starts, link.node.text_start) - 1, 0)]
        if link.url and card.start <= link.node.text_start < card.end:
            is_date = bool(page_index.date_spans.between(link.node.text_start, link.node.text_end))
            columns[link.node.path, is_date].append((card, link))
    best: dict[Card, Link] = {}
    best_rank = 0.0
    for (_, is_date), column in columns.items():
        links = dict(reversed(column))
        if len(column) <= 1.3 * len(links) and len({link.url for link in links.values()}) >= 0.8 * len(links):
            rank = sum(_link_worth(link, card, is_date, page_index) for card, link in links.items()) / len(
                cards
            )
            if rank > max(best_rank, 0.6):
                best, best_rank = links, rank
    return best


def _link_worth(link: Link, card: Card, is_date: bool, page_index: PageIndex) -> float:
    opener = card.link.node
    address = read_address(link.url or "")
    is_mention = runs_in_prose(link, page_index.tree) and not (is_date or is_link_filler(link.text))
    if address.is_index or address.asset or is_mention:
        return 0
    if opener.holds(link.node) or link.node.holds(opener):
        return 3 if link.weight > page_index.tree.weight(opener) / 4 else 1
    is_own = address.site == page_index.address.site
    if is_date:
        return 2 * is_own
    is_title = len(link.text) > (page_index.tree.weights[card.end] - page_index.tree.weights[card.start]) / 3
    is_title = is_title or link.text == card.link.text
    return 1 + is_title if is_title or is_own or address.document or is_link_filler(link.text) else 0


def anchor_of(card: Card, page_index: PageIndex) -> tuple[str | None, bool]:
    """The address of the entry on its page, and whether the entry itself links to that."""
    node, nodes, page = card.link.node, page_index.tree.nodes, page_index.page
    # Further down, the anchors are those of sub-headings.
    inner = nodes[card.node.index : node.end + _ANCHOR_REACH][: 4 * _ANCHOR_REACH]
    if node.tag in HEADINGS:
        inner = [
            node,
            *(own for own in inner if node.text_start <= own.text_start <= own.text_end <= node.text_end),
        ]
    above = node
    while above is not card.node and above.parent:
        inner.append(above := above.parent)
    before = nodes[card.node.index - 1]
    inner += [before] * (before.text_start == before.text_end and before.tag in ("a", "span"))
    names, offered = [], []
    for own in inner:
        address, _, fragment = (own.element.attr("href") or "").partition("#")
        name = own.element.attr("id") or (own.tag == "a" and own.element.attr("name"))
        is_next = own.index >= card.node.end and own.text_start >= min(
            card.end, node.text_end if node.tag in HEADINGS else card.end
        )
        if fragment and not is_next and (not address or page.resolve(address) == without_fragment(page.url)):
            offered.append(fragment)
        names += [name] if name and not is_next else []
    names = names if node.tag in HEADINGS else names[:1]
    # A heading may also link back to the table of contents.
    meant = [fragment for fragment in offered if any(name.endswith(fragment) for name in names)]
    best = next(iter(meant or names or offered), None)
    return best and f"{without_fragment(page.url)}#{best}", bool(offered)


def title_entries(cards: list[Card], page_index: PageIndex) -> None:
    """Sets the `title` of the entries that have a heading or a version, or that only their date names."""
    headlines = [[part for part in card.parts if _is_headline(part)] for card in cards]
    firsts = Counter(own[0].text for own in headlines if own)
    leading = sum(bool(own) and all(_level(part) > _level(own[0]) for part in own[1:]) for own in headlines)
    have_headlines = min(len(firsts), leading) >= 0.7 * len(cards)
    have_lists = 2 * sum(map(_has_list, cards)) > len(cards)
    if cards[0].opener is None and (not have_lists or len(firsts) > len(cards) / 2):
        return
    are_notes = not (have_lists or firsts) and 2 * sum(map(_is_note, cards)) >= len(cards)
    # Among versions, "20.12" is no day.
    are_versions = 2 * sum(names_version(card.link.text) for card in cards) > len(cards)
    for card in cards:
        opener = card.link.node
        own = [part for part in card.parts if part.start < opener.text_end and part.end > opener.text_start]
        words = [part for part in own if not part.node.marks & _NO_HEADLINE and not _is_ornament(part)] or own
        named = [part for part in words if not _is_date(part)] or (words if are_versions else [])
        if opener.tag in HEADINGS and named:
            card.title = _joined(named, opener, page_index)
        elif not have_headlines:
            # Under a date that is a heading, a version or a headline is only a sub-heading.
            headings = [part for part in card.parts if part.marks & v.HEADING and not _is_ornament(part)]
            version = [part for part in card.parts[:3] if _is_label(part)]
            better = (
                []
                if opener.tag in HEADINGS
                else version or headings * (len(headings) == 1 == firsts[headings[0].text])
            )
            card.title = next(iter(better or own * (not are_notes)), None)


def are_linked_by_dates(cards: list[Card], page_index: PageIndex) -> bool:
    """As the entries of a changelog that each have a page too."""
    return len(cards) > 2 and all(
        any(span.match.rest < 4 for span in page_index.date_spans.between(node.text_start, node.text_end))
        and page_index.tree.weight(node) < _LONGEST_LABEL
        for node in (card.link.node for card in cards[:3])
    )


def _level(part: Part) -> str:
    heading = part.node.element.closest(", ".join(HEADINGS))
    return heading.tag if heading else "h0" if part.marks & v.TITLE else "h7"


def _has_list(card: Card) -> bool:
    items = (
        node for part in card.parts for node in (part.node, part.node.parent) if node and node.tag == "li"
    )
    return any(not item.holds(card.link.node) for item in items)


def _is_note(card: Card) -> bool:
    """Whether a short line can be its title. Under a date that is a heading, it must be the only line."""
    lines = [part for part in card.parts if not (_is_date(part) or _is_ornament(part))]
    has_more = any(part.opens_line for part in lines[1:]) and card.link.in_heading
    return not lines or (len(lines[0].text) <= _LONGEST_HEADLINE and not has_more)


def _is_date(part: Part) -> bool:
    return part.date_span is not None and part.date_span.match.rest < 4 and not names_version(part.text)


def _is_label(part: Part) -> bool:
    return len(part.text) < _LONGEST_LABEL and names_version(part.text)


def _is_ornament(part: Part) -> bool:
    """Such as the "¶" that links to a heading."""
    is_self_link = part.anchor is not None and (part.anchor.element.attr("href") or "")[:1] == "#"
    return not any(map(str.isalnum, part.text)) or (is_self_link and "link" in part.text.lower()[-15:])


def _is_headline(part: Part) -> bool:
    is_bold = part.node.tag in ("b", "strong") and part.opens_line
    return (
        (is_bold or bool(part.marks & (v.HEADING | v.TITLE)))
        and not _is_date(part)
        and not _is_ornament(part)
    )


def _joined(parts: list[Part], node: Node, page_index: PageIndex) -> Part:
    whole = parts[0].copy()
    if parts[1:]:
        whole.node, whole.end = node, parts[-1].end
        whole.text = page_index.tree.text(whole.start, whole.end)
    return whole


def body_of(card: Card, page_index: PageIndex) -> Part | None:
    """What follows an entry's title and date. No other page holds it, so its lines are all the teaser."""
    title = card.title
    for part in card.parts if title else ():
        is_field = _is_date(part) or _is_ornament(part) or part.node.marks & (v.DATE | v.AUTHOR | v.UNSEEN)
        if title and part.start >= title.end and part.text != title.text and part.opens_line and not is_field:
            body = part.copy()
            body.end = min(card.end, body.start + _MOST_TEXTS_OF_A_TEASER)
            body.text = page_index.tree.text(body.start, body.end).replace("¶", "")
            return body
    return None

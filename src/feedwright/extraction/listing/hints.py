"""Reading the list that a user or a spec points at, whatever the ranking would make of it."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from urllib.parse import unquote

from feedwright.extraction.embedded import DataList, data_lists
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.analysis import Analysis, take_entries, take_links, take_lists
from feedwright.extraction.listing.cards import Card, cut_cards
from feedwright.extraction.listing.entries import find_entries, link_entries
from feedwright.extraction.listing.groups import Group, cards_around
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.items import read_stories
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, Link, without_fragment
from feedwright.extraction.listing.phrases import is_link_filler
from feedwright.extraction.listing.ranking import Choice, join
from feedwright.extraction.listing.tree import HEADINGS, Node, text_weight
from feedwright.model.feed import Draft
from feedwright.model.links import clean_link, resolve_link
from feedwright.page import Element

_NOT_A_WORD = re.compile(r"[\W_]+")
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/|\?|#\S|[\w.-]+\.[a-z]{2,}/)\S*", re.IGNORECASE)
# Less than this is as likely a word that many texts share as a part of one headline.
_TELLING_WEIGHT = 12
_SHORTEST_PART = 3
_LONGEST_HEADLINE = 400
_LEAST_LIKENESS = 0.88
_SURE = 0.95

_SAME, _PART, _ALIKE, _NEAR = 4, 3, 2, 1


def cards_of_lists(lists: list[list[list[Element]]], page_index: PageIndex) -> list[list[Card]]:
    """The cards of each list of items, each item being one or more elements.

    A link or a heading stands for the card around it. Any other item is its card.
    """
    nodes = {node.element: node for node in page_index.tree.nodes}
    links = _links_by_anchor(page_index)
    cards: dict[int, list[Card]] = {}
    groups: dict[int, Group] = {}
    for at, items in enumerate(lists):
        runs = [run for item in items if (run := [nodes[element] for element in item if element in nodes])]
        heads = [page_index.places.locate(run[0]) for run in runs]
        are_single = all(len(run) == 1 for run in runs)
        if heads and are_single and all(node.tag == "a" or node.element in links for node in heads):
            own = dict.fromkeys(links.get(node.element) or _link_in(node, node, page_index) for node in heads)
            groups[at] = group_of(list(own), page_index)
        elif heads and are_single and (entries := _entries_at(heads, page_index)):
            cards[at] = entries
        elif heads and are_single and all(node.tag in HEADINGS for node in heads):
            groups[at] = group_of([_link_in(node, node, page_index) for node in heads], page_index)
        else:
            cards[at] = [_card(run, page_index) for run in runs]
    cards |= dict(zip(groups, cut_cards(list(groups.values()), page_index), strict=True))
    return [cards[at] for at in range(len(lists))]


def links_by_place(anchors: list[Element], page_index: PageIndex) -> list[list[Link]]:
    """The links of these anchors, sorted into like ones. Those that look most like headlines come first."""
    links = _links_by_anchor(page_index)
    places: defaultdict[int, list[Link]] = defaultdict(list)
    for link in dict.fromkeys(links[anchor] for anchor in anchors if anchor in links):
        places[link.node.path].append(link)
    return sorted(places.values(), key=lambda own: (_headline_rank(own[0]), len(own)), reverse=True)


def group_of(links: list[Link], page_index: PageIndex) -> Group:
    """A group that was not weighed. It can be cut into cards, and no more."""
    links = sorted(links, key=lambda link: link.node.index)
    cards = cards_around(links, page_index)
    return Group(links=links, cards=cards, ends=[card.text_end for card in cards], sample=[], addresses=[])


def entry_link(node: Node, around: Node, page_index: PageIndex) -> Link:
    """For an entry with no link: its address is that of its anchor, if it has one."""
    name = node.element.attr("id") or around.element.attr("id")
    return Link(
        page_index.places.locate(node),
        name and f"{without_fragment(page_index.page.url)}#{name}",
        page_index.tree,
    )


def _links_by_anchor(page_index: PageIndex) -> dict[Element, Link]:
    return {anchor.element: link for link in page_index.links for anchor in link.anchors}


def _entries_at(nodes: list[Node], page_index: PageIndex) -> list[Card]:
    for entries in find_entries(page_index):
        if nodes in ([card.link.node for card in entries.cards], [card.node for card in entries.cards]):
            return link_entries(entries, page_index)
    return []


def _card(run: list[Node], page_index: PageIndex) -> Card:
    return Card(_link_in(run[0], run[-1], page_index), run[0], run[0].text_start, run[-1].text_end)


def _link_in(first: Node, last: Node, page_index: PageIndex) -> Link:
    indexes = page_index.link_indexes
    inside = page_index.links[bisect_left(indexes, first.index) : bisect_left(indexes, last.end)]
    if inside:
        return max(inside, key=_headline_rank)
    if around := first.element.closest("a[href]:not([href^='#'])"):
        return Link(first, around.attr("href"), page_index.tree)
    return entry_link(next(iter(page_index.tree.headings_in(first)), first), first, page_index)


def _headline_rank(link: Link) -> tuple[bool, bool, bool, int]:
    is_named = bool(link.text) and not is_link_filler(link.text)
    is_plain = not link.node.marks & (v.CATEGORY | v.AUTHOR | v.COMMENTS | v.SOCIAL)
    is_titled = link.in_heading or bool(link.node.marks & v.TITLE)
    return (
        is_plain,
        is_named and is_titled,
        not link.node.zone & v.MARGINS,
        min(link.weight, 3 * HEADLINE_WEIGHT),
    )


class Example:
    """A headline, a part of one, or an address, as a user types or pastes it."""

    def __init__(self, text: str, page_url: str) -> None:
        self.text = text = text.strip()
        self._words = _letters(text)
        self._address = None
        if _ADDRESS.fullmatch(text):
            has_host = text[0].isalnum() and "://" not in text
            self._address = _bare(resolve_link(page_url, f"//{text}" if has_host else text) or text)

    def fit(self, title: str, link: str | None) -> int:
        """How surely this is the story: 0 for not at all."""
        if self._address and link:
            address = _bare(link)
            if address == self._address:
                return _SAME
            if "#" not in self._address and self._address in (
                address.partition("#")[0],
                address.partition("?")[0],
            ):
                return _PART
        words, own = _letters(title[:_LONGEST_HEADLINE]), self._words
        if not words or not own:
            return 0
        if words == own:
            return _SAME
        if self.is_within(words) or (
            text_weight(words) >= max(_TELLING_WEIGHT, len(own) / 3) and own.startswith(words)
        ):
            return _SAME if min(len(words), len(own)) >= 2 * _TELLING_WEIGHT else _PART
        return _ALIKE if not self._address and self._resembles(words) else 0

    def is_within(self, text: str) -> bool:
        return (
            not self._address and text_weight(self._words) >= _SHORTEST_PART and self._words in _letters(text)
        )

    def fit_among(self, drafts: Iterable[Draft]) -> int:
        return max((self.fit(draft.title, draft.link) for draft in drafts), default=0)

    def _resembles(self, words: str) -> bool:
        matcher = SequenceMatcher(None, words, self._words, autojunk=False)
        ratios = matcher.real_quick_ratio, matcher.quick_ratio, matcher.ratio
        return all(ratio() >= _LEAST_LIKENESS for ratio in ratios)


def _letters(text: str) -> str:
    return _NOT_A_WORD.sub("", unicodedata.normalize("NFKC", text).casefold())


def _bare(link: str) -> str:
    address = unquote(clean_link(link)).partition("://")[2].removeprefix("www.")
    return re.sub(r"/+(?=[?#]|$)", "", address)


def teach(analysis: Analysis, examples: Sequence[Example]) -> Analysis | None:
    """The reading that holds the examples, as far as they are on the page. None where none is."""
    page_index, ranked = analysis.page_index, analysis.choice.ranked if analysis.choice else []
    holders = [_holder(example, ranked, page_index) for example in examples]
    shown = [example.fit_among(analysis.drafts) for example in examples]
    if all(fit >= max(best, _PART) for fit, (best, _) in zip(shown, holders, strict=True)):
        return replace(analysis, confidence=max(analysis.confidence, _SURE))
    other = None if all(fit >= _PART for fit, _ in holders) else _other_reading(page_index, examples)
    groups = [group for _, group in holders if group]
    if other and sum(example.fit_among(other.drafts) for example in examples) > sum(
        fit for fit, _ in holders
    ):
        return other
    if not groups:
        return _by_like_elements(page_index, examples)
    taught = take_groups(analysis, groups)
    if taught.choice and not all(example.fit_among(taught.drafts) for example in examples):
        # What the user points at is a story, however much it looks like a stray.
        _take_whole(taught, taught.choice.members)
    return taught


def take_group(analysis: Analysis, group: Group) -> Analysis:
    """The reading of this list's links, no more and no fewer."""
    taught = take_groups(analysis, [group], with_sequels=False)
    _take_whole(taught, [group])
    return taught


def _take_whole(analysis: Analysis, groups: list[Group]) -> None:
    page_index = analysis.page_index
    take_lists(
        analysis, [read_stories(cards, page_index) for cards in cut_cards(groups, page_index)], "links", _SURE
    )


def take_groups(analysis: Analysis, groups: list[Group], *, with_sequels: bool = True) -> Analysis:
    """The reading whose main lists are `groups`. `analysis` stays as it is."""
    assert analysis.choice is not None
    page_index = analysis.page_index
    copies = {group: replace(group) for group in analysis.choice.ranked}
    ranked, mains = list(copies.values()), [copies[group] for group in groups]
    members = set(mains)
    for main in mains if with_sequels else ():
        sequels = join(main, ranked, page_index.models.joins).members
        members.update(group for group in sequels if _could_continue(group, main))
    for group in ranked:
        group.belongs = float(group in members)
    choice = Choice(max(mains, key=lambda group: group.score), ranked)
    taught = Analysis(page_index, choice, is_listing=1.0)
    take_links(taught, choice)
    taught.confidence = max(taught.confidence, _SURE)
    return taught


def _could_continue(group: Group, main: Group) -> bool:
    """The model of sequels was fitted to main lists, and would let the page's best list continue any box."""
    if group.score <= main.score:
        return True
    margins = {own.links[0].node.zone & v.MARGINS for own in (group, main)}
    sections = {(address.site, address.section) for address in main.addresses}
    return len(margins) == 1 and any(
        (address.site, address.section) in sections for address in group.addresses
    )


def best_data(lists: list[DataList], examples: Sequence[Example]) -> DataList | None:
    fits = [sum(example.fit_among(data.drafts) for example in examples) for data in lists]
    return lists[fits.index(max(fits))] if any(fits) else None


def _holder(example: Example, ranked: list[Group], page_index: PageIndex) -> tuple[int, Group | None]:
    """The best group of those that show the example most surely."""
    best: tuple[int, Group | None] = 0, None
    for group in ranked:
        fit = max(_link_fit(example, link) for link in group.links)
        if fit < _PART and len(group.links) > 1:
            texts = (
                page_index.tree.text(card.text_start, end)
                for card, end in zip(group.cards, group.ends, strict=True)
            )
            fit = max(fit, _NEAR * any(map(example.is_within, texts)))
        if fit > best[0]:
            best = fit, group
    return best


def _link_fit(example: Example, link: Link) -> int:
    title = link.node.element.attr("title")
    return max(example.fit(link.text, link.url), example.fit(title, None) if title else 0)


def _other_reading(page_index: PageIndex, examples: Sequence[Example]) -> Analysis | None:
    """Entries without links, or a list in the page's data."""
    taught = Analysis(page_index, None, is_listing=1.0)
    for entries in find_entries(page_index):
        take_entries(taught, entries, _SURE)
        if all(example.fit_among(taught.drafts) for example in examples):
            return taught
    if data := best_data(data_lists(page_index.page, page_index.dates), examples):
        return Analysis(page_index, None, 1.0, data.strategy, _SURE, data.drafts, data=data)
    return None


def _by_like_elements(page_index: PageIndex, examples: Sequence[Example]) -> Analysis | None:
    """For a list that looks like none, such as short links or plain lines: all in the place of an example."""
    lists = []
    for example in examples:
        if (link := _best_link(example, page_index)) is not None:
            alike = [other for other in page_index.links if other.node.path == link.node.path]
            lists += cut_cards([group_of(alike, page_index)], page_index)
        elif nodes := _like_nodes(example, page_index):
            lists += cards_of_lists([[[node.element] for node in nodes]], page_index)
    distinct = {cards[0].node: cards for cards in lists if cards}
    taught = Analysis(page_index, None, is_listing=1.0)
    take_lists(taught, [read_stories(cards, page_index) for cards in distinct.values()], "entries", _SURE)
    return taught if taught.drafts else None


def _best_link(example: Example, page_index: PageIndex) -> Link | None:
    link = max(page_index.links, key=lambda link: _link_fit(example, link), default=None)
    return link if link and _link_fit(example, link) else None


def _like_nodes(example: Example, page_index: PageIndex) -> list[Node]:
    tree = page_index.tree
    owners = [page_index.places.locate(node) for node in dict.fromkeys([*tree.headings, *tree.owners])]
    fits = {
        node: example.fit(tree.text_of(node), None)
        for node in owners
        if tree.weight(node) <= _LONGEST_HEADLINE
    }
    best = max(fits, key=fits.__getitem__, default=None)
    if best is None or not fits[best]:
        return []
    alike = sorted((node for node in owners if node.path == best.path), key=lambda node: node.index)
    return alike if len(alike) > 1 else []

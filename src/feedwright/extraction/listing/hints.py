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
from feedwright.extraction.listing.analysis import Analysis, take_links, take_lists
from feedwright.extraction.listing.cards import Card, cut_cards
from feedwright.extraction.listing.entries import find_entries
from feedwright.extraction.listing.groups import Group, cards_around
from feedwright.extraction.listing.index import Survey
from feedwright.extraction.listing.items import read_stories
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, Lead, without_fragment
from feedwright.extraction.listing.phrases import is_link_filler
from feedwright.extraction.listing.ranking import Choice, join, shipped_models
from feedwright.extraction.listing.tree import HEADINGS, Box, text_weight
from feedwright.model.feed import Draft
from feedwright.model.links import clean_link, resolve_link
from feedwright.page import Element


def cards_of_lists(lists: list[list[list[Element]]], survey: Survey) -> list[list[Card]]:
    """The cards of each list of items, each item being one or more elements.

    A link or a heading stands for the card around it. Any other item is its card.
    """
    boxes = {box.element: box for box in survey.outline.boxes}
    leads = _leads_by_anchor(survey)
    cards: dict[int, list[Card]] = {}
    groups: dict[int, Group] = {}
    for at, items in enumerate(lists):
        runs = [run for item in items if (run := [boxes[element] for element in item if element in boxes])]
        heads = [survey.places.locate(run[0]) for run in runs]
        are_single = all(len(run) == 1 for run in runs)
        if heads and are_single and all(box.tag == "a" or box.element in leads for box in heads):
            own = dict.fromkeys(leads.get(box.element) or _lead_in(box, box, survey) for box in heads)
            groups[at] = group_of(list(own), survey)
        elif heads and are_single and (entries := _entries_at(heads, survey)):
            cards[at] = entries
        elif heads and are_single and all(box.tag in HEADINGS for box in heads):
            groups[at] = group_of([_lead_in(box, box, survey) for box in heads], survey)
        else:
            cards[at] = [_card(run, survey) for run in runs]
    cards |= dict(zip(groups, cut_cards(list(groups.values()), survey), strict=True))
    return [cards[at] for at in range(len(lists))]


def leads_by_place(anchors: list[Element], survey: Survey) -> list[list[Lead]]:
    """The leads of these links, sorted into like ones. Those that look most like headlines come first."""
    leads = _leads_by_anchor(survey)
    places: defaultdict[int, list[Lead]] = defaultdict(list)
    for lead in dict.fromkeys(leads[anchor] for anchor in anchors if anchor in leads):
        places[lead.box.path].append(lead)
    return sorted(places.values(), key=lambda own: (_headline_rank(own[0]), len(own)), reverse=True)


def group_of(leads: list[Lead], survey: Survey) -> Group:
    """A group that was not weighed. It can be cut into cards, and no more."""
    leads = sorted(leads, key=lambda lead: lead.box.index)
    cards = cards_around(leads, survey)
    return Group(leads=leads, cards=cards, ends=[card.text_end for card in cards], sample=[], addresses=[])


def entry_lead(box: Box, around: Box, survey: Survey) -> Lead:
    """For an entry with no link: its address is that of its anchor, if it has one."""
    name = box.element.attr("id") or around.element.attr("id")
    return Lead(
        survey.places.locate(box), name and f"{without_fragment(survey.page.url)}#{name}", survey.outline
    )


def _leads_by_anchor(survey: Survey) -> dict[Element, Lead]:
    return {anchor.element: lead for lead in survey.leads for anchor in lead.anchors}


def _entries_at(boxes: list[Box], survey: Survey) -> list[Card]:
    entries = find_entries(survey)
    cards = entries.cards if entries else []
    return cards if boxes in ([card.lead.box for card in cards], [card.box for card in cards]) else []


def _card(run: list[Box], survey: Survey) -> Card:
    return Card(_lead_in(run[0], run[-1], survey), run[0], run[0].text_start, run[-1].text_end)


def _lead_in(first: Box, last: Box, survey: Survey) -> Lead:
    indexes = survey.lead_indexes
    inside = survey.leads[bisect_left(indexes, first.index) : bisect_left(indexes, last.end)]
    if inside:
        return max(inside, key=_headline_rank)
    if around := first.element.closest("a[href]:not([href^='#'])"):
        return Lead(first, around.attr("href"), survey.outline)
    return entry_lead(next(iter(survey.outline.headings_in(first)), first), first, survey)


def _headline_rank(lead: Lead) -> tuple[bool, bool, bool, int]:
    is_named = bool(lead.text) and not is_link_filler(lead.text)
    is_plain = not lead.box.marks & (v.CATEGORY | v.AUTHOR | v.COMMENTS | v.SOCIAL)
    is_titled = lead.in_heading or bool(lead.box.marks & v.TITLE)
    return (
        is_plain,
        is_named and is_titled,
        not lead.box.zone & v.MARGINS,
        min(lead.weight, 3 * HEADLINE_WEIGHT),
    )


_NOT_A_WORD = re.compile(r"[\W_]+")
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/|\?|#\S|[\w.-]+\.[a-z]{2,}/)\S*", re.IGNORECASE)
# Less than this is as likely a word that many texts share as a part of one headline.
_TELLING_WEIGHT = 12
_SHORTEST_PART = 3
_LONGEST_HEADLINE = 400
_LEAST_LIKENESS = 0.88
_SURE = 0.95

_SAME, _PART, _ALIKE, _NEAR = 4, 3, 2, 1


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
    survey, ranked = analysis.survey, analysis.choice.ranked if analysis.choice else []
    holders = [_holder(example, ranked, survey) for example in examples]
    shown = [example.fit_among(analysis.drafts) for example in examples]
    if all(fit >= max(best, _PART) for fit, (best, _) in zip(shown, holders, strict=True)):
        return replace(analysis, confidence=max(analysis.confidence, _SURE))
    other = None if all(fit >= _PART for fit, _ in holders) else _other_reading(survey, examples)
    groups = [group for _, group in holders if group]
    if other and sum(example.fit_among(other.drafts) for example in examples) > sum(
        fit for fit, _ in holders
    ):
        return other
    if not groups:
        return _by_like_elements(survey, examples)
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
    survey = analysis.survey
    take_lists(analysis, [read_stories(cards, survey) for cards in cut_cards(groups, survey)], "links", _SURE)


def take_groups(analysis: Analysis, groups: list[Group], *, with_sequels: bool = True) -> Analysis:
    """The reading whose main lists are `groups`. `analysis` stays as it is."""
    assert analysis.choice is not None
    survey = analysis.survey
    copies = {group: replace(group) for group in analysis.choice.ranked}
    ranked, mains = list(copies.values()), [copies[group] for group in groups]
    members = set(mains)
    for main in mains if with_sequels else ():
        sequels = join(main, ranked, survey, shipped_models().joins).members
        members.update(group for group in sequels if _could_continue(group, main))
    for group in ranked:
        group.belongs = float(group in members)
    choice = Choice(max(mains, key=lambda group: group.score), ranked)
    taught = Analysis(survey, choice, is_listing=1.0)
    take_links(taught, choice)
    taught.confidence = max(taught.confidence, _SURE)
    return taught


def _could_continue(group: Group, main: Group) -> bool:
    """The model of sequels was fitted to main lists, and would let the page's best list continue any box."""
    if group.score <= main.score:
        return True
    margins = {own.leads[0].box.zone & v.MARGINS for own in (group, main)}
    sections = {(address.site, address.section) for address in main.addresses}
    return len(margins) == 1 and any(
        (address.site, address.section) in sections for address in group.addresses
    )


def best_data(lists: list[DataList], examples: Sequence[Example]) -> DataList | None:
    fits = [sum(example.fit_among(data.drafts) for example in examples) for data in lists]
    return lists[fits.index(max(fits))] if any(fits) else None


def _holder(example: Example, ranked: list[Group], survey: Survey) -> tuple[int, Group | None]:
    """The best group of those that show the example most surely."""
    best: tuple[int, Group | None] = 0, None
    for group in ranked:
        fit = max(_lead_fit(example, lead) for lead in group.leads)
        if fit < _PART and len(group.leads) > 1:
            texts = (
                survey.outline.text(card.text_start, end)
                for card, end in zip(group.cards, group.ends, strict=True)
            )
            fit = max(fit, _NEAR * any(map(example.is_within, texts)))
        if fit > best[0]:
            best = fit, group
    return best


def _lead_fit(example: Example, lead: Lead) -> int:
    title = lead.box.element.attr("title")
    return max(example.fit(lead.text, lead.link), example.fit(title, None) if title else 0)


def _other_reading(survey: Survey, examples: Sequence[Example]) -> Analysis | None:
    """Entries without links, or a list in the page's data."""
    taught = Analysis(survey, None, is_listing=1.0)
    if entries := find_entries(survey):
        take_lists(taught, [read_stories(entries.cards, survey)], "entries", _SURE)
        if all(example.fit_among(taught.drafts) for example in examples):
            return taught
    if data := best_data(data_lists(survey.page, survey.dates), examples):
        return Analysis(survey, None, 1.0, data.strategy, _SURE, data.drafts, data=data)
    return None


def _by_like_elements(survey: Survey, examples: Sequence[Example]) -> Analysis | None:
    """For a list that looks like none, such as short links or plain lines: all in the place of an example."""
    lists = []
    for example in examples:
        if (lead := _best_lead(example, survey)) is not None:
            alike = [other for other in survey.leads if other.box.path == lead.box.path]
            lists += cut_cards([group_of(alike, survey)], survey)
        elif boxes := _like_boxes(example, survey):
            lists += cards_of_lists([[[box.element] for box in boxes]], survey)
    distinct = {cards[0].box: cards for cards in lists if cards}
    taught = Analysis(survey, None, is_listing=1.0)
    take_lists(taught, [read_stories(cards, survey) for cards in distinct.values()], "entries", _SURE)
    return taught if taught.drafts else None


def _best_lead(example: Example, survey: Survey) -> Lead | None:
    lead = max(survey.leads, key=lambda lead: _lead_fit(example, lead), default=None)
    return lead if lead and _lead_fit(example, lead) else None


def _like_boxes(example: Example, survey: Survey) -> list[Box]:
    outline = survey.outline
    owners = [survey.places.locate(box) for box in dict.fromkeys([*outline.headings, *outline.owners])]
    fits = {
        box: example.fit(outline.text_of(box), None)
        for box in owners
        if outline.weight(box) <= _LONGEST_HEADLINE
    }
    best = max(fits, key=fits.__getitem__, default=None)
    if best is None or not fits[best]:
        return []
    alike = sorted((box for box in owners if box.path == best.path), key=lambda box: box.index)
    return alike if len(alike) > 1 else []

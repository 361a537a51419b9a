"""Entries that stand whole on the page, as in a changelog or a notice board, with an anchor or no link at all."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from feedwright.extraction.addresses import read_address
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card, widen_runs
from feedwright.extraction.listing.index import Survey
from feedwright.extraction.listing.links import Lead, runs_in_prose, without_fragment
from feedwright.extraction.listing.phrases import is_link_filler, names_version
from feedwright.extraction.listing.tree import Box, widest_between

_OFF_SUBJECT = v.NAVIGATION | v.FOOTER | v.COMMENTS | v.ASIDE | v.RELATED | v.HIDDEN
# The entries hold at least this share of the text outside links, or they are a box beside the page's subject.
_LEAST_SHARE = 0.4


class Entries(NamedTuple):
    cards: list[Card]
    weight: int

    @property
    def are_releases(self) -> bool:
        return sum(names_version(card.lead.text) for card in self.cards) > len(self.cards) / 2

    def holds(self, box: Box) -> bool:
        return self.cards[0].start <= box.text_start < self.cards[-1].end


def find_entries(survey: Survey) -> Entries | None:
    """The largest run of like entries that each begin with a date or a version."""
    weights = survey.outline.weights
    unlinked = weights[-1] - sum(map(survey.outline.weight, survey.outline.anchors))
    for finder in (_headed, _dated):
        runs = [
            Entries(cards, sum(weights[card.end] - weights[card.start] for card in cards))
            for cards in finder(survey)
        ]
        best = max(runs, key=lambda run: run.weight, default=None)
        if best and best.weight >= _LEAST_SHARE * unlinked and best.weight >= 25 * len(best.cards):
            return best
    return None


def _headed(survey: Survey) -> Iterator[list[Card]]:
    by_path: defaultdict[int, list[Box]] = defaultdict(list)
    for box in survey.outline.headings:
        if not survey.places.locate(box).zone & _OFF_SUBJECT:
            by_path[box.path].append(box)
    for headings in by_path.values():
        proven = [box for box in headings if _opens_entry(box, survey)]
        versioned = bool(proven) and names_version(survey.outline.text_of(proven[0]))
        if len(proven) >= max(2 if versioned else 3, 0.6 * len(headings)):
            cards, opening = _cards(headings, survey), set(proven)
            # One undated entry among many is an entry; above the versions it is "Unreleased".
            lenient = len(proven) >= 0.9 * len(headings) and not versioned
            yield [card for card in cards if lenient or card.lead.box in opening]


def _opens_entry(heading: Box, survey: Survey) -> bool:
    text = survey.outline.text_of(heading)
    if names_version(text):
        return True
    for stamp in survey.stamps.between(heading.text_start - 2, heading.text_end + 3):
        inside = heading.text_start <= stamp.start < heading.text_end
        if stamp.stands_alone or (inside and stamp.match.has_year):
            return True
    return False


def _dated(survey: Survey) -> Iterator[list[Card]]:
    by_path: defaultdict[int, list[Box]] = defaultdict(list)
    for stamp in survey.stamps.between(0, len(survey.outline.words)):
        match = stamp.match
        if not match.weak and (match.rest < 10 or match.start <= 1):
            box = survey.places.locate(stamp.box)
            boxes = by_path[box.path]
            if not box.zone & _OFF_SUBJECT and (not boxes or boxes[-1] is not box):
                boxes.append(box)
    for boxes in by_path.values():
        if len(boxes) >= 3:
            yield _cards(boxes, survey)


def _cards(boxes: list[Box], survey: Survey) -> list[Card]:
    bounds = [-1, *(box.index for box in boxes), len(survey.outline.boxes)]
    cards = []
    for position, box in enumerate(boxes):
        around = widest_between(box, bounds[position], bounds[position + 2])
        cards.append(Card.of(Lead(box, None, survey.outline), around))
    widen_runs(cards, [box.text_start for box in boxes], survey)
    links = _links_of(cards, survey)
    anchor_starts = [box.text_start for box in survey.outline.anchors]
    for card in cards:
        box, link = card.lead.box, links.get(card)
        anchor, is_offered = _anchor(card, survey)
        # A link in the heading is the entry's. One further down gives way to an anchor that readers are offered.
        is_permalink = link and (box.holds(link.box) or link.box.holds(box) or link.text == card.lead.text)
        prefers_anchor = anchor and not is_permalink and (is_offered or names_version(card.lead.text))
        card.lead = Lead(box, link.href if link and not prefers_anchor else anchor, survey.outline)
        # Whatever a reader would click is likely the entry's title.
        at = bisect_left(anchor_starts, card.start)
        clickable = survey.outline.anchors[at : at + 1] if prefers_anchor else []
        card.lead.anchors += [link.box] if link and not prefers_anchor else clickable
    return cards


def _links_of(cards: list[Card], survey: Survey) -> dict[Card, Lead]:
    """The link that each entry has in the same place, if most have just one there."""
    starts = [card.start for card in cards]
    columns: defaultdict[int, list[tuple[Card, Lead]]] = defaultdict(list)
    for lead in survey.leads:
        card = cards[max(bisect_right(starts, lead.box.text_start) - 1, 0)]
        if lead.link and card.start <= lead.box.text_start < card.end:
            columns[lead.box.path].append((card, lead))
    best: dict[Card, Lead] = {}
    best_rank = 0.0
    for column in columns.values():
        links = dict(reversed(column))
        if len(column) <= 1.3 * len(links) and len({lead.link for lead in links.values()}) >= 0.8 * len(
            links
        ):
            rank = sum(_link_worth(lead, card, survey) for card, lead in links.items()) / len(cards)
            if rank > max(best_rank, 0.6):
                best, best_rank = links, rank
    return best


def _link_worth(lead: Lead, card: Card, survey: Survey) -> float:
    opener = card.lead.box
    address = read_address(lead.link or "")
    if (
        address.is_index
        or address.asset
        or (runs_in_prose(lead, survey.outline) and not is_link_filler(lead.text))
    ):
        return 0
    if opener.holds(lead.box) or lead.box.holds(opener):
        return 3 if lead.weight > survey.outline.weight(opener) / 4 else 1
    is_own = address.site == survey.address.site
    if survey.stamps.between(lead.box.text_start, lead.box.text_end):
        return 2 * is_own
    is_title = len(lead.text) > (survey.outline.weights[card.end] - survey.outline.weights[card.start]) / 3
    is_title = is_title or lead.text == card.lead.text
    return 1 + is_title if is_title or is_own or address.document or is_link_filler(lead.text) else 0


def _anchor(card: Card, survey: Survey) -> tuple[str | None, bool]:
    """The address of the entry on its page, and whether the entry itself links to that."""
    box = card.lead.box
    scope = box if box.marks & v.HEADING else card.box
    offered = None
    names = [box.element.attr("id")]
    if inner := scope.element.select_one("a[href*='#'], a[name], [id]"):
        address, _, fragment = (inner.attr("href") or "").partition("#")
        if not address or survey.page.resolve(address) == without_fragment(survey.page.url):
            offered = fragment
        names += [offered, inner.attr("name"), inner.attr("id")]
    above = box
    while above is not card.box and above.parent:
        above = above.parent
        names.append(above.element.attr("id"))
    before = survey.outline.boxes[card.box.index - 1]
    if before.text_start == before.text_end and before.tag in ("a", "span"):
        names.append(before.element.attr("id") or before.element.attr("name"))
    name = next(filter(None, names), None)
    return (f"{without_fragment(survey.page.url)}#{name}" if name else None), bool(offered)

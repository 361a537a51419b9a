"""Links that stand in the same place of a repeated structure, each with the card around it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_high

from feedwright.extraction.addresses import Address, read_address
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.index import Survey
from feedwright.extraction.listing.links import HEADLINE_WEIGHT, PAGE_ORDER, Lead, runs_in_prose
from feedwright.extraction.listing.phrases import is_link_filler, names_version
from feedwright.extraction.listing.tree import Box, Outline, count_between, text_weight, widest_between

# An issue number or a commit beside a line of a changelog.
_REFERENCE = re.compile(r"(?:#|gh-|bpo-|PR ?#?)\d+|[0-9a-f]{7,40}|@\w+")
# A card with more texts than this and no heading is no row of a table.
_MOST_TEXTS = 12


def name_by_cards(leads: list[Lead], cards: list[Box], ends: list[int], survey: Survey) -> None:
    is_short = sum([lead.weight for lead in leads]) < 0.7 * HEADLINE_WEIGHT * len(leads)
    is_repeated = len({lead.text for lead in leads}) <= len(leads) / 2
    if not (is_repeated or (is_short and (not leads[0].in_heading or names_version(leads[0].text)))):
        return
    if _REFERENCE.fullmatch(leads[0].text) or len({lead.link for lead in leads}) < 0.8 * len(leads):
        return
    found, misses = [], 0
    for lead, card, end in zip(leads, cards, ends, strict=True):
        headline = _headline(lead, card, end, survey)
        found.append(headline)
        misses += headline is None
        if misses > 0.3 * len(leads):
            return
    for lead, headline in zip(leads, found, strict=True):
        if headline:
            lead.headline, lead.in_heading = headline
            lead.weight = HEADLINE_WEIGHT if names_version(lead.headline) else text_weight(lead.headline)


def _headline(lead: Lead, card: Box, end: int, survey: Survey) -> tuple[str, bool] | None:
    """The text, and whether it is a heading. None where another link of the card names the story."""
    outline = survey.outline
    if names_version(lead.text):
        return lead.text, lead.in_heading
    if runs_in_prose(lead, outline) and not is_link_filler(lead.text):
        return None
    if count_between(survey.headline_indexes, card.index, card.end) > (lead.weight >= HEADLINE_WEIGHT):
        return None
    at = bisect_left(outline.heading_indexes, card.index)
    heading = outline.headings[at] if at < len(outline.headings) else None
    if (
        heading
        and heading.text_start < end
        and heading.tag != "h1"
        and not heading.element.select_one("a[href]")
    ):
        return (outline.text_of(heading), True) if len(outline.headings_in(card)) <= 2 else None
    if not lead.text and (label := _label(lead.box)):
        return label, False
    if end - card.text_start > _MOST_TEXTS:
        return None
    text = max(_unlinked_texts(card.text_start, end, outline), key=len, default="")
    return (text[:120], False) if text_weight(text) >= 0.7 * HEADLINE_WEIGHT else None


def _label(anchor: Box) -> str | None:
    element, image = anchor.element, anchor.element.select_one("img")
    label = element.attr("aria-label") or element.attr("title") or (image and image.attr("alt")) or ""
    return label if text_weight(label) >= HEADLINE_WEIGHT else None


def _unlinked_texts(start: int, end: int, outline: Outline) -> list[str]:
    pairs = zip(outline.words[start:end], outline.owners[start:end], strict=True)
    return [text for text, owner in pairs if not owner.element.closest("a[href]")]


# A group is judged on this many of its cards, spread evenly.
_SAMPLE_SIZE = 5
# Bounds the work on a page of thousands of unlike links.
_MOST_GROUPS = 150
_BUTTON = re.compile(
    r"[?&](?:share=[a-z]|replytocom=)"
    r"|/(?:shar\w+|intent/\w+|pin/create/\w+|submit|send|bookmark)(?:\.php)?/?\?.{0,300}?=https?[%:]",
    re.IGNORECASE,
)
_STYLES = frozenset({"font", "b", "strong", "span", "i", "em", "u", "big"})


@dataclass(slots=True, eq=False)
class Group:
    leads: list[Lead]
    cards: list[Box]
    ends: list[int]
    """Where each card's text ends, with the loose siblings that follow it."""
    sample: list[int]
    """Positions in `leads` and `cards`."""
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

    def card_weights(self, outline: Outline) -> list[int]:
        weights = outline.weights
        return [
            weights[end] - weights[card.text_start] for card, end in zip(self.cards, self.ends, strict=True)
        ]


def find_groups(survey: Survey) -> list[Group]:
    """The groups that could be stories, in page order."""
    by_path: defaultdict[int, list[Lead]] = defaultdict(list)
    for lead in survey.leads:
        by_path[lead.box.path].append(lead)
    groups = []
    alike = sorted(_with_strays_united(list(by_path.values())), key=len, reverse=True)[: 4 * _MOST_GROUPS]
    roles = [role for leads in alike if not _is_hopeless(leads) for role in _by_role(leads, survey)]
    for leads, cards in roles:
        sample = spread(len(leads), _SAMPLE_SIZE)
        ends = _ends(cards)
        if len(leads) > 1:
            name_by_cards(leads, cards, ends, survey)
        if _could_be_stories(leads[:_SAMPLE_SIZE], cards[:_SAMPLE_SIZE], ends, survey):
            addresses = [read_address(leads[i].link or survey.page.url) for i in sample]
            groups.append(Group(leads, cards, ends, sample, addresses))
    return sorted(groups[:_MOST_GROUPS], key=lambda group: group.leads[0].box.index)


def _is_hopeless(leads: list[Lead]) -> bool:
    """Buttons to share or reply, one address again and again, or a lone link in a menu or footer."""
    first = leads[0]
    if _is_button(first.link) and _is_button(leads[-1].link):
        return True
    if len(leads) > 2:
        return (
            first.link is not None
            and first.link == leads[1].link == leads[-1].link == leads[len(leads) // 2].link
        )
    return bool(first.box.zone & (v.NAVIGATION | v.FOOTER)) and not first.in_heading


def _is_button(link: str | None) -> bool:
    return link is not None and "=" in link and _BUTTON.search(link) is not None


def _with_strays_united(alike: list[list[Lead]]) -> list[list[Lead]]:
    """Joins lone headlines whose own markup is the same although their paths differ.

    Elements left unclosed, and layouts that give each story its own wrappers, would otherwise make no group.
    """
    united: dict[object, list[Lead]] = {}
    for leads in alike:
        lead = leads[0]
        is_headline = lead.in_heading or lead.weight >= HEADLINE_WEIGHT
        key: object = lead
        if is_headline and len(leads) <= 2:
            key = lead.box.zone & v.MARGINS, own_markup(lead.box)
        elif is_headline:
            key = _unstyled_path(lead.box)
        united.setdefault(key, []).extend(leads)
    return [sorted(leads, key=PAGE_ORDER) for leads in united.values()]


def _unstyled_path(box: Box) -> tuple[object, ...]:
    """The same for links that differ only in the `font` and `b` that an editor left around some of them."""
    parent = box.parent or box
    while parent.tag in _STYLES and parent.parent and not parent.element.attr("class"):
        parent = parent.parent
    return parent.path, v.read_names(box.element.attr("class") or "")[1][0], box.tag, box.marks & v.MARGINS


def own_markup(box: Box) -> tuple[tuple[str, str], ...]:
    """The tag and first class name of a link and of its nearest ancestors."""
    steps = []
    for _ in range(3):
        steps.append((box.tag, v.read_names(box.element.attr("class") or "")[1][0]))
        box = box.parent or box
    return tuple(steps)


def _by_role(leads: list[Lead], survey: Survey) -> list[tuple[list[Lead], list[Box]]]:
    """Splits links that look alike but play different parts in each row, such as a title and its project."""
    cards = cards_around(leads, survey)
    if len(leads) < 4 or len({card.parent for card in cards}) < 3:
        return [(leads, cards)]
    rows: defaultdict[Box | None, list[Lead]] = defaultdict(list)
    for lead, card in zip(leads, cards, strict=True):
        rows[card if card.tag in ("tr", "li") else card.parent].append(lead)
    if not 3 <= len(rows) <= 0.85 * len(leads) or len(leads) > 5 * len(rows):
        return [(leads, cards)]
    columns: defaultdict[int, list[Lead]] = defaultdict(list)
    for row in rows.values():
        for position, lead in enumerate(row):
            columns[position].append(lead)
    first, second = ([_kind(lead) for lead in columns[position][:_SAMPLE_SIZE]] for position in (0, 1))
    lead_elsewhere = set(first).isdisjoint(second) and min(len(set(first)), len(set(second))) == 1
    variety = sorted(len({lead.text for lead in columns[at]}) / len(columns[at]) for at in (0, 1))
    if not lead_elsewhere and not (variety[0] <= 0.6 and variety[1] > 0.8):
        return [(leads, cards)]
    ordered = [sorted(column, key=PAGE_ORDER) for column in columns.values()]
    return [(column, cards_around(column, survey)) for column in ordered]


def _kind(lead: Lead) -> tuple[object, ...]:
    address = read_address(lead.link or "")
    return address.site, address.section, address.document


def spread(count: int, size: int) -> list[int]:
    """At most `size` positions below `count`, evenly apart."""
    if count <= size:
        return list(range(count))
    return [step * (count - 1) // (size - 1) for step in range(size)]


def cards_around(leads: list[Lead], survey: Survey) -> list[Box]:
    last = len(survey.outline.boxes)
    if len(leads) == 1:
        # With no like to bound it, a lone story ends where the next headline begins.
        box, rivals = leads[0].box, survey.headline_indexes
        before, after = bisect_left(rivals, box.index), bisect_right(rivals, box.index)
        return [
            widest_between(
                box, rivals[before - 1] if before else 1, rivals[after] if after < len(rivals) else last - 1
            )
        ]
    bounds = [-1, *(lead.box.index for lead in leads), last]
    return [widest_between(lead.box, bounds[i], bounds[i + 2]) for i, lead in enumerate(leads)]


def _ends(cards: list[Box]) -> list[int]:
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


def _could_be_stories(leads: list[Lead], cards: list[Box], ends: list[int], survey: Survey) -> bool:
    """False for what is plainly a menu: short texts with nothing around them."""
    outline = survey.outline
    if any(lead.in_heading or lead.headline is not lead.text for lead in leads):
        return True
    if len(leads) < 3 and all(runs_in_prose(lead, outline) for lead in leads):
        return False
    if all(_is_submenu_entry(lead, card, outline) for lead, card in zip(leads, cards, strict=True)):
        return False
    spans = [(card.text_start, min(end, card.text_end + 4)) for card, end in zip(cards, ends, strict=False)]
    weight = sum([outline.weights[end] - outline.weights[start] for start, end in spans]) / len(cards)
    if weight >= HEADLINE_WEIGHT * (1.5 if leads[0].box.zone & (v.NAVIGATION | v.FOOTER) else 0.7):
        return len(leads) > 1 or not leads[0].box.zone & (v.NAVIGATION | v.FOOTER)
    if leads[0].box.zone & (v.NAVIGATION | v.FOOTER):
        return False
    pictured = not weight and len(leads) > 2 and all(card.element.select_one("img[alt]") for card in cards)
    dated = sum([bool(survey.stamps.between(start - 1, end + 1)) for start, end in spans[:3]])
    return pictured or dated >= min(len(cards), 3) / 2


def _is_submenu_entry(lead: Lead, card: Box, outline: Outline) -> bool:
    """A bare, short link in a list under another link, with no number in its address to make it a story."""
    above = card.parent and card.parent.parent
    if (
        not above
        or not lead.weight
        or not card.tag == above.tag == "li"
        or outline.weight(card) != lead.weight
    ):
        return False
    is_short = lead.weight < 2 * HEADLINE_WEIGHT and outline.owners[above.text_start].tag == "a"
    return is_short and read_address(lead.link or "").digits < 3

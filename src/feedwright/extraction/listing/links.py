"""The page's links, each once for every place where it stands."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.tree import (
    LINE_BREAK,
    Box,
    Outline,
    Places,
    common_ancestor,
    count_between,
)
from feedwright.model.links import resolve_link

PAGE_ORDER = attrgetter("box.index")
# A link with this much text could be a headline.
HEADLINE_WEIGHT = 28
# A card's picture, headline and "read more" are at most this many links apart.
_CARD_REACH = 12
_MOST_LINKS_OF_A_CARD = 30
_DEEPEST_SIBLING = 4
_LONGEST_CARD = 1000
_MENU_ENTRY_WEIGHT = 15
_CLICKABLE = "[data-href], [data-url], [data-link], [onclick], body [href]:not(a, link, use, area, image)"
_DISCUSSION = re.compile("#|/comments$")
_MONTH_ARCHIVE = re.compile(r"/(?:19|20)\d\d/\d\d/?$|[?&]m=\d{6}$|_archive\.html$")
_SCRIPTED_ADDRESS = re.compile(
    r"""(?:location(?:\.href)?\s*=|(?:open|assign)\s*\()\s*['"]([^'"]+)['"](?!\s*\+)"""
    r"""|\(\s*['"]((?:https?:|\.{0,2})/[^'"\s]+)['"]\s*\)"""
)


class Lead:
    """A link that may be a story: the anchor that names it best, and the neighbours that repeat its address."""

    __slots__ = ("anchors", "box", "headline", "href", "in_heading", "link", "text", "weight")

    def __init__(self, box: Box, href: str | None, outline: Outline) -> None:
        self.box = box
        self.href = href
        self.link = resolve_link(outline.page.base_url, href) if href else None
        """None where only a script knows where the link goes."""
        self.anchors = [box]
        start, end = box.text_start, box.text_end
        self.text = outline.text(start, end) if end > start else ""
        self.headline = self.text
        """With `weight` and `in_heading`, of the card's headline where the link itself only says "read more"."""
        self.weight = outline.weights[end] - outline.weights[start]
        self.in_heading = end > start and bool(
            box.zone & v.HEADING or (box.end - box.index > 1 and outline.headings_in(box))
        )


def find_leads(outline: Outline, places: Places) -> list[Lead]:
    """In page order. Links to the page itself are left out."""
    own = without_fragment(outline.page.url).rstrip("/")
    leads = []
    for box, href in _hrefs(outline):
        lead = Lead(places.locate(box), href, outline)
        link = lead.link
        leads_away = link and not (link.startswith(own) and link[len(own) :].lstrip("/")[:1] in ("", "#"))
        if link and lead.weight < HEADLINE_WEIGHT and _MONTH_ARCHIVE.search(link, len(link) - 14):
            continue
        if href is None or leads_away or (link and _is_route(href)):
            leads.append(lead)
    return _merge_neighbours(leads)


def runs_in_prose(lead: Lead, outline: Outline) -> bool:
    """Whether the link is a few words in the middle of a sentence."""
    box = lead.box
    start = box.text_start
    if not 0 < start < box.text_end or outline.texts[start][0] == LINE_BREAK:
        return False
    before = outline.words[start - 1]
    return outline.owners[start - 1].holds(box) and len(before) > 5 and before[-1].isalpha() and " " in before


def _is_menu_entry(box: Box, outline: Outline) -> bool:
    """One of a list of short labels with nothing beside them, such as tags or languages."""
    item = box.parent
    if item is None or item.tag != "li" or item.end - item.index > 3 or item.parent is None:
        return False
    count = item.parent.text_end - item.parent.text_start
    if (
        item.text_end - item.text_start != 1
        or count < 4
        or outline.weight(item.parent) > _MENU_ENTRY_WEIGHT * count
    ):
        return False
    return (
        outline.words[item.text_start][-1].isalpha()
        and outline.owners[item.parent.text_start].parent is not item.parent
    )


def without_fragment(link: str) -> str:
    return link.partition("#")[0]


def _is_route(href: str) -> bool:
    """Whether the fragment names a view of a single-page application."""
    return "#!" in href[:-1] or "#/" in href[:-1]


def _hrefs(outline: Outline) -> Iterator[tuple[Box, str | None]]:
    """Each element that can be clicked, with its address, or None if that takes a script to work out."""
    clickable = set(outline.page.document.select(_CLICKABLE))
    for box in outline.boxes if clickable else outline.anchors:
        if box.tag == "a":
            if _is_menu_entry(box, outline):
                continue
            href = (box.element.attr("href") or "").strip()
            scripted = href[:11].lower() == "javascript:"
            if href and not scripted and (href[0] != "#" or _is_route(href)):
                yield box, href
            elif box.element in clickable or (scripted and "(" in href and "void" not in href):
                address = _scripted_address(box)
                if address or outline.weight(box) >= HEADLINE_WEIGHT // 2:
                    yield box, address
        elif clickable and box.element in clickable and _is_clickable_card(box, outline):
            address = _scripted_address(box)
            if address or (box.element.attr("onclick") and box.tag in ("tr", "li")):
                yield box, address


def _is_clickable_card(box: Box, outline: Outline) -> bool:
    if box.tag == "button" or not HEADLINE_WEIGHT // 2 <= outline.weight(box) <= _LONGEST_CARD:
        return False
    return box.element.select_one("a[href]:not([href^='#'], [href^='javascript' i])") is None


def _scripted_address(box: Box) -> str | None:
    attr = box.element.attr
    address = (
        attr("data-href")
        or attr("data-url")
        or attr("data-link")
        or (box.tag != "a" and attr("href"))
        or None
    )
    if not address and (match := _SCRIPTED_ADDRESS.search(f"{attr('onclick') or ''};{attr('href') or ''}")):
        address = match[1] or match[2]
    return address if address and address[0] != "#" else None


def _merge_neighbours(leads: list[Lead]) -> list[Lead]:
    links_by_text = Counter([text for text, _ in {(lead.text, lead.link) for lead in leads}])

    def rank(lead: Lead) -> tuple[bool, bool, bool, int]:
        named = bool(lead.text) and links_by_text[lead.text] < 3
        zone = lead.box.zone
        titled = lead.in_heading or bool(zone & v.TITLE)
        plain = not lead.box.marks & (v.DATE | v.COMMENTS | v.MORE) and not _DISCUSSION.search(
            lead.link or ""
        )
        return named, named and titled, plain, min(lead.weight, HEADLINE_WEIGHT)

    merged: list[Lead] = []
    heading_indexes = [lead.box.index for lead in leads if lead.in_heading]
    indexes = [lead.box.index for lead in leads]
    latest: dict[str, tuple[int, int]] = {}
    for position, lead in enumerate(leads):
        address = (lead.link or "").partition("#")[0].removesuffix("/").removesuffix("/comments")
        slot, seen_at = latest.get(address, (-1, -1))
        if address and slot >= 0 and position - seen_at <= _CARD_REACH:
            earlier = merged[slot]
            if _share_a_card(earlier, lead, position - seen_at, heading_indexes, indexes):
                earlier.anchors.append(lead.box)
                merged[slot] = lead if lead.weight and rank(lead) > rank(earlier) else earlier
                merged[slot].anchors = earlier.anchors
                latest[address] = slot, position
                continue
        latest[address] = len(merged), position
        merged.append(lead)
    return sorted(merged, key=PAGE_ORDER)


def _share_a_card(
    earlier: Lead, later: Lead, distance: int, heading_indexes: list[int], indexes: list[int]
) -> bool:
    is_twin = earlier.box.path == later.box.path and earlier.link != later.link
    if (
        is_twin
        and "#" in (earlier.link or "")
        and "#" in (later.link or "")
        and earlier.weight
        and later.weight
    ):
        return False  # two entries that are anchors on one other page
    if distance == 1 and earlier.text != later.text:
        return True
    if earlier.text == later.text and earlier.weight and distance > 3:
        return False
    around = common_ancestor(earlier.box, later.box)
    others = count_between(heading_indexes, around.index, around.end) - earlier.in_heading - later.in_heading
    if distance == 1 or around is earlier.box.parent or around is later.box.parent:
        return True
    # A slider's last story may be the first of the list below it.
    is_large = count_between(indexes, around.index, around.end) > _MOST_LINKS_OF_A_CARD
    return others <= 1 and not (
        is_large and _lies_deep(earlier.box, around) and _lies_deep(later.box, around)
    )


def _lies_deep(box: Box, around: Box) -> bool:
    for _ in range(_DEEPEST_SIBLING):
        box = box.parent or box
    return box.index > around.index

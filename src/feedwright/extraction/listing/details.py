"""A card's teaser, picture, author and categories."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import partial
from typing import NamedTuple

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card, Part
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.models import Ballot, Features
from feedwright.extraction.listing.phrases import BYLINE_LABEL, NEWS_WORDS, is_link_filler
from feedwright.extraction.listing.tree import (
    Node,
    common_ancestor,
    marks_between,
    text_weight,
)
from feedwright.page import Element
from feedwright.page.images import image_address

_NO_TEASER = v.AUTHOR | v.DATE | v.CATEGORY | v.BADGE | v.SOCIAL | v.CAPTION | v.UNSEEN | v.COMMENTS | v.MORE
_SHORTEST_TEASER = 15
_LONGEST_TEASER = 600
_MOST_CANDIDATES = 4
_AUTHOR_ADDRESS = re.compile(
    r"[/?](?:authors?|autor(?:es|en|e|i)?|auteurs?|by|users?|members?|profiles?|u)/(?!login|register|sign)"
    r"|[?&]author=|/@[\w.-]+/?(?:\?|$)|\buid[-=]\d"
)
_CATEGORY_ADDRESS = re.compile(
    r"/(?:tags?|categor\w+|kategor\w+|topics?|them(?:a|en)|rubri\w+|label)/|[?&](?:cat|tag)="
)
_PORTRAIT = re.compile(r"avatar|author|profile|userpic|rounded-(?:full|circle)")
_ORNAMENT = re.compile(
    r"emoji|\bico(?:ns?)?(?:\b|_)|smilie|/flags?/|arrow|chevron|bullet|badge|\bbtn|button"
    r"|/(?:new|hot|dot|folder)\w{0,7}\.gif"
)
_BACKDROPS = (
    'amp-img, video, :not(img, source):is([style*="url("], [data-src], [data-image], [data-bg], '
    "[data-img], [data-img-url], [data-background], [data-background-image])"
)
_SEPARATORS = " ,;|/·•-–—:#[]【】"
_BETWEEN_FIELDS = re.compile(r"[|·•]|\s[-–—/]\s|\s(?=[Bb]y\s)|\s(?:on|in|am|um|le|à|el|en|em|às|at|@)\s*$")
_is_handle = re.compile(r"[A-Za-z]{3,}(?:\d+|_\w+)|[a-z]*(?:admin|editor|webmaster)").fullmatch
_LONGEST_BYLINE = 120
_LONGEST_NAME = 60
_MOST_AUTHORS = 5


def teaser_ballot(cards: list[Card], titles: list[str], page_index: PageIndex) -> Ballot[Part]:
    lines = [_teaser_lines(card, title, page_index) for card, title in zip(cards, titles, strict=True)]

    def measure(line: Part, at: int, _: float) -> Features:
        card, text, weight = cards[at], line.text, text_weight(line.text)
        return v.describe(line.marks, line.node.marks) | {
            "shortness": max(45 - weight, 0) / 30,
            "length": min(weight, 140) / 140,
            "paragraph": line.node.tag == "p",
            "cell": line.node.tag == "td",
            "list_item": line.node.tag == "li" and line.node is not card.node,
            "sentence": text[-1] in ".…]。!?！”",
            "fields": min(sum(map(text.count, "|·•:：")) * 30 / weight, 1),
            "byline": weight < _LONGEST_BYLINE and BYLINE_LABEL.match(text) is not None,
            "in_other_link": line.anchor is not None and line.anchor not in card.link.anchors,
            "before_title": card.title is not None and line.start < card.title.start,
            "position": lines[at].index(line) / _MOST_CANDIDATES,
            "outside_card": line.start >= card.node.text_end,
        }

    return Ballot(lines, measure)


def _teaser_lines(card: Card, title: str, page_index: PageIndex) -> list[Part]:
    """The card's first lines of prose, less the headline and the small fields that share a line with them."""
    lines: list[Part] = []
    line = None
    tree, anchors = page_index.tree, card.link.anchors
    for part in card.parts:
        is_field = (
            part is card.title
            or (part.node.marks & _NO_TEASER and not part.node.marks & v.TEASER and len(part.text) < 120)
            or (part.date_span and part.date_span.match.rest < 25)
            or (part.anchor and is_link_filler(part.text))
            or (line and len(part.text) < 40 and BYLINE_LABEL.match(part.text))
            # A short link to the story after its teaser is a "read more", in whatever words.
            or (line and not line.anchor and part.anchor in anchors and len(part.text) < 40)
        )
        if is_field:
            line = None
        elif line and not part.opens_line and not part.node.marks & v.TEASER:
            line.end = part.end
            line.anchor = line.anchor if line.anchor is part.anchor else None
        else:
            lines.append(line := part.copy())
    kept = []
    for line in lines:
        if tree.weights[line.end] - tree.weights[line.start] >= _SHORTEST_TEASER:
            line.text = text = tree.text(line.start, line.end).lstrip(_SEPARATORS[:10])
            if not (text.rstrip(".… ") in title or (title in text and len(text) < len(title) + 25)):
                kept.append(line)
    return kept[:_MOST_CANDIDATES]


def shortened(teaser: str) -> str:
    if len(teaser) <= _LONGEST_TEASER:
        return teaser
    head = teaser[:_LONGEST_TEASER]
    return (head.rpartition(" ")[0] if " " in head[-40:] else head) + "…"


class Picture(NamedTuple):
    slot: tuple[int, int]
    text: str
    """Its address."""
    node: Node


def picture_ballot(cards: list[Card], page_index: PageIndex) -> Ballot[Picture]:
    around = common_ancestor(cards[0].node, cards[-1].node).element
    backdrops = {*around.select(_BACKDROPS), *([around] if around.matches(_BACKDROPS) else [])}
    pictures = [_pictures(card, backdrops, page_index) for card in cards]

    def measure(picture: Picture, at: int, _: float) -> Features:
        card, node, element = cards[at], picture.node, picture.node.element
        address, anchor = picture.text.lower(), element.closest("a[href]")
        names = f"{element.attr('class') or ''} {(node.parent or node).element.attr('class') or ''}".lower()
        in_link = any(own.holds(node) for own in card.link.anchors)
        width = (element.attr("width") or "").removesuffix("px")
        is_portrait = bool(
            _PORTRAIT.search(f"{address} {names}") or marks_between(node, card.node) & v.AUTHOR
        )
        return {
            "in_link": in_link,
            "in_other_link": anchor is not None and not in_link,
            "portrait": is_portrait,
            "portrait_in_link": is_portrait and in_link and not card.link.node.holds(node),
            "ornament": bool(_ORNAMENT.search(f"{address} {element.attr('class') or ''}".lower())),
            "drawing": address.partition("?")[0].endswith((".svg", ".gif")),
            "narrow": len(width) == 2 and width.isdecimal(),
            "responsive": bool(element.attr("srcset") or element.attr("data-src")),
            "backdrop": node.tag != "img",
            "named_like_card": card.title is not None
            and (element.attr("alt") or "")[:20] == card.title.text[:20],
            "position": pictures[at].index(picture) / _MOST_CANDIDATES,
        }

    return Ballot(pictures, measure)


def _pictures(card: Card, backdrops: set[Element], page_index: PageIndex) -> list[Picture]:
    tree, indexes = page_index.tree, page_index.tree.image_indexes
    # In a flat run the picture is a sibling, known by the link around it.
    start, end = min(card.node.index, card.link.anchors[0].index), card.node.end
    while card.end > card.node.text_end and end < len(tree.nodes) and tree.nodes[end].text_start < card.end:
        end += 1
    nodes = [tree.nodes[index] for index in indexes[bisect_left(indexes, start) : bisect_left(indexes, end)]]
    if backdrops:
        nodes += [node for node in tree.nodes[start : min(end, start + 120)] if node.element in backdrops]
    found: dict[str, Picture] = {}
    for node in nodes[: 2 * _MOST_CANDIDATES]:
        is_beyond = card.end < card.node.text_end and node.text_start >= card.end
        if not is_beyond and (address := image_address(node.element, page_index.page)):
            slot = page_index.places.locate(node).path, len(found)
            found.setdefault(address, Picture(slot, address, node))
    return list(found.values())[:_MOST_CANDIDATES]


class Name(NamedTuple):
    slot: tuple[tuple[int, int], int]
    text: str
    part: Part
    labelled: bool
    """Whether "by" or the like stands before it."""


def author_ballot(cards: list[Card], teasers: list[Part | None], page_index: PageIndex) -> Ballot[Name]:
    names = [_names(card, teaser, page_index) for card, teaser in zip(cards, teasers, strict=True)]
    return Ballot(names, partial(_measure_name, cards, names, page_index))


def _names(card: Card, teaser: Part | None, page_index: PageIndex) -> list[Name]:
    """The short texts that are no other field, cut where a byline joins several."""
    names: list[Name] = []
    follows_label = False
    for part in card.parts[: 4 * _MOST_AUTHORS]:
        text = part.text
        if (
            part is card.title
            or part.marks & v.HIDDEN
            or part.node.tag in ("dt", "th")
            or len(text) > _LONGEST_BYLINE
            or (teaser and teaser.start <= part.start < teaser.end)
        ):
            follows_label = False
            continue
        pieces = [text]
        if span := part.date_span:
            shown = " ".join(page_index.tree.words[span.start : span.end])[span.match.start : span.match.end]
            has_more = span.match.rest or part.end - part.start > span.end - span.start
            pieces = text.split(shown, 1) if has_more and shown and shown in text else []
        for position, piece in enumerate([own for whole in pieces for own in _BETWEEN_FIELDS.split(whole)]):
            name = piece.lstrip(_SEPARATORS) + " "
            label = BYLINE_LABEL.match(name)
            name = (name[label.end() :] if label else name).strip(_SEPARATORS)
            is_labelled = bool(label) or follows_label
            if name.endswith(" 기자"):
                # What stands before a reporter's name in a Korean byline is the section.
                names = [other for other in names if other.labelled]
                name, is_labelled = name.removesuffix(" 기자"), True
            if (
                1 < len(name) <= _LONGEST_NAME
                and name.lstrip("@")[:1].isalpha()
                and {*name, piece[-1]}.isdisjoint(":：")
            ):
                names.append(Name((part.slot, position), name, part, is_labelled))
            follows_label = not name and is_labelled
    return names


def _measure_name(
    cards: list[Card], names: list[list[Name]], page_index: PageIndex, name: Name, at: int, _: float
) -> Features:
    card, part, text = cards[at], name.part, name.text
    words, before = text.split(), card.parts.index(part) - 1
    is_linked = part.anchor is not None and part.anchor not in card.link.anchors
    has_author_address = is_linked and _leads_to(part, _AUTHOR_ADDRESS)
    is_capitalised = all(word[0].isupper() for word in (words[0], words[-1])) and not text.isupper()
    earlier = names[at][: names[at].index(name)]
    return v.describe(part.marks, part.node.marks) | {
        "labelled": name.labelled,
        "author_address": has_author_address,
        "category_address": is_linked and _leads_to(part, _CATEGORY_ADDRESS),
        "in_other_link": is_linked and not has_author_address,
        "is_link": part.node is card.link.node,
        "full_name": is_capitalised and 2 <= len(words) <= 3 and not NEWS_WORDS.search(text.lower()),
        "one_word": len(words) == 1,
        "handle": _is_handle(text) is not None,
        "small_word": text.islower() and len(text) < 4,
        "phrase": len(words) > 4,
        "digits": any(map(str.isdigit, text)),
        "filler": is_link_filler(text),
        "with_date": any(
            own.date_span and part.node.holds(own.node) for own in card.parts[before + 1 : before + 3]
        ),
        "beside_date": any(own.date_span for own in card.parts[max(before, 0) : before + 3]),
        "by_portrait": _follows_portrait(name, card, page_index),
        "before_title": card.title is not None and part.start < card.title.start,
        "after_author": any(own.labelled or own.part.marks & v.AUTHOR for own in earlier)
        or (bool(earlier) and _follows_portrait(earlier[-1], card, page_index)),
    }


def _follows_portrait(name: Name, card: Card, page_index: PageIndex) -> bool:
    tree = page_index.tree
    at = bisect_left(tree.image_indexes, name.part.node.end) - 1
    image = tree.nodes[tree.image_indexes[at]] if at >= 0 else None
    if image is None or image.index < card.node.index or image.text_start != name.part.start:
        return False
    attr = image.element.attr
    return name.text in (attr("alt") or "")[:_LONGEST_NAME] or bool(_PORTRAIT.search(attr("class") or ""))


def with_coauthors(first: Name, names: list[Name]) -> list[Name]:
    """Those who are linked in the same place, as a last poster is not."""
    anchor = first.part.anchor
    others = [
        name
        for name in names[names.index(first) + 1 :]
        if anchor
        and name.part.anchor not in (None, anchor)
        and name.part.slot[0] == first.part.slot[0]
        and common_ancestor(anchor, name.part.node).tag != "tr"
        and _leads_to(name.part, _AUTHOR_ADDRESS) >= _leads_to(first.part, _AUTHOR_ADDRESS)
        and not _leads_to(name.part, _CATEGORY_ADDRESS)
    ]
    return [first, *others][:_MOST_AUTHORS]


def _leads_to(part: Part, address: re.Pattern[str]) -> bool:
    return part.anchor is not None and address.search(part.anchor.element.attr("href") or "") is not None


def find_categories(card: Card, teaser: Part | None) -> list[Part]:
    found = [
        part
        for part in card.parts
        if part is not card.title
        and 1 < len(part.text) <= 40
        and _is_category(part, card)
        and not (teaser and teaser.start < part.start < teaser.end - 1)
    ]
    # Beside linked categories stand labels such as "Tags".
    return [part for part in found if part.anchor and part.anchor not in card.link.anchors][:10] or found[:10]


def _is_category(part: Part, card: Card) -> bool:
    node = part.node
    if part.anchor and part.anchor not in card.link.anchors:
        marked = _leads_to(part, _CATEGORY_ADDRESS) or (
            bool(part.marks & v.CATEGORY) and not _leads_to(part, _AUTHOR_ADDRESS)
        )
    else:
        is_whole = node.text_end - node.text_start == part.end - part.start
        marked = is_whole and bool((node.marks | (node.parent or node).marks) & part.marks & v.CATEGORY)
    if not marked or node.marks & (v.DATE | v.AUTHOR | v.UNSEEN):
        return False
    return not part.text[0].isdigit() and part.text[-1] not in ":：" and bool(category_name(part))


def category_name(part: Part) -> str:
    return part.text.strip(_SEPARATORS)

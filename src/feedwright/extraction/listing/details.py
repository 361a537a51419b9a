"""A card's teaser, picture, author and categories."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card, Part
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.phrases import BYLINE_LABEL, is_link_filler
from feedwright.extraction.listing.tree import Node, common_ancestor, text_weight
from feedwright.page import Element
from feedwright.page.images import image_address

_NO_TEASER = v.AUTHOR | v.DATE | v.CATEGORY | v.BADGE | v.SOCIAL | v.CAPTION | v.UNSEEN | v.COMMENTS | v.MORE
_SHORTEST_TEASER = 30
_LONGEST_TEASER = 600
_AUTHOR_ADDRESS = re.compile(
    r"/(?:authors?|autor(?:es|en|e)?|auteurs?|by|users?|members?)/(?!login|register|sign)|[?&]author="
)
_CATEGORY_ADDRESS = re.compile(
    r"/(?:tags?|categor\w+|kategor\w+|topics?|them(?:a|en)|rubri\w+|label)/|[?&](?:cat|tag)="
)
_NO_PICTURE = re.compile(r"avatar|emoji|\bicons?\b|smilie|/flags?/|(?:arrow|chevron|logo)[\w-]*\.svg")
_BACKDROPS = (
    'amp-img, video, :not(img, source):is([style*="url("], [data-src], [data-image], [data-bg], '
    "[data-background], [data-background-image])"
)
_MOST_PICTURES = 6
_SEPARATORS = " ,;|/·•-–—:#[]【】"


def find_teasers(cards: list[Card], titles: list[str], page_index: PageIndex) -> list[Part | None]:
    lines = [_teaser_lines(card, title, page_index) for card, title in zip(cards, titles, strict=True)]
    repeats = Counter(line.text for own in lines for line in own)
    stock = {text for text, count in repeats.items() if count > max(2, len(cards) / 2)}
    return [
        max((line for line in own if line.text not in stock), key=_teaser_rank, default=None) for own in lines
    ]


def _teaser_lines(card: Card, title: str, page_index: PageIndex) -> list[Part]:
    """The card's lines of prose, less the headline and the small fields that share a line with them."""
    lines: list[Part] = []
    line = None
    weights = page_index.tree.weights
    for part in card.parts:
        is_field = (
            part is card.title
            or (part.node.marks & _NO_TEASER and not part.node.marks & v.TEASER and len(part.text) < 120)
            or (part.date_span and part.date_span.match.rest < 25)
            or (part.anchor and is_link_filler(part.text))
            # A short link to the story after its teaser is a "read more", in whatever words.
            or (line and not line.anchor and part.anchor in card.link.anchors and len(part.text) < 40)
        )
        if is_field:
            line = None
        elif line and not part.opens_line and not part.node.marks & v.TEASER:
            line.end = part.end
            line.anchor = line.anchor if line.anchor is part.anchor else None
        else:
            line = Part(part.start, part.node, part.anchor, part.marks, opens_line=True)
            line.end, line.slot, line.date_span = part.end, part.slot, part.date_span
            lines.append(line)
    lines = [line for line in lines if weights[line.end] - weights[line.start] >= _SHORTEST_TEASER / 2]
    for line in lines:
        line.text = page_index.tree.text(line.start, line.end).lstrip(_SEPARATORS[:10])
    return [line for line in lines if _could_be_teaser(line, card, title)]


def _could_be_teaser(line: Part, card: Card, title: str) -> bool:
    text, marked = line.text, line.marks & v.TEASER
    if text_weight(text) < (_SHORTEST_TEASER / 2 if marked else _SHORTEST_TEASER):
        return False
    if text.rstrip(".… ") in title or (title in text and len(text) < len(title) + 25):
        return False
    if line.anchor and line.anchor not in card.link.anchors:
        return False
    aside = line.marks & (v.AUTHOR | v.CATEGORY | v.CAPTION | v.SOCIAL | v.RELATED) or BYLINE_LABEL.match(
        text
    )
    return bool(marked) or not aside or len(text) > 140


def _teaser_rank(line: Part) -> tuple[bool, int]:
    return bool(line.marks & v.TEASER), min(text_weight(line.text), 80)


def shortened(teaser: str) -> str:
    if len(teaser) <= _LONGEST_TEASER:
        return teaser
    head = teaser[:_LONGEST_TEASER]
    return (head.rpartition(" ")[0] if " " in head[-40:] else head) + "…"


def find_images(cards: list[Card], page_index: PageIndex) -> list[tuple[Node, str] | None]:
    around = common_ancestor(cards[0].node, cards[-1].node).element
    backdrops = {*around.select(_BACKDROPS), *([around] if around.matches(_BACKDROPS) else [])}
    images = [_image(card, backdrops, page_index) for card in cards]
    # A picture on nearly every card of a long list is a bullet or a logo.
    uses = Counter([image[1] for image in images if image])
    return [image if image and uses[image[1]] <= max(3, 0.8 * len(cards)) else None for image in images]


def _image(card: Card, backdrops: set[Element], page_index: PageIndex) -> tuple[Node, str] | None:
    tree = page_index.tree
    # In a flat run the picture is a sibling, known by the link around it.
    start, end = min(card.node.index, card.link.anchors[0].index), card.node.end
    while card.end > card.node.text_end and end < len(tree.nodes) and tree.nodes[end].text_start < card.end:
        end += 1
    indexes = tree.image_indexes
    nodes = [tree.nodes[index] for index in indexes[bisect_left(indexes, start) : bisect_left(indexes, end)]]
    if backdrops:
        nodes += [node for node in tree.nodes[start : min(end, start + 120)] if node.element in backdrops]
    for node in nodes[:_MOST_PICTURES]:
        if card.end < card.node.text_end and node.text_start >= card.end:
            continue
        address = image_address(node.element, page_index.page)
        if address and not _NO_PICTURE.search(f"{address} {node.element.attr('class') or ''}".lower()):
            return node, address
    return None


def find_authors(card: Card) -> list[Part]:
    found = []
    labelled = False
    for part in card.parts:
        after_label, labelled = labelled, False
        if part is card.title or part.date_span or len(part.text) > 80:
            continue
        label = BYLINE_LABEL.match(part.text + " ")
        marked = part.marks & v.AUTHOR and not part.node.marks & (v.DATE | v.CATEGORY | v.COMMENTS | v.UNSEEN)
        linked = _leads_to(part, _AUTHOR_ADDRESS)
        if label or linked or ((marked or after_label) and not _leads_to(part, _CATEGORY_ADDRESS)):
            name = author_name(part)
            labelled = bool(label) and not name
            if _is_name(name) and (
                marked or linked or after_label or (name[0].isupper() and name.count(" ") < 4)
            ):
                found.append(part)
    # Around a linked name stand words such as "posted in". Co-authors share a place; a last poster does not.
    linked_names = [part for part in found if part.anchor and part.anchor not in card.link.anchors]
    return [part for part in linked_names if part.slot[0] == linked_names[0].slot[0]][:5] or found[:1]


def _leads_to(part: Part, address: re.Pattern[str]) -> bool:
    return part.anchor is not None and address.search(part.anchor.element.attr("href") or "") is not None


def author_name(part: Part) -> str:
    return BYLINE_LABEL.sub("", part.text + " ").strip(_SEPARATORS)


def _is_name(text: str) -> bool:
    return len(text) > 1 and not text[0].isdigit() and not (text.islower() and len(text) < 4)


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

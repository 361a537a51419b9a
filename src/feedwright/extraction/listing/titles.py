"""Each card's headline."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card, Part
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.models import Ballot, Features
from feedwright.extraction.listing.phrases import (
    is_link_filler,
    names_file,
    names_version,
    without_link_words,
)
from feedwright.extraction.listing.tree import text_weight

_CUT_OFF = re.compile(r"\s*(?:\.{2,}|…+|\[(?:…|\.{3})\])$")
_EDGE_MARKS = " -–—|:·•»«›>,;/\u200b\ufeff"
# What leads on to a link after the headline: "Annual report [", "Annual report. Click".
_LOOSE_END = re.compile(r" [(\[–-]$|(?<=\.) Click$|(?<=。)詳(?:しく|細)は$")
_WORD = re.compile(r"[^\W\d_]{3,}")
_NOT_LETTER = re.compile(r"[\W\d_]+")
_is_code = re.compile(r"[!-~]*[\d/@_,.][!-~]*(?:, [!-~]+)*").fullmatch
# A headline stands among a card's first texts.
_MOST_CANDIDATES = 14


def title_ballot(cards: list[Card], page_index: PageIndex) -> Ballot[Part]:
    return Ballot(list(map(_candidates, cards)), partial(_measure, cards, page_index))


def _candidates(card: Card) -> list[Part]:
    late = [part for part in card.parts[_MOST_CANDIDATES:] if card.link.node.holds(part.node)]
    parts = card.parts[:_MOST_CANDIDATES] + late[:2]
    telling = [part for part in parts if not _says_nothing(part)]
    # Beside nothing but a date, "42" or "Open" may be the title after all.
    return (
        parts
        if telling and all(part.date_span and not part.date_span.match.rest for part in telling)
        else telling
    )


def _says_nothing(part: Part) -> bool:
    """Such as "Read more", a slide's number or a file's size."""
    text = part.text
    is_sign = len(text) < 3 and not text[0].isalpha()
    is_label = is_sign or is_link_filler(text) or (part.anchor is None and names_file(text))
    return is_label and not part.marks & v.HEADING


def _measure(cards: list[Card], page_index: PageIndex, part: Part, at: int, _: float) -> Features:
    card, text, marks = cards[at], part.text, part.marks
    link, weight = card.link, text_weight(text)
    is_stock = len(cards) > 2 and link.text == cards[at - 1].link.text == cards[at - 2].link.text
    is_label = (is_stock and text == link.text) or names_file(text)
    in_link, in_heading = link.node.holds(part.node) and not is_label, marks & v.HEADING
    is_reference = in_link and card.node.tag == "tr" and weight < 30 and _is_code(text) is not None
    is_named = bool(marks & (v.HEADING | v.TITLE) or in_link or (is_stock and part is card.parts[0]))
    is_version = weight < 60 and is_named and not is_reference and names_version(text)
    is_short = weight < 40 and not is_version
    letters = len(_NOT_LETTER.sub("", text)) if is_short else weight
    rest = part.date_span.match.rest if part.date_span and not is_version else 99
    heading = part.node
    while in_heading and not heading.marks & v.HEADING and heading.parent:
        heading = heading.parent
    return v.describe(marks, part.node.marks) | {
        "shortness": 0 if is_version else max(28 - weight, 0) / 28,
        "length": min(weight, 70) / 70,
        "excess": min(max(weight - 110, 0) / 150, 1),
        "in_link": in_link,
        "in_named_link": in_link and link.headline is link.text,
        "in_twin_link": not (in_link or is_label) and part.anchor in link.anchors,
        "in_other_link": not in_link and part.anchor is not None and part.anchor not in link.anchors,
        "names_card": text == link.headline,
        "bold": part.node.tag in ("b", "strong"),
        "version": is_version,
        "no_letters": not letters,
        "few_letters": letters < len(text) / 2,
        "code": not is_version and len(text) < 200 and _is_code(text) is not None,
        "only_date": rest < 4,
        "mostly_date": rest < 20 and not in_heading,
        "sentence": weight > 60 and text[-1] in ".…]。",
        # A kicker ends in a colon, which may be in an element of its own for screen readers.
        "colon": text[-1] in ":：" or page_index.tree.words[part.end : part.end + 1] == [":"],
        "like_address": _slug_agreement(text, link.url or "") if weight > 10 else 0,
        "position": 0 if in_heading else min(part.start - card.start, 10) / 10,
        "names_page": not in_link and heading is page_index.main_heading,
        "alone": len(card.parts) == 1,
    }


def _slug_agreement(text: str, link: str) -> float:
    """Addresses are often made from the headline."""
    if link.count("-") + link.count("_") < 3:
        return 0
    words, slug = _WORD.findall(text[:200].lower()), link.lower()
    return sum([word in slug for word in words]) / max(len(words), 5)


def choose_titles(cards: list[Card], page_index: PageIndex) -> list[str]:
    """Sets the `title` part of each card that has none yet, and gives the headlines. Some may be empty."""
    stock = cache(lambda: _stock_attributes(cards))
    titles = []
    for card, (score, part) in zip(
        cards, title_ballot(cards, page_index).best(page_index.models.title), strict=True
    ):
        named = None
        if card.title is None and score < 0:
            named = next((text for text in attribute_titles(card) if text_weight(text) >= 12), None)
        if named and not is_link_filler(named) and named not in stock():
            titles.append(named)
        else:
            card.title = card.title or part or max(card.parts, key=lambda own: len(own.text), default=None)
            titles.append(card.title.text if card.title else "")
    longest = max(map(len, titles))
    cut_at = longest if sum(len(title) == longest for title in titles) > 1 else 0
    titles = [
        _completed(_LOOSE_END.sub("", title), card, cut_at) for title, card in zip(titles, cards, strict=True)
    ]
    return _without_edge_dates(without_link_words(titles), cards, page_index)


def attribute_titles(card: Card) -> Iterator[str]:
    elements = [anchor.element for anchor in (card.link.node, *card.link.anchors)]
    if card.title:
        elements += [node.element for node in (card.title.node, card.title.node.parent) if node]
    for element in elements:
        yield " ".join((element.attr("title") or element.attr("aria-label") or "").split())
    for image in card.node.element.iter_elements("img"):
        yield " ".join((image.attr("alt") or image.attr("title") or "").split())


def _stock_attributes(cards: list[Card]) -> set[str]:
    """The tooltips that most cards have."""
    uses = Counter(text for card in cards for text in set(attribute_titles(card)))
    return {text for text, count in uses.items() if count > max(len(cards) / 2, 1)}


def _completed(title: str, card: Card, cut_at: int) -> str:
    """The whole headline, where the page cuts it short and keeps it in an attribute."""
    if title.endswith((".", "…", "]")) and (stem := _CUT_OFF.sub("", title)) != title and len(stem) > 3:
        for text in attribute_titles(card):
            if len(text) > len(stem) and (at := text.find(stem[:-1])) >= 0:
                return text[at:]
    elif title and len(title) == cut_at:
        # Some templates cut at a number of characters, and leave no mark.
        whole = " ".join((card.link.node.element.attr("title") or "").split())
        return whole if whole.startswith(title) else title
    return title


def _without_edge_dates(titles: list[str], cards: list[Card], page_index: PageIndex) -> list[str]:
    """Takes off a date that opens or closes most headlines, and is the only date of its card."""
    trimmed = []
    for title, card in zip(titles, cards, strict=True):
        inside = (
            card.title
            and card.title.date_span
            and (names_version(title) or len(page_index.date_spans.between(card.start, card.end)) == 1)
        )
        match = page_index.dates.find(title) if inside else None
        rest = ""
        if match and not title[: match.start].strip("([【（ "):
            rest = title[match.end :].lstrip(")]】）.")
        elif match and not title[match.end :].strip(")]】）. "):
            rest = title[: match.start]
            rest = rest.rstrip("([【（") if rest.rstrip()[-1:] in _EDGE_MARKS + "([【（" else ""
        rest = rest.strip(_EDGE_MARKS)
        if rest[:1] == "(" and rest.find(")") == len(rest) - 1:
            rest = rest[1:-1]
        trimmed.append(rest if rest and (text_weight(rest) >= 10 or names_version(rest)) else "")
    if sum(map(bool, trimmed)) < max(0.7 * len(titles), 2):
        trimmed = [""] * len(titles)
    return [new or title.strip(" |·•\u200b\ufeff") for new, title in zip(trimmed, titles, strict=True)]

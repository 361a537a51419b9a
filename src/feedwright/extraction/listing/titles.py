"""Each card's headline, chosen by a vote across the cards of its list."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card, Part
from feedwright.extraction.listing.groups import spread
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.phrases import is_link_filler, names_version
from feedwright.extraction.listing.tree import text_weight

_OTHER_FIELDS = v.BADGE | v.CATEGORY | v.AUTHOR | v.DATE | v.UNSEEN | v.CAPTION | v.COMMENTS | v.SOCIAL
_CUT_OFF = re.compile(r"\s*(?:\.{2,}|…+|\[(?:…|\.{3})\])$")
_EDGE_MARKS = " -–—|:·•»«›>,;/\u200b\ufeff"
_WORD = re.compile(r"[^\W\d_]{3,}")
_NUMBER = re.compile(r"\d[\d.,]*")
_NOT_LETTER = re.compile(r"[\W\d_]+")
# Below this score a text is less likely the headline than an attribute is.
_DOUBTFUL = 0.0
_VOTERS = 5


def choose_titles(cards: list[Card], page_index: PageIndex) -> list[str]:
    """Sets each card's `title` part, and gives the headlines. One is empty where the card names none."""
    voters = cards if len(cards) <= _VOTERS else [cards[at] for at in spread(len(cards), _VOTERS)]
    repeats = Counter([text for card in voters for text in {_pattern(part.text) for part in card.parts}])
    scores = {
        card: [_score(part, card, repeats, len(voters), page_index) for part in card.parts] for card in voters
    }
    by_slot: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    for card, own in scores.items():
        for part, score in zip(card.parts, own, strict=True):
            by_slot[part.slot].append(score)
    # A place that few cards have is rarely the headline's.
    votes = {slot: sum(own) / len(own) - 1.5 * (1 - len(own) / len(voters)) for slot, own in by_slot.items()}
    winner = _clear_winner(votes)

    stock = cache(lambda: _stock_attributes(voters))
    titles = []
    for card in cards:
        elected = [
            part
            for part in card.parts
            if part.slot == winner or (part.slot not in votes and part.start < card.node.text_end)
        ]
        if len(elected) == 1 and elected[0].slot == winner:
            card.title = elected[0]
            titles.append(card.title.text)
            continue
        best, title = -99.0, ""
        own = scores.get(card) or [
            _score(part, card, repeats, len(voters), page_index) for part in card.parts
        ]
        for part, score in zip(card.parts, own, strict=True):
            if (score := 0.35 * score + 0.65 * votes.get(part.slot, score - 3)) > best:
                best, card.title, title = score, part, part.text
        if best < _DOUBTFUL:
            named = next((text for text in _attribute_titles(card) if text_weight(text) >= 12), None)
            if named and not is_link_filler(named) and named not in stock():
                card.title, title = None, named
        titles.append(title)
    longest = max(map(len, titles))
    cut_at = longest if sum(len(title) == longest for title in titles) > 1 else 0
    titles = [_completed(title, card, cut_at) for title, card in zip(titles, cards, strict=True)]
    return _without_edge_dates(titles, cards, page_index)


def _clear_winner(votes: dict[tuple[int, int], float]) -> tuple[int, int] | None:
    """The place that holds the headline beyond doubt, which spares scoring the other cards' texts."""
    first, second, *_ = [*sorted(votes.values(), reverse=True), -9.0, -9.0]
    return max(votes, key=votes.__getitem__) if first > 2 and first - second > 3 else None


def _score(part: Part, card: Card, repeats: Counter[str], cards: int, page_index: PageIndex) -> float:
    text, marks, link = part.text, part.marks, card.link
    weight = text_weight(text)
    is_named = marks & (v.HEADING | v.TITLE) or link.node.holds(part.node)
    if is_named and weight < 60 and names_version(text):
        return 1 + 3 * link.node.holds(part.node) + _score_marks(part)
    score = min(weight - 28, 0) / 9 + min(weight, 70) / 70 - min(max(weight - 130, 0) / 60, 3)
    if part.anchor in link.anchors or link.node.holds(part.node):
        score += 3 if link.node.holds(part.node) else 2
    elif part.anchor:
        score -= 1
    score += _score_marks(part)
    if (alike := repeats[pattern := _pattern(text)]) > 1:
        score -= (1 + 3 * alike / cards) * (1 if pattern == text else 0.6)
    if weight < 40:
        letters = len(_NOT_LETTER.sub("", text))
        score -= 6 * (not letters or is_link_filler(text)) + 1.5 * (letters < len(text) / 2)
    if date_span := part.date_span:
        score -= 6 if date_span.match.rest < 4 else 2 * (date_span.match.rest < 20 and not marks & v.HEADING)
    if weight > 80 and text[-1] in ".…]。":
        score -= 0.8
    if score > 0 and len(card.parts) > 1:
        score += _slug_agreement(text, link.url or "") - 1.5 * _links_in(part, page_index)
        score -= 0 if marks & v.HEADING else 0.1 * min(part.start - card.start, 10)
    return score


def _pattern(text: str) -> str:
    """Makes counters such as "12 views" equal."""
    return _NUMBER.sub("0", text) if len(text) < 24 else text


def _links_in(part: Part, page_index: PageIndex) -> bool:
    """A kicker ends in a colon, which may be in an element of its own for screen readers."""
    return part.text[-1] in ":：" or page_index.tree.words[part.end : part.end + 1] == [":"]


def _score_marks(part: Part) -> float:
    marks, own = part.marks, part.node.marks
    score = 0.0
    if marks & v.HEADING:
        node = part.node
        while not node.marks & v.HEADING and node.parent:
            node = node.parent
        score += 3.5 - 0.25 * "123456".find(node.tag[-1])
    if marks & v.TITLE:
        score += 1.5 + bool(own & v.TITLE)
    if own & _OTHER_FIELDS:
        score -= 3.5 if not own & v.TITLE or own & (v.BADGE | v.UNSEEN) else 1.5
    elif marks & (_OTHER_FIELDS | v.META) and not marks & (v.TITLE | v.HEADING):
        score -= 1
    if own & v.TEASER or (marks & v.TEASER and not marks & (v.TITLE | v.HEADING)):
        score -= 2.5
    return score + 0.5 * (part.node.tag in ("b", "strong")) - bool(marks & v.HIDDEN)


def _slug_agreement(text: str, link: str) -> float:
    """Addresses are often made from the headline."""
    if link.count("-") + link.count("_") < 3:
        return 0
    words, slug = _WORD.findall(text.lower()), link.lower()
    return 2 * sum([word in slug for word in words]) / max(len(words), 5)


def _attribute_titles(card: Card) -> Iterator[str]:
    elements = [anchor.element for anchor in (card.link.node, *card.link.anchors)]
    if card.title:
        elements += [node.element for node in (card.title.node, card.title.node.parent) if node]
    for element in elements:
        yield " ".join((element.attr("title") or element.attr("aria-label") or "").split())
    for image in card.node.element.iter_elements("img"):
        yield " ".join((image.attr("alt") or image.attr("title") or "").split())


def _stock_attributes(cards: list[Card]) -> set[str]:
    """The tooltips that most cards have."""
    uses = Counter(text for card in cards for text in set(_attribute_titles(card)))
    return {text for text, count in uses.items() if count > max(len(cards) / 2, 1)}


def _completed(title: str, card: Card, cut_at: int) -> str:
    """The whole headline, where the page cuts it short and keeps it in an attribute."""
    if title.endswith((".", "…", "]")) and (stem := _CUT_OFF.sub("", title)) != title and len(stem) > 3:
        for text in _attribute_titles(card):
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
    return [
        new or title.strip(" |·•\u200b\ufeff").removesuffix(" (")
        for new, title in zip(trimmed, titles, strict=True)
    ]

"""Each card's publication date: from the card, from a heading above it, or from its address."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from datetime import datetime
from itertools import pairwise

from feedwright.dates import DateMatch
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card
from feedwright.extraction.listing.date_spans import DateSpan
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.phrases import names_version
from feedwright.extraction.listing.tree import HEADINGS, Node, common_ancestor, marks_between

_LABEL_SCORES = {"published": 1.5, "updated": -1.5, "other": -2.0, None: 0.0}
_DATE_ATTRIBUTE = re.compile(r"date|time|publish|created|unix|epoch|^data-(?:ts|utc|utime)$")
_OTHER_ATTRIBUTE = re.compile(r"modif|updat|expir|end|format|zone|read|duration|timeout")
_PERIOD = re.compile(r"[~～〜]|\d{4}.{4,}\s[-–—]\s.*\d{4}")
_YEAR_HEADING = re.compile(r"\D{0,16}?((?:19|20)\d\d)(?:\D{1,3}\d{1,2})?\D{0,12}")
_YEAR_TAB = re.compile(r"(?:19|20)\d\d\D{0,2}")
# A date heading stands at most this many texts before its first card.
_HEADING_REACH = 12


def choose_date_spans(cards: list[Card], page_index: PageIndex) -> list[DateSpan | None]:
    """The date that the page shows for each card of one list."""
    inside = _inside(cards, page_index)
    lacking = [
        position for position, date_span in enumerate(inside) if not (date_span and date_span.stands_alone)
    ]
    if lacking:
        # Where a day has one story its heading falls inside the card, and outside where it has more.
        paths = {date_span.node.path for date_span in inside if date_span and date_span.stands_alone}
        outside = _outside(cards, paths, page_index)
        mostly = (
            len(lacking) > len(cards) / 2 and sum(bool(outside[at]) for at in lacking) >= len(lacking) / 2
        )
        for at in lacking:
            if (shared := outside[at]) and (mostly or page_index.places.locate(shared.node).path in paths):
                inside[at] = _under_heading(inside[at], shared, page_index)
    date_spans = _with_attributes(inside, cards, page_index)
    return _with_years(_carried_down(date_spans, cards), cards, page_index)


def _carried_down(date_spans: list[DateSpan | None], cards: list[Card]) -> list[DateSpan | None]:
    """Some lists print a day on its first story only. They never show one day twice."""
    shown = [(date_span, card) for date_span, card in zip(date_spans, cards, strict=True) if date_span]
    if not date_spans[0] or not 2 <= len(shown) < len(cards):
        return date_spans
    days = {date_span.match.readings for date_span, _ in shown}
    lead_their_cards = all(
        date_span.start < card.link.node.text_start
        and date_span.stands_alone
        and not date_span.match.has_time
        for date_span, card in shown
    )
    if len(days) < len(shown) or not lead_their_cards:
        return date_spans
    carried = date_spans[:1]
    for date_span in date_spans[1:]:
        carried.append(date_span or carried[-1])
    return carried


def _inside(cards: list[Card], page_index: PageIndex) -> list[DateSpan | None]:
    slots: defaultdict[tuple[int, int], dict[Card, DateSpan]] = defaultdict(dict)
    for card in cards:
        seen: dict[int, int] = {}
        for date_span in page_index.date_spans.between(
            card.node.text_start, min(card.end, card.node.text_end)
        )[:8]:
            path = page_index.places.locate(date_span.node).path
            seen[path] = ordinal = seen.get(path, -1) + 1
            slots[path, ordinal][card] = date_span
    chosen: dict[Card, tuple[float, DateSpan]] = {}
    for column in slots.values():
        coverage = len(column) / len(cards)
        scores = [_score(date_span, card, coverage, page_index) for card, date_span in column.items()]
        vote = sum(scores) / len(scores) + 2 * coverage
        if len(slots) > 1:
            vote += _plausibility(list(column.values()), page_index)
        for (card, date_span), score in zip(column.items(), scores, strict=True):
            if score > -3 and vote > 0 and vote + 0.3 * score > chosen.get(card, (-9.0,))[0]:
                chosen[card] = vote + 0.3 * score, date_span
    return [chosen[card][1] if card in chosen else None for card in cards]


def _score(date_span: DateSpan, card: Card, coverage: float, page_index: PageIndex) -> float:
    match, title = date_span.match, card.title
    marks = marks_between(date_span.node, card.node)
    score = (
        2.0 + date_span.declared + _LABEL_SCORES[match.label] + bool(marks & v.DATE) + 0.3 * match.has_year
    )
    score -= 1.5 * bool(marks & (v.UPDATED | v.COMMENTS)) + 0.5 * bool(marks & v.HIDDEN) + (not match.has_day)
    score -= min(match.rest, 60) / 20 + 0.05 * min(date_span.start - card.start, 10)
    if match.weak and not marks & v.DATE:
        score -= 1.5 if coverage >= 0.6 and match.rest < 20 else 4.5
    if date_span.declared:
        return score
    text = page_index.tree.words[date_span.start]
    if match.rest < 4 or names_version(text):
        return score - 1.5 * bool(_PERIOD.search(text))
    in_title = title is not None and title.start <= date_span.start < title.end
    if in_title or (
        match.rest > 40 and not marks & (v.DATE | v.META | v.AUTHOR) and match.label != "published"
    ):
        # Within a headline or a teaser, only a date that every card has at the edge is the story's own.
        at_edge = match.start <= (1 if in_title else 30) or len(text) - match.end <= 2
        in_every_byline = not in_title and coverage >= 0.8 and len(text) < 110 and text[-1] not in ".…"
        if not (at_edge or in_every_byline) or coverage < 0.6 or (match.relative and match.start > 1):
            return -9
    return score


def _plausibility(column: list[DateSpan], page_index: PageIndex) -> float:
    """Publication dates lie in the past and run in order, which deadlines and event days need not."""
    reader = page_index.dates
    days = [day for day in reader.settle([date_span.match for date_span in column[:12]]) if day]
    past = sum(day <= page_index.options.now for day in days) / len(column[:12])
    return 3 * (past - 1) + _orderliness(days) - (len(days) > 4 and len(set(days)) == 1) * 0.5


def _orderliness(days: list[datetime]) -> float:
    if len(days) < 3:
        return 0.7
    return sum(earlier >= later for earlier, later in pairwise(days)) / (len(days) - 1)


def _outside(cards: list[Card], known_paths: set[int], page_index: PageIndex) -> list[DateSpan | None]:
    """Dates that stand between the cards: siblings in a flat run, or headings over several cards."""
    starts = [card.node.text_start for card in cards]
    slots: defaultdict[tuple[object, ...], list[DateSpan]] = defaultdict(list)
    for date_span in page_index.date_spans.between(starts[0] - _HEADING_REACH, cards[-1].end + 2):
        at = bisect_right(starts, date_span.start) - 1
        if (at < 0 or date_span.start >= cards[at].node.text_end) and _could_cover_cards(
            date_span, page_index
        ):
            name = v.read_names(date_span.node.element.attr("class") or "")[1][0]
            slots[date_span.node.tag, name, date_span.match.label].append(date_span)
    for column in slots.values():
        # Of the dates above the list, all but the last belong to something else.
        del column[: max(sum(date_span.start < starts[0] for date_span in column) - 1, 0)]
    columns = [
        _following(column, cards) if _dates_follow(column, cards) else _preceding(column, cards)
        for column in slots.values()
        if len(column) > 1
        or page_index.places.locate(column[0].node).path in known_paths
        or _heads_the_list(column[0], cards, page_index)
    ]
    return max(
        columns, key=lambda column: _cover_rank(column, cards, page_index), default=[None] * len(cards)
    )


def _cover_rank(column: list[DateSpan | None], cards: list[Card], page_index: PageIndex) -> tuple[float, int]:
    pairs = [(date_span, card) for date_span, card in zip(column, cards, strict=True) if date_span]
    if not pairs:
        return 0, 0
    first, card = pairs[0]
    worth = 1 + 0.1 * _LABEL_SCORES[first.match.label] - 0.2 * first.match.weak
    worth += 0.1 * bool(page_index.places.locate(first.node).zone & (v.HEADING | v.DATE))
    return len(pairs) * worth, -abs(card.node.text_start - first.start)


def _could_cover_cards(date_span: DateSpan, page_index: PageIndex) -> bool:
    match = date_span.match
    if not match.has_day or (match.weak and match.rest):
        return False
    return (
        date_span.stands_alone
        or bool(page_index.places.locate(date_span.node).zone & v.HEADING)
        or match.start <= 1
    )


def _dates_follow(column: list[DateSpan], cards: list[Card]) -> bool:
    """Whether each date comes after its card."""
    first, last = cards[0], cards[-1]
    if len(column) < 0.7 * len(cards):
        return False
    if column[0].start > first.node.text_start:
        return column[-1].start >= last.node.text_end or last.node.text_end > last.link.node.text_end
    if column[-1].start < last.node.text_end:
        return False
    # One date more than cards: the odd one is the one that stands further off.
    return first.node.text_start - column[0].end >= column[-1].start - last.node.text_end


def _following(column: list[DateSpan], cards: list[Card]) -> list[DateSpan | None]:
    starts = [card.node.text_start for card in cards]
    assigned: list[DateSpan | None] = [None] * len(cards)
    for date_span in reversed(column):
        if at := bisect_right(starts, date_span.start):
            assigned[at - 1] = date_span
    return assigned


def _preceding(column: list[DateSpan], cards: list[Card]) -> list[DateSpan | None]:
    starts = [date_span.start for date_span in column]
    assigned: list[DateSpan | None] = []
    scopes: dict[int, Node] = {}
    for card in cards:
        at = bisect_right(starts, card.node.text_start - 1) - 1
        # A heading covers no more than the element that it shares with its first card.
        if at >= 0 and at not in scopes:
            near = card.node.text_start - column[at].end <= _HEADING_REACH
            scopes[at] = common_ancestor(column[at].node, card.node) if near else column[at].node
        assigned.append(column[at] if at >= 0 and scopes[at].holds(card.node) else None)
    return assigned


def _heads_the_list(date_span: DateSpan, cards: list[Card], page_index: PageIndex) -> bool:
    """Whether a lone date belongs to the cards, and is not today's date in the page's masthead."""
    node, first = page_index.places.locate(date_span.node), cards[0].node
    if date_span.match.label in ("updated", "other") or not 0 <= first.text_start - date_span.end <= 6:
        return False
    shared = common_ancestor(node, first)
    if len(cards) == 1:
        return shared is first.parent and first.text_start == date_span.end and not date_span.match.rest
    marks = marks_between(node, shared)
    return not marks & (v.NAVIGATION | v.ASIDE) and bool(
        marks & v.HEADING or node.tag in ("dt", "th", "caption")
    )


def _under_heading(own: DateSpan | None, shared: DateSpan, page_index: PageIndex) -> DateSpan:
    """The heading's day, with the time of day that the card shows."""
    if own and own.match.has_time and own.match.weak and not shared.match.has_time and not shared.declared:
        tree = page_index.tree
        day = " ".join(tree.words[shared.start : shared.end])[shared.match.start : shared.match.end]
        clock = tree.words[own.start][own.match.start : own.match.end]
        if (match := page_index.dates.find(f"{day} {clock}")) and match.has_time and not match.weak:
            return shared._replace(match=match)
    return shared


def _with_attributes(
    date_spans: list[DateSpan | None], cards: list[Card], page_index: PageIndex
) -> list[DateSpan | None]:
    """Puts an exact date from an attribute in the place of one that is vague or missing."""
    result = []
    misses = 0
    for date_span, card in zip(date_spans, cards, strict=True):
        vague = date_span is None or (
            not date_span.declared and (date_span.match.relative or not date_span.match.has_year)
        )
        # Cards are alike, so when the first few have no such attribute, none has.
        if vague and misses < 3:
            found = _declared(date_span, card, page_index)
            misses = -len(cards) if found else misses + 1
            date_span = found or date_span
        result.append(date_span)
    return result


def _declared(shown: DateSpan | None, card: Card, page_index: PageIndex) -> DateSpan | None:
    nodes = page_index.tree.nodes[card.node.index : min(card.node.end, card.node.index + 60)]
    if card.is_run:
        nodes += page_index.tree.owners[card.start : min(card.end, card.start + 20)]
    beside = (shown.node, shown.node.parent) if shown else ()
    for node in [*filter(None, beside), *nodes]:
        element = node.element
        for name in element.attrs:
            if _may_hold_date(node, name):
                match = page_index.dates.machine(element.attr(name) or "")
                # A style sheet may print the attribute, which is then all the date that the card has.
                is_printed = match and not shown and "date" in name and match.has_day and not match.rest
                if match and (is_printed or _is_exact(match)):
                    return DateSpan(node.text_start, node.text_start, node, match, name)
    return None


def _may_hold_date(node: Node, name: str) -> bool:
    if name == "title":
        return node.tag != "img"
    if name == "content":
        name = (node.element.attr("itemprop") or node.element.attr("property") or "").lower()
    return bool(_DATE_ATTRIBUTE.search(name)) and not _OTHER_ATTRIBUTE.search(name)


def _with_years(
    date_spans: list[DateSpan | None], cards: list[Card], page_index: PageIndex
) -> list[DateSpan | None]:
    """Gives dates without a year the one of the heading above them, as in an archive."""
    if not any(
        date_span and date_span.match.readings and not date_span.match.has_year for date_span in date_spans
    ):
        return date_spans
    starts, years = [], []
    for above, card in zip([0, *(card.node.text_end for card in cards)], cards, strict=False):
        # Where a year has one story, its heading falls inside that card.
        first = max(card.start - _HEADING_REACH // 3, above)
        for index in range(first, card.start + (card.link.node.text_start > card.start)):
            owner = page_index.tree.owners[index]
            is_own_line = owner.text_end - owner.text_start == 1 and (
                index < card.start or owner.tag in HEADINGS
            )
            found = is_own_line and _YEAR_HEADING.fullmatch(page_index.tree.words[index])
            if found and (owner.tag in HEADINGS or not _is_in_row_of_years(index, page_index)):
                starts.append(index)
                years.append(int(found[1]))
    result = []
    for date_span in date_spans:
        at = bisect_right(starts, date_span.start) if date_span else 0
        if date_span and at and not date_span.match.has_year and not date_span.match.relative:
            readings = tuple(reading._replace(year=years[at - 1]) for reading in date_span.match.readings)
            date_span = date_span._replace(match=date_span.match._replace(readings=readings, has_year=True))
        result.append(date_span)
    return result


def _is_in_row_of_years(index: int, page_index: PageIndex) -> bool:
    """Tabs or links that choose a year head nothing."""
    words = page_index.tree.words
    return any(map(_YEAR_TAB.fullmatch, words[max(index - 2, 0) : index] + words[index + 1 : index + 2]))


def _is_exact(match: DateMatch) -> bool:
    return match.has_year and match.has_day and not match.weak and not match.relative and match.rest < 8

"""Each card's publication date: in the card, beside it, or in a heading above it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from datetime import timedelta
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from feedwright.dates import DateMatch
from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.cards import Card
from feedwright.extraction.listing.date_spans import DateSpan
from feedwright.extraction.listing.index import PageIndex
from feedwright.extraction.listing.models import Ballot, Features
from feedwright.extraction.listing.phrases import names_version
from feedwright.extraction.listing.tree import (
    HEADINGS,
    Node,
    common_ancestor,
    count_between,
    marks_between,
    widest_between,
)

_DATE_ATTRIBUTE = re.compile(r"date|time|publish|created|unix|epoch|^data-(?:ts|utc|utime)$")
_OTHER_ATTRIBUTE = re.compile(r"modif|updat|expir|end|format|zone|read|duration|timeout")
_PERIOD = re.compile(r"[~～〜]|\d{4}.{4,}\s[-–—]\s.*\d{4}")
_YEAR_HEADING = re.compile(r"\D{0,16}?((?:19|20)\d\d)(?:\D{1,3}\d{1,2})?\D{0,12}")
_YEAR_TAB = re.compile(r"(?:19|20)\d\d\D{0,2}")
# A date heading stands at most this many texts before its first card.
_HEADING_REACH = 12
_MOST_DATES_OF_A_CARD = 6
_MOST_DAYS_COMPARED = 8
# A page's local time may be this far ahead of the zone that it is read in.
_FOREMOST_ZONE = timedelta(hours=14)

Column = list[DateSpan | None]
"""A date, or none, for each card of a list."""


class Dating(NamedTuple):
    slot: Hashable
    text: str
    span: DateSpan
    of_column: Features


def choose_date_spans(cards: list[Card], page_index: PageIndex) -> Column:
    """The date that the page shows for each card of one list."""
    ballot = date_ballot(cards, page_index)
    chosen = [
        winner and _with_clock(winner.span, [each.span for each in own], page_index)
        for winner, own in zip(ballot.winners(page_index.models.date), ballot.candidates, strict=True)
    ]
    return _with_years(_with_attributes(chosen, cards, page_index), cards, page_index)


def date_ballot(cards: list[Card], page_index: PageIndex) -> Ballot[Dating]:
    inside: defaultdict[tuple[int, int], Column] = defaultdict(lambda: [None] * len(cards))
    lacking = set(range(len(cards)))
    for at, card in enumerate(cards):
        seen: dict[int, int] = {}
        spans = page_index.date_spans.between(card.node.text_start, min(card.end, card.node.text_end))
        for span in spans[:_MOST_DATES_OF_A_CARD]:
            in_title = card.title and card.title.start <= span.start < card.title.end
            if (
                card.opener
                and in_title
                and span.match.weak
                and names_version(card.link.text)
                and span.match.has_day
            ):
                continue  # a version such as 21.2.1
            path = page_index.places.locate(span.node).path
            seen[path] = ordinal = seen.get(path, -1) + 1
            inside[path, ordinal][at] = span
            if span.stands_alone and not (in_title and span.match.rest):
                lacking.discard(at)
    columns: list[tuple[Column, Features]] = [(column, {}) for column in inside.values()]
    if lacking:
        columns += [*_carried_down(list(inside.values()), cards), *_outside(cards, set(inside), page_index)]
    candidates: list[list[Dating]] = [[] for _ in cards]
    measured: list[Features] = []
    for slot, (column, signs) in enumerate(columns):
        spans = [span for span in column if span]
        is_contested = len(columns) > 1 or not spans[0].stands_alone
        of_column = signs | _of_days(spans[: _MOST_DAYS_COMPARED * is_contested], page_index)
        of_column["reach"] = len(spans) / len(cards)
        measured.append(of_column)
        for at, own in enumerate(column):
            if own and (not signs or at in lacking):
                candidates[at].append(Dating(slot, "", own, of_column))
    # A front page is in no order at all, so disorder tells only against a column that has a more orderly rival.
    for own_signs in measured:
        rivals = [other["unordered"] for other in measured if other["reach"] >= 0.8 * own_signs["reach"]]
        own_signs["disorder"] = own_signs["unordered"] - min(rivals)
    return Ballot(candidates, partial(_measure, cards, page_index))


def _of_days(spans: list[DateSpan], page_index: PageIndex) -> Features:
    """Publication dates lie in the past and run in order, which deadlines and running times need not."""
    settled = page_index.dates.settle([span.match for span in spans]) if spans else []
    days = [day for day in settled if day and day <= page_index.options.now + _FOREMOST_ZONE]
    steps = Counter([(earlier < later) - (earlier > later) for earlier, later in pairwise(days)])
    return {
        "to_come": 1 - len(days) / len(spans) if spans else 0,
        "unordered": steps[1] / max(len(days) - 1, 2),
        "jumbled": min(steps[1], steps[-1]) / max(len(days) - 1, 2),
        "one_day": len(days) > 4 and len(set(days)) == 1,
    }


def _measure(cards: list[Card], page_index: PageIndex, dating: Dating, at: int, _: float) -> Features:
    card, span, tree = cards[at], dating.span, page_index.tree
    match, node, title, reach = (
        span.match,
        page_index.places.locate(span.node),
        card.title,
        dating.of_column["reach"],
    )
    is_inside = card.node.holds(node)
    marks = marks_between(node, card.node if is_inside else common_ancestor(node, card.node))
    text = "" if span.declared else tree.words[span.start]
    in_text = match.rest >= 4 and bool(text) and not names_version(text)
    in_title = in_text and title is not None and title.start <= span.start < title.end
    in_prose = in_text and not in_title and match.rest > 40
    at_edge = match.start <= (1 if in_title else 30) or len(text) - match.end <= 2
    is_clock = match.weak and not match.readings and match.clock is not None
    anchor = node.element.closest("a[href]") if match.weak else None
    return dating.of_column | {
        "jumbled": dating.of_column["jumbled"] * (match.weak and not is_clock),
        "declared": span.declared,
        "published": match.label == "published",
        "updated": match.label == "updated" or bool(marks & (v.UPDATED | v.COMMENTS)),
        "other_label": match.label == "other",
        "own_plain_day": is_inside and span.stands_alone and not in_text,
        "marked": bool(marks & v.DATE),
        "in_byline": bool(marks & (v.META | v.AUTHOR)),
        "hidden": bool(marks & v.HIDDEN),
        "complete": match.has_year or (match.relative and not match.weak),
        "position": min(abs(span.start - card.start), 12) / 12,
        "weak_tag": match.weak
        and (bool(marks & v.CATEGORY) or "tag" in ((anchor and anchor.attr("href")) or "")),
        "bare_clock": is_clock,
        "running_time": is_clock
        and (bool(marks & (v.DURATION | v.BADGE)) or _lies_on_picture(node, page_index)),
        "period": _PERIOD.search(text) is not None,
        "mid_text": (in_title or in_prose) and not at_edge,
        "mention": (in_title or in_prose) * (1 - reach),
        "of_other_story": not is_inside and _stands_by_other_story(node, cards, at, page_index),
    }


def _lies_on_picture(node: Node, page_index: PageIndex) -> bool:
    while node.parent and node.parent.text_end - node.parent.text_start == 1:
        node = node.parent
    return count_between(page_index.tree.image_indexes, node.index, node.end) > 0


def _stands_by_other_story(node: Node, cards: list[Card], at: int, page_index: PageIndex) -> bool:
    """Whether a date between the cards shares its box with a headline that is none of theirs."""
    if node.holds(cards[at].node):
        return False
    while at > 0 and cards[at].node.index > node.index:
        at -= 1
    first, *later = (card.node.index for card in cards[at : at + 2])
    after, before = (first, min([*later, len(page_index.tree.nodes)])) if first < node.index else (0, first)
    box = widest_between(node, after, before)
    return count_between(page_index.headline_indexes, box.index, box.end) > 0


def _carried_down(columns: list[Column], cards: list[Card]) -> Iterator[tuple[Column, Features]]:
    """Some lists print a day on its first story only. They never show one day twice."""
    for column in columns:
        shown = [(span, card) for span, card in zip(column, cards, strict=True) if span]
        if column[0] and 2 <= len({span.match.readings for span, _ in shown}) == len(shown) < len(cards):
            leads = (
                span.start < card.link.node.text_start and not span.match.has_time for span, card in shown
            )
            if all(leads):
                carried = column[:1]
                for own in column[1:]:
                    carried.append(own or carried[-1])
                yield carried, {"carried": 1}


def _outside(
    cards: list[Card], slots_inside: set[tuple[int, int]], page_index: PageIndex
) -> Iterator[tuple[Column, Features]]:
    """Dates that stand between the cards: siblings in a flat run, or headings over several cards."""
    starts, locate = [card.node.text_start for card in cards], page_index.places.locate
    alike: defaultdict[tuple[object, ...], list[DateSpan]] = defaultdict(list)
    for span in page_index.date_spans.between(starts[0] - _HEADING_REACH, cards[-1].end + 2):
        at, match = bisect_right(starts, span.start) - 1, span.match
        is_between = at < 0 or span.start >= cards[at].node.text_end
        is_day = match.has_day and not (
            match.weak and (match.rest or (match.has_time and not match.readings))
        )
        if (
            is_between
            and is_day
            and (span.stands_alone or match.start <= 1 or locate(span.node).zone & v.HEADING)
        ):
            name = v.read_names(span.node.element.attr("class") or "")[1][0]
            alike[span.node.tag, name, match.label].append(span)
    for spans in alike.values():
        # Of the dates above the list, all but the last belong to something else.
        del spans[: max(sum(span.start < starts[0] for span in spans) - 1, 0)]
        first = locate(spans[0].node)
        # Where a day has one story its heading falls inside the card, and outside where it has more.
        like_inside = (first.path, 0) in slots_inside
        is_heading = bool(first.zone & v.HEADING) or first.tag in ("dt", "th", "caption")
        is_lone, follow = len(spans) == 1 and not like_inside, _dates_follow(spans, cards)
        # A lone date that is no heading is more often today's, in the page's masthead.
        if is_lone and not is_heading and len(cards) > 1:
            continue
        for side, column in (("above", _preceding(spans, cards)), ("below", _following(spans, cards))):
            if any(column):
                yield (
                    column,
                    {
                        side: 1,
                        "other_side": (side == "below")
                        != (follow and not (is_heading and len(spans) < 0.7 * len(cards))),
                        "like_inside": like_inside and side == "above",
                        "lone": is_lone,
                        "lone_heading": is_lone and is_heading and 0 <= starts[0] - spans[0].end <= 6,
                    },
                )


def _dates_follow(spans: list[DateSpan], cards: list[Card]) -> bool:
    """Whether the dates come after their cards, to judge by the first and the last."""
    first, last = cards[0].node, cards[-1].node
    if spans[0].start > first.text_start:
        return (
            spans[0].start < cards[min(1, len(cards) - 1)].node.text_start or spans[-1].start >= last.text_end
        )
    # One date more than cards: the odd one is the one that stands further off.
    return first.text_start - spans[0].end >= spans[-1].start - last.text_end >= 0


def _following(column: list[DateSpan], cards: list[Card]) -> Column:
    starts = [card.node.text_start for card in cards]
    assigned: Column = [None] * len(cards)
    for date_span in reversed(column):
        at = bisect_right(starts, date_span.start)
        # Beyond the element that holds the cards, it is the footer's or another block's.
        if at and len(cards) > 1 and (cards[at - 1].node.parent or cards[0].node).holds(date_span.node):
            assigned[at - 1] = date_span
    return assigned


def _preceding(column: list[DateSpan], cards: list[Card]) -> Column:
    starts = [date_span.start for date_span in column]
    assigned: Column = []
    scopes: dict[int, Node] = {}
    for card in cards:
        at = bisect_right(starts, card.node.text_start - 1) - 1
        # A heading covers no more than the element that it shares with its first card.
        if at >= 0 and at not in scopes:
            near = card.node.text_start - column[at].end <= _HEADING_REACH
            scopes[at] = common_ancestor(column[at].node, card.node) if near else column[at].node
        assigned.append(column[at] if at >= 0 and scopes[at].holds(card.node) else None)
    return assigned


def _with_clock(day: DateSpan, others: list[DateSpan], page_index: PageIndex) -> DateSpan:
    """The day of a heading, with the time of day that the card shows."""
    own = next((span for span in others if span.match.weak and span.match.has_time), None)
    if own and own.start > day.start and not day.match.has_time and not day.declared:
        words = page_index.tree.words
        text = " ".join(words[day.start : day.end])[day.match.start : day.match.end]
        match = page_index.dates.find(f"{text} {words[own.start][own.match.start : own.match.end]}")
        is_running_time = own.node.marks & v.DURATION or _lies_on_picture(own.node, page_index)
        if match and match.has_time and not match.weak and not is_running_time:
            return day._replace(match=match._replace(start=day.match.start, end=day.match.end))
    return day


def _with_attributes(date_spans: Column, cards: list[Card], page_index: PageIndex) -> Column:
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


def _with_years(date_spans: Column, cards: list[Card], page_index: PageIndex) -> Column:
    """Gives dates without a year the one of the heading above them, as in an archive."""
    if not any(
        date_span and date_span.match.readings and not date_span.match.has_year for date_span in date_spans
    ):
        return date_spans
    starts, years = [], []
    for above, card in zip([0, *(card.node.text_end for card in cards)], cards, strict=False):
        # Where a year has one story, its heading falls inside that card.
        first = max(card.start - _HEADING_REACH // 3, above)
        for index in range(first, max(card.start, min(card.link.node.text_start, card.start + 4))):
            owner, text = page_index.tree.owners[index], page_index.tree.words[index]
            may_head = index < card.start or owner.tag in HEADINGS or _YEAR_TAB.fullmatch(text)
            found = may_head and owner.text_end - owner.text_start == 1 and _YEAR_HEADING.fullmatch(text)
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

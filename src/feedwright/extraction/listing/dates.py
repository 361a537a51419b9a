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
from feedwright.extraction.listing.date_spans import Stamp
from feedwright.extraction.listing.index import Survey
from feedwright.extraction.listing.phrases import names_version
from feedwright.extraction.listing.tree import HEADINGS, Box, common_ancestor, marks_between

_LABEL_SCORES = {"published": 1.5, "updated": -1.5, "other": -2.0, None: 0.0}
_DATE_ATTRIBUTE = re.compile(r"date|time|publish|created|unix|epoch|^data-(?:ts|utc|utime)$")
_OTHER_ATTRIBUTE = re.compile(r"modif|updat|expir|end|format|zone|read|duration|timeout")
_PERIOD = re.compile(r"[~～〜]|\d{4}.{4,}\s[-–—]\s.*\d{4}")
_YEAR_HEADING = re.compile(r"\D{0,16}?((?:19|20)\d\d)(?:\D{1,3}\d{1,2})?\D{0,12}")
_YEAR_TAB = re.compile(r"(?:19|20)\d\d\D{0,2}")
# A date heading stands at most this many texts before its first card.
_HEADING_REACH = 12


def choose_stamps(cards: list[Card], survey: Survey) -> list[Stamp | None]:
    """The date that the page shows for each card of one list."""
    inside = _inside(cards, survey)
    lacking = [position for position, stamp in enumerate(inside) if not (stamp and stamp.stands_alone)]
    if lacking:
        # Where a day has one story its heading falls inside the card, and outside where it has more.
        paths = {stamp.box.path for stamp in inside if stamp and stamp.stands_alone}
        outside = _outside(cards, paths, survey)
        mostly = (
            len(lacking) > len(cards) / 2 and sum(bool(outside[at]) for at in lacking) >= len(lacking) / 2
        )
        for at in lacking:
            if (shared := outside[at]) and (mostly or survey.places.locate(shared.box).path in paths):
                inside[at] = _under_heading(inside[at], shared, survey)
    stamps = _with_attributes(inside, cards, survey)
    return _with_years(_carried_down(stamps, cards), cards, survey)


def _carried_down(stamps: list[Stamp | None], cards: list[Card]) -> list[Stamp | None]:
    """Some lists print a day on its first story only. They never show one day twice."""
    shown = [(stamp, card) for stamp, card in zip(stamps, cards, strict=True) if stamp]
    if not stamps[0] or not 2 <= len(shown) < len(cards):
        return stamps
    days = {stamp.match.readings for stamp, _ in shown}
    lead_their_cards = all(
        stamp.start < card.lead.box.text_start and stamp.stands_alone and not stamp.match.has_time
        for stamp, card in shown
    )
    if len(days) < len(shown) or not lead_their_cards:
        return stamps
    carried = stamps[:1]
    for stamp in stamps[1:]:
        carried.append(stamp or carried[-1])
    return carried


def _inside(cards: list[Card], survey: Survey) -> list[Stamp | None]:
    slots: defaultdict[tuple[int, int], dict[Card, Stamp]] = defaultdict(dict)
    for card in cards:
        seen: dict[int, int] = {}
        for stamp in survey.stamps.between(card.box.text_start, min(card.end, card.box.text_end))[:8]:
            path = survey.places.locate(stamp.box).path
            seen[path] = ordinal = seen.get(path, -1) + 1
            slots[path, ordinal][card] = stamp
    chosen: dict[Card, tuple[float, Stamp]] = {}
    for column in slots.values():
        coverage = len(column) / len(cards)
        scores = [_score(stamp, card, coverage, survey) for card, stamp in column.items()]
        vote = sum(scores) / len(scores) + 2 * coverage
        if len(slots) > 1:
            vote += _plausibility(list(column.values()), survey)
        for (card, stamp), score in zip(column.items(), scores, strict=True):
            if score > -3 and vote > 0 and vote + 0.3 * score > chosen.get(card, (-9.0,))[0]:
                chosen[card] = vote + 0.3 * score, stamp
    return [chosen[card][1] if card in chosen else None for card in cards]


def _score(stamp: Stamp, card: Card, coverage: float, survey: Survey) -> float:
    match, title = stamp.match, card.title
    marks = marks_between(stamp.box, card.box)
    score = 2.0 + stamp.declared + _LABEL_SCORES[match.label] + bool(marks & v.DATE) + 0.3 * match.has_year
    score -= 1.5 * bool(marks & (v.UPDATED | v.COMMENTS)) + 0.5 * bool(marks & v.HIDDEN) + (not match.has_day)
    score -= min(match.rest, 60) / 20 + 0.05 * min(stamp.start - card.start, 10)
    if match.weak and not marks & v.DATE:
        score -= 1.5 if coverage >= 0.6 and match.rest < 20 else 4.5
    if stamp.declared:
        return score
    text = survey.outline.words[stamp.start]
    if match.rest < 4 or names_version(text):
        return score - 1.5 * bool(_PERIOD.search(text))
    in_title = title is not None and title.start <= stamp.start < title.end
    if in_title or (
        match.rest > 40 and not marks & (v.DATE | v.META | v.AUTHOR) and match.label != "published"
    ):
        # Within a headline or a teaser, only a date that every card has at the edge is the story's own.
        at_edge = match.start <= (1 if in_title else 30) or len(text) - match.end <= 2
        in_every_byline = not in_title and coverage >= 0.8 and len(text) < 110 and text[-1] not in ".…"
        if not (at_edge or in_every_byline) or coverage < 0.6 or (match.relative and match.start > 1):
            return -9
    return score


def _plausibility(column: list[Stamp], survey: Survey) -> float:
    """Publication dates lie in the past and run in order, which deadlines and event days need not."""
    reader = survey.dates
    days = [day for day in reader.settle([stamp.match for stamp in column[:12]]) if day]
    past = sum(day <= survey.options.now for day in days) / len(column[:12])
    return 3 * (past - 1) + _orderliness(days) - (len(days) > 4 and len(set(days)) == 1) * 0.5


def _orderliness(days: list[datetime]) -> float:
    if len(days) < 3:
        return 0.7
    return sum(earlier >= later for earlier, later in pairwise(days)) / (len(days) - 1)


def _outside(cards: list[Card], known_paths: set[int], survey: Survey) -> list[Stamp | None]:
    """Dates that stand between the cards: siblings in a flat run, or headings over several cards."""
    starts = [card.box.text_start for card in cards]
    slots: defaultdict[tuple[object, ...], list[Stamp]] = defaultdict(list)
    for stamp in survey.stamps.between(starts[0] - _HEADING_REACH, cards[-1].end + 2):
        at = bisect_right(starts, stamp.start) - 1
        if (at < 0 or stamp.start >= cards[at].box.text_end) and _could_cover_cards(stamp, survey):
            name = v.read_names(stamp.box.element.attr("class") or "")[1][0]
            slots[stamp.box.tag, name, stamp.match.label].append(stamp)
    for column in slots.values():
        # Of the dates above the list, all but the last belong to something else.
        del column[: max(sum(stamp.start < starts[0] for stamp in column) - 1, 0)]
    columns = [
        _following(column, cards) if _dates_follow(column, cards) else _preceding(column, cards)
        for column in slots.values()
        if len(column) > 1
        or survey.places.locate(column[0].box).path in known_paths
        or _heads_the_list(column[0], cards, survey)
    ]
    return max(columns, key=lambda column: _cover_rank(column, cards, survey), default=[None] * len(cards))


def _cover_rank(column: list[Stamp | None], cards: list[Card], survey: Survey) -> tuple[float, int]:
    pairs = [(stamp, card) for stamp, card in zip(column, cards, strict=True) if stamp]
    if not pairs:
        return 0, 0
    first, card = pairs[0]
    worth = 1 + 0.1 * _LABEL_SCORES[first.match.label] - 0.2 * first.match.weak
    worth += 0.1 * bool(survey.places.locate(first.box).zone & (v.HEADING | v.DATE))
    return len(pairs) * worth, -abs(card.box.text_start - first.start)


def _could_cover_cards(stamp: Stamp, survey: Survey) -> bool:
    match = stamp.match
    if not match.has_day or (match.weak and match.rest):
        return False
    return stamp.stands_alone or bool(survey.places.locate(stamp.box).zone & v.HEADING) or match.start <= 1


def _dates_follow(column: list[Stamp], cards: list[Card]) -> bool:
    """Whether each date comes after its card."""
    first, last = cards[0], cards[-1]
    if len(column) < 0.7 * len(cards):
        return False
    if column[0].start > first.box.text_start:
        return column[-1].start >= last.box.text_end or last.box.text_end > last.lead.box.text_end
    if column[-1].start < last.box.text_end:
        return False
    # One date more than cards: the odd one is the one that stands further off.
    return first.box.text_start - column[0].end >= column[-1].start - last.box.text_end


def _following(column: list[Stamp], cards: list[Card]) -> list[Stamp | None]:
    starts = [card.box.text_start for card in cards]
    assigned: list[Stamp | None] = [None] * len(cards)
    for stamp in reversed(column):
        if at := bisect_right(starts, stamp.start):
            assigned[at - 1] = stamp
    return assigned


def _preceding(column: list[Stamp], cards: list[Card]) -> list[Stamp | None]:
    starts = [stamp.start for stamp in column]
    assigned: list[Stamp | None] = []
    scopes: dict[int, Box] = {}
    for card in cards:
        at = bisect_right(starts, card.box.text_start - 1) - 1
        # A heading covers no more than the element that it shares with its first card.
        if at >= 0 and at not in scopes:
            near = card.box.text_start - column[at].end <= _HEADING_REACH
            scopes[at] = common_ancestor(column[at].box, card.box) if near else column[at].box
        assigned.append(column[at] if at >= 0 and scopes[at].holds(card.box) else None)
    return assigned


def _heads_the_list(stamp: Stamp, cards: list[Card], survey: Survey) -> bool:
    """Whether a lone date belongs to the cards, and is not today's date in the page's masthead."""
    box, first = survey.places.locate(stamp.box), cards[0].box
    if stamp.match.label in ("updated", "other") or not 0 <= first.text_start - stamp.end <= 6:
        return False
    shared = common_ancestor(box, first)
    if len(cards) == 1:
        return shared is first.parent and first.text_start == stamp.end and not stamp.match.rest
    marks = marks_between(box, shared)
    return not marks & (v.NAVIGATION | v.ASIDE) and bool(
        marks & v.HEADING or box.tag in ("dt", "th", "caption")
    )


def _under_heading(own: Stamp | None, shared: Stamp, survey: Survey) -> Stamp:
    """The heading's day, with the time of day that the card shows."""
    if own and own.match.has_time and own.match.weak and not shared.match.has_time and not shared.declared:
        outline = survey.outline
        day = " ".join(outline.words[shared.start : shared.end])[shared.match.start : shared.match.end]
        clock = outline.words[own.start][own.match.start : own.match.end]
        if (match := survey.dates.find(f"{day} {clock}")) and match.has_time and not match.weak:
            return shared._replace(match=match)
    return shared


def _with_attributes(stamps: list[Stamp | None], cards: list[Card], survey: Survey) -> list[Stamp | None]:
    """Puts an exact date from an attribute in the place of one that is vague or missing."""
    result = []
    misses = 0
    for stamp, card in zip(stamps, cards, strict=True):
        vague = stamp is None or (not stamp.declared and (stamp.match.relative or not stamp.match.has_year))
        # Cards are alike, so when the first few have no such attribute, none has.
        if vague and misses < 3:
            found = _declared(stamp, card, survey)
            misses = -len(cards) if found else misses + 1
            stamp = found or stamp
        result.append(stamp)
    return result


def _declared(shown: Stamp | None, card: Card, survey: Survey) -> Stamp | None:
    boxes = survey.outline.boxes[card.box.index : min(card.box.end, card.box.index + 60)]
    if card.is_run:
        boxes += survey.outline.owners[card.start : min(card.end, card.start + 20)]
    beside = (shown.box, shown.box.parent) if shown else ()
    for box in [*filter(None, beside), *boxes]:
        element = box.element
        for name in element.attrs:
            if _may_hold_date(box, name):
                match = survey.dates.machine(element.attr(name) or "")
                # A style sheet may print the attribute, which is then all the date that the card has.
                is_printed = match and not shown and "date" in name and match.has_day and not match.rest
                if match and (is_printed or _is_exact(match)):
                    return Stamp(box.text_start, box.text_start, box, match, name)
    return None


def _may_hold_date(box: Box, name: str) -> bool:
    if name == "title":
        return box.tag != "img"
    if name == "content":
        name = (box.element.attr("itemprop") or box.element.attr("property") or "").lower()
    return bool(_DATE_ATTRIBUTE.search(name)) and not _OTHER_ATTRIBUTE.search(name)


def _with_years(stamps: list[Stamp | None], cards: list[Card], survey: Survey) -> list[Stamp | None]:
    """Gives dates without a year the one of the heading above them, as in an archive."""
    if not any(stamp and stamp.match.readings and not stamp.match.has_year for stamp in stamps):
        return stamps
    starts, years = [], []
    for above, card in zip([0, *(card.box.text_end for card in cards)], cards, strict=False):
        # Where a year has one story, its heading falls inside that card.
        first = max(card.start - _HEADING_REACH // 3, above)
        for index in range(first, card.start + (card.lead.box.text_start > card.start)):
            owner = survey.outline.owners[index]
            is_own_line = owner.text_end - owner.text_start == 1 and (
                index < card.start or owner.tag in HEADINGS
            )
            found = is_own_line and _YEAR_HEADING.fullmatch(survey.outline.words[index])
            if found and (owner.tag in HEADINGS or not _is_in_row_of_years(index, survey)):
                starts.append(index)
                years.append(int(found[1]))
    result = []
    for stamp in stamps:
        at = bisect_right(starts, stamp.start) if stamp else 0
        if stamp and at and not stamp.match.has_year and not stamp.match.relative:
            readings = tuple(reading._replace(year=years[at - 1]) for reading in stamp.match.readings)
            stamp = stamp._replace(match=stamp.match._replace(readings=readings, has_year=True))
        result.append(stamp)
    return result


def _is_in_row_of_years(index: int, survey: Survey) -> bool:
    """Tabs or links that choose a year head nothing."""
    words = survey.outline.words
    return any(map(_YEAR_TAB.fullmatch, words[max(index - 2, 0) : index] + words[index + 1 : index + 2]))


def _is_exact(match: DateMatch) -> bool:
    return match.has_year and match.has_day and not match.weak and not match.relative and match.rest < 8

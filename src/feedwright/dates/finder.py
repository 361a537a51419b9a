"""Gather every possible date in a text, weigh each by what stands around it, and keep the best."""

from __future__ import annotations

import re
from datetime import date, datetime
from typing import cast

from feedwright.dates.ages import ages
from feedwright.dates.calendars import set_year
from feedwright.dates.clock import add_surroundings, bare_clocks, worded_days
from feedwright.dates.match import DateCandidate, DateMatch, Label, Proof
from feedwright.dates.named import named_days
from feedwright.dates.numeric import numeric_days
from feedwright.dates.shape import Shape

# Patterns read the context view.
_LABEL_BEFORE = re.compile(r"L(?:[-:.,/|( cPL]{0,8}| ?:? ?b[xcWZPhin .'-]{1,12}[-,| cP]{0,4})$")
_LABEL_AFTER = re.compile(r"[.) c]{0,4}\(?L(?! ?:| ?x)")
_NOT_A_DATE_BEFORE = re.compile(r"(?:n[.:]? ?|[$#] )$")
_SPAN_JOINT = re.compile(r"\.? ?[-u] ?")
_MONTH_SIGNS, _CLOCK_SIGNS = frozenset("MmtR"), frozenset(":.hP")
_LOOK_BACK = 22
# In letters. Beside more text than this, "today" is more likely a word of a sentence.
_LONGEST_BYLINE = 25
_LABEL_RANK = {"published": 3, None: 2, "updated": 1, "other": 0}


def best_date(shape: Shape, now: datetime, today: date) -> DateMatch | None:
    candidates = _candidates(shape, now, today)
    if not candidates:
        return None
    best = max(candidates, key=_completeness)
    if (best.start, best.end) == (0, len(shape.cells)):
        return _match(best, shape, rest=0)
    kept = _without_overlaps([candidate for candidate in candidates if _fits_its_place(candidate, shape)])
    if not kept:
        return None
    _join_spans(kept, shape)
    best = kept[0] if len(kept) == 1 else max(kept, key=lambda candidate: _merit(candidate, shape, today))
    rest = _other_letters(kept, shape)
    best.weak |= best.needs == "apart" and best.relative and rest > _LONGEST_BYLINE
    return _match(best, shape, rest)


def _candidates(shape: Shape, now: datetime, today: date) -> list[DateCandidate]:
    """Each search runs only if the text has its signs, which most texts lack."""
    days: list[DateCandidate] = []
    if not _MONTH_SIGNS.isdisjoint(shape.calendar):
        days += named_days(shape, today)
    if shape.numbers > 1:
        days += numeric_days(shape, today)
    for day in days:
        if day.has_day and (day.start or day.end < len(shape.cells)):
            add_surroundings(day, shape)
            if day.has_time or day.weekday is not None:
                day.proof += Proof.CONFIRMED
                day.weak, day.needs = False, "nothing" if day.has_time else day.needs
        if day.proof >= Proof.FULL_DATE and (day.start, day.end) == (0, len(shape.cells)):
            return [day]
    others: list[DateCandidate] = []
    if "D" in shape.context or "W" in shape.context:
        others += worded_days(shape, today)
    if "U" in shape.age or "J" in shape.age:
        others += ages(shape, now)
    if not (_CLOCK_SIGNS.isdisjoint(shape.context) or any(day.has_time for day in days)):
        others += bare_clocks(shape)
    return days + others


def _completeness(candidate: DateCandidate) -> tuple[int, int]:
    return candidate.proof, candidate.end - candidate.start


def _fits_its_place(candidate: DateCandidate, shape: Shape) -> bool:
    """Note the candidate's label, and say whether its form can be a date where it stands."""
    view, start = shape.context, candidate.start
    if not candidate.has_time and _NOT_A_DATE_BEFORE.search(view, max(0, start - 3), start):
        form = shape.calendar[start : candidate.end]
        if "M" not in form or form.lstrip("0123456789").startswith(","):  # "No. 3, March 2026"
            return False
    if "L" in view:
        candidate.label = _label(candidate, shape)
    if candidate.needs == "nothing":
        return True
    vouched_for = candidate.label in ("published", "updated") and candidate.has_day
    if vouched_for and (not candidate.weak or _is_open_after(candidate, shape)):
        candidate.weak &= "." in view[start : candidate.end]  # "Update 2.1"
        return True
    return _stands_apart(candidate, shape) or (candidate.needs == "edge" and _is_at_edge(candidate, shape))


def _is_at_edge(candidate: DateCandidate, shape: Shape) -> bool:
    before, after = shape.context[: candidate.start], shape.context[candidate.end :]
    opens = not before.strip(" (") and after[:1] in " )"
    return opens or (not after.strip(" ).") and before[-1:] in " (")


def _stands_apart(candidate: DateCandidate, shape: Shape) -> bool:
    """No word or number runs into it: each side is the end of the text, a label or a separator."""
    before = shape.context[max(0, candidate.start - _LOOK_BACK) : candidate.start]
    last = before.rstrip(" c." if "c" in before[-3:] else " ")[-1:]
    hyphenated = before[-2:-1].isalnum() and before[-1] in "-'/."
    return (last == "L" or not last.isalnum()) and not hyphenated and _is_open_after(candidate, shape)


def _is_open_after(candidate: DateCandidate, shape: Shape) -> bool:
    after = shape.context[candidate.end : candidate.end + 3]
    first = after.lstrip(". ")[:1]
    hyphenated = after[1:2].isalnum() and after[0] in "-'/"
    return (first in "Lb" or not first.isalnum()) and not hyphenated


def _label(candidate: DateCandidate, shape: Shape) -> Label | None:
    view = shape.context
    before = _LABEL_BEFORE.search(view, max(0, candidate.start - _LOOK_BACK), candidate.start)
    after = _LABEL_AFTER.match(view, candidate.end)
    # A label between two dates belongs to the second, unless the text puts its labels last.
    labels_follow = view.rstrip(" ).").endswith("L") and not view.lstrip(" (").startswith("L")
    if after and (labels_follow or not (before or any(map(str.isdigit, view[after.end() :][:_LOOK_BACK])))):
        positions = [after.end() - 1]
    elif before:
        positions = [before.start() + n for n, symbol in enumerate(before[0]) if symbol == "L"]
    else:
        return None
    # Of "Date updated", the word that says more counts.
    labels = [label for position in positions if (label := _label_at(shape, position))]
    return min(labels, key=_LABEL_RANK.__getitem__, default=None)


def _label_at(shape: Shape, position: int) -> Label | None:
    """A word like "Event" is as often a category, so it labels a date only before a colon."""
    value = shape.words[position].value("label")
    if value == "other_with_colon":
        return "other" if shape.context[position + 1 : position + 3].lstrip().startswith(":") else None
    return cast(Label, value)


def _without_overlaps(candidates: list[DateCandidate]) -> list[DateCandidate]:
    """In the text's order."""
    if len(candidates) < 2:
        return candidates
    kept, taken = [], set[int]()
    for candidate in sorted(candidates, key=_completeness, reverse=True):
        cells = range(candidate.start, candidate.end)
        if taken.isdisjoint(cells):
            kept.append(candidate)
            taken.update(cells)
    return sorted(kept, key=lambda candidate: candidate.start)


def _join_spans(candidates: list[DateCandidate], shape: Shape) -> None:
    """Join a span of days into its first: "28 Feb – 3 Mar 2026" begins in 2026."""
    for index in range(len(candidates) - 1, 0, -1):
        first, last = candidates[index - 1], candidates[index]
        if not (first.readings and last.readings and first.has_day == last.has_day) or first.relative:
            continue
        # "2.10 - 2026-03-04" is a version and a day: both ends of a span are written alike.
        signs = [set(shape.calendar[end.start : end.end]) & set("./-") for end in (first, last)]
        if _SPAN_JOINT.fullmatch(shape.calendar, first.end, last.start) and (
            signs[0] <= signs[1] or not first.weak
        ):
            year = last.readings[0].year
            if year and not first.has_year:
                set_year(first, year - (first.readings[0][1:3] > last.readings[0][1:3]))
                first.weak = last.weak
            first.end = last.end
            del candidates[index]


def _merit(candidate: DateCandidate, shape: Shape, today: date) -> tuple[int, ...]:
    first = candidate.readings[0] if candidate.readings else None
    to_come = bool(first and first.year and first[:3] > (today.year, today.month, today.day + 1))
    return (
        candidate.label != "other",
        not candidate.weak,
        not to_come,
        _LABEL_RANK[candidate.label],
        not candidate.approximate,
        _stands_apart(candidate, shape),
        candidate.start == 0 or candidate.end == len(shape.cells),
        candidate.has_year,
    )


def _other_letters(candidates: list[DateCandidate], shape: Shape) -> int:
    view, letters, position = shape.context, 0, 0
    for start, end in [*((candidate.start, candidate.end) for candidate in candidates), (len(view), 0)]:
        # Words like "on" and "at" that lead up to a date are part of it.
        stop = position + len(view[position:start].rstrip("cP.,: ")) if end else start
        cells = zip(shape.cells[position:stop], view[position:stop], strict=True)
        letters += sum(map(str.isalpha, "".join([cell for cell, symbol in cells if symbol != "L"])))
        position = end
    return letters


def _match(best: DateCandidate, shape: Shape, rest: int) -> DateMatch:
    return DateMatch(
        shape.offset(best.start),
        shape.offset(best.end),
        best.relative,
        best.has_year,
        best.has_day,
        best.has_time,
        best.weak,
        best.label,
        rest,
        best.readings,
        best.clock,
        best.zone,
        best.weekday,
        best.moment,
    )

"""Days in digits alone: "2026-03-04", "4.3.26", "R8.3.4", "03/04", and calendar leaves like "04 2026-03"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date

from feedwright.dates.calendars import calendar_of_year, converted, full_year, gregorian
from feedwright.dates.match import DateCandidate, DayReading, Proof
from feedwright.dates.shape import Shape
from feedwright.dates.vocabulary import is_unspaced

# A date is no part of a longer chain of numbers, of a price or of a reference.
_START = r"(?<![\d$#+])(?:(?<!\d[.,/:])|(?<=:\d\d[,/]))"
_THREE_FIELDS = re.compile(
    r"(?:(?P<era>E)\.? ?|(?<![\d.])(?P<first_day>\d\d?)\.? ?- ?(?=\d\d?\.\d\d?\.\d{4}))?" + _START
    + r"(?P<a>\d{1,4})(?P<mark> ?[-./] ?|\|)(?P<b>\d\d?)(?:(?P=mark)|(?P<other_mark>[-./,] ?| ))"
    r"(?P<c>\d{4}|\d\d?)(?:(?=\d\d:\d\d)|(?![\d$]|[.,/:]\d(?!\d:)|-\d+(?![\d:./]|-\d\d-)))"
    r"(?:\.? ?[yd]\.?|\.(?!\d))?"
)  # fmt: skip
_TWO_FIELDS = re.compile(
    _START + r"(?<!\d-)(?P<a>\d{4}|\d\d?)(?P<mark>[-./]| / |\. )(?P<b>\d{4}|\d\d?)"
    r"(?!\d|(?!-\d\d:\d\d)[-.,/:]\d| ?\$)(?P<dot>(?<=\.\d)\.|(?<=\.\d\d)\.|(?<=\. \d)\.|(?<=\. \d\d)\.)?"
)
_LEAF = re.compile(
    r" ?(\d{4}|\d\d?)(?:[yd] ?|([-./| ]{1,3}))(\d{4}|\d\d?)([-./|, ]{1,3})(\d{4}|\d\d?)[yd]? ?"
)
_PLACES = {"dmy": (2, 1, 0), "mdy": (2, 0, 1), "ymd": (0, 1, 2)}


def numeric_days(shape: Shape, today: date) -> Iterator[DateCandidate]:
    view = shape.calendar
    complete = False
    for found in _THREE_FIELDS.finditer(view):
        if candidate := _three_fields(shape, found, today):
            complete = True
            yield candidate
            if found.span() == (0, len(view)):
                return
    if not complete and (leaf := _LEAF.fullmatch(view)) and (candidate := _leaf(shape, leaf, today)):
        yield candidate
    for found in _TWO_FIELDS.finditer(view):
        if candidate := _two_fields(shape, found):
            yield candidate


def _three_fields(shape: Shape, found: re.Match[str], today: date) -> DateCandidate | None:
    a, b, c, mark = found["first_day"] or found["a"], found["b"], found["c"], found["mark"].strip()
    start = found.start()
    if found["era"] and len(a) < 4 and (offset := int(shape.words[start].value("era"))) > 0:
        a = str(int(a) + offset)
    full = len(a) > 2 or len(c) == 4
    if found["other_mark"] and found["other_mark"].strip() != mark and len(c) != 4:
        return None
    readings = _readings(shape, (a, b, c), mark, today)
    if not readings:
        return None
    candidate = DateCandidate(start, found.end(), readings, Proof.FULL_DATE if full else Proof.SHORT_YEAR)
    padded = len(b) == len(c) == 2 and len(a) > 1
    if len(a) == 3 and not padded and mark != "/":
        candidate.weak, candidate.needs = True, "apart"
    elif not full and mark != "/":
        candidate.weak, candidate.needs = not padded, "edge" if padded else "apart"
    return candidate


def _readings(shape: Shape, fields: tuple[str, str, str], mark: str, today: date) -> tuple[DayReading, ...]:
    year_first = len(fields[0]) > 2
    language = shape.vocabulary.language
    if len(fields[0]) == 3 and language in ("", "en") and len(fields[1] + fields[2]) == 4:
        language = "zh"  # Taiwanese sites often leave their language unsaid, or as their theme had it.
    readings = []
    for order in ("ymd",) if year_first else _orders(shape, mark):
        year, month, day = (fields[place] for place in _PLACES[order])
        if len(day) > 2 or len(month) > 2:
            continue
        if calendar := calendar_of_year(int(year), today, language):
            reading = converted(calendar, int(year), int(month), int(day), today) if order != "mdy" else None
        elif language == "fa" and len(year) == 2 and order == "ymd":
            reading = converted("persian", int(year), int(month), int(day), today)
        else:
            conventions = () if year_first else (order,)
            reading = gregorian(full_year(year, today, language), int(month), int(day), conventions)
        if reading:
            readings.append(reading)
    return tuple(readings)


def _orders(shape: Shape, mark: str) -> list[str]:
    """Likeliest first. Those who write the month first hardly ever put dots between the numbers."""
    orders = shape.vocabulary.orders
    return ["dmy", "mdy", "ymd"] if mark == "." and orders[0] == "mdy" else orders


def _leaf(shape: Shape, found: re.Match[str], today: date) -> DateCandidate | None:
    """Three numbers from separate elements. The one that stands alone is the day or the year."""
    a, first_mark, b, second_mark, c = found.groups(" ")
    if len(b) == 4:
        fields = (b, c, a) if second_mark.strip() or not first_mark.strip() else (b, a, c)
    elif len(c) == 4 and second_mark.strip(", ") and not first_mark.strip():
        fields = (c, b, a)
    elif 4 in (len(a), len(c)):
        fields = (a, b, c)
    else:
        return _short_leaf(found, today)
    readings = _readings(shape, fields, first_mark.strip(), today)
    return DateCandidate(found.start(1), found.end(5), readings, Proof.LEAF) if readings else None


def _short_leaf(found: re.Match[str], today: date) -> DateCandidate | None:
    """Three numbers of two digits, two of them joined: "04 26-03", "03-04 26"."""
    a, first_mark, b, second_mark, c = found.groups(" ")
    if len(a + b + c) < 6 or (first_mark == " ") == (second_mark == " "):
        return None
    layouts = {"ymd": (a, b, c), "dym": (b, c, a), "dmy": (c, b, a)}
    if second_mark == " ":
        layouts = {"mdy": (c, a, b), "ymd": (a, b, c), "dmy": (c, b, a)}
    readings = tuple(
        reading
        for order, (year, month, day) in layouts.items()
        if (reading := gregorian(full_year(year, today, ""), int(month), int(day), (order,)))
    )
    return (
        DateCandidate(found.start(1), found.end(5), readings, Proof.SHORT_YEAR, weak=True)
        if readings
        else None
    )


def _two_fields(shape: Shape, found: re.Match[str]) -> DateCandidate | None:
    a, mark, b = found["a"], found["mark"].strip(), found["b"]
    padded = len(a) > 1 and len(b) > 1
    if 4 in (len(a), len(b)):
        year, month = (a, b) if len(a) == 4 else (b, a)
        reading = gregorian(int(year), int(month), 1)
        if not reading:
            return None
        return DateCandidate(*found.span(), (reading,), has_day=False, weak=True, needs="apart")
    if (mark == "-" and not padded) or (found["mark"] == ". " and not found["dot"]):
        return None
    orders = _orders(shape, mark)
    if mark == "-" and not shape.vocabulary.language:
        orders = ["mdy", "dmy"]
    by_order = {
        "dmy": gregorian(None, int(b), int(a), ("dmy",)),
        "mdy": gregorian(None, int(a), int(b), ("mdy", "ymd")),
    }
    readings = tuple(filter(None, map(by_order.get, orders)))
    if not readings:
        return None
    # "6/23" before Japanese is a date, where "1/2 cup" is none.
    before_unspaced = mark == "/" and any(
        map(is_unspaced, "".join(shape.cells[found.end() : found.end() + 2]))
    )
    at_edge = padded or before_unspaced or found["dot"]
    return DateCandidate(
        *found.span(),
        readings,
        Proof.TWO_NUMBERS,
        weak=not found["dot"],
        needs="edge" if at_edge else "apart",
    )

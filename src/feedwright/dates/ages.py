"""How long ago: "3 hours ago", "vor einer Stunde", "1 day 3 hours ago", "5h", "just now"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from feedwright.dates.match import DateCandidate, Proof
from feedwright.dates.shape import Shape
from feedwright.dates.vocabulary import Sense, Word

# Patterns read the age view. Some languages put the unit first: "saa 3 zilizopita".
_TERM = re.compile(
    r"(?<![\d$#])(?<!\d[.,:/])(?P<count>\d{1,3}(?:[.,]5)?|N(?: N)?)[-+' c]{0,4}(?P<unit>U)"
    r"|(?P<leading_unit>U)(?: ?(?P<late_count>\d{1,3}(?![\d:])|N)(?! ?U))?"
)
_BARE_TERM = re.compile(r"\d\d? ?U")
_BETWEEN_TERMS = re.compile(r"[.,' c]{0,5}")
_AGO_BEFORE = re.compile(r"A[.: c]{0,6}$")
_AGO_AFTER = re.compile(r"(?:\(.\))?[.' c]{0,4}A")
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_MONTHS = {"month": 1, "year": 12}
_DAYS_IN_MONTH = 30
_LONGEST_AGE_MONTHS = 600


class _Age(NamedTuple):
    months: float = 0
    seconds: float = 0


def ages(shape: Shape, now: datetime) -> Iterator[DateCandidate]:
    view = shape.age
    for found in re.finditer("J", view) if "J" in view else ():
        age = _age_of(shape.words[found.start()].value("age"), 1)
        if candidate := _candidate(found.start(), found.end(), age, now):
            candidate.needs, candidate.weak = (
                "apart",
                age != _Age() or " " not in shape.words[found.start()].key,
            )
            yield candidate
    for terms in _runs(shape):
        if candidate := _marked(shape, terms, now) or _bare(shape, terms, now):
            yield candidate


def _runs(shape: Shape) -> Iterator[list[re.Match[str]]]:
    """Terms that add up, which they do only from the larger unit to the smaller."""
    run: list[re.Match[str]] = []
    for term in _TERM.finditer(shape.age):
        if run and not (
            _BETWEEN_TERMS.fullmatch(shape.age, run[-1].end(), term.start())
            and _size(shape, term) < _size(shape, run[-1])
        ):
            yield run
            run = []
        run.append(term)
    if run:
        yield run


def _unit_word(shape: Shape, term: re.Match[str]) -> Word:
    return shape.words[term.start("unit" if term["unit"] else "leading_unit")]


def _unit_senses(word: Word) -> list[Sense]:
    return word.senses.get("unit", []) + word.senses.get("past_unit", [])


def _size(shape: Shape, term: re.Match[str]) -> _Age:
    return _age_of(_unit_senses(_unit_word(shape, term))[0].value, 1)


def _marked(shape: Shape, terms: list[re.Match[str]], now: datetime) -> DateCandidate | None:
    """An age with a word for "ago", which must be of the same language as its units."""
    start, end = terms[0].start(), terms[-1].end()
    markers = [(start, end, _unit_word(shape, terms[-1]).senses.get("past_unit"))]
    if before := _AGO_BEFORE.search(shape.age, max(0, start - 7), start):
        markers.append((before.start(), end, shape.words[before.start()].senses.get("ago_before")))
    if after := _AGO_AFTER.match(shape.age, end):
        markers.append((start, after.end(), shape.words[after.end() - 1].senses.get("ago_after")))
    for first, last, senses in reversed(markers):
        if (
            senses
            and (age := _total(shape, terms, senses[0]))
            and (candidate := _candidate(first, last, age, now))
        ):
            while shape.age[max(0, candidate.start - 2) : candidate.start] == "c ":
                candidate.start -= 2
            counted = any(term["count"] or term["late_count"] for term in terms)
            candidate.proof = Proof.AGE
            candidate.needs = "nothing" if counted else "apart"
            return candidate
    return None


def _bare(shape: Shape, terms: list[re.Match[str]], now: datetime) -> DateCandidate | None:
    """A mere "5h" is an age only in the page's language and on its own: not "in 5h" or "5 min read"."""
    start, end = terms[0].start(), terms[-1].end()
    if not all(_BARE_TERM.fullmatch(term[0]) for term in terms) or "m" in shape.calendar[start:end]:
        return None
    if shape.calendar[end - 1] in "yd" and not shape.cells[end - 1].isascii():
        return None  # "4日" is a day of the month.
    age = _total(shape, terms, Sense("", (), True))
    candidate = _candidate(start, end, age, now) if age else None
    if (
        not candidate
        or shape.context[:start].rstrip().endswith("c")
        or shape.context[end : end + 1].isdigit()
    ):
        return None
    glued = len(terms[-1][0]) == len(terms[-1]["count"]) + 1 and shape.cells[end - 1].islower()
    candidate.weak = True
    candidate.needs = "edge" if glued and end == len(shape.age) else "apart"
    return candidate


def _total(shape: Shape, terms: list[re.Match[str]], marker: Sense) -> _Age | None:
    months = seconds = 0.0
    for term in terms:
        unit = _agreeing_unit(_unit_word(shape, term), marker)
        if unit is None:
            return None
        age = _age_of(unit.value, _count(shape, term))
        months, seconds = months + age.months, seconds + age.seconds
    return _Age(months, seconds)


def _agreeing_unit(word: Word, marker: Sense) -> Sense | None:
    senses = _unit_senses(word)
    for sense in senses:
        if not set(marker.languages).isdisjoint(sense.languages):
            return sense
    # Half-translated sites write "3 dagen ago".
    half_translated = "en" in marker.languages and len(word.key) > 2
    return senses[0] if half_translated or (marker.native and senses[0].native) else None


def _count(shape: Shape, term: re.Match[str]) -> float | None:
    group = "count" if term["count"] else "late_count"
    if not term[group]:
        return None
    if term[group][0] != "N":
        return float(term[group].replace(",", "."))
    # "half an hour", "a few minutes"
    first, last = shape.words[term.start(group)], shape.words[term.end(group) - 1]
    return float(first.value("number")) * (1 if first is last else float(last.value("number")))


def _age_of(unit: str, count: float | None) -> _Age:
    """`unit` is "hour", or "2 hour" for a word that holds its own number, like the Arabic dual."""
    own_count, _, name = unit.rpartition(" ")
    amount = float(own_count) if own_count else 1 if count is None else count
    return _Age(amount * _MONTHS.get(name, 0), amount * _SECONDS.get(name, 0))


def _candidate(start: int, end: int, age: _Age, now: datetime) -> DateCandidate | None:
    if age.months > _LONGEST_AGE_MONTHS:
        return None
    whole_months, part_month = divmod(age.months, 1)
    year, month = divmod(now.year * 12 + now.month - 1 - int(whole_months), 12)
    first = now.replace(year=year, month=month + 1, day=1)
    last_day = ((first + timedelta(days=31)).replace(day=1) - timedelta(days=1)).day
    moment = first.replace(day=min(now.day, last_day)) - timedelta(part_month * _DAYS_IN_MONTH, age.seconds)
    exact = not age.months and (age.seconds % _SECONDS["day"] > 0 or not age.seconds)
    return DateCandidate(start, end, relative=True, has_time=exact, moment=moment)

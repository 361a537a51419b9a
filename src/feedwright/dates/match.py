"""What a text says about a date, before its column settles what it leaves open."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, time, tzinfo
from typing import Literal, NamedTuple

Label = Literal["published", "updated", "other"]
Order = Literal["dmy", "mdy", "ymd"]


class DayReading(NamedTuple):
    """One Gregorian day that a text can mean."""

    year: int | None
    month: int
    day: int
    #: The field orders or the languages in which it means this; empty where there is no choice.
    conventions: tuple[str, ...] = ()


class DateMatch(NamedTuple):
    """A date found in a text. `DateReader.settle` turns it into a moment."""

    #: The span in the text, with weekday, time and zone.
    start: int
    end: int
    #: Counted from now: "5h", "yesterday", a bare clock time.
    relative: bool = False
    has_year: bool = False
    has_day: bool = True
    has_time: bool = False
    #: Could well be something else: "09:15", "5h", "03/04", "March 2026".
    weak: bool = False
    label: Label | None = None
    #: Letters of the text that belong to no date and no label.
    rest: int = 0
    #: Likeliest first. Empty for a bare clock time, and where `moment` says it all.
    readings: tuple[DayReading, ...] = ()
    clock: time | None = None
    zone: tzinfo | None = None
    #: Monday is 0.
    weekday: int | None = None
    moment: datetime | None = None


class Proof:
    """How much a form proves by itself. Of two candidates that overlap, the higher stays."""

    FRAGMENT = 1  # "5h", "2026-03", "yesterday"
    TWO_NUMBERS = 2  # "03/04", "09:15"
    WORDED = 3  # "March 2026", "9 am"
    DAY = 4  # "4 March"
    AGE = 5  # "3 hours ago"
    SHORT_YEAR = 6  # "4 Mar 26", "4.3.26"
    LEAF = 7  # "04 2026-03"
    FULL_DATE = 8
    #: Added for a time or a weekday beside the day.
    CONFIRMED = 2


@dataclass(slots=True)
class DateCandidate:
    """A possible date while a text is being read. Its span counts cells of the text's `Shape`."""

    start: int
    end: int
    readings: tuple[DayReading, ...] = ()
    proof: int = Proof.FRAGMENT
    relative: bool = False
    has_day: bool = True
    has_time: bool = False
    weak: bool = False
    #: Converted from a calendar whose months begin by observation, so perhaps a day off.
    approximate: bool = False
    #: Where the form must stand to count: "3/4" is a date when set apart, but not in a sentence.
    needs: Literal["nothing", "edge", "apart"] = "nothing"
    label: Label | None = None
    clock: time | None = None
    zone: tzinfo | None = None
    weekday: int | None = None
    moment: datetime | None = None

    @property
    def has_year(self) -> bool:
        return bool(self.readings) and not self.relative and self.readings[0].year is not None

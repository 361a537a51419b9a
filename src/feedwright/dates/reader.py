"""The way in: one reader for the dates of one page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo

from feedwright.dates.column import Column
from feedwright.dates.finder import best_date
from feedwright.dates.machine import day_in_url, timestamp
from feedwright.dates.match import DateMatch, Order
from feedwright.dates.shape import Shape
from feedwright.dates.vocabulary import cues, is_unspaced, vocabulary_for

_has_digit = re.compile(r"\d").search
# Dates stand in short texts, or at the start of long ones.
_LONGEST_TEXT = 1000
_LONGEST_WITHOUT_DIGITS = 80
_LONGEST_UNSPACED_WITHOUT_DIGITS = 24


class DateReader:
    """Reads dates as of `now`. `zone` is for those that name none, and `language` is only a hint."""

    def __init__(self, *, now: datetime, zone: tzinfo = UTC, language: str | None = None) -> None:
        self._now = now.astimezone(UTC) if now.tzinfo else now.replace(tzinfo=UTC)
        self._today = self._now.astimezone(zone).date()
        self._vocabulary = vocabulary_for(language)
        self._cues = cues()
        self._column = Column(self._now, zone, self._vocabulary.hours_ahead)
        self._found: dict[str, DateMatch | None] = {}

    def find(self, text: str) -> DateMatch | None:
        """The likeliest publication date in a short text."""
        if not _has_digit(text) and not self._could_be_in_words(text):
            return None
        if text not in self._found:
            shape = Shape(text[:_LONGEST_TEXT], self._vocabulary)
            self._found[text] = best_date(shape, self._now, self._today)
        return self._found[text]

    def _could_be_in_words(self, text: str) -> bool:
        if len(text) > _LONGEST_WITHOUT_DIGITS or not (text := text.strip(" \n\t.,:;|·•-–—()[]")):
            return False
        if text[-1] in self._cues and is_unspaced(text[-1]):
            return len(text) <= _LONGEST_UNSPACED_WITHOUT_DIGITS
        return not self._cues.isdisjoint(text.lower().split())

    def machine(self, value: str | float) -> DateMatch | None:
        """The date in an attribute, a JSON value or a feed's field."""
        if not isinstance(value, str):
            return timestamp(f"{value:.0f}") if 0 < value < 1e19 else None
        return timestamp(value.strip()) or self.find(value)

    def from_url(self, url: str) -> DateMatch | None:
        """The day, or failing that the month, that an address names."""
        return day_in_url(url, self._today, self._vocabulary)

    def settle(
        self, column: Sequence[DateMatch | None], *, order: Order | None = None
    ) -> list[datetime | None]:
        """One listing's dates, given in page order, in UTC. Implausible ones become None."""
        return self._column.settle(column, order)

    def read(self, text: str) -> datetime | None:
        """The moment that one text or machine value names."""
        return self.settle([self.machine(text)])[0]

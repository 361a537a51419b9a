"""The dates that a page shows, with their places. Only the stretches that are asked about are read."""

from __future__ import annotations

import re
from typing import NamedTuple

from feedwright.dates import DateMatch, DateReader
from feedwright.extraction.listing.tree import HEADINGS, Node, Tree, text_weight

# In a text longer than this, only a dateline at the start or a date at the end counts.
_LONGEST_LINE = 110
_PROSE_EDGE = 48
# Most long texts with a digit are headlines. Reading one costs ten times as much as this look at it.
_LONGEST_SHORT_TEXT = 36
_FULL_DATE = r"(?:19|20|25|14)\d\d|\d[./-]\d\d?[./-]\d|\d\s?[月월]"
_IN_BYLINE = re.compile(
    rf"{_FULL_DATE}|\d[./:]\d\d|^\W*\d|^\w+\.? \d|\d\W*(?:\w+ ?){{0,2}}$|\d(?:\w* ){{0,3}}[|·•]"
)
_IN_HEADLINE = re.compile(
    rf"^.{{0,28}}?(?:{_FULL_DATE})|^\W?\d\d?[./-]\d|(?:\d\d\d\d|\d[./:月-]\d\d?)\W{{0,2}}\w{{0,4}}\W{{0,2}}$"
)
_IN_DATELINE = re.compile(rf"{_FULL_DATE}|^\W?\d\d?[ ./-]|\d ?[(–—]")
# A date split over elements ("4" / "Mar" / "2026") is at most this long when joined.
_LONGEST_BADGE = 44
_LONGEST_AFFIX = 6
_FRAGMENT = re.compile(
    r"\W*(?:\d{1,4}\W{1,3}\d{1,4}|\d\d?|(?:19|20|25)\d\d)(?:[^\W\d]{1,2})?\W*|\w{2,10}\.? \d\d?,?|\d\d? \w{2,10}"
)
_is_figure = re.compile(r"[(+#$€£-]?(?:\d{1,5}|\d{1,3},\d+)[)%k]?").fullmatch
_has_digit = re.compile(r"\d").search
# Beside a date that stands by itself there is at most a name or a place.
_MOST_LETTERS_BESIDE = 30


class DateSpan(NamedTuple):
    start: int
    end: int
    """The range of the tree's texts that spell it."""
    node: Node
    match: DateMatch
    attribute: str | None = None
    """The attribute that it was read from, if not from the text."""

    @property
    def declared(self) -> bool:
        return self.attribute is not None

    @property
    def stands_alone(self) -> bool:
        return self.match.rest <= _MOST_LETTERS_BESIDE and not self.match.weak


class DateSpans:
    def __init__(self, tree: Tree, reader: DateReader) -> None:
        self._tree = tree
        self._reader = reader
        self._unread = bytearray(b"\1" * len(tree.words))
        self._found: list[DateSpan | None] = [None] * len(tree.words)
        self._time_nodes = {_text_place(node): node for node in tree.times} if tree.words else {}

    def between(self, start: int, end: int) -> list[DateSpan]:
        if start < 0:
            start = 0
        unread = self._unread
        index = unread.find(1, start, end)
        while index >= 0:
            unread[index] = 0
            self._read(index)
            index = unread.find(1, index + 1, end)
        return list(filter(None, self._found[start:end])) if end > start else []

    def _read(self, index: int) -> None:
        if index in self._time_nodes and (date_span := self._declared(index)):
            self._keep(date_span)
            return
        text = self._tree.words[index]
        if not _has_digit(text):
            match = self._reader.find(text) if len(text) <= _LONGEST_SHORT_TEXT else None
        elif len(text) > _LONGEST_SHORT_TEXT:
            match = self._in_long_text(text, self._tree.owners[index])
        else:
            match = None if _is_figure(text) else self._reader.find(text)
            is_partial = match is None or match.weak or not match.has_year
            if (
                is_partial
                and len(text) < 16
                and _FRAGMENT.fullmatch(text)
                and (date_span := self._badge(index, match))
            ):
                self._keep(date_span)
                return
        if match:
            self._found[index] = DateSpan(index, index + 1, self._tree.owners[index], match)

    def _keep(self, date_span: DateSpan) -> None:
        for index in range(date_span.start, date_span.end):
            self._unread[index], self._found[index] = 0, None
        self._found[date_span.start] = date_span

    def _declared(self, index: int) -> DateSpan | None:
        node = self._time_nodes.get(index)
        match = node and self._reader.machine(node.element.attr("datetime") or "")
        if not node or not match or not match.has_year or match.weak:
            return None
        if node.text_start == node.text_end:
            return DateSpan(index, index, node, match, "datetime")
        # Themes ship with a fixed date in the attribute, or with its fields in the wrong order.
        text = self._tree.text_of(node)
        year = str(match.moment.year if match.moment else match.readings[0].year)
        if year not in text and (shown := self._reader.find(text)) and shown.has_year and not shown.relative:
            moments = self._reader.settle([shown]) + self._reader.settle([match])
            if moments[0] and (not moments[1] or abs(moments[0] - moments[1]).days > 300):
                return None
        return DateSpan(index, node.text_end, node, match, "datetime")

    def _in_long_text(self, text: str, owner: Node) -> DateMatch | None:
        find = self._reader.find
        if len(text) <= _LONGEST_LINE:
            sign = _IN_HEADLINE if owner.tag == "a" or owner.tag in HEADINGS else _IN_BYLINE
            return find(text) if sign.search(text) else None
        if _IN_DATELINE.search(text, 0, _PROSE_EDGE) and (match := find(text[:_LONGEST_LINE])):
            return match
        offset = len(text) - _LONGEST_LINE
        if _IN_HEADLINE.search(text[-16:]) and (match := find(text[offset:])):
            return match._replace(start=match.start + offset, end=match.end + offset)
        return None

    def _badge(self, index: int, alone: DateMatch | None) -> DateSpan | None:
        """The date that the fragment at `index` spells together with its neighbours."""
        tree = self._tree
        node: Node | None = tree.owners[index]
        best, best_date_span = _completeness(alone), None
        tried = 1
        if node and node.tag == "a" and node.text_end - node.text_start == 1:
            return None  # a page number, or a count of comments
        while node is not None:
            start, end = node.text_start, node.text_end
            whole = tree.weight(node) <= _LONGEST_BADGE
            if not whole:
                start, end = self._short_neighbours(index, node)
            if tried < end - start <= 7:
                tried = end - start
                match = self._reader.find(" ".join(tree.words[start:end]))
                date_span = match and _completeness(match) > best and self._trimmed(start, end, node, match)
                if date_span and date_span.start <= index < date_span.end:
                    best, best_date_span = _completeness(match), date_span
            node = node.parent if whole else None
        return best_date_span

    def _short_neighbours(self, index: int, node: Node) -> tuple[int, int]:
        words, owners = self._tree.words, self._tree.owners

        def fits(at: int) -> bool:
            return len(words[at]) <= 12 and node in (owners[at], owners[at].parent)

        start, end = index, index + 1
        while start > max(node.text_start, index - 2) and fits(start - 1):
            start -= 1
        while end < min(node.text_end, index + 4) and fits(end):
            end += 1
        return start, end

    def _trimmed(self, start: int, end: int, node: Node, match: DateMatch) -> DateSpan | None:
        """The span over those of the joined texts that the match touches."""
        used: list[int] = []
        offset = skipped = last_end = 0
        for index in range(start, end):
            length = len(self._tree.words[index])
            if offset < match.end and offset + length > match.start:
                skipped = skipped if used else offset
                used.append(index)
                last_end = offset + length
            offset += length + 1
        if len(used) < 2 or not self._belong_together(used, match):
            return None
        if self._is_headline(used[0], match.start - skipped) or self._is_headline(
            used[-1], last_end - match.end
        ):
            return None
        return DateSpan(
            used[0], used[-1] + 1, node, match._replace(start=match.start - skipped, end=match.end - skipped)
        )

    def _is_headline(self, index: int, left_over: int) -> bool:
        """The year that opens "2024 in review" is no part of the day that stands before it."""
        owner = self._tree.owners[index]
        tags = {owner.tag, (owner.parent or owner).tag}
        text = self._tree.words[index]
        is_wordy = left_over * text_weight(text) / len(text) > _LONGEST_AFFIX
        return is_wordy and ("a" in tags or not tags.isdisjoint(HEADINGS))

    def _belong_together(self, indexes: list[int], match: DateMatch) -> bool:
        words, owners = self._tree.words, self._tree.owners
        # Numbers in links of their own are a pager or a calendar.
        if len({owners[index] for index in indexes if owners[index].tag == "a"}) > 1:
            return False
        cells = {owners[index].element.closest("td") for index in indexes}
        # The figure beside "10-07" in a table is a count, not a year.
        if len(cells) > 1 and not any(words[index][:1].isalpha() for index in indexes):
            return False
        if any(map(self._declared, indexes)):
            return False
        # Beside "Mar 7", a bare "20" is more often a count of comments than a year.
        last = words[indexes[-1]]
        return not (
            match.has_year
            and len(indexes) == 2
            and len(last) <= 2
            and self._reader.find(words[indexes[0]])
            and not words[indexes[0]][:4].isdigit()
        )


def _text_place(node: Node) -> int:
    """An empty element at a card's end would otherwise count towards the next card."""
    around = node
    while around.text_start == around.text_end and around.parent:
        around = around.parent
    return min(node.text_start, around.text_end - 1)


def _completeness(match: DateMatch | None) -> int:
    if match is None:
        return 0
    return 1 + 4 * (not match.weak) + 2 * match.has_day + 2 * match.has_year

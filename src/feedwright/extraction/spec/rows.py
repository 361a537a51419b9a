"""The items of one list in the markup, read with nothing but the spec's selectors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice, takewhile
from typing import NamedTuple

from feedwright.dates import DateMatch, DateReader, Order
from feedwright.extraction.listing.details import shortened
from feedwright.extraction.listing.phrases import BYLINE_LABEL
from feedwright.extraction.listing.tree import INLINE
from feedwright.extraction.spec.model import FIELD_NAMES, Field
from feedwright.extraction.spec.selectors import Run, in_page_order, root_of, select_elements, select_in_runs
from feedwright.model.feed import Draft
from feedwright.model.links import join_link
from feedwright.model.options import ReadOptions
from feedwright.page import Element, Node, Page, Text
from feedwright.page.images import image_address
from feedwright.page.language import page_language
from feedwright.query.filters import compile_regex

_NOT_INLINE = f"rt, rp, :not({', '.join(sorted(INLINE))})"
_SILENT = frozenset({"script", "style", "svg", "select", "textarea", "iframe", "object", "math", "rt", "rp"})
_EMPHASIS = frozenset({"i", "em", "b", "strong", "sup", "sub", "mark", "code", "abbr", "q", "u"})
_TEXT_SOURCES = ("auto", "content", "own", "text", "tail")
_SEPARATORS = " ,;|/·•-–—:#[]【】"
_MOST_NAMES = 10
_MOST_TEXTS = 60

Found = Element | str


class ShownDate(NamedTuple):
    match: DateMatch
    spelling: str


def find_field(runs: list[Run], field: Field, root: Element) -> list[list[Found]]:
    """For each item, what the field's selector matches."""
    if field.place == "inside":
        return select_in_runs(runs, field.selector)
    marks = set(select_elements(root, field.selector))
    nearest: dict[Element, list[Found]] = {}
    latest: list[Found] = []
    ordered = in_page_order([*marks, *(run[0] for run in runs)])
    for element in ordered if field.place == "above" else reversed(ordered):
        nearest[element] = latest
        if element in marks:
            latest = [element]
    # An item that holds a match has its own, as the first story of a day often does.
    own = find_field(runs, Field(field.selector), root) if not field.selector.startswith(("/", "(")) else None
    return [(own and own[at]) or nearest[run[0]] for at, run in enumerate(runs)]


class FieldReader:
    """Each method is named after the field that it reads from the matches of that field's selector."""

    def __init__(self, page: Page, dates: DateReader) -> None:
        self._page = page
        self._dates = dates

    def title(self, matches: list[Found], field: Field) -> str:
        return _first_text(matches, field).strip(" |·•\u200b\ufeff")

    def description(self, matches: list[Found], field: Field) -> str | None:
        text = _first_text(matches, field)
        return (shortened(text.lstrip(_SEPARATORS[:10])) if field.source == "auto" else text) or None

    def link(self, matches: list[Found], field: Field) -> str | None:
        for found in matches:
            href = _address(found, field, _href)
            if href and href != "#" and (link := join_link(self._page.base_url, href)):
                return link
        return None

    def image(self, matches: list[Found], field: Field) -> str | None:
        for found in matches:
            if (address := _address(found, field, self._picture)) and (link := self._page.resolve(address)):
                return link
        return None

    def author(self, matches: list[Found], field: Field) -> str | None:
        names = [BYLINE_LABEL.sub("", _text(found, field) + " ") for found in matches[:_MOST_NAMES]]
        return ", ".join(_distinct(names)) or None

    def categories(self, matches: list[Found], field: Field) -> list[str]:
        return _distinct([_text(found, field) for found in matches[:_MOST_NAMES]])

    def date(self, matches: list[Found], field: Field) -> ShownDate | None:
        if field.source != "auto":
            return self._date_in(_first_text(matches, field), is_whole=field.source not in _TEXT_SOURCES)
        vague = None
        for found in matches:
            if shown := self._date_of(found, field):
                if not shown.match.weak:
                    return shown
                vague = vague or shown
        return vague

    def _date_of(self, found: Found, field: Field) -> ShownDate | None:
        if isinstance(found, Element):
            declared = None if field.regex else found.attr("datetime") or found.attr("content")
            if declared and (shown := self._date_in(declared, is_whole=True)) and shown.match.has_year:
                return shown
            # The day and the month of a badge are elements with no space between them.
            found = " ".join(islice(found.stripped_strings, _MOST_TEXTS))
        return self._date_in(_text(found, field), is_whole=False)

    def _date_in(self, text: str, *, is_whole: bool) -> ShownDate | None:
        match = self._dates.machine(text) if text else None
        if match is None:
            return None
        return ShownDate(match, "" if match.relative else text if is_whole else text[match.start : match.end])

    def _picture(self, element: Element) -> str:
        inner = element.select_one("img")
        return image_address(element, self._page) or (inner and image_address(inner, self._page)) or ""


def refined(text: str, field: Field) -> str:
    """What the field's regex keeps of `text`, put in its template. Empty where the regex finds nothing."""
    if field.regex and text:
        match = compile_regex(field.regex).search(text.encode(errors="replace"))
        kept = match and (match.group(1) if match.groups() else match.group(0))
        text = (kept or b"").decode(errors="replace").strip()
    return field.template.replace("{}", text) if field.template and text else text


def readable_text(element: Element) -> str:
    """As a browser shows it: blocks and line breaks part words, and scripts say nothing."""
    if element.select_one(_NOT_INLINE) is None:
        return element.text
    pieces = []
    pending: list[Node | str] = list(reversed(element.children))
    while pending:
        node = pending.pop()
        if isinstance(node, str | Text):
            pieces.append(node if isinstance(node, str) else node.data)
        elif isinstance(node, Element) and node.tag not in _SILENT:
            gap = "" if node.tag in INLINE else " "
            pending += [gap, *reversed(node.children), gap]
    return "".join(pieces)


def _text(found: Found, field: Field) -> str:
    text = " ".join((found if isinstance(found, str) else _source_text(found, field.source)).split())
    return refined(text, field) if field.regex or field.template else text


def _first_text(matches: list[Found], field: Field) -> str:
    for found in matches:
        if text := _text(found, field):
            return text
    return ""


def _address(found: Found, field: Field, automatic: Callable[[Element], str]) -> str:
    if not isinstance(found, str):
        found = automatic(found) if field.source == "auto" else _source_text(found, field.source)
    return refined(found.strip(), field)


def _source_text(element: Element, source: str) -> str:
    if source in ("auto", "content"):
        return element.attr("alt") or "" if element.tag == "img" else readable_text(element)
    if source == "own":
        return "".join(map(_own_text, element.children))
    if source in ("text", "tail"):
        nodes = element.children if source == "text" else element.next_siblings
        before_tag = takewhile(lambda node: not isinstance(node, Element), nodes)
        return "".join(node.data for node in before_tag if isinstance(node, Text))
    return element.attr(source.removeprefix("attr:")) or ""


def _own_text(node: Node) -> str:
    if isinstance(node, Element):
        return node.text if node.tag in _EMPHASIS and not node.attr("class") else " "
    return node.data if isinstance(node, Text) else ""


def _href(element: Element) -> str:
    anchor = element.closest("a[href]") or element.select_one("a[href]")
    return (anchor and anchor.attr("href")) or ""


def _distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (name.strip(_SEPARATORS) for name in names))))


class OrderedDates(DateReader):
    """Reads 03/04 in the order that a spec names, if it names one."""

    def __init__(self, options: ReadOptions, language: str | None, order: Order | None) -> None:
        super().__init__(now=options.now, zone=options.zone, language=language)
        self._order = order

    def settle(
        self, column: Sequence[DateMatch | None], *, order: Order | None = None
    ) -> list[datetime | None]:
        return super().settle(column, order=order or self._order)


class PageContext:
    """The little of a `PageIndex` that can be had without a walk through the page."""

    def __init__(self, page: Page, options: ReadOptions, order: Order | None = None) -> None:
        self.page = page
        self.options = options
        self.root = root_of(page)
        self.language = options.language or page_language(page, options.header_language)
        self.dates = OrderedDates(options, self.language, order)


@dataclass(slots=True)
class Row:
    draft: Draft
    element: Element
    shown_date: DateMatch | None = None


def rows_of(runs: list[Run]) -> list[Row]:
    return [
        Row(Draft(title="", link=None, raw_html="".join([element.html for element in run])), run[0])
        for run in runs
    ]


def read_fields(rows: list[Row], runs: list[Run], fields: dict[str, Field], context: PageContext) -> None:
    """Sets the named fields of each row from its run."""
    reader = FieldReader(context.page, context.dates)
    for name, field in fields.items():
        if name not in FIELD_NAMES:
            continue
        read = getattr(reader, name)
        values = [read(matches, field) for matches in find_field(runs, field, context.root)]
        if name == "date":
            days = context.dates.settle([shown and shown.match for shown in values])
            for row, shown, day in zip(rows, values, days, strict=True):
                row.shown_date = shown.match if shown else None
                row.draft.pubdate, row.draft.date_text = day, shown.spelling if day else ""
        else:
            for row, value in zip(rows, values, strict=True):
                setattr(row.draft, name, value)


def has_fields(draft: Draft, names: list[str]) -> bool:
    """Besides a title, which every item needs."""
    return bool(draft.title) and all(getattr(draft, "pubdate" if name == "date" else name) for name in names)


def link_fits(link: str | None, pattern: str | None) -> bool:
    return not pattern or bool(link and compile_regex(pattern).search(link.encode(errors="replace")))


def with_link(fields: dict[str, Field]) -> dict[str, Field]:
    """Where no link is named, it is the one in or around the title."""
    return (
        fields
        if "link" in fields or "title" not in fields
        else fields | {"link": Field(fields["title"].selector)}
    )

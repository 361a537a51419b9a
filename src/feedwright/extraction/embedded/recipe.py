"""Where a list sits in JSON, and reading it from there. A path is keys joined by dots; `*` is every member."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple, TypeGuard
from urllib.parse import quote

from feedwright.dates import DateReader
from feedwright.extraction.embedded.javascript import read_json
from feedwright.model.feed import Draft
from feedwright.model.links import resolve_link
from feedwright.page.markup import html_to_text

EVERY = "*"
Path = tuple[str, ...]

_STEP = re.compile(r"(?:^|\.)((?:[^.\\]|\\.)*)", re.DOTALL)
_MOST_VALUES = 20
_JSON_OPENINGS = ('{"', '[{"')

_LONGEST_SOURCE = 3000
_LONGEST_TEASER = 600
_LONGEST_ADDRESS = 2000
_LONGEST_DATE = 80
_SURROGATE = re.compile("[\ud800-\udfff]")
# A title is plain text more often than not, and "Vec<T>" must survive.
_MARKUP = re.compile(r"</\w+>|<(?:br|p|img)\b")

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_NO_ZONE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::[\d.]+)?")
_ISO_DAY = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_DATE_PARTS: dict[str, Callable[[re.Match[str]], str]] = {
    "$year": lambda day: day[1],
    "$month": lambda day: day[2],
    "$short_month": lambda day: day[2].lstrip("0"),
    "$day": lambda day: day[3],
}

Strategy = Literal["json-ld", "microdata", "microformats", "embedded-json", "json"]


def format_path(path: Path) -> str:
    return ".".join(re.sub(r"([.\\])", r"\\\1", step) for step in path)


@lru_cache(maxsize=1024)
def parse_path(text: str) -> Path:
    return tuple(re.sub(r"\\(.)", r"\1", step) for step in _STEP.findall(text)) if text else ()


def opened(value: Any) -> Any:
    """States often hold a response as a string of JSON, and the path of a list leads into it."""
    if type(value) is str and value.startswith(_JSON_OPENINGS):
        return read_json(value)
    return value


def records_at(roots: list[Any], path: Path) -> list[Any]:
    values = roots
    for step in path:
        # States share their parts, and following each reference anew could take exponential time.
        parents = map(opened, {id(value): value for value in values}.values())
        values = [child for parent in parents for child in _children(parent, step)]
    return values


def values_at(record: Any, path: Path) -> list[Any]:
    """The first few values of a field that may have several, such as `authors.*.name`."""
    values = [record]
    for step in path:
        values = list(islice((child for parent in values for child in _children(parent, step)), _MOST_VALUES))
    return values


def value_at(record: Any, path: Path) -> Any:
    if EVERY in path:
        return next(iter(values_at(record, path)), None)
    for step in path:
        record = record.get(step) if type(record) is dict else _child(record, step)
    return record


def _children(parent: Any, step: str) -> Iterable[Any]:
    if step == EVERY:
        return parent.values() if isinstance(parent, dict) else parent if isinstance(parent, list) else ()
    child = _child(parent, step)
    return () if child is None else (child,)


def _child(parent: Any, step: str) -> Any:
    if isinstance(parent, list):
        is_index = step.isdecimal() and len(step) < 8 and int(step) < len(parent)
        return parent[int(step)] if is_index else None
    return parent.get(step) if isinstance(parent, dict) else None


def text_of(value: Any) -> str:
    if not isinstance(value, str):
        return ""
    text = _SURROGATE.sub("", value[:_LONGEST_SOURCE])
    return html_to_text(text if _MARKUP.search(text) else text.replace("<", "&lt;"))


def teaser_of(value: Any) -> str | None:
    text = text_of(value)
    if len(text) > _LONGEST_TEASER:
        text = (text[:_LONGEST_TEASER].rpartition(" ")[0] or text[:_LONGEST_TEASER]) + "…"
    return text or None


def names_of(values: Sequence[Any]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(text_of, values))))


def is_address_part(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and len(value) < _LONGEST_ADDRESS and bool(value.strip())


def set_dates(drafts: Sequence[Draft], values: Sequence[Any], dates: DateReader) -> None:
    """Date each draft by its value. The values are read as one column, which settles day and month order."""
    texts = [_date_text(value) for value in values]
    column = [dates.machine(text) if text else None for text in texts]
    for draft, text, match, moment in zip(drafts, texts, column, dates.settle(column), strict=True):
        if match and moment:
            draft.pubdate, draft.date_text = moment, "" if match.relative else text


def _date_text(value: Any) -> str:
    if isinstance(value, str):
        return _SURROGATE.sub("", value[:_LONGEST_DATE]).strip()
    return str(int(value)) if isinstance(value, int | float) and 0 < value < 1e14 else ""


@dataclass(frozen=True, slots=True, kw_only=True)
class JsonRecipe:
    """All that it takes to read a list again. `paths` has the syntax of a path."""

    source: str
    """The name of a page's state, as `states` lists them. Empty for a JSON response."""
    items: tuple[str, ...]
    """The paths of the records. Their lists are joined in this order."""
    fields: Mapping[str, str]
    """Paths within a record for title, and any of link, date, description, image, author and categories."""
    link_template: str | None = None
    """An address with `{path}` for a record's value and `{$year}`, `{$month}`, `{$short_month}` (no
    leading zero) or `{$day}` for a part of its date."""


class DataRow(NamedTuple):
    record: Any
    link: str | None


def apply_recipe(
    recipe: JsonRecipe, roots: list[Any], base_url: str, dates: DateReader, limit: int | None = None
) -> list[Draft]:
    fields = {role: parse_path(path) for role, path in recipe.fields.items()}
    has_links = bool(recipe.link_template or "link" in fields)
    rows: dict[object, DataRow] = {}
    for path in recipe.items:
        for record in records_at(roots, parse_path(path)):
            if len(rows) == limit:
                break
            title = _field(record, fields, "title")
            if not isinstance(title, str):
                continue
            link = _link(record, fields, recipe.link_template, base_url)
            if link or not has_links:
                rows.setdefault(link or (title, id(record)), DataRow(record, link))
    drafts = read_rows(list(rows.values()), fields, base_url, dates)
    return [draft for draft in drafts if draft.title]


def read_rows(
    rows: list[DataRow], fields: Mapping[str, Path], base_url: str, dates: DateReader
) -> list[Draft]:
    drafts = [
        Draft(
            title=text_of(_field(record, fields, "title")),
            link=link,
            description=teaser_of(_field(record, fields, "description")),
            image=_address(_field(record, fields, "image"), base_url),
            author=", ".join(_names(record, fields, "author")) or None,
            categories=_names(record, fields, "categories"),
        )
        for record, link in rows
    ]
    if "date" in fields:
        is_utc = "".join(fields["date"]).lower().endswith(("gmt", "utc"))
        values = [value_at(record, fields["date"]) for record, _ in rows]
        set_dates(drafts, [_with_utc(value) for value in values] if is_utc else values, dates)
    return drafts


def placeholder_value(record: Any, name: str, date: Any) -> str | None:
    if name.startswith("$"):
        day = _ISO_DAY.match(date) if isinstance(date, str) else None
        return _DATE_PARTS[name](day) if day and name in _DATE_PARTS else None
    value = value_at(record, parse_path(name))
    if not (is_address_part(value) or (type(value) is int and abs(value) < 10**20)):
        return None
    return quote(str(value).strip("/"), safe="/%", errors="replace") or None


def fill_template(template: str, record: Any, date: Any) -> str | None:
    parts = _PLACEHOLDER.split(template)
    parts[1::2] = values = [placeholder_value(record, name, date) or "" for name in parts[1::2]]
    return "".join(parts) if all(values) else None


def _link(record: Any, fields: Mapping[str, Path], template: str | None, base_url: str) -> str | None:
    if template:
        return _address(fill_template(template, record, _field(record, fields, "date")), base_url)
    return _address(_field(record, fields, "link"), base_url)


def _field(record: Any, fields: Mapping[str, Path], role: str) -> Any:
    return value_at(record, fields[role]) if role in fields else None


def _names(record: Any, fields: Mapping[str, Path], role: str) -> list[str]:
    return names_of(values_at(record, fields[role])) if role in fields else []


def _address(value: Any, base_url: str) -> str | None:
    return resolve_link(base_url, value) if is_address_part(value) else None


def _with_utc(value: Any) -> Any:
    return f"{value}Z" if isinstance(value, str) and _NO_ZONE.fullmatch(value) else value


@dataclass(frozen=True, slots=True, kw_only=True)
class DataList:
    drafts: list[Draft]
    strategy: Strategy
    confidence: float
    recipe: JsonRecipe | None = None
    """For embedded JSON and JSON responses. The other strategies follow a standard, and need none."""
    links_guessed: bool = False
    """The records have no address, and nothing on the page confirms the one that was made for them."""
    next_url: str | None = None
    """The next page, where a JSON response names one."""

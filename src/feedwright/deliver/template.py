"""Users' message templates: a part of Jinja that cannot run long, grow large or reach the program.

Jinja's sandbox bounds neither time nor memory. So the grammar is cut down to what ends quickly by
construction: no calls, arithmetic, assignments or macros, and one flat loop over a short list.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from functools import wraps
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from feedwright.deliver.story import entry_link, post_text
from feedwright.deliver.text import Dialect, clip, web_link
from feedwright.formats.text import one_line
from feedwright.model.delivery import ItemMessage
from feedwright.model.errors import SettingsError

MAX_SOURCE = 4_000
MAX_FILTERS = 50
MAX_VALUE = 4_000
"""Characters in a field, and in what a filter takes or returns."""
MAX_OUTPUT = 50_000
MAX_CATEGORIES = 20

_GRAMMAR = (
    *(nodes.Output, nodes.TemplateData, nodes.If, nodes.For, nodes.CondExpr, nodes.Name, nodes.Const),
    *(nodes.List, nodes.Getattr, nodes.Getitem, nodes.Slice, nodes.Filter, nodes.Keyword, nodes.Concat),
    *(nodes.Compare, nodes.Operand, nodes.And, nodes.Or, nodes.Not),
)
_JINJA_FILTERS = ("capitalize", "first", "last", "length", "lower", "title", "trim", "upper", "urlencode")
_ITEM_WORDS = ("title", "description", "author")
_FIELDS = {
    "item": (*_ITEM_WORDS, "link", "image", "pubdate", "categories", "updated", "version"),
    "feed": ("title", "description", "link", "language"),
    "match": ("topic", "outlet", "sentence"),
    "digest": ("count",),
}
# What a filter raises when it is given the wrong kind of value. An unknown zone is a LookupError.
_RENDER_ERRORS = (TemplateError, TypeError, ValueError, LookupError, AttributeError, OverflowError)


class BadTemplateError(SettingsError):
    code = "bad_template"


class _Link(str):
    """A value to escape as an address, not as words."""


class MessageTemplate:
    """The template's own text is the service's markup. Every `{{ value }}` is escaped."""

    def __init__(self, source: str, dialect: Dialect) -> None:
        if len(source) > MAX_SOURCE:
            raise BadTemplateError(f"The template is longer than {MAX_SOURCE} characters.")
        self._dialect = dialect
        environment = ImmutableSandboxedEnvironment(undefined=StrictUndefined, finalize=self._escape)
        environment.globals.clear()
        kept = {name: environment.filters[name] for name in _JINJA_FILTERS}
        environment.filters = {name: _bounded(function) for name, function in (kept | _OWN_FILTERS).items()}
        try:
            tree = environment.parse(source)
            for node in tree.find_all(nodes.Node):
                _check(node, environment.filters)
            if len(list(tree.find_all(nodes.Filter))) > MAX_FILTERS:
                raise BadTemplateError(f"The template has more than {MAX_FILTERS} filters.")
            self._used = {_field_of(node) for node in tree.find_all(nodes.Getattr)}
            self._template = environment.from_string(tree)
        except TemplateSyntaxError as error:
            raise BadTemplateError(f"Line {error.lineno} of the template: {error.message}") from error
        except (RecursionError, SyntaxError) as error:
            raise BadTemplateError("The template is nested too deeply.") from error
        self._render(_sample_fields())

    def shows(self, owner: str) -> bool:
        """Whether the template uses a field of `owner`, such as "match"."""
        return any(used == owner for used, _ in self._used)

    def render(self, entry: ItemMessage, field_length: int = MAX_VALUE, *, count: int = 1) -> str:
        """The message, with each of the page's texts cut to `field_length`. `count` is its digest's size."""
        length = min(field_length, MAX_VALUE)
        fields = _fields(entry, length) | {"digest": {"count": count}}
        if ("item", "title") in self._used and (text := post_text(entry)):
            # The title is only the start of the text, so the text takes its place and is not said again.
            fields["item"] |= {"title": clip(text, length), "description": ""}
            return re.sub(r"\n\s*\n", "\n", self._render(fields))
        return self._render(fields)

    def _render(self, fields: dict[str, dict[str, Any]]) -> str:
        output = ""
        try:
            for piece in self._template.generate(fields):
                output += piece
                if len(output) > MAX_OUTPUT:
                    raise BadTemplateError(f"The template gives more than {MAX_OUTPUT} characters.")
        except _RENDER_ERRORS as error:
            raise BadTemplateError(f"The template fails: {error}.") from error
        return output.strip()

    def _escape(self, value: object) -> str:
        if isinstance(value, _Link):
            return self._dialect.escape_link(value)
        if isinstance(value, datetime):
            value = _date(value)
        elif isinstance(value, list):
            value = _join(value)
        return self._dialect.words("" if value is None else str(value))


def _check(node: nodes.Node, filters: Iterable[str]) -> None:
    def refuse(problem: str) -> None:
        raise TemplateSyntaxError(problem, node.lineno or 1)

    if not isinstance(node, _GRAMMAR):
        refuse(f"only values, filters, `if` and `for` are allowed, not {type(node).__name__}.")
    if isinstance(node, nodes.Filter) and node.name not in filters:
        refuse(f"there is no filter '{node.name}'. Use one of: {', '.join(sorted(filters))}.")
    if isinstance(node, nodes.For) and (
        node.recursive or node.find(nodes.For) or _field_of(node.iter) != ("item", "categories")
    ):
        refuse("a loop can only run over item.categories, and cannot hold another.")
    owner, field = _field_of(node)
    if owner in _FIELDS and field not in _FIELDS[owner]:
        refuse(f"{owner} has no field '{field}'. Use one of: {', '.join(_FIELDS[owner])}.")


def _field_of(node: nodes.Node) -> tuple[str, str]:
    if isinstance(node, nodes.Getattr) and isinstance(node.node, nodes.Name):
        return node.node.name, node.attr
    return "", ""


def _fields(entry: ItemMessage, length: int) -> dict[str, dict[str, Any]]:
    def words(text: object) -> str:
        return clip(one_line(str(text or "")), length)

    item, feed = entry.item, entry.feed
    match: Mapping[str, object] = item.get("match") or {}
    return {
        "match": {name: words(match.get(name)) for name in _FIELDS["match"]},
        "item": {
            **{name: words(item.get(name)) for name in _ITEM_WORDS},
            "link": _Link(entry_link(entry)),
            "image": _Link(web_link(item.get("image"))),
            "pubdate": item["pubdate"],
            "categories": [words(name) for name in item.get("categories", [])[:MAX_CATEGORIES]],
            "updated": item.get("updated", False),
            "version": item.get("version", 1),
        },
        "feed": {
            **{name: words(feed.get(name)) for name in ("title", "description", "language")},
            "link": _Link(web_link(feed["link"])),
        },
    }


def _sample_fields() -> dict[str, dict[str, Any]]:
    """A trial run on these shows most mistakes when the settings are read, not with the first story."""
    fields: dict[str, dict[str, Any]] = {owner: dict.fromkeys(names, "a") for owner, names in _FIELDS.items()}
    fields["digest"]["count"] = 2
    fields["item"] |= {
        "pubdate": datetime(2000, 1, 1, tzinfo=UTC),
        "categories": ["a"] * MAX_CATEGORIES,
        "updated": True,
        "version": 2,
    }
    return fields


def _bounded(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def bounded(*arguments: Any, **keywords: Any) -> Any:
        return _cut(function(*map(_cut, arguments), **{key: _cut(value) for key, value in keywords.items()}))

    return bounded


def _cut(value: object) -> object:
    return value[:MAX_VALUE] if isinstance(value, str) and len(value) > MAX_VALUE else value


def _date(moment: datetime | None, layout: str = "%Y-%m-%d %H:%M %Z", zone: str = "UTC") -> str:
    return moment.astimezone(ZoneInfo(zone)).strftime(layout[:100]) if moment else ""


def _default(value: object, fallback: object = "") -> object:
    return value or fallback


def _join(values: Iterable[object], separator: str = ", ") -> str:
    return separator.join(str(value) for value in islice(values, MAX_CATEGORIES))


def _replace(text: str, old: str, new: str) -> str:
    return text.replace(old, new, MAX_VALUE // max(len(new), 1))


def _truncate(text: str, length: int = 255) -> str:
    return clip(text, max(length, 1))


_OWN_FILTERS: dict[str, Callable[..., Any]] = {
    "date": _date,
    "default": _default,
    "join": _join,
    "replace": _replace,
    "truncate": _truncate,
}

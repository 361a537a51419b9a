"""Choose a feed's items by their words and dates."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from feedwright.model.errors import InputError
from feedwright.model.feed import Item

MAX_RULE_LENGTH = 1000
_REGEX_MEMORY = 2 * 1024 * 1024
_TAG = re.compile(r"<[^<>]*>")
_REGEX = re.compile(r"/(.+)/i?", re.DOTALL)
_QUOTED = re.compile(r"\"(.+)\"|'(.+)'", re.DOTALL)


class FilterError(InputError):
    code = "bad_filter"


def _content(item: Item) -> list[str]:
    from html import unescape

    content = item.get("content", "")
    return [content if item.get("content_kind") == "text" else unescape(_TAG.sub(" ", content))]


def _link(item: Item) -> list[str]:
    from urllib.parse import unquote

    return [item["link"], unquote(item["link"])]


_FIELDS: dict[str, Callable[[Item], list[str]]] = {
    "title": lambda item: [item["title"]],
    "description": lambda item: [item["description"] or ""],
    "author": lambda item: [item.get("author", "")],
    "category": lambda item: item.get("categories", []),
    "link": _link,
    "content": _content,
}
_FIELD_ALIASES = {"categories": "category", "tag": "category", "url": "link", "summary": "description"}


@dataclass(frozen=True, slots=True)
class Rule:
    """`keyword`, `/regex/` or `"literal"`, optionally after `FIELD:`. Letter case never counts."""

    fields: tuple[str, ...]
    pattern: str
    is_regex: bool

    @classmethod
    def parse(cls, text: str) -> Rule:
        if len(text) > MAX_RULE_LENGTH:
            raise FilterError(f"A filter is longer than the limit of {MAX_RULE_LENGTH:,} characters.")
        name, colon, rest = text.partition(":")
        name = name.strip().lower()
        name = _FIELD_ALIASES.get(name, name)
        fields, pattern = (
            ((name,), rest.strip()) if colon and name in _FIELDS else (tuple(_FIELDS), text.strip())
        )
        if not pattern:
            raise FilterError(f"The filter '{text}' is empty.", "Give a keyword, or a /regex/.")
        if regex := _REGEX.fullmatch(pattern):
            compile_regex(regex[1])
            return cls(fields, regex[1], is_regex=True)
        quoted = _QUOTED.fullmatch(pattern)
        return cls(fields, _fold(quoted[1] or quoted[2] if quoted else pattern), is_regex=False)

    def matches(self, item: Item) -> bool:
        texts = (text for name in self.fields for text in _FIELDS[name](item) if text)
        if self.is_regex:
            regex = compile_regex(self.pattern)
            return any(regex.search(text.encode(errors="replace")) for text in texts)
        return any(self.pattern in _fold(text) for text in texts)


@lru_cache(maxsize=256)
def compile_regex(pattern: str) -> Any:
    """A user's regex, blind to case, to search UTF-8 bytes with. RE2 runs in linear time on any input."""
    import re2

    if len(pattern) > MAX_RULE_LENGTH:
        raise FilterError(f"The regex is longer than the limit of {MAX_RULE_LENGTH:,} characters.")
    options = re2.Options()
    options.case_sensitive, options.log_errors, options.max_mem = False, False, _REGEX_MEMORY
    try:
        return re2.compile(pattern.encode(errors="replace"), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        hint = "The syntax is RE2's, which has no look-around and no back-references."
        raise FilterError(f"The regex /{pattern}/ is not valid: {cause}.", hint) from None


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemFilter:
    """Keeps an item that fits any `include` rule and no `exclude` rule. A date bound drops undated items."""

    include: tuple[Rule, ...] = ()
    exclude: tuple[Rule, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    """Both bounds are aware and inclusive."""
    limit: int | None = None

    @classmethod
    def parse(
        cls,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int | None = None,
    ) -> ItemFilter:
        if limit is not None and limit < 0:
            raise FilterError("The limit on items cannot be negative.")
        rules = [tuple(map(Rule.parse, [t] if isinstance(t, str) else t)) for t in (include, exclude)]
        return cls(include=rules[0], exclude=rules[1], since=since, until=until, limit=limit)

    def accepts(self, item: Item) -> bool:
        date = item["pubdate"]
        if self.since and not (date and date >= self.since):
            return False
        if self.until and not (date and date <= self.until):
            return False
        if self.include and not any(rule.matches(item) for rule in self.include):
            return False
        return not any(rule.matches(item) for rule in self.exclude)

    def before_text(self, item: Item) -> bool | None:
        """`accepts`, for an item whose full text is still to come. None where that could change the answer."""
        date = item["pubdate"]
        if date and ((self.since and date < self.since) or (self.until and date > self.until)):
            return False
        if any(rule.matches(item) for rule in self.exclude):
            return False
        is_included = not self.include or any(rule.matches(item) for rule in self.include)
        if not (is_included or _reads_text(self.include)):
            return False
        needs_date = not date and (self.since or self.until)
        return None if not is_included or needs_date or _reads_text(self.exclude) else True


def _reads_text(rules: Iterable[Rule]) -> bool:
    """A story's page gives its author too."""
    return any(name in ("content", "author") for rule in rules for name in rule.fields)

"""Choose a feed's items by their words and dates."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from feedwright.model.errors import InputError
from feedwright.model.feed import Item
from feedwright.model.query import Query
from feedwright.query.boundaries import marked_pattern, marked_text, speaks_of_words
from feedwright.query.matching import ITEM_FIELDS, StoryText
from feedwright.query.syntax import FIELD_ALIASES, parse_query
from feedwright.query.words import fold, visible

MAX_RULE_LENGTH = 1000
_REGEX_MEMORY = 2 * 1024 * 1024
_PAGE_FIELDS = ("content", "author")
"""What a story's page adds to its item."""
_REGEX = re.compile(r"/(.+)/i?", re.DOTALL)
_QUOTED = re.compile(r"\"(.+)\"|'(.+)'", re.DOTALL)


class FilterError(InputError):
    code = "bad_filter"


_FIELDS = ITEM_FIELDS | {"link": lambda item: [item["link"], *ITEM_FIELDS["link"](item)]}
_FIELD_ALIASES = FIELD_ALIASES | {"tag": "category"}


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
            _word_regex(regex[1])
            return cls(fields, regex[1], is_regex=True)
        quoted = _QUOTED.fullmatch(pattern)
        return cls(fields, _fold(quoted[1] or quoted[2] if quoted else pattern), is_regex=False)

    def matches(self, item: Item) -> bool:
        texts = (text for name in self.fields for text in _FIELDS[name](item) if text)
        if self.is_regex:
            return any(_regex_finds(self.pattern, text) for text in texts)
        return any(self.pattern in _fold(text) for text in texts)


@lru_cache(maxsize=256)
def compile_regex(pattern: str) -> Any:
    """A user's regex, blind to case, to search UTF-8 bytes with. RE2 runs in linear time on any input."""
    if len(pattern) > MAX_RULE_LENGTH:
        raise FilterError(f"The regex is longer than the limit of {MAX_RULE_LENGTH:,} characters.")
    return _compiled(pattern, pattern, _REGEX_MEMORY)


@lru_cache(maxsize=256)
def _word_regex(pattern: str) -> Any:
    """For `marked_text`. None if the pattern does not need it."""
    return (
        _compiled(marked_pattern(pattern), pattern, 8 * _REGEX_MEMORY) if speaks_of_words(pattern) else None
    )


def _compiled(pattern: str, typed: str, memory: int) -> Any:
    import re2

    options = re2.Options()
    options.case_sensitive, options.log_errors, options.max_mem = False, False, memory
    try:
        return re2.compile(pattern.encode(errors="replace"), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        hint = "The syntax is RE2's, which has no look-around and no back-references."
        raise FilterError(f"The regex /{typed}/ is not valid: {cause}.", hint) from None


def _regex_finds(pattern: str, text: str) -> bool:
    """A pattern cannot be folded as a text is, so the text is tried both as written and in its usual width."""
    regex, text = compile_regex(pattern), visible(text)
    forms = {text, unicodedata.normalize("NFKC", text)}
    if not text.isascii() and (for_words := _word_regex(pattern)):
        regex, forms = for_words, set(map(marked_text, forms))
    return any(regex.search(form.encode(errors="replace")) for form in forms)


def _fold(text: str) -> str:
    return " ".join(fold(text).split())


@dataclass(frozen=True, slots=True, kw_only=True)
class ItemFilter:
    """Keeps an item that fits the query, any `include` rule and no `exclude` rule.

    A date bound drops undated items.
    """

    query: Query | None = None
    language: str | None = None
    """The items' language, in which the query finds a word's other forms."""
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
        query: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int | None = None,
    ) -> ItemFilter:
        if limit is not None and limit < 0:
            raise FilterError("The limit on items cannot be negative.")
        rules = [tuple(map(Rule.parse, [t] if isinstance(t, str) else t)) for t in (include, exclude)]
        return cls(
            query=parse_query(query),
            include=rules[0],
            exclude=rules[1],
            since=since,
            until=until,
            limit=limit,
        )

    def in_language(self, language: str | None) -> ItemFilter:
        return replace(self, language=language) if self.query and language else self

    def accepts(self, item: Item) -> bool:
        date = item["pubdate"]
        if self.since and not (date and date >= self.since):
            return False
        if self.until and not (date and date <= self.until):
            return False
        if self.include and not any(rule.matches(item) for rule in self.include):
            return False
        return not any(rule.matches(item) for rule in self.exclude) and bool(self._query_verdict(item))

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
        if (verdict := self._query_verdict(item, _PAGE_FIELDS)) is False:
            return False
        return None if not is_included or needs_date or _reads_text(self.exclude) else verdict

    def _query_verdict(self, item: Item, awaited: tuple[str, ...] = ()) -> bool | None:
        return StoryText.of_item(item, self.language).verdict(self.query, awaited) if self.query else True


def _reads_text(rules: Iterable[Rule]) -> bool:
    return any(name in _PAGE_FIELDS for rule in rules for name in rule.fields)

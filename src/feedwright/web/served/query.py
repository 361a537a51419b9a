"""What a reader asks for in a feed's address."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from feedwright.formats import find_format
from feedwright.model.addresses import normalize_address
from feedwright.model.errors import InputError
from feedwright.query.filters import ItemFilter
from feedwright.query.periods import parse_period
from feedwright.settings import Settings
from feedwright.settings.values import convert

DEFAULT_FORMAT = "atom"
_MOST_URLS = 20
MOST_RULES = 50


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedQuery:
    urls: tuple[str, ...] = ()
    """As given. Empty at the short address of a saved source or a tag."""
    format: str = DEFAULT_FORMAT
    limit: int | None = None
    since: str | None = None
    query: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    full_text: bool = False
    example: str | None = None
    """A headline or link of the list that is wanted."""
    chosen_list: str | None = None
    """The id under which the store keeps that list's spec."""

    @classmethod
    def parse(cls, pairs: Iterable[tuple[str, str]]) -> FeedQuery:
        """From a query's parameters. Empty and unknown ones are passed over, as forms and readers add them."""
        given: dict[str, tuple[str, ...]] = {}
        for name, value in pairs:
            if value.strip():
                given[name] = (*given.get(name, ()), value)
        last = {name: values[-1] for name, values in given.items()}
        return cls(
            urls=given.get("url", ()),
            format=last.get("format", DEFAULT_FORMAT).strip().lower(),
            limit=_number(last["limit"]) if "limit" in last else None,
            since=last.get("since"),
            query=last.get("q"),
            include=given.get("include", ()),
            exclude=given.get("exclude", ()),
            full_text=is_on("full_text", last.get("full_text")),
            example=last.get("example"),
            chosen_list=last.get("list"),
        )

    def choices(self) -> list[tuple[str, str]]:
        """The parameters that are set, besides `url` and `format`, in a fixed order."""
        pairs = [
            ("limit", "" if self.limit is None else str(self.limit)),
            ("since", self.since or ""),
            ("q", self.query or ""),
            *(("include", rule) for rule in self.include),
            *(("exclude", rule) for rule in self.exclude),
            ("full_text", "1" if self.full_text else ""),
            ("example", self.example or ""),
            ("list", self.chosen_list or ""),
        ]
        return [(name, value) for name, value in pairs if value.strip()]

    def addresses(self) -> list[str]:
        return list(dict.fromkeys(map(normalize_address, self.urls)))

    def item_filter(self, settings: Settings, now: datetime) -> ItemFilter:
        since, _ = parse_period(self.since, None, settings.read_options(now))
        limit = min(self.limit or settings.feed_max_items, settings.feed_max_items)
        return ItemFilter.parse(self.include, self.exclude, query=self.query, since=since, limit=limit)

    def check(self, settings: Settings, now: datetime) -> None:
        """Raise for whatever is wrong, before any page is fetched."""
        find_format(self.format)
        if len(self.addresses()) > _MOST_URLS:
            raise InputError(f"A feed can join at most {_MOST_URLS} addresses.", "Save them under one tag.")
        if len(self.include) + len(self.exclude) > MOST_RULES:
            raise InputError(f"A feed can have at most {MOST_RULES} filters.", "Join some in one /regex/.")
        self.item_filter(settings, now)


def is_on(name: str, value: str | None) -> bool:
    try:
        return bool(value and convert(value, bool))
    except ValueError:
        raise InputError(f"The parameter {name} must be 1 or 0.") from None


def _number(text: str) -> int:
    digits = text.strip()
    if not (digits.isdecimal() and len(digits) < 10 and int(digits) > 0):
        raise InputError("The parameter limit must be a whole number from 1.")
    return int(digits)

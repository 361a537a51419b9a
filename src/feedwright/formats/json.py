"""Feeds, items and other values as JSON, and back."""

from __future__ import annotations

import json
from datetime import date, datetime
from typing import Any, cast

from feedwright.model.feed import Feed, Item


def write(feed: Feed, public_url: str | None) -> str:
    return to_json(feed, indent=2) + "\n"


def to_json(value: object, *, indent: int | None = None) -> str:
    """`value` as JSON, on one line unless `indent` is given. Dates become ISO 8601."""
    text = json.dumps(value, ensure_ascii=False, indent=indent, default=_as_text)
    # Half a surrogate pair has no UTF-8 form, and line-based readers split at the Unicode separators.
    text = text.encode(errors="backslashreplace").decode()
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text


def item_from_data(data: dict[str, Any]) -> Item:
    """The item that `to_json` wrote, once parsed."""
    dates = {key: datetime.fromisoformat(data[key]) for key in ("pubdate", "revised") if data.get(key)}
    return cast(Item, data | {"pubdate": None} | dates)


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    raise TypeError(f"A {type(value).__name__} cannot be written as JSON.")

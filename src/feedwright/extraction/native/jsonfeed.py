"""JSON Feed 1 and 1.1. A value of the wrong type counts as missing."""

from __future__ import annotations

import json
import re
from html import escape
from typing import Any

from feedwright.extraction.native.parsed import FeedFacts, FeedFormatError, ParsedEntry, ParsedFeed
from feedwright.extraction.native.values import address, enclosure, spelled_link, squeezed
from feedwright.extraction.native.xmltree import without_forbidden
from feedwright.model.feed import ItemDetails

_Object = dict[str, Any]

# Feeds made by a template often have a comma after the last item.
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[\]}])', re.DOTALL)


def read_json_feed(text: str, url: str) -> ParsedFeed:
    feed = _parse(text)
    authors = _authors(feed)
    entries = [_entry(item, url, authors) for item in _objects(feed, "items")]
    facts = FeedFacts(
        version="json11" if _text(feed, "version").rstrip("/").endswith("1.1") else "json1",
        title=squeezed(_text(feed, "title")),
        description=squeezed(_text(feed, "description")),
        link=address(url, _text(feed, "home_page_url")),
        language=_text(feed, "language") or None,
        self_url=address(url, _text(feed, "feed_url")),
        next_url=address(url, _text(feed, "next_url")),
        hubs=[hub for each in _objects(feed, "hubs") if (hub := address(url, _text(each, "url")))],
        author=", ".join(authors) or None,
        image=address(url, _text(feed, "icon", "favicon")),
        icon=address(url, _text(feed, "favicon")),
        is_podcast=any((file["type"] or "").startswith("audio/") for e in entries for file in e.enclosures),
    )
    return ParsedFeed(facts=facts, entries=entries)


def _parse(text: str) -> _Object:
    # Numbers stay as they are spelled, since ids are often numbers. Raw line breaks in strings are let pass.
    decoder = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
    try:
        feed: _Object = decoder.raw_decode(_STRING_OR_LAST_COMMA.sub(lambda found: found[1] or " ", text))[0]
    except json.JSONDecodeError as error:
        raise FeedFormatError(
            f"The JSON is broken at line {error.lineno}, column {error.colno}: {error.msg}.",
            "Try again later, or use the site's RSS or Atom feed.",
        ) from error
    except RecursionError as error:
        raise FeedFormatError("The JSON is nested too deeply to be a feed.") from error
    if "jsonfeed.org" not in _text(feed, "version") and not isinstance(feed.get("items"), list):
        raise FeedFormatError("This JSON is no JSON Feed: it has no version or items.", "Check the address.")
    return feed


def _entry(item: _Object, url: str, feed_authors: list[str]) -> ParsedEntry:
    entry_id = _text(item, "id")
    href = _text(item, "url", "external_url") or (entry_id if entry_id.startswith("http") else "")
    link = spelled_link(url, href)
    return ParsedEntry(
        id=entry_id,
        title=squeezed(_text(item, "title")),
        link=link,
        dates=[date for key in ("date_published", "date_modified") if (date := _text(item, key))],
        revisions=[_text(item, "date_modified")] if "date_modified" in item else [],
        details=_details(item),
        summary_html=escape(_text(item, "summary"), quote=False),
        content_html=_text(item, "content_html"),
        content_text=_text(item, "content_text"),
        authors=_authors(item) or feed_authors,
        categories=[squeezed(_as_text(tag)) for tag in _values(item, "tags")],
        image=address(url, _text(item, "image", "banner_image")),
        enclosures=[
            found
            for file in _objects(item, "attachments")
            for found in enclosure(
                url, _text(file, "url"), _text(file, "mime_type"), _text(file, "size_in_bytes")
            )
        ],
    )


def _details(item: _Object) -> ItemDetails:
    lengths = (_text(file, "duration_in_seconds") for file in _objects(item, "attachments"))
    seconds = next(filter(None, lengths), "").partition(".")[0]
    return {"extensions": [{"name": "itunes:duration", "text": seconds}]} if seconds.isdecimal() else {}


def _authors(holder: _Object) -> list[str]:
    people = _values(holder, "authors") or _values(holder, "author")
    names = (_text(person, "name") if isinstance(person, dict) else _as_text(person) for person in people)
    return [squeezed(name) for name in names if name]


def _values(holder: _Object, key: str) -> list[object]:
    value = holder.get(key) or []
    return value if isinstance(value, list) else [value]


def _objects(holder: _Object, key: str) -> list[_Object]:
    return [value for value in _values(holder, key) if isinstance(value, dict)]


def _text(holder: _Object, *keys: str) -> str:
    return next(filter(None, (_as_text(holder.get(key)) for key in keys)), "")


def _as_text(value: object) -> str:
    return without_forbidden(value).strip() if isinstance(value, str) else ""

"""The addresses in a sitemap of any size, one at a time, for discovery and for a site crawl."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import unescape

# Sitemaps are long, and often ill-formed or cut short, so they are searched and not parsed.
_IS_SITEMAP = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex)\b")
_FIELD = re.compile(
    rb"<(?:(?!image:|video:)\w{1,20}:)?(loc|lastmod|publication_date|title)\s*+>\s*+(?:<!\[CDATA\[)?([^<]*+)"
    rb"|</(?:\w{1,20}:)?(?:url|sitemap)\s*+>"
)
_ADDRESS_LINE = re.compile(rb"^(?:\xef\xbb\xbf)?(https?://\S+)\s*$", re.MULTILINE)
_HEAD = 4096


def is_sitemap(body: bytes) -> bool:
    return bool(_IS_SITEMAP.search(body, 0, _HEAD) or _ADDRESS_LINE.match(body[:_HEAD]))


def is_sitemap_index(body: bytes) -> bool:
    root = _IS_SITEMAP.search(body, 0, _HEAD)
    return bool(root and root[1] == b"sitemapindex")


def sitemap_entries(body: bytes) -> Iterator[dict[bytes, str]]:
    """Each entry's `loc`, and its `lastmod`, `publication_date` and `title` where it has them."""
    if not _FIELD.search(body):
        yield from ({b"loc": line[1].decode(errors="replace")} for line in _ADDRESS_LINE.finditer(body))
    entry: dict[bytes, str] = {}
    for found in _FIELD.finditer(body):
        if found[1]:
            text, is_literal, _ = found[2].decode(errors="replace").partition("]]>")
            # Only whole entities: in a bare "?a=1&copy=2" there is none.
            plain = text if is_literal else re.sub(r"&#?\w{1,8};", lambda one: unescape(one[0]), text)
            entry.setdefault(found[1], plain.strip())
        else:
            yield entry
            entry = {}
    if entry:
        yield entry

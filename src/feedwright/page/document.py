"""A parsed page and what it says about itself."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple, cast
from urllib.parse import quote

import turbohtml
from w3lib.encoding import html_to_unicode

from feedwright.model.errors import TooHeavyError
from feedwright.model.links import resolve_link

MOST_ELEMENTS = 250_000
_FEW_TAGS = 25_000
_FIRST_PART = 1 << 17

_QUERY = re.compile(r"([^?#]*\?)([^#]*)(.*)", re.DOTALL)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


class Script(NamedTuple):
    type: str
    id: str
    text: str


class Page:
    def __init__(self, content: bytes | str, url: str, content_type: str | None = None) -> None:
        self.url = url
        codec, self.source = (
            ("utf-8", content)
            if isinstance(content, str)
            else html_to_unicode(content_type, content, url=url)
        )
        self.document = _parse(self.source)
        if not codec.startswith(("utf-", "x-user-defined")):
            self._quote_queries(codec)

    def _quote_queries(self, codec: str) -> None:
        """A browser sends a link's query in the charset of its page, and an old site understands no other."""

        def quoted(run: re.Match[str]) -> str:
            return quote(run[0].encode(codec, "xmlcharrefreplace"), safe="")

        for attribute in ("href", "src"):
            for element in self.document.select(f'[{attribute}*="?"]'):
                address = (element.attr(attribute) or "").strip()
                if not address.isascii() and (parts := _QUERY.fullmatch(address)):
                    element.attrs[attribute] = parts[1] + _NOT_ASCII.sub(quoted, parts[2]) + parts[3]

    @cached_property
    def base_url(self) -> str:
        base = self.document.select_one("base[href]")
        return (base and resolve_link(self.url, base.attr("href") or "")) or self.url

    def resolve(self, href: str) -> str | None:
        """The absolute http(s) address that `href` names on this page, if it names one."""
        return resolve_link(self.base_url, href)

    @cached_property
    def meta(self) -> dict[str, str]:
        """The first content of each meta name, property or http-equiv, keyed in lower case."""
        found: dict[str, str] = {}
        for element in self.document.iter_elements("meta"):
            key = element.attr("property") or element.attr("name") or element.attr("http-equiv")
            if key and (content := " ".join((element.attr("content") or "").split())):
                found.setdefault(key.lower(), content)
        return found

    @cached_property
    def title(self) -> str:
        element = self.document.select_one("title:not(svg title)")
        return " ".join(element.text.split()) if element else ""

    @cached_property
    def scripts(self) -> list[Script]:
        """The inline scripts, in page order."""
        return [
            Script((element.attr("type") or "").strip().lower(), element.attr("id") or "", text)
            for element in self.document.iter_elements("script")
            if (text := element.text)
        ]


def _parse(source: str) -> turbohtml.Document:
    """Unclosed tags are opened again in every later paragraph, so only parsing tells the number of elements.

    A page of many tags is parsed in growing parts, so that it is refused before its whole tree is built.
    """
    end = _FIRST_PART if source.count("<") > _FEW_TAGS else len(source)
    while True:
        document = turbohtml.parse(source[:end], positions=False)
        if cast(float, document.xpath("count(//*)")) > MOST_ELEMENTS:
            raise TooHeavyError(
                f"The page has more than {MOST_ELEMENTS:,} elements, which is too many to read.",
                TooHeavyError.plain_hint,
            )
        if end >= len(source):
            return document
        end *= 2

"""The texts, links, numbers and dates of feeds, as publishers really write them."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from html import unescape
from html.entities import html5

from feedwright.dates import DateMatch, DateReader
from feedwright.model.feed import Enclosure
from feedwright.model.links import join_link, quote_link
from feedwright.model.options import ReadOptions
from feedwright.page.markup import html_to_text

# A lone "<table>" in a title is a word. A closed element or a line break is markup.
_MARKUP = re.compile(r"</[a-zA-Z][\w:]*\s*>|<(?:br|hr)\s*/?>|<img\s[^<>]*src\s*=", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};|(\w{2,32};))")
_ESCAPED_AMPERSAND = re.compile(r"&(?:amp;|#0*38;)+")
_LEADING_HOST = re.compile(r"(?:[-\w]+\.)+[a-z]{2,}(?=/|$)", re.IGNORECASE)
_NAME_AFTER_ADDRESS = re.compile(r"\S+@\S+ \((.+)\)")
_NAME_BEFORE_ADDRESS = re.compile(r"(.+) [<(](?:mailto:)?[^\s@]+@\S+[>)]")
_LINE_BREAK = re.compile(r"(?<=[\w,])\n(?=\w)(?!https?:|www\.)")
_WRAPPED_LINE = 50
_LONGEST_NAME = 300
_LONGEST_NUMBER = 15

# A page's future dates are misreadings, but a feed that states one means it: feeds of events do.
_FURTHEST_AHEAD = timedelta(days=10 * 365)
# RFC 822 is English in a feed of any language. Read as Finnish, its "Mar" would be November.
_is_rfc_822 = re.compile(
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), )?\d\d? (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) \d"
).match


def squeezed(text: str) -> str:
    return " ".join(text.split())


def in_lines(text: str) -> str:
    """Plain text with the breaks that its writer meant, and without those that only wrap a sentence."""
    lines = "\n".join(map(squeezed, text.strip().splitlines()))
    joined = _LINE_BREAK.sub(lambda found: " " if _wraps(found) else found[0], lines)
    return re.sub(r"\n{3,}", "\n\n", joined)


def _wraps(line_break: re.Match[str]) -> bool:
    text, start = line_break.string, line_break.start()
    return text[start + 1].islower() and start - text.rfind("\n", 0, start) > _WRAPPED_LINE


def has_markup(text: str) -> bool:
    return "<" in text and bool(_MARKUP.search(text))


def untyped_text(text: str) -> str:
    """The words of a field that its feed does not declare to be either plain text or HTML."""
    if has_markup(text):
        return html_to_text(text)
    return squeezed(_REFERENCE.sub(_character, text) if "&" in text else text)


def person_name(text: str) -> str:
    """The name in "jo@example.org (Jo)" or "Jo <jo@example.org>"."""
    if "@" not in text or len(text) > _LONGEST_NAME:
        return text
    named = _NAME_AFTER_ADDRESS.fullmatch(text) or _NAME_BEFORE_ADDRESS.fullmatch(text)
    return named[1] if named else text


def spelled_link(base: str, href: str | None) -> str | None:
    """`href` made absolute and left unquoted, if it is an http(s) address."""
    if not (href := _ESCAPED_AMPERSAND.sub("&", href or "").strip()):
        return None
    host = _LEADING_HOST.match(href)
    if host and (href.startswith("www.") or f"//{host[0]}/" in base):
        href = f"//{href}"
    link = join_link(base, href)
    return link if link and quote_link(link) else None


def address(base: str, href: str | None) -> str | None:
    link = spelled_link(base, href)
    return link and quote_link(link)


def whole_number(text: str | None) -> int | None:
    """A positive count. Feeds write 0 or -1 where they do not know one."""
    text = (text or "").strip()
    return (int(text) or None) if text.isdecimal() and len(text) <= _LONGEST_NUMBER else None


def enclosure(base: str, href: str | None, media_type: str | None, length: str | None) -> list[Enclosure]:
    """One enclosure, or none if `href` is no address."""
    if not (url := address(base, href)):
        return []
    return [Enclosure(url=url, type=(media_type or "").strip().lower() or None, length=whole_number(length))]


def _character(reference: re.Match[str]) -> str:
    # Given an unknown name, `unescape` would decode its first letters: "&notes;" as "¬es;".
    return html5.get(reference[1], reference[0]) if reference[1] else unescape(reference[0])


class FeedDates:
    """A feed's dates are read together, so that an unclear one follows the rest."""

    def __init__(self, options: ReadOptions, language: str | None) -> None:
        self._reader = DateReader(now=options.now, zone=options.zone, language=language)
        self._english = DateReader(now=options.now, zone=options.zone, language="en")
        self._later = DateReader(now=options.now + _FURTHEST_AHEAD, zone=options.zone, language=language)

    def read(self, entries: list[list[str]]) -> list[tuple[datetime | None, str]]:
        """For each entry's spellings, the first that is a date: its moment, and itself unless it ages."""
        found = [self._first(spellings) for spellings in entries]
        moments = self._reader.settle([match for match, _ in found])
        return [
            (moment or self._stated(match), spelling)
            for (match, spelling), moment in zip(found, moments, strict=True)
        ]

    def _first(self, spellings: list[str]) -> tuple[DateMatch | None, str]:
        for spelling in spellings:
            match = (self._english if _is_rfc_822(spelling) else self._reader).machine(spelling)
            if match and match.relative and not match.weak:
                return match, ""
            # Feeds always give the year. Without one, this is what is left of "01 Jan 0001 00:00".
            if match and self._stated(match):
                return match, spelling
        return None, ""

    def _stated(self, match: DateMatch | None) -> datetime | None:
        return self._later.settle([match])[0] if match and match.has_year else None

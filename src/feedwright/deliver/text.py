"""Makes a page's words and links safe to put into a message."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from feedwright.formats.text import printable

ZERO_WIDTH_SPACE = "\u200b"

_MENTION_START = re.compile(r"@|<(?=[!#])")
# Mastodon finds a mention even inside a link, unless a letter, `/` or `=` stands before the `@`.
_UNSAFE_IN_LINK = re.compile(r"""[\s<>"`|\\]|(?<![A-Za-z0-9/=])@""")
_ADDRESS = re.compile(r"""https?://[^\s<>"`|\\]*[^\s<>"`|\\.,;:!?'*)\]…]""", re.IGNORECASE)


def clip(text: str, length: int) -> str:
    """An address is left out rather than cut, unless the text begins with it."""
    if len(text) <= length:
        return text
    end = length - 1
    for address in _ADDRESS.finditer(text, 0, length + 1):
        if 0 < address.start() < end < address.end():
            end = address.start()
    return text[:end].rstrip() + "…"


def defuse_mentions(text: str) -> str:
    """Looks the same, but no chat service reads `@name` or `<!channel>` in it."""
    return _MENTION_START.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)


def web_link(url: str | None) -> str:
    """`url` with nothing in it that could end a link early. Empty unless it is a web address."""
    url = printable(url or "").strip()
    if not url.lower().startswith(("http://", "https://")):
        return ""
    return _UNSAFE_IN_LINK.sub(lambda match: quote(match[0], safe=""), url)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def count_stories(count: int) -> str:
    return "1 new story" if count == 1 else f"{count} new stories"


def _title_over_link(title: str, link: str) -> str:
    return f"{title}\n{link}"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """How one service writes and counts text."""

    escape: Callable[[str], str] = defuse_mentions
    escape_link: Callable[[str], str] = str
    headline: Callable[[str, str], str] = _title_over_link
    """Joins a title and a link, both escaped already."""
    line_break: str = "\n"
    measure: Callable[[str], int] = utf16_length

    def words(self, text: str) -> str:
        """`text` escaped, with each address in it still leading where it did."""
        pieces, start = [], 0
        for found in _ADDRESS.finditer(text):
            if self.escape(found[0]) != found[0]:
                pieces += [self.escape(text[start : found.start()]), self.escape_link(web_link(found[0]))]
                start = found.end()
        return "".join([*pieces, self.escape(text[start:])])


VERBATIM = Dialect(escape=str)

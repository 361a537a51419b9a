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


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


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
    measure: Callable[[str], int] = utf16_length


VERBATIM = Dialect(escape=str)

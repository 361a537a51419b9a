"""Text that any format can hold."""

from __future__ import annotations

import re
from html import escape

# XML forbids most of these, UTF-8 cannot encode the surrogates, and terminals obey the rest.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_ODD_BREAKS = re.compile("[\x0b\x0c\x85]")


def printable(text: str) -> str:
    """`text` without control characters. Tabs and line breaks stay."""
    return text if text.isprintable() else _ODD_BREAKS.sub(" ", _UNPRINTABLE.sub("", text))


def one_line(text: str | None) -> str:
    return " ".join(printable(text or "").split())


def paragraphs(text: str) -> list[str]:
    return [line for line in map(one_line, text.splitlines()) if line]


def paragraphs_to_html(text: str) -> str:
    return "".join(f"<p>{escape(paragraph, quote=False)}</p>" for paragraph in paragraphs(text))

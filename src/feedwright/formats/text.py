"""Text that any format can hold."""

from __future__ import annotations

import re
from html import escape

# XML forbids most of these, UTF-8 cannot encode the surrogates, and terminals obey the rest.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_ODD_BREAKS = re.compile("[\x0b\x0c\x85]")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)+")
_INDENTED = re.compile(r"\n(?:  |\t)")


def printable(text: str) -> str:
    """`text` without control characters. Tabs and line breaks stay."""
    return text if text.isprintable() else _ODD_BREAKS.sub(" ", _UNPRINTABLE.sub("", text))


def one_line(text: str | None) -> str:
    return " ".join(printable(text or "").split())


def paragraphs(text: str) -> list[str]:
    return [line for line in map(one_line, text.splitlines()) if line]


def paragraphs_to_html(text: str) -> str:
    return "".join(f"<p>{escape(paragraph, quote=False)}</p>" for paragraph in paragraphs(text))


def lines_to_html(text: str) -> str:
    """Blank lines part paragraphs, or else every line is one. An indented block is code."""
    blocks = _BLANK_LINES.split(printable(text).replace("\r\n", "\n").strip("\n"))
    if len(blocks) == 1 and not _INDENTED.search(blocks[0]):
        return paragraphs_to_html(text)
    return "".join(_block_to_html(escape(block, quote=False)) for block in blocks if block.strip())


def _block_to_html(block: str) -> str:
    return f"<pre>{block}</pre>" if _INDENTED.search(block) else f"<p>{'<br>'.join(paragraphs(block))}</p>"

"""Plain markup for what sites say with classes, styles and scripts, which the sanitiser removes."""

from __future__ import annotations

import re

from turbohtml import Element, Text

from feedwright.page.code import settle_code
from feedwright.page.formulas import settle_formulas

_SHIFTED = re.compile(r"vertical-align\s*:\s*(sup|sub)", re.IGNORECASE)


def spell_out(root: Element) -> None:
    if root.select_one("[class], [style], pre, script, math, mjx-container") is None:
        return
    settle_formulas(root)
    for element in root.select("span[style]"):
        if shift := _SHIFTED.search(element.attr("style") or ""):
            element.tag = shift[1].lower()
    settle_code(root)


def bracket_readings(root: Element) -> None:
    """Ruby as it is written where nothing can stand above the line."""
    root.remove("rp")
    for reading in root.select("rt"):
        reading.replace_with(Text(f"({reading.text.strip()})" if reading.text.strip() else ""))

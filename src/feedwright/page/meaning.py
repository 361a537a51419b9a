"""Plain markup for what sites say with classes, styles and scripts, which the sanitiser removes."""

from __future__ import annotations

import re

from turbohtml import E, Element, Text

_LINE_NUMBERS = ", ".join(
    (
        "td:is(.gutter, .linenos, .rouge-gutter, .blob-num, .hljs-ln-numbers, .crayon-nums, .line_numbers)",
        "td.lntd:first-child:not(:only-child)",
        "pre :is(.lineno, .linenos, .ln, .lnt, .line-numbers-rows)",
    )
)
_DRAWN_FORMULAS = ", ".join(
    (
        ".katex:has(math) .katex-html",
        "mjx-container:has(math) mjx-math",
        ".mwe-math-element:has(math) img",
        ".MathJax_Preview",
    )
)
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-source-|brush:\s*)([\w+#-]{1,30})", re.ASCII)
_SHIFTED = re.compile(r"vertical-align\s*:\s*(sup|sub)", re.IGNORECASE)
_KEEPS_SPACES = re.compile(r"white-space\s*:\s*pre\s*(?:;|$)", re.IGNORECASE)


def spell_out(root: Element) -> None:
    for element in root.select("span[style], div[style]"):
        style = element.attr("style") or ""
        if element.tag == "span" and (shift := _SHIFTED.search(style)):
            element.tag = shift[1].lower()
        elif element.tag == "div" and _KEEPS_SPACES.search(style) and element.closest("pre") is None:
            element.tag = "pre"
    root.remove(f"{_LINE_NUMBERS}, {_DRAWN_FORMULAS}, annotation-xml")
    for script in root.select("script[type^='math/tex']"):
        display = "block" if "display" in (script.attr("type") or "") else "inline"
        tex = script.text.strip()
        script.replace_with(E.math({"alttext": tex, "display": display}, E.mtext(tex)))
    for block in root.select("pre"):
        _plain_code(block)


def bracket_readings(root: Element) -> None:
    """Ruby as it is written where nothing can stand above the line."""
    root.remove("rp")
    for reading in root.select("rt"):
        reading.replace_with(Text(f"({reading.text.strip()})" if reading.text.strip() else ""))


def _plain_code(block: Element) -> None:
    """Highlighters make an element of each line, and name the language on any wrapper."""
    for line in block.select("div, p, li, span.line, span.code-line, span.token-line"):
        following = line.next_sibling
        is_ended = line.text.endswith("\n") or line.select_one("br") is not None
        if line.tag != "span":
            line.tag = "span"
        if isinstance(following, Element) and following.tag != "br" and not is_ended:
            line.insert_after(Text("\n"))
    code = block.select_one("code")
    holders = [each for each in (code, block, block.parent) if isinstance(each, Element)]
    names = (
        f"{each.attr('class') or ''} lang-{each.attr('data-lang') or each.attr('data-language') or ''}"
        for each in holders
    )
    if language := _LANGUAGE.search(" ".join(names)):
        if code is None:
            block.wrap_children(code := Element("code"))
        code.attrs["class"] = f"language-{language[1]}"

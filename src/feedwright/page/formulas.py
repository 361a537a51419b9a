"""Formulas as KaTeX, MathJax and MediaWiki mark them up, each turned into one `<math>` element."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from turbohtml import Element, Text

# Each holds a drawing of the formula, and most hold its MathML too, hidden for screen readers.
_RENDERED = (
    ".katex-display, .katex, mjx-container, .mwe-math-element, .MathJax_Display, .MathJax_SVG_Display, "
    ".MJXc-display, .MathJax, .MathJax_SVG, .MathJax_CHTML"
)
_DISPLAYED = ".katex-display, [display=true], [display=block], [class*=_Display], .MJXc-display"
_SOURCE = "script[type^='math/tex']"
_TOKENS = frozenset({"mi", "mn", "mo", "mtext"})
_LAYOUTS = {
    *("math", "mrow", "mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mtable", "mtr", "mtd", "TeXAtom", "texatom"),
}
# For each output, the places in which MathJax draws the parts that MathML has first, second and third.
_DRAWN_ORDER = {
    ("g", "msubsup"): (0, 2, 1),
    ("mjx", "msubsup"): (0, 2, 1),
    ("mjx", "mover"): (1, 0),
    ("mjx", "mroot"): (1, 0),
}
_GLYPH = re.compile(r"\b(?:mjx-c)?([0-9A-F]{2,5})\b")
_DEEPEST = 100


def settle_formulas(root: Element) -> None:
    root.remove(".MathJax_Preview, annotation-xml")
    for source in root.select(_SOURCE):
        drawn = source.previous_sibling
        if isinstance(drawn, Element) and drawn.matches(_RENDERED):
            if (math := drawn.select_one("math")) is not None:
                math.attrs["alttext"] = _tex_in(source)
                continue
            drawn.extract()
        source.replace_with(_from_tex(_tex_in(source), "display" in (source.attr("type") or "")))
    for drawn in root.select(f":is({_RENDERED}):not(:is({_RENDERED}) *)"):
        _replace(drawn)


def _tex_in(source: Element) -> str:
    return source.text.strip().removeprefix("% <![CDATA[").removesuffix("%]]>").strip()


def _replace(drawn: Element) -> None:
    math = drawn.select_one("math")
    stating = drawn.select_one("[data-latex], img[alt]")
    tex = drawn.attr("data-latex") or drawn.attr("aria-label")
    if stating is not None:
        tex = stating.attr("data-latex") or stating.attr("alt") or tex
    if math is None and tex:
        math = _from_tex(tex, is_displayed=False)
    if math is None:
        math = next((part for part in _undrawn(drawn, 0) if part.tag == "math"), None)
    if math is None:
        _keep_drawing(drawn)
        return
    if drawn.matches(_DISPLAYED):
        math.attrs["display"] = "block"
    drawn.replace_with(math.extract())


def _from_tex(tex: str, is_displayed: bool) -> Element:
    math = Element("math", {"alttext": tex, "display": "block" if is_displayed else "inline"})
    shown = Element("mtext")
    shown.text = tex
    math.append(shown)
    return math


def _undrawn(drawing: Element, depth: int) -> Iterator[Element]:
    """The MathML within a drawing by MathJax, which names each part's kind and each glyph's code point."""
    for child in drawing.children if depth < _DEEPEST else ():
        if not isinstance(child, Element):
            continue
        kind = child.attr("data-mml-node") or child.tag.removeprefix("mjx-")
        if kind not in _TOKENS | _LAYOUTS:
            yield from _undrawn(child, depth + 1)
            continue
        element = Element("mrow" if kind.lower() == "texatom" else kind)
        if kind in _TOKENS:
            codes = (_GLYPH.search(e.attr("data-c") or e.attr("class") or "") for e in child.select("*"))
            glyphs = child.text.strip() or "".join(chr(int(code[1], 16)) for code in codes if code)
            element.text = unicodedata.normalize("NFKC", glyphs).encode(errors="ignore").decode()
        else:
            parts = [part for part in _undrawn(child, depth + 1) if (part.tag, part.text) != ("mo", "√")]
            if kind == "munderover" and len(parts) == 2:
                # Drawn in HTML, it is its upper part over a `munder`.
                kind = element.tag = "mover"
            order = _DRAWN_ORDER.get((child.tag.partition("-")[0], kind), ())
            element.extend([parts[place] for place in order] if len(order) == len(parts) else parts)
        yield element


def _keep_drawing(drawn: Element) -> None:
    """KaTeX can be told to write no MathML. It stacks the parts of a script or a fraction from the bottom up."""
    for hidden in drawn.select("[aria-hidden]"):
        del hidden.attrs["aria-hidden"]
    drawn.remove(".vlist-s")
    for index in drawn.select(".sqrt > :is(.root, .katex-root)"):
        index.tag = "sup"
    for radicand in drawn.select(".sqrt > .vlist-t"):
        radicand.insert_before(Text("√("))
        radicand.insert_after(Text(")"))
    for stack in reversed(drawn.select(":is(.msupsub, .mfrac) > .vlist-t")):
        rows = [row for row in stack.select(":scope > .vlist-r > .vlist > span") if row.text.strip()]
        if stack.matches(".mfrac > *"):
            stack.text = "/".join(f"({row.text})" for row in reversed(rows))
        else:
            for row, tag in zip(
                rows, ("sub", "sup") if stack.has_class("vlist-t2") else ("sup",), strict=False
            ):
                row.tag = tag
    for script in drawn.select(".msupsub:not(:has(sub, sup))"):
        script.tag = "sup"

"""Formulas as KaTeX, MathJax and MediaWiki mark them up, each turned into one `<math>` element."""

from __future__ import annotations

from feedwright.page import Element

# Each holds a drawing of the formula, and most hold its MathML too, hidden for screen readers.
_RENDERED = (
    ".katex-display, .katex, mjx-container, .mwe-math-element, .MathJax_Display, .MathJax_SVG_Display, "
    ".MJXc-display, .MathJax, .MathJax_SVG, .MathJax_CHTML"
)
_DISPLAYED = ".katex-display, [display=true], [display=block], [class*=_Display], .MJXc-display"
_SOURCE = "script[type^='math/tex']"


def settle_formulas(root: Element) -> None:
    root.remove(".MathJax_Preview")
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


def _keep_drawing(drawn: Element) -> None:
    """KaTeX can be told to write no MathML. It stacks the parts of a script or a fraction from the bottom up."""
    for hidden in drawn.select("[aria-hidden]"):
        del hidden.attrs["aria-hidden"]
    drawn.remove(".vlist-s")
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

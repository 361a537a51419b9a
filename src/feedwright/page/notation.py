"""Formulas, and raised and lowered text, on one line of plain text."""

from __future__ import annotations

import re

from turbohtml import Element

_SCRIPTS = {
    "sup": ("^", str.maketrans("0123456789+-−=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")),
    "sub": ("_", str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")),
}
_FIGURES = re.compile(r"[0-9+\-−=()]+")
# Ordinal endings, abbreviations, signs and the marks of notes mean the same on the line.
_SAME_ON_THE_LINE = re.compile(
    r"st|nd|rd|th|[eè](?:re?|me)?s?|res?|nde|ll?es?|mes?|[oa]s?|TM|SM|\W*|\[.*\]|\d+(?:, ?\d+)+"
)
_ATOM = re.compile(r"[\d.]+|[^\W\d]+|.|\([^()]*\)")
_TEX_STYLE = re.compile(r"\{\\(?:display|text)style\s*(.*)\}", re.DOTALL)
_SHAPES = {
    "msup": ("sup",),
    "msub": ("sub",),
    "msubsup": ("sub", "sup"),
    "mover": ("sup",),
    "munder": ("sub",),
    "munderover": ("sub", "sup"),
}
_ACCENTS = {"^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "¯": "\u0304", "˙": "\u0307", "→": "\u20d7"}
_JOINTS = {"mtable": "; ", "mtr": ", "}
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))
_DEEPEST = 60
_LONGEST_SCRIPT = 30


def script_text(element: Element) -> str:
    """A `sup` or `sub` element, such that 10³ does not read as 103."""
    text = " ".join(element.text.split())
    if len(text) > _LONGEST_SCRIPT or (" " in text and re.search(r"[^\W\d]{4}", text)):
        return element.text  # Small print, such as a picture's credit.
    before = element.previous_sibling
    # After a lone letter, "a" or "e" is a power.
    is_variable = text.isalpha() and before is not None and re.search(r"\b[a-mo-z]$", before.text[-2:])
    if element.tag == "sup" and _SAME_ON_THE_LINE.fullmatch(text) and not (is_variable or text in "+-−"):
        return element.text
    return (_script(element.tag, text) if text else "") + " " * element.text[-1:].isspace()


def tex_of(math: Element) -> str | None:
    """The TeX that a `math` element was made from, if it says."""
    note = math.select_one("annotation[encoding*=tex i]:not([encoding^='text/' i])")
    tex = " ".join((note.text if note is not None else math.attr("alttext") or "").split())
    styled = _TEX_STYLE.fullmatch(tex)
    return (styled[1] if styled else tex) or None


def math_text(math: Element) -> str:
    """A `math` element as its TeX, or else in the manner of a calculator: (a+b)/2, x², √(x+1)."""
    return tex_of(math) or " ".join(_linear(math, 0).translate(_INVISIBLE).split())


def _linear(element: Element, depth: int) -> str:
    tag = element.tag
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    inner = [child for child in element.children if isinstance(child, Element)]
    if not inner or depth > _DEEPEST:
        is_word = tag == "mtext" or (tag in ("mi", "mo") and len(element.text.strip()) > 1)
        return f" {element.text} " if is_word else element.text.strip()
    parts = [_linear(child, depth + 1) for child in inner]
    if tag in _SHAPES:
        if tag == "mover" and (accent := _ACCENTS.get(parts[-1].strip())):
            return _grouped(parts[0]) + accent
        scripts = (_script(kind, part.strip()) for kind, part in zip(_SHAPES[tag], parts[1:], strict=False))
        is_stacked = tag == "mover" and inner[0].tag == "munder"
        text = (parts[0].strip() if is_stacked else _grouped(parts[0])) + "".join(scripts)
        # What follows must not read as more of the script.
        return text.rstrip() + " " * text[-1:].isascii()
    if tag == "mfrac":
        return f" {'/'.join(map(_grouped, parts))} "
    if tag == "msqrt":
        return f"√{_grouped(''.join(parts))}"
    if tag == "mroot":
        return f"{_grouped(parts[0])}^(1/{_grouped(parts[-1])})"
    if tag == "mfenced":
        return f"{element.attr('open') or '('}{', '.join(parts)}{element.attr('close') or ')'}"
    return _JOINTS.get(tag, "").join(parts)


def _script(kind: str, text: str) -> str:
    mark, figures = _SCRIPTS[kind]
    return text.translate(figures) if _FIGURES.fullmatch(text) else mark + _grouped(text)


def _grouped(text: str) -> str:
    text = text.strip()
    return text if _ATOM.fullmatch(text) else f"({text})"

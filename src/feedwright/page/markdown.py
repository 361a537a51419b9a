"""Sanitised HTML as Markdown."""

from __future__ import annotations

import re
import unicodedata

from turbohtml import Element, Markdown, Node, Text

from feedwright.page.notation import math_text, tex_of

_KINDS = {"b": "strong", "strong": "strong", "i": "em", "em": "em", "s": "del", "del": "del"}
_MARKS = {"strong": "**", "em": "*", "del": "~~"}
_EMPHASIS = ", ".join(_MARKS)
_MARKDOWN_BLOCKS = "p, div, h1, h2, h3, h4, h5, h6, ul, ol, dl, table, blockquote, pre, figure, hr, br + br"
_UNMARKED = "abbr, bdi, cite, ins, mark, small, time, u"
_ODD_SPACE = re.compile(r"[^\S\n ]")


_TEX_OUT_OF_HTML = str.maketrans({"<": r"\lt ", ">": r"\gt ", "`": "'"})


def to_markdown(root: Element) -> str:
    """Changes `root`. Raised and lowered text, for which Markdown has no sign, is the only HTML left."""
    _free_code(root)
    _name_media(root)
    _settle_formulas(root)
    _simplify(root)
    for element in root.select(_EMPHASIS):
        _join_next(element)
    root.normalize()
    for element in reversed(root.select(_EMPHASIS)):
        _move_spaces_out(element)
    for element in root.select(_EMPHASIS):
        _free_edges(element)
    converters = dict.fromkeys(_MARKS, _marked) | {"sub": _script, "sup": _script, "math": _formula}
    options = Markdown(tables=Markdown.Tables(cell_blocks="text"), converters=converters)
    return root.to_markdown(options).strip()


def _free_code(root: Element) -> None:
    """A cell of a Markdown table has one line, so a table that holds code becomes a run of blocks."""
    for table in root.select("table:has(pre)"):
        for part in (table, *table.select("caption, thead, tbody, tfoot, tr, th, td")):
            part.tag = "div"


def _name_media(root: Element) -> None:
    for player in root.select("audio, video"):
        file = player if player.attr("src") else player.select_one("source[src]")
        if file is not None and (address := file.attr("src")):
            link = Element("a", {"href": address})
            link.text = player.attr("title") or address
            player.replace_with(link)


def _settle_formulas(root: Element) -> None:
    """Leaves each formula with its TeX as `alttext`, or turns it into text if it has none."""
    for formula in root.select("math"):
        if tex := tex_of(formula):
            formula.attrs["alttext"] = tex
        else:
            formula.replace_with(Text(math_text(formula)))


def _formula(element: Element, inner: str) -> str:
    # Where dollars mean nothing the TeX is read as Markdown, and must then make no tag or link.
    tex = " ".join((element.attr("alttext") or "").translate(_TEX_OUT_OF_HTML).split())
    mark = "$$" if element.attr("display") == "block" else "$"
    return mark + tex.replace("](", "] (").replace("]:", "] :") + mark


def _script(element: Element, inner: str) -> str:
    return f"<{element.tag}>{inner}</{element.tag}>" if inner.strip() else inner


def _marked(element: Element, inner: str) -> str:
    mark = _MARKS[element.tag]
    return f"{mark}{inner}{mark}" if inner.strip() else inner


def _simplify(root: Element) -> None:
    for element in root.select(_UNMARKED):
        element.unwrap()
    for element in list(root.iter_elements(tuple(_KINDS))):
        element.tag = _KINDS[element.tag]
    for element in root.select(f"strong strong, em em, del del, :is({_EMPHASIS}):has({_MARKDOWN_BLOCKS})"):
        element.unwrap()
    root.normalize()
    for node in root.descendants:
        # A no-break space at the edge of a line would come out as an entity.
        if isinstance(node, Text) and _ODD_SPACE.search(node.data) and node.closest("pre") is None:
            node.data = _ODD_SPACE.sub(" ", node.data)


def _move_spaces_out(element: Element) -> None:
    for edge, insert in ((0, element.insert_before), (-1, element.insert_after)):
        while element.children and _is_blank(element.children[edge]):
            insert(element.children[edge].extract())
        if (
            element.children
            and isinstance(text := element.children[edge], Text)
            and text.data[edge].isspace()
        ):
            text.data = text.data.rstrip() if edge else text.data.lstrip()
            insert(Text(" "))


def _is_blank(node: Node) -> bool:
    return node.tag == "br" if isinstance(node, Element) else not node.text.strip()


def _join_next(element: Element) -> None:
    while isinstance(following := element.next_sibling, Element) and following.tag == element.tag:
        for child in list(following.children):
            element.append(child)
        following.extract()


def _free_edges(element: Element) -> None:
    """Markdown sees no emphasis whose edge has punctuation inside and a letter outside, as in `**Note:**text`."""
    for edge, neighbour in ((0, element.previous_sibling), (-1, element.next_sibling)):
        touching = neighbour.text[-1 - edge] if neighbour is not None and neighbour.text else " "
        if not _is_letter(touching) or not element.children:
            continue
        inner: Node = element.children[edge]
        if not (isinstance(inner, Text) and any(map(_is_letter, inner.data))):
            element.unwrap()
            return
        letters = [place for place, character in enumerate(inner.data) if _is_letter(character)]
        if edge == 0:
            element.insert_before(Text(inner.data[: letters[0]]))
            inner.data = inner.data[letters[0] :]
        else:
            element.insert_after(Text(inner.data[letters[-1] + 1 :]))
            inner.data = inner.data[: letters[-1] + 1]


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] not in "PSZ" and not character.isspace()

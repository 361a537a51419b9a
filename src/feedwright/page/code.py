"""Code as highlighters mark it up, turned into plain `<pre><code>` with its lines and its language."""

from __future__ import annotations

import re

from turbohtml import Element, Text

_LINE_NUMBERS = (
    ".gutter, .lineno, .linenos, .linenodiv, .lnt, .ln, .line-numbers-rows, .rouge-gutter, .blob-num, "
    ".hljs-ln-numbers, .crayon-nums, .urvanov-syntax-highlighter-nums, .line-number, .linenumber, "
    ".react-syntax-highlighter-line-number, .cm-gutters, .CodeMirror-linenumber, .select-none, "
    "[aria-hidden=true], span:is([style*=user-select], [style*=padding])"
)
_CODE_CELL = (
    "td:is(.code, .blob-code, .hljs-ln-code, .crayon-code, .urvanov-syntax-highlighter-code, .rouge-code), "
    "td:has(pre)"
)
_STYLED_AS_CODE = (
    ":is(div, code):is([style*='white-space:pre'], [style*='white-space: pre'])"
    ":is(code, [style*=monospace]), .cm-content, .CodeMirror-code"
)
_LINE = "div, p, li, tr, pre, .line, .code-line, .token-line, .ec-line, [data-line]"
_LANGUAGE = re.compile(r"(?:^|\s)(?:lang(?:uage)?-|highlight-source-|brush: ?|sourceCode )([\w+#-]{1,30})")
_ONLY_NUMBERS = re.compile(r"[\d\s]*")
_NAMED_ANCESTORS = 3


def settle_code(root: Element) -> None:
    for table in reversed(root.select(f"table:has({_CODE_CELL})")):
        _replace_table(table)
    for element in root.select(_STYLED_AS_CODE):
        is_block = element.tag == "div" or "\n" in element.text.strip()
        if is_block and element.closest("pre") is None:
            element.tag = "pre"
    for block in root.select("pre:not(pre *)"):
        _flatten(block)


def _replace_table(table: Element) -> None:
    """A table that only sets code beside its line numbers."""
    cells = table.select("td, th")
    code = [cell for cell in cells if not _ONLY_NUMBERS.fullmatch(cell.text) or cell.matches(".blob-code")]
    code = code if len(cells) == 2 else [cell for cell in cells if cell.matches(_CODE_CELL)]
    others = set(cells) - set(code)
    is_listing = all(_ONLY_NUMBERS.fullmatch(cell.text) for cell in others)
    if not code or not is_listing or len({cell.parent for cell in code}) < len(code):
        return
    block = Element("pre", {"class": table.attr("class") or ""})
    for cell in code:
        cell.tag = "div"
        block.append(cell)
    table.replace_with(block)


def _flatten(block: Element) -> None:
    language = _language(block)
    block.remove("button, script, style, svg")
    for number in block.select(_LINE_NUMBERS):
        if _ONLY_NUMBERS.fullmatch(number.text) and not number.text.isspace():
            number.extract()
    for line_break in block.select("br"):
        line_break.replace_with(Text("\n"))
    for line in reversed(block.select(_LINE)):
        _end_line(line)
    # Letters and notices are also set in `pre`, and have links.
    for element in block.select(":not(a[href], img, b, strong, i, em, sub, sup, del, ins)"):
        element.unwrap()
    block.normalize()
    for node in block.descendants:
        if isinstance(node, Text) and "\xa0" in node.data:
            node.data = node.data.replace("\xa0", " ")
    for name in ("class", "id"):
        if name in block.attrs:
            del block.attrs[name]
    block.wrap_children(Element("code", {"class": f"language-{language}"} if language else {}))


def _end_line(line: Element) -> None:
    """A line that only its element ends gets a line break. Between `div`s, white space is the page's own."""
    after = line.next_sibling
    if line.tag != "span":
        for neighbour in (line.previous_sibling, after):
            if isinstance(neighbour, Text) and neighbour.data.isspace():
                neighbour.data = ""
    if not line.text.endswith("\n") and not (isinstance(after, Text) and after.data.startswith("\n")):
        line.append(Text("\n"))


def _language(block: Element) -> str | None:
    around = [each for each in block.ancestors if isinstance(each, Element) and each.tag in ("div", "figure")]
    for element in (*block.select("code, pre")[:2], block, *around[:_NAMED_ANCESTORS]):
        stated = element.attr("data-language") or element.attr("data-lang")
        if found := _LANGUAGE.search(f"language-{stated}" if stated else element.attr("class") or ""):
            return found[1].lower()
    return None

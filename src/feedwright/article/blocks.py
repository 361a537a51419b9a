"""A page as a flat run of blocks (paragraphs, headings, cells, images), and blocks as plain text."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import accumulate, pairwise

from feedwright.article.words import letters_of, weight_of
from feedwright.page import Element, Node, Page, Text

# Stands for <br>. It counts as white space, and unlike "\n" it does not occur in a page's source.
LINE_BREAK = "\u2028"
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCK_TAGS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "li", "main"),
    *("nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element, with what lies inside it: `blocks[start:end]` of its outline."""

    element: Element
    parent: Box | None
    start: int
    end: int = 0

    def lineage(self) -> Iterator[Box]:
        """This box, then each one around it."""
        box: Box | None = self
        while box is not None:
            yield box
            box = box.parent


@dataclass(slots=True, eq=False)
class Block:
    """A run of inline content."""

    box: Box
    nodes: list[Node] = field(default_factory=list)
    """Its text nodes and images."""
    raw: str = ""
    """Its text, spaced as in the source."""
    text: str = ""
    letters: str = ""
    weight: int = 0
    link_weight: int = 0
    italic_weight: int = 0

    @property
    def tag(self) -> str:
        return self.box.element.tag

    @property
    def link_share(self) -> float:
        return self.link_weight / max(self.weight, 1)

    def within(self, selector: str) -> bool:
        return self.box.element.closest(selector) is not None

    def remove(self) -> None:
        for node in self.nodes:
            node.extract()


class Outline:
    """The blocks and boxes under `root`, each in document order."""

    def __init__(self, root: Element) -> None:
        self.root = Box(root, None, 0)
        self.boxes = [self.root]
        self.blocks: list[Block] = []
        self._open = Block(self.root)
        self._pieces: list[str] = []
        self._walk(root)

    def inside(self, box: Box) -> list[Block]:
        return self.blocks[box.start : box.end]

    def keep_only(self, kept: Collection[Block]) -> None:
        """Remove every other block from the tree, and every box that this leaves empty."""
        for block in self.blocks:
            if block not in kept:
                block.remove()
        counts = [0, *accumulate(block in kept for block in self.blocks)]
        for box in self.boxes[1:]:
            # An empty cell holds its column in place.
            if counts[box.end] == counts[box.start] and box.element.tag not in ("td", "th"):
                box.element.extract()

    def _walk(self, root: Element) -> None:
        # A stack, since pages nest deeper than Python recurses.
        stack = [(iter(root.children), self.root, True, False, False)]
        while stack:
            children, box, opened_box, linked, italic = stack[-1]
            node = next(children, None)
            if node is None:
                stack.pop()
                if opened_box:
                    self._start_block(box.parent or box)
                    box.end = len(self.blocks)
            elif isinstance(node, Text):
                self._add_text(node, linked, italic)
            elif isinstance(node, Element):
                inner = self._enter(node, box)
                linked = linked or (node.tag == "a" and (node.attr("href") or "#")[0] != "#")
                stack.append(
                    (iter(node.children), inner, inner is not box, linked, italic or node.tag in ("em", "i"))
                )

    def _enter(self, element: Element, box: Box) -> Box:
        if element.tag in BLOCK_TAGS:
            self._start_block(box)
            box = self._open.box = Box(element, box, len(self.blocks))
            self.boxes.append(box)
        elif element.tag == "img":
            self._open.nodes.append(element)
        elif element.tag == "br":
            if self._pieces[-1:] == [LINE_BREAK]:
                self._start_block(box)
            else:
                self._pieces.append(LINE_BREAK)
        return box

    def _add_text(self, node: Text, linked: bool, italic: bool) -> None:
        data = node.data
        if data.isspace():
            if self._pieces[-1:] != [LINE_BREAK]:
                self._pieces.append(data)
            return
        self._pieces.append(data)
        self._open.nodes.append(node)
        if linked or italic:
            weight = weight_of(" ".join(data.split()))
            self._open.link_weight += weight * linked
            self._open.italic_weight += weight * italic

    def _start_block(self, box: Box) -> None:
        block = self._open
        if block.nodes:
            block.raw = "".join(self._pieces)
            block.text = " ".join(block.raw.split())
            block.letters = letters_of(block.text)
            block.weight = weight_of(block.text)
            self.blocks.append(block)
        self._open = Block(box)
        self._pieces = []


_ANY_BLOCK = ", ".join(sorted(BLOCK_TAGS))
_SPARE_SPACE = re.compile(r"[ \t\r\n]{2,}")


def outline_of(html: str) -> Outline:
    return Outline(_parse(html))


def _parse(html: str) -> Element:
    return Page(f"<!doctype html><body>{html}", "").document.select("body")[0]


def paragraphs_to_html(text: str) -> str:
    return "".join(
        f"<p>{escape(line.strip(), quote=False)}</p>" for line in text.splitlines() if line.strip()
    )


def tidied(html: str) -> str:
    """Sanitised markup without the page's layout: its wrappers, indentation and spare image sources."""
    root = _parse(html)
    root.remove("source:not(audio *, video *)")
    for inner in root.select("figcaption figcaption"):
        inner.tag = "div"
    for wrapper in reversed(root.select("div:not([dir], [lang])")):
        children = [
            child for child in wrapper.children if not (isinstance(child, Text) and child.data.isspace())
        ]
        is_block = [isinstance(child, Element) and child.tag in BLOCK_TAGS for child in children]
        if all(is_block) and children:
            wrapper.unwrap()
        elif wrapper.select_one(_ANY_BLOCK) is None:
            wrapper.tag = "p"
    root.remove("p:not(:has(*)):empty")
    root.normalize()
    for node in root.descendants:
        if isinstance(node, Text) and _SPARE_SPACE.search(node.data) and node.closest("pre") is None:
            node.data = _SPARE_SPACE.sub("\n" if node.data.isspace() else " ", node.data)
    return root.inner_html.strip()


def text_blocks(outline: Outline) -> list[Block]:
    """Captions describe pictures, which plain text lacks."""
    return [block for block in outline.blocks if block.text and not block.within("figcaption")]


def plain_text(blocks: list[Block]) -> str:
    """A blank line between paragraphs, a line for each list item and table row."""
    pieces = [_lines(block) for block in blocks[:1]]
    for before, block in pairwise(blocks):
        pieces += [_separator(before, block), _lines(block)]
    return "".join(pieces)


def _lines(block: Block) -> str:
    if block.within("pre"):
        return block.raw.replace(LINE_BREAK, "\n").strip("\n").rstrip()
    lines = (" ".join(line.split()) for line in block.raw.split(LINE_BREAK))
    return "\n".join(line for line in lines if line)


def _separator(before: Block, block: Block) -> str:
    if before.box is block.box or before.tag not in ("li", "td", "th") or block.tag not in ("li", "td", "th"):
        return "\n\n"
    return " | " if block.tag != "li" and before.box.parent is block.box.parent else "\n"

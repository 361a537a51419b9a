"""Markup as a flat run of blocks (paragraphs, headings, cells, images), tidied or as plain text."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from feedwright.article.words import letters_of, weight_of
from feedwright.page import Element, Node, Page, Text
from feedwright.page.notation import math_text, script_text

# Stands for <br>. It counts as white space, and unlike "\n" it does not occur in a page's source.
LINE_BREAK = "\u2028"
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCK_TAGS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "li", "main"),
    *("nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}

_ANY_BLOCK = ", ".join(sorted(BLOCK_TAGS))
_PICTURES = frozenset({"img", "video", "audio"})
_NOTATION = frozenset({"math", "sup", "sub", "rt", "rp", "rtc"})
_FORMULA_PICTURE = "img[alt]:is([src*=latex i], [src*='/math/'], [src*=mathtex], [src*='equation?'])"
_SPARE_SPACE = re.compile(r"[ \t\r\n]{2,}")


@dataclass(slots=True, eq=False)
class Container:
    """A block-level element, with what lies inside it: `blocks[start:end]` of its layout."""

    element: Element
    parent: Container | None
    start: int
    end: int = 0

    def lineage(self) -> Iterator[Container]:
        """This container, then each one around it."""
        container: Container | None = self
        while container is not None:
            yield container
            container = container.parent


@dataclass(slots=True, eq=False)
class Block:
    """A run of inline content."""

    container: Container
    nodes: list[Node] = field(default_factory=list)
    """Its text nodes, pictures and formulas."""
    raw: str = ""
    """Its text, spaced as in the source."""
    text: str = ""
    letters: str = ""
    weight: int = 0
    link_weight: int = 0
    italic_weight: int = 0
    has_formula: bool = False

    @property
    def tag(self) -> str:
        return self.container.element.tag

    @property
    def link_share(self) -> float:
        return self.link_weight / max(self.weight, 1)

    @property
    def is_notation(self) -> bool:
        """Code or a formula, which is no sentence and may differ from the last by a sign alone."""
        return self.has_formula or self.within("pre")

    def within(self, selector: str) -> bool:
        return self.container.element.closest(selector) is not None

    def remove(self) -> None:
        for node in self.nodes:
            node.extract()


class Layout:
    """The blocks and containers under `root`, each in document order."""

    def __init__(self, root: Element) -> None:
        self.root = Container(root, None, 0)
        self.containers = [self.root]
        self.blocks: list[Block] = []
        self._open = Block(self.root)
        self._pieces: list[str] = []
        self._walk(root)

    def inside(self, container: Container) -> list[Block]:
        return self.blocks[container.start : container.end]

    def keep_only(self, kept: Collection[Block]) -> None:
        """Remove every other block from the tree, and every container that this leaves empty."""
        for block in self.blocks:
            if block not in kept:
                block.remove()
        counts = [0, *accumulate(block in kept for block in self.blocks)]
        for container in self.containers[1:]:
            # An empty cell holds its column in place.
            if counts[container.end] == counts[container.start] and container.element.tag not in ("td", "th"):
                container.element.extract()

    def _walk(self, root: Element) -> None:
        # A stack, since pages nest deeper than Python recurses.
        stack = [(iter(root.children), self.root, True, False, False)]
        while stack:
            children, container, is_opened, linked, italic = stack[-1]
            node = next(children, None)
            if node is None:
                stack.pop()
                if is_opened:
                    self._start_block(container.parent or container)
                    container.end = len(self.blocks)
            elif isinstance(node, Text):
                self._add_text(node, linked, italic)
            elif isinstance(node, Element) and (text := _notation_text(node)) is not None:
                self._pieces.append(text)
                self._open.nodes.append(node)
                self._open.has_formula |= node.tag in ("math", "img")
            elif isinstance(node, Element):
                inner = self._enter(node, container)
                linked = linked or (node.tag == "a" and (node.attr("href") or "#")[0] != "#")
                stack.append(
                    (
                        iter(node.children),
                        inner,
                        inner is not container,
                        linked,
                        italic or node.tag in ("em", "i"),
                    )
                )

    def _enter(self, element: Element, container: Container) -> Container:
        if element.tag in BLOCK_TAGS:
            self._start_block(container)
            container = self._open.container = Container(element, container, len(self.blocks))
            self.containers.append(container)
        elif element.tag in _PICTURES:
            self._open.nodes.append(element)
        elif element.tag == "br":
            if self._pieces[-1:] == [LINE_BREAK]:
                self._start_block(container)
            else:
                self._pieces.append(LINE_BREAK)
        return container

    def _add_text(self, node: Text, linked: bool, italic: bool) -> None:
        data = node.data
        if data.isspace():
            if self._pieces[-1:] != [LINE_BREAK] or node.closest("pre") is not None:
                self._pieces.append(data)
            return
        self._pieces.append(data)
        self._open.nodes.append(node)
        if linked or italic:
            weight = weight_of(" ".join(data.split()))
            self._open.link_weight += weight * linked
            self._open.italic_weight += weight * italic

    def _start_block(self, container: Container) -> None:
        block = self._open
        if block.nodes:
            block.raw = "".join(self._pieces)
            block.text = " ".join(block.raw.split())
            block.letters = letters_of(block.text)
            block.weight = weight_of(block.text)
            self.blocks.append(block)
        self._open = Block(container)
        self._pieces = []


def _notation_text(element: Element) -> str | None:
    """The plain text of an element that is read as a whole. Ruby's readings would break up their words."""
    tag = element.tag
    if tag == "img" and element.matches(_FORMULA_PICTURE):
        return element.attr("alt")
    if tag not in _NOTATION:
        return None
    if tag == "math":
        return f" {math_text(element)} " if element.attr("display") == "block" else math_text(element)
    if tag in ("sup", "sub"):
        return script_text(element) if element.select_one(_ANY_BLOCK) is None else None
    return ""


def layout_of(html: str) -> Layout:
    return Layout(_parse(html))


def _parse(html: str) -> Element:
    return Page(f"<!doctype html><body>{html}", "").document.select("body")[0]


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


def text_blocks(layout: Layout) -> list[Block]:
    """Captions describe pictures, which plain text lacks."""
    return [block for block in layout.blocks if block.text and not block.within("figcaption")]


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
    if before.container is block.container or not {before.tag, block.tag} <= {"li", "td", "th"}:
        return "\n\n"
    return " | " if block.tag != "li" and before.container.parent is block.container.parent else "\n"

"""The page's tree as flat arrays in document order, and where each element stands in it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Container
from functools import cached_property
from itertools import accumulate

from feedwright.extraction.listing import vocabulary as v
from feedwright.page import Element, Page, Text

# Starts a text that begins a new line. `str.split` takes it for white space.
LINE_BREAK = "\x1e"
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_INDEXED = HEADINGS | {"a", "img", "time"}
_UNREAD = frozenset(
    {"script", "style", "svg", "head", "select", "textarea", "iframe", "math", "rt", "rp", "audio"}
)
INLINE = frozenset(
    {"a", "span", "b", "i", "em", "strong", "font", "small", "big", "u", "s", "sup", "sub", "mark", "abbr"}
    | {"time", "code", "cite", "q", "img", "wbr", "nobr", "bdi", "bdo", "ruby", "ins", "del", "label", "tt"}
)
# Browsers stop nesting at this depth too.
_DEEPEST = 512
_MENUS = "nav, footer, [role=navigation], ul:is([class*=menu], [class*=nav], [id*=menu]):not(nav *)"
_LARGE_MENU = 8
_MENU_ENTRY_LENGTH = 28
_NUMBER = re.compile(r"\d+")
_FIRST_IDEOGRAPH = "\u2e80"

_WRAPPER_MARKS = v.MAIN | v.CONTENT | v.STORY | v.LIST | v.ARTICLE
_MOST_COLUMNS = 20
_MOST_TEXTS_OF_A_CARD = 40
_HIDING = '[hidden], [style*="display:none" i], [style*="display: none" i]'
_TELLING = "[role], [itemprop], a[rel]"


class Node:
    """An element. Its subtree is `nodes[index:end]` and its text is `texts[text_start:text_end]`."""

    __slots__ = (
        "element",
        "end",
        "index",
        "marks",
        "parent",
        "path",
        "tag",
        "text_end",
        "text_start",
        "zone",
    )

    end: int
    text_end: int
    # Set by `Places`, for the nodes that it is asked about.
    marks: int
    zone: int

    def __init__(self, element: Element, tag: str, parent: Node | None, index: int, text_start: int) -> None:
        self.element = element
        self.tag = tag
        self.parent = parent
        self.index = index
        self.text_start = text_start
        self.path = 0

    def holds(self, other: Node) -> bool:
        return self.index <= other.index < self.end


class Tree:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.nodes: list[Node] = []
        self.texts: list[str] = []
        """The text nodes that are not blank, each led by the space or line break before it."""
        self.owners: list[Node] = []
        """The parent of each text."""
        root = page.document.root or Element("html")
        # Site menus often hold most of a page's elements, and none of its stories, so they are not walked.
        menus = {
            menu: links for menu in root.select(_MENUS) if _is_large_menu(menu, links := menu.select("a"))
        }
        self.menu_hrefs = {link.attr("href") or "" for links in menus.values() for link in links}
        self._walk(root, menus)
        self.root = self.nodes[0]
        self.words = [" ".join(text.split()) for text in self.texts]
        """Each text with its white space folded."""
        self.weights = [0, *accumulate(map(text_weight, self.words))]
        landmarks = [node for node in self.nodes if node.tag in _INDEXED]
        self.anchors = [node for node in landmarks if node.tag == "a"]
        self.times = [node for node in landmarks if node.tag == "time"]
        self.headings = [
            node for node in landmarks if node.tag in HEADINGS and node.text_end > node.text_start
        ]
        self.heading_indexes = [node.index for node in self.headings]
        self.image_indexes = [node.index for node in landmarks if node.tag == "img"]

    def _walk(self, root: Element, menus: Container[Element]) -> None:
        nodes, texts, owners = self.nodes, self.texts, self.owners
        node = Node(root, root.tag, None, 0, 0)
        nodes.append(node)
        stack = [iter(root)]
        gap = LINE_BREAK
        while stack:
            for child in stack[-1]:
                if type(child) is Text:
                    data = child.data
                    if data.isspace():
                        gap = gap or " "
                    else:
                        texts.append(gap + data)
                        owners.append(node)
                        gap = ""
                elif type(child) is Element and (tag := child.tag) not in _UNREAD:
                    if tag not in INLINE:
                        gap = LINE_BREAK
                        if child in menus:
                            continue
                    node = Node(child, tag, node, len(nodes), len(texts))
                    nodes.append(node)
                    stack.append(iter(child if len(stack) < _DEEPEST else ()))
                    break
            else:
                stack.pop()
                node.end = len(nodes)
                node.text_end = len(texts)
                if node.tag not in INLINE:
                    gap = LINE_BREAK
                node = node.parent or node

    @cached_property
    def with_own_text(self) -> set[Node]:
        return set(self.owners)

    def text(self, start: int, end: int) -> str:
        if end - start == 1:
            return self.words[start]
        return " ".join("".join(self.texts[start:end]).split())

    def text_of(self, node: Node) -> str:
        return self.text(node.text_start, node.text_end)

    def weight(self, node: Node) -> int:
        return self.weights[node.text_end] - self.weights[node.text_start]

    def headings_in(self, node: Node) -> list[Node]:
        indexes = self.heading_indexes
        return self.headings[bisect_left(indexes, node.index) : bisect_left(indexes, node.end)]


def _is_large_menu(element: Element, anchors: list[Element]) -> bool:
    links = len(anchors)
    if links < _LARGE_MENU or element.select_one("main, h1, article, time"):
        return False
    text = " ".join(element.text.split())
    # Numbers make it a pager, or a list with dates.
    return text_weight(text) < links * _MENU_ENTRY_LENGTH and len(_NUMBER.findall(text)) < links / 3


def text_weight(text: str) -> int:
    """A length that compares across scripts: a Chinese or Japanese character says as much as three letters."""
    if text.isascii() or max(text[len(text) // 2], text[-1]) < _FIRST_IDEOGRAPH:
        return len(text)
    return len(text.encode(errors="replace"))


def count_between(indexes: list[int], start: int, end: int) -> int:
    return bisect_left(indexes, end) - bisect_left(indexes, start)


def common_ancestor(first: Node, last: Node) -> Node:
    while not first.holds(last) and first.parent:
        first = first.parent
    return first


def widest_between(node: Node, after: int, before: int) -> Node:
    """The largest subtree around `box` that holds neither the box at `after` nor the one at `before`."""
    while (parent := node.parent) and parent.index > after and parent.end <= before:
        node = parent
    return node


class Places:
    """Fills in `path`, `marks` and `zone` of the nodes that it is asked about, and of their ancestors.

    Two nodes share a path when their parents do and they have the same tag and a class name in common.
    `marks` is what the box says of itself, and `zone` adds what its ancestors say.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._paths: dict[tuple[tuple[int, str, int], str], int] = {}
        self._plain: dict[tuple[int, str, str], tuple[int, int]] = {}
        self._heads: dict[Node, list[int]] = {}
        document = tree.page.document
        self._attribute_marks = {
            element: v.read_names(
                element.attr("role") or element.attr("itemprop") or element.attr("rel") or ""
            )[0]
            for element in document.select(_TELLING)
        }
        for element in document.select(_HIDING):
            self._attribute_marks[element] = self._attribute_marks.get(element, 0) | v.HIDDEN
        root = tree.root
        root.path, root.marks, root.zone = 1, 0, 0

    def locate(self, node: Node) -> Node:
        if node.path:
            return node
        pending, parent = [], node
        while not parent.path:
            pending.append(parent)
            assert parent.parent is not None  # the root is located from the start
            parent = parent.parent
        while pending:
            child = pending.pop()
            element = child.element
            key = parent.path, child.tag, (classes := element.attr("class") or "")
            # Most elements repeat an earlier one in place and class, and have nothing else that tells.
            plain = (
                child.tag not in ("td", "dd")
                and child.text_end - child.text_start < _MOST_TEXTS_OF_A_CARD
                and not element.attr("id")
                and element not in self._attribute_marks
            )
            if plain and (known := self._plain.get(key)):
                child.path, child.marks = known
            else:
                marks, names = v.read_names(classes)
                child.marks = self._marks(child, marks)
                child.path = self._path(child, parent, names)
                if plain:
                    self._plain[key] = child.path, child.marks
            child.zone = parent.zone | child.marks
            parent = child
        return node

    def _marks(self, node: Node, class_marks: int) -> int:
        if node.tag == "body":
            return 0
        element = node.element
        marks = class_marks | v.TAG_MARKS.get(node.tag, 0) | self._attribute_marks.get(element, 0)
        if node.tag == "td" and node.parent:
            marks |= self._column_marks(node, node.parent)
        if node.tag in ("td", "dd") and node.text_start:
            head = self._tree.owners[node.text_start - 1]
            if head.tag in ("th", "dt") and head.parent is node.parent:
                marks |= v.column_marks(self._tree.words[node.text_start - 1][:40])
        if name := element.attr("id"):
            marks |= v.read_names(name.rstrip("0123456789"))[0]
        if marks & ~_WRAPPER_MARKS and node.text_end - node.text_start > 3 and self._wraps_the_page(node):
            return marks & _WRAPPER_MARKS
        return marks

    def _path(self, node: Node, parent: Node, names: tuple[str, ...]) -> int:
        if node.tag == "td":
            # Cells share a class for their look, and differ by the other, or else by their column.
            names = (f"{' '.join(names) or self._column(node, parent)} {node.marks & v.TITLE}",)
        paths, place = self._paths, (parent.path, node.tag, node.marks & v.MARGINS & ~v.HIDDEN)
        for name in names:
            if path := paths.get((place, name)):
                return path
        path = len(paths) + 2
        for name in names:
            paths[place, name] = path
        return path

    def _wraps_the_page(self, node: Node) -> bool:
        """Whether the element holds the page's subject, whatever its name says ("has-sidebar", an unclosed nav)."""
        tree = self._tree
        share = tree.weight(node) / tree.weights[-1]
        if share < 0.3:
            return False
        if node.element.select_one("main, [role=main], h1:not(:has(a, img), a *)"):
            return True
        # A very large menu is as heavy as a wrapper, but has short links only.
        return share > 0.7 and tree.weight(node) > 22 * len(node.element.select("a"))

    def _column_marks(self, cell: Node, row: Node) -> int:
        table = (row.parent and row.parent.parent) or row
        if table not in self._heads:
            first = table.element.select_one("tr")
            heads = first.select(":scope > th, thead td")[:_MOST_COLUMNS] if first else []
            self._heads[table] = [v.column_marks(head.text.strip()[:40]) for head in heads]
        marks = self._heads[table]
        column = self._column(cell, row) if len(marks) > 1 else _MOST_COLUMNS
        return marks[column] if column < len(marks) else 0

    def _column(self, cell: Node, row: Node) -> int:
        nodes, index, column = self._tree.nodes, row.index + 1, 0
        while index < cell.index and column < _MOST_COLUMNS:
            index, column = nodes[index].end, column + 1
        return column


def marks_between(node: Node, top: Node) -> int:
    """The marks of a located box and of its ancestors below `top`."""
    marks = 0
    current: Node | None = node
    while current is not None and current.index > top.index:
        marks |= current.marks
        current = current.parent
    return marks

"""The page's tree as flat arrays in document order, and where each element stands in it."""

from __future__ import annotations

import re
from bisect import bisect_left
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


class Box:
    """An element. Its subtree is `boxes[index:end]` and its text is `texts[text_start:text_end]`."""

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
    # Set by `Places`, for the boxes that it is asked about.
    marks: int
    zone: int

    def __init__(self, element: Element, tag: str, parent: Box | None, index: int, text_start: int) -> None:
        self.element = element
        self.tag = tag
        self.parent = parent
        self.index = index
        self.text_start = text_start
        self.path = 0

    def holds(self, other: Box) -> bool:
        return self.index <= other.index < self.end


class Outline:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.boxes: list[Box] = []
        self.texts: list[str] = []
        """The text nodes that are not blank, each led by the space or line break before it."""
        self.owners: list[Box] = []
        """The parent of each text."""
        self._walk(page.document.root or Element("html"))
        self.root = self.boxes[0]
        self.words = [" ".join(text.split()) for text in self.texts]
        """Each text with its white space folded."""
        self.weights = [0, *accumulate(map(text_weight, self.words))]
        landmarks = [box for box in self.boxes if box.tag in _INDEXED]
        self.anchors = [box for box in landmarks if box.tag == "a"]
        self.times = [box for box in landmarks if box.tag == "time"]
        self.headings = [box for box in landmarks if box.tag in HEADINGS and box.text_end > box.text_start]
        self.heading_indexes = [box.index for box in self.headings]
        self.image_indexes = [box.index for box in landmarks if box.tag == "img"]

    def _walk(self, root: Element) -> None:
        boxes, texts, owners = self.boxes, self.texts, self.owners
        box = Box(root, root.tag, None, 0, 0)
        boxes.append(box)
        stack = [iter(root)]
        gap = LINE_BREAK
        menus = _large_menus(root)
        while stack:
            for node in stack[-1]:
                if type(node) is Text:
                    data = node.data
                    if data.isspace():
                        gap = gap or " "
                    else:
                        texts.append(gap + data)
                        owners.append(box)
                        gap = ""
                elif type(node) is Element and (tag := node.tag) not in _UNREAD:
                    if tag not in INLINE:
                        gap = LINE_BREAK
                        if node in menus:
                            continue
                    box = Box(node, tag, box, len(boxes), len(texts))
                    boxes.append(box)
                    stack.append(iter(node if len(stack) < _DEEPEST else ()))
                    break
            else:
                stack.pop()
                box.end = len(boxes)
                box.text_end = len(texts)
                if box.tag not in INLINE:
                    gap = LINE_BREAK
                box = box.parent or box

    def text(self, start: int, end: int) -> str:
        if end - start == 1:
            return self.words[start]
        return " ".join("".join(self.texts[start:end]).split())

    def text_of(self, box: Box) -> str:
        return self.text(box.text_start, box.text_end)

    def weight(self, box: Box) -> int:
        return self.weights[box.text_end] - self.weights[box.text_start]

    def headings_in(self, box: Box) -> list[Box]:
        indexes = self.heading_indexes
        return self.headings[bisect_left(indexes, box.index) : bisect_left(indexes, box.end)]


def _large_menus(root: Element) -> set[Element]:
    """Site menus often hold most of a page's elements, and none of its stories, so they are not walked."""
    return set(filter(_is_large_menu, root.select(_MENUS)))


def _is_large_menu(element: Element) -> bool:
    links = len(element.select("a"))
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


def common_ancestor(first: Box, last: Box) -> Box:
    while not first.holds(last) and first.parent:
        first = first.parent
    return first


def widest_between(box: Box, after: int, before: int) -> Box:
    """The largest subtree around `box` that holds neither the box at `after` nor the one at `before`."""
    while (parent := box.parent) and parent.index > after and parent.end <= before:
        box = parent
    return box


_WRAPPER_MARKS = v.MAIN | v.CONTENT | v.STORY | v.LIST | v.ARTICLE
_MOST_COLUMNS = 20
_MOST_TEXTS_OF_A_CARD = 40
_HIDING = '[hidden], [style*="display:none" i], [style*="display: none" i]'
_TELLING = "[role], [itemprop], a[rel]"


class Places:
    """Fills in `path`, `marks` and `zone` of the boxes that it is asked about, and of their ancestors.

    Two boxes share a path when their parents do and they have the same tag and a class name in common.
    `marks` is what the box says of itself, and `zone` adds what its ancestors say.
    """

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._paths: dict[tuple[tuple[int, str, int], str], int] = {}
        self._plain: dict[tuple[int, str, str | None], tuple[int, int]] = {}
        document = outline.page.document
        self._attribute_marks = {
            element: v.read_names(
                element.attr("role") or element.attr("itemprop") or element.attr("rel") or ""
            )[0]
            for element in document.select(_TELLING)
        }
        for element in document.select(_HIDING):
            self._attribute_marks[element] = self._attribute_marks.get(element, 0) | v.HIDDEN
        root = outline.root
        root.path, root.marks, root.zone = 1, 0, 0

    def locate(self, box: Box) -> Box:
        if box.path:
            return box
        pending = [box]
        while (parent := pending[-1].parent) and not parent.path:
            pending.append(parent)
        assert parent is not None  # the root is located from the start
        for child in reversed(pending):
            element = child.element
            key = parent.path, child.tag, element.attr("class")
            # Most elements repeat an earlier one in place and class, and have nothing else that tells.
            plain = child.tag != "td" and not element.attr("id") and element not in self._attribute_marks
            if plain and key in self._plain and child.text_end - child.text_start < _MOST_TEXTS_OF_A_CARD:
                child.path, child.marks = self._plain[key]
            else:
                child.marks = self._marks(child)
                child.path = self._path(child, parent)
                if plain and child.text_end - child.text_start < _MOST_TEXTS_OF_A_CARD:
                    self._plain[key] = child.path, child.marks
            child.zone = parent.zone | child.marks
            parent = child
        return box

    def _marks(self, box: Box) -> int:
        if box.tag == "body":
            return 0
        element = box.element
        marks = v.read_names(element.attr("class") or "")[0] | v.TAG_MARKS.get(box.tag, 0)
        marks |= self._attribute_marks.get(element, 0)
        if name := element.attr("id"):
            marks |= v.read_names(name.rstrip("0123456789"))[0]
        if marks & ~_WRAPPER_MARKS and box.text_end - box.text_start > 3 and self._wraps_the_page(box):
            return marks & _WRAPPER_MARKS
        return marks

    def _path(self, box: Box, parent: Box) -> int:
        names = v.read_names(box.element.attr("class") or "")[1]
        if box.tag == "td":
            # Cells share a class for their look, and differ by the other, or else by their column.
            names = (" ".join(names) or str(self._column(box, parent)),)
        paths, place = self._paths, (parent.path, box.tag, box.marks & v.MARGINS & ~v.HIDDEN)
        for name in names:
            if path := paths.get((place, name)):
                return path
        path = len(paths) + 2
        for name in names:
            paths[place, name] = path
        return path

    def _wraps_the_page(self, box: Box) -> bool:
        """Whether the element holds the page's subject, whatever its name says ("has-sidebar", an unclosed nav)."""
        outline = self._outline
        share = outline.weight(box) / outline.weights[-1]
        if share < 0.3:
            return False
        if box.element.select_one("main, [role=main], h1:not(:has(a, img), a *)"):
            return True
        # A very large menu is as heavy as a wrapper, but has short links only.
        return share > 0.7 and outline.weight(box) > 22 * len(box.element.select("a"))

    def _column(self, cell: Box, row: Box) -> int:
        boxes, index, column = self._outline.boxes, row.index + 1, 0
        while index < cell.index and column < _MOST_COLUMNS:
            index, column = boxes[index].end, column + 1
        return column


def marks_between(box: Box, top: Box) -> int:
    """The marks of a located box and of its ancestors below `top`."""
    marks = 0
    current: Box | None = box
    while current is not None and current.index > top.index:
        marks |= current.marks
        current = current.parent
    return marks

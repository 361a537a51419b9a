"""A piece of HTML as plain text, as safe HTML, or as Markdown."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

import turbohtml
from turbohtml import Element, Markdown, Node, Text
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from feedwright.page.document import Page
from feedwright.page.images import image_address

_UNSEEN = ("script", "style", "template", "title", "svg", "object", "select", "textarea", "button", "iframe")
_BLOCKS = (
    *("blockquote", "br", "caption", "dd", "details", "div", "dl", "dt", "figcaption", "figure", "h1", "h2"),
    *("h3", "h4", "h5", "h6", "hr", "li", "ol", "p", "pre", "summary", "table", "tbody", "td", "tfoot", "th"),
    *("thead", "tr", "ul"),
)
# Kept as <div>: inside a reader's own page they would claim to be its landmarks.
_SECTIONS = ("address", "article", "aside", "center", "footer", "header", "main", "nav", "section")
_INLINE = (
    *("a", "abbr", "audio", "b", "bdi", "cite", "code", "del", "em", "i", "img", "ins", "kbd", "mark", "q"),
    *("rp", "rt", "ruby", "s", "samp", "small", "source", "strong", "sub", "sup", "time", "u", "var"),
    "video",
)
_ADDRESSES = {"a": ("href",), "audio": ("src",), "source": ("src",), "video": ("src", "poster")}
_ATTRIBUTES = {
    "*": ("dir", "lang", "title"),
    "a": ("href",),
    "audio": ("src",),
    "img": ("src", "alt", "width", "height"),
    "ol": ("start",),
    "source": ("src", "type"),
    "td": ("colspan", "rowspan"),
    "th": ("colspan", "rowspan"),
    "time": ("datetime",),
    "video": ("src", "poster"),
}

_SANITIZER = Sanitizer(
    Policy(
        tags=frozenset(_BLOCKS + _INLINE),
        attributes={tag: frozenset(names) for tag, names in _ATTRIBUTES.items()},
        set_attributes={"audio": {"controls": ""}, "video": {"controls": ""}},
        transform_tags=dict.fromkeys(_SECTIONS, "div"),
        allow_relative_urls=False,
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=frozenset(_UNSEEN),
    )
)


_KINDS = {"b": "strong", "strong": "strong", "i": "em", "em": "em", "s": "del", "del": "del"}
_MARKS = {"strong": "**", "em": "*", "del": "~~"}
_EMPHASIS = ", ".join(_MARKS)
_MARKDOWN_BLOCKS = "p, div, h1, h2, h3, h4, h5, h6, ul, ol, dl, table, blockquote, pre, figure, hr, br + br"
_UNMARKED = "abbr, bdi, cite, ins, mark, small, sub, sup, time, u"
_ODD_SPACE = re.compile(r"[^\S\n ]")


@dataclass(frozen=True, slots=True)
class Fragment:
    html: str
    text: str
    image: str | None


def html_to_text(html: str) -> str:
    """The words that a reader would see, on one line."""
    if "<" not in html:
        return " ".join((turbohtml.unescape(html) if "&" in html else html).split())
    return _take_text(_parse(html))


def sanitize_html(html: str, base_url: str) -> str:
    """`html` with its structure, links and pictures, every address absolute, and nothing that can run."""
    return _sanitized(_parse_with_addresses(html, base_url))


def read_fragment(html: str, base_url: str) -> Fragment:
    """What `sanitize_html` and `html_to_text` give, and the first picture, from one parse."""
    root = _parse_with_addresses(html, base_url)
    image = root.select_one("img")
    return Fragment(image=image.attr("src") if image else None, html=_sanitized(root), text=_take_text(root))


def html_to_markdown(html: str) -> str:
    """`html` as Markdown. Relative addresses are dropped, so pass it through `sanitize_html` first."""
    root = _parse(_SANITIZER.sanitize(html))
    _simplify(root)
    for element in root.select(_EMPHASIS):
        _join_next(element)
    root.normalize()
    for element in reversed(root.select(_EMPHASIS)):
        _move_spaces_out(element)
    for element in root.select(_EMPHASIS):
        _free_edges(element)
    converters = dict.fromkeys(_MARKS, _marked)
    options = Markdown(tables=Markdown.Tables(cell_blocks="text"), converters=converters)
    return root.to_markdown(options).strip()


def _parse(html: str) -> Element:
    return turbohtml.parse_fragment(html, "body", positions=False)


def _sanitized(root: Element) -> str:
    return _SANITIZER.sanitize(root.inner_html).strip()


def _take_text(root: Element) -> str:
    root.remove(",".join(_UNSEEN))
    for block in list(root.iter_elements(_BLOCKS + _SECTIONS)):
        block.insert_before(Text(" "))
        block.insert_after(Text(" "))
    return " ".join(root.text.split())


def _parse_with_addresses(html: str, base_url: str) -> Element:
    root = _parse(html)
    page = Page("", base_url)
    shown = None
    for element in list(root.iter_elements((*_ADDRESSES, "img", "iframe"))):
        if element.tag == "img" and (element.has_class("emoji") or element.has_class("wp-smiley")):
            element.replace_with(Text(element.attr("alt") or ""))
        elif element.tag == "img":
            source = image_address(element, page)
            # A lazy picture is often followed by a plain copy, for readers without scripts.
            is_copy = source == shown and element.closest("noscript") is not None
            _show_picture(element, None if is_copy else source)
            shown = source
        elif element.tag == "iframe":
            _link_to_frame(element, page)
        else:
            _make_absolute(element, page)
    return root


def _show_picture(image: Element, source: str | None) -> None:
    if source:
        image.attrs["src"] = source
    else:
        image.decompose()


def _link_to_frame(frame: Element, page: Page) -> None:
    """A frame cannot be kept safely, but the video in it may be all that a post has."""
    source, title = frame.attr("src"), frame.attr("title")
    is_hidden = frame.attr("width") in ("0", "1")
    if source and not is_hidden and (address := page.resolve(source)):
        frame.replace_with(turbohtml.E.a({"href": address}, title or address))


def _make_absolute(element: Element, page: Page) -> None:
    for name in _ADDRESSES[element.tag]:
        href = element.attr(name)
        if href is None or href.startswith("mailto:"):
            continue
        if address := page.resolve(href):
            element.attrs[name] = address
        else:
            del element.attrs[name]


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

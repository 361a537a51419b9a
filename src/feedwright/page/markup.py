"""A piece of HTML as plain text, as safe HTML, or as Markdown."""

from __future__ import annotations

import re
from copy import copy
from dataclasses import dataclass

import turbohtml
from turbohtml import Element, Text
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from feedwright.model.links import resolve_link
from feedwright.page.document import Page
from feedwright.page.images import image_address, is_icon
from feedwright.page.markdown import to_markdown
from feedwright.page.meaning import bracket_readings, spell_out
from feedwright.page.notation import math_text, script_text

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
    *("video", "rb", "rtc", "dfn"),
)
_MATHML = (
    *("math", "annotation", "menclose", "merror", "mfenced", "mfrac", "mi", "mmultiscripts", "mn", "mo"),
    *("mover", "mpadded", "mphantom", "mprescripts", "mroot", "mrow", "ms", "mspace", "msqrt", "mstyle"),
    *(
        "msub",
        "msubsup",
        "msup",
        "mtable",
        "mtd",
        "mtext",
        "mtr",
        "munder",
        "munderover",
        "none",
        "semantics",
    ),
)
_MATHML_LAYOUT = (
    *("accent", "accentunder", "alttext", "close", "columnalign", "columnspan", "display", "displaystyle"),
    *("encoding", "fence", "form", "largeop", "linethickness", "mathvariant", "movablelimits", "notation"),
    *("open", "rowspan", "scriptlevel", "separator", "separators", "stretchy", "symmetric"),
)
_NEVER_STRIPPED = frozenset(_BLOCKS + _SECTIONS + _INLINE + _MATHML + _UNSEEN)
_OTHER_NAMES = {"tt": "code", "strike": "s", "acronym": "abbr"}
_PICTURES = "img, amp-img, picture:not(:has(img)), :is(div, span, figure, a)[style*='url(']:not(:has(img))"
_NOTATION = re.compile(r"<(?:su[bp]|math|rt)\b", re.IGNORECASE)
_is_language = re.compile(r"language-[\w+#-]+", re.ASCII).fullmatch
_ADDRESSES = {"a": ("href",), "audio": ("src",), "source": ("src",), "video": ("src", "poster")}
_ATTRIBUTES = {
    "*": ("dir", "lang", "title"),
    "a": ("href",),
    "audio": ("src",),
    "code": ("class",),
    "img": ("src", "alt", "width", "height"),
    "ol": ("start",),
    "source": ("src", "type"),
    "td": ("colspan", "rowspan"),
    "th": ("colspan", "rowspan"),
    "time": ("datetime",),
    "video": ("src", "poster"),
    **dict.fromkeys(_MATHML, _MATHML_LAYOUT),
}


def _only_languages(tag: str, name: str, value: str) -> str | None:
    """Any other class could take on the styles of the page that shows the item."""
    return next(filter(_is_language, value.split()), None) if name == "class" else value


_SANITIZER = Sanitizer(
    Policy(
        tags=frozenset(_BLOCKS + _INLINE + _MATHML),
        attributes={tag: frozenset(names) for tag, names in _ATTRIBUTES.items()},
        set_attributes={"audio": {"controls": ""}, "video": {"controls": ""}},
        transform_tags=dict.fromkeys(_SECTIONS, "div") | _OTHER_NAMES,
        attribute_filter=_only_languages,
        allow_relative_urls=False,
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=frozenset(_UNSEEN),
    )
)


@dataclass(frozen=True, slots=True)
class Fragment:
    html: str
    words: str
    """As `html_to_text` gives them."""
    text: str
    """As `readable_text` gives it."""
    image: str | None


def html_to_text(html: str) -> str:
    """The bare words on one line. Ids and hashes are made from them, so this must not change."""
    if "<" not in html:
        return " ".join((turbohtml.unescape(html) if "&" in html else html).split())
    return _take_text(_parse(html))


def readable_text(html: str) -> str:
    """Like `html_to_text`, but a power, a formula or a reading is still one: 10³, not 103."""
    if not _NOTATION.search(html):
        return html_to_text(html)
    root = _parse(html)
    spell_out(root)
    bracket_readings(root)
    for element in root.select("math") + root.select("sub, sup")[::-1]:
        element.replace_with(Text(math_text(element) if element.tag == "math" else script_text(element)))
    return _take_text(root)


def sanitize_html(html: str, base_url: str) -> str:
    """`html` with its structure, links and pictures, every address absolute, and nothing that can run."""
    root = _parse_with_addresses(html, base_url, base_url)
    spell_out(root)
    return _sanitized(root)


def read_fragment(html: str, base_url: str, story_url: str | None = None) -> Fragment:
    """Safe HTML to keep, its text and its first picture. A link to a fragment leads into `story_url`."""
    root = _parse_with_addresses(html, base_url, story_url or base_url)
    words = _take_text(copy(root))
    spell_out(root)
    image, safe = _first_picture(root), _sanitized(root)
    text = readable_text(safe) if _NOTATION.search(safe) else _take_text(root)
    return Fragment(safe, words, text, image.attr("src") if image else None)


def has_picture(html: str) -> bool:
    return "<img" in html and _first_picture(_parse(html)) is not None


def html_to_markdown(html: str) -> str:
    """`html` as Markdown. Relative addresses are dropped, so pass it through `sanitize_html` first."""
    root = _parse(_sanitized(_parse(html)))
    bracket_readings(root)
    return to_markdown(root)


def _parse(html: str) -> Element:
    return turbohtml.parse_fragment(html, "body", positions=False)


def _sanitized(root: Element) -> str:
    # The sanitiser drops a formula that stands in an element whose tags it strips.
    for formula in root.select("math"):
        for holder in list(formula.ancestors):
            if isinstance(holder, Element) and holder != root and holder.tag not in _NEVER_STRIPPED:
                holder.unwrap()
    return _SANITIZER.sanitize(root.inner_html).strip()


def _first_picture(root: Element) -> Element | None:
    return next((image for image in root.iter_elements("img") if not is_icon(image)), None)


def _take_text(root: Element) -> str:
    root.remove(",".join(_UNSEEN))
    for block in list(root.iter_elements(_BLOCKS + _SECTIONS)):
        block.insert_before(Text(" "))
        block.insert_after(Text(" "))
    return " ".join(root.text.split())


def _parse_with_addresses(html: str, base_url: str, story_url: str) -> Element:
    root = _parse(html)
    page = Page("", base_url)
    shown = None
    for element in root.select(_PICTURES):
        if element.tag == "img" and (element.has_class("emoji") or element.has_class("wp-smiley")):
            element.replace_with(Text(element.attr("alt") or ""))
            continue
        holder = element.select_one("source") if element.tag == "picture" else element
        source = image_address(holder, page, with_icons=True) if holder is not None else None
        # A lazy picture is often followed by a plain copy, for readers without scripts.
        is_copy = source == shown and element.closest("noscript") is not None
        _show_picture(element, None if is_copy else source)
        shown = source
    root.remove("picture source")
    for element in list(root.iter_elements((*_ADDRESSES, "iframe"))):
        if element.tag == "iframe":
            _link_to_frame(element, page)
        else:
            _make_absolute(element, page, story_url)
    return root


def _show_picture(element: Element, source: str | None) -> None:
    if element.tag != "img":
        # A background behind text is decoration.
        if source and (element.tag == "amp-img" or not element.text.strip()):
            label = element.attr("alt") or element.attr("aria-label") or ""
            element.insert(0, Element("img", {"src": source, "alt": label}))
    elif source:
        element.attrs["src"] = source
    else:
        element.decompose()


def _link_to_frame(frame: Element, page: Page) -> None:
    """A frame cannot be kept safely, but the video in it may be all that a post has."""
    source, title = frame.attr("src"), frame.attr("title")
    is_hidden = frame.attr("width") in ("0", "1")
    if source and not is_hidden and (address := page.resolve(source)):
        frame.replace_with(turbohtml.E.a({"href": address}, title or address))


def _make_absolute(element: Element, page: Page, story_url: str) -> None:
    for name in _ADDRESSES[element.tag]:
        href = element.attr(name)
        if href is None or href.startswith("mailto:"):
            continue
        if address := resolve_link(story_url, href) if href.startswith("#") else page.resolve(href):
            element.attrs[name] = address
        else:
            del element.attrs[name]

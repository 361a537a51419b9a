"""A page as it looks without scripts, in which every link points at its story and leads nowhere else."""

from __future__ import annotations

import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from html import escape

from turbohtml import Element, Text, parse_fragment
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from feedwright.model.links import clean_link
from feedwright.page.banners import remove_banners
from feedwright.page.document import Page
from feedwright.page.images import image_address

_TAGS = """
    a abbr address article aside b bdi bdo big blockquote br caption center cite code col colgroup dd del
    details dfn div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header hgroup hr i img ins kbd
    label li link main mark menu nav ol p picture pre q rp rt ruby s samp section small span strong style sub
    summary sup table tbody td tfoot th thead time tr tt u ul var wbr
    svg g path circle ellipse line polygon polyline rect
"""
_ATTRIBUTES = {
    "*": """
        class id style dir lang title hidden open role aria-label align valign bgcolor color size width height
        colspan rowspan cellpadding cellspacing viewBox d points fill stroke x y cx cy r rx ry
    """,
    "a": "href target",
    "img": "src alt loading",
    "link": "rel href media",
    "style": "media",
}
_DROPPED = (
    "script, template, title, meta, base, iframe, frame, object, embed, audio, video, canvas, dialog, math,"
    " input, select, textarea, svg defs, svg symbol, svg a"
)
_CSS_PROPERTY = re.compile(r"(?<![\w-])([\w-]+)\s*:")
_CSS_ADDRESS = re.compile(r"url\(([^()]*)\)", re.IGNORECASE)
_CHOSEN = "data-feedwright-chosen"
_AROUND = "data-feedwright-around"
_PART = "data-feedwright-part"
START = "feedwright-start"
"""The fragment at which the marked stories begin."""
_MENUS = "nav, [role=navigation], [role=menu], [role=menubar], body > header, body > footer, .menu, .navbar"
# Pages often stay hidden, blurred or locked in place until a script of theirs has run. Only links take a
# click, so that whatever still lies over them is not in the way.
_OWN_STYLE = f"""
html, body {{ overflow: visible !important; position: static !important; scroll-behavior: auto !important }}
body * {{ pointer-events: none !important }}
html, body, body main, [{_AROUND}] {{
  visibility: visible !important; opacity: 1 !important; filter: none !important; pointer-events: auto !important }}
a[href], a[href] * {{ pointer-events: auto !important }}
a[{_CHOSEN}] {{ background: #c9f2df !important; box-shadow: 0 0 0 3px #c9f2df }}
a[{_CHOSEN}], a[{_CHOSEN}] * {{ color: #073b2c !important; text-shadow: none !important }}
[{_PART}] {{ all: unset !important }}
a[{_PART}] {{ cursor: pointer !important; pointer-events: auto !important }}
a[{_PART}]:not(:has(img)), a[{_PART}] img {{ outline: 2px dashed #1f66d1 !important; outline-offset: -1px !important }}
a[{_PART}]:not(:has(img), :empty) {{ background: #e6f0ff !important; color: #10243e !important }}
a[{_PART}]:empty {{ display: block !important; height: 100% !important; min-height: 3rem !important }}
html a[href]:is(:hover, :focus), html a[{_PART}]:is(:hover, :focus) img {{
  outline: 3px solid #d9660b !important; outline-offset: 2px }}
#{START} {{ position: absolute !important; scroll-margin-top: 18vh }}
"""
_PLAIN_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 46rem; margin: 1.5rem auto; padding: 0 1rem }
img, svg { max-width: 8rem; max-height: 5rem }
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class SnapshotOptions:
    link_for: Callable[[str, bool], str]
    """Where a link should lead instead, given its absolute address and whether it is in a menu."""
    may_load: Callable[[str], bool]
    """Whether the viewer's browser may be sent for this picture or stylesheet."""
    chosen: Collection[str] = ()
    """Cleaned links to mark as being in the feed."""
    parts: Mapping[Element, str] | None = None
    """If given, these elements are the only links, each to its address."""
    styled: bool = True
    """False drops the page's styles, which may hide a list until a script has run."""


def snapshot(page: Page, options: SnapshotOptions) -> str:
    """A whole HTML document, to be served in a sandbox. It uses up `page`, whose tree is changed."""
    root = page.document.select_one("html")
    assert root is not None  # The parser always makes one.
    title, _ = page.title, page.base_url  # Read before their elements go.
    stories = _story_links(root, page, options.chosen)
    around = {above for link in stories for above in link.ancestors if isinstance(above, Element)}
    remove_banners(root, around.union(stories))
    root.remove(_DROPPED)
    for element in around:
        element.attrs[_AROUND] = ""
    if stories:
        stories[0].insert(0, Element("span", {"id": START}))
    for element in list(root.iter_elements()):
        _rewrite(element, page, options)
    body = root.select_one("body")
    sanitizer = _sanitizer(page.source, options.styled)
    content = _with_parts(body, options.parts or {}, sanitizer) if body else ""
    sheets = "".join(sanitizer.sanitize(sheet.html) for sheet in root.select("head link, head style"))
    return (
        f'<!doctype html><html{_identity(root)}><head><meta charset="utf-8"><title>{escape(title)}</title>'
        '<meta name="viewport" content="width=device-width"><meta name="referrer" content="no-referrer">'
        f"{sheets}<style>{_OWN_STYLE}{'' if options.styled else _PLAIN_STYLE}</style></head>"
        f"<body{_identity(body)}>{content}</body></html>"
    )


def _story_links(root: Element, page: Page, chosen: Collection[str]) -> list[Element]:
    """The links to chosen stories. Those of the main list come before a ticker's or a menu's."""
    places: defaultdict[tuple[str, ...], list[tuple[Element, str]]] = defaultdict(list)
    for anchor in root.select("a[href]"):
        address = page.resolve(anchor.attr("href") or "")
        if address and (link := clean_link(address)) in chosen:
            place = tuple(above.tag for above in anchor.ancestors if isinstance(above, Element))
            places[place].append((anchor, link))
    ranked = sorted(
        places.values(), key=lambda own: (bool(own[0][0].closest(_MENUS)), -len({link for _, link in own}))
    )
    return [anchor for own in ranked for anchor, _ in own]


def _with_parts(body: Element, parts: Mapping[Element, str], sanitizer: Sanitizer) -> str:
    """The sanitised body, with a link in each part. Only within an `object` can a link stand in another."""
    tag = f"part-{secrets.token_hex(8)}"
    for number, element in enumerate(parts):
        texts = [node for node in element.children if isinstance(node, Text) and node.data.strip()]
        inner = [node for node in element.children if isinstance(node, Element) and node not in parts]
        nodes = [element] if element.tag == "img" and element.parent else [*texts, *inner]
        for node in nodes:
            if isinstance(node, Text) or node.text.strip() or node is element:
                node.wrap(Element(tag, {"id": str(number)}))
        if not nodes:
            element.append(Element(tag, {"id": str(number)}))
    addresses = list(parts.values())
    html = re.sub(
        rf'<{tag} id="(\d+)">',
        lambda match: f'<object {_PART}><a {_PART} target="_top" href="{escape(addresses[int(match[1])])}">',
        sanitizer.sanitize(body.inner_html),
    )
    return html.replace(f"</{tag}>", "</a></object>")


def _rewrite(element: Element, page: Page, options: SnapshotOptions) -> None:
    def loadable(href: str | None) -> str | None:
        address = page.resolve(href) if href else None
        return address if address and options.may_load(address) else None

    def with_addresses(css: str) -> str:
        def absolute(match: re.Match[str]) -> str:
            address = loadable(match[1].strip("'\" \t\n"))
            return f'url("{address.replace(chr(92), "%5C")}")' if address else "none"

        return _CSS_ADDRESS.sub(absolute, css)

    if style := element.attr("style"):
        element.attrs["style"] = with_addresses(style)
    if element.tag == "style":
        element.set_text(with_addresses(element.text))
    elif element.tag == "a":
        _point(element, page, options)
    elif element.tag == "img":
        _load(element, "src", loadable(image_address(element, page)), loading="lazy")
    elif element.tag == "link":
        is_sheet = (element.attr("rel") or "").lower().strip() == "stylesheet" or element.attr(
            "as"
        ) == "style"
        _load(element, "href", loadable(element.attr("href")) if is_sheet else None, rel="stylesheet")


def _load(element: Element, name: str, address: str | None, **others: str) -> None:
    if address is None:
        element.decompose()
        return
    for key, value in {name: address, **others}.items():
        element.attrs[key] = value


def _point(anchor: Element, page: Page, options: SnapshotOptions) -> None:
    href = anchor.attr("href")
    address = page.resolve(href) if href else None
    for name in ("href", _CHOSEN):
        if name in anchor.attrs:
            del anchor.attrs[name]
    if address and options.parts is None:
        link = clean_link(address)
        in_menu = link not in options.chosen and anchor.closest(_MENUS) is not None
        anchor.attrs["href"], anchor.attrs["target"] = options.link_for(link, in_menu), "_top"
        if link in options.chosen:
            anchor.attrs[_CHOSEN] = ""


def _sanitizer(source: str, styled: bool) -> Sanitizer:
    styling = frozenset(() if styled else ("style", "link", "hidden"))
    return Sanitizer(
        Policy(
            tags=frozenset(_TAGS.split()) - styling,
            attributes={tag: frozenset(names.split()) - styling for tag, names in _ATTRIBUTES.items()},
            attribute_prefixes=frozenset({"data-"}),
            # Any property may shape the layout. The sanitiser still drops the values that can run.
            css_properties=frozenset(name.lower() for name in _CSS_PROPERTY.findall(source)),
            custom_element_check=bool,
            # Some sites wrap the whole page in a form.
            transform_tags={"form": "div", "button": "span"},
            on_disallowed_tag=OnDisallowed.STRIP,
            remove_with_content=frozenset({"style", "noembed", "noframes"}),
        )
    )


def _identity(element: Element | None) -> str:
    """The attributes by which a page's styles find its root and its body."""
    values = {name: element.attr(name) for name in ("id", "class", "lang", "dir")} if element else {}
    return "".join(f' {name}="{escape(value)}"' for name, value in values.items() if value)


def without_refused_media(html: str, may_load: Callable[[str], bool]) -> str:
    """Sanitised `html` with its pictures lazy, and without those that `may_load` refuses."""
    root = parse_fragment(html, "body", positions=False)
    for element in root.select("[src], [poster]"):
        if not all(may_load(address) for name in ("src", "poster") if (address := element.attr(name))):
            element.extract()
        elif element.tag == "img":
            element.attrs["loading"] = "lazy"
    return root.inner_html

"""A feed's XML, repaired if need be, as a tree whose elements are found by names such as `dc:creator`.

The XML parser's own recovery drops text without a word: everything after a bare ampersand loses its entities.
"""

from __future__ import annotations

import re
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from html import escape, unescape
from html.entities import html5

from lxml import etree

from feedwright.extraction.native.parsed import FeedFormatError, is_mere_start
from feedwright.model.links import join_link

_NAME = r"[A-Za-z_][-\w.]*+(?::[A-Za-z_][-\w.]*+)?+"
_TOKEN = re.compile(
    rf"""
    <!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|(?=</(?:item|entry)>\s*<(?:item|entry)[\s>])|\Z)
    | <!--.*?(?:-->|\Z)
    | <[?!][^<>]*+>
    | </(?P<end>{_NAME})\s*>
    | <(?P<start>{_NAME})(?P<attributes>(?:[\s/](?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|[^<>])*+)?)>
    | (?P<text>[^<]++|<)
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ATTRIBUTE = re.compile(rf"""(?<![-\w.:])({_NAME})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""", re.ASCII)
_AMPERSAND = re.compile(r"&(?:(#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};)|(\w{2,32};))?")
_SURROGATE_PAIR = re.compile(r"(?:&#(?:5[5-7]\d{3}|[xX][dD][89a-fA-F][0-9a-fA-F]{2});){2}")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_ENTRIES = frozenset({"item", "entry"})
_VOID_HTML = frozenset({"area", "br", "col", "embed", "hr", "img", "input", "meta", "param", "wbr"})
# Fields that never hold one another, so that the start of one shows that the last was left open.
_FIELDS = frozenset(
    {"title", "link", "guid", "id", "pubdate", "published", "updated", "description", "category"}
)
_DEEPEST = 200


Element = etree._Element

# Matched without scheme and case, and by their start: publishers misspell namespaces in every way.
_PREFIXES = {
    "www.w3.org/2005/atom": "atom",
    "purl.org/atom/ns": "atom",
    "purl.org/rss/1.0/modules/content": "content",
    "purl.org/rss/1.0/modules/syndication": "sy",
    "purl.org/rss/1.0/modules/slash": "slash",
    "purl.org/rss/1.0/modules/": "other",
    "purl.org/rss/1.0": "",
    "my.netscape.com/rdf/simple/0.9": "",
    "purl.org/dc/elements": "dc",
    "purl.org/dc/terms": "dcterms",
    "search.yahoo.com/mrss": "media",
    "www.rssboard.org/media-rss": "media",
    "www.itunes.com/dtds/podcast": "itunes",
    "podcastindex.org/namespace": "podcast",
    "github.com/podcastindex-org/podcast-namespace": "podcast",
    "podlove.org/simple-chapters": "psc",
    "rssnamespace.org/feedburner": "feedburner",
    "www.google.com/schemas/sitemap-news": "news",
    "www.google.com/schemas/sitemap-image": "image",
}
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|(<(?:[\w.-]+:)?(?:rss|feed|rdf|urlset|sitemapindex)[\s>/])", re.IGNORECASE | re.DOTALL
)
_ROOT_END = re.compile(r"</(?:[\w.-]++:)?(?:rss|feed|rdf|urlset|channel)\s*+>", re.IGNORECASE)
# Only entities that are plain text: one that names another can multiply, and one that names a file can leak.
_PLAIN_ENTITY = re.compile(
    r"""<!ENTITY\s+([\w.-]+)\s+(["'])((?:[^"'&%<]|&#\w{1,8};){0,200})\2\s*>""",
)
_MOST_ENTITY_GROWTH = 1_000_000
BROKEN_OFF_HINT = "Try again later, or save the feed again."


@dataclass(frozen=True, slots=True)
class XmlDocument:
    root: Element
    fault: str | None = None
    """Why the XML was not well-formed, if it was not."""
    is_cut_short: bool = False
    """It ends within an entry."""
    is_unfinished: bool = False
    """Its root is never closed."""


class Fields:
    """An element's children by name. Those of the feed's own vocabulary have no prefix."""

    __slots__ = ("_children", "_own", "base", "element")

    def __init__(self, element: Element, base: str) -> None:
        self.element = element
        self.base = base_of(element, base)
        self._own = _split(element.tag)[0]
        self._children: dict[str, list[Element]] = {}
        for child in element:
            self._children.setdefault(_usual_name(child.tag, self._own, child.prefix), []).append(child)

    def all(self, *names: str) -> list[Element]:
        found: list[Element] = []
        for name in names:
            if name in self._children:
                found += self._children[name]
        return found

    def names(self) -> list[str]:
        return list(self._children)

    def texts(self, *names: str) -> list[str]:
        return [text for child in self.all(*names) if (text := text_of(child))]

    def text(self, *names: str) -> str:
        """The first text under the first of `names` that has any."""
        return next(iter(self.texts(*names)), "")

    def within(self, *names: str) -> list[Fields]:
        return [Fields(child, self.base) for child in self.all(*names)]


def parse_xml(text: str) -> XmlDocument:
    """The tree of `text`. No document type reaches the parser, so it opens no file and expands no entity."""
    start = next((match.start() for match in _ROOT.finditer(text) if match[1]), None)
    if start is None and is_mere_start(text.encode(errors="replace")):
        raise FeedFormatError("The feed is empty, or breaks off at its start.", BROKEN_OFF_HINT)
    if start is None:
        raise FeedFormatError(
            "This is no RSS, Atom or JSON feed.",
            "Check the address, or look for feeds with `feedwright scan`.",
        )
    body = _expand_entities(text[:start], text[start:])
    try:
        return XmlDocument(_parse(body, recover=False))
    except etree.XMLSyntaxError as error:
        fault = re.sub(r"\s*, line \d+, column \d+$", "", error.msg)
        fault = f"line {(error.lineno or 1) + text.count(chr(10), 0, start)}: {fault}"
    repaired, is_cut_short = repair(body)
    if not repaired:
        raise FeedFormatError(f"The feed breaks off at its start ({fault}).", BROKEN_OFF_HINT)
    # What is left to recover from is namespaces that are undeclared or no addresses.
    return XmlDocument(_parse(repaired, recover=True), fault, is_cut_short, not _ROOT_END.search(body))


def local_name(element: Element) -> str:
    return _split(element.tag)[1]


def attribute(element: Element, name: str) -> str:
    """The value of the attribute whose lower-case name is `name`, in whichever namespace."""
    found = element.get(name)
    if found is None:
        found = next((str(value) for key, value in element.items() if _split(key)[1] == name), "")
    return found.strip()


def base_of(element: Element, inherited: str) -> str:
    own = element.get(_XML_BASE)
    return (own and join_link(inherited, own)) or inherited


def text_of(element: Element) -> str:
    return ("".join(map(str, element.itertext())) if len(element) else element.text or "").strip()


def inner_markup(element: Element) -> str:
    """The content of `element` as HTML, where its markup is written as XML elements."""
    copy = deepcopy(element)
    for descendant in copy.iter():
        descendant.tag = re.sub(r"[^-a-z0-9]", "", local_name(descendant)).lstrip("-0123456789") or "span"
    children = (etree.tostring(child, encoding="unicode", method="html") for child in copy)
    return escape(copy.text or "", quote=False) + "".join(children)


def _parse(text: str, *, recover: bool) -> Element:
    parser = etree.XMLParser(
        recover=recover,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
        huge_tree=True,
    )
    return etree.fromstring(text.encode(errors="replace"), parser)


def _expand_entities(prolog: str, body: str) -> str:
    values = {name: value for name, _, value in _PLAIN_ENTITY.findall(prolog)}
    if not values:
        return body
    pieces = re.split(r"&([\w.-]+);", body)
    names = pieces[1::2]
    if sum(len(values.get(name, "")) for name in names) > _MOST_ENTITY_GROWTH:
        raise FeedFormatError("The feed's entities expand to over a megabyte of text, so it was not read.")
    pieces[1::2] = [values.get(name, f"&{name};") for name in names]
    return "".join(pieces)


@lru_cache(maxsize=1024)
def _split(tag: str) -> tuple[str, str]:
    """A tag's namespace and lower-case name. A prefix that was never declared stands for its namespace."""
    namespace, _, name = tag.rpartition("}" if tag.startswith("{") else ":")
    return namespace.removeprefix("{"), name.lower()


@lru_cache(maxsize=1024)
def _usual_name(tag: str, own_namespace: str, written_prefix: str | None) -> str:
    namespace, name = _split(tag)
    if namespace in ("", own_namespace):
        return name
    bare = namespace.lower().partition("://")[2]
    unknown = written_prefix if tag.startswith("{") else namespace
    prefix = next((usual for start, usual in _PREFIXES.items() if bare.startswith(start)), unknown)
    return f"{prefix}:{name}" if prefix else name


def without_forbidden(text: str) -> str:
    """`text` without the characters that XML forbids."""
    return _FORBIDDEN.sub("", text)


def repair(text: str) -> tuple[str, bool]:
    """Well-formed XML for `text`, which starts at its root, and whether it breaks off within an entry."""
    writer = _BalancedWriter()
    for token in _TOKEN.finditer(without_forbidden(text)):
        if token["start"]:
            attributes = token["attributes"].rstrip()
            writer.start(token["start"], _attributes(attributes.removesuffix("/")))
            if attributes.endswith("/") or token["start"].lower() in _VOID_HTML:
                writer.end(token["start"])
        elif token["end"]:
            writer.end(token["end"])
        elif token["text"]:
            writer.text(_decoded(token["text"]))
        elif token["cdata"]:
            writer.text(token["cdata"])
        if writer.is_finished:
            break
    return writer.close()


class _BalancedWriter:
    def __init__(self) -> None:
        self._parts: list[str] = []
        self._open: list[str] = []
        self._open_lower: list[str] = []
        self._entry_start = 0

    @property
    def is_finished(self) -> bool:
        return bool(self._parts) and not self._open

    def start(self, name: str, attributes: str) -> None:
        lower = name.lower()
        if lower in _ENTRIES:
            # Whatever was left open before an entry, the last entry included, is not its parent.
            while len(self._open) > 1 and self._open_lower[-1] != "channel":
                self.end(self._open[-1])
            self._entry_start = len(self._parts)
        elif lower in _FIELDS and self._open and self._open_lower[-1] in _FIELDS:
            self.end(self._open[-1])
        if len(self._open) < _DEEPEST:
            self._parts.append(f"<{name}{attributes}>")
            self._open.append(name)
            self._open_lower.append(lower)

    def end(self, name: str) -> None:
        """Closes the innermost open element of this name and all within it, if there is one."""
        lower = name.lower()
        if lower in self._open_lower:
            closed = None
            while closed != lower:
                self._parts.append(f"</{self._open.pop()}>")
                closed = self._open_lower.pop()

    def text(self, text: str) -> None:
        if self._open:
            self._parts.append(escape(text, quote=False))

    def close(self) -> tuple[str, bool]:
        # An unfinished entry may have lost its id or half its link, and would return as new when whole.
        entry = next((name for name in self._open_lower if name in _ENTRIES), None)
        if entry:
            self.end(entry)
            del self._parts[self._entry_start :]
        self._parts.extend(f"</{name}>" for name in reversed(self._open))
        return "".join(self._parts), entry is not None


def _attributes(text: str) -> str:
    values: dict[str, str] = {}
    for name, *spellings in _ATTRIBUTE.findall(text):
        values.setdefault(name, "".join(spellings))
    return "".join(f' {name}="{escape(_decoded(value))}"' for name, value in values.items())


def _decoded(text: str) -> str:
    """`text` with HTML's references decoded. Any other ampersand stands for itself."""
    if "&" not in text:
        return text
    return without_forbidden(_AMPERSAND.sub(_character, _SURROGATE_PAIR.sub(_joined_pair, text)))


def _character(reference: re.Match[str]) -> str:
    return unescape(reference[0]) if reference[1] else html5.get(reference[2] or "", reference[0])


def _joined_pair(pair: re.Match[str]) -> str:
    """Software that counts in UTF-16 writes an emoji as two references."""
    halves = [int(number.replace("x", "0x"), 0) for number in re.findall(r"#(\w+)", pair[0].lower())]
    return "".join(map(chr, halves)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

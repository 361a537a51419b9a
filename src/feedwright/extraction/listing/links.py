"""The page's links, each once for every place where it stands."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from feedwright.extraction.listing import vocabulary as v
from feedwright.extraction.listing.tree import (
    LINE_BREAK,
    Node,
    Places,
    Tree,
    common_ancestor,
    count_between,
)
from feedwright.extraction.script_links import ScriptLinks
from feedwright.model.links import resolve_link

PAGE_ORDER = attrgetter("node.index")
# A link with this much text could be a headline.
HEADLINE_WEIGHT = 28
# A card's picture, headline and "read more" are at most this many links apart.
_CARD_REACH = 12
_MOST_LINKS_OF_A_CARD = 30
_DEEPEST_SIBLING = 4
_LONGEST_CARD = 1000
_CLICKABLE = "[data-href], [data-url], [data-link], [onclick], body [href]:not(a, link, use, area, image)"
_INDEX_FILE = re.compile(r"/index\.html?$")
_is_no_step = re.compile(r"/*(?:/index\.html?)?(?:#|$)").match
_DISCUSSION = re.compile("#|/comments$")
_MONTH_ARCHIVE = re.compile(r"/(?:19|20)\d\d/\d\d/?$|[?&]m=\d{6}$|_archive\.html$")


class Link:
    """A link that may be a story: the anchor that names it best, and the neighbours that repeat its address."""

    __slots__ = ("anchors", "headline", "href", "in_heading", "node", "text", "url", "weight")

    def __init__(self, node: Node, href: str | None, tree: Tree) -> None:
        self.node = node
        self.href = href
        self.url = resolve_link(tree.page.base_url, href) if href else None
        """None where only a script knows where the link goes."""
        self.anchors = [node]
        start, end = node.text_start, node.text_end
        self.text = tree.text(start, end) if end > start else ""
        self.headline = self.text
        """With `weight` and `in_heading`, of the card's headline where the link itself only says "read more"."""
        self.weight = tree.weights[end] - tree.weights[start]
        self.in_heading = end > start and bool(
            node.zone & v.HEADING or (node.end - node.index > 1 and tree.headings_in(node))
        )


def find_links(tree: Tree, places: Places) -> list[Link]:
    """In page order. Links to the page itself are left out."""
    own = without_fragment(tree.page.url).partition("//")[2].removeprefix("www.")
    own = _INDEX_FILE.sub("", own).rstrip("/")
    selves = tuple(f"{scheme}://{www}{own}" for scheme in ("http", "https") for www in ("", "www."))
    links = []
    for node, href in _hrefs(tree):
        link = Link(places.locate(node), href, tree)
        url = link.url
        leads_away = url and not (url.startswith(selves) and _is_no_step(url, url.find(own) + len(own)))
        if url and link.weight < HEADLINE_WEIGHT and _MONTH_ARCHIVE.search(url, len(url) - 14):
            continue
        if href is None or leads_away or (url and _is_route(href)):
            links.append(link)
    return _merge_neighbours(links)


def runs_in_prose(link: Link, tree: Tree) -> bool:
    """Whether the link is a few words in the middle of a sentence."""
    node = link.node
    start = node.text_start
    if not 0 < start < node.text_end or tree.texts[start][0] == LINE_BREAK or node.zone & v.HEADING:
        return False
    before = tree.words[start - 1]
    return tree.owners[start - 1].holds(node) and len(before) > 5 and before[-1].isalpha() and " " in before


def without_fragment(link: str) -> str:
    return link.partition("#")[0]


def _is_route(href: str) -> bool:
    """Whether the fragment names a view of a single-page application."""
    return "#!" in href[:-1] or "#/" in href[:-1]


def _hrefs(tree: Tree) -> Iterator[tuple[Node, str | None]]:
    """Each element that can be clicked, with its address, or None if that takes a script to work out."""
    clickable = set(tree.page.document.select(_CLICKABLE))
    scripts = ScriptLinks(tree.page)
    for node in tree.nodes if clickable else tree.anchors:
        if node.tag == "a":
            href = (node.element.attr("href") or "").strip()
            scripted = href[:11].lower() == "javascript:"
            if href and not scripted and (href[0] != "#" or _is_route(href)):
                yield node, href
            elif node.element in clickable or (
                scripted and ("(" in href or "=" in href) and "void" not in href
            ):
                address = _scripted_address(node, scripts)
                if address or tree.weight(node) >= HEADLINE_WEIGHT // 2:
                    yield node, address
        elif clickable and node.element in clickable and _is_clickable_card(node, tree):
            address = _scripted_address(node, scripts)
            if address or (node.element.attr("onclick") and node.tag in ("tr", "li")):
                yield node, address


def _is_clickable_card(node: Node, tree: Tree) -> bool:
    if node.tag == "button" or not HEADLINE_WEIGHT // 2 <= tree.weight(node) <= _LONGEST_CARD:
        return False
    return node.element.select_one("a[href]:not([href^='#'], [href^='javascript' i])") is None


def _scripted_address(node: Node, scripts: ScriptLinks) -> str | None:
    attr = node.element.attr
    address = (
        attr("data-href")
        or attr("data-url")
        or attr("data-link")
        or (node.tag != "a" and attr("href"))
        or None
    )
    address = address or scripts.address(attr("onclick") or "") or scripts.address(attr("href") or "")
    return address if address and address[0] != "#" else None


def _merge_neighbours(links: list[Link]) -> list[Link]:
    links_by_text = Counter([text for text, _ in {(link.text, link.url) for link in links}])

    def rank(link: Link) -> tuple[bool, bool, bool, int]:
        named = bool(link.text) and links_by_text[link.text] < 3
        zone = link.node.zone
        titled = link.in_heading or bool(zone & v.TITLE)
        plain = not link.node.marks & (v.DATE | v.COMMENTS | v.MORE) and not _DISCUSSION.search(
            link.url or ""
        )
        return named, named and titled, plain, min(link.weight, HEADLINE_WEIGHT)

    merged: list[Link] = []
    heading_indexes = [link.node.index for link in links if link.in_heading]
    indexes = [link.node.index for link in links]
    latest: dict[str, tuple[int, int]] = {}
    for position, link in enumerate(links):
        address = (link.url or "").partition("#")[0].removesuffix("/").removesuffix("/comments")
        slot, seen_at = latest.get(address, (-1, -1))
        if address and slot >= 0 and position - seen_at <= _CARD_REACH:
            earlier = merged[slot]
            if _share_a_card(earlier, link, position - seen_at, heading_indexes, indexes):
                earlier.anchors.append(link.node)
                merged[slot] = link if link.weight > 2 and rank(link) > rank(earlier) else earlier
                merged[slot].anchors = earlier.anchors
                latest[address] = slot, position
                continue
        latest[address] = len(merged), position
        merged.append(link)
    return sorted(merged, key=PAGE_ORDER)


def _share_a_card(
    earlier: Link, later: Link, distance: int, heading_indexes: list[int], indexes: list[int]
) -> bool:
    is_twin = earlier.node.path == later.node.path and earlier.url != later.url
    if (
        is_twin
        and "#" in (earlier.url or "")
        and "#" in (later.url or "")
        and earlier.weight
        and later.weight
    ):
        return False  # two entries that are anchors on one other page
    if distance == 1 and earlier.text != later.text:
        return True
    if earlier.text == later.text and earlier.weight and distance > 3:
        return False
    around = common_ancestor(earlier.node, later.node)
    others = count_between(heading_indexes, around.index, around.end) - earlier.in_heading - later.in_heading
    if distance == 1 or around is earlier.node.parent or around is later.node.parent:
        return True
    # A slider's last story may be the first of the list below it.
    is_large = count_between(indexes, around.index, around.end) > _MOST_LINKS_OF_A_CARD
    return others <= 1 and not (
        is_large and _lies_deep(earlier.node, around) and _lies_deep(later.node, around)
    )


def _lies_deep(node: Node, around: Node) -> bool:
    for _ in range(_DEEPEST_SIBLING):
        node = node.parent or node
    return node.index > around.index

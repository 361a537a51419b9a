"""The cookie banners and dialogs that cover a page until a script of its own closes them."""

from __future__ import annotations

import re
from collections.abc import Collection

from turbohtml import Element

_NAMED = re.compile(
    r"cookie|consent|gdpr|onetrust|didomi|usercentrics|truste|sp_message|(?<![a-z])(?:cmp|cc)-(?:banner|window)"
    r"|modal|popup|backdrop",
    re.IGNORECASE,
)
_VEIL = re.compile(r"overlay|scrim|veil|mask|dimmer", re.IGNORECASE)
_FIXED = re.compile(r"position\s*:\s*fixed", re.IGNORECASE)
_ABOUT_COOKIES = re.compile(r"cookie|куки|çerez|eväste|ciastecz|kakor|クッキー|쿠키", re.IGNORECASE)
_CONTENT = "main, article, [role=main]"
_BUTTONS = "button, [role=button], [onclick], input[type=button], input[type=submit], a[href='#']"
_MOST_LINKS = 4
_LONGEST_NOTICE = 1500


def remove_banners(root: Element, kept: Collection[Element]) -> None:
    """`kept` are the elements that hold stories, which may well be about cookies."""
    named = [element for element in root.select("body *") if element not in kept and _is_named(element)]
    banners = [*named, *_notices(root, kept)]
    # What dims the page is an empty block, at the top of the tree or beside its banner.
    parents = {root.select_one("body"), *(banner.parent for banner in banners)}
    veils = [block for block in root.select("div") if _is_veil(block, is_beside=block.parent in parents)]
    for element in [*banners, *veils]:
        element.extract()


def _is_veil(block: Element, *, is_beside: bool) -> bool:
    is_placed = (
        is_beside or _VEIL.search(block.attr("class") or "") or _FIXED.search(block.attr("style") or "")
    )
    return bool(is_placed) and not (block.select_one("img, a") or block.closest("a") or block.text.strip())


def _is_named(element: Element) -> bool:
    if element.attr("role") in ("dialog", "alertdialog") or element.attr("aria-modal") == "true":
        return not element.select_one(_CONTENT)
    names = f"{element.attr('id') or ''} {element.attr('class') or ''}"
    if element.tag == "a" or not _NAMED.search(names):
        return False
    return not element.closest(_CONTENT) and _holds_no_list(element)


def _holds_no_list(element: Element) -> bool:
    if element.select_one(_CONTENT):
        return False
    return len(element.select("a[href]")) <= _MOST_LINKS or bool(element.select_one(_BUTTONS))


def _notices(root: Element, kept: Collection[Element]) -> list[Element]:
    """Banners with no telling name: the widest short block around a button that speaks of cookies."""
    widest: dict[Element, None] = {}
    seen: set[Element] = set()
    for button in root.select(_BUTTONS):
        block = None
        for above in button.ancestors:
            if not isinstance(above, Element) or above.tag == "body" or above in kept or above in seen:
                break
            seen.add(above)
            is_long = len(" ".join(above.text.split())) > _LONGEST_NOTICE
            if is_long or len(above.select("a[href]")) > _MOST_LINKS or above.closest(_CONTENT):
                break
            block = above
        if block and _ABOUT_COOKIES.search(block.text) and not block.select_one(_CONTENT):
            widest[block] = None
    return list(widest)

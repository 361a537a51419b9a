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
    for element in [*named, *_notices(root, kept)]:
        element.extract()


def _is_named(element: Element) -> bool:
    if element.attr("role") in ("dialog", "alertdialog") or element.attr("aria-modal") == "true":
        return not element.select_one(_CONTENT)
    names = f"{element.attr('id') or ''} {element.attr('class') or ''}"
    if _NAMED.search(names):
        return element.tag != "a" and not element.closest(_CONTENT) and _holds_no_list(element)
    is_veil = _VEIL.search(names) or _FIXED.search(element.attr("style") or "")
    return (
        bool(is_veil) and element.tag == "div" and not (element.text.strip() or element.select_one("img, a"))
    )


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

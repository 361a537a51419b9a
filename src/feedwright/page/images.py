"""The picture that an element shows, behind lazy loading and responsive markup."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from turbohtml import Element

from feedwright.page.document import Page

# Lazy loaders each have their own attribute, named after the one that it stands in for.
_LAZY_ATTRIBUTE = re.compile(r"src|original|lazy|image|img|url|^data-(?:bg|background|echo|thumb)")
_NO_PICTURE_ATTRIBUTE = re.compile(r"fallback|placeholder|error|lqip|blur|link|href|pin-|page|share|sizes")
_ADDRESS_LIKE = re.compile(r"^[^\s{}<>\[\]]*(?:/|\.(?:jpe?g|png|webp|gif|avif))", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?:^|[/_.-])(?:blank|spacer|placeholder|transparent|pixel|1x1|lazy(?:load)?|loading|loader|spinner|empty)"
    r"(?:[_-]?(?:\d[\dx]*|img|image|dark|light))?\.(?:gif|png|svg|jpe?g|webp)$",
    re.IGNORECASE,
)
_LONGEST_PLACEHOLDER = 32
_SRCSET_ENTRY = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+([\d.]+)[wx])?")
_CSS_ADDRESS = re.compile(r"background[^;]*?url\(\s*['\"]?([^'\")]+)", re.IGNORECASE)
_FORMULA_NAME = re.compile(r"\b(?:(?:la)?tex|math|equation|formula)\b", re.IGNORECASE)
_TEX = re.compile(r"\\[a-zA-Z]{2}|[_^]\{|\w\^\w|^\$.+\$$")
# Icons, bullets and counters declare a side below this many pixels.
_SMALLEST_SIDE = 40
_SMALLEST_ICON = 8


def image_address(element: Element, page: Page, *, with_icons: bool = False) -> str | None:
    """The absolute address of the picture that `element` shows, if it shows a real one."""
    if _is_tiny(element, _SMALLEST_ICON if with_icons else _SMALLEST_SIDE):
        return None
    for candidate in _candidates(element):
        name = candidate.partition("?")[0][-_LONGEST_PLACEHOLDER:]
        if (
            candidate
            and not candidate.startswith("data:")
            and not name.lower().endswith((".mp3", ".mp4", ".m4a", ".m3u8"))
            and not _PLACEHOLDER.search(name)
            and (address := page.resolve(candidate))
        ):
            return address
    return None


def is_icon(image: Element) -> bool:
    """Whether it is a sign within the text, and no picture of the story."""
    return _is_tiny(image, _SMALLEST_SIDE) or _is_formula(image)


def _is_tiny(element: Element, least: int) -> bool:
    width, height = element.attr("width"), element.attr("height")
    # A lazy placeholder may declare 0 or 1 for a picture that is large.
    if not (width or height) or element.attr("data-src"):
        return False
    return all(_is_short(side, least) for side in (width, height) if side) and not _is_formula(element)


def _is_formula(image: Element) -> bool:
    return bool(_FORMULA_NAME.search(image.attr("class") or "") or _TEX.search(image.attr("alt") or ""))


def _is_short(side: str, least: int) -> bool:
    side = side.removesuffix("px")
    return len(side) < 3 and side.isdecimal() and int(side) < least


def _candidates(element: Element) -> Iterator[str]:
    is_image = element.tag in ("img", "amp-img", "source")
    lazy_sets = []
    for name in element.attrs:
        if not _is_lazy_attribute(name):
            continue
        value = (element.attr(name) or "").strip()
        if "srcset" in name:
            lazy_sets.append(value)
        elif _ADDRESS_LIKE.match(value) and (
            is_image or "url" not in name or "img" in name or "image" in name
        ):
            yield value.removeprefix("url(").removesuffix(")").strip("'\"") if "url(" in value else value
    yield from map(_widest, lazy_sets)
    if is_image:
        yield element.attr("src") or ""
        yield _widest(element.attr("srcset") or "")
        picture = element.parent
        if isinstance(picture, Element) and picture.tag == "picture":
            for source in picture.iter_elements("source"):
                yield _widest(source.attr("data-srcset") or source.attr("srcset") or "")
    yield element.attr("poster") or ""
    if background := _CSS_ADDRESS.search(element.attr("style") or ""):
        yield background[1]


@lru_cache(maxsize=512)
def _is_lazy_attribute(name: str) -> bool:
    return (
        name not in ("src", "srcset")
        and bool(_LAZY_ATTRIBUTE.search(name))
        and not _NO_PICTURE_ATTRIBUTE.search(name)
    )


def _widest(srcset: str) -> str:
    entries = _SRCSET_ENTRY.findall(srcset)
    return max(entries, key=lambda entry: _number(entry[1]))[0] if entries else ""


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 1.0


def site_icon(page: Page) -> str | None:
    """The icon that the page names. Many readers show no SVG, so that is the last choice."""
    links = page.document.select("link[rel~='icon' i][href], link[rel~='apple-touch-icon' i][href]")
    addresses = [address for link in links if (address := page.resolve(link.attr("href") or "about:blank"))]
    return min(addresses, key=lambda address: ".svg" in address.lower(), default=None)

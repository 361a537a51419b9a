"""Pages that only lead to a story: redirect pages, "you are leaving" notices, and frames around a document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote, urlsplit

from feedwright.article.clutter import site_of
from feedwright.page import Page

_REFRESH = re.compile(r"\s*(\d{1,6})(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
# A longer wait reloads a page or ends a session.
_LONGEST_WAIT = 15
_MOVE = re.compile(
    r"\blocation(?:\.href)?\s*(?:=(?!=)|\.(?:replace|assign)\s*\()\s*(?:(['\"])([^'\"]+)\1|(\w+))(?!\w|\s*[+.(])"
)
_CONDITION = re.compile(r"\bif\b|click|submit|key|change|&&|\s\?\s|\bfunction\s+\w", re.IGNORECASE)
_STRING = re.compile(r"(['\"])(?:https?:|\\?/)[^'\"]*\1")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u(00[0-9a-fA-F]{2})|(/))")
_LONGEST_SCRIPT = 2000
_FRAMED = (
    "frameset frame, :is(embed, object)[type='application/pdf' i], "
    ":is(iframe, embed)[src*='.pdf' i], object[data*='.pdf' i]"
)
_LINKED_PDF = ":is(main, article) a:is([href$='.pdf' i], [href*='.pdf?' i]):not(nav *, footer *, aside *)"


def wrapped_address(page: Page, refresh_header: str, *, has_text: bool) -> str | None:
    """Where a page with little or no text of its own leads. With `has_text`, it must say so plainly."""
    own = page.url.partition("#")[0]
    targets = (page.resolve(href.strip()) for href in _targets(page, refresh_header, has_text) if href)
    return next((target for target in targets if target and target.partition("#")[0] != own), None)


def _targets(page: Page, refresh_header: str, has_text: bool) -> Iterator[str | None]:
    document = page.document
    yield _refresh_target(refresh_header)
    for meta in document.select("meta[http-equiv=refresh i]:not(noscript *)"):
        yield _refresh_target(meta.attr("content") or "")
    yield from _named_in_address(page)
    # Stories and applications send old browsers, and those without scripts, to a notice on their own site.
    is_bare = not has_text and document.select_one("script[src]") is None
    moves = list(_script_targets(page))
    for meta in document.select("noscript meta[http-equiv=refresh i]"):
        target = _refresh_target(meta.attr("content") or "")
        if target and (is_bare or target in moves or (not has_text and _is_off_site(target, page))):
            yield target
    yield from (move for move in moves if not has_text or not page.document.select_one("article"))
    framed = {frame.attr("src") or frame.attr("data") or "" for frame in document.select(_FRAMED)}
    if not framed and not has_text:
        framed = {link.attr("href") or "" for link in document.select(_LINKED_PDF)}
    if len(framed) == 1:
        address = framed.pop()
        # A viewer takes the document's address as a parameter.
        yield dict(parse_qsl(address.partition("?")[2])).get("file", address)
    if not has_text:
        yield page.meta.get("citation_pdf_url")


def _refresh_target(value: str) -> str | None:
    found = _REFRESH.match(value)
    return found[2] if found and int(found[1]) <= _LONGEST_WAIT else None


def _is_off_site(href: str, page: Page) -> bool:
    return site_of(page.resolve(href) or page.url) != site_of(page.url)


def _named_in_address(page: Page) -> Iterator[str]:
    """A link that the page's own query spells out, as in `/leave?to=https://…`."""
    if query := unquote(urlsplit(page.url).query):
        named = {value for _, value in parse_qsl(urlsplit(page.url).query)} | {query}
        for link in page.document.select("a[href^=http]:not(nav *, header *, footer *)"):
            if (href := link.attr("href") or "") in named and urlsplit(href).path.strip("/"):
                yield href


def _script_targets(page: Page) -> Iterator[str]:
    """Where short scripts go whatever the reader does. None of them is run."""
    on_load = [body.attr("onload") or "" for body in page.document.select("body[onload]")]
    for code in (*(script.text for script in page.scripts), *on_load):
        if (
            len(code) > _LONGEST_SCRIPT
            or _CONDITION.search(_STRING.sub("", code))
            or not (move := _MOVE.search(code))
        ):
            continue
        target = move[2]
        if move[3] and (value := re.search(rf"\b{move[3]}\s*=\s*(['\"])([^'\"]+)\1(?!\s*\+)", code)):
            target = value[2]
        if target:
            yield _ESCAPE.sub(lambda escape: escape[3] or chr(int(escape[1] or escape[2], 16)), target)

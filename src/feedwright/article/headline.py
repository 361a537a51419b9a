"""A story's title: the heading that readers see, where the page's other titles confirm it."""

from __future__ import annotations

import re

from feedwright.article.clutter import site_of
from feedwright.article.masthead import Declared
from feedwright.article.words import letters_of, terms_of
from feedwright.page import Element, Page, Text
from feedwright.page.markup import html_to_text

_SEPARATOR = re.compile(r"(\s+(?:[|–—·•»/:-]|::|--)\s+|\s*[|｜]\s*)")
_MOST_HEADINGS = 40
# The share of words that a heading and a declared title must have in common. An h2 needs more proof.
_CONFIRMING_SHARE = {"h1": 0.3, "h2": 0.95}
# Of the headings that agree this well, the first wins: later ones belong to appended stories.
_CERTAIN_SHARE = 0.7
_MOST_WORDS_IN_A_SITE_NAME = 4


def find_title(declared: Declared, hint: str | None) -> tuple[str, Element | None]:
    """The title, and the heading that shows it if there is one."""
    page = declared.page
    sites = {letters_of(name) for name in (*declared.site_names(), site_of(page.url))}
    # Some themes declare each story's title as a name of the site. `<title>` then has the true one after it.
    opening, *rest = _SEPARATOR.split(page.title)
    if rest and letters_of(rest[-1]) in sites - {letters_of(opening)}:
        sites.discard(letters_of(opening))
    sites |= {letters_of(label) for label in site_of(page.url).split(".")[:-1]}
    stated = declared.texts("headline")[:1] + declared.meta("og:title", "twitter:title") + [page.title]
    titles = [_without_site(html_to_text(title), sites) for title in stated]
    titles = [title for title in titles if title and letters_of(title) not in sites]
    witnesses = [terms_of(title) for title in (*titles, hint or "") if title]
    headings = page.document.select("h1")[:_MOST_HEADINGS] + page.document.select("h2")[:_MOST_HEADINGS]
    shown = [(_without_site(_heading_text(heading), sites), heading) for heading in headings]
    shown = [(text, heading) for text, heading in shown if letters_of(text) not in {"", *sites}]
    scored = [(_agreement(terms_of(text), witnesses), text, heading) for text, heading in shown]
    confirmed = [row for row in scored if row[0] >= _CONFIRMING_SHARE[row[2].tag]]
    if confirmed:
        _, text, heading = max(confirmed, key=lambda row: (row[2].tag == "h1", row[0] >= _CERTAIN_SHARE))
        # A kicker is set off by style alone, where the declared title has a colon.
        same = (title for title in titles if letters_of(title) == letters_of(text) and ":" in title)
        return next(same, text), heading
    first = next(((text, heading) for text, heading in shown if heading.tag == "h1"), ("", None))
    # A lone <title> is often the same on every page of a site.
    if len(titles) > 1 or (titles and not hint and not first[0]):
        return titles[0], _showing(page, titles[0]) or first[1]
    return (hint, first[1]) if hint else first


def _heading_text(heading: Element) -> str:
    """Without the sign of a link to the heading itself."""
    text = html_to_text(heading.inner_html)
    signs = (link.text.strip() for link in heading.select("a[href^='#']"))
    return text.removesuffix(next((sign for sign in signs if len(sign) == 1), "")).strip()


def _showing(page: Page, title: str) -> Element | None:
    """The element that shows `title` on a page that does not mark it as a heading."""
    for node in page.document.descendants:
        if isinstance(node, Text) and node.data.strip() == title and node.closest("head, a, script") is None:
            return node.parent if isinstance(node.parent, Element) else None
    return None


def _without_site(title: str, sites: set[str]) -> str:
    parts = _SEPARATOR.split(title)
    if len(parts) > 1 and _ends_with_site(parts, sites):
        parts = parts[:-2]
    if len(parts) > 1 and letters_of(parts[0]) in sites:
        parts = parts[2:]
    return "".join(parts).strip()


def _ends_with_site(parts: list[str], sites: set[str]) -> bool:
    letters = letters_of(parts[-1])
    if letters in sites:
        return True
    # A dash may as well open a subtitle, but a bar rarely does.
    follows_bar = parts[-2].strip() in ("|", "｜") and len(parts[0]) > len(parts[-1])
    is_short = len(parts[-1].split()) <= _MOST_WORDS_IN_A_SITE_NAME
    return is_short and (follows_bar or any(len(site) > 4 and site in letters for site in sites))


def _agreement(terms: set[str], witnesses: list[set[str]]) -> float:
    return max((2 * len(terms & other) / (len(terms) + len(other) or 1) for other in witnesses), default=0)

"""What a page says about its article: in JSON-LD, in meta tags, and in its headline and the lines around it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import combinations, islice, takewhile

from feedwright.article.clutter import name_of, site_of
from feedwright.article.words import count_words, letters_of, terms_of
from feedwright.page import Element, Node, Page, Text
from feedwright.page.markup import html_to_text
from feedwright.page.structured import JsonObject, json_ld_objects, types_of

_STORY_TYPES = ("Article", "Posting", "Report", "Review", "Recipe", "HowTo")

_LINES_ABOVE = 6
_LINES_BELOW = 40
_LONGEST_LINE = 160
# Longer than a lead, so the story itself has begun.
_BODY_PARAGRAPH = 400
_NOT_THE_STORYS = "script, style, noscript, template, svg, nav, button, figcaption, select, h1"
_OTHER_STORIES = frozenset(["comment", "comments", "related", "recommended", "popular", "trending", "teaser"])
_NAMED_ANCESTORS = 6

_SEPARATOR = re.compile(r"(\s+(?:[|–—·•»/:-]|::|--)\s+|\s*[|｜]\s*)")
_BARS = ("|", "｜")
# Chinese and Japanese titles put no space around a separator.
_TIGHT_ENDING = re.compile(r"(?<=[^\x00-\x7f])[_－—-]+([^_－—-]+)$")
_INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff"))
_UNSHOWN = (
    "[hidden], [role=tooltip], [style*='display:none'], [style*='display: none'], [class*=material-icons], "
    "rt, rp"
)
_MOST_PARTS = 12
_MOST_HEADINGS = 40
# The share of words that a heading and a declared title must have in common. An h2 needs more proof.
_CONFIRMING_SHARE = {"h1": 0.3, "h2": 0.95}
# Of the headings that agree this well, the first wins: later ones belong to appended stories.
_CERTAIN_SHARE = 0.7
_MOST_WORDS_IN_A_SITE_NAME = 4


class Declared:
    def __init__(self, page: Page) -> None:
        self.page = page
        top = json_ld_objects(page)
        objects = top + [main for value in top if isinstance(main := value.get("mainEntity"), dict)]
        self._by_id = {key: value for value in objects if isinstance(key := value.get("@id"), str)}
        stories = [value for value in objects if _is_a(value, _STORY_TYPES)]
        # Some pages also describe the stories that they link to.
        own = [story for story in stories if self._is_this_page(story)] or stories[:1]
        self._subjects = own + [value for value in objects if _is_a(value, ("Page",))]
        self._sites = [value for value in objects if _is_a(value, ("WebSite",))]

    def texts(self, key: str, inner: str = "name") -> list[str]:
        """The story's values for `key`, as text. Of a value that is an object, its `inner` member."""
        for subject in self._subjects:
            if found := list(self._texts(subject.get(key), inner)):
                return found
        return []

    def values(self, key: str) -> list[object]:
        """What the story and its page have for `key`, of any type."""
        found = (subject[key] for subject in self._subjects if key in subject)
        return [member for value in found for member in (value if isinstance(value, list) else [value])]

    def meta(self, *names: str) -> list[str]:
        return [self.page.meta[name] for name in names if name in self.page.meta]

    def site_names(self) -> list[str]:
        sites = [name for site in self._sites for name in self._texts(site, "name")]
        return self.meta("og:site_name", "application-name") + self.texts("publisher") + sites

    def _texts(self, value: object, inner: str) -> Iterator[str]:
        for member in value if isinstance(value, list) else [value]:
            if isinstance(member, dict):
                member = member.get(inner) or self._by_id.get(str(member.get("@id")), {}).get(inner)
            for text in member if isinstance(member, list) else [member]:
                # An address is no markup: "&copy=1" in its query must stay as it is.
                if isinstance(text, str) and (
                    plain := text.strip() if inner == "url" else html_to_text(text)
                ):
                    yield plain

    def _is_this_page(self, story: JsonObject) -> bool:
        home = story.get("mainEntityOfPage")
        addresses = (story.get("url"), story.get("@id"), home.get("@id") if isinstance(home, dict) else home)
        return any(isinstance(url, str) and _bare(url) == _bare(self.page.url) for url in addresses)


def _is_a(value: JsonObject, endings: tuple[str, ...]) -> bool:
    return any(name.endswith(endings) for name in types_of(value))


def _bare(url: str) -> str:
    return url.partition("//")[2].partition("#")[0].partition("?")[0].removeprefix("www.").rstrip("/")


def lines_around(headline: Element | None) -> list[Text]:
    """The text nodes just below the headline, then those just above it."""
    if headline is None:
        return []
    below = (node for node in headline.following if isinstance(node, Text) and _is_line(node))
    above = (node for node in headline.preceding if isinstance(node, Text) and _is_line(node))
    opening = takewhile(lambda node: len(node.data.strip()) < _BODY_PARAGRAPH, islice(below, _LINES_BELOW))
    near = [*opening, *reversed(list(islice(above, _LINES_ABOVE)))]
    return [node for node in near if len(node.data.strip()) <= _LONGEST_LINE and not is_about_another(node)]


def is_about_another(node: Node) -> bool:
    """Comments and teasers have authors and dates of their own."""
    around = (each for each in (node, *islice(node.ancestors, _NAMED_ANCESTORS)) if isinstance(each, Element))
    named = (each for each in around if not _OTHER_STORIES.isdisjoint(name_of(each).split()))
    return any(each.select_one("h1") is None for each in named)


def _is_line(node: Text) -> bool:
    return not node.data.isspace() and node.closest(_NOT_THE_STORYS) is None


def find_title(declared: Declared, hint: str | None) -> tuple[str, Element | None]:
    """The title, and the heading that shows it if there is one."""
    page = declared.page
    stated = declared.texts("headline")[:1] + declared.meta("og:title", "twitter:title") + [page.title]
    stated = [html_to_text(title).translate(_INVISIBLE) for title in stated]
    sites = _site_names(declared, stated)
    titles = [_without_site(title, sites) for title in stated]
    titles = [title for title in titles if title and letters_of(title) not in sites]
    witnesses = [terms_of(title) for title in (*titles, hint or "") if title]
    headings = page.document.select("h1")[:_MOST_HEADINGS] + page.document.select("h2")[:_MOST_HEADINGS]
    shown = [(_without_site(_heading_text(heading), sites), heading) for heading in headings]
    shown = [(text, heading) for text, heading in shown if letters_of(text) not in {"", *sites}]
    scored = [(_agreement(terms_of(text), witnesses), text, heading) for text, heading in shown]
    confirmed = [row for row in scored if row[0] >= _CONFIRMING_SHARE[row[2].tag]]
    if confirmed:
        _, text, heading = max(confirmed, key=lambda row: (_rank(row[2]), row[0] >= _CERTAIN_SHARE))
        return _as_declared(text, heading, titles), heading
    first = next(((text, heading) for text, heading in shown if heading.tag == "h1"), ("", None))
    # A lone <title> is often the same on every page of a site.
    if len(titles) > 1 or (titles and not hint and not first[0]):
        title = _without_labels(titles)
        return title, _showing(page, title) or first[1]
    return (hint, first[1]) if hint else first


def _rank(heading: Element) -> int:
    """The last step of a breadcrumb trail may be a heading too."""
    return 0 if heading.closest("nav, li") is not None else 2 if heading.tag == "h1" else 1


def _site_names(declared: Declared, titles: list[str]) -> set[str]:
    host = site_of(declared.page.url)
    names = {letters_of(name) for name in declared.site_names()}
    # Some themes declare each story's title as a name of the site, beside the true one.
    opening, *rest = _SEPARATOR.split(declared.page.title)
    if rest and letters_of(rest[-1]) in (names | {letters_of(host)}) - {letters_of(opening)}:
        names.discard(letters_of(opening))
    if len(titles) > 1 and count_words(titles[0]) > _MOST_WORDS_IN_A_SITE_NAME:
        names.discard(letters_of(titles[0]))
    return names | {letters_of(label) for label in (host, *host.split(".")[:-1])}


def _as_declared(text: str, heading: Element, titles: list[str]) -> str:
    """A heading of several parts, as a declared title puts them.

    Style alone sets off a kicker, where the title has a colon, and the title leaves out a badge or a subtitle.
    """
    parts = [
        letters for part in islice(heading.stripped_strings, _MOST_PARTS) if (letters := letters_of(part))
    ]
    whole = letters_of(text)
    for title in titles:
        if letters_of(title) == whole and (":" in title or count_words(title) > count_words(text)):
            return title
    runs = {"".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2)} - {whole}
    is_labelled = heading.select_one(":is(span, small, div, p, strong, b)[class], small, div, p") is not None
    if not is_labelled or whole in map(letters_of, titles):
        return text
    return next((title for title in titles if letters_of(title) in runs and count_words(title) > 2), text)


def _without_labels(titles: list[str]) -> str:
    """The first title, less any section or brand at its end that another title shows to be no part of it."""
    parts = _SEPARATOR.split(titles[0])
    others = set(map(letters_of, titles[1:]))
    openings = ("".join(parts[:end]) for end in range(1, len(parts), 2))
    fair = (opening for opening in openings if 2 * len(opening) > len(titles[0]))
    return next((opening for opening in fair if letters_of(opening) in others), titles[0])


def _heading_text(heading: Element) -> str:
    """Without the sign of a link to the heading itself, or what only a pointer or a script brings up."""
    if heading.select_one(_UNSHOWN) is not None:
        heading = deepcopy(heading).remove(_UNSHOWN)
    text = html_to_text(heading.inner_html).translate(_INVISIBLE)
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
        # Bars set off a section as well as the site.
        while len(parts) > 1 and parts[-2].strip() in _BARS and _is_label(parts):
            parts = parts[:-2]
    elif (tight := _TIGHT_ENDING.search(title)) and letters_of(tight[1]) in sites:
        return title[: tight.start()]
    if len(parts) > 1 and letters_of(parts[0]) in sites:
        parts = parts[2:]
    return "".join(parts).strip()


def _ends_with_site(parts: list[str], sites: set[str]) -> bool:
    letters = letters_of(parts[-1])
    if letters in sites:
        return True
    # A dash may as well open a subtitle, but a bar rarely does.
    if parts[-2].strip() in _BARS and _is_label(parts):
        return True
    opening = letters_of(parts[-1].partition(" ")[0])
    is_short = len(parts[-1].split()) <= _MOST_WORDS_IN_A_SITE_NAME
    is_akin = (
        parts[-2].strip() in _BARS and len(opening) > 4 and any(site.startswith(opening) for site in sites)
    )
    return is_short and (is_akin or any(len(site) > 4 and site in letters for site in sites))


def _is_label(parts: list[str]) -> bool:
    return len(parts[-1].split()) <= _MOST_WORDS_IN_A_SITE_NAME and len(parts[0]) > len(parts[-1])


def _agreement(terms: set[str], witnesses: list[set[str]]) -> float:
    return max((2 * len(terms & other) / (len(terms) + len(other) or 1) for other in witnesses), default=0)

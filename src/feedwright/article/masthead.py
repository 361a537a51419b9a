"""What a page says about its story: in JSON-LD, in meta tags, and in the short lines around its headline."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile

from feedwright.article.clutter import name_of
from feedwright.page import Element, Node, Page, Text
from feedwright.page.markup import html_to_text
from feedwright.page.structured import JsonObject, json_ld_objects, types_of

_STORY_TYPES = ("Article", "Posting", "Report", "Review", "Recipe", "HowTo")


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


_LINES_ABOVE = 6
_LINES_BELOW = 40
_LONGEST_LINE = 160
# Longer than a lead, so the story itself has begun.
_BODY_PARAGRAPH = 400
_NOT_THE_STORYS = "script, style, noscript, template, svg, nav, button, figcaption, select, h1"
_OTHER_STORIES = frozenset(["comment", "comments", "related", "recommended", "popular", "trending", "teaser"])
_NAMED_ANCESTORS = 6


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
    boxes = (box for box in (node, *islice(node.ancestors, _NAMED_ANCESTORS)) if isinstance(box, Element))
    named = (box for box in boxes if not _OTHER_STORIES.isdisjoint(name_of(box).split()))
    return any(box.select_one("h1") is None for box in named)


def _is_line(node: Text) -> bool:
    return not node.data.isspace() and node.closest(_NOT_THE_STORYS) is None

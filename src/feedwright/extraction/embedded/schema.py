"""Stories in schema.org's vocabulary, as JSON-LD, microdata or microformats, and how much a list is like news."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any
from urllib.parse import unquote

from feedwright.dates import DateReader
from feedwright.extraction.addresses import Address, read_address
from feedwright.extraction.embedded.recipe import (
    is_address_part,
    names_of,
    set_dates,
    teaser_of,
    text_of,
)
from feedwright.extraction.embedded.vocabulary import is_news_list, is_other_list, plain
from feedwright.model.feed import Draft
from feedwright.page import Element, Page
from feedwright.page.images import image_address
from feedwright.page.structured import JsonObject, json_ld_objects, types_of

_STORY_TYPE = re.compile(r"Article$|Posting$|^(?:Report|PodcastEpisode|Review|PressRelease)$")
_SUBJECT_TYPES = frozenset({"Product", "Recipe", "JobPosting"})
_WIDE_CHARACTER = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")
_MOST_NEIGHBOURS = 8
_PAGING = re.compile(r"(?:^|/)(?:page/?)?\d{1,3}/?$")

_MEMBER_KEYS = ("mainEntity", "itemListElement", "item", "blogPost", "blogPosts", "hasPart", "liveBlogUpdate")
_NEUTRAL_TYPES = frozenset({"ListItem", "WebPage", "CreativeWork", "Thing", "VideoObject"})
_NO_NEWS_TYPES = frozenset(
    {"BreadcrumbList", "SiteNavigationElement", "OfferCatalog", "WPSideBar", "WPFooter"}
)
_DATE_KEYS = ("datePublished", "dateCreated", "uploadDate", "dateModified")
_NODE_NAME = re.compile(r"#(?:article|webpage|blogposting|newsarticle|richsnippet)$", re.IGNORECASE)
_MOST_NAMES = 20
_MOST_OBJECTS = 20_000

_ASIDE = re.compile(r"related|recommend|sidebar|comment-list|comments|popular|[pu]-comment")
_DEEPEST_SCOPE = 5
_MOST_ANCESTORS = 60
_LONGEST_TEXT = 3000

_ENTRY = ".h-entry,.hentry"
_TITLE = ".p-name:not(.h-card *,.h-card,.h-cite *),.entry-title"
_HEADING = "h1,h2,h3,h4"
_PERMALINK = "a.u-url:not(.h-card *,.h-card,.h-cite *),a[rel~=bookmark]"
_AUTHOR = (".p-author .p-name,.author .fn", ".p-author,.author.vcard")
_DATES = (".dt-published,.published", "time:not(.updated,.dt-updated)", ".dt-updated,.updated")
_SUMMARY = (".p-summary,.entry-summary", ".e-content,.entry-content")


def news_likeness(drafts: Sequence[Draft], *, is_named_news: bool) -> float:
    """From 0 to 1. Dates say most; without them a list needs headlines and a name that says what it is."""
    if not drafts:
        return 0
    dated = fmean(draft.pubdate is not None for draft in drafts)
    headlines = fmean(_is_headline(draft.title) for draft in drafts)
    filled = fmean(bool(draft.description or draft.image) for draft in drafts)
    indexes = fmean(_leads_to_no_story(draft.link) for draft in drafts[:50])
    named = (
        1
        if is_named_news
        else max(filled, dated) * fmean(is_story_link(draft.link or "") for draft in drafts[:50])
    )
    score = 0.42 * dated + 0.25 * headlines + 0.1 * filled + 0.2 * named - 0.5 * indexes
    return max(0, score * min(1, 0.6 + 0.1 * len(drafts)) + 0.001 * min(len(drafts), 25))


def _is_headline(title: str) -> bool:
    return title.count(" ") >= 3 or len(title) >= 25 or len(_WIDE_CHARACTER.findall(title)) >= 7


def is_story_link(link: str) -> bool:
    address = read_address(link)
    return address.slug_words >= 2 or address.digits >= 5


def are_neighbours(drafts: Sequence[Draft], url: str) -> bool:
    """Whether these are the few stories that the story at `url` shows beside itself."""
    folder, _, name = link_key(url).rpartition("/")
    if len(drafts) > _MOST_NEIGHBOURS or "?" in name or not (name.count("-") > 1 or name[-4:].isdecimal()):
        return False
    return "/" in folder and all(link_key(draft.link or "").rpartition("/")[0] == folder for draft in drafts)


def _leads_to_no_story(link: str | None) -> bool:
    if not link:
        return False
    address = read_address(link)
    is_product = bool(re.search("(?:^|/)(?:products?|shop|dp)/[^/]+/?$", address.path))
    is_listing = address.is_index and address.slug_words < 3 and address.digits < 3
    return is_product or is_listing or address.service or address.asset


def is_story_type(value: JsonObject) -> bool:
    return any(_STORY_TYPE.search(name) and name not in _SUBJECT_TYPES for name in types_of(value))


def link_key(link: str) -> str:
    """A link less its scheme and other differences that name the same story."""
    return unquote(link.partition("//")[2]).removeprefix("www.").replace("/?", "?").rstrip("/")


def is_single_subject(page: Page) -> bool:
    address = read_address(page.url)
    if (not address.path and not address.query) or (address.is_index and address.slug_words < 3):
        return False
    objects = json_ld_objects(page)
    if any(types_of(value) & {"CollectionPage", "SearchResultsPage"} for value in objects):
        return False
    # Many themes call every page an article, so the address must agree.
    is_story_address = address.slug_words >= 3 or address.digits >= 5 or address.dated
    if not is_story_address and _is_section(address):
        return False
    subjects = [value for value in objects if is_story_type(value) or types_of(value) & _SUBJECT_TYPES]
    if len(subjects) == 1 or any(_is_about(page, value) for value in subjects):
        return True
    kind = page.meta.get("og:type", "").lower()
    is_published = "article:published_time" in page.meta and not _PAGING.search(address.path)
    return (
        "product" in kind
        or is_published
        or (is_story_address and (kind == "article" or address.slug_words >= 5))
    )


def _is_section(address: Address) -> bool:
    name = address.path.strip("/").rpartition("/")[2].lower()
    return (address.depth <= 1 and not address.slug_words) or (
        address.slug_words < 2 and bool(is_news_list(name))
    )


def _is_about(page: Page, value: JsonObject) -> bool:
    own = value.get("url") or value.get("mainEntityOfPage")
    own = own.get("@id") if isinstance(own, dict) else own
    return isinstance(own, str) and link_key(page.resolve(own) or "") == link_key(page.url)


class SchemaReader:
    def __init__(self, objects: list[JsonObject], page: Page) -> None:
        self._page = page
        self._objects = objects
        self._by_id = {value["@id"]: value for value in objects if isinstance(value.get("@id"), str)}
        self._own_key = link_key(page.url)

    def stories(self) -> dict[str, JsonObject]:
        """What the page says of each story other than itself, by link, in the page's order."""
        stories: dict[str, JsonObject] = {}
        for value in self._members():
            link = self._link(value)
            if link and link_key(link) != self._own_key:
                known = stories.get(link, {})
                stories[link] = known | value if is_story_type(value) else value | known
        return stories

    def drafts(self, stories: dict[str, JsonObject], dates: DateReader) -> list[Draft]:
        drafts = [
            Draft(
                title=text_of(self._first(value, "headline", "name")),
                link=link,
                description=teaser_of(self._first(value, "description", "abstract", "articleBody")),
                image=self._address(self._first(value, "image", "thumbnailUrl")),
                author=", ".join(self._names(value.get("author"))) or None,
                categories=self._names(value.get("articleSection")),
            )
            for link, value in stories.items()
        ]
        set_dates(drafts, [self._first(value, *_DATE_KEYS) for value in stories.values()], dates)
        return drafts

    def _members(self) -> Iterator[JsonObject]:
        pending = [(value, False) for value in reversed(self._objects)]
        opened: set[int] = set()
        for _ in range(_MOST_OBJECTS):
            if not pending:
                return
            value, is_listed = pending.pop()
            types = types_of(value)
            if types & _NO_NEWS_TYPES or (
                "ItemList" in types and is_other_list(plain(str(value.get("name"))))
            ):
                continue
            if isinstance(item := value.get("item"), dict | str):
                inner = self._followed(item if isinstance(item, dict) else {"@id": item})
                value = {
                    key: each for key, each in value.items() if key not in ("@type", "@id", "item")
                } | inner
                types = types_of(value)
            if is_story_type(value) or (is_listed and types <= _NEUTRAL_TYPES):
                yield value
            for key in reversed(_MEMBER_KEYS):
                if (members := value.get(key)) and id(members) not in opened:
                    opened.add(id(members))
                    listed = ({"url": each} if isinstance(each, str) else each for each in _as_list(members))
                    pending += reversed(
                        [(self._followed(each), True) for each in listed if isinstance(each, dict)]
                    )

    def _followed(self, value: Any) -> Any:
        if isinstance(value, dict) and len(value) <= 2 and isinstance(value.get("@id"), str):
            return self._by_id.get(value["@id"], value)
        return value

    def _first(self, value: JsonObject, *keys: str) -> Any:
        found = next((member for key in keys for member in _as_list(value.get(key)) if member), None)
        return found["@value"] if isinstance(found, dict) and "@value" in found else self._followed(found)

    def _link(self, value: JsonObject) -> str | None:
        link = self._address(self._first(value, "url", "mainEntityOfPage"))
        name = value.get("@id")
        if not link and isinstance(name, str) and "/" in name and "#/" not in name:
            link = self._address(name)
        return link and _NODE_NAME.sub("", link)

    def _address(self, value: Any) -> str | None:
        if isinstance(value, dict):
            value = self._first(value, "url", "contentUrl", "@id")
        return self._page.resolve(value) if is_address_part(value) else None

    def _names(self, value: Any) -> list[str]:
        members = map(self._followed, _as_list(value)[:_MOST_NAMES])
        names = names_of([self._first(each, "name") if isinstance(each, dict) else each for each in members])
        return [name for name in names if not name.startswith(("http:", "https:", "/"))]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def microdata_objects(page: Page) -> list[JsonObject]:
    scopes: dict[Element, JsonObject] = {}
    roots = []
    for element in page.document.select("[itemscope],[itemprop]")[: 10 * _MOST_OBJECTS]:
        names = (element.attr("itemprop") or "").split()[:_DEEPEST_SCOPE]
        owner = (
            next((scopes[each] for each in _ancestors(element) if each in scopes), None) if names else None
        )
        value: object
        if "itemscope" in element.attrs:
            value = scopes[element] = _scope(element)
            if owner is None and not _is_aside(element):
                roots.append(scopes[element])
        elif owner is None:
            continue
        else:
            value = _property(element, names, page)
            if {"headline", "name"}.intersection(names) and (href := _href_of(element)):
                owner.setdefault("mainEntityOfPage", [href])
        for name in names if owner is not None and value else ():
            if owner is not None and not name.startswith("@"):
                owner.setdefault(name, []).append(value)
    for scope in scopes.values():
        if "item" in scope:
            scope["item"] = scope["item"][0]
    return roots


def _scope(element: Element) -> JsonObject:
    return {"@type": (element.attr("itemtype") or "").split(), "@id": element.attr("itemid")}


def _property(element: Element, names: list[str], page: Page) -> str | None:
    if (content := element.attr("content") or element.attr("datetime")) is not None:
        return content
    if element.tag == "img":
        return image_address(element, page)
    # By the standard a link's value is its address, but authors put `headline` and `author` on links too.
    if {"url", "item", "image", "mainEntityOfPage"}.intersection(names) and not {"headline", "name"} & set(
        names
    ):
        return element.attr("href")
    return _text(element)


def microformat_objects(page: Page) -> list[JsonObject]:
    entries = page.document.select(_ENTRY)[:_MOST_OBJECTS]
    return [_entry(element, page) for element in entries if not _is_aside(element)]


def _entry(entry: Element, page: Page) -> JsonObject:
    title = _first(entry, (_TITLE, _HEADING))
    permalink = entry if entry.tag == "a" else entry.select_one(_PERMALINK)
    date = _first(entry, _DATES)
    images = (image_address(image, page) for image in entry.select("img:not(.h-card *,.avatar)")[:3])
    return {
        "@type": "Article",
        "headline": _text(title),
        "url": (permalink and permalink.attr("href")) or (title and _href_of(title)),
        "datePublished": date and _moment(date),
        "description": _text(_first(entry, _SUMMARY)),
        "image": next(filter(None, images), None),
        "author": _text(_first(entry, _AUTHOR)),
        "articleSection": [_text(each) for each in entry.select(".p-category,a[rel~=tag]")[:20]],
    }


def _moment(element: Element) -> str:
    inner = element.select_one("time[datetime],.value-title[title]") or element
    is_titled = inner.tag == "abbr" or inner.has_class("value-title")
    return inner.attr("datetime") or inner.attr("title" if is_titled else "value") or _text(inner)


def _first(entry: Element, selectors: tuple[str, ...]) -> Element | None:
    return next(filter(None, map(entry.select_one, selectors)), None)


def _text(element: Element | None) -> str:
    """Escaped, since JSON-LD's texts may be HTML and these are read the same way."""
    return element.text[:_LONGEST_TEXT].strip().replace("&", "&amp;").replace("<", "&lt;") if element else ""


def _href_of(title: Element) -> str | None:
    link = title.closest("a[href]") or title.select_one("a[href]")
    return link.attr("href") if link else None


def _ancestors(element: Element) -> Iterator[Element]:
    node = element.parent
    for _ in range(_MOST_ANCESTORS):
        if not isinstance(node, Element):
            return
        yield node
        node = node.parent


def _is_aside(element: Element) -> bool:
    for ancestor in _ancestors(element):
        if ancestor.tag in ("main", "body"):
            break
        names = f"{ancestor.attr('id') or ''} {ancestor.attr('class') or ''}".split()
        if ancestor.tag in ("aside", "nav", "footer") or any(map(_ASIDE.match, names)):
            return True
    return False

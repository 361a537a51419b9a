"""RSS 0.90 to 2.0 and Atom. Feeds mix the two vocabularies, so one reader knows both."""

from __future__ import annotations

import base64
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from html import escape
from urllib.parse import urljoin

from feedwright.extraction.native.extensions import read_extensions
from feedwright.extraction.native.parsed import FeedFacts, FeedFormatError, ParsedEntry, ParsedFeed
from feedwright.extraction.native.values import (
    address,
    enclosure,
    has_markup,
    person_name,
    spelled_link,
    squeezed,
    untyped_text,
    whole_number,
)
from feedwright.extraction.native.xmltree import (
    Element,
    Fields,
    attribute,
    base_of,
    inner_markup,
    local_name,
    text_of,
)
from feedwright.model.feed import Enclosure, ItemDetails, ItemSource, Picture
from feedwright.page.markup import html_to_text, readable_text

_PLAIN_TYPES = ("text", "text/plain", "plain")


_DATES = (
    *("pubdate", "published", "issued", "atom:published", "dc:date", "dcterms:issued", "created"),
    *("dcterms:created", "updated", "modified", "atom:updated", "dcterms:modified", "date"),
)
_REVISIONS = ("updated", "modified", "atom:updated", "dcterms:modified")
_SUMMARIES = ("description", "summary", "atom:summary", "dc:description")
_CONTENTS = (
    *("content:encoded", "content", "atom:content"),
    *("xhtml:body", "body", "fullitem", "yandex:full-text"),
)
_DESCRIPTIONS = ("description", "subtitle", "tagline", "dc:description", "itunes:summary", "itunes:subtitle")
# WordPress lists the author's portrait among a post's media.
_PORTRAIT = "gravatar.com/avatar"
_LINK_STARTS = ("http://", "https://", "/")
_IMAGE_EXTENSIONS = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif")


_RSS_VERSIONS = {"0.91": "rss091u", "0.92": "rss092", "0.93": "rss093", "0.94": "rss094"}
_PERIOD_HOURS = {"hourly": 1, "daily": 24, "weekly": 24 * 7, "monthly": 24 * 30, "yearly": 24 * 365}
_EXPLICIT = {"yes": True, "true": True, "explicit": True, "no": False, "false": False, "clean": False}
_MINUTES_IN_A_YEAR = 525_600


def read_channel(root: Element, url: str) -> ParsedFeed:
    top = Fields(root, url)
    is_atom = local_name(root) == "feed"
    channel = next(iter(top.within("channel")), top)
    if channel is top and local_name(root) == "rdf" and not top.all("item"):
        raise FeedFormatError("This RDF document is no RSS feed: it has no channel.", "Check the address.")
    # RDF puts the items beside the channel, and some RSS does too, or wraps them in <items>.
    holders = [channel, *channel.within("items"), *([top] if channel is not top else [])]
    entries = [
        _read_entry(fields, is_atom=is_atom or local_name(fields.element) == "entry")
        for holder in holders
        for fields in holder.within("item", "entry", "atom:entry")
    ]
    facts = _facts(channel, top, is_atom=is_atom)
    has_recordings = any(
        (file["type"] or "").startswith(("audio/", "video/"))
        for entry in entries
        for file in entry.enclosures
    )
    facts.is_podcast = has_recordings and any("itunes" in str(child.tag).lower() for child in channel.element)
    if is_atom:
        for entry in entries:
            entry.authors = entry.authors or (
                [facts.author] if facts.author not in (None, facts.title) else []
            )
    dates = channel.texts("lastbuilddate", "updated", "modified", "pubdate", "dc:date", "atom:updated")
    return ParsedFeed(facts=facts, entries=entries, dates=dates)


def _facts(channel: Fields, top: Fields, *, is_atom: bool) -> FeedFacts:
    sites = (address(base_of(link, channel.base), _href_of(link)) for link in _page_links(channel))
    return FeedFacts(
        version=_version(top.element, channel.element),
        title=_first_line(channel, "title", "dc:title", is_atom=is_atom),
        description=_first_line(channel, *_DESCRIPTIONS, is_atom=is_atom),
        link=_first(sites),
        language=channel.text("language", "dc:language") or attribute(top.element, "lang") or None,
        self_url=_first(_link_addresses(channel, "self")),
        next_url=_first(_link_addresses(channel, "next") or _link_addresses(channel, "prev-archive")),
        new_feed_url=address(channel.base, channel.text("itunes:new-feed-url")),
        hubs=_link_addresses(channel, "hub"),
        author=_first(_people(channel, "author", "itunes:author", "dc:creator", "managingeditor")),
        copyright=_first_line(channel, "copyright", "rights", "dc:rights", is_atom=is_atom) or None,
        generator=_first_line(channel, "generator") or None,
        tags=list(dict.fromkeys(filter(None, _categories(channel)))),
        image=_logo(channel, top),
        icon=address(channel.base, channel.text("icon", "atom:icon", "webfeeds:icon")),
        extensions=read_extensions(channel),
        is_explicit=_EXPLICIT.get(channel.text("itunes:explicit").lower()),
        update_interval=_update_interval(channel),
    )


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)


def _version(root: Element, channel: Element) -> str:
    kind, declared = local_name(root), attribute(root, "version")
    if kind == "feed":
        if "2005/Atom" in root.tag:
            return "atom10"
        return "atom03" if declared == "0.3" or "purl.org/atom" in root.tag else "atom"
    if kind == "rdf":
        return "rss090" if "netscape.com" in channel.tag else "rss10"
    return "rss20" if declared.startswith("2") else _RSS_VERSIONS.get(declared, "rss")


def _logo(channel: Fields, top: Fields) -> str | None:
    candidates = [
        *(image.text("url") for image in (*channel.within("image"), *top.within("image"))),
        *map(_href_of, channel.all("itunes:image")),
        *channel.texts("logo", "atom:logo", "icon"),
    ]
    return _first(address(channel.base, href) for href in candidates)


def _update_interval(channel: Fields) -> timedelta | None:
    if minutes := whole_number(channel.text("ttl")):
        return timedelta(minutes=min(minutes, _MINUTES_IN_A_YEAR))
    if hours := _PERIOD_HOURS.get(channel.text("sy:updateperiod").lower()):
        return timedelta(hours=hours / (whole_number(channel.text("sy:updatefrequency")) or 1))
    return None


def _read_entry(fields: Fields, *, is_atom: bool) -> ParsedEntry:
    # YouTube and others keep an entry's picture and description in a group.
    groups = fields.within("media:group", "media:content")
    enclosures = _enclosures(fields)
    media = [*fields.all("media:content"), *(each for group in groups for each in group.all("content"))]
    body = fields.all(*_CONTENTS, *_SUMMARIES)
    return ParsedEntry(
        base=base_of(body[0], fields.base) if body and body[0].base else None,
        id=_id(fields),
        title=_first_line(fields, "title", is_atom=is_atom)
        or _first_line(fields, "dc:title", "atom:title", "itunes:title", "media:title"),
        shown_title=_with_notation(fields),
        link=_link(fields),
        original_link=spelled_link(fields.base, fields.text("feedburner:origlink", "pheedo:origlink")),
        revisions=fields.texts(*_REVISIONS),
        details=_details(fields, media, enclosures),
        dates=fields.texts(*_DATES),
        summary_html=_first_html(fields, *_SUMMARIES, is_plain=is_atom) or _media_summary(fields, groups),
        content_html=_first_html(fields, *_CONTENTS, is_plain=is_atom),
        authors=_people(fields, "dc:creator", "author", "atom:author", "itunes:author", "dc:author"),
        categories=_categories(fields),
        image=_image(fields, groups, media, enclosures),
        enclosures=enclosures + _recordings(media, fields.base),
    )


def _with_notation(fields: Fields) -> str | None:
    """A title that has 10³, where the bare words have 103."""
    marked = (each for each in fields.all("title")[:1] if len(each) or "</su" in (each.text or ""))
    return next((readable_text(_html_of(each)) for each in marked), None)


def _details(fields: Fields, media: list[Element], files: list[Enclosure]) -> ItemDetails:
    details = ItemDetails()
    pages = [link for link in _links(fields, "replies") if "html" in attribute(link, "type")]
    named = [text for text in fields.texts("comments") if text.startswith(_LINK_STARTS)]
    if comments := _first(address(fields.base, href) for href in (*named, *map(_href_of, pages))):
        details["comments"] = comments
    pictures = _pictures(fields, media, files)
    if len(pictures) > 1 or any(picture["description"] for picture in pictures):
        details["pictures"] = pictures
    for source in fields.within("source")[:1]:
        hrefs = [attribute(source.element, "url"), *map(_href_of, _page_links(source))]
        name = _first_line(source, "title") if len(source.element) else untyped_text(text_of(source.element))
        if name:
            link = _first(address(source.base, href) for href in hrefs)
            details["source"] = ItemSource(title=name, link=link or "")
    if extensions := read_extensions(fields):
        details["extensions"] = extensions
    return details


def _pictures(fields: Fields, media: list[Element], files: list[Enclosure]) -> list[Picture]:
    """A group holds the sizes of one picture, and so do elements that differ in width and not in name."""
    found: dict[object, Picture] = {}
    images = [each for each in media if _medium(each) == "image" and _PORTRAIT not in each.get("url", "")]
    widths: dict[object, int] = {}
    for each in images:
        if not (url := address(fields.base, each.get("url"))):
            continue
        width, parent = whole_number(each.get("width")) or 0, each.getparent()
        name = url.partition("?")[0].rpartition("/")[2] if width else url
        key = name if parent is fields.element else parent
        if width > widths.get(key, -1):
            caption = _first_line(Fields(each, fields.base), "description")
            if not caption and parent is not None and parent is not fields.element:
                caption = _first_line(Fields(parent, fields.base), "description")
            widths[key], found[key] = width, Picture(url=url, description=caption)
    by_url = {picture["url"]: picture for picture in found.values()}
    for file in files:
        if _kind(file["type"], file["url"]) == "image" and not images:
            by_url[file["url"]] = Picture(url=file["url"], description="")
    return list(by_url.values())


def _id(fields: Fields) -> str:
    for element in fields.all("guid", "id", "atom:id"):
        if text := text_of(element):
            # newsworker's ids come from feedparser, which takes an id under xml:base for a relative link.
            if element.base and attribute(element, "ispermalink").lower() != "false":
                with suppress(ValueError):
                    return urljoin(element.base, text)
            return text
    return attribute(fields.element, "about")


def _link(fields: Fields) -> str | None:
    candidates = [(link, _href_of(link)) for link in _page_links(fields)]
    for name in fields.all("guid", "id"):
        text = text_of(name)
        if attribute(name, "ispermalink").lower() != "false" and text.lower().startswith(_LINK_STARTS):
            candidates.append((name, text))
    candidates.append((fields.element, attribute(fields.element, "about")))
    return _first(spelled_link(base_of(element, fields.base), href) for element, href in candidates)


def _media_summary(fields: Fields, groups: list[Fields]) -> str:
    own = _first_html(fields, "itunes:summary", "itunes:subtitle", "media:description", is_plain=True)
    described = (_first_html(group, "description", is_plain=True) for group in groups if _is_group(group))
    return own or next(filter(None, described), "")


def _is_group(fields: Fields) -> bool:
    """The description of a single picture is its caption, and not the entry's summary."""
    return fields.element.get("url") is None


def _enclosures(fields: Fields) -> list[Enclosure]:
    files = [
        found
        for element in (*fields.all("enclosure", "enc:enclosure"), *_links(fields, "enclosure"))
        for found in enclosure(
            base_of(element, fields.base),
            attribute(element, "url") or _href_of(element),
            attribute(element, "type"),
            attribute(element, "length"),
        )
    ]
    if files and (original := address(fields.base, fields.text("feedburner:origenclosurelink"))):
        files[0]["url"] = original
    return files


def _recordings(media: list[Element], base: str) -> list[Enclosure]:
    return [
        found
        for element in media
        if _medium(element) in ("audio", "video")
        for found in enclosure(base, element.get("url"), element.get("type"), element.get("fileSize"))
    ]


def _image(fields: Fields, groups: list[Fields], media: list[Element], files: list[Enclosure]) -> str | None:
    thumbnails = [
        *fields.all("media:thumbnail"),
        *(each for group in groups for each in group.all("thumbnail")),
    ]
    pictures = [*thumbnails, *(element for element in media if _medium(element) == "image")]
    pictures.sort(key=lambda picture: -(whole_number(picture.get("width")) or 0))
    candidates = [
        *(attribute(picture, "url") for picture in pictures),
        *(file["url"] for file in files if _kind(file["type"], file["url"]) == "image"),
        *(_href_of(element) for element in fields.all("itunes:image")),
        *(image.text("url") or _href_of(image.element) for image in fields.within("image")),
    ]
    return _first(address(fields.base, href) for href in candidates if _PORTRAIT not in href)


def _medium(element: Element) -> str:
    return element.get("medium") or _kind(element.get("type"), element.get("url") or "")


def _kind(media_type: str | None, url: str) -> str:
    if media_type:
        return media_type.partition("/")[0]
    return "image" if url.partition("?")[0].lower().endswith(_IMAGE_EXTENSIONS) else ""


def _html_of(element: Element, *, is_plain: bool = False) -> str:
    """An element's content as HTML. `is_plain` says how to take it where it declares no type."""
    kind = attribute(element, "type").lower()
    if len(element):
        return inner_markup(element)
    text = text_of(element)
    if attribute(element, "mode") == "base64":
        text = _from_base64(text)
    if "html" in kind:
        return escape(text, quote=False) if kind == "xhtml" and not has_markup(text) else text
    if kind in _PLAIN_TYPES or kind.startswith("text/"):
        return escape(text, quote=False)
    if "/" in kind:
        return ""  # A picture or some other file, written inline.
    return escape(text, quote=False) if is_plain and not has_markup(text) else text


def _first_html(fields: Fields, *names: str, is_plain: bool = False) -> str:
    return next(filter(None, (_html_of(element, is_plain=is_plain) for element in fields.all(*names))), "")


def _first_line(fields: Fields, *names: str, is_atom: bool = False) -> str:
    """The words of a title or the like."""
    return next(filter(None, (_line(element, is_atom=is_atom) for element in fields.all(*names))), "")


def _people(fields: Fields, *names: str) -> list[str]:
    """The people under the first of `names` that has any."""
    for name in names:
        found = [person.text("name", "email") or text_of(person.element) for person in fields.within(name)]
        if any(found):
            return [person_name(untyped_text(person)) for person in found if person]
    return []


def _categories(fields: Fields) -> list[str]:
    return [
        untyped_text(
            attribute(each, "label") or attribute(each, "term") or attribute(each, "text") or text_of(each)
        )
        for each in fields.all("category", "atom:category", "dc:subject", "itunes:category")
        # Blogger files every post under the address of its kind.
        if not attribute(each, "scheme").endswith("#kind")
    ]


def _links(fields: Fields, relation: str) -> list[Element]:
    """The link elements with this relation. One that names none is an alternate."""
    return [
        link
        for link in fields.all("link", "atom:link")
        if (attribute(link, "rel").lower().rpartition("/")[2] or "alternate") == relation
    ]


def _href_of(link: Element) -> str:
    return attribute(link, "href") or text_of(link) or attribute(link, "resource")


def _link_addresses(fields: Fields, relation: str) -> list[str]:
    found = (address(base_of(link, fields.base), _href_of(link)) for link in _links(fields, relation))
    return list(dict.fromkeys(filter(None, found)))


def _page_links(fields: Fields) -> list[Element]:
    """The alternate links, those to web pages first."""
    return sorted(_links(fields, "alternate"), key=lambda link: "html" not in (link.get("type") or "html"))


def _line(element: Element, *, is_atom: bool) -> str:
    if len(element):
        return html_to_text(inner_markup(element))
    if element.get("type") or element.get("mode"):
        return html_to_text(_html_of(element))
    return squeezed(text_of(element)) if is_atom else untyped_text(text_of(element))


def _from_base64(text: str) -> str:
    try:
        return base64.b64decode(text).decode(errors="replace")
    except ValueError:
        return text

"""What an address alone tells a crawl: which page it is, what kind of page, and of which days."""

from __future__ import annotations

import re
from calendar import monthrange
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from hashlib import blake2b
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from feedwright.dates import DateReader
from feedwright.discover.addresses import is_home
from feedwright.model.links import clean_link, story_address

Role = Literal["home", "section", "topic", "tag", "period", "utility", "other"]
"""A `section` holds a site's news, a `topic` a part of them, and a `period` those of a year, month or day."""

_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:s?html?|php|aspx?)(?=$|\?)", re.IGNORECASE)
_EXTENSION = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm)$")
_FILE = re.compile(
    r"\.(?:png|gif|jpe?g|svg|webp|avif|ico|bmp|tiff?|pdf|zip|rar|7z|t?gz|bz2|xz|tar|jar|exe|msi|dmg|apk|deb|rpm"
    r"|iso|mp[34]|m4[av]|og[gv]|wav|flac|mov|avi|webm|docx?|xlsx?|pptx?|od[tsp]|epub|woff2?|ttf)$"
    r"|/(?:wp-admin|wp-json|cdn-cgi)/|/(?:wp-login|xmlrpc)\.php"
)
# A headline may end like this too, as in /blog/why-node.js.
_DATA = re.compile(
    r"\.(?:css|js|map|json|xml|xsd|rss|atom|rdf|txt|md|csv|ics|vcf|asc|sig)$|/(?:feed|embed|trackback|logout)/?$"
)
# These show the same stories in another order or dress, or do something that a reader asked for.
_VIEW_PARAMETER = re.compile(
    r"(?:replytocom|share|shared|print|amp|like_comment|showcomment|sort|sort_?by|order|order_?by|_wpnonce)=?",
    re.IGNORECASE,
)
_PAGE_WORDS = "page|pages|paged|pagina|página|seite|strona|sayfa|sida|side|stranica|pg"
_PAGE_IN_PATH = re.compile(rf"(?:/(?:{_PAGE_WORDS})[-_/]?|/(?:index|list)[-_]|/index|/p)(\d{{1,4}})$")
_PAGE_IN_QUERY = re.compile(rf"(?:^|&)(?:\w*(?:{_PAGE_WORDS})(?:_?(?:no|num|number))?|start|offset)=(\d+)")
_SECTION = re.compile(
    r"(?:all-|latest-)?(?:news|blogs?|posts?|articles?|stories)|newsroom|press(?:-?(?:releases?|room))?|presse"
    r"|archives?|archiv|archivio|archivo|archiwum|arquivo|updates|announcements|releases|insights|journal"
    r"|magazine?|aktuelles|nachrichten|neuigkeiten|meldungen|artikel|beitraege|actualit[eé]s?|actus?|billets"
    r"|not[ií]cias|notizie|articoli|art[ií]culos|nieuws|aktualnosci|aktuality|novosti|nyheter|haberler|berita"
)
_TOPIC = re.compile(
    r"categor(?:y|ies|ia|ias|ie|ía)|catégories?|kategori(?:e|en|a)?|rubri(?:k|que|ca)|topics?|sections?|series"
    r"|themen|thema|temas?|分类|カテゴリー?"
)
_TAG = re.compile(
    r"tags?|tagged|labels?|keywords?|schlagwort|etiquetas?|[ée]tiquettes?|mots?-cles?|tagi|标签|タグ"
    r"|authors?|autor(?:e|en|es)?|auteurs?|contributors?|profiles?|users?|people|staff"
)
_UTILITY = re.compile(
    r"(?:contacts?|about|[uü]e?ber)(?:[-_]?(?:us|me|uns|mich))?|kontakt|contatti|contacto|contato|impressum|imprint"
    r"|privacy(?:[-_](?:policy|notice))?|datenschutz\w*|terms(?:[-_](?:of|and)[-_]\w+)?|legal|disclaimer|agb"
    r"|mentions-legales|a-propos|chi-siamo|quienes-somos|o-nas|cookies?(?:-policy)?|accessibility|faq|404|team"
    r"|log-?in|sign-?(?:in|up)|register|subscribe|newsletter|search|suche|sitemap|cart|checkout|(?:my-)?account"
    r"|advertise|donate|careers|jobs|calendar"
)
_LIST_QUERY = re.compile(r"(?:^|&)(?:tag|cat|category|author|s|q|search|m|month|year|date|day|week)=")
_PERIOD = re.compile(r"(?:^|/)((?:19|20)\d\d)(?:[-/_](\d\d?)(?:[-/_](\d\d?))?)?$")
_PERIOD_QUERY = re.compile(r"(?:^|&)(?:m|month|year|date|day)=((?:19|20)\d\d)(?:-?(\d\d)(?:-?(\d\d))?)?$")
_PERIOD_OF_SITEMAP = re.compile(r"(?<![\da-z])(20[0-3]\d)[-/_](0[1-9]|1[0-2])(?:[-/_]([0-3]\d))?(?!\d)")
_YEAR_FOLDER = re.compile(r"/((?:19|20)\d\d)(?:/(\d\d?)(?:/(\d\d?))?)?/")
_WORDS = re.compile(r"[^\W_]+")
_ID = re.compile(r"\d+$|\d{4}|(?=[a-f]*\d)[\da-f]{8}")
_ID_QUERY = re.compile(r"(?:^|&)(?:p|\w*id|story|article|post)=\w")
_LONGEST = 2000
_DEEPEST = 12
_MOST_PARAMETERS = 8
_WORDS_IN_A_HEADLINE = 3
# Addresses and listings give local days, of a zone that they do not name.
SLACK = timedelta(days=1)


class Span(NamedTuple):
    first: datetime
    last: datetime


class Address(NamedTuple):
    role: Role
    page_number: int | None
    """Its place among the pages of a list."""
    is_named: bool
    """It ends in a headline or an id."""
    in_section: bool
    shape: int
    """The same for addresses that differ only in their names and numbers."""

    @property
    def is_index(self) -> bool:
        return self.page_number is not None or self.role not in ("other", "utility")


def number_of(*texts: object) -> int:
    """A digest that fits a database's integer."""
    joined = "\n".join(map(str, texts)).encode(errors="replace")
    return int.from_bytes(blake2b(joined, digest_size=8).digest(), signed=True)


@lru_cache(maxsize=2048)
def key_of(url: str) -> int:
    return number_of(story_address(_INDEX_FILE.sub("/", url)))


def plain_link(url: str, unwanted: frozenset[str] = frozenset()) -> str:
    """`url` without its fragment, and without the parameters that make no other page of it."""
    path, _, query = clean_link(url.partition("#")[0]).partition("?")
    pairs = (pair for pair in query.split("&") if pair and pair not in unwanted)
    kept = dict.fromkeys(pair for pair in pairs if not _VIEW_PARAMETER.fullmatch(pair.partition("=")[0]))
    return f"{path}?{'&'.join(kept)}" if kept else path


def is_page(url: str, *, is_listed: bool) -> bool:
    path = urlsplit(url).path.lower()
    return not _FILE.search(path) and (is_listed or not _DATA.search(path))


def is_runaway(url: str) -> bool:
    """A relative link that is wrong grows with each step, and so does a link that keeps the last one's query."""
    parts = urlsplit(url)
    names = [name for name in parts.path.split("/") if name and not name.isdigit()]
    is_repeating = len(names) - len(set(names)) >= 2
    return is_repeating or len(url) > _LONGEST or len(names) > _DEEPEST or url.count("&") >= _MOST_PARAMETERS


@lru_cache(maxsize=2048)
def describe(url: str) -> Address:
    path, query = _path_and_query(url)
    paged = _PAGE_IN_PATH.search(path)
    number = paged or _PAGE_IN_QUERY.search(query)
    names = [name for name in (path[: paged.start()] if paged else path).split("/") if name]
    last = names[-1] if names else ""
    is_headline = len(_WORDS.findall(last)) >= _WORDS_IN_A_HEADLINE or (len(last) > 5 and not last.isascii())
    has_id = bool(_ID_QUERY.search(query))
    role: Role = "other"
    if is_home(url) or not (names or has_id or _LIST_QUERY.search(query)):
        role = "home" if number or not query else "other"
    elif _PERIOD_QUERY.search(query) or (_period_in(names) and not has_id):
        role = "period"
    elif any(map(_TAG.fullmatch, names[-2:])) or (_LIST_QUERY.search(query) and not (has_id or is_headline)):
        role = "tag"
    elif any(map(_TOPIC.fullmatch, names[-2:])) or (names and _TOPIC.fullmatch(names[0]) and not is_headline):
        role = "topic"
    elif _SECTION.fullmatch(last) and not has_id:
        role = "section"
    elif _UTILITY.fullmatch(last):
        role = "utility"
    is_named = is_headline or has_id or bool(_ID.search(last))
    return Address(
        role=role,
        page_number=int(number[1][:9]) if number else None,
        is_named=is_named,
        in_section=any(map(_SECTION.fullmatch, names[:-1])),
        shape=number_of(role, is_named, _shape(url, names, query, is_paged=bool(number))),
    )


def days_of(url: str, dates: DateReader) -> Span | None:
    """The days on which what is at this address was published, if it names them."""
    path, query = _path_and_query(url)
    if found := _PERIOD_QUERY.search(query):
        return _span(*found.groups())
    match = dates.from_url(url)
    # A date at the end of a headline may be that of the event that it announces.
    if match and match.has_day and not match.weak and not url[match.start - 2 : match.start - 1].isalpha():
        spans = [span for year, month, day, *_ in match.readings if (span := _span(year, month, day))]
        return Span(min(spans).first, max(spans).last) if spans else None
    names = _PAGE_IN_PATH.sub("", path).strip("/").split("/")
    found = _period_in(names) or _YEAR_FOLDER.search(path)
    return _span(*found.groups()) if found else None


def days_of_sitemap(url: str) -> Span | None:
    """A bare number may count the sitemaps, so only a month or a day is taken for a date."""
    found = _PERIOD_OF_SITEMAP.search("?".join(_path_and_query(url)))
    return _span(*found.groups()) if found else None


def _path_and_query(url: str) -> tuple[str, str]:
    parts = urlsplit(_INDEX_FILE.sub("/", url))
    return _EXTENSION.sub("", unquote(parts.path).lower().rstrip("/")), parts.query.lower()


def _period_in(names: list[str]) -> re.Match[str] | None:
    found = _PERIOD.search("/".join(names))
    return found if found and _span(*found.groups()) else None


def _span(year: int | str | None, month: int | str | None, day: int | str | None) -> Span | None:
    try:
        first = datetime(int(year or 0), int(month or 1), int(day or 1), tzinfo=UTC)
    except ValueError:
        return None
    days = 1 if day else monthrange(first.year, first.month)[1] if month else 366
    return Span(first, first + timedelta(days=days))


def _unless_numbered(name: str) -> str:
    return "*" if any(map(str.isdigit, name)) else name


def _shape(url: str, names: list[str], query: str, *, is_paged: bool) -> int:
    # Each list's pages are a shape of their own, so that one endless list holds up no other.
    literal = len(names) if is_paged else min(len(names) - 1, 1)
    kept = list(map(_unless_numbered, names[: max(literal, 0)]))
    keys = sorted({_unless_numbered(pair.partition("=")[0]) for pair in query.split("&") if pair})
    return number_of(urlsplit(url).hostname, kept, len(names), keys if len(keys) < 3 else "many", is_paged)

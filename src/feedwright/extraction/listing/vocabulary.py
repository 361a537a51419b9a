"""What tags, roles and the words in class names say about an element, as bits."""

from __future__ import annotations

import re
from functools import lru_cache

NAVIGATION = 1 << 0
ASIDE = 1 << 1
FOOTER = 1 << 2
HEADER = 1 << 3
RELATED = 1 << 4
ADVERT = 1 << 5
HIDDEN = 1 << 6
COMMENTS = 1 << 7
MAIN = 1 << 8
CONTENT = 1 << 9
ARTICLE = 1 << 10
STORY = 1 << 11
LIST = 1 << 12
SLIDER = 1 << 13
WIDGET = 1 << 14
HEADING = 1 << 15
TITLE = 1 << 16
TEASER = 1 << 17
DATE = 1 << 18
UPDATED = 1 << 19
AUTHOR = 1 << 20
CATEGORY = 1 << 21
BADGE = 1 << 22
META = 1 << 23
SOCIAL = 1 << 24
MORE = 1 << 25
PAGER = 1 << 26
UNSEEN = 1 << 27
SHOP = 1 << 28
CAPTION = 1 << 29
DURATION = 1 << 30
SUMMARY_COLUMN = 1 << 31

# Regions that hold something other than the page's own subject.
MARGINS = NAVIGATION | ASIDE | FOOTER | HEADER | RELATED | ADVERT | HIDDEN | COMMENTS

_WORDS = {
    NAVIGATION: "nav navi navigation navbar menu menus submenu megamenu mainmenu topmenu subnav topnav sidenav "
    "mainnav dropdown breadcrumb breadcrumbs gnb lnb snb gnav sitemap toc",
    ASIDE: "aside sidebar sidebars side rail complementary rightcol leftcol rightbar leftbar sidebox",
    FOOTER: "footer foot contentinfo colophon",
    HEADER: "header masthead topbar",
    RELATED: "related popular most mostread trending recommended recommend recommendations ranking rank hot "
    "similar viewed outbrain taboola",
    ADVERT: "ad ads adv advert adverts advertisement advertorial advertising sponsor sponsored sponsors "
    "promoted anzeige werbung publicidad reklama",
    COMMENTS: "comment comments reply replies recentcomments",
    MAIN: "main maincontent primary",
    CONTENT: "content contents container body",
    STORY: "news post posts article articles story stories entry entries hentry teaser blog press release "
    "releases headline headlines noticia noticias notizia notizie actualite actualites actu nieuws artikel "
    "notice board bbs thread topic publication newslist newsitem",
    LIST: "list listing lists item items results result feed archive grid card cards row loop stream river",
    SLIDER: "slider slide slides carousel swiper slick owl ticker marquee slideshow",
    WIDGET: "widget widgets promo banner",
    TITLE: "title headline heading subject tit ttl titel titre titulo titolo titular tytul baslik judul hed",
    TEASER: "excerpt summary description desc abstract intro dek deck standfirst snippet perex chapo lede "
    "resumen resumo sapo blurb subtitle subheadline subheading subhead introtext",
    DATE: "date time published pubdate datetime timestamp posted created datum fecha dateline postdate day",
    UPDATED: "updated modified update edited last lastpost latest",
    AUTHOR: "author authors byline autor auteur autore writer write creator username vcard "
    "poster starter nick nickname avatar fn member",
    CATEGORY: "category categories cat cats cate tag tags topics rubric rubrik rubrique categoria kategorie "
    "ressort genre taxonomy",
    BADGE: "badge kicker eyebrow overline topline label flag pill chip new icon icons ico prefix pretitle "
    "dachzeile supertitle surtitre occhiello chapeu antetitulo premium count counter duration",
    META: "meta metadata info details views stats source",
    SOCIAL: "share sharing social",
    MORE: "more readmore button btn cta",
    PAGER: "pagination pager paging pagenavi pagenav paginator paginate pages",
    UNSEEN: "sr visually visuallyhidden reader offscreen assistive invisible sronly",
    SHOP: "product products price shop cart",
    CAPTION: "caption credit credits copyright figcaption",
    DURATION: "duration length runtime playtime dauer duree duracion",
}
_WORD_MARKS: dict[str, int] = {}
for _mark, _words in _WORDS.items():
    for _word in _words.split():
        _WORD_MARKS[_word] = _WORD_MARKS.get(_word, 0) | _mark

TAG_MARKS = {
    "nav": NAVIGATION,
    "menu": NAVIGATION,
    "aside": ASIDE,
    "footer": FOOTER,
    "header": HEADER,
    "main": MAIN,
    "article": ARTICLE,
    "time": DATE,
    "address": AUTHOR,
    "button": MORE,
    "figcaption": CAPTION,
    "marquee": SLIDER,
    "template": HIDDEN,
    "dialog": HIDDEN,
} | dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), HEADING)

# What the head of a table's column says about its cells.
_COLUMN_WORDS = {
    TITLE: "title|subject|headline|topic|thread|titel|betreff|thema|titre|objet|sujet|título|titulo|asunto|assunto"
    "|titolo|oggetto|onderwerp|tytuł|temat|název|başlık|konu|judul|заголовок|название|тема|назва|العنوان|标题|標題|主旨"
    "|主题|タイトル|件名|題名|제목",
    SUMMARY_COLUMN: "summary|description|synopsis|abstract|details|issue|beschreibung|zusammenfassung|résumé"
    "|descripción|resumen|descrição|ementa|descrizione|omschrijving|opis|описание|摘要|概要|内容|내용",
    AUTHOR: "authors?|speaker|posted by|started by|starter|writer|autor|autore|auteur|verfasser|yazar|penulis"
    "|автор|作者|发布者|发布人|投稿者|작성자|글쓴이|등록자",
    DATE: "date|published|posted|released|datum|veröffentlicht|fecha|data|tarih|tanggal|дата|日期|时间|日付|掲載日"
    "|작성일|등록일|날짜",
    UPDATED: "updated|modified|last|deadline|closing|expires|due|aktualisiert|frist"
    "|termin|plazo|prazo|scadenza|更新|成文|截止|수정일|마감",
    DURATION: "duration|length|dauer|durée|duración",
}
_COLUMN_MARKS = [
    (mark, re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")) for mark, words in _COLUMN_WORDS.items()
]
_FIELDS = {
    "heading": HEADING, "title": TITLE, "teaser": TEASER, "summary_column": SUMMARY_COLUMN, "date": DATE | DURATION,
    "author": AUTHOR, "category": CATEGORY, "badge": BADGE, "meta": META, "more": MORE, "unseen": UNSEEN,
    "hidden": HIDDEN, "caption": CAPTION, "social": SOCIAL | COMMENTS, "related": RELATED, "updated": UPDATED,
}  # fmt: skip

_find_words = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall
_NUMBER = re.compile(r"\d+")
# Names that differ between cards of one list: a position, a state, or the story's own id or terms.
_VARYING_WORDS = frozenset(
    {"odd", "even", "first", "last", "active", "current", "selected", "alt", "sticky", "visited", "clearfix"}
)
_TERM_PREFIXES = ("category-", "tag-", "format-", "status-")
_VARYING_PREFIXES = ("is-", "has-", "no-", "author-", *_TERM_PREFIXES)
# Names that say what the element holds or lacks, or are style utilities: they say nothing of its role.
_HAVING_WORDS = frozenset({"has", "no", "with", "without", "not"})
_UTILITY_PREFIXES = (
    "text-",
    "bg-",
    "border-",
    "justify-",
    "align-",
    "place-",
    "top-",
    "font-",
    "flex-",
    "items-",
)
_TERM_PARTS = frozenset({"name", "link", "links", "label", "list", "title"})


@lru_cache(maxsize=256)
def column_marks(head: str) -> int:
    return sum(mark for mark, words in _COLUMN_MARKS if words.search(head.lower()))


@lru_cache(maxsize=1024)
def describe(marks: int, own_marks: int) -> dict[str, float]:
    """As features: which fields a text's element says that it is, and which only its ancestors in the card do."""
    return {
        f"{prefix}_{name}": 1.0
        for prefix, bits in (("marked", own_marks), ("within", marks & ~own_marks))
        for name, mark in _FIELDS.items()
        if bits & mark
    }


@lru_cache(maxsize=8192)
def read_names(names: str) -> tuple[int, tuple[str, ...]]:
    """The marks of a class or id attribute, and those of its names that the cards of one list would share."""
    marks = 0
    shared = []
    for name in names.split():
        name_marks, stem = _read_name(name)
        marks |= name_marks
        if stem:
            shared.append(stem)
    return marks, tuple(shared) or ("",)


@lru_cache(maxsize=16384)
def _read_name(name: str) -> tuple[int, str]:
    words = _find_words(name) if name.islower() else [word.lower() for word in _find_words(name)]
    if "sub" in words and words[-1] in ("title", "headline", "heading", "head"):
        words = ["subtitle"]
    no_role = (
        name.startswith(_UTILITY_PREFIXES)
        or ":" in name
        or "[" in name
        or not _HAVING_WORDS.isdisjoint(words)
    )
    marks = 0
    if not no_role and not (name.startswith(_TERM_PREFIXES) and _TERM_PARTS.isdisjoint(words)):
        for word in words:
            marks |= _WORD_MARKS.get(word, 0)
    if name.startswith(_VARYING_PREFIXES) or not _VARYING_WORDS.isdisjoint(words):
        return marks, ""
    return marks, _NUMBER.sub("0", name)

"""The link to a listing's next page.

A control's label says which way it leads, and its address says whether it is a page of this listing. Neither
is enough alone: carousels say "next" too, and "previous" leads to page 2 on many blogs.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, islice
from math import gcd
from typing import NamedTuple
from urllib.parse import unquote

from feedwright.extraction.script_links import ScriptLinks
from feedwright.page import Element, Page

# "Next story" and "next month" lead to no further page of the list.
_OTHER_THING_WORDS = """
    post article story entry beitrag artículo artigo entrada articolo bericht inlägg wpis статья запись
    новость slide image photo picture video bild month monat mois mes year jahr week day event events
    chapter episode step steps topic thread comments kommentare commentaires comentarios read lesen lire
    leer
"""
_OTHER_THING = frozenset(_OTHER_THING_WORDS.split())
_SEPARATORS = re.compile(r"[\s!-/:-@\[-`{-~«»‹›…\u2010-\u2bff\u3000-\u3004\u3008-\u3011＜＞]+")
_DIGITS = re.compile(r"\d+")
_MOST_WORDS = 6

FORWARD_ARROWS = frozenset({*">»›→⟶⇒❯▶►▸〉⟩＞≫➔➜➝", ">>", "››", "->"})

_PAGE_NAMES = "page|pagina|seite|strona|strana|stranka|sida|side|sivu|oldal|sayfa|halaman|trang"
_PAGE_PARAMETER = re.compile(
    rf"(?:(?<!per)(?<!per[_-])(?:{_PAGE_NAMES}|(?<![a-z])(?:pg|pag(?!e|ina)|pn))(?![_-]?(?:id|bar|size|count|len|limit|rows|unit))"
    r"[a-z\d_]{0,8}\]?=(\d{1,6})|[?&]p=(\d{1,3}))(?!\w)"
)
_PAGE_SEGMENT = re.compile(rf"[/_@,-](?:{_PAGE_NAMES}|(?<=/)p)[/=_-]?(\d{{1,5}})(?![\w-])")
_OFFSET = re.compile(
    r"[?&/](?:\w{0,20}(?:start|offset|skip)(?::int)?|from|debut_\w{1,20}|o(?==\d\d))[=/](\d{1,6})(?![\w-])"
)
_CURSOR = re.compile(r"[?&][\w-]{0,20}(?:cursor|after|before|next|token|max|until)\w{0,10}=")
_ENDING = re.compile(r"(?:/(?:index|default)\w{0,6})?\.[a-z]{2,5}$")
_TRAILING_NUMBER = re.compile(r"[/_-]\d{1,4}$")
_DATE_ARCHIVE = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}$")
_STORY = re.compile(r"(?:[^/-]+-){3}[^/]*$|/(?:19|20)\d\d/\d\d/(?:\d\d/)?[^/\d][^/]*$|\d{5}[^/]*$")
_LONGEST_ADDRESS = 1000

_ENOUGH = 4.0
_LONGEST_LABEL = 48
_MOST_CONTROLS = 120
_MOST_LINKS = 3000
# How far above a link its pager, carousel or disabled state may be declared.
_NEAR = 4

_DECLARED = 5.0
# Above "next", which in some pagers skips a whole row of numbers.
_NUMBERED = 3.1
_HINTED = 2.5
_UNLABELLED = 1.0

_SCRIPTED = (
    "[data-next-url], [data-next], [data-next-page], [hx-get], button, a[href='#'], a[href^='javascript' i], "
    "a:not([href]), :is(div, span):is([class*=load-more], [class*=loadmore], [class*=load_more], [id*=load-more])"
)
_ADDRESS_ATTRIBUTE = re.compile(r"hx-get|formaction|data-.*(?:next|url|href|link|src|endpoint|action|more).*")
_NEXT_NAME = re.compile(r"next(?!js|gen|[-_]?(?:end|last))|older|(?:load|show)[-_]?more", re.IGNORECASE)
_PAGER_NAME = re.compile(
    r"pagina|pager|paging|page[-_]?(?:n[au]|link|list|item)|load[-_]?more", re.IGNORECASE
)
_WIDGET_NAME = re.compile(
    r"carousel|slide|swiper|slick|gallery|lightbox|calendar|comments?[-_](?:nav|pag)", re.I
)
_DISABLED_NAME = re.compile(r"(?<![:\w])disabled?(?![:\w])|_disabled", re.IGNORECASE)
_CURRENT_NAME = re.compile(r"(?<![a-z:])(?:current|active|selected|cur|on)(?![a-z:])", re.IGNORECASE)
_COUNTER = re.compile(r"\d(?<!\d\d)(?:\d{0,3}|\d{9,12})(?![\da-z-])")
_COUNTER_REACH = 20
_YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBER_LABEL = re.compile(r"[\[(]?(?:[^\W\d]{1,9}\s*)?(\d{1,4})(?:\s*(?:페이지|ページ))?[\s\])页頁.,|]*")


class Way(Enum):
    NEXT = auto()
    OLDER = auto()
    PREVIOUS = auto()
    NEWER = auto()
    MORE = auto()
    LAST = auto()


# Where a label holds words of several ways, the earliest here decides: "Next: older posts".
_WORDS = {
    Way.LAST: """
        last first letzte erste dernière dernier última último ultima laatste sista ostatnia последняя
        конец 尾页 末页 首页 最後 最後へ 마지막 끝 cuối
    """,
    Way.NEWER: "newer neuere récents recientes recentes nieuwere nyare nyere nowsze újabb novější новее",
    Way.OLDER: """
        older earlier ältere älter frühere anciens anciennes antiguas antiguos antigas antigos antics
        antigues vecchi oudere ouder äldre eldre ældre vanhemmat vanemad starsze starší staršie starije
        stariji starejše korábbi régebbi vechi eski lama cũ старые старше старіші стари раньше ранее
        παλαιότερα παλαιότερες ישנים الأقدم أقدم قدیمی पुराने 较旧文章 較舊的文章 较早文章 先前文章
        古い投稿 過去の投稿 過去の記事
    """,
    Way.NEXT: """
        next nächste nächster nächsten weiter vor vorwärts suivant suivante suivants suivantes siguiente
        siguientes seguinte próximo próxima próximos próximas proximo proxima avançar següent successivo
        successiva successivi prossima avanti volgende verder nästa neste næste næsta seuraava seuraavat
        järgmine nākamā tālāk kitas toliau następna następny następne następnej dalej další ďalšia ďalšie
        ďalej následující nasledujúca naslednja naprej sljedeća sledeća slijedeća dalje következő tovább
        următoarea următor următorul următoare înainte sonraki ileri i̇leri növbəti keyingi tjetër
        hurrengoa nesaf selanjutnya berikutnya berikut seterusnya susunod tiếp sau inayofuata след
        следующая следующий следующие далее дальше вперед вперёд наступна наступні далі напред следваща
        следна следећа келесі επόμενη επόμενο επόμενα შემდეგი հաջորդ հաջորդը הבא التالي التالى التالية
        بعدی بعد اگلا अगला अगली आगे पुढील अर्को পরবর্তী পরের அடுத்து அடுத்த తదుపరి ถัดไป หน้าถัดไป
        หน้าต่อไป ต่อไป 下一页 下一頁 下页 下頁 后页 后一页 後頁 次 次へ 次のページ 次のページへ 次ページ
        次ページへ 次の件 次の件へ 다음 다음페이지 다음으로
    """,
    Way.PREVIOUS: """
        prev previous vorherige zurück précédent précédente précédents anterior anteriores anteriors
        precedente precedenti vorige föregående tidigare forrige edellinen poprzednia poprzednie předchozí
        előző önceki sebelumnya trước предыдущая предыдущие назад попередня προηγούμενη السابق قبلی הקודם
        上一页 上一頁 上页 前へ 前のページ 前のページへ 이전
    """,
    Way.MORE: """
        more mehr weitere plus más mais més altri altre meer mer mere fler flere lisää więcej více viac
        više több további multe fazla lainnya thêm ещё еще больше більше ще още περισσότερα المزيد بیشتر
        עוד और আরও 更多 加载更多 載入更多 查看更多 もっと見る 더보기
    """,
}
_WAY_OF_WORD = {word: way for way, words in _WORDS.items() for word in words.split()}


@lru_cache(maxsize=1024)
def way_of(label: str) -> Way | None:
    """Where a control with this label leads, if the label is that of a pager's control."""
    words = _SEPARATORS.split(_DIGITS.sub("", label.lower()))
    if _WAY_OF_WORD.keys().isdisjoint(words) or not _OTHER_THING.isdisjoint(words):
        return None
    if sum(map(bool, words)) > _MOST_WORDS:
        return None
    ways = {_WAY_OF_WORD.get(word) for word in words}
    return next(way for way in _WORDS if way in ways)


class Place(NamedTuple):
    host: str
    address: str
    """Path and query, less what does not change the page."""
    stem: str
    """The path that all pages of one list share."""
    page: int | None
    offset: int | None
    has_cursor: bool

    @property
    def is_numbered(self) -> bool:
        return self.has_cursor or any(map(str.isdigit, self.address))

    def follows(self, other: Place) -> bool:
        if self.page is not None:
            return self.page == (1 if other.page is None else other.page) + 1
        return self.has_cursor or (self.offset or 0) > (other.offset or 0)

    def is_before(self, other: Place) -> bool:
        if self.stem != other.stem or self.has_cursor:
            return False
        return (self.page or 0) < (other.page or 0) or (self.offset or 0) < (other.offset or 0)

    def is_page_of(self, other: Place) -> bool:
        return self.stem == other.stem

    def is_beneath(self, other: Place) -> bool:
        return bool(other.stem) and self.stem.startswith(other.stem)

    def is_story_beside(self, other: Place) -> bool:
        """Whether this names one story, or another period, rather than a page of the list at `other`."""
        if self.page is not None or self.offset is not None or self.has_cursor:
            return False
        if _DATE_ARCHIVE.search(self.address):
            return True
        return self.stem != other.stem and bool(_STORY.search(self.stem[-200:]))


def place_of(url: str) -> Place:
    host, _, rest = url[:_LONGEST_ADDRESS].partition("#")[0].partition("://")[2].partition("/")
    address = "/" + unquote(rest).lower()
    path = address.partition("?")[0]
    page = _PAGE_PARAMETER.search(address) or _PAGE_SEGMENT.search(path)
    offset = _OFFSET.search(address)
    path = _OFFSET.sub("", _PAGE_SEGMENT.sub("", path))
    stem = _TRAILING_NUMBER.sub("", _ENDING.sub("", path.rstrip("/")))
    return Place(
        host=host.lower().removeprefix("www."),
        address=address.replace("/?", "?").rstrip("/"),
        stem=stem,
        page=int("".join(page.groups(""))) if page else None,
        offset=int(offset[1]) if offset else None,
        has_cursor=bool(_CURSOR.search(address)),
    )


_WAY_WEIGHTS = {Way.NEXT: 3.0, Way.OLDER: 3.5}


class _Control(NamedTuple):
    element: Element
    weight: float


def next_page(page: Page, *, items: Collection[str] = ()) -> str | None:
    """The address of the page that continues this listing. None of `items`, its stories, is that page."""
    judge = _Judge(page, items)
    declared = page.document.select("[rel~=next i]")
    return judge.best([_Control(element, _DECLARED) for element in declared]) or judge.best(
        _controls(page, judge)
    )


class _Judge:
    def __init__(self, page: Page, items: Collection[str]) -> None:
        self.page = page
        self.here = place_of(page.url)
        self.names_following = re.compile(rf"[=/a-z_-]{(self.here.page or 1) + 1}(?![\w-])").search
        self.scripts = ScriptLinks(page)
        self.stories = {link.partition("#")[0] for link in items}

    def best(self, controls: list[_Control]) -> str | None:
        scores: dict[str, dict[bool, float]] = defaultdict(dict)
        for element, weight in controls[-_MOST_CONTROLS:]:
            if (link := self.target(element)) and (fit := self._fit(element, place_of(link))) is not None:
                is_number = weight == _NUMBERED
                scores[link][is_number] = max(weight + fit, scores[link].get(is_number, 0))
        # "2" and "Next" confirm each other, but a pager repeated below the list adds nothing.
        totals = {link: max(found.values()) + len(found) - 1 for link, found in scores.items()}
        link = max(totals, key=totals.__getitem__, default=None)
        return link if link and totals[link] >= _ENOUGH else None

    def target(self, element: Element) -> str | None:
        for href in chain([(element.attr("href") or "").strip()], self._scripted_addresses(element)):
            if href and not href.startswith("#") and (link := self.page.resolve(href)):
                link = link.partition("#")[0]
                return None if link in self.stories else link
        return None

    def _scripted_addresses(self, element: Element) -> Iterator[str]:
        for name in element.attrs:
            value = (element.attr(name) or "").strip()
            if name in ("onclick", "href"):
                yield self.scripts.address(value) or ""
            elif ("/" in value or "?" in value) and _ADDRESS_ATTRIBUTE.fullmatch(name):
                yield value

    def _fit(self, element: Element, there: Place) -> float | None:
        """How well the control's address and setting suit a next page. None where they rule it out."""
        here, names = self.here, _names_around(element, _NEAR)
        if there.host != here.host and element.tag != "link":
            return None
        if there.address == here.address or there.is_before(here) or there.is_story_beside(here):
            return None
        if element.attr("aria-disabled") == "true" or _DISABLED_NAME.search(" ".join(names[:2])):
            return None
        setting = " ".join(names)
        follows, related = there.follows(here), there.is_page_of(here)
        if not there.is_numbered or (_WIDGET_NAME.search(setting) and not (follows and related)):
            return None
        kinship = 1.5 if related else there.is_beneath(here)
        return 1.5 * follows + kinship + bool(_PAGER_NAME.search(setting))


def _controls(page: Page, judge: _Judge) -> list[_Control]:
    controls: list[_Control] = []
    numbers: list[Element] = []
    # Most links are ruled out by their address alone, which is far cheaper than reading their label.
    links = [
        link
        for link in page.document.select("a[href]")
        if "=" in (href := link.attr("href") or "") or _COUNTER.search(href, len(href) - _COUNTER_REACH)
    ]
    for element in links[-_MOST_LINKS:] + page.document.select(_SCRIPTED)[-_MOST_CONTROLS:]:
        text = " ".join(element.text.split())
        if len(text) > _LONGEST_LABEL:
            continue
        if _number(text) is not None:
            numbers.append(element)
        elif (weight := _weight(element, text, judge)) is not None:
            controls.append(_Control(element, weight))
    rows = dict.fromkeys(filter(None, map(_row_of, numbers[-_MOST_CONTROLS:])))
    successors = (_successor(row, judge) for row in rows)
    return controls + [_Control(link, _NUMBERED) for link in successors if link]


def _weight(element: Element, text: str, judge: _Judge) -> float | None:
    has_words = text[:1].isalpha() or any(map(str.isalpha, text[1:6]))
    way = way_of(text) if has_words else way_of(_hidden_label(element))
    if way in _WAY_WEIGHTS:
        return _WAY_WEIGHTS[way]
    if way in (Way.LAST, Way.NEWER):
        return None
    if way is not Way.PREVIOUS:
        names = (element.attr("class") or "") if has_words else " ".join(_names_around(element, 2))
        if _NEXT_NAME.search(names):
            return _HINTED if has_words else _WAY_WEIGHTS[Way.NEXT]
        if not has_words and (text in FORWARD_ARROWS or _shows_arrow(element)):
            return _HINTED
    # "More" and "previous" are everywhere, and no table knows every word, so the address must say it all.
    link = judge.target(element) if way or judge.names_following(element.attr("href") or "") else None
    if not link:
        return None
    there = place_of(link)
    if not there.is_page_of(judge.here):
        # A button fetches the next cards from wherever it likes, where a link would lead to another list.
        is_button = (element.attr("href") or "#").lower().startswith(("#", "javascript:"))
        is_own = is_button or _PAGER_NAME.search(" ".join(_names_around(element, 2)))
        return _HINTED if way is Way.MORE and is_own and there.follows(judge.here) else None
    if way is Way.MORE and (there.page == 1 or there.address == f"{judge.here.address}/2"):
        return _HINTED
    return _UNLABELLED if there.follows(judge.here) and (way or there.page) else None


def _hidden_label(element: Element) -> str:
    if label := element.attr("aria-label") or element.attr("title"):
        return label[: 2 * _LONGEST_LABEL]
    image = next(element.iter_elements("img"), None)
    return (image.attr("alt") or "")[: 2 * _LONGEST_LABEL] if image else ""


def _shows_arrow(element: Element) -> bool:
    icon = next(element.iter_elements(("i", "span", "svg")), None)
    return bool(icon and re.search("right|next|forward", icon.attr("class") or ""))


def _names_around(element: Element, count: int) -> list[str]:
    """The class and id of the element and of its nearest ancestors."""
    names: list[str] = []
    node: object = element
    while isinstance(node, Element) and node.tag not in ("body", "html") and len(names) < count:
        names.append(f"{node.attr('class') or ''} {node.attr('id') or ''}")
        node = node.parent
    return names


def _number(text: str) -> int | None:
    label = _NUMBER_LABEL.fullmatch(text)
    return int(label[1]) if label and not _YEAR.fullmatch(label[1]) else None


def _successor(row: Element, judge: _Judge) -> Element | None:
    """In a row of page numbers, the link after the current number."""
    links: dict[int, Element] = {}
    for link in islice(row.iter_elements("a"), _MOST_CONTROLS):
        if (number := _number(" ".join(link.text.split()))) is not None:
            links.setdefault(number, link)
    current = _current_number(row, links, judge) if links else None
    later = min((number for number in links if current is not None and number > current), default=None)
    # Some rows count stories, not pages: 0, 10, 20.
    if later and (later - 1 == current or place_of(judge.target(links[later]) or "").offset == later):
        return links[later]
    return None


def _row_of(link: Element) -> Element | None:
    """The nearest ancestor that shows more than this one number."""
    length = len(link.text.strip())
    node = link.parent
    for _ in range(_NEAR):
        if not isinstance(node, Element) or node.tag == "body":
            break
        if len(node.text.strip()) > length:
            return node
        node = node.parent
    return None


def _current_number(row: Element, links: dict[int, Element], judge: _Judge) -> int | None:
    marked = [
        number
        for number, link in links.items()
        if link.attr("aria-current") not in (None, "false")
        or _CURRENT_NAME.search(" ".join(_names_around(link, 2)))
    ]
    if len(marked) == 1 and len(links) > 1:
        return marked[0]
    for number, link in links.items():
        target = judge.target(link)
        if not target or place_of(target).address == judge.here.address:
            return number if len(links) > 1 else None
    shown = (_number(text.strip(" |\xa0")) for text in islice(row.stripped_strings, _MOST_CONTROLS))
    unlinked = [number for number in shown if number is not None and number not in links]
    step = 1 if any(number % 5 for number in links) else gcd(*links)
    beside_links = (n for n in unlinked if n + step in links and (n <= 1 or n - step in links))
    return next(beside_links, judge.here.page or (1 if min(links) == 2 and 3 in links else None))

"""A story that runs over several pages: which link goes on with it, and whether the page behind it does."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from feedwright.article.clutter import PAGE_WORD, name_of, site_of
from feedwright.article.metadata import is_about_another
from feedwright.article.words import letters_of
from feedwright.model.article import Article
from feedwright.page import Element, Page

_NEXT_PAGE = re.compile(
    r"next page|continued? on page|nächste seite|weiter auf seite|page suivante|p[áa]gina (?:siguiente|seguinte"
    r"|successiva)|(?:siguiente|próxima) página|volgende pagina|następna strona|nästa sida|следующая страница"
    r"|sonraki sayfa|次のページ|次ページ|下一[页頁]|다음 ?페이지",
    re.IGNORECASE,
)
_NEXT = re.compile(
    r"\W*(?:next|continued?(?: reading)?|weiter|suivante?|siguiente|далее|次へ)\W*|[›»→>]", re.IGNORECASE
)
_ANOTHER_STORY = re.compile(
    r"\b(?:next|older|newer) (?:story|article|post|entry|episode)|nächster (?:artikel|beitrag)|article suivant"
    r"|次の記事|下一篇",
    re.IGNORECASE,
)
_PAGER_NAME = re.compile(r"\bpag(?:e|es|er|ing|ination)\b")
_NUMBER_LABEL = re.compile(rf"\W*(?:(?:{PAGE_WORD})\s*)?(\d{{1,3}})\W*", re.IGNORECASE)
_PAGE_KEY = re.compile(rf"(?:{PAGE_WORD}|pg|p|pn)[_-]?(?:no|nr|num|number)?", re.IGNORECASE)
_PATH_NUMBER = re.compile(rf"(?:([/_,.-](?:{PAGE_WORD}|p)[/_-]?|/)|[_,-])(\d{{1,2}})$", re.IGNORECASE)
_ENDING = re.compile(r"(?:/index)?(?:\.(?:s?html?|php|aspx?))?/?$")
_NUMBER_IN_TITLE = re.compile(
    rf"\b(?:{PAGE_WORD})\s*\d+(?:\s*(?:/|of|von|de|sur)\s*\d+)?|[(（]\d\d?(?:\s*(?:/|of)\s*\d+)?[^\d)）]{{0,4}}[)）]"
    r"|\b\d\d?/\d\d?\W*$|第?\d+\s*(?:[页頁]|ページ目?)|\(continued\)",
    re.IGNORECASE,
)
_LONGEST_LABEL = 200


class NextPage(NamedTuple):
    url: str
    is_certain: bool
    """Its address is the story's own with the next page number. Otherwise its headline has to prove it."""


def next_page(page: Page, number: int) -> NextPage | None:
    """The link to the page after this one, which is the story's `number`th.

    `rel=next` and a bare "Next" lead to the next story as often, so they count only where the address agrees.
    """
    likely = None
    own = page.url.partition("#")[0]
    for link in page.document.select("a[href], link[rel~=next i][href]"):
        label = " ".join((link.text.strip() or link.attr("aria-label") or link.attr("title") or "").split())
        label = label[:_LONGEST_LABEL]
        numbered = _NUMBER_LABEL.fullmatch(label)
        is_numbered = numbered is not None and int(numbered[1]) == number + 1
        says_page = _NEXT_PAGE.search(label) is not None
        says_next = link.matches("[rel~=next i], .next") or _NEXT.fullmatch(label) is not None
        if not (is_numbered or says_page or says_next or str(number + 1) in (link.attr("href") or "")[-12:]):
            continue
        url = (page.resolve(link.attr("href") or "") or own).partition("#")[0]
        if url == own or site_of(url) != site_of(own) or _ANOTHER_STORY.search(label):
            continue
        step = _step(own, url, number)
        says_page = says_page or (is_numbered and (step is not None or _is_in_pager(link)))
        if not (says_page or step or (says_next and step is not None)) or _is_of_comments(link, url):
            continue
        if step is not None and (says_page or (step and says_next)):
            return NextPage(url, is_certain=True)
        likely = likely or NextPage(url, is_certain=False)
    return likely


def continues(first: Article, later: Article, link: NextPage) -> bool:
    """Whether `later`, which was found behind `link`, is more of the story that `first` opens."""
    if link.is_certain and _place(later["url"]).story == _place(link.url).story:
        return True
    days = {date.date() for article in (first, later) if (date := article["published_date"])}
    titles = {letters_of(without_page_number(article["title"])) for article in (first, later)}
    return len(titles) == 1 and titles != {""} and len(days) <= 1


def without_page_number(title: str) -> str:
    return _NUMBER_IN_TITLE.sub("", title).strip(" -–—|:,")


class _Place(NamedTuple):
    story: tuple[str, frozenset[tuple[str, str]]]
    """The path and the query, without a page number."""
    number: int | None = None
    is_marked: bool = False
    """The number is set apart, as in `/2` or `?page=2`. In `-2` it may belong to another story's name."""


def _place(url: str, *, numbered: bool = True) -> _Place:
    parts = urlsplit(url)
    path = _ENDING.sub("", parts.path, count=1)
    query = {key: value for key, value in parse_qsl(parts.query) if not key.startswith("utm_")}
    for key, value in query.items() if numbered else ():
        # At a site's root, `?p=2` names a post.
        if _PAGE_KEY.fullmatch(key) and value.isdecimal() and len(value) < 3 and (path or len(query) > 1):
            return _Place((path, frozenset(query.items() - {(key, value)})), int(value), True)
    if numbered and (found := _PATH_NUMBER.search(path)):
        return _Place((path[: found.start()], frozenset(query.items())), int(found[2]), bool(found[1]))
    return _Place((path, frozenset(query.items())))


def _step(own: str, url: str, number: int) -> bool | None:
    """None unless `url` is `own` with the next page's number, and then whether that number is marked as one."""
    there = _place(url)
    if there.number != number + 1:
        return None
    here = _place(own, numbered=number > 1)
    # `/story/1` may be a first page or a first story, but `?page=1` is a page.
    if number == 1 and re.search(rf"(?:{PAGE_WORD})[=/_-]?1\b", own, re.IGNORECASE):
        here = _place(own)
    # A feed's link often has parameters that the site's own links lack.
    (path, query), (own_path, own_query) = there.story, here.story
    return there.is_marked if path == own_path and query <= own_query else None


def _is_in_pager(link: Element) -> bool:
    around = [each for each in (link, *link.ancestors) if isinstance(each, Element)][:4]
    if any(_PAGER_NAME.search(name_of(each)) for each in around if each.tag not in ("body", "html")):
        return True
    return re.match(rf"\W*(?:{PAGE_WORD})\b", around[1].text[:40], re.IGNORECASE) is not None


def _is_of_comments(link: Element, url: str) -> bool:
    return re.search(r"comments?[-_/=]|[?&]cpage=", url) is not None or is_about_another(link)

"""All that one page says about feeds and about its site, as plain data."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from feedwright.discover.addresses import (
    comparable,
    home_of,
    is_feed_address,
    is_home,
    is_unlikely_feed,
    mentions_feeds,
    same_site,
)
from feedwright.discover.candidates import PLAUSIBLE, Candidate, strongest_first
from feedwright.discover.links import (
    Anchor,
    anchor_candidates,
    anchors_of,
    declared_candidates,
    is_feed_index,
    script_candidates,
    unmarked_candidates,
    written_candidates,
)
from feedwright.discover.platforms import software_candidates, wordpress_posts
from feedwright.page import Page
from feedwright.page.relations import element_links, header_links, related

_NEWS = """
news, newsroom, news room, whats new, nachrichten, aktuelles, aktuell, neuigkeiten, meldungen, neues,
actualités, actualité, actus, nouvelles, noticias, actualidad, novedades, novidades, atualidades, notícies,
notizie, novità, nieuws, actueel, nyheter, nyheder, aktuelt, aktuellt, uutiset, ajankohtaista, fréttir,
aktualności, wiadomości, aktuality, novinky, zprávy, správy, hírek, știri, noutăți, novice, vijesti, vesti,
novosti, naujienos, jaunumi, ziņas, uudised, haberler, haber, berita, tin tức, balita, habari,
новости, новини, навіны, вести, жаңалықтар, νέα, ειδήσεις, חדשות, أخبار, الأخبار, اخبار, خبریں, समाचार, खबरें,
সংবাদ, খবর, செய்திகள், ข่าว, 新闻, 新聞, 资讯, 动态, 最新消息, ニュース, お知らせ, 新着情報, 뉴스, 소식, 공지사항
"""
_PRESS_OR_BLOG = """
press, press releases, pressroom, media centre, media center, announcements, blog, weblog, presse,
pressemitteilungen, mitteilungen, medienmitteilungen, communiqués, prensa, comunicados, imprensa, stampa,
comunicati, pers, persberichten, pressmeddelanden, tiedotteet, komunikaty, tiskové zprávy, sajtó, comunicate,
duyurular, basın, siaran pers, pengumuman, thông báo, пресс центр, пресс релизы, прес центр, блог, объявления,
ανακοινώσεις, δελτία τύπου, בלוג, مدونة, المركز الإعلامي, प्रेस विज्ञप्ति, 公告, 通知, 博客, プレスリリース,
ブログ, 보도자료, 블로그
"""
_OTHER_LISTS = """
updates, articles, stories, insights, posts, journal, notices, changelog, releases, latest, media, magazin,
magazine, artikel, beiträge, artículos, artigos, articoli, статьи, публикации, события
"""
_LATER_PAGE = re.compile(r"\bpaged?[=/]\d")
_LONGEST_NEWS_LABEL = 4
_LONGEST_UNSPACED_LABEL = 14
_PARTIAL_MATCH = 0.7
_FOLDER_COST = 0.2

# In these scripts a name is part of a longer word, as in 公司新闻.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff]")

# Of one page's doubtful candidates. A site whose every address ends in .xml must not use up the scan.
_MOST_DOUBTFUL, _MOST_ON_AN_INDEX, _MOST_UNMARKED = 12, 150, 40
_TITLE_SEPARATOR = re.compile(r"\s+[-|–—·•»:]+\s+")
_FRONT_PAGE_NAME = re.compile(
    r"home(?: ?page)?|welcome|start(?:seite)?|accueil|inicio|главная", re.IGNORECASE
)


def _folded(text: str) -> str:
    """In lower case, without accents, and with a space for any punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("'", "").replace("’", ""))
    kept = (
        c if unicodedata.category(c)[0] in "LNM" else " " for c in letters if not unicodedata.combining(c)
    )
    return " ".join("".join(kept).split())


_WEIGHTS = {
    _folded(name): weight
    for weight, names in ((1, _OTHER_LISTS), (2, _PRESS_OR_BLOG), (3, _NEWS))
    for name in names.split(",")
}


@dataclass(frozen=True, slots=True, kw_only=True)
class PageClues:
    url: str
    candidates: list[Candidate]
    """What the page declares or shows, the strongest first."""
    by_platform: list[Candidate]
    in_scripts: list[Candidate]
    unmarked: list[Candidate]
    """For an index page on which nothing looks like a feed."""
    own_links: list[str]
    """Its links to the site's other pages."""
    news_pages: list[str]
    wordpress_api: str | None
    site_name: str
    icons: list[str]


def read_clues(page: Page, link_header: str = "") -> PageClues:
    links = header_links(link_header, page.url) + element_links(page)
    anchors = anchors_of(page)
    candidates = declared_candidates(links) + anchor_candidates(page, anchors)
    is_index = is_feed_index(page)
    names_feeds = is_index or mentions_feeds(page.url)
    if names_feeds:
        candidates += written_candidates(page)
    likely = strongest_first(candidate for candidate in candidates if candidate.confidence >= PLAUSIBLE)
    doubtful = list(
        {candidate.url: candidate for candidate in candidates if candidate.confidence < PLAUSIBLE}.values()
    )
    most = _MOST_ON_AN_INDEX if names_feeds else _MOST_DOUBTFUL
    own_links = dict.fromkeys(anchor.url for anchor in anchors if same_site(anchor.url, page.url))
    api_roots = related(links, "https://api.w.org/")
    if not api_roots and "/wp-content/" in page.source:
        api_roots = [f"{home_of(page.url)}wp-json/"]
    return PageClues(
        url=page.url,
        candidates=likely + doubtful[:most],
        by_platform=software_candidates(page),
        in_scripts=script_candidates(page),
        unmarked=unmarked_candidates(page, anchors)[:_MOST_UNMARKED] if is_index else [],
        own_links=[url for url in own_links if not is_unlikely_feed(url)],
        news_pages=_news_pages(page.url, anchors),
        wordpress_api=wordpress_posts(api_roots[0]) if api_roots else None,
        site_name=_site_name(page),
        icons=related(links, "icon") + related(links, "apple-touch-icon"),
    )


def _site_name(page: Page) -> str:
    if name := page.meta.get("og:site_name") or page.meta.get("application-name"):
        return name
    parts = [part for part in _TITLE_SEPARATOR.split(page.title) if not _FRONT_PAGE_NAME.fullmatch(part)]
    # A front page puts the site's name before its motto; other pages put it last.
    return parts[0 if is_home(page.url) else -1] if parts else page.title


def _news_pages(page_url: str, anchors: list[Anchor]) -> list[str]:
    """The likeliest first."""
    scores: dict[str, float] = {}
    for url, label, _ in anchors:
        if (score := _news_score(url, label)) > 0 and _is_other_first_page(url, page_url):
            scores[url] = max(score, scores.get(url, 0))
    return sorted(scores, key=lambda url: -scores[url])


def _is_other_first_page(url: str, page_url: str) -> bool:
    is_page = not (is_unlikely_feed(url) or is_feed_address(url) or _LATER_PAGE.search(url))
    return is_page and same_site(url, page_url) and comparable(url) != comparable(page_url)


def _news_score(url: str, label: str) -> float:
    parts = urlsplit(url)
    folders = [name for name in unquote(parts.path).split("/") if name and not name.startswith("index.")]
    name = re.sub(r"\.\w+$", "", folders[-1]) if folders else parts.netloc.partition(".")[0]
    return _news_weight(label) + _news_weight(name) - _FOLDER_COST * len(folders)


def _news_weight(text: str) -> float:
    if len(text.replace("-", " ").split()) > _LONGEST_NEWS_LABEL:
        return 0
    folded = _folded(text)
    if folded in _WEIGHTS:
        return _WEIGHTS[folded]
    if _UNSPACED.search(text):
        names = _WEIGHTS if len(text) <= _LONGEST_UNSPACED_LABEL else ()
        weights = [_WEIGHTS[name] for name in names if _UNSPACED.match(name) and name in folded]
    else:
        words = folded.split()
        weights = [_WEIGHTS.get(name, 0) for name in (*words, *map(" ".join, pairwise(words)))]
    return _PARTIAL_MATCH * max(weights, default=0)

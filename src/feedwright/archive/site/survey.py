"""One page of a crawl: whether it is a story, and where its links lead. No I/O, so it can run in a process."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from feedwright.archive.site.addresses import Address, days_of, describe, key_of, number_of, plain_link
from feedwright.archive.site.indexes import Link, oldest_of, wordpress_start
from feedwright.article.metadata import Declared, find_title, lines_around
from feedwright.article.published import find_date
from feedwright.dates import DateReader
from feedwright.discover.addresses import home_of, is_feed_address
from feedwright.extraction.request import ReadRequest
from feedwright.extraction.strategies import read_response
from feedwright.model.addresses import host_of
from feedwright.model.crawl import Standing, Target
from feedwright.model.errors import FeedwrightError
from feedwright.model.response import Response
from feedwright.page import Element, Page, Text
from feedwright.page.language import page_language
from feedwright.page.obstacles import find_obstacle
from feedwright.page.relations import element_links, header_links, related, usable_link
from feedwright.page.structured import json_ld_objects, types_of
from feedwright.settings import Settings

_STORY_SCORE = 3.0
"""What the signs must add up to. A date and some prose are enough, and so is an entry in a dated list."""
_BY_STANDING: dict[int, float] = {Standing.LISTED: 1.5, Standing.LISTED_WITH_DATE: 3, Standing.IN_FEED: 9}
_STORY_TYPES = ("Article", "Posting")
_LIST_TYPES = {"CollectionPage", "SearchResultsPage", "ProfilePage", "ContactPage", "AboutPage"}
_STORY_CLASSES = {"single-post", "post-template", "node--type-article", "page-node-type-article"}
_OTHER_CLASSES = {
    "archive",
    "page-template-default",
    "error404",
    "tag-template",
    "attachment",
    "search-results",
}
_AROUND_THE_CONTENT = "script, style, noscript, template, svg, nav, aside, footer, select, button"
_HEADINGS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5}
_SESSION = re.compile(r"[^=]+=(?=\D*\d)[\w.%-]{8,}")
_FOLDER = re.compile(r"([^?]+?)(?:/page/(\d{1,4}))?/(?:index\.html)?")
_SHORTEST_FULL_PAGE = 4
_DAY = re.compile(r"\d{4}[-/_]\d\d?[-/_]\d\d?(?:/|/index\.html|\.html?)?$")
_PROSE = 200
_BOOK = 150_000
"""In bytes of text. A page that has more is a manual or a standard, unless a list or a feed says otherwise."""
_MOST_LINKS = 10_000


@dataclass(slots=True)
class Survey:
    is_story: bool = False
    is_listing: bool = False
    title: str = ""
    published: datetime | None = None
    canonical: str | None = None
    digest: int | None = None
    """The same for two addresses that show the same."""
    links: list[Link] = field(default_factory=list)
    obstacle: str | None = None


def survey_page(response: Response, target: Target, settings: Settings, *, judge: bool) -> Survey:
    """Without `judge`, only a page that was named as a story is one."""
    page = Page(response.body, response.url, response.content_type)
    options = settings.read_options(response.fetched_at, response.headers.get("content-language"))
    language = options.language or page_language(page, options.header_language)
    dates = DateReader(now=options.now, zone=options.zone, language=language)
    declared = Declared(page)
    title, headline = find_title(declared, target.title)
    relations = element_links(page) + header_links(response.headers.get("link", ""), page.url)
    anchors, session = _anchors(page)
    survey = Survey(
        is_story=target.standing == Standing.NAMED,
        title=title,
        published=find_date(declared, lines_around(headline), dates, None),
        canonical=next(map(plain_link, related(relations, "canonical")), None),
    )
    address, score, content = describe(page.url), 0.0, _Content(page, headline, survey.canonical)
    survey.digest = number_of(title, content.digest, sorted({url.partition("?")[0] for url in anchors}))
    listed: list[Link] = []
    if judge and not survey.is_story:
        markup, is_dated = _by_markup(page), bool(survey.published and not content.is_list)
        by_address = _by_address(address, has_day=days_of(page.url, dates) is not None)
        if is_dated and content.score() > 0 and _may_mislead(page.url, address, target.standing, markup):
            by_address = max(by_address, 0)
        score = _BY_STANDING.get(target.standing, 0) + by_address + markup + content.score() + 2 * is_dated
        survey.is_story = score >= _STORY_SCORE and (address.role != "home" or bool(address.page_number))
        is_doubtful = score < 2 * _STORY_SCORE and target.standing < Standing.LISTED
        if (is_doubtful or not survey.is_story) and (content.own < _BOOK or address.is_index):
            listed = _listed(response, settings, anchors, session, related(relations, "next"))
            survey.is_story = survey.is_story and not content.opens_with(listed)
    if content.own < _PROSE and not survey.published:
        survey.obstacle = find_obstacle(page, response.headers)

    links = {url: Link(url, title=text or None) for url, text in anchors.items()}
    if judge and not survey.is_story:
        items = [link for link in listed if not link.is_next]
        survey.is_listing = bool(items) and (
            address.is_index or content.is_list or content.opens_with(listed)
        )
        # The list on any other page is a side bar's, and says little.
        links |= {link.url: link for link in listed if survey.is_listing or link.is_next or link.published}
        if survey.is_listing and (guess := _unlinked_sequel(page.url, address, links)):
            links[guess] = Link(guess, is_next=True)
        _bound_later_pages(links, address, oldest_of(items))
    if judge and not survey.is_story and (target.depth == 0 or address.role in ("home", "section")):
        feeds = [
            one.url for one in relations if one.declares_feed and "comment" not in one.url + one.title.lower()
        ]
        feeds = feeds or [url for url in anchors if is_feed_address(url) and "comment" not in url]
        roots = related(relations, "https://api.w.org/")
        roots = roots or [f"{home_of(page.url)}wp-json/"] * ("/wp-content/" in page.source)
        indexes = [Link(url, "feed") for url in feeds[:3]] + [wordpress_start(root) for root in roots[:1]]
        indexes += [Link(url, "sitemap") for url in related(relations, "sitemap")]
        links |= {link.url: link for link in indexes}
    survey.links = list(links.values())
    return survey


def _by_address(address: Address, *, has_day: bool) -> float:
    if address.is_index:
        return -7
    if address.role == "utility":
        return -6
    return 2 * has_day + address.is_named + address.in_section


def _may_mislead(url: str, address: Address, standing: int, markup: float) -> bool:
    """A diary's entry is named for its day, and a story may lie in a topic's folder or be called "About me"."""
    if address.page_number is not None or markup < 0:
        return False
    if standing >= Standing.LISTED_WITH_DATE:
        return address.is_named or address.role == "utility" or bool(_DAY.search(url))
    return bool(_DAY.search(url)) and (standing >= Standing.MAPPED or markup > 0)


def _by_markup(page: Page) -> float:
    types = {name for value in json_ld_objects(page) for name in types_of(value)}
    body = page.document.select_one("body")
    classes = set((body.attr("class") or "").split()) if body else set()
    if types & _LIST_TYPES or classes & _OTHER_CLASSES:
        return -3
    if classes & _STORY_CLASSES or any(name.endswith(_STORY_TYPES) for name in types):
        return 2
    return float(page.meta.get("og:type", "").lower() == "article")


class _Content:
    """A page's text, by whose it is: the page's own, or under a heading that links to another page."""

    def __init__(self, page: Page, headline: Element | None, canonical: str | None) -> None:
        self.own = self.teased = self.linked = self.teasers = 0
        self._page, self._own_keys = page, {key_of(url) for url in (page.url, canonical) if url}
        self._own_before_teasers = 0
        self._own_before: dict[str, int] = {}
        self._teaser_level: int | None = None
        self._texts: list[str] = []
        self._walk(headline)
        self.digest = number_of(*self._texts)

    @property
    def is_list(self) -> bool:
        """A story may have many teasers below it, but it has its own text first."""
        others = self.teased + self.linked
        if self.teasers and self._own_before_teasers < _PROSE and others > self.own:
            return True
        return self.own < _PROSE and self.linked > 2 * self.own + _PROSE

    def score(self) -> float:
        return -2 if self.is_list or self.own >= _BOOK else float(self.own >= _PROSE)

    def opens_with(self, listed: list[Link]) -> bool:
        """Whether these dated items come before any text of the page's own."""
        places = [self._own_before.get(link.url) for link in listed if link.published]
        shown = [place for place in places if place is not None]
        return len(shown) >= 3 and min(shown) < _PROSE

    def _walk(self, headline: Element | None) -> None:
        root = self._page.document.select_one("body")
        around = set(root.select(_AROUND_THE_CONTENT)) if root else set()
        pending: list[tuple[object, bool]] = [(root, False)]
        while pending:
            node, in_link = pending.pop()
            if isinstance(node, Text):
                self._count(node.data.strip(), in_link=in_link)
            elif isinstance(node, Element) and node not in around:
                if node.tag in _HEADINGS:
                    self._heading(node, is_headline=node == headline)
                if node.tag == "a" and (href := node.attr("href")):
                    in_link = True
                    if self.own < _BOOK and (url := self._page.resolve(href)):
                        self._own_before.setdefault(plain_link(url), self._own_before_teasers)
                pending += ((child, in_link) for child in reversed(list(node.children)))

    def _count(self, text: str, *, in_link: bool) -> None:
        self._texts.append(text)
        # A character of Chinese or Japanese says as much as three letters.
        size = len(text.encode(errors="replace"))
        if in_link:
            self.linked += size
        elif self._teaser_level is not None:
            self.teased += size
        else:
            self.own += size
            self._own_before_teasers += 0 if self.teasers else size

    def _heading(self, heading: Element, *, is_headline: bool) -> None:
        anchor = heading.closest("a[href]") or heading.select_one("a[href]")
        url = anchor and usable_link(self._page.base_url, anchor.attr("href") or "")
        is_whole = anchor is not None and 2 * len(anchor.text.strip()) > len(heading.text.strip())
        if url and is_whole and self._is_another_story(plain_link(url)):
            self._teaser_level = _HEADINGS[heading.tag]
            self.teasers += 1
        elif is_headline:
            # What stands above the headline is the site's.
            self.teased = self.linked = self.teasers = self._own_before_teasers = 0
            self._teaser_level = None
            self._own_before.clear()
        elif self._teaser_level is not None and _HEADINGS[heading.tag] <= self._teaser_level:
            self._teaser_level = None

    def _is_another_story(self, url: str) -> bool:
        is_own_site = host_of(url) == host_of(self._page.url)
        return is_own_site and key_of(url) not in self._own_keys and not describe(url).is_index


def _anchors(page: Page) -> tuple[dict[str, str], frozenset[str]]:
    """Each link's longest text, and the parameters that name the visitor's session."""
    found = [
        (url, " ".join(anchor.text.split())[:300])
        for anchor in page.document.select("a[href], area[href], link[rel~=next][href]")[:_MOST_LINKS]
        if (url := usable_link(page.base_url, (anchor.attr("href") or "").strip()))
    ]
    origin = home_of(page.url)
    own = {url.partition("#")[0] for url, _ in found if url.startswith(origin)}
    # A long value that nearly all links carry, whatever page they lead to, names no page.
    carried = Counter(pair for url in own for pair in set(url.partition("?")[2].split("&")))
    session = frozenset(
        pair for pair, count in carried.items() if count > max(2, 0.7 * len(own)) and _SESSION.fullmatch(pair)
    )
    anchors: dict[str, str] = {}
    for url, text in found:
        plain = plain_link(url, session)
        anchors[plain] = max(anchors.get(plain, ""), text, key=len)
    return anchors, session


def _listed(
    response: Response,
    settings: Settings,
    anchors: dict[str, str],
    session: frozenset[str],
    sequels: list[str],
) -> list[Link]:
    """The items of the page's list of stories, and its next page."""
    try:
        feed = read_response(ReadRequest(response.url, settings, plugins=(), bridges=()), response).feed
    except FeedwrightError:
        return []
    links = [
        Link(plain_link(item["link"], session), "page", standing, item["title"], item["pubdate"])
        for item in feed["items"]
        for standing in [Standing.LISTED_WITH_DATE if item["pubdate"] else Standing.LISTED]
    ]
    # An address made from a page's data is a guess, and a link that ends in the same name is not.
    by_name = {_last_name(url): url for url in anchors}
    for link in links:
        link.url = link.url if link.url in anchors else by_name.get(_last_name(link.url), link.url)
        link.standing = link.standing if link.url in anchors else Standing.LISTED
    if describe(response.url).role == "tag":
        links = [link for link in links if link.url in anchors]
    if following := feed["next_url"] or next(iter(sequels), None):
        links.append(Link(plain_link(following, session), is_next=True))
    return links


def _unlinked_sequel(url: str, address: Address, links: dict[str, Link]) -> str | None:
    """A list that grows by script as one scrolls mostly has numbered pages all the same, at the usual address."""
    own = (one for one in links.values() if host_of(one.url) == host_of(url))
    has_pager = any(
        one.is_next or (describe(one.url).page_number or 0) > (address.page_number or 1) for one in own
    )
    is_full = sum(bool(one.published) for one in links.values()) >= _SHORTEST_FULL_PAGE
    if (
        has_pager
        or not is_full
        or address.role not in ("home", "section")
        or not (found := _FOLDER.fullmatch(url))
    ):
        return None
    return f"{found[1]}/page/{int(found[2] or 1) + 1}/"


def _last_name(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]


def _bound_later_pages(links: dict[str, Link], own: Address, oldest: datetime | None) -> None:
    """The later pages of a list that runs from new to old hold nothing newer than this one's last item."""
    following = next((describe(link.url) for link in links.values() if link.is_next), None)
    number = own.page_number or 1
    for link in links.values():
        other = describe(link.url)
        is_same_list = other.shape in (own.shape, following and following.shape)
        if link.is_next or (is_same_list and (other.page_number or 0) > number):
            link.latest = oldest
            link.is_next = link.is_next or other.page_number == number + 1

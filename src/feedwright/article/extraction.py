"""A story's page to an `Article`: the first extractor that answers, then our own metadata."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from html import escape
from typing import NamedTuple

from feedwright.article.blocks import Block, layout_of, plain_text, text_blocks, tidied
from feedwright.article.boilerplate import fingerprints, recurring_blocks
from feedwright.article.byline import find_author, names_in
from feedwright.article.continuation import without_page_number
from feedwright.article.extractors import SHORTEST_ARTICLE, Candidate, Chain
from feedwright.article.metadata import Declared, find_title, lines_around
from feedwright.article.paywall import is_teaser
from feedwright.article.pdf import PdfError, is_pdf, read_pdf
from feedwright.article.published import find_date
from feedwright.article.summary import summarize
from feedwright.article.words import count_words
from feedwright.dates import DateReader
from feedwright.model.article import Article
from feedwright.model.errors import ContentError, FeedwrightError
from feedwright.model.fetch_errors import FetchError
from feedwright.model.options import ReadOptions
from feedwright.model.secrets import redact
from feedwright.page import Page
from feedwright.page.language import page_language
from feedwright.page.markup import read_fragment, sanitize_html

log = logging.getLogger(__name__)

_NOT_A_PAGE = re.compile(
    r"\s*((?:image|audio|video|font)/|application/(?!x?html|xml|octet-stream))", re.IGNORECASE
)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x1a]")
_SNIFFED_LENGTH = 1024
_SHORTEST_REPEAT = 30


class NoArticleError(ContentError):
    code = "no_article"


@dataclass(frozen=True, slots=True, kw_only=True)
class KnownFacts:
    """What is known of a story before its page is read."""

    title: str | None = None
    date: datetime | None = None


class ArticleReading(NamedTuple):
    article: Article
    fingerprints: list[str]
    """For `without_boilerplate`, when it is given the site's other stories."""
    addresses: tuple[str, ...] = ()
    """The pages that it was read from, in order."""
    interruption: FetchError | None = None
    """Why a later page did not come."""

    @property
    def paywall(self) -> NoArticleError | None:
        if not self.article["metadata"].get("paywalled"):
            return None
        return NoArticleError(
            redact(f"{self.article['url']} shows only the teaser before a paywall."),
            "If you subscribe, export your browser's cookies and pass them with --cookies.",
        )

    @property
    def shortfall(self) -> FeedwrightError | None:
        """Why the text is not the whole story."""
        return self.interruption or self.paywall


def read_article(
    content: bytes | str | Page,
    url: str,
    content_type: str | None,
    chain: Chain,
    options: ReadOptions,
    hints: KnownFacts,
    *,
    is_opening: bool = True,
) -> ArticleReading:
    """Raises NoArticleError, which says what each extractor found. `is_opening` is false for a later page."""
    is_cut = False
    if isinstance(content, bytes) and is_pdf(content):
        source, (page, story, is_cut) = "pdf", _pdf_story(content, url, hints)
        blocks = text_blocks(layout_of(story.html))
    else:
        page = _story_page(content, url, content_type)
        # A last page may hold a single sentence.
        source, story, blocks = _first_answer(page, chain, SHORTEST_ARTICLE if is_opening else 1)
    html, text = story.html, plain_text(blocks)

    declared = Declared(page)
    title, headline = find_title(declared, hints.title)
    title = story.title or title
    lines = lines_around(headline)
    language = options.language or page_language(page, options.header_language)
    dates = DateReader(now=options.now, zone=options.zone, language=language)
    keywords, summary = summarize(title, text)
    article = Article(
        url=url,
        title=title,
        content=text,
        content_html=html,
        author=", ".join(names_in([story.author or ""])) or story.author or find_author(declared, lines),
        published_date=(dates.read(story.date) if story.date else None)
        or find_date(declared, lines, dates, hints.date),
        word_count=count_words(text),
        language=language,
        source=source,
        metadata={"top_image": _top_image(declared, html), "keywords": keywords, "summary": summary},
    )
    if is_teaser(declared, text, article["word_count"], is_opening=is_opening):
        article["metadata"]["paywalled"] = True
    reading = ArticleReading(article, fingerprints(blocks), (url,))
    return cut_short(reading, url, "The PDF is too long.") if is_cut else reading


def joined(parts: Sequence[ArticleReading]) -> ArticleReading:
    """One reading of a story's pages, with the first page's metadata."""
    if len(parts) == 1:
        return parts[0]
    article = _with_markup(parts[0].article, "".join(part.article["content_html"] for part in parts))
    article["title"] = without_page_number(article["title"])
    # Any page but the last is short of the whole by nature.
    article["metadata"].pop("paywalled", None)
    if parts[-1].paywall:
        article["metadata"]["paywalled"] = True
    marks = dict.fromkeys(mark for part in parts for mark in part.fingerprints)
    return ArticleReading(article, list(marks), tuple(url for part in parts for url in part.addresses))


def without_repeats(part: ArticleReading, earlier: Sequence[ArticleReading]) -> ArticleReading | None:
    """A later page less the lead, pictures and notes that each page shows. None if it has no text of its own."""
    before = layout_of("".join(each.article["content_html"] for each in earlier))
    shown = {_shown(block) for block in before.blocks}
    layout = layout_of(part.article["content_html"])
    if all(_shown(block) in shown for block in text_blocks(layout)):
        return None
    layout.keep_only({b for b in layout.blocks if _shown(b) not in shown or not _is_repeatable(b)})
    return part._replace(article={**part.article, "content_html": layout.root.element.inner_html})


def _shown(block: Block) -> str:
    return block.text or "".join(node.html for node in block.nodes)


def _is_repeatable(block: Block) -> bool:
    """Cells, code and short lines such as "Yes." recur within a story by nature."""
    is_short = 0 < block.weight < _SHORTEST_REPEAT and not block.within("figcaption")
    return not is_short and not block.within("td, th, pre")


def cut_short(reading: ArticleReading, rest: str, reason: str) -> ArticleReading:
    """`reading` with a link to the part of the story that it lacks."""
    article = reading.article
    log.warning("%s", redact(f"Only the first part of {article['url']} was read. {reason}"))
    link = f'<p><a href="{escape(rest)}">[…]</a></p>'
    return reading._replace(article={**article, "content_html": article["content_html"] + link})


def without_boilerplate(article: Article, site_stories: Sequence[Collection[str]]) -> Article:
    """`article` less what recurs in the stories with these fingerprints. It may itself be among them."""
    layout = layout_of(article["content_html"])
    blocks = text_blocks(layout)
    recurring = recurring_blocks(blocks, site_stories)
    if not recurring:
        return article
    layout.keep_only(set(layout.blocks) - recurring)
    return _with_markup(article, layout.root.element.inner_html)


def _with_markup(article: Article, html: str) -> Article:
    text = plain_text(text_blocks(layout_of(html)))
    keywords, summary = summarize(article["title"], text)
    return {
        **article,
        "content": text,
        "content_html": html,
        "word_count": count_words(text),
        "metadata": {**article["metadata"], "keywords": keywords, "summary": summary},
    }


def _pdf_story(content: bytes, url: str, hints: KnownFacts) -> tuple[Page, Candidate, bool]:
    """A page made of the PDF's text, so that its language, date and author are found as any page's are."""
    try:
        pdf = read_pdf(content, hints.title)
    except PdfError as error:
        raise NoArticleError(f"{url} is a PDF that {error.message}.") from None
    title = escape(pdf.title or "")
    head = f'<title>{title}</title><meta name="author" content="{escape(pdf.author)}">'
    return Page(f"{head}<h1>{title}</h1>{pdf.html}", url), Candidate(pdf.html, pdf.title), pdf.is_cut


def _story_page(content: bytes | str | Page, url: str, content_type: str | None) -> Page:
    if content_type and _NOT_A_PAGE.match(content_type):
        raise NoArticleError(f"{url} is {content_type.partition(';')[0].strip()}, not a web page.")
    page = content if isinstance(content, Page) else Page(content, url, content_type)
    start = page.source[:_SNIFFED_LENGTH]
    if start.startswith("%PDF-"):
        raise NoArticleError(f"{url} is a PDF, which must be given as bytes.")
    if len(_CONTROL_CHARACTERS.findall(start)) > len(start) / 50:
        raise NoArticleError(f"{url} holds binary data, not a web page.")
    return page


def _first_answer(page: Page, chain: Chain, shortest: int) -> tuple[str, Candidate, list[Block]]:
    """The name of the first extractor that finds enough text, its story made safe, and that story's text."""
    outcomes = []
    for name, extract in chain.items():
        try:
            story = extract(page) or Candidate("")
        except Exception as error:  # noqa: BLE001 - a plugin's or library's fault must not stop the chain
            log.warning("The extractor %s failed on %s: %r", name, page.url, error)
            outcomes.append(f"{name} failed ({error!r})")
            continue
        html = tidied(sanitize_html(story.html, page.base_url))
        blocks = text_blocks(layout_of(html))
        length = len(plain_text(blocks))
        if length >= shortest:
            return name, replace(story, html=html), blocks
        outcomes.append(f"{name} found {length} characters")
    raise NoArticleError(
        f"No story of {SHORTEST_ARTICLE} characters or more is on {page.url}: {', '.join(outcomes)}.",
        "The page may be behind a paywall or need a browser. If it shows the text, give a custom extractor.",
    )


def _top_image(declared: Declared, html: str) -> str | None:
    page = declared.page
    stated = declared.meta("og:image", "og:image:url", "twitter:image") + declared.texts("image", "url")
    return next(filter(None, map(page.resolve, stated)), None) or read_fragment(html, page.base_url).image

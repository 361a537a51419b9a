"""The extractors, each of which finds a story's markup or gives None, and the order that settings give them."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from feedwright.article.blocks import layout_of
from feedwright.article.body import cut_article
from feedwright.article.clutter import readable_copy, settle
from feedwright.formats.text import paragraphs_to_html
from feedwright.model.errors import MissingExtraError, SettingsError
from feedwright.model.plugins import load_plugins
from feedwright.page import Element, Page
from feedwright.page.markup import html_to_text
from feedwright.settings.articles import ArticleSettings, CustomOptions, NoOptions, TrafilaturaOptions
from feedwright.settings.values import suggest

SHORTEST_ARTICLE = 100
"""An answer with fewer characters is a teaser or an error message, so the next extractor is tried."""

_USUAL_CONTAINERS = (
    "article",
    "[itemprop=articleBody], .article-body, .article-content, .story-body",
    ".entry-content, .post-content, .post-body",
    ".content, #content",
    "main, [role=main]",
)

Plugin = Callable[..., Mapping[str, Any] | None]
"""Called as `plugin(html, url, **options)`. Gives `content_html` or `content`, and may give `title`, `author`
and `published_date`."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """What an extractor takes for the article. What it leaves empty is read from the page's metadata."""

    html: str
    title: str | None = None
    author: str | None = None
    date: str | None = None
    """As the page spells it."""


Extractor = Callable[[Page], Candidate | None]


class NoSelectorError(SettingsError):
    pass


def _trafilatura(options: TrafilaturaOptions) -> Extractor:
    trafilatura = _import_quietly("trafilatura")

    def extract(page: Page) -> Candidate | None:
        found = trafilatura.bare_extraction(
            page.source,
            include_comments=False,
            include_tables=options.include_tables,
            favor_precision=options.favor_precision,
            favor_recall=options.favor_recall,
        )
        story = _located(page, found.text if found else "", fill_gaps=not options.favor_precision)
        unwanted = ["table"] * (not options.include_tables) + ["img, figcaption"] * (
            not options.include_images
        )
        if story is None or not unwanted:
            return story
        return Candidate(layout_of(story.html).root.element.remove(", ".join(unwanted)).inner_html)

    return extract


def _newspaper(_: NoOptions) -> Extractor:
    if find_spec("newspaper") is None:
        raise MissingExtraError.for_feature("The newspaper extractor", "newspaper")

    def extract(page: Page) -> Candidate | None:
        article = _import_quietly("newspaper").Article(page.url, fetch_images=False)
        article.download(input_html=page.source, ignore_read_more=True)
        try:
            article.parse()
        except ImportError:  # For some languages it wants a tokenizer that its package does not bring.
            return None
        return _located(page, article.text)

    return extract


@cache
def _import_quietly(name: str) -> ModuleType:
    """Both libraries warn, as they load, of optional packages for features that are not used here."""
    with warnings.catch_warnings(action="ignore"):
        return import_module(name)


def _located(page: Page, text: str, *, fill_gaps: bool = True) -> Candidate | None:
    if not text:
        return None
    return Candidate(cut_article(page, text, fill_gaps=fill_gaps) or paragraphs_to_html(text))


def _custom(selectors: CustomOptions) -> Extractor:
    if not selectors.content:
        raise NoSelectorError(
            "A custom extractor needs a `content` selector.",
            "For example: extractors: {custom: {content: '.story-body'}}",
        )
    for field, selector in asdict(selectors).items():
        try:
            Element("body").select(selector or "*")
        except ValueError as fault:
            raise SettingsError(f"The `{field}` selector of a custom extractor is wrong: {fault}.") from None
    return partial(_by_selectors, selectors)


def _by_selectors(selectors: CustomOptions, page: Page) -> Candidate | None:
    def values(selector: str) -> list[str]:
        matches = page.document.select(selector) if selector else []
        found = (e.attr("datetime") or e.attr("content") or html_to_text(e.inner_html) for e in matches)
        return list(dict.fromkeys(filter(None, found)))

    copy = Page(page.source, page.url).document
    if selectors.remove:
        copy.remove(selectors.remove)
    parts = _outermost(copy.select(selectors.content))
    story = layout_of("".join(f"<div>{part.html}</div>" for part in parts)).root.element
    settle(story, page)
    return Candidate(
        story.inner_html,
        title=next(iter(values(selectors.title)), None),
        author=", ".join(values(selectors.author)),
        date=next(iter(values(selectors.date)), None),
    )


def _outermost(elements: list[Element]) -> list[Element]:
    matched = set(elements)
    return [element for element in elements if matched.isdisjoint(element.ancestors)]


def _basic(page: Page) -> Candidate | None:
    root = readable_copy(page)
    root.remove("header, footer, aside, h1, button, [hidden], [role=navigation]")
    for selector in _USUAL_CONTAINERS:
        longest = max(root.select(selector), key=_text_length, default=None)
        if longest is not None and _text_length(longest) >= SHORTEST_ARTICLE:
            return Candidate(longest.inner_html)
    return Candidate("".join(paragraph.html for paragraph in _outermost(root.select("p"))))


def _text_length(element: Element) -> int:
    return sum(map(len, element.stripped_strings))


BUILT_IN: dict[str, Callable[[Any], Extractor]] = {
    "trafilatura": _trafilatura,
    "newspaper": _newspaper,
    "custom": _custom,
    "basic": lambda _: _basic,
}
"""Each type's builder, which takes the type's options."""


Chain = dict[str, Extractor]
"""Extractors by name, in the order in which they are tried."""


def build_chain(
    settings: ArticleSettings, first: str | None = None, plugins: Mapping[str, Plugin] | None = None
) -> Chain:
    """`first` (a source's own choice, else `content_extractor`), then `extractor_order`.

    A type in the order that is not installed or has no selectors is passed over, unless it was asked for by
    name or nothing else is left. `plugins` stands in for the installed ones.
    """
    first = first or settings.content_extractor
    chain: Chain = {}
    passed_over: Exception = SettingsError(
        "extractor_order is empty.", "Name an extractor, such as trafilatura."
    )
    for name in dict.fromkeys(filter(None, [first, *settings.extractor_order])):
        try:
            chain[name] = _build(name, settings, plugins)
        except (MissingExtraError, NoSelectorError) as error:
            if name == first or name in settings.extractors:
                raise
            passed_over = error
    if not chain:
        raise passed_over
    return chain


def _build(name: str, settings: ArticleSettings, plugins: Mapping[str, Plugin] | None) -> Extractor:
    kind, options = settings.extractor_definition(name)
    if kind in BUILT_IN:
        return BUILT_IN[kind](options)
    if plugins is None:
        plugins = {
            each.name: each.instance.extract for each in load_plugins("article_extractors", ("extract",))
        }
    if kind in plugins:
        return _from_plugin(plugins[kind], options)
    known = [*BUILT_IN, *plugins]
    if name in settings.extractors:
        problem = f"The extractor '{name}' has no known type: '{kind}'."
    else:
        problem = f"There is no extractor '{name}'."
        known += settings.extractors
    raise SettingsError(problem + suggest(kind, known), f"Choose from: {', '.join(dict.fromkeys(known))}.")


def _from_plugin(plugin: Plugin, options: dict[str, Any]) -> Extractor:
    def extract(page: Page) -> Candidate | None:
        found = plugin(page.source, page.url, **options)
        if not found:
            return None
        html = found.get("content_html") or paragraphs_to_html(found.get("content") or "")
        title, author, date = (str(found.get(key) or "") for key in ("title", "author", "published_date"))
        return Candidate(str(html), title, author, date)

    return extract

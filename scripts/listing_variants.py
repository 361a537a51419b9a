"""Altered copies of the labelled listings, which teach the models what the real ones have too little of."""

from __future__ import annotations

import hashlib
import random
import re
from collections.abc import Iterator
from dataclasses import replace

from listing_corpus import Example, index_page, link_key

from feedwright.extraction.listing.links import Link
from feedwright.page import Element, Page, Text

_PAGERS = '[class*="pagina"], [class*="pager"], [class*="pagenav"]'
_LANDMARK = re.compile(r"<(/?)(?:nav|aside|main|article|section|header|footer)\b")


def variants(example: Example) -> Iterator[Example]:
    yield _altered(example, "anonymous", _anonymous(example.page_index.page))
    if not example.wanted:
        return
    if not example.page_index.address.depth and len(example.optional) > len(example.wanted):
        return  # a front page stays a front page without its main stories
    if example.cover()[0].features["dated"] > 0.5:
        yield _undated(example)
    if len(example.cover()[0].links) >= 8:
        yield _uneven(example)
    if len(example.cover()) == 1:
        kept = 1 + len(example.name) % 3
        yield _without_stories(example, "short", kept)
        if example.cover()[0].features["dated"] > 0.5:
            yield _home_page(example)
        if example.cover()[0].features["headlines"] > 0.7:
            yield _unnamed(example)
    yield _without_stories(example, "empty", 0)
    if example.page_index.address.depth:
        yield _text_page(example)


def _altered(example: Example, variant: str, source: str, **changes: set[str]) -> Example:
    page_index, groups = index_page(Page(source, example.url), example.now)
    return replace(example, variant=variant, page_index=page_index, groups=groups, **changes)


def _anonymous(original: Page) -> str:
    """No telling tags or class names."""
    page = Page(_LANDMARK.sub(r"<\1div", original.source), original.url)
    for element in page.document.select("[class], [id], [role], [itemprop]"):
        names = (element.attr("class") or "").split()
        for attribute in ("id", "role", "itemprop"):
            element.attrs.pop(attribute, None)
        element.attrs["class"] = " ".join(map(_scrambled, names))
    return page.document.html


def _scrambled(name: str) -> str:
    digest = hashlib.sha1(re.sub(r"\d+", "", name).encode()).digest()
    return "x" + "".join("bcdfghjkqvwxz"[byte % 13] for byte in digest[:7])


def _copy(example: Example) -> Example:
    return _altered(example, example.variant, example.page_index.page.source)


def _undated(example: Example) -> Example:
    copy = _copy(example)
    for group in copy.cover():
        for date_span in copy.page_index.date_spans.between(group.start - 2, group.end + 2):
            if (
                date_span.stands_alone
                and date_span.node.text_end - date_span.node.text_start <= date_span.end - date_span.start
            ):
                date_span.node.element.attrs.pop("datetime", None)
                date_span.node.element.set_text("")
    return _altered(example, "undated", copy.page_index.page.document.html)


def _uneven(example: Example) -> Example:
    """The first stories in a block of their own, and on some pages the last ones as bare links."""
    copy = _copy(example)
    main, chance = copy.cover()[0], random.Random(example.name)
    container = (main.cards[0].parent or main.cards[0]).element
    stories = list(zip(main.links, main.cards, strict=True))
    if container.tag in ("html", "body", "tbody") or container.parent is None:
        return replace(copy, variant="uneven")
    top = Element("div", {"class": chance.choice(["featured", "a1", "top-stories", "opener"])})
    container.insert_before(top)
    rebuilt = chance.random() < 0.5 and main.features["headlines"] > 0.7
    for link, card in stories[: chance.choice([1, 1, 2, 3, 4])]:
        top.append(card.element.extract())
        if rebuilt:
            _rebuild(link, card.element, chance)
        for element in card.element.iter_elements(include_self=True):
            if chance.random() < 0.8 and element.attr("class"):
                element.attrs["class"] = _scrambled(element.attr("class") or "")
    if chance.random() < 0.5 and all(link.weight > 20 for link in main.links):
        rest = Element("ul")
        container.insert_after(rest)
        for link, card in stories[-len(stories) // 3 :]:
            card.element.extract()
            rest.append(Element("li", children=[Element("a", {"href": link.href}, [Text(link.text[:120])])]))
    return _altered(example, "uneven", copy.page_index.page.document.html)


def _rebuild(link: Link, card: Element, chance: random.Random) -> None:
    """Sets the story's link in markup of another kind, above the rest of its card."""
    for anchor in link.anchors:
        if anchor.element != card:
            anchor.element.extract()
    card.attrs.pop("href", None)
    card.tag = chance.choice(["article", "div", "section"])
    headline = Element("a", {"href": link.href}, [Text(link.text[:120])])
    card.insert(0, Element(chance.choice(["h1", "h2", "h2", "h3", "div"]), children=[headline]))


def _without_stories(example: Example, variant: str, kept: int) -> Example:
    copy = _copy(example)
    main = copy.cover()[0]
    keep = main.links[:kept]
    unwanted = copy.wanted if kept else copy.wanted | copy.optional
    for group in copy.groups:
        for link, card in zip(group.links, group.cards, strict=True):
            goes = (group is main or not kept) and link not in keep and link_key(link.url, False) in unwanted
            if goes and card.tag not in ("html", "body"):
                card.element.extract()
    copy.page_index.page.document.remove(_PAGERS)
    wanted = {link_key(link.url, False) for link in keep} & copy.wanted
    optional = (copy.optional | copy.wanted) - wanted
    return _altered(example, variant, copy.page_index.page.document.html, wanted=wanted, optional=optional)


def _unnamed(example: Example) -> Example:
    """Headlines as plain text, and a stock link beside them, on some pages to a file on another host."""
    copy = _copy(example)
    main, chance = copy.cover()[0], random.Random(example.name)
    label, to_files = chance.choice(["Read more", "PDF", "", "»", "View"]), chance.random() < 0.4
    wanted = set()
    for number, (link, card) in enumerate(zip(main.links, main.cards, strict=True)):
        url = f"https://files.example/uploads/{number * 7919:x}.pdf" if to_files else link.url
        for anchor in link.anchors:
            anchor.element.tag = "span"
            anchor.element.attrs.pop("href", None)
        card.element.append(Element("a", {"href": url}, [Text(label)]))
        wanted.add(link_key(url, False))
    source = copy.page_index.page.document.html
    return _altered(example, "unnamed", source, wanted=wanted, optional=copy.optional | copy.wanted - wanted)


def _home_page(example: Example) -> Example:
    """A few dated stories beside a larger block of undated tiles, which present the site's other pages."""
    short = _without_stories(example, "home", 3 + len(example.name) % 3)
    if not short.cover():
        return short
    main, chance = short.cover()[0], random.Random(example.name)
    texts = [link.text for link in example.cover()[0].links if link.text] or ["What we do"]
    tiles = Element("div", {"class": "row"})
    for number in range(chance.randint(4, 9)):
        slug = "-".join(chance.sample(["our", "care", "plan", "support", "areas"], chance.randint(1, 4)))
        headline = Element(
            "a",
            {"href": f"/services/{slug}{number}/"},
            [Text(f"{chance.choice(texts)[: chance.randint(10, 34)]} {number}")],
        )
        parts = [
            Element("img"),
            Element("h3", children=[headline]),
            Element("p", children=[Text(" ".join(chance.choices(texts, k=2))[:200])]),
        ]
        tiles.append(Element("div", {"class": "col"}, parts))
    around = (main.cards[0].parent or main.cards[0]).element
    around = around.closest("table") or around
    if around.tag not in ("html", "body"):
        chance.choice([around.insert_before, around.insert_after])(tiles)
    home = replace(short, url=short.page_index.page.resolve("/"))
    short.page_index.page.document.remove("h1")
    return _altered(home, "home", short.page_index.page.document.html)


def _text_page(example: Example) -> Example:
    """The site's frame and sidebars around a few paragraphs, as on an "about us" page."""
    copy = _copy(example)
    chance = random.Random(example.name)
    prose = " ".join(link.text for link in copy.cover()[0].links) * 20
    for group in copy.groups:
        if not group.features["in_margin"] or group in copy.cover():
            if group is copy.cover()[0] and group.cards[0].tag not in ("html", "body"):
                for _ in range(chance.randint(1, 6)):
                    group.cards[0].element.insert_before(
                        Element("p", children=[Text(prose[: chance.randint(150, 500)])])
                    )
            for link, card in zip(group.links, group.cards, strict=True):
                if link_key(link.url, False) in copy.wanted | copy.optional and card.tag not in (
                    "html",
                    "body",
                ):
                    card.element.extract()
    copy.page_index.page.document.remove(_PAGERS)
    about = replace(example, url=copy.page_index.page.resolve("/about/"))
    return _altered(
        about, "text", copy.page_index.page.document.html, wanted=set(), optional=copy.optional | copy.wanted
    )

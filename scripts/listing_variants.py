"""Altered copies of the labelled listings, and made-up pages in their sites' frames."""

from __future__ import annotations

import hashlib
import json
import random
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from html import escape

from listing_corpus import Example, Sample, link_key
from listing_layouts import Maker

from feedwright.extraction.listing.links import Link
from feedwright.page import Element, Page, Text

_PAGERS = '[class*="pagina"], [class*="pager"], [class*="pagenav"]'
_LANDMARK = re.compile(r"<(/?)(?:nav|aside|main|article|section|header|footer)\b")
_HOLE = "@@list@@"
_PLAIN_FRAME = (
    "<title>{heading} | Example</title><header><a href='/'>Example</a><nav><ul><li><a href='/about'>About us</a>"
    "<li><a href='/jobs'>Jobs</a><li><a href='/contact'>Contact</a></ul></nav></header>"
    "<div><main><h1 class='title'>{heading}</h1>{main}</main>{aside}</div>"
    "<footer><a href='/privacy'>Privacy notice</a></footer>"
)
_MOST_ITEMS = 120
# Each listing gets this many of the alterations that suit it, which keeps fitting quick.
_ALTERATIONS = 3
# Each listing lends its words to one page of each line, in each round.
_MADE_UP = [
    "cards",
    "cards",
    "table table blocks blocks blocks blocks lines lines lines notices notices essays essays submissions",
    "entries entries entries data front front",
    "story story story text form hub hub",
]
_ROUNDS = 3
_LEAST_STORIES = {"cards": 1, "lines": 1, "table": 4, "notices": 4, "submissions": 6}


def variants(original: Sample) -> Iterator[Sample]:
    if len(original.labels["items"]) > _MOST_ITEMS:
        return
    page, chance = Page(original.source, original.labels["url"]), random.Random(original.name)
    page.document.remove('style, svg, script:not([type*="ld+json"])')
    labels = {name: value for name, value in original.labels.items() if name != "content"}
    sample = original._replace(source=page.document.html, labels=labels)
    example = Example(sample)
    if not example.wanted:
        yield _anonymous(example, chance)
    # A front page stays a front page without its main stories.
    if not example.cover or (
        not example.page_index.address.depth and len(example.optional) > len(example.wanted)
    ):
        return
    main, is_one_list = example.cover[0], len(example.cover) == 1
    is_dated = main.features["dated"] > 0.5
    suitable: dict[Callable[[Example, random.Random], Sample], bool] = {
        _anonymous: True,
        _undated: is_dated,
        _uneven: len(main.links) >= 8,
        _short: is_one_list,
        _home_page: is_one_list and (is_dated or main.features["story_address"] > 0.7),
        _unnamed: is_one_list and main.features["headlines"] > 0.7,
    }
    alterations = [alter for alter, suits in suitable.items() if suits]
    for alter in chance.sample(alterations, min(len(alterations), _ALTERATIONS)):
        yield alter(Example(sample), chance)
    yield from _made_up(example, chance)


def _written(example: Example, variant: str, **labels: object) -> Sample:
    return example.sample.altered(variant, example.page.document.html, **labels)


def _all_links(example: Example) -> list[str]:
    labels = example.sample.labels
    return [*labels["optional"], *(item["link"] for item in labels["items"])]


def _anonymous(example: Example, _: random.Random) -> Sample:
    """No telling tags or class names."""
    page = Page(_LANDMARK.sub(r"<\1div", example.page.source), example.page.url)
    for element in page.document.select("[class], [id], [role], [itemprop]"):
        names = (element.attr("class") or "").split()
        for attribute in ("id", "role", "itemprop"):
            element.attrs.pop(attribute, None)
        element.attrs["class"] = " ".join(map(_scrambled, names))
    return example.sample.altered("anonymous", page.document.html)


def _scrambled(name: str) -> str:
    digest = hashlib.sha1(re.sub(r"\d+", "", name).encode()).digest()
    return "x" + "".join("bcdfghjkqvwxz"[byte % 13] for byte in digest[:7])


def _undated(example: Example, _: random.Random) -> Sample:
    for group in example.cover:
        for span in example.page_index.date_spans.between(group.start - 2, group.end + 2):
            if span.stands_alone and span.node.text_end - span.node.text_start <= span.end - span.start:
                span.node.element.attrs.pop("datetime", None)
                span.node.element.set_text("")
    return _written(example, "undated")


def _uneven(example: Example, chance: random.Random) -> Sample:
    """The first stories in a block of their own, and on some pages the last ones as bare links."""
    main = example.cover[0]
    container = (main.cards[0].parent or main.cards[0]).element
    stories = list(zip(main.links, main.cards, strict=True))
    if container.tag in ("html", "body", "tbody") or container.parent is None:
        return _written(example, "uneven")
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
    return _written(example, "uneven")


def _rebuild(link: Link, card: Element, chance: random.Random) -> None:
    """Sets the story's link in markup of another kind, above the rest of its card."""
    for anchor in link.anchors:
        if anchor.element != card:
            anchor.element.extract()
    card.attrs.pop("href", None)
    card.tag = chance.choice(["article", "div", "section"])
    headline = Element("a", {"href": link.href}, [Text(link.text[:120])])
    card.insert(0, Element(chance.choice(["h1", "h2", "h2", "h3", "div"]), children=[headline]))


def _short(example: Example, chance: random.Random, kept: int = 0) -> Sample:
    main, kept = example.cover[0], kept or chance.randint(1, 3)
    for card in main.cards[kept:]:
        card.element.extract()
    example.page.document.remove(_PAGERS)
    items = [item for link in main.links[:kept] if (item := example.items.get(example.key(link.url)))]
    return _written(example, "short", items=items, optional=_all_links(example))


def _unnamed(example: Example, chance: random.Random) -> Sample:
    """Headlines as plain text, and a stock link beside them, on some pages to a file on another host."""
    main = example.cover[0]
    label, to_files = chance.choice(["Read more", "PDF", "", "»", "View"]), chance.random() < 0.4
    items = []
    for number, (link, card) in enumerate(zip(main.links, main.cards, strict=True)):
        url = f"https://files.example/uploads/{number * 7919:x}.pdf" if to_files else link.url
        for anchor in link.anchors:
            anchor.element.tag = "span"
            anchor.element.attrs.pop("href", None)
        card.element.append(Element("a", {"href": url}, [Text(label)]))
        if item := example.items.get(example.key(link.url)):
            items.append(item | {"link": url})
    return _written(example, "unnamed", items=items, optional=_all_links(example))


def _home_page(example: Example, chance: random.Random) -> Sample:
    """A few stories beside a larger block of tiles, which present the site's other pages."""
    main, short = example.cover[0], _short(example, chance, chance.randint(3, 5))
    texts = [link.text for link in main.links if link.text] or ["What we do"]
    maker = Maker(chance, example.page.url, example.page_index.options.now.date(), texts)
    tiles = "".join(f"<section>{maker.tiles()}</section>" for _ in range(chance.randint(1, 2)))
    around = (main.cards[0].parent or main.cards[0]).element
    around = around.closest("table") or around
    if around.tag not in ("html", "body") and around.parent:
        around.insert_adjacent_html(chance.choice(["beforebegin", "afterend"]), tiles)
    example.page.document.remove("h1")
    return short.altered("home", _with_base(example), url=example.page.resolve("/"))


def _with_base(example: Example) -> str:
    """The page's markup, fit to stand at another address."""
    return f'<base href="{escape(example.page.base_url)}">{example.page.document.html}'


def _frame(example: Example) -> str | None:
    """The page with a hole where its stories were."""
    first = example.cover[0].cards[0]
    place = first.element.closest("table, ul, ol, dl") or first.element
    if place.tag in ("html", "body") or place.parent is None:
        return None
    place.insert_before(Text(_HOLE))
    known = example.wanted | example.optional
    for group in example.groups:
        if not group.features["in_margin"] or group in example.cover:
            for link, card in zip(group.links, group.cards, strict=True):
                if link_key(link.url, False) in known and card.tag not in ("html", "body"):
                    card.element.extract()
    example.page.document.remove(_PAGERS)
    source = example.page.document.html
    return source if _HOLE in source else None


def _made_up(example: Example, chance: random.Random) -> Iterator[Sample]:
    sample, labels = example.sample, example.sample.labels
    texts = [item["title"] for item in labels["items"] if len(item["title"]) > 12]
    frame = _frame(example) if example.page_index.address.depth else None
    if len(texts) < 3:
        return
    if frame:
        yield sample.altered("empty", frame.replace(_HOLE, ""), items=[], optional=_all_links(example))
    for kind in [chance.choice(kinds.split()) for kinds in _MADE_UP * _ROUNDS]:
        is_framed = frame and kind != "front" and chance.random() < (0.2 if kind == "cards" else 0.5)
        url = (
            labels["url"]
            if is_framed
            else example.page.resolve(chance.choice(["/news/", "/list", "/x/y.html"]))
        )
        maker = Maker(chance, url, datetime.fromisoformat(labels["captured"]).date(), texts)
        heading, main, path = _content(kind, maker)
        is_stub = kind == "story" and maker.maybe(0.4)
        if is_stub:
            aside = f"<aside>{maker.lines(maker.stories(6))}</aside>"
            source = _PLAIN_FRAME.format(
                heading=heading[:20], main=f"<p>{escape(maker.prose(1))}</p>", aside=aside
            )
            maker.items.clear()
        elif frame and is_framed:
            source = frame.replace(_HOLE, f"<h1>{heading}</h1>" * bool(path) + main)
            if kind == "story":
                source = re.sub(
                    r'<body[^>]*>|<script type="application/ld.*?</script>', "", source, flags=re.DOTALL
                )
                source = f"<title>{heading}</title>{source}"
        else:
            aside = maker.box() if maker.maybe(0.8 if kind == "form" else 0.4) else ""
            source = _PLAIN_FRAME.format(heading=heading, main=main, aside=aside)
            if maker.maybe(0.3):
                source = source.replace("main>", "div>") if aside else _LANDMARK.sub(r"<\1div", source)
        if is_stub or (kind == "story" and maker.maybe(0.2)):
            source = (
                maker.pick('<meta property="article:published_time" content="2024">|<body class="single">')
                + source
            )
        optional = _all_links(example) if is_framed else []
        address, sort = (
            example.page.resolve(path) if path else url,
            "releases" if kind == "entries" else "made up",
        )
        yield sample.altered(kind, source, url=address, items=maker.items, optional=optional, kind=sort)


def _content(kind: str, maker: Maker) -> tuple[str, str, str]:
    """A heading, what stands under it, and the page's path if it needs one of its own."""
    chance, heading = maker.chance, maker.pick("News|Latest|Archive|Town and port|Notices")
    count = chance.choice([1, 2, 3, 5, 6, 6, 8, 10, 12])
    if kind in _LEAST_STORIES:
        return heading, getattr(maker, kind)(maker.stories(_LEAST_STORIES[kind] + count - 1)), ""
    if kind == "front":
        news = maker.cards(maker.stories(chance.randint(3, 5)), dating=maker.pick("own|own|own|none"))
        blocks = [f"<h2>{heading}</h2>{news}", *(maker.tiles() for _ in range(chance.randint(1, 2)))]
        chance.shuffle(blocks)
        return "Welcome", "".join(f"<section>{own}</section>" for own in blocks), "/"
    if kind == "essays":
        return heading, maker.essays(count), maker.pick("/tags/ships/|/blog/|/notes/|/articles.html")
    if kind == "entries":
        stories = maker.stories(count + 2, (2, 9, 30))[:: chance.choice([1, 1, 1, 1, -1])]
        return maker.pick("Changelog|Release notes|Notices|Tool"), maker.entries(stories), ""
    if kind == "blocks":
        dating, has_leads = maker.pick("own|none|"), maker.maybe(0.4)
        blocks = [
            f"<section><h2>{maker.pick('Town|Ships|Analysis|In brief|More stories|Culture')}</h2>"
            + (
                maker.lead_with_links(maker.stories(chance.randint(3, 5)))
                if has_leads
                else maker.cards(
                    maker.stories(chance.choice([1, 2, 3, 4, 6, 8])), rich=chance.random(), dating=dating
                )
            )
            + "</section>"
            for _ in range(chance.randint(2, 5))
        ]
        slider = maker.slider(maker.stories(chance.randint(3, 6))) if maker.maybe(0.3) else ""
        return heading, slider + "".join(blocks), ""
    if kind == "data":
        return heading, _data(maker, count + 2), ""
    if kind == "form":
        path, field = chance.choice(
            [("/login", "<input type=password>"), ("/contact/", "<textarea></textarea>")]
        )
        form = f"<form><input name=user>{field}</form>"
        latest = maker.cards(maker.stories(count + 2))
        maker.items.clear()
        return "Welcome", form + latest, path
    if kind == "hub":
        return escape(maker.headline()[:20]), maker.tiles(), maker.pick("/|/|/services/|/visit/plan-ahead")
    if kind == "text":
        return "About us", "".join(f"<p>{escape(maker.prose(5))}</p>" for _ in range(count)), "/about/"
    [story] = maker.stories(1)
    return escape(story.title), maker.story(), maker.pick(f"{story.href}|{story.href}|/hello/")


def _data(maker: Maker, count: int) -> str:
    """A list that only a script shows."""
    stories, has_dates, has_links = maker.stories(count), maker.maybe(0.8), maker.maybe(0.8)
    records = []
    for story in stories:
        href = story.href if has_links else f"story-{story.number}-of-the-day"
        maker.label(href, story.title, None)
        record = {"title": story.title, "url" if has_links else "slug": href}
        records.append(record | ({"date": str(story.day)} if has_dates else {}))
    return f'<script type="application/json">{json.dumps({maker.pick("posts|items|news"): records})}</script>'

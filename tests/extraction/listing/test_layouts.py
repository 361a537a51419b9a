"""Each ordinary layout gives its stories, with title, link and day, in page order."""

import json
import re

import pytest

from tests.support.listings import (
    SITE,
    STORIES,
    card,
    each,
    expected,
    links,
    page,
    read,
    row,
    rows,
    sidebar,
)


def in_threes(layout, stories):
    return "".join(
        f"<div class='row'>{each(layout, stories[i : i + 3])}</div>" for i in range(0, len(stories), 3)
    )


DATED = {
    "cards": each(card),
    "grid rows": in_threes(card, STORIES[:6]),
    "plain list": f"<ul>{each(row)}</ul>",
    "table": "<table><tr><th>Date</th><th>Subject</th><th>Office</th></tr>"
    + each(
        lambda s: (
            f"<tr><td>{s.day:%d.%m.%Y}</td><td>{s.anchor}</td>"
            f"<td><a href='/offices/{s.number % 2}'>Office {s.number % 2}</a></td></tr>"
        )
    )
    + "</table>",
    "table of cells with one class": "<table>"
    + each(
        lambda s: (
            f"<tr><td class='cell a'>{s.shown}</td><td class='cell b'>{s.anchor}</td>"
            f"<td class='cell c'><a href='/cases/{s.number}'>Case 26-{s.number}</a></td></tr>"
        )
    )
    + "</table>",
    "two table rows a story": "<table>"
    + each(lambda s: f"<tr><td><b>{s.anchor}</b></td></tr><tr><td>{s.shown}<br>{s.teaser}</td></tr>")
    + "</table>",
    "table with a period before the day": "<table>"
    + each(
        lambda s: f"<tr><td>{s.anchor}</td><td>2026-03-0{s.number + 1} ~ 2026-04-30</td><td>{s.day}</td></tr>"
    )
    + "</table>",
    "definition list, date first": f"<dl>{each(lambda s: f'<dt>{s.shown}</dt><dd>{s.anchor}</dd>')}</dl>",
    "definition list, title first": "<dl>"
    + each(lambda s: f"<dt>{s.anchor}</dt><dd>{s.shown}</dd><dd>{s.teaser}</dd>")
    + "</dl>",
    "flat run": each(lambda s: f"<h3>{s.anchor}</h3><p>{s.shown}</p><p>{s.teaser}</p><hr>"),
    "flat run, date first": each(lambda s: f"<p>{s.shown}</p><h3>{s.anchor}</h3><p>{s.teaser}</p>"),
    "flat run closed by a link": each(
        lambda s: (
            f"<h3>{s.title}</h3><p>{s.shown}</p><p>{s.teaser}</p><p><a href='{s.href}'>Read more</a></p>"
        )
    ),
    "flat run with the link inside its teaser": each(
        lambda s: f"<h3>{s.title}</h3><p>{s.shown}</p><p>{s.teaser} <a href='{s.href}'>Read more</a></p>"
    ),
    "links in whatever styling the editor left": "".join(
        f"<p>{s.day} " + ("{}", "<b>{}</b>")[s.number % 2].format(s.anchor) + "</p>" for s in STORIES[:6]
    ),
    "linked subtitle": each(
        lambda s: (
            f"<div><div class='slotTitle'>{s.anchor}</div>"
            f"<div class='slotSubTitle'><a href='{s.href}'>{s.teaser}</a></div>{s.shown}</div>"
        )
    ),
    "link to the comments": each(
        lambda s: (
            f"<div><div>{s.anchor}</div><div><a href='{s.href}/comments'>{s.number} comments</a></div>"
            f"<div>{s.shown}</div></div>"
        )
    ),
    "permalink on the date": each(
        lambda s: (
            f"<div><h2>{s.title}</h2><p>{s.teaser}</p><a href='{s.href}'>{s.shown}</a> "
            f"<a href='{s.href}#notes'>Notes</a></div>"
        )
    ),
    "custom elements": each(
        lambda s: (
            f"<port-card href='{s.href}'><port-date>{s.shown}</port-date><port-name>{s.title}</port-name></port-card>"
        )
    ),
    "lines in one paragraph": f"<p>{each(lambda s: f'{s.day} - {s.anchor}<br>')}</p>",
    "lines with the date last": f"<p>{each(lambda s: f'{s.anchor} ({s.shown})<br>')}</p>",
    "unclosed elements": each(
        lambda s: f"<div class='item'><h3>{s.anchor}</h3><span>{s.shown}</span><p>{s.teaser}</p>"
    ),
    "whole card is the link": each(
        lambda s: (
            f"<a href='{s.href}'><span>Port news</span><span>{s.title}</span><span>{s.teaser}</span>"
            f"<span>{s.shown}</span></a>"
        )
    ),
    "empty link laid over the card": each(
        lambda s: (
            f"<div><div>{s.shown}</div><div>{s.title}</div><div>{s.teaser}</div><a href='{s.href}'></a></div>"
        )
    ),
    "utility classes": each(
        lambda s: (
            f"<div class='flex gap-4 py-2'><div class='text-sm text-gray-500'>{s.shown}</div>"
            f"<div class='flex flex-col'><a class='text-lg font-bold hover:underline' href='{s.href}'>{s.title}</a>"
            f"<div class='text-sm text-gray-500'>{s.teaser}</div>"
            f"<a class='text-sm text-gray-500' href='/people/{s.number}'>Desk {s.number}</a></div></div>"
        )
    ),
    "hashed classes": each(
        lambda s: (
            f"<div class='css-1x{s.number}kq sc-bdVaJa'><div class='css-9fk2'>{s.anchor}</div>"
            f"<div class='css-77ab'>{s.shown}</div></div>"
        )
    ),
    "classes of each story's own": each(
        lambda s: (
            f"<div class='post-{s.number}7 category-c{'abcdef'[s.number]} post {'odd' if s.number % 2 else 'even'}'>"
            f"<h2>{s.anchor}</h2>{s.shown}</div>"
        )
    ),
    "kicker in the heading": each(
        lambda s: (
            f"<article><h2><a href='{s.href}'><span>{s.title.split()[0]} today</span> "
            f"<span>{s.title}</span></a></h2><time>{s.shown}</time></article>"
        )
    ),
    "kicker in a heading of its own": each(
        lambda s: (
            f"<article><h5>{s.title.split()[0]} and the town</h5><h2>{s.title}</h2><time>{s.shown}</time>"
            f"<a href='{s.href}'>Continue reading</a></article>"
        )
    ),
    "badge on some headings": each(
        lambda s: (
            f"<article><h2><a href='{s.href}'>{'<span class=badge>Video</span> ' * (s.number < 2)}"
            f"{s.title}</a></h2>{s.shown}</article>"
        )
    ),
    "text for screen readers": each(
        lambda s: (
            f"<article><h2>{s.title}</h2><p>{s.shown}</p><a href='{s.href}'>Read more"
            f"<span class='sr-only'> about {s.title}</span></a></article>"
        )
    ),
    "emphasis in the headline": each(
        lambda s: (
            f"<article><h2><a href='{s.href}'>"
            + re.sub(r" (\w+) ", r" <em>\1</em> ", s.title, count=1)
            + f"</a></h2>{s.shown}</article>"
        )
    ),
    "cut-off titles": "<ul>"
    + each(lambda s: f'<li><a href="{s.href}" title="{s.title}">{s.title[:25]}…</a> {s.day}</li>')
    + "</ul>",
    "date inside the link's text": f"<ul>{each(lambda s: f'<li><a href={s.href}>{s.day}: {s.title}</a></li>')}</ul>",
    "date badge": each(
        lambda s: (
            f"<div class='item'><div class='when'><b>{s.day.day}</b><span>{s.day:%b}</span>"
            f"<i>{s.day.year}</i></div><h3>{s.anchor}</h3></div>"
        )
    ),
    "date badge of numbers": each(
        lambda s: (
            f"<div class='item'><div><p>{s.day:%d}</p><p>{s.day:%Y-%m}</p></div><h3>{s.anchor}</h3></div>"
        )
    ),
    "Unix time in an attribute": each(
        lambda s: (
            f"<div><h3>{s.anchor}</h3><span data-timestamp='{1773921600 - s.number * 259200}'></span></div>"
        )
    ),
    "empty time element": each(lambda s: f"<div><h3>{s.anchor}</h3><time datetime='{s.day}'></time></div>"),
    "published and updated": each(
        lambda s: (
            f"<div><h3>{s.anchor}</h3><span>Updated 20 March 2026</span> <span>Published {s.shown}</span></div>"
        )
    ),
    "event day beside the date": each(
        lambda s: f"<div><h3>{s.anchor}</h3><p>{9 - s.number} May 2026</p><p>{s.shown}</p></div>"
    ),
    "dateline in the teaser": each(
        lambda s: f"<div><h3>{s.anchor}</h3><p>PORT TOWN, {s.shown} – {s.teaser * 2}</p></div>"
    ),
    "clickable rows": "<table>"
    + each(lambda s: f"<tr onclick=\"location.href='{s.href}'\"><td>{s.title}</td><td>{s.day}</td></tr>")
    + "</table>",
    "picture links with the title in alt": each(
        lambda s: (
            f'<div><a href="{s.href}"><img src="/{s.number}.jpg" alt="{s.title}"></a><p>{s.shown}</p></div>'
        )
    ),
    "category link before the title": each(
        lambda s: (
            f"<div><h3><a href='/category/c{s.number}'>Desk {s.number}</a>: {s.anchor}</h3>{s.shown}</div>"
        )
    ),
    "related links in each card": each(
        lambda s: (
            f"<article><h2>{s.anchor}</h2>{s.shown}<p>{s.teaser}</p>"
            f"<ul class='tags'>{links([f'Topic {s.number}', 'Harbour life', 'Town hall'], 'tag')}</ul></article>"
        )
    ),
    "some cards without a picture": each(
        lambda s: (
            f"<div class='story'><div class='pic'><img src='/{s.number}.jpg'></div><div class='text'>"
            f"<h3>{s.anchor}</h3>{s.shown}</div></div>"
            if s.number % 3
            else f"<div class='story'><h3>{s.anchor}</h3>{s.shown}</div>"
        )
    ),
    "lead story above a grid": f"<section class='hero'><h2>{STORIES[0].anchor}</h2><p>{STORIES[0].teaser}</p>"
    f"<time>{STORIES[0].shown}</time></section><div class='grid'>{each(card, STORIES[1:6])}</div>",
    "cards, then a plain list": f"{each(card, STORIES[:2])}<h2>Earlier</h2><ul>{each(row, STORIES[2:6])}</ul>",
    "several sections": "".join(
        f"<section><h2><a href='/{name}/'>{name}</a></h2>{each(card, STORIES[i : i + 2])}</section>"
        for name, i in (("Shipping", 0), ("Town", 2), ("Culture", 4))
    ),
    "pinned story": f"<div class='pinned'>{card(STORIES[0])}</div>{each(card, STORIES[1:6])}",
    "sponsored card": each(card, STORIES[:3])
    + "<article class='card'><span>Sponsored</span><h2><a href='https://loans.example/best-boat-loans-2026'>"
    "The best boat loans of the year compared</a></h2></article>" + each(card, STORIES[3:6]),
    "link to the archive as the last row": f"<ul>{each(row)}<li><a href='/archive/'>All news</a></li></ul>",
}


@pytest.mark.parametrize("aside", ["", sidebar()], ids=["alone", "with sidebar"])
@pytest.mark.parametrize("layout", DATED)
def test_layout(layout, aside):
    assert rows(read(page(DATED[layout], aside=aside))) == expected()


@pytest.mark.parametrize("layout", DATED)
def test_layout_without_landmarks(layout):
    html = re.sub(r"<(/?)(?:header|nav|main|aside|footer)\b", r"<\1div", page(DATED[layout]))
    assert rows(read(html)) == expected()


@pytest.mark.parametrize(
    "layout",
    [
        f"<ul>{each(lambda s: f'<li>{s.anchor}</li>')}</ul>",
        each(lambda s: f"<div><h3>{s.anchor}</h3><p>{s.teaser}</p></div>"),
        each(lambda s: f"<a href='{s.href}'><img src='/{s.number}.jpg'><p>{s.title}</p></a>"),
    ],
)
@pytest.mark.parametrize("aside", ["", sidebar()], ids=["alone", "with sidebar"])
def test_undated(layout, aside):
    assert rows(read(page(layout, aside=aside))) == expected(dated=False)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("layout", [card, row])
@pytest.mark.parametrize("aside", ["", sidebar()], ids=["alone", "with sidebar"])
def test_one_or_two_stories(layout, count, aside):
    stories = STORIES[:count]
    assert rows(read(page(f"<ul>{each(layout, stories)}</ul>", aside=aside))) == expected(stories)


@pytest.mark.parametrize(
    "block",
    [
        "<h2>{day}</h2><ul>{rows}</ul>",
        "<section><div class='day'>{day}</div><ul>{rows}</ul></section>",
        "<li class='day'>{day}</li>{rows}",
    ],
)
def test_date_heading_covers_the_stories_below_it(block):
    days = [STORIES[0:3], STORIES[3:4], STORIES[4:6]]
    html = "".join(block.format(day=d[0].shown, rows=each(lambda s: f"<li>{s.anchor}</li>", d)) for d in days)
    assert rows(read(page(html))) == [(s.title, s.link, d[0].day) for d in days for s in d]


@pytest.mark.parametrize(
    "layout",
    [
        lambda s: (
            f"<tr><td>{s.shown}</td><td>{s.title}</td><td><a href='/f/{s.number}.pdf'>PDF</a></td></tr>"
        ),
        lambda s: (
            f"<tr><td><a href='/f/{s.number}.pdf'>26-10{s.number}</a></td><td>{s.title}</td><td>{s.shown}</td></tr>"
        ),
        lambda s: (
            f"<tr><td>{s.shown}</td><td><a href='/f/{s.number}.pdf'>{s.title}</a> (PDF, 120 kB)</td></tr>"
        ),
        lambda s: (
            f"<tr><td>{s.shown}</td><td>{s.title}</td><td><a href='/f/{s.number}.pdf'><img src=p.png></a></td></tr>"
        ),
    ],
)
def test_pdf_links(layout):
    feed = read(page(f"<table>{each(layout)}</table>"))
    assert rows(feed) == [(s.title, f"{SITE}/f/{s.number}.pdf", s.day) for s in STORIES[:6]]


@pytest.mark.parametrize(
    "holder",
    [
        lambda: "<script type='text/xml'>{}</script>".format(
            each(lambda s: f"<record><![CDATA[{row(s)}]]></record>")
        ),
        lambda: f"<textarea hidden>{each(row)}</textarea>",
        lambda: f"<template>{each(row)}</template>",
        lambda: "<script>{}</script>".format(each(lambda s: f"document.write({json.dumps(row(s))});")),
    ],
)
def test_markup_that_a_script_would_unfold(holder):
    assert rows(read(page(f"<ul>{holder()}</ul>", aside=sidebar()))) == expected()


@pytest.mark.parametrize(
    "wrap",
    [
        "<div class='page sidebar-right'>{}</div>",
        "<nav class='top'>{}",
        "<div class='menu-pushed footer-fixed'>{}</div>",
    ],
)
def test_wrapper_with_the_name_of_a_margin(wrap):
    body = wrap.format(f"<h1>News</h1><ul>{each(lambda s: f'<li>{s.anchor}</li>')}</ul>")
    assert rows(read(f"<title>News</title>{body}")) == expected(dated=False)


def test_link_story_keeps_its_fields_above_its_related_links():
    related = each(lambda s: f"<li>{s.anchor} {s.day}</li>", STORIES[1:4])
    link = card(STORIES[0]).replace("</article>", f"<ul>{related}</ul></article>")
    feed = read(page(link + each(card, STORIES[4:10])))
    assert rows(feed)[0] == expected()[0]
    assert feed["items"][0]["description"] == STORIES[0].teaser


def test_second_links_of_some_rows_are_no_stories():
    def layout(s):
        annex = f" <a href='{s.href}-annex'>Annex</a>" * (s.number % 2)
        return f"<tr><td>{s.shown}</td><td>{s.anchor}{annex}</td></tr>"

    assert rows(read(page(f"<table>{each(layout)}</table>"))) == expected()


def test_files_on_another_host():
    def layout(s):
        return f"<tr><td>{s.title}</td><td>{s.shown}</td><td><a href='https://cdn.example/{s.number}.pdf'>View</a></td>"

    feed = read(page(f"<table>{each(layout)}</table>"))
    assert rows(feed) == [(s.title, f"https://cdn.example/{s.number}.pdf", s.day) for s in STORIES[:6]]


@pytest.mark.parametrize(
    "headline",
    [
        lambda s: f"<a href='{s.href}'>{''.join(f'<span>{word} </span>' for word in s.title.split())}</a>",
        lambda s: (
            "<h3><a href='{0}'><span style='color:red'>{1}</span></a><a href='{0}'> {2}</a></h3>".format(
                s.href, *s.title.split(" ", 1)
            )
        ),
    ],
    ids=["a span a word", "a link a style"],
)
def test_headline_in_pieces(headline):
    html = each(lambda s: f"<article>{headline(s)}<p>{s.shown}</p></article>")
    assert rows(read(page(html))) == expected()

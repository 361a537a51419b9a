"""Pages with several lists: which of them make the feed."""

import pytest

from feedwright.extraction.listing.groups import find_groups
from feedwright.extraction.listing.index import PageIndex
from feedwright.model.options import ReadOptions
from feedwright.page import Page
from tests.support.listings import (
    NOW,
    POPULAR,
    SITE,
    STORIES,
    URL,
    card,
    each,
    expected,
    page,
    read,
    row,
    rows,
    sidebar,
)


def test_front_page_joins_its_blocks():
    small = each(lambda s: f"<li>{s.anchor}</li>", STORIES[11:])
    html = (
        f"<div class='top'><a href='{STORIES[0].href}'><img src='/0.jpg'><h2>{STORIES[0].title}</h2></a></div>"
        + "<div class='grid'>"
        + each(
            lambda s: f"<div class='tile'><img src='/{s.number}.jpg'><h3>{s.anchor}</h3></div>", STORIES[1:7]
        )
        + "</div><section><h2>Town</h2>"
        + each(lambda s: f"<article><h3>{s.anchor}</h3><p>{s.teaser}</p></article>", STORIES[7:11])
        + f"</section><section><h2>In brief</h2><ul>{small}</ul></section>"
    )
    assert rows(read(page(html), f"{SITE}/")) == expected(STORIES, dated=False)


def test_sidebar_that_repeats_the_stories_adds_nothing():
    recent = f"<aside><ul>{each(lambda s: f'<li>{s.anchor}</li>', STORIES[:5])}</ul></aside>"
    feed = read(page(each(card, STORIES[:3]), aside=recent))
    assert rows(feed) == expected(STORIES[:3])


def test_long_sidebar_loses_to_a_short_list():
    texts = [f"{text} part {n}" for text in POPULAR for n in range(5)]
    assert rows(read(page(each(card, STORIES[:3]), aside=sidebar(texts)))) == expected(STORIES[:3])


def test_home_page_gives_its_news_beside_larger_blocks():
    tiles = "".join(
        f"<div><img src='/{n}.jpg'><h3><a href='/services/{text.lower().replace(' ', '-')}'>{text}</a></h3>"
        f"<p>{STORIES[n].teaser}</p></div>"
        for n, text in enumerate(POPULAR)
    )
    events = "".join(
        f"<li>{n + 3} June 2026 <a href='/events/{n}'>{text}</a></li>" for n, text in enumerate(POPULAR)
    )
    html = f"<div>{tiles}</div><h2>News</h2><ul class='a'>{each(row, STORIES[:4])}</ul><ol>{events}</ol>"
    assert set(expected(STORIES[:4])) <= set(rows(read(page(html, heading="Welcome"), f"{SITE}/")))


@pytest.mark.parametrize("path", ["/", "/index.php", "/en/", "/en-GB/home"])
def test_home_page_of_mostly_prose_gives_its_news_styled_as_a_menu(path):
    welcome = each(lambda s: f"<p>{s.teaser} {s.teaser}</p>", STORIES)
    news = each(lambda s: f"<li><time>{s.shown}</time> {s.anchor}</li>", STORIES[:4])
    html = page(f"{welcome}<div><h2>News</h2><ul class='menu'>{news}</ul></div>", heading="Welcome")
    assert rows(read(html, SITE + path)) == expected(STORIES[:4])


def test_a_widget_of_recent_posts_does_not_join_a_category():
    recent = each(lambda s: f"<article><p>{s.shown}</p><p>{s.anchor}</p></article>", STORIES[3:9])
    html = page(each(card, STORIES[:5]), aside=f"<div class='card widget'><h3>Recent</h3>{recent}</div>")
    assert rows(read(html)) == expected(STORIES[:5])


def test_the_last_story_of_a_slider_stays_the_first_of_the_list():
    slides = each(
        lambda s: f"<div><div><div><p><a class='title' href='{s.href}'>{s.title}</a></p></div></div></div>",
        STORIES[5::-1],
    )
    cards = each(
        lambda s: (
            f"<div><div><div><div><a href='{s.href}'>Unread</a><a class='title' href='{s.href}'>{s.title}</a></div>"
            f"<p>{s.shown} <a href='/tag/{s.number}'>Town</a></p><p>{s.teaser}</p></div></div></div>"
        ),
        STORIES[:10],
    )
    html = f"<div class='slider'>{slides}</div><a href='/more'>More</a><div class='posts'>{cards}</div>"
    assert set(rows(read(page(html)))) == set(expected(STORIES[:10]))


@pytest.mark.parametrize("button", ["{href}?share=email", "https://social.example/sharer.php?u={link}"])
def test_share_buttons_form_no_list(button):
    html = each(
        lambda s: (
            f"<article><h2>{s.title}</h2><p>{s.shown}</p><p>{s.teaser}</p>"
            f"<a href='{button.format(href=s.href, link=s.link)}'>Share</a></article>"
        )
    )
    assert not any(group.links[0].text == "Share" for group in groups_of(page(html)))


def groups_of(html):
    return find_groups(PageIndex(Page(html, URL), ReadOptions(now=NOW)))


SERVICES = ["Pay your mooring fees", "Book a berth for a visit", "Report a spill", "Apply for a crane permit"]


def tile(name):
    href = f"/services/{name.lower().replace(' ', '-')}"
    return (
        f"<article class='card'><h2><a href='{href}'>{name}</a></h2><p>Do it online in minutes.</p></article>"
    )


@pytest.mark.parametrize("layout", [card, row], ids=["in the markup of the tiles", "in other markup"])
def test_a_home_page_gives_its_news_and_not_its_services(layout):
    html = f"<div>{each(tile, SERVICES)}</div><div><h2>Latest news</h2>{each(layout, STORIES[:3])}</div>"
    assert rows(read(page(html, heading="Welcome"), f"{SITE}/")) == expected(STORIES[:3])


@pytest.mark.parametrize("numbered", [False, True])
def test_a_slider_of_pictures_leads_the_list(numbered):
    slides = each(
        lambda s: f"<div><a href='{s.href}'><img src='/{s.number}.jpg' alt=\"{s.title}\"></a></div>",
        STORIES[:4],
    )
    dots = each(lambda s: f"<li><a href='{s.href}'>{s.number + 1}</a></li>", STORIES[:4]) * numbered
    html = (
        f"<div class='slider'><div>{slides}</div><ul>{dots}</ul></div><div>{each(card, STORIES[4:10])}</div>"
    )
    assert [title for title, _, _ in rows(read(page(html)))] == [s.title for s in STORIES[:10]]


@pytest.mark.parametrize("line", ["<li>{}</li>", "{}<br>"])
def test_short_undated_titles_that_fill_their_page(line):
    titles = ["Moving house", "On knots", "Slack water", "Old charts", "My first boat", "Fog", "Night watch"]
    html = each(lambda name: line.format(f"<a href='/blog/{name.replace(' ', '-')}'>{name}</a>"), titles)
    feed = read(f"<title>Blog</title><h1>Blog</h1><ul>{html}</ul>", f"{SITE}/blog/")
    assert [item["title"] for item in feed["items"]] == titles


def test_a_sidebar_with_no_telling_heading_stays_out():
    aside = f"<aside><h2>Dossiers</h2>{each(lambda s: f'<div>{s.anchor}</div>', STORIES[12:15])}</aside>"
    assert rows(read(page(each(card, STORIES[:10]), aside=aside).replace("main>", "div>"))) == expected(
        STORIES[:10]
    )

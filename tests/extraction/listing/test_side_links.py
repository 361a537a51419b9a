"""Rows with several links, or with a link that names nothing: which link and which text are the story's."""

import pytest

from tests.support.listings import SITE, STORIES, each, expected, page, read, rows

ROWS = {
    "translations": lambda s: (
        f"<p><b>{s.shown}</b><br>{s.anchor}<br><a href='{s.href}-es'>Español</a> | <a href='{s.href}-zh'>中文</a></p>"
    ),
    "two languages after plain text": lambda s: (
        f"<li>{s.title} ({s.shown}) [<a href='{s.href}'>English</a>] [<a href='/fr{s.href}'>Français</a>]</li>"
    ),
    "a video beside some": lambda s: (
        f"{s.day} - {s.anchor}" + f" (<a href='/video/{s.number}'>Video</a>)" * (s.number % 2) + "<br><br>"
    ),
    "view and download buttons": lambda s: (
        f"<div><div>{s.title}</div><div>{s.day}</div><a class=btn href='{s.href}'>View</a> "
        f"<a class=btn href='/download/{s.number}'>Save a copy</a></div>"
    ),
    "print and PDF buttons": lambda s: (
        f"<div><h2>{s.title}</h2><a href='{s.href}?format=pdf'><img src=/pdf.png></a>"
        f"<a href='{s.href}?print=1'><img src=/print.png></a><p>{s.shown}</p><p>{s.teaser}</p>"
        f"<a class=on href='{s.href}'>Read more</a></div>"
    ),
    "a file's format and size": lambda s: (
        f"<li><p>{s.title}</p><p>{s.day}</p><a href='{s.href}'>PDF (notice 26-{s.number}, 3 pages, 4{s.number} KB)</a>"
    ),
    "a file's name": lambda s: (
        f"<li><span>{s.day}</span> <div>{s.title}</div> <a href='{s.href}'>2026_notice_{s.number}.pdf</a> (288 KB)</li>"
    ),
    "some headlines linked and some not": lambda s: (
        f"<li><div>{s.day}</div><div>"
        + (s.anchor + " (399 KB)" if s.number % 2 else f"{s.title} - <a href='{s.href}'>Click here</a>")
        + "</div></li>"
    ),
    "a short headline after its section": lambda s: (
        f"<li>{s.day} <a href='/desk/{s.number % 3}'>Desk {'ABC'[s.number % 3]}</a> {s.anchor}</li>"
    ),
}


@pytest.mark.parametrize("layout", ROWS.values(), ids=ROWS)
def test_one_item_for_each_row(layout):
    assert rows(read(page(f"<div>{each(layout)}</div>"))) == expected()


def test_an_aggregator_gives_the_stories_and_not_their_discussions():
    html = each(
        lambda s: (
            f"<tr><td><a href='/vote?id=48{s.number}'><div></div></a></td><td class=line>"
            f"<a href='https://paper{s.number}.example{s.href}'>{s.title}</a></td></tr><tr><td></td><td class=sub>"
            f"{s.number + 1} hours ago | <a href='/item?id=48{s.number}0'>{s.number + 12} comments</a></td></tr>"
        ),
        STORIES,
    )
    found = [link for _, link, _ in rows(read(page(f"<table>{html}</table>")))]
    assert found == [f"https://paper{s.number}.example{s.href}" for s in STORIES]


def test_a_table_of_releases_gives_their_notes_and_not_their_downloads():
    html = each(
        lambda s: (
            f"<tr><td>3.{9 - s.number}.0</td><td>{s.day}</td>"
            f"<td><a href='/dist/kit-3.{9 - s.number}.0.tar.gz'>kit-3.{9 - s.number}.0.tar.gz</a></td>"
            f"<td><a href='{s.href}'>Release notes</a></td></tr>"
        )
    )
    assert rows(read(page(f"<table>{html}</table>"))) == [
        (f"3.{9 - s.number}.0", s.link, s.day) for s in STORIES[:6]
    ]


@pytest.mark.parametrize(
    "address", ["/doc?id=10{}&format=pdf", "/parliament/vote?id=10{}", "/files/data-10{}.zip"]
)
def test_a_headline_is_a_story_wherever_it_leads(address):
    html = each(
        lambda s: f"<li><a href='{address.format(s.number)}'>{s.title}</a> <time>{s.shown}</time></li>"
    )
    assert rows(read(page(f"<ul>{html}</ul>"))) == [
        (s.title, SITE + address.format(s.number), s.day) for s in STORIES[:6]
    ]


@pytest.mark.parametrize("line", ["{}<br>", "{}"], ids=["lines", "cards side by side"])
def test_short_and_repeated_titles_in_a_flat_list_are_stories(line):
    stories = [s._replace(title="Storm warning") if s.number in (2, 5) else s for s in STORIES[:7]]
    assert rows(read(page(f"<div>{each(lambda s: line.format(s.anchor), stories)}</div>"))) == expected(
        stories, dated=False
    )

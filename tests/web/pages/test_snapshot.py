import lxml.html
import pytest

from feedwright.page import Page
from feedwright.page.snapshot import SnapshotOptions, snapshot, without_refused_media


def is_public(address):
    return "intranet" not in address


def snapshot_of(html, **options):
    chosen = SnapshotOptions(link_for=lambda link, _: f"./?example={link}", may_load=is_public, **options)
    return snapshot(Page(html, "https://news.example/town/"), chosen)


@pytest.mark.parametrize(
    "active",
    [
        "<script>run()</script>",
        '<p onclick="run()">Text</p>',
        '<a href="javascript:run()" ping="/run">Text</a>',
        '<meta http-equiv="refresh" content="0;url=/run">',
        '<form action="/run"><button formaction="/run">Go</button><input value="run"></form>',
        '<iframe srcdoc="run"></iframe><object data="/run"></object><embed src="/run">',
        '<svg onload="run()"><script>run()</script><a href="/run"/><set attributeName="href" to="/run"/></svg>',
        '<link rel="prefetch" href="/run"><link rel="dns-prefetch" href="//run.example">',
        '<map><area href="/run"></map><video src="/run" autoplay></video>',
        '<img src="http://intranet/run.png"><p style="background: url(http://intranet/run.png)">Text</p>',
        '<style>@import "http://intranet/run.css";</style><link rel="stylesheet" href="//intranet/run.css">',
    ],
)
def test_nothing_that_acts_is_left(active):
    assert "run" not in snapshot_of(f'<head>{active}</head><body onload="run()">{active}</body>')


def test_links_teach_and_the_chosen_are_marked():
    html = '<base href="/news/"><form><a href="one?utm_source=x" target="_blank">One</a><a href="two">Two</a></form>'
    links = lxml.html.fromstring(snapshot_of(html, chosen={"https://news.example/news/one"})).xpath("//a")
    assert [
        (link.get("href"), link.get("target"), "data-feedwright-chosen" in link.attrib) for link in links
    ] == [
        ("./?example=https://news.example/news/one", "_top", True),
        ("./?example=https://news.example/news/two", "_top", False),
    ]


def test_the_page_keeps_its_looks_unless_they_are_in_the_way():
    html = """<html dir="rtl"><link rel="stylesheet" href="a.css"><style>p > b { background: url('b.png') }</style>
        <body class="home"><p style="display: grid" hidden><img data-src="c.jpg" src="blank.gif">Text</p>"""
    styled, plain = snapshot_of(html), snapshot_of(html, styled=False)
    for looks in ("https://news.example/town/a.css", "https://news.example/town/b.png", "grid", "hidden"):
        assert looks in styled
        assert looks not in plain
    for kept in ('dir="rtl"', 'class="home"', 'src="https://news.example/town/c.jpg"', "Text"):
        assert kept in styled
        assert kept in plain


def test_a_page_of_frames_gives_an_empty_snapshot():
    assert snapshot_of('<frameset><frame src="a.html"></frameset>').endswith("<body></body></html>")


def test_a_story_loses_only_the_refused_pictures():
    html = '<p>Text<img src="http://intranet/a.png"><img src="https://news.example/b.png"></p>'
    assert (
        without_refused_media(html, is_public)
        == '<p>Text<img src="https://news.example/b.png" loading="lazy"></p>'
    )


def test_stories_about_cookies_and_the_wrapper_around_them_are_no_banner():
    html = """<div class="cookie-notice-open"><div class="tag-cookies"><a href="/oat">Oat cookies</a>
        <button>Save</button></div></div><div role="dialog">Subscribe now</div>"""
    shown = snapshot_of(html, chosen={"https://news.example/oat"})
    assert "Oat cookies" in shown
    assert "Subscribe now" not in shown

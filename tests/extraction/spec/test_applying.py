"""What each part of a spec does to a page."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from feedwright.extraction.bridges import BUNDLED_BRIDGES, find_bridge
from feedwright.extraction.spec import (
    bridge_files,
    load_bridge,
    load_spec,
    parse_spec,
)
from tests.support.embedded import POSTS, TITLES
from tests.support.listings import POPULAR, SITE, STORIES, each, expected, page, read, rows
from tests.support.specs import card, column, guided, repair_of, warnings, with_spec

NEWSWORKER = Path(__file__).with_name("newsworker")
# For each page, the ids and links that newsworker 1.4.0 gave with the spec that it wrote.
NEWSWORKER_LINKS = json.loads((NEWSWORKER / "links.json").read_text())
CARDS = "version: 2\nitems: {selector: article}\nfields: {title: h2, date: .date}\n"
GUIDES = "".join(
    f"<article><h2><a href=/guides/{at}>{text}</a></h2></article>" for at, text in enumerate(POPULAR[:3])
)
FEED = '<rss version="2.0"><channel><title>T</title><item><title>A</title></item></channel></rss>'


@pytest.mark.parametrize("name", NEWSWORKER_LINKS)
def test_newsworkers_spec_gives_its_links_and_ids(name):
    extraction = guided(
        (NEWSWORKER / f"{name}.html").read_text(), spec=load_spec(NEWSWORKER / f"{name}.yaml")
    )
    assert column(extraction, "link") == list(NEWSWORKER_LINKS[name].values())
    if len(set(NEWSWORKER_LINKS[name].values())) > 1:
        assert column(extraction, "unique_id") == list(NEWSWORKER_LINKS[name])


def test_version_1_sources_and_defaults():
    html = """<div id=board><h3><a href="/a?utm_source=x">First <i>notice</i></a></h3>
    <time datetime="2026-03-01">Sunday</time><p><b>Note</b> after the label</p>
    <h3>Second notice</h3><time datetime="2026-03-02"></time><h3><a href=/c>Undated</a></h3></div>"""
    spec = """
items: {container: "#board", selector: h3, group: siblings}
fields:
  title: {selector: "", source: content}
  link: {selector: a, source: href, absolute: true}
  date: {selector: time, source: "attr:datetime", required: true}
  description: {selector: ./b, source: tail, required: true}
"""
    extraction = with_spec(html, spec)
    assert column(extraction, "title") == ["First notice", "Second notice"]
    assert column(extraction, "link") == [f"{SITE}/a", f"{SITE}/news/"]
    assert column(extraction, "description") == ["after the label", "Second notice"]


def test_path_copied_from_a_browser_finds_its_tbody():
    html = "<table>" + each(lambda s: f"<tr><td>{s.anchor}</td></tr>") + "</table>"
    spec = "items: {selector: //table/tbody/tr}\nfields: {title: {selector: a}, link: {selector: .//a/@href}}"
    assert rows(with_spec(html, spec).feed) == expected(dated=False)


def test_ids_are_those_of_the_automatic_reading():
    html = page(each(card))
    assert column(with_spec(html, CARDS), "unique_id") == [item["unique_id"] for item in read(html)["items"]]


def test_every_field_and_option():
    html = """<main><div class=s><h2><span>NEW</span> Quay <em>closed</em> - Port</h2><a href="/1">more</a>
    <i>on 03/04/2025 10:00</i><p>One<br>two<script>x()</script></p><img data-src="/1.jpg" src="/blank.gif">
    <b class=by>By Ana Ruiz</b><b class=by>Li Wei</b><u>Quays,</u><u>Works</u></div>
    <div class=s><h2>Paid - Port</h2><a href="/2">more</a><em class=ad></em></div>
    <div class=s><h2>Elsewhere - Port</h2><a href="/shop/3">more</a></div></main>
    <a class=on href="?from=9">onward</a>"""
    spec = r"""
version: 2
feed: {title: Mine, language: en-GB, timezone: America/New_York, date_order: mdy}
items: {selector: .s, exclude: .ad, link_pattern: 'example/\d+$'}
fields:
  title: {selector: h2, source: own, regex: "(.*) - Port"}
  link: a
  date: i
  description: p
  image: img
  author: .by
  categories: u
next: a.on
"""
    feed = with_spec(html, spec).feed
    [item] = feed["items"]
    assert (item["title"], item["description"]) == ("Quay closed", "One two")
    assert item["pubdate"] == datetime(2025, 3, 4, 15, tzinfo=UTC)
    assert (item["image"], item["author"]) == (f"{SITE}/1.jpg", "Ana Ruiz, Li Wei")
    assert item["categories"] == ["Quays", "Works"]
    assert (feed["title"], feed["language"], feed["next_url"]) == ("Mine", "en-GB", f"{SITE}/news/?from=9")


def test_several_lists_come_in_page_order_and_each_story_once():
    html = f"<ul>{each(lambda s: f'<li>{s.anchor}</li>', STORIES[:3])}</ul>{each(card, STORIES[2:6])}"
    spec = """
version: 2
lists:
  - {items: {selector: article}, fields: {title: h2, date: .date}}
  - {items: {selector: li}, fields: {title: a}}
"""
    assert rows(with_spec(html, spec).feed) == expected(STORIES[:2], dated=False) + expected(STORIES[2:6])


def test_named_field_outranks_the_inferred_one():
    extraction = with_spec(
        page(each(card)), "version: 2\nitems: {selector: article}\nfields: {description: .date}"
    )
    assert rows(extraction.feed) == expected()
    assert column(extraction, "description") == [story.shown for story in STORIES[:6]]


def test_named_field_is_found_in_the_siblings_of_an_inferred_item():
    html = page(each(lambda s: f"<h3>{s.anchor}</h3><p>{s.shown}</p><p class=by>Desk {s.number}</p>"))
    spec = "version: 2\nitems: {selector: main h3, group: siblings}\nfields: {author: .by}"
    assert column(with_spec(html, spec), "author") == [f"Desk {number}" for number in range(6)]


def test_spec_outranks_a_native_feed_and_a_bridge_does_not():
    assert column(guided(FEED, bridge=parse_spec(CARDS)), "title") == ["A"]
    assert column(with_spec(FEED, CARDS), "title") == []


@pytest.mark.parametrize(
    ("change", "symptom"),
    [
        (lambda html: html.replace("h2", "h3"), "have no title"),
        (lambda html: html.replace("article", "div"), "finds no items"),
        (lambda html: html.replace('"date"', '"when"'), "no date"),
        (lambda html: html.replace("<h2>", "<h2><a href='/category/town'></a>"), "share one link"),
        (
            lambda html: html.replace("<main>", f"<aside>{GUIDES}</aside><main>"),
            "in a sidebar",
        ),
    ],
)
def test_users_spec_warns_and_offers_a_repair(change, symptom):
    html = change(page(each(card)))
    extraction = with_spec(html, CARDS + "feed: {title: Mine}")
    assert symptom in warnings(extraction)
    assert extraction.spec == parse_spec(CARDS + "feed: {title: Mine}")
    repaired = guided(html, spec=repair_of(html, CARDS + "feed: {title: Mine}"))
    assert (rows(repaired.feed), repaired.feed["title"], warnings(repaired)) == (expected(), "Mine", "")


def test_spec_for_markup_is_repaired_when_the_address_answers_with_json():
    content = json.dumps({"posts": POSTS})
    assert column(guided(content, spec=repair_of(content, CARDS)), "title") == TITLES


def test_no_repair_is_offered_from_an_error_page():
    extraction = with_spec(page(each(lambda s: f"<h3>{s.anchor}</h3>"), heading="Page not found"), CARDS)
    assert "repaired" not in warnings(extraction)
    assert "error or maintenance" in warnings(extraction)


def through_bundled_bridge(content, url):
    bridge = find_bridge(map(load_bridge, bridge_files(BUNDLED_BRIDGES)), url)
    return guided(content, url, bridge=bridge.spec)


def test_bundled_bridge_for_date_headings():
    html = """<div id=board><h2>02/03/2026</h2><ul><li><a href=/a>Quay closed</a><li class=expired>
    <a href=/b>Old</a><li><a href=/c>New buoy</a></ul><h2>01/03/2026</h2><ul><li><a href=/d>Dues</a></ul></div>"""
    extraction = through_bundled_bridge(html, "https://notices.example/board")
    assert [(title, str(day)) for title, _, day in rows(extraction.feed)] == [
        ("Quay closed", "2026-03-02"),
        ("New buoy", "2026-03-02"),
        ("Dues", "2026-03-01"),
    ]
    assert extraction.feed["provenance"]["strategy"] == "bridge"


def test_bundled_bridge_for_json():
    post = {
        "headline": "Quay closed",
        "slug": "quay",
        "published": "2026-03-02",
        "writers": [{"name": "Li Wei"}],
    }
    content = json.dumps({"result": {"posts": [post], "cursor": 17}})
    extraction = through_bundled_bridge(content, "https://api.notices.example/v1/posts")
    assert (column(extraction, "link"), column(extraction, "author")) == (
        ["https://notices.example/posts/quay"],
        ["Li Wei"],
    )
    assert extraction.feed["next_url"] == "https://api.notices.example/v1/posts?after=17"


def test_bundled_bridge_for_telegram():
    html = """<a class=tme_messages_more data-before=5 href="/s/port?before=5"></a><div class=tgme_widget_message>
    <a class=tgme_widget_message_reply><div class=tgme_widget_message_text>An earlier post</div></a>
    <div class="tgme_widget_message_text js-message_text">Причал закрыт.<br>Паромы идут от мола.</div>
    <a class=tgme_widget_message_date href="https://t.me/port/5"><time datetime="2026-03-02T09:00:00+00:00">"""
    feed = through_bundled_bridge(html, "https://t.me/s/port").feed
    [item] = feed["items"]
    assert (item["title"], item["link"]) == ("Причал закрыт.", "https://t.me/port/5")
    assert (item["pubdate"].hour, feed["next_url"]) == (9, "https://t.me/s/port?before=5")


def test_specs_in_the_manual_load():
    manual = (Path(__file__).parents[3] / "docs/reference/specs.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert examples
    assert all(parse_spec(text).lists for text in examples if "match:" not in text)

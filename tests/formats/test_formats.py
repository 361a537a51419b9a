import csv
import io
import json
from datetime import UTC, datetime
from html import escape
from pathlib import Path

import feedparser
import lxml.html
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from markdown_it import MarkdownIt

from feedwright.formats import FORMATS, UnknownFormatError, render_feed
from feedwright.formats.csv import to_csv
from feedwright.formats.json import item_from_data, to_json
from feedwright.formats.text import one_line
from feedwright.model.feed import Draft
from feedwright.model.identity import finish_items
from tests.support.native import items_of

PAGE = "https://example.org/news/"
SELF = "https://feeds.example/feed?url=x&format=y"
ATOM = {"a": "http://www.w3.org/2005/Atom"}
EPISODE = {"url": "https://example.org/a.mp3", "type": "audio/mpeg", "length": 12}
NOTES = {"url": "https://example.org/a.pdf", "type": None, "length": None}


def feed_of(*drafts, title="Town"):
    return {
        "title": title,
        "language": "en",
        "link": PAGE,
        "description": "Notices",
        "items": finish_items(list(drafts), PAGE),
        "provenance": {
            "source": "test",
            "strategy": "test",
            "confidence": 1.0,
            "warnings": [],
            "effective_url": PAGE,
        },
        "next_url": None,
    }


FEED = feed_of(
    Draft(title="Older & pinned", link=f"{PAGE}1?a=1&b=(2)", pubdate=datetime(2025, 3, 1, tzinfo=UTC)),
    Draft(
        title="東京 guests",
        link=f"{PAGE}東京",
        description="1 < 2",
        pubdate=datetime(2026, 1, 4, 9, 30, tzinfo=UTC),
        image="https://example.org/p.png",
        author="Press office",
        categories=["Parks", "Trees"],
        enclosures=[EPISODE],
        content="<p>All <b>of</b> it</p>",
    ),
    Draft(title="Undated", link=f"{PAGE}3"),
)


def as_page(feed, fmt):
    text = render_feed(feed, fmt)
    if fmt == "markdown":
        text = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    return lxml.html.document_fromstring(text)


@pytest.mark.parametrize("fmt", ["rss", "atom"])
def test_feedparser_reads_back_the_same_items_in_order(fmt):
    parsed = feedparser.parse(render_feed(FEED, fmt, public_url=SELF).encode())

    assert (parsed.bozo, parsed.version) == (False, {"rss": "rss20", "atom": "atom10"}[fmt])
    assert [(e.id, e.title, e.link) for e in parsed.entries] == [
        (item["unique_id"], item["title"], item["link"]) for item in FEED["items"]
    ]
    assert [e.get("published_parsed", ())[:4] for e in parsed.entries] == [
        (2025, 3, 1, 0),
        (2026, 1, 4, 9),
        (),
    ]
    assert [link.href for link in parsed.feed.links if link.rel == "self"] == [SELF]


@pytest.mark.parametrize("fmt", ["rss", "atom", "jsonfeed"])
def test_every_field_survives_being_read_again(fmt):
    keys = (
        "title",
        "link",
        "pubdate",
        "description",
        "image",
        "author",
        "categories",
        "enclosures",
        "content",
    )

    shown = '<p><img src="https://example.org/p.png" alt=""></p><p>All <b>of</b> it</p>'

    again = items_of(render_feed(FEED, fmt))

    assert [[item.get(key) for key in keys] for item in again if item["description"]] == [
        [(FEED["items"][1] | {"content": shown})[key] for key in keys]
    ]
    assert [item["pubdate"] for item in again] == [item["pubdate"] for item in FEED["items"]]


def test_atom_has_what_its_specification_demands_and_no_invented_time():
    root = etree.fromstring(render_feed(FEED, "atom").encode())

    for element in (root, *root.findall("a:entry", ATOM)):
        assert [len(element.findall(f"a:{name}", ATOM)) for name in ("id", "title", "updated")] == [1, 1, 1]
    assert root.findtext("a:author/a:name", namespaces=ATOM) == "Town"
    assert root.xpath("//a:updated/text()", namespaces=ATOM) == [
        f"{moment}:00+00:00"
        for moment in ("2026-01-04T09:30", "2025-03-01T00:00", "2026-01-04T09:30", "1970-01-01T00:00")
    ]


def test_an_rss_item_has_one_complete_enclosure():
    feed = feed_of(
        Draft(title="A", link=f"{PAGE}1", enclosures=[NOTES, EPISODE]),
        Draft(title="B", link=f"{PAGE}2", image="https://example.org/p.png?w=1"),
    )

    root = etree.fromstring(render_feed(feed, "rss").encode())

    assert [dict(each.attrib) for each in root.iter("enclosure")] == [
        {"url": NOTES["url"], "type": "application/octet-stream", "length": "0"},
    ]
    assert root.xpath("//guid/@isPermaLink") == ["false", "false"]
    assert EPISODE in items_of(render_feed(feed, "rss"))[0]["enclosures"]


def test_a_json_feed_item_always_has_content_and_never_a_null():
    document = json.loads(render_feed(FEED, "jsonfeed", public_url=SELF))

    assert (document["version"], document["feed_url"]) == ("https://jsonfeed.org/version/1.1", SELF)
    assert document["items"][2] == {
        "id": FEED["items"][2]["unique_id"],
        "title": "Undated",
        "url": f"{PAGE}3",
        "content_text": "Undated",
    }


def test_csv_has_the_columns_of_newsworker():
    lines = render_feed(FEED, "csv").split("\r\n")

    assert lines[0] == "title,link,pubdate,description,content,content_kind,image,author,categories,unique_id"
    assert lines[2] == (
        f"東京 guests,{PAGE}%E6%9D%B1%E4%BA%AC,2026-01-04T09:30:00+00:00,1 < 2,<p>All <b>of</b> it</p>,html,"
        f'https://example.org/p.png,Press office,"Parks, Trees",{FEED["items"][1]["unique_id"]}'
    )


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "\n=1", "＝1"])
def test_a_cell_is_never_a_formula(formula):
    table = to_csv(["text", "number", "none"], [[formula, -1, None]])

    assert list(csv.reader(io.StringIO(table)))[1] == [f"'{formula}", "-1", ""]


@pytest.mark.parametrize("text", ["12e45678", "0o17", "no", "y", "2026-01-04", "1:30"])
def test_yaml_quotes_text_that_looks_like_another_type(text):
    assert render_feed(feed_of(title=text), "yaml").startswith((f'title: "{text}"', f"title: '{text}'"))


@pytest.mark.parametrize("fmt", ["html", "markdown"])
def test_a_page_links_to_the_items_in_order(fmt):
    assert as_page(FEED, fmt).xpath("//h2/a/@href") == [item["link"] for item in FEED["items"]]


@pytest.mark.parametrize("fmt", ["rss", "atom", "jsonfeed", "html", "markdown"])
def test_nothing_that_runs_gets_through_from_a_plugin(fmt):
    script = "javascript:alert(1)"
    item = FEED["items"][0] | {"link": script, "image": script, "enclosures": [EPISODE | {"url": script}]}
    item |= {
        "content": f'<a href="{script}" onclick="alert(2)">A</a><script>alert(3)</script>',
        "content_kind": "html",
    }

    assert "alert" not in render_feed(FEED | {"link": script, "items": [item]}, fmt, public_url=script)


@pytest.mark.parametrize("fmt", FORMATS)
def test_a_sparse_feed_in_the_shape_of_newsworker_is_written(fmt):
    item = {"title": "Hello", "link": None, "pubdate": datetime(2026, 1, 4), "raw_html": b"<p>"}  # noqa: DTZ001

    assert "Hello" in render_feed({"title": "Town", "items": [item]}, fmt)
    assert render_feed(feed_of(), fmt).endswith("\n")


@pytest.mark.parametrize("fmt", FORMATS)
def test_the_bytes_are_those_on_record(fmt):
    recorded = Path(__file__).with_name("expected") / f"{fmt}.{FORMATS[fmt].extension}"

    assert render_feed(FEED, fmt, public_url=SELF).encode() == recorded.read_bytes()


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(UnknownFormatError, match="json, jsonfeed, rss"):
        render_feed(FEED, "pdf")


MARKS = [
    *"<>&\"'`*_[]()#!|~\\=+-@$:;. \n\r\t\x00\x0b\x1b\x85\u2028\ud800\uffff",
    "1.",
    "&amp;",
    "&#60;",
    "]]>",
]
MARKS += ["<script>", "</title>", "<!--", "[a](javascript:x)", "---", "```", "a", "é", "🎉"]
page_text = st.lists(st.sampled_from(MARKS) | st.characters(), max_size=8).map("".join).filter(one_line)


def hostile_feed(text):
    fields = {"description": text, "author": text, "categories": [text]}
    return feed_of(Draft(title=text, link=f"{PAGE}1?{text}", **fields), title=text)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(page_text)
def test_any_text_stays_text_in_the_documents(text):
    feed, shown = hostile_feed(text), one_line(text)
    feed["items"][0]["description"] = text.replace("\n", " ")

    rss = etree.fromstring(render_feed(feed, "rss").encode())
    assert rss.findtext(".//item/title") == shown
    assert lxml.html.fromstring(f"<p>{rss.findtext('.//item/description')}</p>").text == shown
    atom = etree.fromstring(render_feed(feed, "atom").encode())
    assert atom.xpath("a:entry/a:title/text() | //a:summary/text()", namespaces=ATOM) == [shown, shown]
    assert json.loads(render_feed(feed, "jsonfeed").encode())["items"][0]["content_text"] == shown
    for fmt in ("html", "markdown"):
        page = as_page(feed, fmt)
        assert [each.text_content() for each in page.xpath("//h1 | //h2 | (//p)[last()]")] == [shown] * 3
        assert {each.tag for each in page.body.iter()} <= {
            *["body", "header", "main", "article", "h1", "h2", "a", "p", "bdi"]
        }
        assert len(page.xpath("//a")) == 2
    [_, row] = csv.reader(io.StringIO(render_feed(feed, "csv")))
    assert one_line(row[0]).removeprefix("'").strip() == shown.removeprefix("'").strip()
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(page_text, st.sampled_from(["html", "text"]))
def test_text_within_content_stays_text_in_markdown(text, kind):
    shown = one_line(text)
    content = f"<p>{escape(shown)}</p>" if kind == "html" else shown

    page = as_page(feed_of(Draft(title="A", link=None, content=content, content_kind=kind)), "markdown")

    assert [(each.tag, each.text) for each in page.xpath("//h2/following::*")] == [("p", shown)]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(page_text)
def test_the_data_formats_lose_nothing(text):
    feed = hostile_feed(text)
    feed["items"] += FEED["items"][1:]

    data = json.loads(render_feed(feed, "json").encode())
    assert data | {"items": list(map(item_from_data, data["items"]))} == feed
    assert yaml.safe_load(render_feed(feed, "yaml").encode()) == feed
    assert [
        item_from_data(json.loads(line)) for item in feed["items"] for line in to_json(item).splitlines()
    ] == feed["items"]

import json
import subprocess
import sys
from datetime import timedelta

import pytest

from feedwright.extraction.native import FeedFacts, FeedFormatError, looks_like_feed
from tests.support.native import atom, describe, item_of, items_of, rss

RDF = """<!DOCTYPE rdf:RDF [<!ENTITY rss "http://purl.org/rss/1.0/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="&rss;">
<channel><title>Town</title><items><rdf:Seq><rdf:li rdf:resource="/a"/></rdf:Seq></items></channel>
<item rdf:about="https://example.org/a"><title>A</title></item></rdf:RDF>"""
SITEMAP = """<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"
 xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"><url><loc>https://example.org/about</loc></url>
<url><loc>https://example.org/a</loc><n:news><n:publication><n:name>Town</n:name><n:language>en</n:language>
</n:publication><n:publication_date>2026-01-04</n:publication_date><n:title>A</n:title></n:news></url></urlset>"""


def json_feed(*items, **head):
    return json.dumps(
        {"title": "Town", "items": items, "version": "https://jsonfeed.org/version/1.1", **head}
    )


KINDS = {
    "rss20": rss("<title>A</title><link>/a</link>"),
    "rss091u": rss("<title>A</title><link>/a</link>").replace('"2.0"', '"0.91"'),
    "rss10": RDF,
    "rss090": RDF.replace("purl.org/rss/1.0", "my.netscape.com/rdf/simple/0.9"),
    "atom10": atom('<title>A</title><link href="/a"/>'),
    "atom03": atom('<title>A</title><link href="/a"/>').replace("www.w3.org/2005/Atom", "purl.org/atom/ns#"),
    "json11": json_feed({"id": 1, "title": "A", "url": "/a"}),
    "news-sitemap": SITEMAP,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("version", KINDS)
def test_each_kind_is_recognised_and_read(version, encoding):
    content = KINDS[version].encode(encoding)

    described = describe(content)

    assert looks_like_feed(content, "text/html")
    assert (described.facts.version, described.facts.bozo, described.feed["title"]) == (
        version,
        False,
        "Town",
    )
    assert [(item["title"], item["link"]) for item in described.feed["items"]] == [
        ("A", "https://example.org/a")
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"<!DOCTYPE html><title>How to write <rss version='2.0'></title>",
        b'<!-- <rss version="2.0"> --><html><body>Hi',
        b'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><feed>',
        b"<feed-list><a href='/a'>A</a></feed-list>",
        b'{"version": "1.0", "items": [{"title": "A"}]}',
        b'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>/a</loc></url></urlset>',
        b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description/></rdf:RDF>',
    ],
)
def test_other_documents_are_not_taken_for_feeds(content):
    assert not looks_like_feed(content, "application/rss+xml")


@pytest.mark.parametrize("content", [b'<?xml version="1.0"?>\n', b"<?xml version", b"<?xml?><fe", b"<rss"])
def test_what_is_left_of_a_feed_is_not_taken_for_a_page(content):
    assert looks_like_feed(content, None)


def test_only_its_label_makes_an_empty_document_a_feed():
    assert looks_like_feed(b"", "application/rss+xml")
    assert not looks_like_feed(b"", "text/html")


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ("", "is empty"),
        ("<html><body>Hi</body></html>", "no RSS, Atom or JSON feed"),
        ('<rss version="2.', "breaks off"),
        ('{"error": 1}', "no JSON Feed"),
        (json_feed({"id": 1})[:-9], "broken at line 1"),
        ('{"items": ' + "[" * 100_000, "nested too deeply"),
        ("<urlset><url><loc>/a</loc></url></urlset>", "no news"),
    ],
    ids=range(7),
)
def test_an_error_names_its_cause(document, cause):
    with pytest.raises(FeedFormatError, match=cause):
        describe(document)


def test_a_feed_may_be_empty():
    assert items_of(rss()) == items_of(json_feed()) == []


def test_what_a_feed_says_about_itself():
    head = """<link>/</link><description>News &amp;amp; notes</description><language>en-gb</language>
    <atom:link rel="self" href="feed.xml"/><atom:link rel="hub" href="https://hub.example/"/>
    <atom:link rel="next" href="?page=2"/><copyright>Town</copyright><generator>Press</generator><ttl>90</ttl>
    <image><url>/logo.png</url><title>Logo</title></image><itunes:author>Desk</itunes:author>
    <itunes:category text="News"/><itunes:explicit>no</itunes:explicit>
    <itunes:new-feed-url>https://example.org/new</itunes:new-feed-url>"""

    facts = describe(rss('<enclosure url="/a.mp3" type="audio/mpeg"/>', head=head)).facts

    assert facts == FeedFacts(
        version="rss20",
        title="Town",
        description="News & notes",
        link="https://example.org/",
        language="en-gb",
        self_url="https://example.org/press/feed.xml",
        next_url="https://example.org/press/feed.xml?page=2",
        new_feed_url="https://example.org/new",
        hubs=["https://hub.example/"],
        author="Desk",
        copyright="Town",
        generator="Press",
        tags=["News"],
        image="https://example.org/logo.png",
        extensions=[
            {"name": "itunes:author", "text": "Desk"},
            {"name": "itunes:category", "attributes": {"text": "News"}},
            {"name": "itunes:explicit", "text": "no"},
        ],
        is_podcast=True,
        is_explicit=False,
        update_interval=timedelta(minutes=90),
    )


def test_the_syndication_module_gives_an_interval():
    head = "<sy:updatePeriod> daily </sy:updatePeriod><sy:updateFrequency>4</sy:updateFrequency>"

    assert describe(rss(head=head)).facts.update_interval == timedelta(hours=6)


def test_a_json_item_with_every_field():
    item = item_of(
        json_feed(
            {
                "id": 0,
                "external_url": "https://other.example/a",
                "content_text": "1 < 2\n\nMore",
                "date_modified": "2026-01-04T10:30:00+01:00",
                "tags": ["Parks", 7, None],
                "attachments": [{"url": "/a.mp3", "mime_type": "audio/mpeg", "size_in_bytes": 12}],
            },
            author={"name": "Desk"},
        )
    )

    assert (item["native_id"], item["title"], item["link"]) == ("0", "1 < 2 More", "https://other.example/a")
    assert (item["content"], item["content_kind"]) == ("1 < 2\n\nMore", "text")
    assert (item["pubdate"].hour, item["author"], item["categories"]) == (9, "Desk", ["Parks", "7"])
    assert item["enclosures"] == [{"url": "https://example.org/a.mp3", "type": "audio/mpeg", "length": 12}]


def test_a_comma_after_the_last_json_item_is_let_pass():
    document = json_feed({"title": 'A ",] B'}).replace("}]", ",},\n]")

    assert item_of(document)["title"] == 'A ",] B'


def test_json_values_of_the_wrong_type_count_as_missing():
    odd = {
        "title": "A\ud800",
        "id": {},
        "url": [],
        "authors": 5.5,
        "tags": {},
        "attachments": "x",
        "image": True,
    }

    assert item_of(json_feed(None, "text", odd))["title"] == "A"


def test_recognising_a_feed_imports_no_parser():
    script = (
        "import sys, feedwright.extraction.native; print(sorted({'lxml', 'turbohtml'} & set(sys.modules)))"
    )

    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"

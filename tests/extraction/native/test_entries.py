from datetime import UTC, datetime
from email.utils import format_datetime
from hashlib import md5
from zoneinfo import ZoneInfo

import pytest

from tests.support.native import URL, atom, item_of, items_of, rss


@pytest.mark.parametrize(
    ("document", "title"),
    [
        (rss("<title>Why &lt;table&gt; is back</title>"), "Why <table> is back"),
        (rss("<title>A &lt;em&gt;big&lt;/em&gt; day</title>"), "A big day"),
        (rss("<title>A <em>big</em> day</title>"), "A big day"),
        (rss("<title>It&amp;#8217;s R&amp;D &amp;notes;</title>"), "It’s R&D &notes;"),
        (rss("<media:title>Photo</media:title><title>\n Two\n lines </title>"), "Two lines"),
        (rss("<description>Only &lt;b&gt;text&lt;/b&gt;</description>"), "Only text"),
        (rss(f"<description>{'word ' * 40}</description>"), "word " * 19 + "word…"),
        (rss("<link>https://example.org/a</link>"), "https://example.org/a"),
        (atom("<title>Write &amp;amp; or &lt;b&gt;x&lt;/b&gt;</title>"), "Write &amp; or <b>x</b>"),
        (atom('<title type="html">A &amp;amp; B</title>'), "A & B"),
        (atom('<title type="text/html" mode="base64">QSA8Yj5CPC9iPg==</title>'), "A B"),
    ],
)
def test_title(document, title):
    assert item_of(document)["title"] == title


@pytest.mark.parametrize(
    ("fields", "link"),
    [
        ("<link>\n  https://example.org/a?utm_source=rss\n</link>", "https://example.org/a"),
        ("<link><![CDATA[/a?b=1&amp;c=2]]></link>", "https://example.org/a?b=1&c=2"),
        ("<link>www.other.example/a</link>", "https://www.other.example/a"),
        ("<link>example.org/a</link>", "https://example.org/a"),
        ("<link>story.html</link>", "https://example.org/press/story.html"),
        ("<link/><guid>https://example.org/a</guid>", "https://example.org/a"),
        ('<atom:link href="/a"/>', "https://example.org/a"),
        ('<guid isPermaLink="false">https://example.org/a</guid>', URL),
        ("<guid>1207</guid>", URL),
        ("<link>javascript:alert(1)</link>", URL),
    ],
)
def test_link(fields, link):
    assert item_of(rss(f"<title>A</title>{fields}"))["link"] == link


def test_a_link_to_a_page_outranks_other_alternates():
    links = '<link type="application/pdf" href="/a.pdf"/><link type="text/html" href="/a"/>'

    assert item_of(atom(f"<title>A</title>{links}"))["link"] == "https://example.org/a"


@pytest.mark.parametrize(
    ("fields", "moment"),
    [
        ("<pubDate>Sun, 4 Jan 2026 09:30 CET</pubDate>", "2026-01-04T08:30"),
        ("<pubdate>2026-01-04T09:30:00+05:30</pubdate>", "2026-01-04T04:00"),
        ("<pubDate>Mi, 24 Dez 2025 09:30:00 +0100</pubDate>", "2025-12-24T08:30"),
        ("<pubDate>soon</pubDate><dc:date>2026-01-04T09:30:00Z</dc:date>", "2026-01-04T09:30"),
        (
            "<atom:updated>2026-01-04T09:30:00Z</atom:updated><dc:date>2026-01-02</dc:date>",
            "2026-01-02T00:00",
        ),
        ("<pubDate>Thu, 31 Dec 1998 23:59:00 GMT</pubDate>", "1998-12-31T23:59"),
        ("<pubDate>Mon, 04 Jan 2027 09:30:00 GMT</pubDate>", "2027-01-04T09:30"),
        ("<pubDate>Mon, 01 Jan 0001 00:00:00 +0000</pubDate>", None),
        ("<pubDate>Thu, 01 Jan 1970 01:00:00 +0100</pubDate>", None),
        ("<pubDate>Wed, 30 Nov -0001 00:00:00 +0000</pubDate>", None),
    ],
)
def test_date(fields, moment):
    pubdate = item_of(rss(f"<title>A</title>{fields}"))["pubdate"]

    assert (pubdate and pubdate.isoformat()) == (moment and f"{moment}:00+00:00")


@pytest.mark.parametrize("language", ["fi", "cs", "hr", "fr", "es", "tr", "th", "fa", "zh", "ar"])
def test_english_dates_hold_in_a_feed_of_any_language(language):
    moments = [datetime(2025, month, month + 1, 9, 30, tzinfo=UTC) for month in range(1, 13)]
    entries = (f"<title>{m}</title><pubDate>{format_datetime(m, usegmt=True)}</pubDate>" for m in moments)

    items = items_of(rss(*entries, head=f"<language>{language}</language>"))

    assert [item["pubdate"] for item in items] == moments


def test_an_unclear_date_follows_the_others():
    entries = (f"<title>{day}</title><pubDate>{day}/11/2025</pubDate>" for day in (24, 3))

    assert [item["pubdate"].month for item in items_of(rss(*entries))] == [11, 11]


def test_a_date_without_a_zone_is_in_the_default_one():
    item = item_of(rss("<title>A</title><pubDate>2026-01-04 09:30:00</pubDate>"), zone=ZoneInfo("Asia/Tokyo"))

    assert item["pubdate"].isoformat() == "2026-01-04T00:30:00+00:00"


def test_a_summary_with_markup_is_also_the_content_and_gives_the_picture():
    html = '<p onclick="x()">Fish &amp; <a href="/chips">chips</a><img src="p.jpg"><script>x()</script></p>'

    item = item_of(rss(f"<title>A</title><description><![CDATA[{html}]]></description>"))

    assert item["description"] == "Fish & chips"
    assert item["image"] == "https://example.org/p.jpg"
    assert item["content"] == (
        '<p>Fish &amp; <a href="https://example.org/chips">chips</a><img src="https://example.org/p.jpg"></p>'
    )


def test_xhtml_content_keeps_its_markup_and_base():
    body = '<x:div xmlns:x="http://www.w3.org/1999/xhtml">1 &lt; 2<x:br/><x:a href="b">B</x:a></x:div>'

    item = item_of(atom(f'<title>A</title><content type="xhtml" xml:base="/2026/">{body}</content>'))

    assert item["content"] == '<div>1 &lt; 2<br><a href="https://example.org/2026/b">B</a></div>'
    assert item["description"] == "1 < 2 B"


def test_a_description_that_repeats_the_title_is_none():
    assert item_of(rss("<title>Same</title><description>Same</description>"))["description"] is None


def test_people_and_categories():
    item = item_of(
        rss(
            "<title>A</title><author>desk@example.org (Press office)</author>"
            "<category>Parks</category><category>Parks</category><dc:subject>Trees</dc:subject><category/>"
        )
    )

    assert (item["author"], item["categories"]) == ("Press office", ["Parks", "Trees"])


def test_an_atom_entry_inherits_the_author_of_its_feed():
    assert item_of(atom("<title>A</title>", head="<author><name>Desk</name></author>"))["author"] == "Desk"


def test_enclosures():
    item = item_of(
        rss(
            '<title>A</title><enclosure url="/a.mp3" type="audio/mpeg" length="12"/>'
            '<media:content url="/a.mp3" medium="audio"/><enclosure url="/p.jpg" length="n/a"/><enclosure/>'
        )
    )

    assert item["enclosures"] == [
        {"url": "https://example.org/a.mp3", "type": "audio/mpeg", "length": 12},
        {"url": "https://example.org/p.jpg", "type": None, "length": None},
    ]
    assert item["image"] == "https://example.org/p.jpg"


def test_a_media_group_gives_the_description_and_the_largest_picture():
    item = item_of(
        atom(
            '<title>A</title><media:group><media:thumbnail url="/s.jpg" width="120"/>'
            '<media:thumbnail url="/l.jpg" width="480"/>'
            "<media:description>1 &lt;3</media:description></media:group>"
        )
    )

    assert (item["description"], item["image"]) == ("1 <3", "https://example.org/l.jpg")


def test_a_namespace_counts_and_not_its_prefix():
    creator = '<x:creator xmlns:x="http://purl.org/dc/elements/1.1/">Desk</x:creator>'

    assert item_of(rss(f"<title>A</title>{creator}"))["author"] == "Desk"


def test_an_id_under_xml_base_is_the_one_that_newsworker_gave():
    item = item_of(
        atom("<title>A</title><id>abc</id>").replace("<feed", '<feed xml:base="http://b.example/x/"')
    )

    assert item["unique_id"] == md5(b"native:http://b.example/x/abc").hexdigest()


def test_an_empty_entry_is_left_out():
    assert [item["title"] for item in items_of(rss("", "<title>A</title>"))] == ["A"]

"""Feeds damaged at random are read or refused by name, and what is read can be written."""

import random
import re

import pytest
from lxml import etree

from feedwright.extraction.native import FeedFormatError
from feedwright.formats import render_feed
from tests.support.native import describe, rss

ITEM = (
    "<title>A &amp; B</title><link>/a?b=1</link><pubDate>Sun, 04 Jan 2026 09:30:00 GMT</pubDate>"
    '<description><![CDATA[<p>R<sup>2</sup><img src="p.jpg"></p><pre>a</pre>]]></description>'
    '<enclosure url="/a.mp3" length="12"/><itunes:duration>1:02</itunes:duration><source url="/s">S</source>'
    '<media:content url="/a.jpg" width="5"/><psc:chapters><psc:chapter start="1"/></psc:chapters>'
)
ATOM = (
    '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/b/"><title>T</title><entry><id>1</id><link href="a"/>'
    '<title type="html">A</title><updated>2026-01-04T09:30:00Z</updated><author><name>N</name></author>'
    '<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>B</p></div></content></entry></feed>'
)
PIECES = [
    *"<>&\"'/=:\0\n[]{}%²",
    *(
        "<![CDATA[",
        "]]>",
        "<!--",
        "-->",
        "<?",
        "<item>",
        "</item>",
        "<entry>",
        "</channel>",
        "<a:b:c>",
        "<br>",
    ),
    *("&#0;", "&#xD800;", "&#99999999;", "&#55356;&#55356;", "&#xFFFE;", "&nbsp;", "<xmlns:a>", "<a:>"),
    *(
        ' xmlns=""',
        ' xmlns="}"',
        ' xmlns:a=""',
        ' xmlns:xml="a"',
        ' xmlns:itunes="{a}"',
        ' a:b="1"',
        ' a:1="1"',
    ),
    *(' xml:base="http://["', ' xml:id="1 1"', ' xml:space="a"', ' mode="base64"', "<math>", "<b>" * 300),
]


def damaged(seed):
    chance = random.Random(seed)
    text = chance.choice([rss(ITEM, "<title>Last</title>"), ATOM])
    for _ in range(chance.randint(1, 6)):
        edges = [mark.start() for mark in re.finditer('[<>"]', text)]
        start = chance.choice(edges or [0]) + chance.choice([0, 0, 1, 3])
        end = start + chance.choice([0, 0, 0, 0, 1, 8, 60])
        text = text[:start] + chance.choice(PIECES) + text[end:]
    return text


def check(seed):
    try:
        feed = describe(damaged(seed)).feed
    except FeedFormatError:
        return False
    for fmt, entry in (("rss", "item"), ("atom", "{*}entry")):
        root = etree.fromstring(render_feed(feed, fmt).encode())
        assert len(list(root.iter(entry))) == len(feed["items"])
    return bool(feed["items"])


@pytest.mark.parametrize("first", [0, 200])
def test_a_damaged_feed_is_read_or_refused(first):
    assert sum(map(check, range(first, first + 200))) > 120

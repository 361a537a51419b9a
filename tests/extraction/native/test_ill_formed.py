import random

import pytest

from feedwright.extraction.native import FeedFormatError, looks_like_feed
from tests.support.native import NAMESPACES, describe, item_of, items_of, rss

FIRST = "<title>Parks &amp; gardens</title><link>/a?b=1&amp;copy=2</link><dc:creator>Desk</dc:creator>"
SECOND = (
    '<title>1 &lt; 2 é 🎉</title><guid isPermaLink="false">b&amp;c</guid>'
    "<pubDate>Sun, 04 Jan 2026 09:30:00 GMT</pubDate><description><![CDATA[<p>R&amp;D</p>]]></description>"
)
SOUND = rss(FIRST, SECOND, "<title>Last</title>")

FAULTS = {
    "bare ampersands": ("&amp;", "&"),
    "bare less-than": ("&lt;", "<"),
    "an HTML entity": ("é", "&eacute;"),
    "surrogate references": ("🎉", "&#55356;&#57225;"),
    "control characters": ("Parks", "Pa\x00r\x0bks&#8;"),
    "undeclared prefixes": (NAMESPACES, ""),
    "a namespace that is no address": ("<rss ", '<rss xmlns:x="not an address" '),
    "unquoted attributes": ('"false"', "false"),
    "repeated attributes": ('"false"', '"false" isPermaLink="false"'),
    "an unclosed field": ("gardens</title>", "gardens"),
    "an unclosed item": ("</dc:creator></item>", "</dc:creator>"),
    "an unclosed element above the items": ("<title>Town</title>", "<title>Town</title><image>"),
    "an unclosed CDATA section": ("]]></description>", "</description>"),
    "a stray end tag": ("<link>", "</div><link>"),
    "end tags in another case": ("</pubDate>", "</PUBDATE>"),
    "an unclosed root": ("</channel></rss>", ""),
    "text after the root": ("</rss>", "</rss><script>count()</script> 0.2 s"),
    "a comment with dashes": ("<link>", "<!-- a -- <item> --><link>"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_changes_no_item_and_is_reported(fault):
    described = describe(SOUND.replace(*FAULTS[fault]))

    assert described.feed["items"] == items_of(SOUND)
    assert described.facts.bozo
    assert "not well-formed" in described.feed["provenance"]["warnings"][0]


@pytest.mark.parametrize(
    "prefix",
    [
        '\n\n <?xml version="1.0" encoding="utf-16"?>',
        '\ufeff\ufeff<?xml version="1.0"?><?xml version="1.0"?>',
        '<br /><b>Warning</b>: undefined index in <a href="x">feed.php</a><br /><?xml version="1.0"?>',
        '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "xhtml1.dtd">',
        '<html xmlns="http://www.w3.org/1999/xhtml">\n<body>\n',
        '<?xml-stylesheet href="feed.xsl"?><!-- <html> -->',
    ],
)
def test_what_precedes_the_root_does_no_harm(prefix):
    assert looks_like_feed((prefix + SOUND).encode(), None)
    assert items_of(prefix + SOUND) == items_of(SOUND)


def test_a_feed_is_read_in_the_encoding_that_it_declares():
    document = '<?xml version="1.0" encoding="windows-1251"?>' + rss("<title>Новости нашего города</title>")

    assert item_of(document.encode("cp1251"))["title"] == "Новости нашего города"


def test_unescaped_html_in_a_description_is_its_content():
    item = item_of(rss("<description><p>One<br>two<p><img src=/p.jpg>three</description><title>A</title>"))

    assert (item["title"], item["description"]) == ("A", "One two three")
    assert item["image"] == "https://example.org/p.jpg"


def test_a_feed_cut_anywhere_gives_its_whole_items_and_no_others():
    whole = items_of(SOUND)
    first_end = SOUND.index("</item>") + len("</item>")
    for length in range(first_end):
        with pytest.raises(FeedFormatError, match=r"breaks off|is no RSS"):
            describe(SOUND[:length])
    for length in range(first_end, len(SOUND)):
        assert items_of(SOUND[:length]) == whole[: SOUND[:length].count("</item>")]


def test_a_lost_entry_is_reported():
    assert "breaks off" in describe(SOUND[: SOUND.index("Last")]).feed["provenance"]["warnings"][0]


def test_nested_entities_are_not_expanded():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))

    assert (
        item_of(f'<!DOCTYPE rss [<!ENTITY e0 "ha">{levels}]>' + rss("<title>&e12;</title>"))["title"]
        == "&e12;"
    )


def test_an_entity_that_is_repeated_without_end_is_refused():
    with pytest.raises(FeedFormatError, match="entities expand"):
        describe(f'<!DOCTYPE rss [<!ENTITY a "{"x" * 200}">]>' + rss(f"<title>{'&a;' * 10_000}</title>"))


def test_no_file_is_opened(tmp_path):
    (tmp_path / "secret").write_text("secret")
    (tmp_path / "dtd").write_text('<!ENTITY b "secret">')
    doctype = (
        f'<!DOCTYPE rss SYSTEM "{tmp_path.as_uri()}/dtd" [<!ENTITY a SYSTEM "{tmp_path.as_uri()}/secret">]>'
    )

    assert item_of(doctype + rss("<title>&a; &b;</title>"))["title"] == "&a; &b;"


def test_deep_nesting_loses_no_text():
    assert (
        item_of(rss(f"<title>A</title><description>{'<b>' * 5000}deep</description>"))["description"]
        == "deep"
    )


def test_random_damage_gives_items_or_a_feed_error():
    chance = random.Random(2)
    pieces = [
        *"<>&\"'/=:\x00 ",
        "<![CDATA[",
        "]]>",
        "<!--",
        "<item>",
        "</item>",
        "&#x110000;",
        "<a:b:c>",
        "xmlns",
    ]
    read = 0
    for _ in range(400):
        document = SOUND
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(document))
            document = document[:at] + chance.choice(pieces) + document[at + chance.randint(0, 3) :]
        try:
            read += bool(items_of(document))
        except FeedFormatError:
            continue
    assert read > 300

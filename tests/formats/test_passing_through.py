"""What a reader gets of a feed that is read, stored and written again."""

import json
from datetime import UTC, datetime
from html import escape

import feedparser
import msgspec
import pytest

from feedwright.extraction.native import FeedFormatError, describe_feed, looks_like_sitemap, read_feed
from feedwright.formats import FORMATS, render_feed
from feedwright.formats.json import item_from_data, to_json
from feedwright.model.feed import FeedHead
from feedwright.model.options import ReadOptions
from feedwright.pipeline.first_seen import with_first_seen
from feedwright.pipeline.merge import merge_feeds
from feedwright.settings import Settings
from feedwright.watch.head import head_of

PRIVATE = "https://example.org/members/heron/all.xml"
STORY = "https://example.org/posts/mill/"
OPTIONS = ReadOptions(now=datetime(2026, 2, 1, tzinfo=UTC))
FOR_READERS = pytest.mark.parametrize("fmt", ["rss", "atom", "jsonfeed"])


def read(item, head="<title>Town</title><link>https://example.org/</link>", url=PRIVATE):
    text = f'<rss version="2.0"><channel>{head}<item>{item}</item></channel></rss>'
    return read_feed(text.encode(), url, None, OPTIONS)


def story(more, html=""):
    return read(f"<title>Mill</title><link>{STORY}</link><description>{escape(html)}</description>{more}")


def again(feed, fmt):
    stored = feed | {"items": [item_from_data(json.loads(to_json(item))) for item in feed["items"]]}
    return read_feed(render_feed(stored, fmt).encode(), PRIVATE, None, OPTIONS)


@pytest.mark.parametrize("fmt", ["rss", "atom"])
def test_a_podcast_keeps_its_show_and_episodes_but_not_the_way_back(fmt):
    feed = read(
        "<title>Bees</title><itunes:episodeType>full</itunes:episodeType>"
        '<psc:chapters><psc:chapter start="00:01" title="Hives"/></psc:chapters>',
        f'<itunes:image href="/cover.jpg"/><itunes:new-feed-url>{PRIVATE}</itunes:new-feed-url>',
    )
    head = msgspec.json.decode(to_json(head_of(feed, None, Settings())), type=FeedHead)

    written = again(feed, fmt)

    assert (head["image"], head["extensions"]) == (feed["image"], feed["extensions"])
    assert written["image"] == "https://example.org/cover.jpg"
    assert written["extensions"] == [{"name": "itunes:image", "attributes": {"href": written["image"]}}]
    chapter = {"name": "psc:chapter", "attributes": {"start": "00:01", "title": "Hives"}}
    assert written["items"][0]["extensions"] == [
        {"name": "itunes:episodeType", "text": "full"},
        {"name": "psc:chapters", "children": [chapter]},
    ]
    assert "<itunes:episodeType>" in render_feed(feed, fmt)


@FOR_READERS
def test_the_revision_date_and_the_comments_are_kept(fmt):
    dates = "<pubDate>2026-01-01T08:00:00Z</pubDate><atom:updated>2026-01-03T08:00:00Z</atom:updated>"
    feed = story(f"{dates}<comments>/talk/1</comments>")

    [item] = again(feed, fmt)["items"]

    assert (item["pubdate"].day, item["revised"].day) == (1, 3)
    assert "https://example.org/talk/1" in render_feed(feed, fmt)


def test_a_title_keeps_its_power_and_its_id():
    [item], [flat] = (read(f"<title>{escape(title)}</title>")["items"] for title in ("10<sup>3</sup>", "103"))

    assert (item["title"], item["unique_id"]) == ("10³", flat["unique_id"])


def test_the_real_link_replaces_a_counter_and_changes_no_id():
    [plain] = story("")["items"]
    [item] = story("<feedburner:origLink>https://example.org/real</feedburner:origLink>")["items"]

    assert item["link"] == "https://example.org/real"
    assert (item["unique_id"], item["content_hash"]) == (plain["unique_id"], plain["content_hash"])


@FOR_READERS
@pytest.mark.parametrize(
    ("more", "html", "pictures"),
    [
        ('<media:thumbnail url="/a.jpg"/>', "Words", 1),
        ('<media:thumbnail url="/a-90x90.jpg"/>', '<img src="/a.jpg">', 1),
        ('<media:thumbnail url="/a.jpg"/>', '<img src="/icon.png" width="16">', 2),
        (
            '<media:content url="/a.jpg"><media:description>A</media:description></media:content>',
            '<img src="/b.jpg">',
            1,
        ),
        ('<enclosure url="/a.jpg" type="image/jpeg"/>', "Words", 1),
        ('<media:content url="/a.jpg"/><media:content url="/b.jpg"/>', '<img src="/b.jpg?w=5">', 2),
        ('<media:group><media:content url="/a.jpg"/><media:content url="/b.jpg"/></media:group>', "", 1),
    ],
)
def test_each_picture_is_shown_once(fmt, more, html, pictures):
    [item] = again(story(more, html), fmt)["items"]

    assert item.get("content", "").count("<img") + len(item["enclosures"]) == pictures


@FOR_READERS
def test_plain_text_keeps_its_lines_but_not_its_wrapping(fmt):
    wrapped = "The wheel is turning again after eleven years, and this is\nhow"

    [item] = again(story("", f"{wrapped}\n\n0:00 Oak\n1:00 Iron"), fmt)["items"]

    assert item["content"].endswith("this is how</p><p>0:00 Oak<br>1:00 Iron</p>")


def test_relative_addresses_start_from_the_story_and_are_written_as_uris():
    feed = story("<comments>/c?a[]=1|2%</comments>", '<a href="#note">1</a><img src="oak.jpg">')

    assert feed["items"][0]["content"] == f'<a href="{STORY}#note">1</a><img src="{STORY}oak.jpg">'
    assert "/c?a%5B%5D=1%7C2%25<" in render_feed(feed, "rss")


@pytest.mark.parametrize("fmt", ["rss", "atom"])
def test_merged_items_name_their_source(fmt):
    other = read("<title>Ferry</title>", "<title>Quay</title>", "https://quay.example/rss")

    entries = feedparser.parse(render_feed(merge_feeds([story(""), other]), fmt)).entries

    assert [(entry.source.title, entry.author) for entry in entries] == [("Town", "Town"), ("Quay", "Quay")]


@pytest.mark.parametrize("fmt", [name for name in FORMATS if name not in ("json", "yaml")])
@pytest.mark.parametrize("head", ["", f"<link>{PRIVATE}</link>", "<link>https://example.org/</link>"])
def test_the_polled_address_is_never_written(fmt, head):
    feed = read('<title>Bonus</title><description>&lt;a href="#a">A&lt;/a></description>', head)

    for written in (feed, merge_feeds([feed, story("")])):
        assert "heron" not in render_feed(written, fmt)


def test_an_undated_entry_keeps_the_time_when_it_was_first_seen(tmp_path):
    feed, output = story(""), tmp_path / "town.atom"
    settings = Settings(cache_dir=str(tmp_path / "cache"))
    first = with_first_seen(feed, "atom", Settings(cache_dir=str(tmp_path / "lost")), output)
    seen = first["items"][0]["revised"]
    earlier = render_feed(first, "atom").replace(seen.isoformat(), "2026-01-05T00:00:00+00:00")
    output.write_text(earlier)

    assert abs(datetime.now(UTC) - seen).total_seconds() < 60
    assert render_feed(with_first_seen(feed, "atom", settings, output), "atom") == earlier
    assert render_feed(with_first_seen(feed, "atom", settings), "atom") == earlier
    assert first["items"][0]["pubdate"] is None


def test_a_plain_sitemap_gives_its_pages_newest_first_but_is_no_feed_to_discover():
    rows = (f"<url><loc>/news/old-mill-{n}.html</loc><lastmod>2026-01-0{n}</lastmod></url>" for n in (1, 2))
    sitemap = f'<?xml version="1.0"?><urlset>{"".join(rows)}</urlset>'.encode()

    items = read_feed(sitemap, PRIVATE, None, OPTIONS)["items"]

    assert looks_like_sitemap(sitemap)
    assert [(item["title"], item["pubdate"].day) for item in items] == [("Old mill 2", 2), ("Old mill 1", 1)]
    with pytest.raises(FeedFormatError, match="no news"):
        describe_feed(sitemap, PRIVATE, None, OPTIONS)


def test_an_index_of_sitemaps_names_them():
    with pytest.raises(FeedFormatError, match="index") as refusal:
        read_feed(
            b"<sitemapindex><sitemap><loc>/a.xml</loc></sitemap></sitemapindex>", PRIVATE, None, OPTIONS
        )

    assert "https://example.org/a.xml" in refusal.value.hint

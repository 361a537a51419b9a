import pytest

from feedwright.discover.addresses import same_site
from feedwright.discover.candidates import PLAUSIBLE
from feedwright.discover.pages import read_clues
from feedwright.discover.platforms import address_candidates, wordpress_posts
from feedwright.discover.sitemaps import read_sitemap
from feedwright.page import Page
from feedwright.page.relations import header_links
from tests.support.feed_sites import a

HOME = "https://town.example/"


def clues(html, url=HOME):
    return read_clues(Page(html, url))


@pytest.mark.parametrize(
    ("html", "url"),
    [
        ('<link rel="feed" href="/all">', f"{HOME}all"),
        ('<link rel="alternate" type="application/json" href="/feed.json">', f"{HOME}feed.json"),
        ('<a type="application/atom+xml" href="/all">All</a>', f"{HOME}all"),
        (a("feed://town.example/all.rss", "Subscribe"), f"{HOME}all.rss"),
        (a("https://feedly.com/i/subscription/feed%2Fhttps%3A%2F%2Ftown.example%2Frss", "+"), f"{HOME}rss"),
        (a("https://feeds.feedburner.com/Town", "Follow"), "https://feeds.feedburner.com/Town"),
        (a("/index.php?format=feed&type=rss", "→"), f"{HOME}index.php?format=feed&type=rss"),
        (a("/out", '<svg><use href="/icons.svg#rss"/></svg>'), f"{HOME}out"),
        ('<a href="/out" aria-label="Flux RSS"></a>', f"{HOME}out"),
        (a("/out", "RSS订阅"), f"{HOME}out"),
    ],
)
def test_what_is_a_candidate(html, url):
    assert [candidate.url for candidate in clues(html).candidates if candidate.confidence >= PLAUSIBLE] == [
        url
    ]


@pytest.mark.parametrize(
    "html",
    [
        a("/feedback", "Send feedback"),
        a("/2026/how-to-feed-a-whole-city", "How to feed a city of five million people"),
        a("/story?utm_source=rss&utm_medium=feed", "The harbour reopens"),
        a("/science/anatomy", "Anatomy"),
        a("/img/rss.png", "RSS"),
        a("/sitemap.xml", "Sitemap"),
        a("https://www.facebook.com/dialog/feed?link=x", "Share"),
        a("//[.]/rss", "RSS"),
        pytest.param(a("/" + "rss" * 100_000, "RSS"), id="endless address"),
        a("javascript:subscribe('/rss')", "RSS"),
        '<link rel="alternate" hreflang="de" href="/de/">',
        '<link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/2">',
        '<link rel="alternate" type="text/xml+oembed" href="/oembed?url=x">',
        '<link rel="service.post" type="application/atom+xml" href="/posts">',
        '<link rel="alternate" type="application/rss+xml" href="">',
    ],
)
def test_what_is_none(html):
    assert clues(html).candidates == []


@pytest.mark.parametrize(
    "html",
    [
        a("/xml/7", "Politics"),
        a("/export?format=json", "Export"),
        a("/news-atom", "Follow"),
        a("/podcast/show", "Listen"),
        a("https://cdn.example/news.xml", "News"),
        a("/out", "Get all of our latest news by RSS today"),
        '<a href="/out" title="RSS feed">Follow</a>',
        '<link rel="self" href="/all.xml">',
    ],
)
def test_what_is_tried_but_never_listed_unverified(html):
    (candidate,) = clues(html).candidates
    assert candidate.confidence < PLAUSIBLE


def test_a_site_of_xml_pages_does_not_crowd_out_its_index_page():
    candidates = clues(
        "".join(a(f"/x{number}.xml", "Page") for number in range(99)) + a("/rss.html", "More")
    ).candidates
    assert (candidates[0].url, len(candidates)) == (f"{HOME}rss.html", 12)


def test_a_story_about_feeds_is_no_index_page():
    assert not clues("<h1>Why the farmer feeds his cows by night</h1>" + a("/x", "Cows")).unmarked


def test_link_header_with_commas_and_brackets_in_quotes():
    links = header_links('</a,b>; title="x, <y>"; REL="alternate feed", <//hub.example>;rel=hub', HOME)
    assert [(link.url, link.relations, link.title) for link in links] == [
        (f"{HOME}a,b", {"alternate", "feed"}, "x, <y>"),
        ("https://hub.example/", {"hub"}, ""),
    ]


@pytest.mark.parametrize(
    ("page", "feed"),
    [
        ("www.youtube.com/channel/UCabc/videos", "www.youtube.com/feeds/videos.xml?channel_id=UCabc"),
        ("www.youtube.com/playlist?list=PLx-1", "www.youtube.com/feeds/videos.xml?playlist_id=PLx-1"),
        ("github.com/ada", "github.com/ada.atom"),
        ("github.com/ada/engine.js", "github.com/ada/engine.js/releases.atom"),
        ("github.com/ada/engine/commits/main", "github.com/ada/engine/commits/main.atom"),
        ("www.reddit.com/r/rss/new/", "www.reddit.com/r/rss/new/.rss"),
        ("old.reddit.com/u/ada", "old.reddit.com/user/ada/.rss"),
        ("bsky.app/profile/ada.example", "bsky.app/profile/ada.example/rss"),
        ("medium.com/@ada/a-story-1f2e", "medium.com/feed/@ada"),
        ("ada.substack.com/p/story", "ada.substack.com/feed"),
        ("ada.blogspot.com/", "ada.blogspot.com/feeds/posts/default"),
    ],
)
def test_platform_addresses(page, feed):
    assert address_candidates(f"https://{page}")[0].url == f"https://{feed}"


def test_a_youtube_handle_needs_the_page():
    channel = "UC" + "x" * 22
    found = clues(f'<script>{{"externalId":"{channel}"}}</script>', "https://www.youtube.com/@ada")
    assert [candidate.url for candidate in found.by_platform] == [
        f"https://www.youtube.com/feeds/videos.xml?channel_id={channel}"
    ]


def test_wordpress_api_without_pretty_addresses():
    assert wordpress_posts(f"{HOME}?rest_route=/") == f"{HOME}?rest_route=/wp/v2/posts&per_page=20"


@pytest.mark.parametrize(
    "label",
    [
        "Latest news",
        "AKTUELLES",
        "Actualites",
        "Sala de prensa",
        "Новости",
        "Νέα",
        "الأخبار",
        "公司新闻",
        "お知らせ",
        "보도자료",
        "समाचार",
        "Tin tức",
    ],
)
def test_news_page_by_its_label(label):
    others = a("/newsletter", "Newsletter") + a("/about", "About") + a("https://other.example/news", "News")
    assert clues(others + a("/p?id=4", label)).news_pages == [f"{HOME}p?id=4"]


def test_news_comes_before_blog_and_stories():
    html = a("/blog", "Blog") + a("/news/page/2", "2") + a("/news/a-long-story", "Read") + a("/news", "News")
    assert clues(html).news_pages == [f"{HOME}news", f"{HOME}blog"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("rss.town.co.uk", "www.town.co.uk", True),
        ("town.co.uk", "city.co.uk", False),
        ("10.0.0.1", "11.0.0.1", False),
    ],
)
def test_same_site(one, other, same):
    assert same_site(f"http://{one}/", f"http://{other}/") is same


def test_sitemap_cut_short_or_as_text():
    xml = (
        b"<urlset><url><loc><![CDATA[/a.rss]]></loc></url><url><loc> /?x=1&amp;feed=rss2 </loc></url><url><lo"
    )
    assert [candidate.url for candidate in read_sitemap(xml, HOME).candidates] == [
        f"{HOME}a.rss",
        f"{HOME}?x=1&feed=rss2",
    ]
    assert [
        candidate.url for candidate in read_sitemap(f"{HOME}x\r\n{HOME}rss\r\n".encode(), HOME).candidates
    ] == [f"{HOME}rss"]

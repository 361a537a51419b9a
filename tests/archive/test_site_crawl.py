import asyncio
import gzip
import json
import subprocess
import sys
import tempfile
import threading
from datetime import UTC, date, datetime
from pathlib import Path
from uuid import uuid4

import pytest

from feedwright import AsyncFeedService, ContentError, FeedService, InputError, Settings
from feedwright.archive.site import frontier
from feedwright.archive.site.addresses import days_of, describe, is_runaway, key_of, plain_link
from feedwright.dates import DateReader
from tests.support.chronicle import Chronicle, cards, day, page, path, prose, sitemap, story
from tests.support.origin import Reply
from tests.watch.test_commands import run


@pytest.fixture
def site(origin):
    return Chronicle(origin)


def crawl(site, *flags, exits=0):
    return run("crawl", "--site", site.url, *flags, exits=exits)


def archive():
    return [json.loads(line) for line in run("archive", "export").stdout.splitlines()]


def links():
    found = [record["link"] for record in archive()]
    assert len(found) == len(set(found))
    return set(found)


def stories_among(targets):
    return sorted(int(target.strip("/").split("-")[-1]) for target in targets if "week" in target)


@pytest.mark.usefixtures("_each_database")
def test_each_story_is_kept_once_and_a_second_run_fetches_what_is_new(site):
    assert "Stories: 12 archived" in crawl(site).stdout
    asked = site.asked()
    assert len(asked) == len(set(asked))
    assert {r["link"]: r["published_at"][:10] for r in archive()} == {
        site.origin.url(path(n)): f"{day(n):%Y-%m-%d}" for n in range(1, 13)
    }

    crawl(site)
    assert set(site.asked()) == {"/robots.txt", "/sitemap.xml", "/", "/news/"}
    site.publish(18)
    crawl(site)
    assert stories_among(site.asked()) == list(range(13, 19))
    assert links() == site.links(range(1, 19))


def test_sitemaps_are_read_through_robots_indexes_and_gzip_and_their_dates_spare_requests(origin):
    site = Chronicle(origin, 8)
    origin.serve("/news/", status=404)
    maps = {"/old.xml": range(1, 4), "/new.xml.gz": range(4, 9)}
    for name, numbers in maps.items():
        text = sitemap((origin.url(path(n)), day(n)) for n in numbers).encode()
        origin.serve(name, gzip.compress(text) if name.endswith(".gz") else text)
    index = sitemap(((origin.url(name), day(ns[-1])) for name, ns in maps.items()), "sitemapindex", "sitemap")
    origin.serve("/robots.txt", f"Sitemap: {origin.serve('/maps.xml', index)}")

    crawl(site, "--since", f"{day(6):%Y-%m-%d}", "--until", f"{day(7):%Y-%m-%d}")
    asked = site.asked()
    assert "/old.xml" not in asked
    assert stories_among(asked) == [6, 7, 8]
    assert links() == site.links([6, 7])

    crawl(site)
    assert links() == site.links(range(1, 9))


def test_a_listing_s_dates_end_its_pages(site):
    crawl(site, "--since", f"{day(10):%Y-%m-%d}", "--until", f"{day(11):%Y-%m-%d}")
    asked = site.asked()
    assert stories_among(asked) == [10, 11]
    assert "/news/page/2/" not in asked


def test_pages_that_only_a_script_loads_are_found(site):
    for route, first in (("/news/", 12), ("/news/page/2/", 8)):
        site.origin.serve(route, page("News", f"<h1>News</h1>{cards(range(first, first - 4, -1))}"))
    assert "0 failed" in crawl(site).stdout
    assert links() == site.links(range(1, 13))


def test_a_feed_and_the_wordpress_api_name_stories_that_nothing_links_to(origin):
    head = '<link rel="alternate" type="application/rss+xml" href="/rss">'
    head += '<link rel="https://api.w.org/" href="/wp-json/">'
    site = Chronicle(origin, 0, head=head)
    urls = [
        origin.serve(f"/{name}", page(name, f"<h1>{name}</h1>{prose(name)}"))
        for name in ("ebb", "flow", "calm")
    ]
    item = (
        f"<item><title>Ebb</title><link>{urls[0]}</link><pubDate>Fri, 03 May 2024 10:00 GMT</pubDate></item>"
    )
    origin.serve("/rss", f'<rss version="2.0"><channel><title>C</title>{item}</channel></rss>')

    def posts(request):
        post = {"link": urls[int(request.query["page"])], "date_gmt": "2024-05-03T10:00:00"}
        return Reply(json.dumps([post]), headers={"X-WP-TotalPages": "2"})

    origin.handle("/wp-json/wp/v2/posts", posts)
    crawl(site)
    assert {(r["link"], r["published_at"][:13]) for r in archive()} == {
        (url, "2024-05-03T10") for url in urls
    }


def test_copies_of_a_story_are_one_record(origin):
    names = (
        f"{path(1)}?utm_source=x#top",
        f"{path(1)}index.html",
        "/s/1",
        "/print/one-more-copy-1",
        "/amp/x-y-2",
    )
    site = Chronicle(origin, 2, home="".join(f'<a href="{name}">Read</a>' for name in names))
    origin.redirect("/s/1", path(1))
    origin.serve("/print/one-more-copy-1", story(1))
    origin.serve(
        "/amp/x-y-2", story(2, head=f'<link rel="canonical" href="{path(2)}">').replace("said", "told")
    )
    crawl(site)
    assert len(archive()) == 2
    assert site.links([2]) < links()


def test_a_canonical_link_that_every_story_shares_loses_none(origin):
    site = Chronicle(origin, 3)
    for n in (1, 2, 3):
        origin.serve(path(n), story(n, head='<link rel="canonical" href="/">'))
    crawl(site)
    assert links() == site.links([1, 2, 3])


def test_a_page_of_whole_stories_is_no_story(origin):
    site = Chronicle(origin, 2, home='<a href="/best-of-the-year-2024">Best</a>')
    posts = "".join(
        f'<h2><a href="{path(n)}">Week {n}</a></h2><time>{day(n)}</time>{prose(n)}' for n in (1, 2)
    )
    origin.serve("/best-of-the-year-2024", page("Best of the year", f"<h1>Best of the year</h1>{posts}"))
    crawl(site)
    assert links() == site.links([1, 2])


def test_a_story_named_for_its_day_is_told_from_that_day_s_archive(origin):
    site = Chronicle(origin, 1)
    diary = origin.serve("/diary/2024-01-15/", story(2))
    days = origin.serve("/2024/01/08/", page("8 January", f"<h1>8 January 2024</h1>{cards([1])}{prose(1)}"))
    origin.serve("/sitemap.xml", sitemap([(diary, None), (days, None)]))
    crawl(site)
    assert links() == {diary, *site.links([1])}


def test_it_leaves_the_site_neither_by_link_nor_redirect_nor_sitemap(origin, other_origin):
    outside = other_origin.serve(path(1), story(1))
    site = Chronicle(origin, 0, home=f'<a href="{outside}">Out</a><a href="/go">Go</a>')
    origin.redirect("/go", outside)
    origin.serve("/robots.txt", f"Sitemap: {other_origin.url('/sitemap.xml')}")
    assert "is on another host" in crawl(site).stderr
    assert other_origin.requests == []

    crawl(site, "--domain", other_origin.host)
    assert links() == {outside}


def test_allow_deny_and_limit(site):
    crawl(site, "--allow", r"week-1\d?/", "--deny", "week-11", "--limit", 2)
    assert links() == site.links([12, 10])
    crawl(site, "--allow", r"week-1\d?/", "--deny", "week-11")
    assert stories_among(site.asked()) == [1, 10, 12]
    assert "is not valid" in crawl(site, "--deny", "(", exits=1).stderr
    assert "bound of 2 pages" in crawl(site, "--max-pages", 2).stderr


def test_list_prints_addresses_and_keeps_nothing(site):
    assert set(crawl(site, "--list").stdout.split()) == site.links(range(1, 13))
    assert stories_among(site.asked()) == []
    assert archive() == []


TRAPS = {
    "/calendar": lambda r: (
        f'<a href="/calendar?m={int(r.query.get("m", 203001)) + 1}">Next month</a>{r.target}'
    ),
    "/shop": lambda r: "".join(f'<a href="/shop?f1{uuid4().hex}=1">Filter</a>' for _ in range(3)) + r.target,
    "*": lambda r: f'<a href="/1{uuid4().hex}/view">On</a>{r.target}',
}


@pytest.mark.parametrize("route", TRAPS)
def test_endless_pages_end_at_the_bound(origin, route, monkeypatch):
    monkeypatch.setattr(frontier, "MOST_BARREN_OF_A_SHAPE", 5)
    site = Chronicle(origin, 2, home=f'<a href="{route.replace("*", "/maze")}">More</a>')
    origin.serve("/robots.txt", "")
    site.endless(route, lambda request: page("More", TRAPS[route](request)))
    assert "lead to no new story" in crawl(site).stderr
    assert len(site.asked()) < 30
    assert links() == site.links([1, 2])
    crawl(site)
    assert len(site.asked()) < 15


def test_a_session_in_every_link_makes_no_new_pages(origin):
    site = Chronicle(origin, 3)

    def signed(markup):
        return lambda _: markup.replace('/"', f'/?visit=1{uuid4().hex}"')

    site.endless("/", signed(page("Chronicle", cards([3, 2, 1]))))
    for n in (1, 2, 3):
        site.endless(path(n), signed(story(n)))
    crawl(site)
    assert links() == site.links([1, 2, 3])
    assert not [target for target in site.asked() if "visit" in target]


def test_a_killed_crawl_resumes(site):
    reached = threading.Event()
    site.origin.handle(path(6), lambda _: reached.set() or Reply(story(6), delay=60))
    with subprocess.Popen([sys.executable, "-m", "feedwright", "crawl", "--site", site.url]) as process:
        assert reached.wait(120)
        process.kill()
    before = links()
    site.origin.serve(path(6), story(6))
    site.asked()
    crawl(site)
    assert before
    assert not before & site.links(stories_among(site.asked()))
    assert links() == site.links(range(1, 13))


def test_a_story_that_failed_is_tried_again_and_a_dead_site_is_an_error(site):
    site.origin.script(path(3), Reply(status=500), Reply(story(3)))
    assert "1 failed" in crawl(site).stdout
    assert "Stories: 1 archived" in crawl(site).stdout
    site.origin.stop()
    assert "Error" in crawl(site, exits=1).stderr


def test_a_file_of_addresses(site, other_origin):
    wanted = [site.origin.url(path(2)), other_origin.serve("/x", story(40))]
    Path("stories.csv").write_text("Title;URL\n" + "".join(f"A story;{url}\n" for url in wanted))
    run("crawl", "--urls-file", "stories.csv")
    assert links() == set(wanted)
    assert site.asked() == ["/robots.txt", path(2)]


def test_a_spider_s_rules_and_settings(origin):
    site = Chronicle(origin, 6, home='<a href="/news/">News</a><a href="/p/untitled">The hinted title</a>')
    origin.serve(
        "/p/untitled", f'<div class="own">{prose("own")}</div><b class="by">Ann Lee</b><p>{prose(0)}'
    )
    spider = {
        "name": "chronicle",
        "source_url": site.url,
        "allowed_domains": [origin.host],
        "start_urls": [site.url],
        "rules": [
            {"allow": ["/news/(?!page/3)"], "deny": ["week"], "callback": None},
            {"allow": [r"week-\d{1,2}", "/p/"], "deny": ["week-5"], "callback": "parse_article"},
        ],
        "settings": {
            "EXTRACTOR_ORDER": ["custom", "trafilatura"],
            "CUSTOM_SELECTORS": {"content": ".own", "author": ".by"},
            "DOWNLOAD_DELAY": 0,
            "CONCURRENT_REQUESTS": 1,
        },
    }
    Path("spider.json").write_text(json.dumps(spider, indent="\t"))
    run("crawl", "--spider", "spider.json")
    assert links() == site.links([1, 2, 3, 4, 6]) | {origin.url("/p/untitled")}
    (own,) = (record for record in archive() if "/p/" in record["link"])
    assert (own["title"], own["author"], own["source"]) == ("The hinted title", "Ann Lee", "chronicle")
    assert not {"/contact/", "/sitemap.xml"} & set(site.asked())
    assert origin.most_at_once == 1

    Path("settings.json").write_text(json.dumps({"settings": spider["settings"]}))
    assert Settings.resolve("settings.json").extractor_order == ("custom", "trafilatura")
    assert "goes with -c" in run("crawl", "--spider", "settings.json", exits=1).stderr


@pytest.mark.parametrize("imported", [False, True])
def test_a_config_file_s_source_is_read_with_its_extractor(origin, imported):
    link = origin.serve(
        "/a", page("A", f'<article>{prose(1)}</article><div class="own">Own. {prose(2)}</div>')
    )
    feed = f'<rss version="2.0"><channel><item><title>A</title><link>{link}</link></item></channel></rss>'
    source = {"name": "Quay", "url": origin.serve("/rss", feed), "content_extractor": "own"}
    config = {"extractors": {"own": {"type": "custom", "content": ".own"}}, "sources": {"rss": [source]}}
    Path("config.json").write_text(json.dumps(config))
    if imported:
        run("sources", "import", "config.json")
    assert run("crawl", *([] if imported else ["-c", "config.json"])).stderr == ""
    (record,) = archive()
    assert (record["source"], record["full_content"][:4]) == ("Quay", "Own.")


def test_the_library_yields_stories_and_leaves_nothing(site, home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with FeedService(Settings(crawl_delay=0, home=str(tmp_path / "home")), use_cache=False) as service:
        found = list(service.articles(site.url, since=day(9).date(), until=2024, allow="week-1"))
        assert {article["url"] for article in found} == site.links([10, 11, 12])
        assert all(article["word_count"] > 100 for article in found)
        site.asked()
        stories = service.articles(site.url)
        next(stories)
        stories.close()
        assert len(stories_among(site.asked())) < 12
        assert list(tmp_path.iterdir()) == []

        assert service.get_article(site.origin.url(path(2)))["published_date"] == day(2)
        with pytest.raises(ContentError):
            service.get_article(site.url)
        with pytest.raises(InputError, match="no archive"):
            service.search_archive("ferry")


def test_the_library_reads_the_archive_and_chooses_items(site):
    crawl(site, "--limit", 4)
    since = day(11).date()

    async def read():
        async with AsyncFeedService(Settings.resolve()) as service:
            records = [record async for record in service.iter_archive(since=since)]
            (article,) = [one async for one in service.articles(site.url, limit=1)]
            return records, await service.search_archive('"week 10"'), article["title"]

    records, hits, title = asyncio.run(read())
    assert [record["published_at"] for record in records] == [day(11), day(12)]
    assert ([hit["title"] for hit in hits], title) == (["Report from week 10"], "Report from week 12")
    with FeedService(Settings.resolve()) as service:
        assert list(service.iter_archive(since=since)) == records
        feed = service.get_feed(
            site.origin.url("/news/"), until=since, exclude="title:11", limit=1, full_text=True
        )
        assert [(item["title"], "content" in item) for item in feed["items"]] == [
            ("Report from week 10", True)
        ]
        with pytest.raises(TypeError, match="since"):
            service.get_feed(site.url, sinse=2024)


@pytest.mark.parametrize(
    ("role", "paths"),
    [
        ("tag", "/tag/a /news/tags/a/page/2/ /author/ann-b-lee/ /?tag=a /%E6%A0%87%E7%AD%BE/a"),
        ("topic", "/category/a/ /category/a/b/ /rubrique/sport.html"),
        ("period", "/2024/ /blog/2024/05/ /archives/2024/05/03/ /?m=202405"),
        ("section", "/news/ /de/aktuelles/index.html /archives/"),
        ("utility", "/contact /en/about-us.html"),
        ("other", "/archives/123.html /category/sport/the-cup-is-won /?p=7 /2024/05/cup/ /tagging-for-all"),
    ],
)
def test_an_address_tells_its_role(role, paths):
    assert {path: describe(f"https://a.example{path}").role for path in paths.split()} == dict.fromkeys(
        paths.split(), role
    )


def test_spellings_runaways_and_days_of_addresses():
    spellings = ("http://www.a.example/x/index.html?b=1&a=2", "https://a.example/x?a=2&b=1&replytocom=4#c")
    assert len({key_of(plain_link(url)) for url in spellings}) == 1
    assert is_runaway("https://a.example/a/b/a/b/")
    dates = DateReader(now=datetime(2026, 1, 1, tzinfo=UTC))
    assert days_of("https://a.example/2024/05/03/cup", dates).first.date() == date(2024, 5, 3)
    assert days_of("https://a.example/2024/05/cup", dates).last.date() == date(2024, 6, 1)
    assert days_of("https://a.example/news/the-vote-of-2024-05-03", dates) is None

import csv
import io
import json
import shlex

import feedparser
import pytest
from click.testing import CliRunner
from lxml import etree

from feedwright import InputError, Settings
from feedwright.api.newsworker import FeedsFinder, format_scan
from feedwright.cli import main
from tests.support.feed_sites import SITES, a, declare, install, listing, moved, page, rss, stories, text


def scan(*arguments):
    return CliRunner().invoke(main, ["scan", *arguments])


def paths(result, origin):
    items = result["items"] if isinstance(result, dict) else json.loads(result.stdout)["items"]
    return [item["url"].removeprefix(origin.url("")) for item in items]


@pytest.mark.parametrize("name", [name for name in SITES if name != "unlinked beside a declared one"])
def test_each_feed_is_found_once_and_nothing_else(origin, name):
    site = SITES[name]
    install(origin, site.routes)
    finder = FeedsFinder(Settings(block_private_hosts=False))
    result = finder.find_feeds(origin.url(site.start), noverify=False, include_sitemap=True)
    found = [site.feed_at(item["url"]) for item in result["items"]]
    assert sorted(found, key=str) == sorted(site.feeds)
    assert not site.first or found[0] == site.first
    assert not site.last or tuple(found[-len(site.last) :]) == site.last


def test_a_declared_feed_ends_the_search(origin):
    install(origin, {"/": page(a("/news", "News"), declare("/a")), "/a": rss("Main")})
    result = scan(f"{origin.host}:{origin.port}")
    (item,) = json.loads(result.stdout)["items"]
    assert [request.target for request in origin.requests] == ["/robots.txt", "/", "/a"]
    expected = {"title": "Main", "feedtype": "rss", "source": ["autodiscovery"], "verification": "valid"}
    assert item | expected | {"num_entries": 5, "velocity": 1.0, "site_name": "Eastport"} == item


def test_a_blogroll_does_not_end_it(origin):
    friend = rss("Friend")
    friend.body = friend.body.replace("{origin}", "{elsewhere}")
    install(origin, {"/": page(a("{elsewhere}/f.rss", "A friend")), "/f.rss": friend, "/feed": rss("Main")})
    result = FeedsFinder(Settings(block_private_hosts=False)).find_feeds(origin.url(), noverify=False)
    assert [item["title"] for item in result["items"]] == ["Main", "Friend"]


def test_a_section_feed_that_the_theme_hides(origin):
    head = '<meta name="generator" content="Ghost 5">' + declare("/rss/")
    install(origin, {"/tag/sport/": page(head=head), "/rss/": rss("Main"), "/tag/sport/rss/": rss("Sport")})
    assert paths(scan(origin.url("/tag/sport/")), origin) == ["/tag/sport/rss/", "/rss/"]


def test_an_index_of_many_feeds_is_read_whole(origin):
    feeds = {f"/x/{number}.xml": rss(f"Desk {number}") for number in range(30)}
    index = page("".join(a(path, "Desk") for path in feeds), title="RSS")
    install(origin, {"/": page(a("/rss.html", "RSS")), "/rss.html": index, **feeds})
    assert sorted(paths(scan(origin.url()), origin)) == sorted(feeds)


def test_no_verify_lists_candidates_without_fetching_them(origin):
    install(origin, {"/": page(a("/rss/old.xml", "RSS") + a("/a", "Feed"), declare("/a", title="Main"))})
    items = json.loads(scan(origin.url(), "--no-verify").stdout)["items"]
    assert [(item["title"], item["source"], item["verification"]) for item in items] == [
        ("Main", ["autodiscovery", "link-heuristic"], "unverified"),
        ("RSS", ["link-heuristic"], "unverified"),
    ]
    assert [request.target for request in origin.requests] == ["/robots.txt", "/"]


def test_no_verify_never_lists_a_mere_guess(origin):
    install(origin, {"/": page(head='<meta name="generator" content="WordPress">'), "/rss.xml": rss("Main")})
    assert paths(scan(origin.url(), "--no-verify"), origin) == ["/rss.xml"]


def test_sitemaps_are_read_only_on_request(origin):
    install(origin, SITES["in the sitemap"].routes)
    assert paths(scan(origin.url()), origin) == []
    assert not origin.hits("/sitemap.xml")
    assert paths(scan(origin.url(), "--sitemap"), origin) == ["/exports/town.rss"]


def test_a_feed_closed_to_robots_is_named_but_not_fetched(origin):
    robots = text("User-agent: *\nDisallow: /a")
    install(origin, {"/": page(head=declare("/a")), "/a": rss("Main"), "/robots.txt": robots})
    result = scan(origin.url())
    assert (paths(result, origin), origin.hits("/a")) == ([], [])
    assert origin.url("/a") in result.stderr
    assert paths(scan(origin.url(), "--ignore-robots"), origin) == ["/a"]


def test_a_page_cannot_send_the_scan_to_another_private_host(origin):
    install(origin, SITES["feed on another host"].routes)
    result = scan(origin.url())
    assert (paths(result, origin), origin.hits("/Eastport")) == ([], [])
    assert "private network" in result.stderr


def test_headers_and_passwords_stay_with_the_site(origin, other_origin):
    install(origin, {"/": page(head=declare(other_origin.url("/a")) + declare("/b")), "/b": rss("Own")})
    install(other_origin, {"/a": rss("Main")})
    result = scan(origin.url().replace("//", "//ada:hunter22@"), "--header", "X-Key: 1")
    assert "hunter22" not in result.output
    assert {"Authorization", "X-Key"} <= set(origin.hits("/b")[0].headers)
    assert not {"Authorization", "X-Key"} & set(other_origin.hits("/a")[0].headers)


def test_with_no_feed_the_command_shown_makes_one(origin):
    install(origin, SITES["no feed, but a news page"].routes)
    result = scan(origin.url(), "--fail-on-empty")
    (suggestion,) = json.loads(result.stdout)["suggestions"]
    assert result.exit_code == 3
    assert suggestion["command"] in result.stderr
    made = CliRunner().invoke(main, shlex.split(suggestion["command"])[1:])
    assert [entry.title for entry in feedparser.parse(made.stdout).entries] == [
        s[0] for s in stories("stadt")
    ]


def test_extractrss_returns_the_feed_of_the_news_page(origin):
    install(origin, SITES["no feed, but a news page"].routes)
    assert FeedsFinder().find_feeds(origin.url())["items"] == []
    (item,) = FeedsFinder().find_feeds(origin.url(), extractrss=True, include_entries=True)["items"]
    assert (item["url"], item["feedtype"], len(item["entries"])) == (
        origin.url("/stadt/neuigkeiten"),
        "html",
        5,
    )


def test_force_htmlparse_adds_the_page_to_its_feeds(origin):
    install(origin, {"/": page(listing(stories("town")), declare("/a")), "/a": rss("Main")})
    assert paths(FeedsFinder().find_feeds(origin.url(), False, force_htmlparse=True), origin) == ["/a", "/"]


def test_the_page_is_still_suggested_when_time_runs_out(origin):
    install(origin, {"/": page(listing(stories("town"))), "/feed": rss("Late", delay=20)})
    result = FeedsFinder().find_feeds(origin.url(), timeout=1)
    assert [one["kind"] for one in result["suggestions"]] == ["page"]
    assert "Time ran out" in result["warnings"][0]


def test_failures(origin):
    gone = scan(origin.url("/gone"))
    assert (gone.exit_code, gone.stdout) == (1, "")
    assert "404" in gone.stderr
    assert scan(origin.url(), "-f", "pdf").exit_code == 2
    assert "not a web address" in scan("ftp://town.example").stderr
    assert "404" in FeedsFinder().find_feeds(origin.url("/gone"))["error"]
    with pytest.raises(InputError, match="opml"):
        format_scan({"url": "", "items": []}, "pdf")


def test_one_failing_site_does_not_lose_the_others(origin):
    install(origin, SITES["link element"].routes)
    result = scan(origin.url(), origin.url("/gone"))
    good, bad = json.loads(result.stdout)
    assert (result.exit_code, paths(good, origin), bad["items"]) == (1, ["/news.xml"], [])
    assert "404" in bad["error"]


def test_every_format_keeps_a_title_as_text(origin):
    install(
        origin, {"/": page(head=declare("/a?x=1&amp;y=2")), "/a": rss("=A &amp; &quot;B&quot;", stories("a"))}
    )
    result = FeedsFinder().find_feeds(origin.url(), noverify=False)
    title, url = '=A & "B"', origin.url("/a?x=1&y=2")
    assert list(csv.reader(io.StringIO(format_scan(result, "csv")))) == [
        ["title", "url", "feedtype", "num_entries", "language", "confidence"],
        [f"'{title}", url, "rss", "5", "", "1.0"],
    ]
    outline = etree.fromstring(format_scan(result, "opml").encode()).find("body/outline")
    assert [outline.get(name) for name in ("text", "title", "type", "xmlUrl")] == [title, title, "rss", url]
    for fmt in ("rss", "atom"):
        parsed = feedparser.parse(format_scan(result, fmt))
        assert (parsed.bozo, [(entry.title, entry.link) for entry in parsed.entries]) == (0, [(title, url)])


def test_no_verify_lists_a_feed_once_though_a_doubtful_link_led_to_it(origin):
    home = page(a("/my-feeds", "More") + a("/x.xml", "More"), declare("/a") + declare("/b"))
    install(origin, {"/": home, "/my-feeds": moved("/b"), "/b": rss("Main"), "/x.xml": rss("Other")})
    found = paths(scan(origin.url(), "--no-verify"), origin)
    assert (found[0], sorted(found)) == ("/a", ["/a", "/b", "/x.xml"])

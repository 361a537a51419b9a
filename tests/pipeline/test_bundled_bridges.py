from datetime import UTC, datetime

from feedwright import FeedService
from tests.support.news import titles
from tests.support.town import NOTICES, SPEC, headlines, town_page

MOMENT = datetime(2026, 3, 1, 10, 30, tzinfo=UTC)
TRENDING = "https://github.com/trending/python?since=daily"


def read(url, page):
    feed = FeedService().get_feed(url, data=page)
    assert (feed["provenance"]["strategy"], feed["provenance"]["warnings"]) == ("bridge", [])
    return feed, feed["items"][0]


def test_github_trending():
    row = """<article class="Box-row"><a href="/login">Star</a>
    <h2><a href="/town/ferry"><span>town /</span> ferry</a></h2><p>Timetables as code</p>
    <span itemprop="programmingLanguage">Python</span></article>"""
    _, item = read(TRENDING, row)
    assert (item["title"], item["link"]) == ("town / ferry", "https://github.com/town/ferry")
    assert (item["description"], item["categories"]) == ("Timetables as code", ["Python"])


def test_hacker_news():
    rows = """<table><tr class="athing submission"><td><span class="titleline">
    <a href="https://town.example/ferry">A ferry that runs on tides</a><span>(<a href="from">town</a>)</span></span>
    <tr><td><a class="hnuser" href="user">ferrywright</a>
    <span class="age" title="2026-03-01T10:30:00 1772361000"><a href="item?id=1">1 hour ago</a></span>
    <tr><td><a class="morelink" href="?p=2">More</a></table>"""
    feed, item = read("https://news.ycombinator.com/", rows)
    assert (item["link"], item["pubdate"], item["author"]) == (
        "https://town.example/ferry",
        MOMENT,
        "ferrywright",
    )
    assert feed["next_url"] == "https://news.ycombinator.com/?p=2"


def test_one_gives_way_to_automatic_reading_and_to_the_users_own(home):
    assert titles(FeedService().get_feed(TRENDING, data=town_page())) == headlines(range(6))
    (folder := home / ".feedwright" / "bridges").mkdir()
    (folder / "mine.yaml").write_text(f"match: {{host: github.com}}\n{SPEC}")
    assert titles(FeedService().get_feed(TRENDING, data=town_page())) == NOTICES

import json
import re
from datetime import UTC, date, datetime
from pathlib import Path

import feedparser
import pytest

from feedwright import BaseExtractorPlugin, FeedService, FeedSpec, InputError, format_feed
from tests.support.news import titles
from tests.support.plugins import installed_plugin
from tests.support.stories import rss, stories
from tests.support.town import NOTICES, SPEC, headlines, output, run, town_page

URL = "https://town.example/news"
SOURCE = """
class Echo:
    def matches(self, url):
        return "/news" in url

    def extract(self, url, data=None, **kwargs):
        return {"items": [{"title": f"{len(data)} bytes for {kwargs['user_agent']}", "link": "one"}]}

class Broken(Echo):
    def extract(self, url, data=None, **kwargs):
        raise KeyError("headline")
"""


class Returning(BaseExtractorPlugin):
    def __init__(self, result):
        self.result = result

    def matches(self, url):
        return True

    def extract(self, url, data=None, **kwargs):
        return self.result


def read(result, **options):
    return FeedService(plugins=[Returning(result)]).get_feed(URL, **{"data": town_page()} | options)


@pytest.mark.parametrize("prefix", ["feedwright", "newsworker"])
def test_an_installed_plugin_reads_its_pages_and_those_that_fail_are_skipped(origin, tmp_path, prefix):
    points = f"[{prefix}.extractors]\na = town_plugin:Missing\nb = town_plugin:Broken\nc = town_plugin:Echo\n"
    page = town_page()
    with installed_plugin(tmp_path, "town_plugin", SOURCE, points):
        result = run("extract", origin.serve("/news", page), "--user-agent", "me")
        assert titles(json.loads(result.stdout)) == [f"{len(page)} bytes for me"]
        assert "Skipped the plugin 'a'" in result.stderr
        assert "Skipped the plugin 'b', which failed: KeyError: 'headline'" in result.stderr
        attempts = output("explain", origin.url("/news"), "-f", "json")["attempts"]
        assert [one["status"] for one in attempts if one["strategy"] == "plugin"] == ["failure", "success"]
        assert titles(output("extract", origin.serve("/other", page))) == headlines(range(6))
        assert titles(FeedService(plugins=[]).get_feed(URL, data=page)) == headlines(range(6))


def test_the_manuals_plugin_works(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/reference/plugins.md").read_text()
    source = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    with installed_plugin(tmp_path, "harbour", source, "[feedwright.extractors]\ntides = harbour:Tides\n"):
        feed = FeedService().get_feed(
            "https://harbour.example/tides.csv", data="id,day,text\n7,2026-03-01,Spring tide"
        )
    assert (titles(feed), feed["items"][0]["link"]) == (["Spring tide"], "https://harbour.example/tides/7")


def test_a_plugins_loose_result_becomes_a_whole_feed():
    entries = [
        {"title": "A", "link": "/a?utm_source=x", "pubdate": "2026-03-01T10:00:00+01:00", "unique_id": "own"},
        {
            "title": "B",
            "link": "javascript:alert(1)",
            "pubdate": date(2026, 3, 2),
            "extra": {"images": ["/b.png"]},
        },
    ]
    feed = read({"items": entries})
    first, second = feed["items"]
    assert (first["link"], first["unique_id"]) == ("https://town.example/a", "own")
    assert [first["pubdate"], second["pubdate"]] == [
        datetime(2026, 3, 1, 9, tzinfo=UTC),
        datetime(2026, 3, 2, tzinfo=UTC),
    ]
    assert (second["link"], second["image"]) == (URL, "https://town.example/b.png")
    assert [entry.title for entry in feedparser.parse(format_feed(feed, "rss")).entries] == ["A", "B"]


@pytest.mark.parametrize(
    "result",
    [
        None,
        {"items": "none"},
        {"items": [3]},
        {"items": [{}]},
        {"items": [{"title": "A", "pubdate": "soon"}]},
    ],
)
def test_a_wrong_result_is_reported_and_the_page_is_read_without_it(result):
    feed = read(result)
    assert titles(feed) == headlines(range(6))
    assert "Skipped the plugin 'Returning'" in feed["provenance"]["warnings"][0]


def test_the_order_is_native_feed_plugin_spec_bridge(tmp_path):
    own, spec = {"items": [{"title": "From the plugin"}]}, FeedSpec.from_yaml(SPEC)
    assert titles(read(own, data=rss(stories(1)))) == ["Harbour story number 1"]
    assert titles(read(own, data=rss(stories(1)), explicit_spec=spec)) == ["From the plugin"]
    assert "outranks your spec" in read(own, explicit_spec=spec)["provenance"]["warnings"][0]
    (tmp_path / "town.yaml").write_text(f"match: {{host: town.example}}\n{SPEC}")
    service = FeedService(bridges=tmp_path)
    assert titles(service.get_feed(URL, data=town_page())) == NOTICES
    cards = {"version": 2, "items": {"selector": "article"}}
    assert titles(service.get_feed(URL, False, cards, 1, town_page())) == headlines(range(6))


def test_what_is_no_plugin_or_bridge_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="matches and extract"):
        FeedService(plugins=[object()])
    with pytest.raises(InputError, match=r"gone\.yaml"):
        FeedService(bridges=[tmp_path / "gone.yaml"])

import ast
import gc
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import feedparser
import pytest

import feedwright
from feedwright import (
    AsyncFeedService,
    FeedExtractor,
    FeedService,
    FetchError,
    Settings,
    extract,
    format_feed,
)
from tests.support.news import TITLES, news_page, titles
from tests.support.origin import Origin

URL = "https://town.example/news"


def test_type_checkers_see_exactly_the_names_that_import():
    tree = ast.parse(Path(feedwright.__file__).read_text())
    typed = {
        alias.asname: node.module
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.asname
    }
    assert sorted(typed) == sorted(feedwright.__all__)
    for name, module in typed.items():
        assert getattr(feedwright, name) is getattr(__import__(module, fromlist=[name]), name)
    assert not hasattr(feedwright, "nothing")


def test_extract_takes_text_whatever_charset_it_declares():
    page = news_page().replace("<title>", "<meta charset=koi8-r><title>")
    feed = extract(page, URL, now=datetime.fromisoformat("2026-04-01"))
    assert titles(feed) == TITLES
    assert [entry.title for entry in feedparser.parse(format_feed(feed, "rss")).entries] == TITLES


def test_extract_gives_an_empty_feed_for_a_shell():
    assert extract(b"<div id=root></div><script src=a.js></script>", URL)["items"] == []


def test_the_service_fetches_caches_and_ignores_the_environment(origin, monkeypatch):
    monkeypatch.setenv("FEEDWRIGHT_CONTENT_TTL", "0")
    url = origin.serve("/", news_page())
    with FeedService() as service:
        assert titles(service.get_feed(url)) == titles(service.get_feed(url)) == TITLES
        assert len(origin.hits("/")) == 1
        service.get_feed(url, force_refresh=True)
    assert service.get_feed(URL, data=news_page())["provenance"]["source"] == "prefetched"
    assert len(origin.hits("/")) == 2


async def test_both_services_work_inside_a_running_loop(origin, home):
    url = origin.serve("/", news_page())
    async with AsyncFeedService(use_cache=False) as service:
        assert await service.get_feed(url) == FeedService(use_cache=False).get_feed(url)
    assert not list(home.iterdir())


def test_threads_share_one_service_and_its_pacing(origin):
    urls = [origin.serve(f"/{number}", news_page(), delay=0.03) for number in range(4)]
    with FeedService(Settings(per_host_concurrency=1)) as service, ThreadPoolExecutor(4) as threads:
        assert [titles(feed) for feed in threads.map(service.get_feed, urls)] == [TITLES] * 4
    assert origin.most_at_once == 1


def test_a_forgotten_service_leaves_no_thread(origin):
    def workers():
        gc.collect()
        return {thread for thread in threading.enumerate() if thread.name == "feedwright"}

    before = workers()
    FeedService().get_feed(origin.serve("/", news_page()))
    assert workers() <= before


def test_one_failure_stops_no_other(origin):
    good, missing = origin.serve("/", news_page()), origin.url("/missing")
    results = FeedService().get_feeds([missing, "not a url", good])
    assert titles(results[good]) == TITLES
    assert (results[missing]["error_type"], results["not a url"]["code"]) == ("StatusError", "bad_address")
    with pytest.raises(FetchError) as caught:
        FeedService().get_feed(missing)
    assert caught.value.status == 404


def test_a_list_sorted_by_host_holds_up_no_other_host(origin):
    crowded = [origin.serve(f"/{number}", news_page(), delay=0.05) for number in range(6)]
    with Origin("127.0.0.2") as other, FeedService(Settings(per_host_concurrency=1)) as service:
        urls = [*crowded, other.serve("/", news_page())]
        assert list(service.get_feeds(urls, max_workers=2)) == urls
    assert other.hits("/")[0].at < origin.hits("/3")[0].at


@pytest.fixture
def long_list(origin, monkeypatch):
    monkeypatch.setattr("feedwright.pipeline.steps.usable_cores", lambda: 2)
    origin.serve("*", news_page())
    return [origin.url(f"/{number}") for number in range(50)]


def test_a_long_list_is_read_in_processes_that_end_with_the_call(long_list):
    with FeedService() as service:
        before = os.times().children_user
        feeds = service.get_feeds([*long_list, "not a url"])
        assert os.times().children_user > before
        assert feeds.pop("not a url")["code"] == "bad_address"
        assert [titles(feed) for feed in feeds.values()] == [TITLES] * 50
        assert titles(service.get_feed(long_list[0])) == TITLES


def test_a_callers_plugin_stays_in_its_process(long_list):
    seen = []

    class Watching:
        matches = extract = seen.append

    with FeedService(use_cache=False, plugins=[Watching]) as service:
        service.get_feeds(long_list)
    assert sorted(seen) == sorted(long_list)


def test_a_frozen_program_reads_a_long_list_by_itself(long_list, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "app"))
    with FeedService(use_cache=False) as service:
        assert [titles(feed) for feed in service.get_feeds(long_list).values()] == [TITLES] * 50


def test_newsworkers_extractor(origin):
    extractor = FeedExtractor(filtered_text_length=150, extra_headers={"X-A": "1"})
    feed, session = extractor.get_feed(origin.serve("/", news_page()), user_agent="Mine/1")
    again, _ = extractor.get_feed(URL, data=news_page().encode(), cached_p=feed["cache"]["pats"])
    assert titles(feed) == titles(again) == TITLES
    assert session["debug"]["effective_url"] == origin.url()
    assert (origin.requests[-1].headers["User-Agent"], origin.requests[-1].headers["X-A"]) == ("Mine/1", "1")


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda: extract("https://harbour.example/", news_page()), "The content comes first"),
        (lambda: FeedService({"request_timeout": 3}), "not a dict"),
        (lambda: FeedService(use_cache=False).get_feed(None), "not NoneType"),
        (lambda: FeedService(use_cache=False).get_feed(["a", "b"]), "one address"),
    ],
)
def test_a_slip_in_the_arguments_is_named(slip, cause):
    with pytest.raises(feedwright.InputError) as refusal:
        slip()
    assert cause in f"{refusal.value.message} {refusal.value.hint}"

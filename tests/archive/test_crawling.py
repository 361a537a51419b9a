import asyncio
import csv
import io
import json

import pytest

from feedwright.api.archive import crawl_all_feeds, crawl_rss_feed
from feedwright.archive.crawl import Crawl, run_crawl
from feedwright.model.article import Scope
from feedwright.settings import Settings
from feedwright.store import Store
from feedwright.store.archive import finding
from tests.support.articles import paragraphs, story_page
from tests.support.newsroom import ABOUT, crawl, exported, page_of, run, text_of
from tests.support.origin import Reply
from tests.support.stories import rss


@pytest.mark.usefixtures("_each_database")
def test_each_crawl_takes_the_newest_unread_stories_of_active_sources(site):
    run("sources", "add", site.publish(5, 4, 3, 2, 1, closing=[ABOUT]), "--name", "Post")
    run("sources", "add", site.publish(9, path="/paused"), "--name", "Paused")
    run("sources", "pause", "Paused")

    assert "3 archived" in run("crawl", 3).stdout
    assert site.fetched() == [3, 4, 5]
    assert [crawl(1)["archived"] for _ in range(3)] == [1, 1, 0]
    assert site.fetched() == [1, 2, 3, 4, 5]

    run("sources", "remove", "Post")
    found = exported("--source", "Post")
    assert {n: one["full_content"] for n, one in found.items()} == {n: text_of(n) for n in range(1, 6)}
    assert found[1].pop("created_at") <= found[1].pop("crawled_at")
    assert isinstance(found[1].pop("group"), int)
    assert found[1] == {
        "title": "Harbour story number 1",
        "link": site.origin.url("/story/1"),
        "summary": "What happened in story 1.",
        "full_content": text_of(1),
        "word_count": 68,
        "source": "Post",
        "published_at": "2026-03-02T10:00:00+00:00",
        "author": None,
        "language": "en",
        "image": None,
        "error": None,
        "keywords": ["report1", "talked", "whole", "part", "town", "quay", "week"],
        "tags": [],
    }


@pytest.mark.usefixtures("_each_database")
def test_failures_are_retried_a_bounded_number_of_times(site):
    url = site.publish(2, 1)
    site.origin.script("/story/1", Reply(status=503), Reply(page_of(1)))
    site.origin.serve("/story/2", status=404)

    assert [crawl("--source", url)["failed"] for _ in range(4)] == [2, 1, 1, 0]
    assert site.fetched() == [1, 1, 2, 2, 2]
    assert [("404" in (one["error"] or ""), one["word_count"]) for one in exported().values()] == [
        (False, 68),
        (True, 0),
    ]
    assert len(json.loads(run("archive", "search", "happened", "-f", "json").stdout)) == 2
    site.publish(2, 1)
    assert crawl("--source", url, "--retry-failed")["archived"] == 1


def test_a_source_that_fails_uses_up_no_attempts_and_stops_no_other(site):
    run("sources", "add", site.publish(1))
    site.origin.serve("/story/1", status=503)
    crawl()
    site.origin.serve("/feed", status=503)
    run("sources", "add", site.publish(2, path="/other"))
    run("sources", "add", site.publish(2, path="/same"))

    counts = crawl(exits=1)

    assert (counts["sources"], counts["sources_failed"], counts["archived"]) == (3, 1, 1)
    assert site.fetched() == [1, 2]


def test_a_notice_that_every_story_shows_is_not_kept_as_their_text(site):
    url = site.publish(3, 2, 1)
    for number in (1, 2, 3):
        plea = "Subscribe today to read this story, and everything else that we publish. " * 3
        site.origin.serve(f"/story/{number}", story_page(paragraphs([plea])))
    counts = crawl("--source", url)

    assert (counts["archived"], counts["failed"], counts["words"]) == (0, 3, 0)
    assert "No story" in run("archive", "search", "subscribe").stderr


async def test_an_interrupted_crawl_keeps_its_stories_and_resumes(site):
    request, settings = Crawl(references=[site.publish(4, 3, 2, 1)], typed=True), Settings.resolve()
    site.origin.script("/story/2", Reply(delay=60), Reply(page_of(2)))
    only_one_left = asyncio.Event()
    task = asyncio.create_task(
        run_crawl(request, settings, lambda now: now.archived == 3 and only_one_left.set())
    )
    await only_one_left.wait()
    task.cancel()
    await asyncio.wait([task])
    with Store(settings) as store:
        assert await store.read(finding.count, Scope()) == 3

    assert (await run_crawl(request, settings)).archived == 1
    assert site.fetched() == [1, 2, 2, 3, 4]


def test_stories_of_a_host_are_fetched_apart(site):
    crawl("--source", site.publish(3, 2, 1), "--delay", "0.2")
    times = [request.at for request in site.origin.requests if request.path != "/robots.txt"]
    assert times[-1] - times[0] > 0.4
    assert Settings().crawl_delay == 1


async def test_the_library_crawls_even_where_a_loop_is_running(site):
    settings = Settings(crawl_delay=0, archive_max_chars=30)
    assert (
        crawl_rss_feed(site.publish(3, 2, 1), "Quay news", max_articles=2, settings=settings)["archived"] == 2
    )
    assert crawl_all_feeds()["sources"] == 0
    found = exported("--source", "Quay news")
    assert {n: one["full_content"] for n, one in found.items()} == {n: text_of(n)[:30] for n in (2, 3)}


def test_a_sources_own_extractor_is_used(site, tmp_path, monkeypatch):
    (tmp_path / "config.yaml").write_text("extractors: {even: {type: custom, content: 'p:nth-child(2n)'}}")
    monkeypatch.setenv("FEEDWRIGHT_CONFIG", "config.yaml")
    run("sources", "add", site.publish(1), "--content-extractor", "even")
    assert crawl()["words"] == 34


def test_exports_keep_text_as_text(site, tmp_path):
    title = "=1+1 <b>[x](y)</b> 1"
    site.publish(1)
    crawl("--source", site.origin.serve("/feed", rss([site.draft(1, title=title.replace("<", "&lt;"))])))

    (row,) = csv.DictReader(io.StringIO(run("archive", "export", "-f", "csv").stdout))
    assert (row["title"], row["full_content"]) == (f"'{title}", text_of(1))
    run("archive", "export", "-f", "markdown", "-o", "all.md")
    markdown = (tmp_path / "all.md").read_text()
    assert markdown.startswith("# [=1+1 \\<b") and text_of(1) in markdown
    assert exported("--since", "2026-03-03") == {}


def test_mistakes_are_named():
    assert "no active source" in run("crawl", exits=1).stderr
    assert "no source 'Gazette'" in run("crawl", "--source", "Gazette", exits=1).stderr
    assert "no source 'Gazette'" in run("archive", "search", "x", "--source", "Gazette", exits=1).stderr

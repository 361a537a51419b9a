import json
from datetime import UTC, datetime

import pytest

from feedwright import AsyncFeedService, Settings, SettingsError
from tests.support.articles import paragraphs, story_page
from tests.support.newsroom import ABOUT, crawl, exported, page_of, run, text_of, texts_of
from tests.support.origin import Origin, Reply
from tests.support.stories import rss


async def items_of(url, **settings):
    async with AsyncFeedService(Settings(request_retries=0, **{"full_text": True} | settings)) as service:
        return (await service.get_feed(url))["items"]


async def test_each_story_is_fetched_once_and_only_its_content_changes(site):
    url = site.publish(3, 2, 1, closing=[ABOUT])
    plain, first, again = await items_of(url, full_text=False), await items_of(url), await items_of(url)

    assert site.fetched() == [1, 2, 3]
    assert first == again
    for number, bare, full in zip((3, 2, 1), plain, first, strict=True):
        assert full == bare | {"content": paragraphs(texts_of(number)), "content_kind": "html"}


async def test_the_article_supplies_only_what_the_item_lacks(site):
    head = """<meta property="article:published_time" content="2026-02-01T08:00:00Z">
    <meta name="author" content="Ada Quill"><meta property="og:image" content="/pier.jpg">"""
    for number in (1, 2):
        site.origin.serve(f"/story/{number}", page_of(number, head=head))
    drafts = [site.draft(1, pubdate=None), site.draft(2)]

    undated, dated = await items_of(site.origin.serve("/feed", rss(drafts)))

    assert undated["pubdate"] == datetime(2026, 2, 1, 8, tzinfo=UTC)
    assert (undated["author"], undated["image"]) == ("Ada Quill", site.origin.url("/pier.jpg"))
    assert dated["pubdate"] == drafts[1].pubdate


async def test_an_item_stays_as_it_was_if_its_page_gives_no_story(site):
    plea = paragraphs(["Subscribe today to read this story, and everything else that we publish. " * 3])
    login = f"{paragraphs(texts_of(5))}<form><input type=password></form>"
    replies = {
        1: Reply(status=404),
        2: Reply(b"%PDF-1.7", content_type="application/pdf"),
        3: Reply(story_page(plea)),
        4: Reply(story_page(plea)),
        5: Reply(story_page(login)),
        6: Reply(page_of(6)),
        7: Reply(hang_up=True),
    }
    for number, reply in replies.items():
        site.origin.script(f"/story/{number}", reply)
    drafts = [site.draft(number) for number in replies]
    drafts[5] = site.draft(6, description=text_of(6) + " The feed has the ending that the page withholds.")
    drafts += (site.draft(n, link=site.origin.serve("/story/8", page_of(8)) + f"#v{n}") for n in (8, 9))
    url = site.origin.serve("/feed", rss(drafts))

    assert await items_of(url) == await items_of(url, full_text=False)
    assert 8 not in site.fetched()


async def test_a_story_on_another_private_host_is_not_fetched(site):
    with Origin("127.0.0.2") as other:
        url = site.origin.serve("/feed", rss([site.draft(1, link=other.serve("/story/1", page_of(1)))]))
        assert "content" not in (await items_of(url))[0]
        assert not other.requests


async def test_no_more_stories_are_fetched_at_once_than_there_are_workers(site):
    url = site.publish(*range(6))
    for number in range(6):
        site.origin.serve(f"/story/{number}", page_of(number), delay=0.05)
    await items_of(url, full_text_workers=2, per_host_concurrency=0)
    assert site.origin.most_at_once <= 2


async def test_an_unknown_extractor_is_an_error(site):
    with pytest.raises(SettingsError, match="no extractor 'bsaic'"):
        await items_of(site.publish(1), content_extractor="bsaic")


def posted(receiver):
    items = [post.json()["items"][0] for post in receiver.hits("/hook")]
    return {int(item["title"].split()[-1]): item.get("content") for item in items}


def whole(*numbers):
    return {number: paragraphs(texts_of(number)) for number in numbers}


@pytest.mark.usefixtures("_each_database")
def test_watch_fetches_only_what_it_sends_and_archives_it(site, other_origin):
    watch = ["watch", site.publish(2, 1), "--once", "--full-text", "--webhook", other_origin.serve("/hook")]
    run(*watch)
    assert site.fetched() == []

    site.publish(4, 3, 2, 1)
    site.origin.serve("/story/4", status=500)
    run(*watch)
    site.publish(5, 4, 3, 2, 1)
    run(*watch)
    assert posted(other_origin) == whole(3, 5) | {4: None}
    assert site.fetched() == [3, 4, 5]
    assert {n: one["full_content"] for n, one in exported().items()} == {
        3: text_of(3),
        4: None,
        5: text_of(5),
    }

    run(*watch, "--backfill", 1)
    assert posted(other_origin) == whole(2, 3, 5) | {4: None}


def test_watch_prints_its_first_poll_with_full_text(site):
    lines = run("watch", site.publish(2, 1), "--once", "--full-text").stdout.splitlines()
    assert [json.loads(line)["content"] for line in lines] == list(whole(1, 2).values())


def test_what_a_crawl_saw_first_is_still_sent_whole(site, other_origin):
    run("sources", "add", site.publish(1), "--full-text")
    watch = ["watch", "--once", "--webhook", other_origin.serve("/hook")]
    run(*watch)
    site.publish(3, 2, 1)
    assert crawl(1)["archived"] == 1
    run(*watch)

    assert posted(other_origin) == whole(2, 3)
    assert site.fetched() == [1, 2, 3]


def test_the_archives_cap_does_not_cut_what_is_sent(site, other_origin, monkeypatch):
    monkeypatch.setenv("FEEDWRIGHT_ARCHIVE_MAX_CHARS", "30")
    run("sources", "add", site.publish(1), "--full-text")
    watch = ["watch", "--once", "--webhook", other_origin.serve("/hook")]
    run(*watch)
    site.publish(3, 2, 1)
    crawl(1)
    run(*watch)

    assert posted(other_origin) == whole(2, 3)
    assert {n: one["full_content"] for n, one in exported().items()} == {
        n: text_of(n)[:30] for n in (1, 2, 3)
    }

import json
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from feedwright import FeedwrightError, Settings, extract
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.fetch_errors import BlockedAddressError, ScriptShellError
from feedwright.pipeline.cache import DiskCache
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.merge import merge_feeds
from feedwright.pipeline.steps import Pipeline
from tests.support.news import TITLES, news_page, titles
from tests.support.origin import Reply

SHELL = "<div id=root></div><script src=app.js></script>"


@pytest.fixture
def cache(tmp_path):
    return DiskCache(tmp_path / "cache")


@pytest.fixture
async def build(cache):
    async with Fetcher() as fetcher:
        pipeline = Pipeline(fetcher, cache)
        yield lambda url, typed=True, refresh=False, **settings: pipeline.build(
            FeedDefinition(url, Settings(**settings), typed, refresh)
        )


async def test_the_cache_is_used_then_revalidated_then_replaced(build, origin):
    url = origin.serve("/", news_page(), etag='"1"')
    results = [
        await build(url),
        await build(url),
        await build(url, content_ttl=0),
        await build(url, refresh=True),
    ]
    assert [result.cache_state for result in results] == ["miss", "hit", "revalidated", "miss"]
    assert [request.headers["If-None-Match"] for request in origin.hits("/")] == [None, '"1"', None]
    assert all(result.feed == results[0].feed for result in results)
    origin.serve("/", news_page().replace("Harbour", "Iron"), etag='"2"')
    await build(url, content_ttl=0)
    assert titles((await build(url)).feed)[0].startswith("Iron bridge")


async def test_a_page_without_items_never_replaces_a_good_one(build, origin):
    url = origin.script("/", Reply(news_page()), Reply("<h1>Closed for maintenance</h1>"))
    await build(url)
    assert titles((await build(url, refresh=True)).feed) == []
    assert titles((await build(url)).feed) == TITLES


async def test_a_cached_page_is_not_given_to_a_caller_who_could_not_fetch_it(build, origin, cache):
    url = origin.serve("/", news_page())
    await build(url.replace("//", "//ann:hunter2@"), extra_headers={"X-Key": "hunter2"})
    assert (await build(url)).cache_state == "miss"
    with pytest.raises(BlockedAddressError):
        await build(url, typed=False)
    assert [file.label for file in cache.files()] == [url, url]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-9], lambda data: data[:-9] + bytes(9)])
async def test_a_corrupt_entry_is_replaced(build, origin, cache, caplog, damage):
    url = origin.serve("/", news_page())
    await build(url)
    path = cache.files()[0].path
    path.write_bytes(damage(path.read_bytes()))
    assert [(await build(url)).cache_state for _ in range(2)] == ["miss", "hit"]
    assert "corrupt" in caplog.text


async def test_a_cache_that_cannot_be_written_warns_once(build, origin, cache, caplog):
    cache.folder.write_text("a file in the folder's place")
    for _ in range(2):
        assert titles((await build(origin.serve("/", news_page()))).feed) == TITLES
    assert caplog.text.count("without the cache") == 1


@pytest.mark.parametrize("bound", [{"max_entries": 2}, {"max_bytes": 1000}])
def test_bounds_drop_the_oldest_and_spare_other_files(tmp_path, bound):
    cache = DiskCache(tmp_path, **bound)
    (tmp_path / "notes.txt").write_text("mine")
    for number in range(5):
        cache.put(str(number), f"https://a.example/{number}", {}, bytes(range(256)))
        for file in cache.files():
            os.utime(file.path, (0, file.stored_at - 60))
    assert [file.label[-1] for file in cache.files()][:2] == ["4", "3"]
    assert cache.get("1") is None
    assert cache.clear() in (2, 3)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("body", "content_type", "code", "words"),
    [
        (SHELL, "text/html", "javascript_shell", "--render"),
        ("<p>We use cookies.</p><button>Agree</button>", "text/html", "consent_wall", "--cookies"),
        ("<input type=password>", "text/html", "login_wall", "--cookies"),
        ("<p>Checking your browser</p>", "text/html", "bot_challenge", "--cookies"),
        (b"%PDF-1.7", "text/html", "not_html", "is a PDF"),
        (b"\0\0\0 ftypisom", "video/mp4", "not_html", "binary"),
        ("Just words", "text/plain", "not_html", "plain text"),
    ],
)
async def test_what_stands_in_the_way_is_named(build, origin, body, content_type, code, words):
    with pytest.raises(FeedwrightError, match=words) as caught:
        await build(origin.serve("/", body, content_type=content_type))
    assert caught.value.code == code


async def test_extraction_in_another_process(origin):
    urls = (
        origin.serve("/", news_page(), content_type="application/octet-stream"),
        origin.serve("/app", SHELL),
    )
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        async with Fetcher() as fetcher:
            pipeline = Pipeline(fetcher, executor=pool)
            feed, error = await pipeline.build_each(
                [FeedDefinition(url, Settings(), typed=True) for url in urls]
            )
    assert titles(feed) == TITLES
    assert isinstance(error, ScriptShellError)


def json_feed(host, *entries):
    items = [
        {
            "id": str(number),
            "title": title,
            "url": link,
            "date_published": day and f"2026-03-0{day}T10:00:00Z",
        }
        for number, (title, link, day) in enumerate(entries)
    ]
    document = {"version": "https://jsonfeed.org/version/1.1", "title": host, "items": items}
    return extract(json.dumps(document), f"https://{host}/feed.json")


def test_merging_keeps_each_story_once_with_an_id_of_its_own():
    one = json_feed(
        "a.example", ("Both", "https://c.example/x/", 2), ("Undated", "/u", None), ("Old", "/o", 1)
    )
    two = json_feed(
        "b.example", ("New", "/n", 3), ("Both, retitled", "http://www.c.example/x?utm_source=b", 2)
    )
    merged = merge_feeds([one, two])
    assert (merged["title"], titles(merged)) == ("a.example + b.example", ["New", "Both", "Old", "Undated"])
    assert len({item["unique_id"] for item in merged["items"]}) == 4


def test_merging_keeps_entries_that_share_a_link():
    one = json_feed("a.example", ("1.0", "/changes", 1), ("1.1", "/changes", 2))
    two = json_feed("a.example", ("1.1", "/changes", 2), ("1.2", "/changes", 3))
    assert titles(merge_feeds([one, two])) == ["1.2", "1.1", "1.0"]


async def test_validators_do_not_vouch_for_another_page(build, origin):
    origin.serve("/old", news_page(), etag='"1"')
    origin.serve("/new", news_page().replace("Harbour", "Iron"), etag='"1"')
    await build(origin.redirect("/", "/old"))
    assert titles((await build(origin.redirect("/", "/new"), content_ttl=0)).feed)[0].startswith("Iron")

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

import feedwright
from feedwright.dates import DateReader
from feedwright.extraction.embedded import json_lists, read_response_recipe
from tests.support.embedded import EXPECTED, POSTS, SLUGS, STORIES, date_reader, summary

API = "https://example.org/api/news"


def best_of(value, url=API, dates=None):
    content, dates = json.dumps(value).encode(), dates or date_reader()
    best = json_lists(content, url, dates)[0]
    assert read_response_recipe(best.recipe, content, url, dates) == best.drafts
    return best


def test_wordpress():
    posts = [
        {
            "id": index,
            "date": f"{day}T12:00:00",
            "date_gmt": f"{day}T10:00:00",
            "modified_gmt": "2026-03-30T00:00:00",
            "guid": {"rendered": f"https://example.org/?p={index}"},
            "link": link,
            "title": {"rendered": title},
            "excerpt": {"rendered": f"<p>It&#8217;s story {index}</p>"},
            "author": 4,
            "_links": {"self": [{"href": f"https://example.org/wp-json/wp/v2/posts/{index}"}]},
            "_embedded": {"author": [{"name": "Desk"}], "wp:featuredmedia": [{"source_url": "/a.jpg"}]},
        }
        for index, (title, link, day) in enumerate(EXPECTED)
    ]
    in_tokyo = DateReader(now=datetime(2026, 4, 1, tzinfo=UTC), zone=ZoneInfo("Asia/Tokyo"))
    best = best_of(posts, "https://example.org/wp-json/wp/v2/posts", in_tokyo)
    first = best.drafts[0]
    assert (best.strategy, summary(best.drafts)) == ("json", EXPECTED)
    assert first.pubdate == datetime(2026, 3, 20, 10, tzinfo=UTC)
    assert (first.description, first.author, first.image) == (
        "It’s story 0",
        "Desk",
        "https://example.org/a.jpg",
    )


def test_discourse():
    topics = [
        {
            "id": index,
            "title": title,
            "slug": slug,
            "posts_count": 2,
            "last_posted_at": "2026-03-30",
            "created_at": day,
        }
        for index, (title, slug, day) in enumerate(STORIES, 1)
    ]
    response = {"topic_list": {"more_topics_url": "/latest?page=1", "topics": topics}}
    best = best_of(response, "https://example.org/latest.json")
    assert summary(best.drafts)[0][1:] == (f"https://example.org/t/{SLUGS[0]}/1", "2026-03-20")
    assert best.next_url == "https://example.org/latest.json?page=1"


def test_reddit_like():
    children = [
        {"data": {"title": title, "url": f"https://elsewhere.example/{slug}", "permalink": f"/news/{slug}"}}
        for title, slug, _ in STORIES
    ]
    for child, (_, _, day) in zip(children, STORIES, strict=True):
        child["data"]["created_utc"] = datetime.fromisoformat(f"{day}T09:00Z").timestamp()
    best = best_of(
        {"data": {"after": "t3_c", "children": children}}, "https://example.org/new.json?after=t3_a&n=3"
    )
    assert summary(best.drafts) == EXPECTED
    assert best.next_url == "https://example.org/new.json?n=3&after=t3_c"


@pytest.mark.parametrize(
    ("paging", "expected"),
    [
        ({"next": f"{API}?page=2"}, f"{API}?page=2"),
        ({"links": {"next": {"href": "?offset=3"}}}, f"{API}?offset=3"),
        ({"meta": {"pagination": {"next_page": 2}}}, f"{API}?page=2"),
        ({"next": None}, None),
        ({"next": API}, None),
    ],
)
def test_next_page(paging, expected):
    assert best_of({"results": POSTS, **paging}).next_url == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(encoding):
    assert summary(json_lists(json.dumps(POSTS).encode(encoding), API, date_reader())[0].drafts) == EXPECTED


@pytest.mark.parametrize(
    "content", [b"", b"null", b"[]", b'{"error": "no"}', b"<html>", b"\xff\x00", b"[" * 100_000]
)
def test_no_list(content):
    assert json_lists(content, API, date_reader()) == []


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_a_list_past_the_limit_keeps_its_newest_items(step, monkeypatch):
    monkeypatch.setattr("feedwright.model.feed.MOST_ITEMS", 30)
    posts = [
        {
            "title": f"Berth {n} of the east basin opens",
            "url": f"/news/berth-{n}",
            "date": f"{1980 + n}-03-04",
        }
        for n in range(40)
    ][::step]
    feed = feedwright.extract(json.dumps(posts), API)
    assert [item["pubdate"].year for item in feed["items"]] == list(range(1990, 2020))[::step]
    assert "only the newest 30" in feed["provenance"]["warnings"][0]

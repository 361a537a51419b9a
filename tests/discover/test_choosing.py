import json

import pytest

from feedwright import FetchError, Settings
from feedwright.discover import choose_source
from feedwright.fetch.fetcher import Fetcher
from feedwright.model.fetch_errors import ConnectError, TlsError
from feedwright.model.response import Response
from feedwright.pipeline.definition import FeedDefinition
from feedwright.pipeline.steps import Pipeline
from tests.support.feed_sites import (
    COMMENTS,
    a,
    declare,
    install,
    listing,
    news_sitemap,
    page,
    rss,
    sitemap,
    stories,
    text,
)
from tests.support.origin import Reply

SPORT = stories("sport")
EVERYTHING = [story for day in zip(SPORT, stories("arts"), stories("town"), strict=True) for story in day]
COUNTED = [(title, f"/click/{number}", date) for number, (title, _, date) in enumerate(SPORT)]
POSTS = [
    {
        "id": number,
        "date_gmt": f"{date:%Y-%m-%dT%H:%M:%S}",
        "link": f"{{origin}}{path}",
        "title": {"rendered": title},
    }
    for number, (title, path, date) in enumerate(SPORT)
]
SPORT_PAGE = page(listing(SPORT), declare("/a"))

CASES = {
    "a feed that covers the page": ("/sport", {"/sport": SPORT_PAGE, "/a": rss("S", SPORT)}, "feed", "/a"),
    "a shorter feed": ("/sport", {"/sport": SPORT_PAGE, "/a": rss("S", SPORT[:2])}, "feed", "/a"),
    "a feed that links through a counter": (
        "/sport",
        {"/sport": SPORT_PAGE, "/a": rss("S", COUNTED)},
        "feed",
        "/a",
    ),
    "a feed of other stories": ("/sport", {"/sport": SPORT_PAGE, "/a": rss("Arts")}, "page", "/sport"),
    "a feed of everything, for a section": (
        "/sport",
        {"/sport": SPORT_PAGE, "/a": rss("All", EVERYTHING)},
        "page",
        "/sport",
    ),
    "a feed of everything, for the front page": (
        "/",
        {"/": SPORT_PAGE, "/a": rss("All", EVERYTHING)},
        "feed",
        "/a",
    ),
    "a feed of comments": (
        "/",
        {"/": page(listing(stories("main")), declare("/a")), "/a": rss("C", COMMENTS)},
        "page",
        "/",
    ),
    "a front page with no list": ("/", {"/": page(head=declare("/a")), "/a": rss("Main")}, "feed", "/a"),
    "a news page": ("/", {"/": page(a("/n", "Noticias")), "/n": page(listing(SPORT))}, "news-page", "/n"),
    "a news page beside a dead feed": (
        "/",
        {
            "/": page(a("/n", "News"), declare("/a")),
            "/n": page(listing(SPORT)),
            "/a": rss("Old", stories("old", age=900)),
        },
        "news-page",
        "/n",
    ),
    "the WordPress API": (
        "/",
        {
            "/": page(headers={"Link": '<{origin}/wp-json/>; rel="https://api.w.org/"'}),
            "/wp-json/wp/v2/posts": Reply(json.dumps(POSTS), content_type="application/json"),
        },
        "wordpress-api",
        "/wp-json/wp/v2/posts?per_page=20",
    ),
    "a news sitemap": (
        "/",
        {
            "/": page(),
            "/robots.txt": text("Sitemap: {origin}/map.xml"),
            "/map.xml": sitemap("/latest.xml", root="sitemapindex", entry="sitemap"),
            "/latest.xml": news_sitemap(SPORT),
        },
        "news-sitemap",
        "/latest.xml",
    ),
}


async def choose(url):
    async with Fetcher() as fetcher:
        return await choose_source(fetcher, FeedDefinition(url, Settings(), typed=True))


@pytest.mark.parametrize("name", CASES)
async def test_the_choice_gives_stories(origin, name):
    start, routes, kind, path = CASES[name]
    install(origin, routes)
    choice = await choose(origin.url(start))
    assert (choice.kind, choice.url) == (kind, origin.url(path))
    async with Fetcher() as fetcher:
        built = await Pipeline(fetcher).build(FeedDefinition(choice.url, Settings(), typed=True))
    assert built.feed["items"] == choice.feed["items"] != []


@pytest.mark.parametrize(("reply", "kind"), [(rss("Main"), "feed"), (news_sitemap(SPORT), "news-sitemap")])
async def test_a_feed_is_taken_as_it_is(origin, reply, kind):
    install(origin, {"/a": reply, "/": page(head=declare("/b")), "/b": rss("Other")})
    choice = await choose(origin.url("/a"))
    assert (choice.kind, choice.url, origin.hits("/")) == (kind, origin.url("/a"), [])


async def test_the_login_goes_with_the_feed(origin):
    install(origin, {"/": page(head=declare("/a")), "/a": rss("Main")})
    assert (await choose(f"http://ada:pw@{origin.host}:{origin.port}")).url == origin.url("/a").replace(
        "//", "//ada:pw@"
    )


async def test_a_site_with_nothing_and_a_missing_page(origin):
    install(origin, {"/": page()})
    choice = await choose(origin.url())
    assert (choice.url, choice.feed) == (origin.url(), None)
    with pytest.raises(FetchError, match="404"):
        await choose(origin.url("/gone"))


async def test_a_bare_host_falls_back_to_http_only_if_nothing_listens():
    class PlainOnly(Fetcher):
        def __init__(self, refusal):
            super().__init__()
            self.refusal = refusal

        async def fetch(self, url, options, validators=None):
            if url.startswith("https:"):
                raise self.refusal
            return Response(url=url, body=rss("Main").body.replace("{origin}", "").encode())

    bare, full = (FeedDefinition(url, Settings()) for url in ("town.example/a", "https://town.example/a"))
    assert (await choose_source(PlainOnly(ConnectError("Refused.")), bare)).url == "http://town.example/a"
    for refusal, request in ((TlsError("Expired."), bare), (ConnectError("Refused."), full)):
        with pytest.raises(type(refusal)):
            await choose_source(PlainOnly(refusal), request)

import json
import ssl

import pytest
import trustme
from aiohttp import ClientTimeout
from lxml import etree
from yarl import URL

from feedwright import FeedService, Settings
from feedwright.api.feedsearch import output_opml, search, search_async, search_with_info
from tests.support.feed_sites import SITES, TODAY, a, declare, install, page, rss
from tests.support.origin import Origin, Reply

UNPACED = {"requests_per_host_per_sec": 0}


def titles(url, *arguments, **options):
    return [feed.title for feed in search(url, *arguments, **UNPACED, **options)]


def test_a_feed_is_described(origin):
    channel = (
        '<language>de</language><atom:link rel="self" href="{origin}/a"/><copyright>Eastport</copyright>'
        "<generator>Quill</generator><itunes:author>Ada</itunes:author><itunes:explicit>yes</itunes:explicit>"
        '<itunes:image href="{origin}/cover.png"/><itunes:category text="News"/>'
    )
    feed = rss("Show", channel=channel, headers={"Link": "<{origin}/hub>; rel=hub"})
    feed.body = feed.body.replace("</item>", '<enclosure url="/a.mp3" type="audio/mpeg"/></item>')
    home = page(head=declare("/a") + '<link rel="shortcut icon" href="/i">', title="Home | Eastport")
    install(origin, {"/": home, "/a": feed, "/i": Reply(b"\x89PNG", content_type="text/plain")})
    (info,) = search(URL(origin.url()), **UNPACED)
    assert (info.url, info.last_updated) == (URL(origin.url("/a")), TODAY)
    assert json.loads(json.dumps(info.serialize())) == {
        "url": origin.url("/a"),
        "title": "Show",
        "description": "All of Show",
        "version": "rss20",
        "link": origin.url(),
        "language": "de",
        "author": "Ada",
        "copyright": "Eastport",
        "generator": "Quill",
        "tags": ["News"],
        "image": origin.url("/cover.png"),
        "is_explicit": True,
        "new_feed_url": None,
        "item_count": 5,
        "last_updated": TODAY.isoformat(),
        "velocity": 1.0,
        "site_name": "Eastport",
        "site_url": origin.url(""),
        "favicon": origin.url("/i"),
        "favicon_data_uri": "data:image/png;base64,iVBORw==",
        "is_push": True,
        "is_podcast": True,
        "hubs": [origin.url("/hub")],
        "content_type": "application/rss+xml",
        "content_length": len(feed.body.replace("{origin}", origin.url(""))),
        "bozo": 0,
        "self_url": origin.url("/a"),
        "score": info.score,
    }
    assert etree.fromstring(output_opml([info])).find("body/outline").get("xmlUrl") == origin.url("/a")


def test_an_error_page_is_no_favicon_and_a_repaired_feed_is_bozo(origin):
    install(origin, SITES["ill-formed feed"].routes | {"/favicon.ico": page("<svg></svg>")})
    (info,) = search(origin.url(), **UNPACED)
    assert (info.favicon, info.favicon_data_uri, info.bozo) == (None, "", 1)


def test_try_urls_governs_guessing(origin):
    install(origin, {"/": page(), "/atom.xml": rss("Usual"), "/own/path": rss("Own")})
    assert titles(origin.url()) == []
    assert titles(origin.url(), ["/own/path"]) == ["Own"]
    assert not origin.hits("/atom.xml")
    assert titles(origin.url(), True) == ["Usual"]


def test_try_urls_guesses_even_beside_a_declared_feed(origin):
    install(origin, SITES["unlinked beside a declared one"].routes)
    assert titles(origin.url(), True) == ["Main", "Atom"]


def test_crawl_hosts(origin):
    install(origin, SITES["only the home page declares it"].routes)
    assert titles(origin.url("/2026/story"), crawl_hosts=False) == []
    assert not origin.hits("/")


@pytest.mark.parametrize(("depth", "found"), [(1, []), (2, []), (3, ["Main"]), (0, ["Main"])])
def test_max_depth(origin, depth, found):
    install(origin, SITES["index page two links away"].routes)
    assert titles(origin.url(), max_depth=depth) == found
    assert bool(origin.hits("/subscribe")) == (depth != 1)


def test_full_crawl_follows_every_link(origin):
    install(origin, {"/": page(a("/team", "Team")), "/team": page(head=declare("/a")), "/a": rss("Team")})
    assert (titles(origin.url()), titles(origin.url(), full_crawl=True)) == ([], ["Team"])


def test_an_endless_site_is_left(origin):
    origin.handle("*", lambda request: page(f"<p>{request.path}</p>" + a("x/rss.html", "RSS")))
    assert titles(origin.url(), max_depth=0) == []
    assert len(origin.requests) < 30


async def test_a_list_of_sites_gives_each_feed_once(origin, other_origin):
    for server in (origin, other_origin):
        install(server, SITES["link element"].routes)
    urls = [origin.url(), origin.url("/news.xml"), other_origin.url(), origin.url("/gone"), "no address"]
    expected = [origin.url("/news.xml"), other_origin.url("/news.xml")]
    assert [str(feed.url) for feed in await search_async(urls, **UNPACED)] == expected
    assert [str(feed.url) for feed in search(urls, **UNPACED)] == expected


def test_concurrency(origin):
    feeds = {f"/{number}": rss(f"Desk {number}", delay=0.05) for number in range(9)}
    install(origin, {"/": page(head="".join(map(declare, feeds))), **feeds})
    assert len(titles(origin.url(), concurrency=3)) == 9
    assert 1 < origin.most_at_once <= 3


def test_delay_lies_between_all_requests(origin):
    install(origin, SITES["four formats"].routes)
    assert len(titles(origin.url(), delay=0.1)) == 4
    assert origin.requests[-1].at - origin.requests[0].at > 0.1 * (len(origin.requests) - 1.5)


def test_what_was_found_is_returned_when_time_runs_out(origin):
    install(
        origin,
        {"/": page(head=declare("/a") + declare("/b")), "/a": rss("Late", delay=20), "/b": rss("Soon")},
    )
    assert titles(origin.url(), total_timeout=1, request_timeout=60) == ["Soon"]


def test_request_options_reach_the_server(origin):
    install(origin, SITES["link element"].routes)
    options = {
        "user_agent": "Ada/1",
        "headers": {"X-Key": "1"},
        "respect_robots": False,
        "favicon_data_uri": False,
    }
    assert titles(origin.url(), **options) == ["Main"]
    assert [(r.path, r.headers["User-Agent"], r.headers["X-Key"]) for r in origin.requests] == [
        ("/", "Ada/1", "1"),
        ("/news.xml", "Ada/1", "1"),
    ]
    assert titles(origin.url(), max_content_length=400) == []
    assert titles(origin.url(), allowed_domains=["town.example"]) == []
    with pytest.raises(TypeError, match="max_dept"):
        search(origin.url(), max_dept=1)


def test_certificates_are_verified_by_default(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Origin(tls=context) as origin:
        install(origin, SITES["link element"].routes)
        refused = search_with_info(origin.url())
        assert (refused.feeds, refused.root_error.error_type) == ([], "ssl_error")
        assert titles(origin.url(), ssl=False) == ["Main"]
        assert titles(origin.url(), settings=Settings(ca_file=str(tmp_path / "ca.pem"))) == ["Main"]


def test_root_error_and_stats(origin):
    install(origin, SITES["dead link and feedback"].routes)
    failed = search_with_info(origin.url("/gone"), **UNPACED)
    assert (failed.root_error.error_type.value, failed.root_error.status_code, failed.stats) == (
        "http_error",
        404,
        None,
    )
    result = search_with_info(origin.url(), include_stats=True, **UNPACED)
    assert (result.root_error, result.stats["status_codes"]) == (None, {200: 2, 404: 3})


@pytest.mark.parametrize(
    "path", ["/feed?url=http%3A%2F%2Fa.example%2F", "/news.html", "/logo.png", "/sitemap.xml"]
)
@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/html", None])
def test_an_address_that_answers_with_a_feed_is_that_feed(origin, path, content_type):
    install(origin, {path: rss("Here", content_type=content_type)})
    assert titles(origin.url(path)) == ["Here"]


def test_a_feed_that_shows_browsers_a_page_is_read_as_the_feed(origin):
    feed = Reply(rss("Here").body.replace("{origin}", origin.url("")), content_type="application/rss+xml")
    origin.handle("/a", lambda request: feed if "rss+xml" in request.headers["Accept"] else page())
    assert titles(origin.url("/a")) == ["Here"]
    assert FeedService().get_feed(origin.url("/a"))["provenance"]["strategy"] == "native_feed"


@pytest.mark.parametrize("path", ["/sitemap.php?as=1", "/opensearch/latest", "/export.js"])
def test_a_link_called_rss_is_tried_whatever_its_address(origin, path):
    install(origin, {"/": page(a(path, "RSS")), path: rss("Here")})
    assert titles(origin.url()) == ["Here"]


@pytest.mark.parametrize("name", ["total_timeout", "request_timeout"])
def test_a_time_out_may_be_aiohttp_s(origin, name):
    url = origin.serve("/", "late", delay=20)
    result = search_with_info(url, max_retries=0, **{name: ClientTimeout(total=0.2)})
    assert result.root_error.error_type.value == "timeout"

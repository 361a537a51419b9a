"""newsworker 1.4.0's routes, headers and errors."""

import re

import pytest

from feedwright.formats import FORMATS
from tests.support.news import TITLES, news_page
from tests.support.origin import Origin
from tests.support.server import serving

TOKEN = "a-token-for-this-test-only"
KEY = {"X-API-Key": TOKEN}


@pytest.fixture(scope="module")
def site():
    with Origin() as site:
        site.serve("/news", news_page())
        yield site


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("server")
    with serving(home, api_tokens=[TOKEN], metrics_enabled=True, content_ttl=120) as server:
        yield server


def test_a_feed(server, site):
    path = f"/feed?url={site.url('/news')}"
    answer = server.get(f"{path}&diagnostics=1&refresh=1", KEY | {"X-Request-ID": "mine-1"})
    headers = answer.headers
    assert headers.get_content_type() == "application/atom+xml"
    assert (headers["ETag"][:2], headers["X-Request-ID"]) == ("W/", "mine-1")
    assert "max-age=120" in headers["Cache-Control"]
    assert 0 < float(headers["X-Feedwright-Confidence"]) <= 1
    assert "X-Feedwright-Warnings" in headers
    assert "Last-Modified" in headers
    assert server.get(path, KEY | {"If-None-Match": server.get(path, KEY).headers["ETag"]}).status == 304
    for fmt in FORMATS:
        assert TITLES[0] in server.get(f"{path}&format={fmt}", {"Authorization": f"Bearer {TOKEN}"}).text


def test_the_form_and_its_preview(server, site):
    browser = KEY | {"Accept": "text/html"}
    assert server.get("/").headers.get_content_type() == "text/plain"
    assert "<form" in server.get("/", browser).text
    assert TITLES[0] in server.get(f"/?url={site.url('/news')}&format=rss", browser).text


def test_health(server):
    assert server.get("/health").json() == server.get("/health/live").json()
    assert server.get("/health").json().keys() == {"status", "version"}
    ready = server.get("/health/ready", KEY).json()
    assert ready.keys() >= {"status", "version", "cache", "workers"}
    assert ready["cache"].keys() == {"directory", "content", "specs"}
    assert ready["workers"] == {"limit": 8, "available": 8}


def test_metrics(server):
    server.get("/feed", KEY)
    names = set(re.findall(r"^feedwright_(\w+)", server.get("/metrics", KEY).text, re.MULTILINE))
    assert names >= {"feed_requests_total", "feed_seconds_count", "rate_limited_total", "active_feed_builds"}


@pytest.mark.parametrize(
    "path", ["/", "/health", "/health/live", "/health/ready", "/metrics", "/feed?url=SITE"]
)
@pytest.mark.parametrize("accept", ["*/*", "text/html"])
def test_head(server, site, path, accept):
    answer = server.request("HEAD", path.replace("SITE", site.url("/news")), KEY | {"Accept": accept})
    assert (answer.status, answer.body) == (200, b"")


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/feed", KEY, 400),
        ("/feed?url=SITE/news&format=doc", KEY, 400),
        (f"/feed?url=SITE/news&token={TOKEN}", {}, 401),
        ("/metrics", {}, 401),
        ("/nothing", KEY, 404),
        ("/feed?url=SITE/missing", KEY, 502),
    ],
)
def test_problems(server, site, path, headers, status):
    answer = server.get(path.replace("SITE", site.url("")), headers)
    assert (answer.status, answer.headers.get_content_type()) == (status, "application/problem+json")
    assert answer.json().keys() >= {"type", "title", "status", "detail", "request_id"}
    assert answer.json()["request_id"] == answer.headers["X-Request-ID"]

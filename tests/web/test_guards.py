import hmac
from urllib.parse import urlencode

import pytest

from feedwright.model.errors import SettingsError
from feedwright.settings import Settings
from feedwright.web.app import create_app
from feedwright.web.limits import RateLimit
from feedwright.web.problems import RateLimitedError
from feedwright.web.served.links import Links
from feedwright.web.served.query import FeedQuery
from tests.support.news import news_page
from tests.support.server import serving

TOKEN, KEY = "a-token-for-the-harbour", "a signing key of some length"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    values = {"api_tokens": ["another", TOKEN], "feed_signing_key": KEY, "metrics_enabled": True}
    with serving(tmp_path_factory.mktemp("guarded"), **values) as running:
        yield running


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """It may fetch from no private address."""
    values = {
        "allowed_hosts": [],
        "private_hosts": [],
        "cors_allowed_origins": ["https://app.example"],
    }
    with serving(
        tmp_path_factory.mktemp("local"), public_base_url="https://feeds.example/n", **values
    ) as running:
        yield running


def test_every_route_of_the_api_needs_a_token(guarded):
    paths = guarded.get("/openapi.json").json()["paths"]
    calls = [(method.upper(), path) for path, methods in paths.items() for method in methods]
    calls += [("GET", path) for path in ("/feeds.opml", "/metrics", "/feed?url=", f"/api/tags?token={TOKEN}")]

    assert len(calls) > 20
    assert {guarded.request(*call).status for call in calls} == {401}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (BEARER, 200),
        ({"Authorization": f"bearer {TOKEN}"}, 200),
        ({"X-API-Key": TOKEN}, 200),
        ({"X-API-Key": TOKEN[:-1]}, 401),
        ({"X-API-Key": "é"}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Cookie": "feedwright_session=99999999999.00"}, 401),
    ],
)
def test_tokens(guarded, headers, status):
    assert guarded.get("/api/tags", headers).status == status


def test_a_session_holds_in_another_process_until_its_token_goes(guarded, tmp_path):
    cookie = guarded.request("POST", "/sign-in", FORM, urlencode({"token": TOKEN})).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie

    for tokens, status in (([TOKEN], 200), (["another"], 401)):
        with serving(tmp_path, api_tokens=tokens) as other:
            assert other.get("/api/tags", {"Cookie": cookie.partition(";")[0]}).status == status


def test_signing_out_ends_that_session_in_every_process_and_no_other(tmp_path):
    def signed_in(server):
        answer = server.request("POST", "/sign-in", FORM, urlencode({"token": TOKEN}))
        return {"Cookie": answer.headers["Set-Cookie"].partition(";")[0]}

    with serving(tmp_path, api_tokens=[TOKEN]) as first, serving(tmp_path, api_tokens=[TOKEN]) as second:
        copied, other = signed_in(first), signed_in(first)
        assert second.get("/api/tags", copied).status == 200
        first.request("POST", "/sign-out", copied)
        assert [one.get("/api/tags", copied).status for one in (first, second)] == [401, 401]
    with serving(tmp_path, api_tokens=[TOKEN]) as restarted:
        assert [restarted.get("/api/tags", one).status for one in (copied, other)] == [401, 200]


def test_guessing_is_slowed_and_stops_no_reader(tmp_path, origin):
    with serving(tmp_path, api_tokens=[TOKEN]) as server:
        link = Links(server.context.settings).feed(FeedQuery(urls=(origin.serve("/news", news_page()),)))
        statuses = [server.get("/api/tags", {"X-API-Key": f"guess {n}"}).status for n in range(35)]

        assert (statuses[0], statuses[-1]) == (401, 429)
        assert server.get(link).status == 200
        assert server.get(link.partition("&sig")[0]).status == 401


def test_a_link_that_newsworker_signed_is_good(guarded, origin):
    url = origin.serve("/news?page=1&q=é", news_page())
    origin.serve("/news", news_page())
    signature = hmac.new(KEY.encode(), f"rss\n{url}".encode(), "sha256").hexdigest()[:32]
    link = "/feed?" + urlencode({"url": url, "format": "RSS", "sig": signature})

    answer = guarded.get(link)

    assert (answer.status, answer.headers["Cache-Control"]) == (200, "private, max-age=3600")
    assert guarded.get(link + "&refresh=1").status == 401
    assert guarded.get(link + "&refresh=1", BEARER).status == 200
    assert signature not in guarded.get(link.partition("&sig")[0], BEARER).text


@pytest.mark.parametrize("query", [{}, {"limit": 3, "include": ("a&b=c",)}])
def test_a_signature_covers_every_parameter(guarded, origin, query):
    url = origin.serve("/news", news_page())
    link = Links(guarded.context.settings).feed(FeedQuery(urls=(url,), **query))
    changes = {
        "url": url,
        "format": "rss",
        "limit": 2,
        "since": "3d",
        "q": "x",
        "include": "x",
        "exclude": "x",
    }

    assert guarded.get(link + "&utm_source=reader").status == 200
    for change in (changes | {"full_text": 1, "example": "x"}).items():
        assert guarded.get(f"{link}&{urlencode([change])}").status == 401


def test_a_short_address_is_enough_for_a_reader(guarded, origin):
    given = {"url": origin.serve("/news", news_page())}
    source = guarded.request("POST", "/api/sources", BEARER, data=given).json()

    assert guarded.get(source["feed_url"]).status == 200


def test_another_interface_needs_a_token_or_consent():
    with pytest.raises(SettingsError, match="--open"):
        create_app(Settings(host="0.0.0.0", feed_signing_key=KEY))
    for values in ({"api_tokens": [TOKEN]}, {"open_access": True}):
        assert create_app(Settings(host="0.0.0.0", **values)).title == "Feedwright"


@pytest.mark.parametrize(
    "values", [{"feed_signing_key": "short"}, {"api_tokens": [" "]}, {"public_base_url": "feeds.example"}]
)
def test_weak_or_wrong_settings_are_refused(values):
    with pytest.raises(SettingsError, match=next(iter(values))):
        Settings(**values)


def test_a_private_address_is_refused_on_every_route(local, origin):
    url = origin.serve("/news", news_page())
    answers = [
        local.get(f"/feed?url={url}"),
        local.get(f"/feed?url={url.replace('127.0.0.1', 'localhost')}"),
        local.get(f"/api/scan?url={url}"),
        local.request("POST", "/api/sources", data={"url": url}),
        local.request("POST", "/api/sources/import", body=url),
    ]

    assert {(answer.status, answer.json()["code"]) for answer in answers} == {(400, "blocked_address")}
    assert not origin.requests


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8787", 200),
        ("[::1]:8787", 200),
        ("Feeds.Example", 200),
        ("rebound.example", 400),
        ("localhost.rebound.example", 400),
        ("localhost/x", 400),
    ],
)
def test_the_server_answers_to_its_own_names(local, host, status):
    assert local.get("/api/tags", {"Host": host}).status == status
    assert local.get("/health", {"Host": host}).status == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://localhost:1", "Host": "localhost:1"}, 200),
        ({"Origin": "https://feeds.example"}, 200),
        ({"Origin": "https://app.example", "Sec-Fetch-Site": "cross-site"}, 200),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://localhost:2", "Host": "localhost:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_another_site_cannot_change_anything(local, headers, status):
    assert local.request("POST", "/api/outbox/retry", headers).status == status


def test_cors_is_for_the_listed_origins(local):
    def allowed(origin):
        asked = {"Origin": origin, "Access-Control-Request-Method": "PATCH"}
        answers = (
            local.request("OPTIONS", "/api/sources/x", asked),
            local.get("/api/tags", {"Origin": origin}),
        )
        return {answer.headers["Access-Control-Allow-Origin"] for answer in answers}

    assert (allowed("https://app.example"), allowed("https://other.example")) == (
        {"https://app.example"},
        {None},
    )


def test_every_answer_has_the_security_headers_and_an_id(local):
    for path in ("/", "/nothing", "/api/tags"):
        headers = local.get(path, {"X-Request-ID": "<not an id>"}).headers
        assert "default-src 'self'" in headers["Content-Security-Policy"]
        assert (headers["X-Content-Type-Options"], len(headers["X-Request-ID"])) == ("nosniff", 16)


def test_a_rebound_name_is_not_told_the_cache_s_folder(local):
    assert "cache" in local.get("/health/ready").json()
    assert "cache" not in local.get("/health/ready", {"Host": "rebound.example"}).json()


def test_a_browser_is_not_asked_for_a_token_that_cannot_exist(tmp_path):
    with serving(tmp_path, feed_signing_key=KEY) as server:
        answer = server.get("/feed?url=", {"Accept": "text/html"})

    assert (answer.status, "no valid signature" in answer.text) == (401, True)


def test_a_huge_body_is_refused(local):
    answer = local.request("POST", "/api/sources", {"Content-Type": "application/json"}, b" " * (2**22 + 1))

    assert answer.status == 413


@pytest.mark.parametrize(("trusted", "other_client"), [(True, 200), (False, 429)])
def test_the_rate_limit_is_for_each_client(tmp_path, trusted, other_client):
    values = {"rate_limit_per_minute": 1, "rate_limit_burst": 2, "trust_proxy_client_ip": trusted}
    with serving(tmp_path, **values) as server:
        answers = [server.get("/", {"X-Forwarded-For": f"10.0.0.{n}, 203.0.113.1"}) for n in range(3)]

        assert [answer.status for answer in answers] == [200, 200, 429]
        assert 0 < int(answers[2].headers["Retry-After"]) <= 60
        assert server.get("/", {"X-Forwarded-For": "203.0.113.2"}).status == other_client
        assert server.get("/health").status == 200


def test_an_allowance_refills_and_covers_an_ipv6_network():
    now = [100.0]
    limit = RateLimit(60, 1, lambda: now[0])
    limit.spend("2001:db8::1")
    limit.spend("2001:db8:0:1::1")
    with pytest.raises(RateLimitedError):
        limit.spend("2001:db8::2")
    now[0] += 1
    limit.spend("2001:db8::2")


def test_health_and_metrics(guarded, local, origin):
    guarded.get(f"/feed?url={origin.url('/gone')}", BEARER)
    lines = guarded.get("/metrics", BEARER).text.splitlines()

    assert 'feedwright_feed_requests_total{status="502"} 1.0' in lines
    assert "feedwright_active_feed_builds 0.0" in lines
    assert {"feedwright_failing_sources 0.0", "feedwright_delivery_lag_seconds 0.0"} <= set(lines)
    assert local.get("/metrics").status == 404
    assert guarded.get("/health/live").json()["status"] == "live"
    assert guarded.get("/health/ready").json()["workers"] == {"limit": 8, "available": 8}
    assert "cache" not in guarded.get("/health/ready").json()
    assert set(guarded.get("/health/ready", BEARER).json()["cache"]) == {"directory", "content", "specs"}

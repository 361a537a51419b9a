import gzip
import pickle
import ssl
import sys
import time
import tracemalloc
import zlib
from dataclasses import replace
from itertools import repeat

import brotli
import pytest

from feedwright import InputError, Settings
from feedwright.fetch.options import FetchOptions
from feedwright.model import fetch_errors
from feedwright.model.response import Response, Validators
from tests.support.origin import Origin, Reply

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CODINGS = {
    "gzip": lambda data: gzip.compress(data, 1),
    "deflate": lambda data: zlib.compress(data, 1),
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
}


def drip():
    for _ in range(100):
        time.sleep(0.05)
        yield b"x"


async def test_a_response_has_what_later_steps_need(get, origin):
    headers = {"Cache-Control": "public, s-maxage=5, max-age=60", "Link": ["<a>", "<b>"], "Set-Cookie": "a=1"}
    response = await get(origin.serve("/news", "Hello", etag='"1"', headers=headers) + "#top")
    assert (response.url, response.status, response.body) == (origin.url("/news"), 200, b"Hello")
    assert (response.validators.etag, response.max_age, response.headers["link"]) == ('"1"', 60, "<a>, <b>")
    assert "set-cookie" not in response.headers
    assert pickle.loads(pickle.dumps(response)) == response
    assert "Feedwright/" in origin.requests[0].headers["User-Agent"]


@pytest.mark.parametrize("validator", [{"etag": 'W/"1"'}, {"last_modified": "Sun, 01 Mar 2026 15:04:05 GMT"}])
async def test_conditional_get(get, origin, validator):
    url = origin.serve("/", "Hello", **validator)
    assert (await get(url, validators=(await get(url)).validators)).not_modified
    assert (await get(url, validators=Validators('"0"', "yesterday"))).body == b"Hello"


@pytest.mark.parametrize("coding", CODINGS)
async def test_compressed_pages_are_read_up_to_the_cap(get, origin, coding):
    url = origin.serve("/", CODINGS[coding](b"a" * 5000), headers={"Content-Encoding": coding})
    assert (await get(url, max_content_bytes=5000)).body == b"a" * 5000
    assert coding in origin.requests[0].headers["Accept-Encoding"]
    with pytest.raises(fetch_errors.TooLargeError, match="4,999 bytes"):
        await get(url, max_content_bytes=4999)


@pytest.mark.parametrize("coding", [*CODINGS, None])
async def test_a_bomb_is_never_unpacked_whole(get, origin, coding):
    bomb = CODINGS[coding or "gzip"](bytes(50_000_000))
    url = origin.serve("/", bomb, headers={"Content-Encoding": coding})
    tracemalloc.start()
    try:
        with pytest.raises(fetch_errors.TooLargeError):
            await get(url, max_content_bytes=1_000_000)
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()


async def test_a_gz_file_is_unpacked(get, origin):
    url = origin.serve("/feed.xml.gz", gzip.compress(b"<rss/>"), content_type="application/gzip")
    assert (await get(url)).body == b"<rss/>"


async def test_a_gz_file_that_is_cut_at_the_cap_is_unpacked_as_far_as_that(fetcher, origin):
    text = "".join(f"<loc>/story-{n * n}</loc>" for n in range(20_000)).encode()
    url = origin.serve("/sitemap.xml.gz", gzip.compress(text))
    options = FetchOptions.from_settings(Settings(respect_robots=False, max_content_bytes=5000))
    response = await fetcher.fetch(url, replace(options.for_source(url, typed=True), truncate=True))
    assert response.body == text[:5000]


async def test_an_endless_body_ends_at_the_cap(get, origin):
    with pytest.raises(fetch_errors.TooLargeError):
        await get(origin.serve("/", repeat(b"x" * 10_000, 10_000)), max_content_bytes=50_000)


async def test_a_slow_drip_ends_at_the_deadline(get, origin):
    with pytest.raises(fetch_errors.FetchTimeoutError, match=r"within 0\.3 seconds.*--timeout"):
        await get(origin.serve("/", drip()), request_timeout=0.3)


async def test_one_deadline_covers_all_redirects(get, origin):
    origin.serve("/", status=302, headers={"Location": "/"}, delay=0.1)
    with pytest.raises(fetch_errors.FetchTimeoutError):
        await get(origin.url(), request_timeout=0.3, redirect_limit=20)


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=503),
        Reply(hang_up=True),
        Reply(iter([b"cut"]), headers={"Content-Length": "100"}),
        Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
    ],
)
async def test_a_passing_fault_is_tried_again(get, origin, fault):
    assert (await get(origin.script("/", fault, Reply("Back")))).body == b"Back"


@pytest.mark.parametrize(
    ("status", "requests", "passing"), [(502, 2, True), (404, 1, False), (410, 1, False)]
)
async def test_retries_are_bounded_and_only_for_passing_faults(get, origin, status, requests, passing):
    with pytest.raises(fetch_errors.StatusError, match=str(status)) as caught:
        await get(origin.serve("/", status=status), request_retries=1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (len(origin.requests), error.status, error.passing) == (requests, status, passing)


@pytest.mark.parametrize(
    ("statuses", "permanent"), [((301, 308), True), ((301, 302), False), ((307, 301), False)]
)
async def test_only_permanent_redirects_move_a_source(get, origin, statuses, permanent):
    origin.redirect("/b", origin.serve("/c", "Here"), statuses[1])
    response = await get(origin.redirect("/a", "b", statuses[0]))
    assert (response.url, response.moved_permanently) == (origin.url("/c"), permanent)


@pytest.mark.parametrize(
    ("location", "target"),
    [
        ("/caf\xc3\xa9 news", "/caf%C3%A9%20news"),
        ("/caf\xe9", "/caf%E9"),
        ("/a%2Fb?s=%2B%3D", "/a%2Fb?s=%2B%3D"),
    ],
)
async def test_a_location_goes_back_as_a_browser_sends_it(get, origin, location, target):
    origin.serve("*", "Here")
    await get(origin.redirect("/", location))
    assert origin.requests[-1].target == target


@pytest.mark.parametrize("location", ["/", "mailto:desk@news.test", "", "http://[bad"])
async def test_a_redirect_to_nowhere(get, origin, location):
    with pytest.raises(fetch_errors.RedirectError):
        await get(origin.redirect("/", location), redirect_limit=3)
    assert len(origin.requests) <= 4


@pytest.mark.parametrize(
    ("page", "path"),
    [
        ("""<meta http-equiv="Refresh" content="0; URL='/new'">Moved""", "/new"),
        ('<meta http-equiv="refresh" content="300; url=/new">', "/"),
        ('<meta http-equiv="refresh" content="5; url=/">', "/"),
        ('<noscript><meta http-equiv="refresh" content="0; url=/new"></noscript>', "/"),
        ('<meta http-equiv="refresh" content="0; url=/new">' + "A page of its own. " * 20, "/"),
    ],
)
async def test_only_a_forwarding_page_is_followed(get, origin, page, path):
    origin.serve("/new", "Here")
    assert (await get(origin.serve("/", page))).url == origin.url(path)


async def test_a_missing_host_and_a_closed_port_are_named(get):
    with pytest.raises(fetch_errors.DnsError, match=r"nowhere\.invalid could not be found"):
        await get("http://nowhere.invalid/")
    with Origin() as stopped:
        pass
    with pytest.raises(fetch_errors.ConnectError, match="refused"):
        await get(stopped.url())


async def test_a_challenge_is_told_from_a_refusal_and_not_retried(get, origin):
    with pytest.raises(fetch_errors.BotChallengeError, match="--cookies"):
        await get(origin.serve("/a", "<title>Just a moment...</title>", status=503))
    with pytest.raises(fetch_errors.StatusError, match=r"403 Forbidden.*--user-agent"):
        await get(origin.serve("/b", "<h1>Forbidden</h1>", status=403))
    assert len(origin.requests) == 2


async def test_certificates_are_checked(get, secure_origin, ca_file):
    url = secure_origin.serve("/", "Safe")
    assert (await get(url, verify_tls=False)).body == (await get(url, ca_file=ca_file)).body == b"Safe"
    with pytest.raises(fetch_errors.TlsError, match=r"not trusted.*--insecure"):
        await get(url, respect_robots=True)
    with pytest.raises(fetch_errors.TlsError, match="mismatch"):
        await get(url.replace("127.0.0.1", "other.test"), ca_file=ca_file)
    with pytest.raises(InputError, match="No such file"):
        await get(url, ca_file="missing.pem")


async def test_https_to_a_plain_server_suggests_http(get, origin):
    with pytest.raises(fetch_errors.TlsError, match="http://"):
        await get(origin.url().replace("http:", "https:"), request_timeout=5)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "120"}, 120),
        ({"retry-after": "Sun, 01 Mar 2026 15:05:05 GMT", "date": "Sun, 01 Mar 2026 15:04:05 GMT"}, 60),
        ({"retry-after": "9" * 400}, 2 * 86400),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert Response(url="", body=b"", headers=headers).retry_after == seconds


class TestSend:
    options = FetchOptions.from_settings(
        Settings(block_private_hosts=False, max_content_bytes=4, extra_headers={"X-Key": "for sources"})
    )

    @pytest.mark.parametrize("status", [200, 307, 503])
    async def test_one_request_whatever_the_status(self, fetcher, origin, status):
        url = origin.serve("/hook", "A long answer", status=status, headers={"Location": "/other"})
        response = await fetcher.send("PUT", url, self.options, body=b"{}", headers={"X-Id": "7"})
        (request,) = origin.requests
        assert (response.status, response.body) == (status, b"A lo")
        assert (request.method, request.body, request.headers["X-Id"]) == ("PUT", b"{}", "7")
        assert "X-Key" not in request.headers

    async def test_the_address_policy_holds(self, fetcher, origin):
        with pytest.raises(fetch_errors.BlockedAddressError):
            await fetcher.send("POST", origin.url(), FetchOptions.from_settings(Settings()))
        assert not origin.requests

    async def test_an_error_does_not_show_the_path(self, fetcher, origin):
        with pytest.raises(fetch_errors.BrokenResponseError) as caught:
            await fetcher.send("POST", origin.serve("/bot-hunter2", hang_up=True), self.options, body=b"x")
        assert "hunter2" not in str(caught.value)
        assert len(origin.requests) == 1


async def test_connections_are_kept_alive_for_only_so_many_hosts(get, origin, monkeypatch):
    monkeypatch.setattr("feedwright.fetch.transport._MAX_IDLE_HOSTS", 2)
    origin.serve("/")
    for name in "abca":
        await get(f"http://{name}.test:{origin.port}/")
    assert [request.headers["Connection"] == "close" for request in origin.requests] == [
        False,
        False,
        True,
        False,
    ]


async def test_hundreds_of_headers_are_no_fault_and_thousands_are_named(get, origin):
    def with_headers(count):
        return origin.script(f"/{count}", Reply("News", headers={f"X-{n}": "1" for n in range(count)}))

    assert (await get(with_headers(500))).body == b"News"
    with pytest.raises(fetch_errors.BrokenResponseError, match="more than 1,000 headers"):
        await get(with_headers(1500))


async def test_a_missing_intermediate_certificate_is_named_and_the_hint_works(
    get, authority, ca_file, tmp_path
):
    middle = authority.create_child_ca()
    leaf = middle.issue_cert("127.0.0.1")
    (tmp_path / "leaf.pem").write_bytes(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes())
    (tmp_path / "both.pem").write_bytes(ca_file.read_bytes() + middle.cert_pem.bytes())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "leaf.pem")

    with Origin(tls=context) as site:
        url = site.serve("/", "News")
        with pytest.raises(fetch_errors.TlsError, match="leaves out an intermediate"):
            await get(url, ca_file=ca_file)
        assert (await get(url, ca_file=tmp_path / "both.pem")).body == b"News"

import codecs
import hashlib
import logging
from urllib.request import parse_http_list, parse_keqv_list

import pytest

from feedwright import InputError, Settings
from feedwright.fetch.cookies import cookies_for, read_cookies
from feedwright.fetch.options import FetchOptions
from feedwright.model import fetch_errors
from tests.support.origin import Reply

HEADERS = {
    "Authorization": "Bearer hunter2",
    "x-api-key": "hunter2",
    "Cookie": "a=1",
    "Accept-Language": "de",
}
JAR = (
    "# Netscape HTTP Cookie File\n\n"
    ".news.test\tTRUE\t/\tFALSE\t0\tsession\tabc=\n"
    "#HttpOnly_news.test\tFALSE\t/members\tFALSE\t4102444800\tmember\tyes\n"
    "news.test\tFALSE\t/\tTRUE\t0\tsecure\t1\n"
    "news.test\tFALSE\t/\tFALSE\t1000\texpired\t1\n"
    "other.test\tFALSE\t/\tFALSE\t0\tempty\t\n"
)


def sent(request):
    return {name.lower() for name in HEADERS if name in request.headers}


async def test_headers_follow_a_redirect_only_within_the_origin(get, origin, other_origin):
    origin.redirect("/b", other_origin.redirect("/c", origin.serve("/d", "Back")))
    await get(origin.redirect("/a", "/b"), extra_headers=HEADERS, user_agent="Mine/1", respect_robots=True)
    assert len(sent(origin.hits("/b")[0])) == len(sent(origin.hits("/robots.txt")[0])) == 4
    for request in [*other_origin.requests, *origin.hits("/d")]:
        assert (sent(request), request.headers["User-Agent"]) == ({"accept-language"}, "Mine/1")


async def test_a_sources_credentials_stay_off_the_pages_that_it_links_to(fetcher, origin, other_origin):
    source = origin.url().replace("//", "//ann:p%40ss@")
    options = FetchOptions.from_settings(Settings(extra_headers={"X-Api-Key": "k"})).for_source(
        source, typed=True
    )
    await fetcher.fetch(origin.serve("/story"), options)
    await fetcher.fetch(other_origin.serve("/story"), options)
    assert origin.hits("/story")[0].headers["Authorization"] == "Basic YW5uOnBAc3M="
    assert [sent(request) for request in other_origin.requests] == [set(), set()]


async def test_no_secret_reaches_a_log_or_an_error(get, origin, caplog):
    caplog.set_level(logging.DEBUG)
    url = origin.url("/missing?api_key=hunter2&page=2").replace("//", "//ann:hunter2@")
    with pytest.raises(fetch_errors.StatusError) as caught:
        await get(url, extra_headers=HEADERS)
    assert "page=2" in caplog.text
    assert "hunter2" not in caplog.text + str(caught.value)


@pytest.mark.parametrize("header", [{"X-A": "hunter2\r\nX-B: 2"}, {"X hunter2": "1"}])
def test_a_header_cannot_hold_another(header):
    with pytest.raises(InputError) as caught:
        FetchOptions.from_settings(Settings(extra_headers=header))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    "content",
    [
        JAR.encode(),
        codecs.BOM_UTF8 + JAR.replace("\n", "\r\n").encode(),
        JAR.encode("utf-16"),
        JAR.replace("\t", "    ").partition("\n")[2].encode(),
    ],
)
def test_a_cookie_file_is_matched_as_a_browser_would(tmp_path, content):
    (tmp_path / "jar").write_bytes(content)
    jar = str(tmp_path / "jar")
    assert cookies_for(jar, "https://news.test/members/a") == {
        "session": "abc=",
        "member": "yes",
        "secure": "1",
    }
    assert cookies_for(jar, "http://news.test/membership") == {"session": "abc="}
    assert cookies_for(jar, "https://www.news.test/members") == {"session": "abc="}
    assert cookies_for(jar, "https://fakenews.test/") == {}
    assert cookies_for(jar, "https://other.test/") == {"empty": ""}


async def test_the_cookie_file_is_sent_to_its_hosts_and_read_again(get, origin, tmp_path):
    jar = tmp_path / "jar"
    jar.write_text(JAR)
    origin.redirect("/", origin.serve("/away"))
    await get(f"http://news.test:{origin.port}/", cookies_file=jar, block_private_hosts=False)
    jar.write_text(JAR.replace("abc=", "fresher"))
    await get(f"http://news.test:{origin.port}/away", cookies_file=jar)
    assert [request.headers["Cookie"] for request in origin.requests] == [
        "session=abc=",
        None,
        "session=fresher",
    ]


def test_a_cookie_without_a_name_is_not_named_after_another_field(tmp_path):
    (tmp_path / "jar").write_text(JAR + "\nnews.test\tFALSE\t/\tFALSE\t0\t\ta=b\n")
    assert cookies_for(str(tmp_path / "jar"), "http://news.test/") == {"session": "abc="}


def test_a_wrong_cookie_file_names_its_line(tmp_path):
    (tmp_path / "jar").write_text("# cookies\nsession=hunter2\n")
    with pytest.raises(InputError, match="line 2") as caught:
        cookies_for(str(tmp_path / "jar"), "http://news.test/")
    assert "hunter2" not in str(caught.value)


async def test_a_cookie_set_on_a_redirect_lasts_for_that_visit(get, origin):
    bounce = Reply(status=302, headers={"Location": "/", "Set-Cookie": "seen=1; Path=/"})
    url = origin.handle("/", lambda request: Reply("In") if request.headers["Cookie"] == "seen=1" else bounce)
    assert (await get(url)).body == (await get(url)).body == b"In"
    assert len(origin.requests) == 4


def test_a_cookie_file_that_was_exported_empty_is_named(tmp_path, caplog):
    path = tmp_path / "cookies.txt"
    path.write_text("# Netscape HTTP Cookie File\n")
    assert read_cookies(str(path)) == ()
    assert "holds no cookie" in caplog.text


def digest_guard(request):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    scheme, _, rest = request.headers.get("Authorization", "").partition(" ")
    if scheme == "Digest":
        got = parse_keqv_list(parse_http_list(rest))
        secret, asked = md5("ann", "news", "p@ss"), md5("GET", request.target)
        if got["response"] == md5(secret, "n1", got["nc"], got["cnonce"], "auth", asked):
            return Reply("Members' news")
    return Reply(status=401, headers={"WWW-Authenticate": 'Digest realm="news", nonce="n1", qop="auth"'})


async def test_a_password_in_the_address_answers_a_digest_challenge(get, origin):
    origin.handle("/feed", digest_guard)
    url = origin.url("/feed?page=2")

    assert (await get(url.replace("//", "//ann:p%40ss@"))).body == b"Members' news"
    with pytest.raises(fetch_errors.StatusError, match="refused the name and password"):
        await get(url.replace("//", "//ann:wrong@"))
    with pytest.raises(fetch_errors.StatusError, match="wants a login"):
        await get(url)


async def test_a_kind_of_login_that_is_not_supported_is_named(get, origin):
    url = origin.script("/feed", Reply(status=401, headers={"WWW-Authenticate": "NTLM"}))

    with pytest.raises(fetch_errors.StatusError, match="ntlm"):
        await get(url.replace("//", "//ann:p%40ss@"))

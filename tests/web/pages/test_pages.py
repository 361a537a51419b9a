"""The web app's guards and states, over plain HTTP."""

import re
from datetime import UTC, datetime
from html import unescape
from urllib.parse import urlencode, urljoin

import pytest
from fastapi import FastAPI

from feedwright import Settings
from feedwright.model.source import SourceEntry, SourceOptions
from feedwright.store import sources
from feedwright.watch.sources import add_source
from feedwright.web.pages import router
from feedwright.web.pages.rendering import may_load
from feedwright.web.pages.wording import plain
from tests.support.cluster import wait_until
from tests.support.gazette import front_page
from tests.support.server import save, serving

PAGE = {"Accept": "text/html"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("guarded"), api_tokens=["a-token"]) as running:
        yield running


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("shared"), content_ttl=0) as running:
        yield running


@pytest.fixture
def server(shared):
    yield shared
    with shared.context.store.writing() as connection:
        for source in sources.saved_sources(connection):
            sources.delete_source(connection, source.id)


def get(server, path, **query):
    return server.get(f"{path}?{urlencode(query)}", PAGE)


def post(server, path, headers=None, **fields):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    return server.request("POST", path, PAGE | form | (headers or {}), urlencode(fields))


def upload(server, name, content):
    head = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    headers = PAGE | {"Content-Type": "multipart/form-data; boundary=cut"}
    return server.request("POST", "/sources", headers, head.encode() + content + b"\r\n--cut--\r\n")


def add(server, url, typed=False, **fields):
    with server.context.store.writing() as connection:
        return add_source(connection, SourceEntry(url=url, **fields), datetime.now(UTC), typed=typed)


def saved(server):
    with server.context.store.reading() as connection:
        return sources.saved_sources(connection)


def test_every_page_and_form_needs_the_token(guarded):
    app = FastAPI()
    app.include_router(router)
    routes = [
        (method.upper(), path) for path, methods in app.openapi()["paths"].items() for method in methods
    ]
    closed = [(method, path) for method, path in routes if not path.startswith("/sign-")]
    assert len(closed) > 15
    for method, path in closed:
        assert guarded.request(method, re.sub(r"\{\w+\}", "1", path), PAGE).status == 401, path


@pytest.mark.parametrize("target", ["//other.example/", "https://other.example/", "/\\other.example"])
def test_signing_in_leads_only_into_the_app(guarded, target):
    location = post(guarded, "/sign-in", token="a-token", target=target).headers["Location"]
    assert urljoin(f"{guarded.url}/sign-in", location).startswith(f"{guarded.url}/")


def test_a_private_address_is_refused_everywhere(home, origin, news):
    with serving(home, allowed_hosts=[], private_hosts=[]) as server:
        answers = [get(server, path, url=news) for path in ("/", "/pick", "/snapshot", "/site-feeds")]
        for answer in [*answers, post(server, "/watch", url=news)]:
            assert "private network" in answer.text
        assert "can allow this host" in answers[0].text
        opml = f'<opml><body><outline xmlUrl="{news}"/></body></opml>'
        assert "private network" in upload(server, "a.opml", opml.encode()).text
        source = add(server, origin.url("/own"), typed=True)
        assert "private network" in post(server, f"/sources/{source.slug}", url=news).text
        assert [one.url for one in saved(server)] == [source.url]
    assert origin.requests == []


def test_no_request_can_name_a_file(server, news, tmp_path):
    file = tmp_path / "page.html"
    file.write_text("<title>Private words</title>")
    for address in (file.as_uri(), str(file)):
        answer = get(server, "/", url=address)
        assert answer.status == 400
        assert "is not a web address" in answer.text
    answer = upload(server, "a.yaml", f"sources:\n- url: {news}\n  cookies_file: {file}\n".encode())
    assert (answer.status, saved(server)) == (400, [])
    assert "cannot be set through the server" in answer.text
    assert "cookies_file" not in answer.text


def test_a_new_address_gets_neither_the_trust_nor_the_headers_of_the_old(server, news, other_origin):
    with_login = news.replace("://", "://ann:hidden-word@")
    source = add(server, with_login, typed=True, options=SourceOptions(headers={"X-Key": "hidden-key"}))
    assert "hidden-" not in get(server, f"/sources/{source.slug}").text + get(server, "/sources").text
    post(server, f"/sources/{source.slug}", url=news, name="Renamed")
    (kept,) = saved(server)
    assert (kept.name, kept.url, kept.typed, kept.options) == ("Renamed", with_login, True, source.options)
    post(server, f"/sources/{source.slug}", url=other_origin.url("/news"))
    (moved,) = saved(server)
    assert (moved.typed, moved.options.headers) == (False, {})


def test_another_site_cannot_send_a_form(server, news):
    assert post(server, "/watch", {"Sec-Fetch-Site": "cross-site"}, url=news).status == 403
    assert saved(server) == []


def test_watching_again_changes_the_source_and_keeps_the_rest(server, news):
    add(server, news, name="Mine", options=SourceOptions(interval=600))
    post(server, "/watch", url=news, exclude="ferry\r\nregatta")
    (source,) = saved(server)
    assert (source.name, source.options) == (
        "Mine",
        SourceOptions(interval=600, exclude=("ferry", "regatta")),
    )


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"include": "/(/"}, ["is not valid", ">/(/</textarea>"]),
        ({"since": "whenever"}, ["is not a date", 'value="whenever"']),
        ({"include": "zeppelin"}, ["0 of 6 stories", "The filters leave no story"]),
        ({"example": "Words that the page never had"}, ["No list on the page has", "Undo my choice"]),
        ({"format": "pdf"}, ["There is no format"]),
    ],
)
def test_a_choice_that_fails_says_why_and_can_be_changed(server, news, choices, words):
    text = unescape(get(server, "/", url=news, **choices).text)
    assert [word for word in words if word not in text] == []


def test_a_feed_has_no_list_to_choose_and_a_page_without_one_offers_the_snapshot(server, origin, news):
    feed = get(server, "/", url=origin.url("/notices.xml")).text
    assert "a feed already" in feed
    assert "Wrong list?" not in feed
    assert "Show the page" in get(server, "/", url=origin.serve("/about", "<h1>About</h1><p>Hello.</p>")).text


def test_a_remedy_names_no_flag(server, origin):
    source = add(server, origin.serve("/members", "No", status=401))
    post(server, f"/sources/{source.slug}/poll")
    pages = [("/sources", {}), ("/api/sources", {}), ("/", {"url": source.url})]
    for text in (get(server, path, **query).text for path, query in pages):
        assert "It wants a login." in text
        assert "--cookies" not in text


def test_the_lists_are_shown_after_the_example_has_left_the_page(server, news):
    assert "Use this list" in get(server, "/pick", url=news, example=f"{news}/long-gone").text


def test_a_list_that_repeats_the_feed_is_not_offered(server, origin, news):
    headlines = re.findall(r"<h2>(.*?)</h2>", front_page())
    again = "".join(f"<dd>{headline}</dd>" for headline in headlines)
    origin.serve("/news", front_page(extra=f"<dl>{again}</dl>"))
    assert get(server, "/pick", url=news).text.count("Use this list") == 1


def test_sources_are_paged_and_found(server, origin):
    for number in range(52):
        add(server, origin.url(f"/{number}"), name=f"Site {number}%", tags=("odd",) * (number % 2))

    def count(**query):
        return get(server, "/sources", **query).text.count('class="source"')

    assert [count(), count(page=2), count(tag="odd"), count(q="51% site"), count(troubled=1)] == [
        50,
        2,
        26,
        1,
        0,
    ]


@pytest.mark.parametrize("path", ["/nowhere", "/sources/unknown", "/archive/7"])
def test_what_is_missing_has_a_page(server, path):
    answer = get(server, path)
    assert answer.status == 404
    assert "There is no such page" in answer.text


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("https://pictures.example/a.png", True),
        ("http://192.168.0.7/a.png", False),
        ("http://localhost/a.png", False),
        ("javascript:void(0)", False),
        (None, False),
    ],
)
def test_which_pictures_the_browser_is_sent_for(address, allowed):
    assert may_load(Settings(), address) is allowed


def test_an_interval_without_a_unit_is_not_taken_for_seconds(server, news):
    source = add(server, news)
    answer = post(server, f"/sources/{source.slug}", url=news, interval="15")
    assert answer.status == 400
    assert "Write 15m for minutes" in answer.text


def test_a_channel_that_is_not_set_up_shows_on_the_source(server, news):
    source = add(server, news, options=SourceOptions(channels=("stdout", "telegram")))
    shown = get(server, f"/sources/{source.slug}").text
    assert re.findall("“(.*)” is not set up", shown) == ["telegram"]


def test_a_page_that_scripts_fill_offers_nothing_to_click(server, origin):
    shell = '<div id="root"></div><script src="/app.js"></script><noscript>Enable JavaScript.</noscript>'
    origin.serve("/shell", shell)
    shown = get(server, "/", url=origin.url("/shell")).text
    assert "empty until JavaScript" in shown
    assert "Point at a headline" not in shown


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("The host is busy. Raise the max_host_wait setting.", "The host is busy."),
        ("It is empty. Use --render. Or try its feed.", "It is empty. Or try its feed."),
        ("A bad certificate. For a private authority, set `ca_file`.", "A bad certificate."),
        ("No channel. See: feedwright channels list", "No channel."),
        ("`chat_id` is missing.", "“Chat” is missing."),
        ("https://example.org/a--b/ca_file?max_host_wait=1 failed.",) * 2,
    ],
)
def test_a_stored_error_is_shown_without_the_terminals_words(stored, shown):
    assert plain(stored) == shown


@pytest.mark.parametrize("ending", ["yaml", "opml", "txt"])
def test_every_export_can_be_imported(server, news, ending):
    options = SourceOptions(cookies_file="cookies.txt", headers={"X-Key": "hidden-key"})
    add(server, f"{news}?token=hidden-token", options=options)
    before, export = saved(server), get(server, f"/sources.{ending}")
    assert "hidden-" not in export.text
    assert "Added 0 sources. Already saved: 1.<" in upload(server, f"a.{ending}", export.body).text
    assert [(one.url, one.options) for one in saved(server)] == [(one.url, one.options) for one in before]
    assert "left out the cookie file of 1 source" in get(server, "/sources/export").text


def test_a_watched_page_gets_the_stories_that_its_preview_archived(server, news):
    def found(**scope):
        return server.get("/api/search?" + urlencode({"q": "ferry", **scope})).json()

    server.get("/feed?" + urlencode({"url": news, "full_text": 1}))
    wait_until(found, "the preview's story is archived", 10)
    source = save(server, news, name="Mine", tags=["local"])
    server.request("POST", f"/api/sources/{source['id']}/poll")
    assert [story["source"] for story in found(tag="local")] == ["Mine"]

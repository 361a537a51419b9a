import socket
import threading
import time
from datetime import UTC, datetime

import pytest

from feedwright.model.source import SourceEntry, SourceOptions
from feedwright.store import sources
from feedwright.watch.sources import add_source
from tests.support.news import STORIES, TITLES, news_page
from tests.support.origin import Reply
from tests.support.server import serving
from tests.support.stories import rss, stories

UNREAD = "http://127.0.0.1/never-fetched"


@pytest.fixture
def server(tmp_path, origin):
    channels = {"desk": {"type": "webhook", "url": origin.url("/hook")}}
    with serving(tmp_path, channels=channels, crawl_delay=0) as running:
        yield running


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("empty")) as running:
        yield running


def post(server, path, data=None):
    return server.request("POST", f"/api{path}", data=data)


def test_a_source_from_creation_to_removal(server, origin):
    given = {
        "url": origin.serve("/news", news_page()),
        "tags": ["town"],
        "headers": {"X-Pass": "harbour-secret"},
    }
    created = post(server, "/sources", given)
    path = f"/api/sources/{created.json()['id']}"
    assert (created.status, created.json()["status"]) == (201, "new")
    assert "harbour-secret" not in created.text
    assert post(server, "/sources", given).status == 409

    changed = server.request("PATCH", path, data={"name": "Town", "exclude": ["bicycles"]}).json()
    assert (changed["name"], changed["tags"]) == ("Town", ["town"])
    assert server.request("POST", f"{path}/poll").json()["status"] == "ok"
    assert origin.hits("/news")[0].headers["X-Pass"] == "harbour-secret"

    def titles(query):
        return [item["title"] for item in server.get(f"/api/items?{query}").json()]

    assert titles("") == titles("tag=town") == titles("source=Town") == TITLES[:2] + TITLES[3:]
    assert titles("limit=3") + titles("limit=3&offset=3") == titles("")
    assert titles("include=harbour&offset=1") == titles("q=harbours&offset=1") == [TITLES[3]]
    assert (titles("since=2026-03-05"), titles("include=tour"), titles("tag=x")) == (
        [TITLES[0]],
        [TITLES[4]],
        [],
    )

    assert server.request("PATCH", path, data={"paused": True, "name": None}).json()["status"] == "paused"
    assert [server.request(method, path).status for method in ("DELETE", "GET")] == [204, 404]


def test_an_import_is_listed_page_by_page(server):
    listed = "".join(f"{UNREAD}/{n}\n" for n in range(5))
    assert server.request("POST", "/api/sources/import", body=listed).json() == {
        "added": 5,
        "already_saved": 0,
    }

    pages = [server.get("/api/sources?limit=3").json()]
    pages.append(server.get(f"/api/sources?limit=3&after={pages[0]['next']}").json())

    assert [source["url"] for page in pages for source in page["sources"]] == listed.split()
    assert pages[1]["next"] is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"cookies_file": "jar.txt"}, "cookies_file"),
        ({"proxy": "http://127.0.0.1:1"}, "proxy"),
        ({"spec": "/home/anna/spec.yaml"}, "no map of keys"),
        ({"url": "file:///home/anna/page.html"}, "http"),
        ({"interval": 0}, "interval"),
        ({"max_pages": 10**30}, "at most 50"),
        ({"include": ["word"] * 51}, "at most 50 filters"),
        ({"tags": list(map(str, range(101)))}, "at most 100 tags"),
        ({"name": "n" * 1001}, "1,000 characters"),
        ({"name": "a\0b"}, "name"),
        ({"name": "\ud800"}, "name"),
        ({"channels": ["nowhere"]}, "no channel"),
        ({"headers": {"X-A": "one\r\ntwo"}}, "line break"),
    ],
)
def test_a_bad_source_is_refused_with_the_cause(empty, fields, cause):
    answer = post(empty, "/sources", {"url": UNREAD} | fields)

    assert answer.status == 400
    assert cause in answer.json()["detail"] + answer.json()["hint"]


@pytest.mark.parametrize("line", ["cookies_file: jar.txt", "proxy: http://127.0.0.1:1"])
def test_an_import_can_name_no_file_and_no_proxy(empty, line):
    answer = empty.request(
        "POST", "/api/sources/import", body=f"- url: {UNREAD}\n- url: {UNREAD}/2\n  {line}\n"
    )

    assert "cannot be set through the server" in answer.json()["detail"]
    assert empty.get("/api/sources").json()["sources"] == []


def test_an_import_is_bounded(empty):
    answer = empty.request(
        "POST", "/api/sources/import", body="".join(f"{UNREAD}/{n}\n" for n in range(5001))
    )

    assert (answer.status, answer.json()["detail"]) == (400, "The list has more than 5,000 sources.")


@pytest.mark.parametrize("by_import", [False, True])
def test_a_caller_s_spec_cannot_roam_the_owner_s_private_host(tmp_path, origin, monkeypatch, by_import):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: look_up("127.0.0.1", *rest, **more))
    url = origin.serve("/news", news_page()).replace("127.0.0.1", "intranet.test")
    spec = (
        "{version: 2, items: {selector: article}, next: {selector: h1, source: text, template: '/admin?{}'}}"
    )
    change = {"spec": spec, "max_pages": 2}
    with serving(tmp_path, allowed_hosts=["intranet.test"]) as server:
        entry = SourceEntry(url=url)
        source = server.run(server.context.store.write(add_source, entry, datetime.now(UTC), typed=True))
        if by_import:
            post(server, "/sources/import", [{"url": url} | change])
        else:
            server.request("PATCH", f"/api/sources/{source.slug}", data=change)
        polled = post(server, f"/sources/{source.slug}/poll").json()

    assert not origin.hits("/admin")
    assert (polled["spec"], "allow this host" in polled["error_hint"]) == (spec, True)


def test_a_new_address_inherits_neither_trust_nor_login(server, origin, other_origin):
    store, options = server.context.store, SourceOptions(headers={"X-Pass": "secret"}, cookies_file="jar.txt")
    entry = SourceEntry(url=origin.url("/news").replace("//", "//anna:secret@"), options=options)
    source = server.run(store.write(add_source, entry, datetime.now(UTC), typed=True))

    def after(change):
        assert server.request("PATCH", f"/api/sources/{source.slug}", data=change).status == 200
        now = server.run(store.read(sources.get_source, source.id))
        return now.typed, "anna" in now.url, now.options

    assert after({"name": "Intranet", "url": origin.url("/news")}) == (True, True, options)
    assert after({"url": origin.url("/admin")}) == (False, False, options)
    assert after({"url": other_origin.url("/news")}) == (False, False, SourceOptions())


def test_scan_finds_a_site_s_feed_or_suggests_a_page(empty, origin, other_origin):
    origin.serve("/", '<html><head><link rel="alternate" type="application/rss+xml" href="/rss"></head>Home')
    own = origin.serve("/rss", rss(stories(1, 2)), content_type="application/rss+xml")

    (found,) = empty.get(f"/api/scan?url={origin.url()}").json()["items"]
    suggested = empty.get(f"/api/scan?url={other_origin.serve('/news', news_page())}").json()["suggestions"]

    assert (found["url"], found["num_entries"]) == (own, 2)
    assert TITLES[0] in empty.get(suggested[0]["feed_url"]).text


def test_the_outbox_is_listed_retried_and_dropped(server, origin):
    url = origin.script("/rss", Reply(rss(stories(1))), Reply(rss(stories(3, 2, 1))))
    source = post(server, "/sources", {"url": url, "channels": ["desk"]}).json()
    for _ in range(2):
        post(server, f"/sources/{source['id']}/poll")

    first, second = server.get("/api/outbox").json()

    assert (first["channel"], first["status"], first["title"][-1]) == ("desk", "pending", "2")
    assert server.get("/api/status").json()["due_messages"] == 2
    assert [server.request("DELETE", f"/api/outbox/{first['id']}").status for _ in range(2)] == [204, 404]
    assert server.get("/api/outbox").json() == [second]


def test_a_crawl_reports_its_progress_and_fills_the_search(server, origin):
    for slug, title, _ in STORIES:
        text = f"<p>The report on {slug} was read out to the council, and the members then voted on it.</p>"
        origin.serve(f"/news/{slug}", f"<html><body><article><h1>{title}</h1>{text * 8}</article>")
    released = threading.Event()
    url = origin.handle("/news", lambda _: released.wait(30) and Reply(news_page()))
    source = post(server, "/sources", {"url": url}).json()
    assert server.get("/api/crawler/status").json()["state"] == "idle"

    def finished():
        while (progress := server.get("/api/crawler/status").json())["state"] == "running":
            time.sleep(0.02)
        return progress["state"], progress["counts"]["sources_done"], progress["counts"]["archived"]

    assert post(server, f"/crawler/feed/{source['id']}", {"max_articles_per_feed": 2}).status == 202
    assert post(server, "/crawler/start").status == 409
    released.set()
    assert finished() == ("finished", 1, 2)
    assert post(server, "/crawler/start").status == 202
    assert finished() == ("finished", 1, 3)
    assert post(server, "/crawler/feed/nothing").status == 404

    (hit,) = server.get("/api/search?q=orchestra").json()
    assert hit["title"] == TITLES[4]
    assert "read out to the council" in server.get(f"/api/articles/{hit['id']}").json()["full_content"]
    assert [server.get(f"/api/articles/{number}").status for number in (999, 10**30)] == [404, 400]


def test_a_body_without_its_content_type_says_so(server):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    answer = server.request("POST", "/api/sources", form, '{"url": "example.org/news"}')
    assert answer.status == 400
    assert "application/json" in answer.json()["hint"]


def test_a_language_is_given_by_its_code(server, origin):
    answer = server.request("POST", "/api/sources", data={"url": origin.url("/news"), "language": "German"})
    assert (answer.status, answer.json()["detail"]) == (400, "'German' is no language code.")

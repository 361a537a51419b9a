import asyncio
import gzip
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import feedparser
import pytest
from reader import make_reader

from feedwright.formats import FORMATS
from feedwright.model.source import PollState, SourceEntry
from feedwright.store import sources
from feedwright.watch.history import delete_old
from feedwright.watch.sources import add_source
from feedwright.web.served.query import FeedQuery
from feedwright.web.served.refresh import ServedAddress, is_due
from feedwright.web.served.rendered import Order
from tests.support.news import STORIES, TITLES, news_page, titles
from tests.support.origin import Origin, Reply
from tests.support.server import entries, feed, save, serving
from tests.support.stories import rss, stories, story
from tests.support.webhook import WebhookReceiver

FERRY = ("ferry-fares", "Ferry fares stay the same this summer", "2026-03-07T10:00:00Z")
BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}


@pytest.fixture(scope="module")
def used_ports():
    return set()


@pytest.fixture
def origin(used_ports):
    """On a port that the shared servers have stored nothing of."""
    while True:
        with Origin() as new:
            if new.port not in used_ports:
                used_ports.add(new.port)
                yield new
                return


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(scope="module")
def eager(tmp_path_factory):
    """It asks the origin again for each reader."""
    with serving(tmp_path_factory.mktemp("eager"), content_ttl=0, feed_max_items=6) as running:
        yield running


def test_a_page_is_served_as_atom_with_a_link_to_itself(server, origin):
    answer = server.get(feed(origin.serve("/news", news_page())))

    parsed = feedparser.parse(answer.body)
    assert answer.headers["Content-Type"] == "application/atom+xml; charset=utf-8"
    assert answer.headers["Cache-Control"] == "max-age=3600"
    assert [entry.title for entry in parsed.entries] == TITLES
    (own,) = (link.href for link in parsed.feed.links if link.rel == "self")
    assert server.get(own).body == answer.body


def test_all_formats_and_filters_share_one_fetch(server, origin):
    url = origin.serve("/news", news_page())
    for name, kind in FORMATS.items():
        answer = server.get(feed(url, format=name.upper()))
        assert answer.headers.get_content_type() == kind.media_type
        assert TITLES[0] in answer.text

    def chosen(**parameters):
        return titles(server.get(feed(url, format="json", **parameters)).json())

    assert chosen(limit=2) == TITLES[:2]
    assert chosen(since="2026-03-03") == TITLES[:3]
    assert chosen(include=["harbour", "tour"], exclude="title:/^Café/") == [TITLES[0], TITLES[4]]
    assert chosen(q="harbours -tour") == chosen(include="title:harbour", exclude="tour") != []
    assert chosen(q="harb") == []
    assert chosen(include="tour", limit=1) == [TITLES[4]]
    assert len(origin.hits("/news")) == 1


def test_conditions_gzip_and_head(server, origin):
    path = feed(origin.serve("/news", news_page()))
    first = server.get(path)
    etag, modified = first.headers["ETag"], first.headers["Last-Modified"]

    for headers, status in (
        ({"If-None-Match": etag}, 304),
        ({"If-None-Match": f'"other", {etag[2:]}'}, 304),
        ({"If-Modified-Since": modified}, 304),
        ({"If-Modified-Since": "Mon, 02 Mar 2020 09:00:00 GMT"}, 200),
        ({"If-Modified-Since": "soon"}, 200),
        ({"If-None-Match": '"other"', "If-Modified-Since": modified}, 200),
    ):
        answer = server.get(path, headers)
        assert (answer.status, answer.headers["ETag"], bool(answer.body)) == (status, etag, status == 200)
    assert gzip.decompress(server.get(path, {"Accept-Encoding": "br, gzip;q=0.5"}).body) == first.body
    assert server.get(path, {"Accept-Encoding": "gzip;q=0, *"}).body == first.body
    head = server.request("HEAD", path)
    assert (head.body, int(head.headers["Content-Length"])) == (b"", len(first.body))


def test_a_change_within_the_same_second_is_not_hidden_by_its_date(eager, origin):
    path = feed(origin.script("/news", Reply(news_page()), Reply(news_page([FERRY, *STORIES]))))
    modified = eager.get(path).headers["Last-Modified"]

    assert entries(eager.get(path, {"If-Modified-Since": modified}))[0].title == FERRY[1]


@pytest.mark.parametrize(
    ("headers", "extra", "kind"),
    [
        (BROWSER, {}, "text/html"),
        (BROWSER, {"raw": 1}, "application/atom+xml"),
        (BROWSER, {"format": "csv"}, "text/csv"),
        ({"Accept": "application/xml,application/atom+xml,text/html,*/*;q=0.9"}, {}, "application/atom+xml"),
        ({"Accept": "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"}, {}, "application/atom+xml"),
    ],
)
def test_a_browser_gets_a_page_and_a_reader_its_format(server, origin, headers, extra, kind):
    answer = server.get(feed(origin.serve("/news", news_page()), **extra), headers)

    assert answer.headers.get_content_type() == kind
    assert "Accept," in answer.headers["Vary"]
    assert ("This is a feed." in answer.text) == (kind == "text/html")


def test_stories_that_left_the_page_stay_up_to_the_limit(eager, origin):
    pages = (Reply(rss(stories(*range(start, start + 3)))) for start in (1, 4, 7))
    path = feed(origin.script("/rss", *pages), limit=100)

    seen = [[entry.title.split()[-1] for entry in entries(eager.get(path))] for _ in range(3)]

    assert seen[1:] == [list("654321"), list("987654")]


def test_stories_that_moved_to_later_pages_between_two_requests_are_served(eager, origin):
    def publish(newest):
        for number, top in enumerate(range(newest, 0, -2)):
            link = f'<link xmlns="http://www.w3.org/2005/Atom" rel="next" href="{number + 1}"/>'
            origin.serve(f"/{number}", rss(stories(top, top - 1)).replace("<item>", f"{link}<item>", 1))

    path = feed(origin.url("/0"))
    for newest in (4, 10):
        publish(newest)
        served = [entry.title.split()[-1] for entry in entries(eager.get(path))]

    assert served == ["10", *"98765"]
    assert not origin.hits("/4")


def test_an_undated_item_keeps_the_time_when_it_was_first_seen(eager, origin):
    path = feed(origin.serve("/news", news_page([(*one[:2], None) for one in STORIES])), format="json")
    before = datetime.now(UTC).replace(microsecond=0)

    first = eager.get(path)

    assert titles(first.json()) == TITLES
    assert all(
        before <= datetime.fromisoformat(one["pubdate"]) <= datetime.now(UTC) for one in first.json()["items"]
    )
    assert eager.get(path, {"If-None-Match": first.headers["ETag"]}).status == 304


def test_many_readers_of_a_new_feed_cause_one_fetch(server, origin):
    url = origin.serve("/news", news_page(), delay=0.3)
    paths = [feed(url, format=("rss", "atom")[n % 2], limit=5 + n % 5) for n in range(50)]

    with ThreadPoolExecutor(50) as readers:
        answers = list(readers.map(server.get, paths))

    assert {len(entries(answer)) for answer in answers} == {5}
    assert len(origin.hits("/news")) == 1


@pytest.mark.parametrize(
    "outage", [Reply("Down", status=500), Reply("<h1>We will be back soon</h1>"), Reply(hang_up=True)]
)
def test_the_last_good_feed_is_served_as_stale_during_an_outage(eager, origin, outage):
    path = feed(origin.serve("/news", news_page()))
    good = eager.get(path)

    origin.script("/news", outage)
    stale, as_json = eager.get(path), eager.get(path + "&format=json")
    origin.serve("/news", news_page())

    assert (stale.body, stale.headers["X-Feedwright-Stale"]) == (good.body, "1")
    assert as_json.json()["provenance"]["warnings"][0].startswith("Stale, last read 20")
    assert "X-Feedwright-Stale" not in eager.get(path).headers


def test_a_slow_page_keeps_no_reader_waiting_and_is_still_read(tmp_path, origin):
    answers = threading.Semaphore(0)
    path = feed(origin.handle("/news", lambda _: answers.acquire(timeout=30) and Reply(news_page())))
    with serving(tmp_path, feed_wait=0.05) as server:
        first = server.get(path)
        answers.release()
        later = next(one for one in map(server.get, [path] * 600) if one.status != 503)
        # The first may still join the end of that poll. The second's own poll gets no answer.
        late = next(one for one in map(server.get, [path + "&refresh=1"] * 2) if "Warning" in one.headers)
        answers.release()

    assert (first.status, first.headers["Retry-After"]) == (503, "15")
    assert len(entries(later)) == 5
    assert (late.body, late.headers["X-Feedwright-Stale"]) == (later.body, "1")


def test_a_page_that_never_worked_is_a_502_and_is_not_hammered(server, origin):
    answers = [server.get(feed(origin.url("/gone")), {"X-Request-ID": "r-1"}) for _ in range(3)]

    problem = answers[-1].json()
    assert answers[-1].headers["Content-Type"] == "application/problem+json"
    assert (problem["status"], problem["title"], problem["request_id"]) == (502, "Bad Gateway", "r-1")
    assert "404" in problem["detail"]
    assert len(origin.hits("/gone")) == 1


def test_a_failing_page_is_tried_ever_less_often_and_never_within_a_hold():
    now = datetime(2026, 3, 1, tzinfo=UTC)

    def due(seconds, **state):
        return is_due(PollState(last_poll_at=now - timedelta(seconds=seconds), **state), 3600, now)

    assert [due(3599), due(3600), due(20, failures=1), due(20, failures=2)] == [False, True, True, False]
    assert due(3600, failures=5000)
    assert not due(9999, failures=1, hold_until=now + timedelta(seconds=1))


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"url": ""}, "url is missing"),
        ({"format": "pdf"}, "no format 'pdf'"),
        ({"limit": "-1"}, "limit must be"),
        ({"since": "whenever"}, "not a date"),
        ({"include": "/(/"}, "regex"),
        ({"q": "a (b"}, "character 3"),
        ({"full_text": "perhaps"}, "full_text must be"),
        ({"example": "a\0b"}, "null character"),
        ({"url": "file:///etc/hostname"}, "http"),
        ({"url": [f"http://127.0.0.1/{n}" for n in range(21)]}, "at most 20"),
    ],
)
def test_bad_parameters_are_named_before_any_fetch(server, origin, parameters, cause):
    answer = server.get("/feed?" + urlencode({"url": origin.url("/news")} | parameters, doseq=True))

    assert answer.status == 400
    assert cause in answer.json()["detail"] + answer.json()["hint"]
    assert not origin.requests


def test_several_addresses_merge_and_survive_one_failure(server, origin):
    one = origin.serve("/one", rss([story(1, native_id="1"), story(3, native_id="2")]))
    two = origin.serve("/two", rss([story(2, native_id="1"), story(3, native_id="2")]))

    answer = server.get(feed([one, two, origin.url("/gone")]))

    assert [entry.title[-1] for entry in entries(answer)] == list("321")
    assert len({entry.id for entry in entries(answer)}) == 3
    assert answer.headers["X-Feedwright-Stale"] == "1"


def test_an_example_chooses_the_list_even_after_it_has_left_the_page(eager, origin):
    def page(*numbers):
        links = "".join(
            f'<li><a href="/tenders/{n}">Tender for harbour works, lot {n}</a></li>' for n in numbers
        )
        return news_page().replace("</main>", f'</main><aside><ul class="tenders">{links}</ul></aside>')

    url = origin.serve("/news", page(3, 2, 1))
    path = feed(url, example="Tender for harbour works, lot 1")
    assert [entry.title[-1] for entry in entries(eager.get(path))] == list("321")
    assert [entry.title for entry in entries(eager.get(feed(url)))] == TITLES

    origin.serve("/news", page(4, 3, 2))
    assert [entry.title[-1] for entry in entries(eager.get(path))] == list("4321")


def test_full_text_is_fetched_once_for_each_story(eager, origin):
    def article(request):
        words = (
            f"The report on {request.path} was read out to the council, and the members then voted on it. "
        )
        return Reply(f"<html><body><article><h1>News</h1><p>{words * 6}</p><p>{words * 5}</p></article>")

    for slug, *_ in STORIES:
        origin.handle(f"/news/{slug}", article)
    url = origin.serve("/news", news_page())

    answers = [eager.get(feed(url, full_text=1)) for _ in range(2)]

    assert all("was read out" in entry.content[0].value for entry in entries(answers[0]))
    assert answers[1].body == answers[0].body
    assert len(origin.hits("/news/harbour-bridge")) == 1
    assert "was read out" not in eager.get(feed(url)).text


def test_refresh_and_diagnostics(server, origin):
    path = feed(origin.script("/news", Reply(news_page()), Reply(news_page([FERRY, *STORIES]))))
    assert [len(entries(server.get(path + extra))) for extra in ("", "", "&refresh=1", "")] == [5, 5, 6, 6]
    assert server.get(path + "&refresh=1", {"X-Forwarded-For": "203.0.113.9"}).status == 401

    headers = server.get(path + "&diagnostics=1").headers
    assert 0.5 < float(headers["X-Feedwright-Confidence"]) <= 1
    assert "X-Feedwright-Warnings" in headers
    assert "X-Feedwright-Confidence" not in server.get(path).headers


def test_a_restarted_server_answers_from_the_store_until_the_address_expires(tmp_path, origin):
    url = origin.serve("/news", news_page())
    with serving(tmp_path, public_base_url="https://feeds.example") as server:
        first = server.get(feed(url))
    with serving(tmp_path, public_base_url="https://feeds.example") as server:
        for validator, condition in (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")):
            assert server.get(feed(url), {condition: first.headers[validator]}).status == 304

        store, kept = server.context.store, []
        for days in (29, 31):
            server.run(delete_old(store, server.context.settings, datetime.now(UTC) + timedelta(days=days)))
            kept.append(
                bool(server.run(store.read(sources.find_by_address, url, ServedAddress(url).variant)))
            )

    assert kept == [True, False]
    assert len(origin.hits("/news")) == 1


def test_memory_is_bounded(tmp_path, origin):
    url = origin.serve("/news", news_page())
    with serving(tmp_path, feed_memory_bytes=30_000) as server:
        assert {len(entries(server.get(feed(url, limit=n)))) for n in range(5, 25)} == {5}
        assert 15_000 < server.context.feed_cache.size <= 30_000


def test_a_caller_gets_nothing_that_another_s_login_fetched(server, origin):
    url = origin.handle(
        "/news", lambda request: Reply(news_page()) if request.headers["Authorization"] else Reply(status=401)
    )
    with_login = url.replace("//", "//anna:harbour-secret@")
    entry = SourceEntry(url=with_login)
    saved = server.run(server.context.store.write(add_source, entry, datetime.now(UTC), typed=True))

    short = server.get(f"/s/{saved.slug}?format=json")

    assert titles(short.json()) == TITLES
    assert "harbour-secret" not in short.text
    assert len(entries(server.get(feed(with_login)))) == 5
    assert server.get(feed(url)).status == 502


def test_short_addresses_follow_their_source_and_tag(tmp_path, origin):
    with serving(tmp_path) as server:
        one = save(server, origin.serve("/one", rss(stories(1, 3))), tags=["port"], name="One")
        two = save(server, origin.serve("/two", rss(stories(2, 3))))
        assert [len(entries(server.get(source["feed_url"]))) for source in (one, two)] == [2, 2]
        (tag,) = server.get("/api/tags").json()
        before = server.get(tag["feed_url"])

        server.request("PATCH", f"/api/sources/{two['id']}", data={"tags": ["port"]})
        after = server.get(tag["feed_url"], {"If-Modified-Since": before.headers["Last-Modified"]})
        assert [entry.title[-1] for entry in entries(after)] == list("321")

        listed = server.get("/feeds.opml").text
        assert one["feed_url"] in listed and two["feed_url"] in listed and 'text="port"' in listed
        assert tag["feed_url"] in server.get("/feeds.opml?tags=1").text
        assert server.get(one["feed_url"] + "?url=example.org").status == 400

        server.request("DELETE", f"/api/sources/{one['id']}")
        assert [server.get(path).status for path in (one["feed_url"], "/t/nothing")] == [404, 404]


def test_readers_of_many_kept_feeds_share_one_look_at_the_store(server, origin, monkeypatch):
    cache, store, looks = server.context.feed_cache, server.context.store, []
    queries = [FeedQuery(urls=(origin.serve(f"/{n}", rss(stories(n))),)) for n in range(1, 4)]

    async def ask_all():
        cache.doubt()
        orders = (Order("address", "", query, "http://feeds.example", False) for query in queries)
        return await asyncio.gather(*map(cache.get, orders))

    server.run(ask_all())
    first, read = server.run(ask_all()), store.read
    monkeypatch.setattr(store, "read", lambda *call: looks.append(call) or read(*call))

    assert server.run(ask_all()) == first
    assert len(looks) == 1


def test_the_server_polls_saved_sources_and_delivers(tmp_path, origin):
    receiver = WebhookReceiver(origin)
    url = origin.script("/rss", Reply(rss(stories(1))), Reply(rss(stories(2, 1))))
    channels = {"desk": {"type": "webhook", "url": receiver.url}}
    with serving(tmp_path, serve_polling=True, channels=channels) as server:
        source = save(server, url, channels=["desk"], interval=1)
        deadline = time.monotonic() + 30
        while not receiver.items and time.monotonic() < deadline:
            time.sleep(0.05)

        assert [item["title"] for item in receiver.items] == [story(2).title]
        assert len(entries(server.get(source["feed_url"]))) == 2


@pytest.mark.parametrize("fmt", ["atom", "rss", "jsonfeed"])
def test_a_real_reader_sees_each_item_once_and_gets_304s(eager, origin, fmt, monkeypatch):
    monkeypatch.setenv("READER_NO_VENDORED_FEEDPARSER", "1")  # Its own copy needs a module that Python lacks.
    address = eager.url + feed(origin.serve("/news", news_page()), format=fmt)
    statuses = []
    with make_reader(":memory:") as reader:
        reader.add_feed(address)

        def update():
            result = reader.update_feed(address)
            return result and (result.new, result.modified)

        @reader._parser.lazy_init
        def watch_answers(parser):
            retriever = parser.get_retriever(address)
            retriever.response_hooks.append(
                lambda _, response, *__, **___: statuses.append(response.status_code)
            )

        updates = [update(), update()]
        origin.serve("/news", news_page([FERRY, *STORIES[:-1]]))
        updates += [update(), update()]

        assert updates == [(5, 0), None, (1, 0), None]
        assert statuses == [200, 304, 200, 304]
        assert sorted(entry.title for entry in reader.get_entries()) == sorted([FERRY[1], *TITLES])

"""Full text, filters, order and limit come in one order, whoever asks."""

import json
import re
import threading
import time
from html import unescape
from urllib.parse import urlencode

import pytest

from tests.support.articles import paragraphs, story_page
from tests.support.origin import Reply
from tests.support.server import feed, save, serving
from tests.support.town import NOTICES, extracted, headline, headlines, run, town_page

PAGE = {"Accept": "text/html"}


def path(number):
    return f"/news/council-report-number-{number}"


def article(number):
    """Odd stories mention a tram."""
    texts = [
        f"Part {part} of report{number} went before the council on a wet evening, and the members spent "
        f"{number + 2} hours on item {part}{number} before they agreed to look at it again in the spring."
        for part in "ABCD"
    ]
    head = f'<meta property="article:published_time" content="2026-03-{20 - number:02}T10:00:00Z">'
    ending = [f"A tram of line {number} passed the window as they voted."] * (number % 2)
    return story_page(paragraphs(texts + ending), title=headline(number), head=head)


@pytest.fixture
def url(origin):
    for number in range(10):
        origin.serve(path(number), article(number))
    return origin.serve("/news", town_page([4, 2, 7, 3, 6, 5]))


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path / "server", content_ttl=0) as running:
        yield running


def fetched(origin):
    return [number for number in range(10) if origin.hits(path(number))]


def served(server, address):
    return server.get(address + ("&" if "?" in address else "?") + "format=json").json()["items"]


def titles(items):
    return [item["title"] for item in items]


def eventually(look):
    deadline = time.monotonic() + 30
    while not look():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_text_is_fetched_only_until_the_limit_is_filled(origin, url):
    assert extracted(url, "--full-text", "--include", "content:tram", "-n", 1) == headlines([7])
    assert fetched(origin) == [2, 4, 7]


def test_no_text_is_fetched_for_an_item_that_is_ruled_out(origin, url):
    found = extracted(url, "--full-text", "--exclude", "title:report 4", "--since", "2026-03-26")
    assert found == headlines([2, 3, 5])
    assert fetched(origin) == [2, 3, 5]


def test_an_undated_list_is_judged_by_its_stories_dates(origin, url):
    origin.serve("/news", re.sub("<time.*?</time>", "", town_page(range(6))))
    assert extracted(url, "--full-text", "--since", "2026-03-18") == headlines([0, 1, 2])


def test_a_message_waits_for_the_text_that_its_filter_needs(origin, other_origin, url, monkeypatch):
    monkeypatch.setenv("FEEDWRIGHT_REQUEST_RETRIES", "0")
    watch = ["watch", url, "--once", "--full-text", "--include", "content:tram"]

    def sent():
        run(*watch, "--webhook", other_origin.serve("/hook"))
        return [post.json()["items"][0]["title"] for post in other_origin.hits("/hook")]

    origin.serve("/news", town_page(range(4, 9)))
    assert sent() == []
    origin.serve("/news", town_page(range(9)))
    origin.script(path(3), Reply(status=503), Reply(body=article(3)))
    assert sent() == headlines([1])
    assert sent() == sent() == headlines([1, 3])


def test_the_preview_shows_the_feed_that_its_link_gives(server, url):
    for choices, numbers in (
        ({"limit": 3}, [2, 3, 4]),
        ({"since": "2026-03-27"}, [2, 3, 4]),
        ({"full_text": 1, "include": "tram", "limit": 2}, [3, 5]),
        ({"full_text": 1, "exclude": "tram"}, [2, 4, 6]),
    ):
        page = server.get("/?" + urlencode({"url": url, **choices}), PAGE).text
        assert re.findall(r'class="headline"><a[^>]*>([^<]*)', page) == headlines(numbers)
        assert titles(served(server, feed(url, **choices))) == headlines(numbers)


def test_a_chosen_list_outlives_the_headline_that_was_clicked(server, origin, url):
    page = server.get("/?" + urlencode({"url": url, "example": NOTICES[0]}), PAGE).text
    link = unescape(re.search(r'value="([^"]*/feed\?[^"]*)"', page)[1])
    assert "example=" not in link

    later = [f"Notice {n} on bins{' and more' * n} in the old town" for n in range(4)]
    origin.serve("/news", town_page(notices=later))
    assert set(titles(served(server, link))) == {*NOTICES, *later}
    assert server.get(feed(url, list="0" * 16)).status == 400


def test_a_saved_source_takes_new_choices_for_the_stories_that_it_holds(server, url):
    source = save(server, url)
    address = source["feed_url"]
    assert len(served(server, address)) == 6

    server.request("PATCH", f"/api/sources/{source['id']}", data={"exclude": ["title:report 2"]})
    assert titles(served(server, address)) == headlines([3, 4, 5, 6, 7])

    server.request("PATCH", f"/api/sources/{source['id']}", data={"full_text": True, "include": ["tram"]})
    server.request("POST", f"/api/sources/{source['id']}/poll")
    eventually(lambda: titles(served(server, address)) == headlines([3, 5, 7]))


def test_headlines_are_served_before_their_text_and_a_failed_page_is_tried_again(server, origin, url):
    released = threading.Event()
    origin.handle(path(2), lambda _: released.wait(30) and Reply(status=503))
    source = save(server, url, full_text=True)
    poll, address = f"/api/sources/{source['id']}/poll", source["feed_url"]

    def with_text():
        return sum("content" in item for item in served(server, address))

    assert json.loads(server.request("POST", poll).text)["status"] == "ok"
    assert len(served(server, address)) == 6
    released.set()
    eventually(lambda: with_text() == 5)
    origin.serve(path(2), article(2))
    eventually(lambda: server.request("POST", poll) and with_text() == 6)

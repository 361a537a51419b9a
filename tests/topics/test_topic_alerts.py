import json
import sqlite3
from datetime import timedelta

import pytest

from feedwright.store import StoreError, arrivals
from tests.support.cluster import Process, wait_until
from tests.support.server import entries, serving

both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


def make_retries_due(analyst):
    (file,) = analyst.home.glob("*.db")
    with sqlite3.connect(file) as connection:
        assert connection.execute("UPDATE topic_arrivals SET due_at = NULL").rowcount
    connection.close()


@both_databases
def test_a_match_in_the_text_goes_once_and_leaves_the_sources_own_messages_alone(ferries):
    path = ferries.publish("gazette", "Council meets", "Two ferries will be sold in May.")
    ferries.publish("courier", "Library opens")
    ferries.watch()
    ferries.watch()
    (item,) = ferries.items()
    assert item["match"] == {
        "topic": "Ferries",
        "outlet": "gazette",
        "sentence": "Two ferries will be sold in May.",
    }
    assert len(ferries.site.hits(path)) == 1
    assert ferries.titles("own") == ["Council meets", "Library opens"]
    assert not any("match" in one or one.get("content") for one in ferries.items("own"))
    assert len(ferries.json("archive", "search", "recess")) == 2


def test_nothing_old_is_sent_on_add_or_edit_or_from_a_new_source(ferries):
    ferries.publish("gazette", "Bridge shut")
    ferries.watch()
    ferries.run("topics", "add", "Bridges", "bridge", "--channel", "desk")
    ferries.run("topics", "edit", "ferries", "--query", "ferry OR bridge")
    path = ferries.publish("star", "Ferry late again")
    ferries.follow("star")
    ferries.watch()
    assert not ferries.items() and not ferries.site.hits(path)
    ferries.run("crawl")
    ferries.watch()
    assert not ferries.items()
    assert len(ferries.json("archive", "search", "--topic", "Ferries")) == 2


def test_a_story_that_a_crawl_met_first_is_sent_unless_the_topic_came_later(ferries):
    ferries.publish("gazette", "Ferry sold")
    ferries.run("crawl")
    ferries.run("topics", "add", "Sales", "sold", "--channel", "desk")
    ferries.watch()
    assert [item["match"]["topic"] for item in ferries.items()] == ["Ferries"]


def test_a_failed_page_is_judged_on_the_feed_and_again_when_it_comes_back(ferries):
    paths = [ferries.publish("gazette", title, status=503) for title in ("Ferry sold", "Council meets")]
    ferries.watch()
    assert ferries.titles() == ["Ferry sold"]
    ferries.run("topics", "add", "Late", "ferry", "--channel", "desk")
    for path in paths:
        ferries.site.serve(
            path, f"<article><p>{f'The ferry at {path} is to be sold, the board says. ' * 9}</p>"
        )
    make_retries_due(ferries)
    ferries.watch()
    assert ferries.titles() == ["Council meets", "Ferry sold"]


def test_a_crash_before_the_matches_are_stored_loses_and_repeats_nothing(ferries, monkeypatch):
    ferries.publish("gazette", "Ferry sold")

    def fail(*_):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(arrivals, "finish", fail)
        ferries.watch(status=1)
    assert not ferries.items()
    ferries.watch()
    ferries.watch()
    assert ferries.titles() == ["Ferry sold"]


@both_databases
def test_a_narrow_topic_without_full_text_fetches_nothing(analyst):
    for outlet, tag in (("gazette", "local"), ("courier", "other"), ("herald", "other")):
        analyst.follow(outlet, "--tag", tag, *["--full-text"] * (outlet == "courier"))
    narrow = ["--tag", "LOCAL", "--source", "courier", "--no-full-text", "--channel", "desk"]
    analyst.run("topics", "add", "Ferries", "ferry -sunk", *narrow)
    analyst.watch()
    unread = [
        analyst.publish("gazette", "Board meets", teaser="On the ferry."),
        analyst.publish("herald", "Ferry"),
    ]
    read = [
        analyst.publish("courier", "Ferry late", "None has sunk."),
        analyst.publish("courier", "No", "A ferry."),
    ]
    analyst.watch()
    found = analyst.json("archive", "search", "--topic", "Ferries")
    assert analyst.titles() == sorted(one["title"] for one in found) == ["Board meets", "Ferry late"]
    assert [len(analyst.site.hits(path)) for path in unread + read] == [0, 0, 1, 1]


def test_a_story_that_two_sources_list_goes_once_and_belongs_to_the_topics_of_both(ferries):
    ferries.run("topics", "add", "Courier", "ferry", "--source", "courier")
    path = ferries.publish("gazette", "Ferry sold")
    ferries.watch()
    ferries.publish("courier", "Ferry sold", link=ferries.site.url(path))
    ferries.watch()
    assert ferries.titles() == ["Ferry sold"]
    assert len(ferries.json("archive", "search", "--topic", "Courier")) == 1


def test_entries_that_share_a_link_are_each_judged_on_their_own_words(ferries):
    link = ferries.site.serve("/notices", "<p>All about the ferry.</p>")
    for title in ("Ferry late", "Road shut", "Ferry cancelled"):
        ferries.publish("gazette", title, link=link)
    ferries.watch()
    assert ferries.titles() == ["Ferry cancelled", "Ferry late"]
    assert len(ferries.json("archive", "search", "--topic", "Ferries")) == 2


def test_a_removed_source_does_not_widen_its_topic(ferries):
    ferries.run("topics", "edit", "Ferries", "--source", "gazette")
    ferries.run("sources", "remove", "gazette")
    ferries.run("topics", "edit", "Ferries", "--name", "Boats")
    ferries.publish("courier", "Ferry sold")
    ferries.watch()
    assert not ferries.items() and "(removed)" in ferries.run("topics", "list").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "FERRIES", "boat"], "already"),
        (["add", "A", "(boat"], "bracket"),
        (["add", "A", " "], "needs a query"),
        (["add", " ", "boat"], "needs a name"),
        (["add", "A", "boat", "--tag", "nope"], "No source has the tag"),
        (["add", "A", "boat", "--source", "nope"], "no source"),
        (["add", "A", "boat", "--channel", "dusk"], "Did you mean 'desk'"),
        (["edit", "Ferries"], "Say what to change"),
        (["remove", "Ferris"], "Did you mean 'Ferries'"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(analyst, arguments, cause):
    analyst.run("topics", "add", "Ferries", "ferry")
    assert cause in analyst.run("topics", *arguments, status=2 if arguments[0] == "edit" else 1).stderr
    assert [one["query"] for one in analyst.json("topics", "list")] == ["ferry"]


def test_the_server_alerts_and_serves_a_topic_made_through_its_api(analyst):
    analyst.follow("gazette", "--interval", "1")
    analyst.publish("gazette", "Old ferry story", age=timedelta(hours=5))
    analyst.watch()
    with serving(**analyst.settings, serve_polling=True) as server:
        new = {"name": "Ferries", "query": "ferry", "channels": ["desk"]}
        topic = server.request("POST", "/api/topics", data=new).json()
        assert server.request("POST", "/api/topics", data=new).status == 409
        analyst.publish("gazette", "Council meets", "The ferry is sold.")
        wait_until(analyst.items, "the alert", 20)
        assert analyst.titles() == ["Council meets"]
        wait_until(lambda: len(entries(server.get(topic["feed_url"]))) == 2, "the feed", 20)
        newest, _ = entries(server.get(topic["feed_url"]))
        assert "The ferry is sold." in newest.content[0].value and newest.source.title == "gazette"
        assert [one.title for one in entries(server.get(topic["feed_url"] + "?exclude=council"))] == [
            "Old ferry story"
        ]
        assert "content" not in entries(server.get(f"/s/{analyst.json('sources', 'list')[0]['id']}"))[0]

        changed = server.request("PATCH", "/api/topics/Ferries", data={"query": "title:ferry"}).json()
        assert changed == topic | {"query": "title:ferry"} == server.get("/api/topics").json()[0]
        assert len(entries(server.get(topic["feed_url"]))) == 1
        assert server.request("DELETE", f"/api/topics/{topic['id']}").status == 204
        assert server.get(topic["feed_url"]).status == server.get("/api/topics/Ferries").status == 404


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_two_workers_send_each_match_once(analyst):
    analyst.follow("gazette", "--interval", "1")
    analyst.run("topics", "add", "Ferries", "ferry", "--channel", "desk")
    analyst.watch()
    analyst.file.write_text(json.dumps(analyst.settings))
    for number in range(3):
        analyst.publish("gazette", f"Notice {number}", f"Ferry {number} is sold.")
    with Process("worker", "-c", analyst.file), Process("worker", "-c", analyst.file):
        wait_until(lambda: len(analyst.items()) >= 3, "the alerts")
    assert analyst.titles() == ["Notice 0", "Notice 1", "Notice 2"]

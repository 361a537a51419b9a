import csv
import json
import sqlite3
from dataclasses import replace
from datetime import timedelta

import pytest

from feedwright import Settings
from feedwright.store import Store
from feedwright.store.archive import records
from tests.support.origin import Reply
from tests.support.server import serving
from tests.support.smtp import MailServer


@pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)
def test_each_event_is_told_once_and_the_most_covered_first(strike):
    strike.run("topics", "add", "Quiet", "volcano")
    ferries, quiet = strike.json("briefing")["sections"]
    assert [(event["outlets"], len(event["stories"])) for event in ferries["events"]] == [(3, 3), (1, 1)]
    assert all(event["summary"] and not event["summary_by"] for event in ferries["events"])
    assert "first ferry of 1890" in ferries["events"][1]["summary"] + ferries["events"][1]["sentence"]
    assert quiet["events"] == [] and len(strike.items()) == 4

    text = strike.run("briefing", "--topic", "ferries").stdout
    assert "2 events in 4 stories from 3 outlets." in text and "Quiet" not in text
    assert f"- [herald]({strike.site.url('/herald/story-1')})" in text

    top = max(strike.json("archive", "search", "ferry", "--grouped"), key=lambda one: len(one["also"]))
    assert {one["source"] for one in (top, *top["also"])} == {"gazette", "courier", "herald"}
    exported = strike.run("archive", "export", "--topic", "Ferries").stdout.splitlines()
    assert len(exported) == 4 and len({json.loads(line)["group"] for line in exported}) == 2
    counted = strike.json("archive", "stats", "--topic", "Ferries", "--by", "tag")
    assert counted == [{"tag": "local", "stories": 3}, {"tag": "national", "stories": 1}]


def test_a_later_run_adds_to_the_groups_and_the_api_shows_them(strike):
    strike.publish(
        "courier", "Skerry ferry crews stay on strike over night shifts", teaser="The union says so."
    )
    strike.watch()
    with serving(**strike.settings) as server:
        found = server.get("/api/search?topic=Ferries&grouped=1")
        assert found.headers["X-Total-Count"] == "5"
        assert sorted(len(one["also"]) for one in found.json()) == [0, 3]
        (story,) = server.get("/api/search?q=halts").json()
        assert "also" not in story and len(server.get(f"/api/articles/{story['id']}/related").json()) == 3
        assert server.get("/api/briefing").json()["sections"][0]["events"][0]["outlets"] == 3
        assert server.get("/api/briefing?topic=nope").status == 404


def test_the_period_takes_a_story_that_came_late_but_not_an_old_one(ferries):
    ferries.publish("gazette", "Ferry sold", age=timedelta(days=4))
    ferries.publish("courier", "Storm delays ferry", age=timedelta(hours=26))
    ferries.watch()
    assert [event["title"] for event in ferries.json("briefing")["sections"][0]["events"]] == [
        "Storm delays ferry"
    ]
    assert ferries.json("briefing", "--since", "5d")["sections"][0]["stories"] == 2


def test_an_undated_story_of_a_back_catalogue_is_no_news(ferries):
    ferries.publish("gazette", "Ferry sold")
    ferries.watch()
    with Store(Settings(**ferries.settings)) as store, store.writing() as connection:
        (sold,) = records.by_links(connection, [ferries.site.url("/gazette/story-1")])
        records.save(connection, replace(sold, link=f"{sold.link}0", title="Ferry built", published_at=None))
    assert len(ferries.json("archive", "search", "ferry")) == 2
    assert ferries.json("briefing")["sections"][0]["stories"] == 1


def test_outside_text_stays_text(ferries):
    ferries.run("topics", "edit", "Ferries", "--name", "<i>Ferries</i> {x}")
    ferries.publish("gazette", "Ferry [1](x) costs < 5 & *more*", "The &lt;script&gt; ferry.")
    ferries.watch()
    page, text = (ferries.run("briefing", "-f", fmt).stdout for fmt in ("html", "markdown"))
    assert "<i>" not in page and "<script" not in page and "costs &lt; 5 &amp;" in page
    assert r"Ferry \[1\](x) costs \< 5 & \*more\*" in text


def test_a_daily_digest_is_one_mail_with_every_match(ferries, tmp_path):
    with MailServer(tmp_path) as server:
        ferries.settings |= server.settings
        ferries.settings["channels"]["mail"] = {
            "type": "smtp",
            "to": "ann@example.org",
            "digest": "daily",
        }
        ferries.run("topics", "add", "Notices", "notice", "--no-full-text", "--channel", "mail")
        ferries.run("topics", "edit", "Ferries", "--no-full-text", "--channel", "mail")
        paths = [ferries.publish("gazette", f"Notice {number}") for number in range(105)]
        paths.append(ferries.publish("courier", "Ferry sold"))
        ferries.settings["channels"]["own"]["digest"] = "daily"
        ferries.watch()
        assert not server.mails
        with sqlite3.connect(next(ferries.home.glob("*.db"))) as connection:
            connection.execute("UPDATE outbox SET due_at = created_at WHERE channel = 'mail'")
        connection.close()
        ferries.watch()
        (mail,) = server.mails
        assert mail["Subject"].endswith(": Ferries, Notices")
        page = mail.get_body(["html"]).get_content()
        assert all(f'{path}"' in page for path in paths)

        ferries.run("briefing", "--topic", "Ferries", "--send", "mail")
        assert "Ferry sold" in server.mails[1].get_body(["plain"]).get_content()
        server.refuse["DATA"] = "451 Try later"
        assert "Try later" in ferries.run("briefing", "--send", "mail", status=1).stderr


def completion(text):
    return Reply({"choices": [{"message": {"role": "assistant", "content": text}}]})


def test_a_model_gives_summaries_and_tones_that_are_marked_as_its_own(ferries):
    def answer(request):
        task, material = (message["content"] for message in request.json()["messages"])
        if "one word" not in task:
            return completion("<think>Hm.</think> Crews <b>walk</b> out. And then the")
        return completion("Negative." if "sinks" in material else "positive or negative")

    ferries.receiver.handle("/v1/chat/completions", answer)
    ferries.settings |= {"llm_url": ferries.receiver.url(""), "llm_model": "tiny", "llm_api_key": "sesame"}
    ferries.publish("gazette", "Ferry sinks")
    ferries.publish("courier", "Museum buys a painting", "It shows a ferry.")
    ferries.watch()
    ferries.watch()
    asked = ferries.receiver.hits("/v1/chat/completions")
    assert [request.headers["Authorization"] for request in asked] == ["Bearer sesame"] * 2
    table = ferries.run("archive", "stats", "--topic", "Ferries", "--by", "tone", "-f", "csv").stdout
    assert sorted(csv.reader(table.splitlines()[1:])) == [["", "1"], ["negative", "1"]]
    page = ferries.run("briefing", "-f", "html").stdout
    assert "Crews &lt;b&gt;walk&lt;/b&gt; out. <small>(Written by the language model tiny.)" in page
    assert "tone: negative" in page


@pytest.mark.parametrize("reply", [Reply("Busy", status=500), Reply({"choices": []}), Reply("{}", delay=30)])
def test_a_failing_model_holds_up_no_alert_and_no_briefing(ferries, reply):
    url = ferries.receiver.script("/v1/chat/completions", reply)
    ferries.settings |= {"llm_url": url, "llm_model": "tiny", "llm_timeout": 0.2}
    ferries.publish("gazette", "Ferry sinks")
    ferries.watch()
    assert ferries.titles() == ["Ferry sinks"]
    result = ferries.run("briefing", "-f", "json")
    (event,) = json.loads(result.stdout)["sections"][0]["events"]
    assert event["summary"] and event["summary_by"] is None
    assert "The language model failed" in result.stderr

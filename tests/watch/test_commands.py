import csv
import io
import json
import signal
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner

from feedwright.cli import main
from tests.support.origin import Reply
from tests.support.stories import rss, stories, story

COMMAND = [sys.executable, "-m", "feedwright"]


@pytest.fixture(autouse=True)
def _quick_retries(home, monkeypatch):
    monkeypatch.setenv("FEEDWRIGHT_DELIVERY_BACKOFF", "0")
    monkeypatch.setenv("FEEDWRIGHT_REQUEST_RETRIES", "0")


def run(*arguments, exits=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result


def listed(command):
    return json.loads(run(command, "list", "-f", "json").stdout)


def printed(result):
    return [int(json.loads(line)["title"].split()[-1]) for line in result.stdout.splitlines()]


def posted(origin):
    return [int(post.json()["items"][0]["title"].split()[-1]) for post in origin.hits("/hook")]


def test_stdout_prints_the_first_poll_and_then_only_news(origin):
    url = origin.script("/feed", *(Reply(rss(stories(*page))) for page in ((2, 1), (3, 2), (3, 1), (4, 3))))
    assert printed(run("watch", url, "--max-iterations", 2, "-i", 0)) == [1, 2, 3]
    run("cache", "clear")
    assert printed(run("watch", url, "--once")) == []
    assert run("watch", url, "--once", "-f", "rss").stdout.count("<item>") == 1


def test_a_page_with_relative_dates_is_watched(origin):
    def page(newest):
        cards = "".join(
            f'<article><h2><a href="/news/ferry-story-{n}">The ferry timetable changes, part {n}</a></h2>'
            f"<time>{newest - n + 2} hours ago</time><p>What the harbour office said this time.</p></article>"
            for n in range(newest, newest - 6, -1)
        )
        return Reply(f"<html lang=en><title>News</title><main>{cards}</main>")

    url = origin.script("/news", page(6), page(8))
    assert printed(run("watch", url, "--max-iterations", 2, "-i", 0, "--deliver-updates")) == [*range(1, 9)]


def test_lists_are_watched_and_one_failure_stops_no_other(origin, tmp_path):
    first, second = (origin.serve(f"/{n}", rss(stories(n))) for n in (1, 2))
    (tmp_path / "urls.txt").write_text(f"# mine\n{origin.url('/missing')}\n{first}\n")
    (tmp_path / "my.opml").write_text(
        f'<opml><outline xmlUrl="{origin.url("/x")}" htmlUrl="{second}"/></opml>'
    )
    lists = ("--urls-file", tmp_path / "urls.txt", "--from-opml", tmp_path / "my.opml", "--opml-pages")
    result = run("watch", *lists, "--once", exits=1)
    assert sorted(printed(result)) == [1, 2]
    assert "404" in result.stderr
    assert listed("sources") == []


def test_a_webhook_outage_is_pending_then_parked_then_retried(origin):
    url, hook = origin.serve("/feed", rss(stories(1))), origin.serve("/hook", status=503)
    watch = ("watch", url, "--once", "--webhook", f"{hook}?token=hunter2")
    assert "baseline" in run(*watch).stderr
    origin.serve("/feed", rss(stories(3, 2, 1)))
    outputs = [run(*watch, exits=1).output]
    assert posted(origin) == [2, 2, 2]

    origin.serve("/hook", status=422)
    outputs += [run(*watch, exits=1).output, run("outbox", "list").output]
    first, second = listed("outbox")
    assert (first["status"], second["status"]) == ("parked", "parked")
    assert "422" in outputs[-1]
    run("outbox", "drop", exits=2)
    run("outbox", "drop", first["id"])
    run("outbox", "retry", first["id"], exits=1)
    run("outbox", "retry")
    origin.serve("/hook")
    run(*watch)
    assert posted(origin)[3:] == [2, 3, 3]
    assert "hunter2" not in "".join(outputs)


def test_messages_for_one_webhook_go_to_another_only_on_request(origin):
    url, old, new = (
        origin.serve("/feed", rss(stories(1))),
        origin.serve("/old", status=503),
        origin.serve("/hook"),
    )
    run("watch", url, "--once", "--webhook", old, "--backfill", "all", exits=1)
    assert "outbox retry" in run("watch", url, "--once", "--webhook", new, exits=1).stderr
    assert posted(origin) == []
    run("outbox", "retry", "--webhook", new)
    run("watch", url, "--once", "--webhook", new)
    assert posted(origin) == [1]


def test_a_saved_source_from_add_to_remove(origin):
    url = origin.serve("/feed", rss(stories(2, 1)))
    run(
        "sources",
        "add",
        url,
        "--as-is",
        "--name",
        "Harbour",
        "--tag",
        "sea,local",
        "-i",
        "15m",
        "--exclude",
        "number 1",
    )
    run("sources", "add", origin.url("/missing"))
    assert "already saved" in run("sources", "add", url, "--as-is", exits=1).stderr
    assert printed(run("watch", "--once", exits=1)) == [2]
    assert "404 Not Found" in run("sources", "list").stdout
    good, bad = listed("sources")
    assert (good["status"], good["tags"], good["interval"]) == ("ok", ["sea", "local"], 900)
    assert (bad["status"], bad["last_success_at"], bool(good["last_success_at"])) == ("failing", None, True)

    run("sources", "remove", bad["id"])
    run("watch", "--due")
    run("sources", "pause", "harbour")
    run("watch", "--once")
    assert len(origin.hits("/feed")) == 1
    run("sources", "resume", url)
    run("sources", "edit", good["id"], "--clear", "interval", "--clear", "tag", "--max-pages", 2)
    run("watch", "--due")
    assert len(origin.hits("/feed")) == 2
    (edited,) = listed("sources")
    assert (edited["id"], edited["name"], edited["tags"], edited["max_pages"]) == (
        good["id"],
        "Harbour",
        [],
        2,
    )
    assert "interval" not in edited


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--channel", "telegarm"), "Did you mean 'telegram'"),
        (("--include", "/(/"), "not valid"),
        (("--timezone", "Mars/Olympus"), "no time zone"),
        (("-i", "0"), "between a second and a year"),
        (("--content-extractor", "bsaic"), "Did you mean 'basic'"),
        (("--spec", "spec.yaml"), "selecter"),
    ],
)
def test_a_source_that_could_never_work_is_not_saved(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec.yaml").write_text("version: 2\nitems: {selecter: li}")
    assert message in run("sources", "add", "harbour.example", *arguments, exits=1).stderr
    assert "nothing to watch" in run("watch", "--once", exits=1).stderr


def test_an_export_imports_again_without_harm_or_secrets(origin, tmp_path, monkeypatch):
    url = origin.serve("/feed", rss(stories(1)))
    run(
        "sources",
        "add",
        url.replace("//", "//me:hunter2@"),
        "--header",
        "X-Key: hunter2",
        "--tag",
        "sea",
        "-i",
        60,
    )
    for name in ("all.yaml", "all.opml", "all.txt"):
        assert "left out" in run("sources", "export", "-o", tmp_path / name).stderr
        assert "hunter2" not in (tmp_path / name).read_text()
        assert "Added 0" in run("sources", "import", tmp_path / name).stdout
    outputs = [run(*command.split()).output for command in ("watch --once -v", "sources list", "history")]
    assert "hunter2" not in "".join(outputs) + json.dumps(listed("sources"))
    assert origin.hits("/feed")[0].headers["X-Key"] == "hunter2"
    assert origin.hits("/feed")[0].headers["Authorization"]

    monkeypatch.setenv("FEEDWRIGHT_DATABASE_URL", str(tmp_path / "other.db"))
    run("sources", "import", tmp_path / "all.yaml", "--tag", "copied")
    (copy,) = listed("sources")
    assert (copy["url"], copy["tags"], copy["interval"]) == (url, ["sea", "copied"], 60)


def test_history_exports_versions(origin, tmp_path):
    url = origin.script("/feed", Reply(rss(stories(1))), Reply(rss([story(1, title="=SUM(1)")])))
    run("watch", url, "--max-iterations", 2, "-i", 0)
    first, second = map(json.loads, run("history", url).stdout.splitlines())
    assert list(first) == ["feed", "uid", "version", "title", "link", "pubdate", "first_seen", "last_seen"]
    assert (first["feed"], first["uid"], second["version"]) == (url, second["uid"], 2)
    assert first["last_seen"] < second["first_seen"]

    run("history", "-f", "csv", "--since", second["first_seen"], "-o", tmp_path / "history.csv")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "history.csv").read_text()))
    assert row["title"] == "'=SUM(1)"


def test_a_killed_watcher_resumes_at_once_and_repeats_only_the_message_in_flight(origin):
    in_flight = threading.Event()

    def hang_on_second(post):
        if len(origin.hits("/hook")) == 2:
            in_flight.set()
            return Reply(delay=60)
        return Reply()

    url, hook = origin.serve("/feed", rss(stories(3, 2, 1))), origin.handle("/hook", hang_on_second)
    watch = ["watch", url, "--webhook", hook, "--backfill", "all"]
    with subprocess.Popen(COMMAND + watch) as process:
        in_flight.wait(60)
        process.kill()
    run(*watch, "--once")
    keys = [post.headers["Idempotency-Key"] for post in origin.hits("/hook")]
    assert posted(origin) == [1, 2, 2, 3]
    assert keys[1] == keys[2]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_watcher_cleanly(origin, stop):
    run("sources", "add", origin.serve("/feed", rss(stories(1))))
    run("sources", "add", origin.serve("/slow", delay=60), "--as-is")
    with subprocess.Popen([*COMMAND, "watch"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        first_line = process.stdout.readline()
        process.send_signal(stop)
        assert process.communicate(timeout=20) == (b"", b"")
    assert (process.returncode, b"number 1" in first_line) == (0, True)


def test_a_closed_pipe_ends_the_watch_and_loses_nothing(origin):
    url = origin.serve("/feed", rss(stories(2, 1)))
    with subprocess.Popen(
        [*COMMAND, "watch", url], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode in (1, 141)
    assert printed(run("watch", url, "--once")) == [1, 2]

import csv
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import feedparser
import pytest
from click.testing import CliRunner

import feedwright
from feedwright.cli import main
from feedwright.formats import render_feed
from feedwright.run.batch_names import SourceName
from tests.support.articles import PARAGRAPHS, story_page
from tests.support.chromium import require_chromium
from tests.support.news import TITLES, news_page, titles
from tests.support.origin import Reply

HEADER = (
    "source,status,output_path,elapsed_ms,transport,cache_state,strategy,item_count,confidence,warnings,"
    "error_type,error"
)
COLUMNS = HEADER.split(",")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def batch(*arguments, lines=None):
    if lines is not None:
        Path("urls.txt").write_text("\n".join(lines))
        arguments += ("--urls-file", "urls.txt")
    return CliRunner().invoke(main, ["batch", *arguments], catch_exceptions=False)


def hashed(url):
    return hashlib.sha1(url.encode()).hexdigest()[:16]


def manifest():
    return json.loads(Path("m.json").read_bytes())


def test_each_source_gets_a_file_and_a_row_in_the_order_of_the_list(origin):
    origin.serve("/", news_page(), delay=0.2)
    slow, empty, gone = origin.url(""), origin.serve("/empty", "<html><p>Nothing yet"), origin.url("/gone")
    lines = ["# Mine", slow, empty, gone, empty, "not an address"]

    result = batch("-d", "out", "--manifest", "m.json", "--async", lines=lines)

    assert (result.exit_code, result.stdout) == (
        2,
        "Wrote 2 feed file(s) to out (1 with warnings, 2 failed)\n",
    )
    assert "404" in result.stderr
    rows = manifest()
    assert [(row["source"], row["status"], row["error_type"]) for row in rows] == [
        (slow, "success", None),
        (empty, "partial", None),
        (gone, "failure", "StatusError"),
        ("not an address", "failure", "InputError"),
    ]
    good = rows[0]
    assert list(good) == COLUMNS
    assert good["output_path"] == str(Path("out", f"{hashed(slow)}.json").absolute())
    assert (good["item_count"], good["cache_state"], good["transport"]) == (5, "miss", "async")
    assert good["elapsed_ms"] >= 200
    assert titles(json.loads(Path(good["output_path"]).read_bytes())) == TITLES
    assert "line 6" in rows[3]["error"]
    assert len(list(Path("out").iterdir())) == 2


def test_a_csv_manifest_holds_no_password_or_formula(origin):
    url = origin.serve("/", news_page())
    lines = [url.replace("//", "//ann:hunter22@"), "=HYPERLINK(1)"]

    result = batch(
        "--manifest", "m.csv", "--failure-policy", "partial-success", "-f", "markdown", lines=lines
    )

    assert result.exit_code == 0
    good, bad = csv.DictReader(Path("m.csv").read_text().splitlines())
    assert list(good) == COLUMNS
    assert (good["source"], json.loads(good["warnings"]), good["error"]) == (url, [], "")
    assert good["output_path"].endswith(f"{hashed(lines[0])}.md")
    assert bad["source"] == "'=HYPERLINK(1)"


def test_opml_pages_with_readable_names_and_the_cache(origin):
    url = origin.serve("/town/news", news_page())
    Path("s.opml").write_text(f'<opml><outline xmlUrl="{origin.url("/feed")}" htmlUrl="{url}"/></opml>')
    arguments = [
        "--from-opml",
        "s.opml",
        "--opml-pages",
        "--names",
        "readable",
        "-f",
        "rss",
        "--manifest",
        "m.json",
    ]
    for extra, state in (([], "miss"), ([], "hit"), (["--no-cache"], "off")):
        assert batch(*arguments, *extra).exit_code == 0
        assert manifest()[0]["cache_state"] == state
    feed = feedparser.parse(Path(f"127.0.0.1-town-news-{hashed(url)[:8]}.rss").read_bytes())
    assert [entry.title for entry in feed.entries] == TITLES


def test_full_text_of_a_rendered_listing(origin, monkeypatch):
    require_chromium()
    monkeypatch.setenv("FEEDWRIGHT_CHROMIUM_SANDBOX", "false")
    origin.serve(
        "/app.js", f"document.body.innerHTML = {json.dumps(news_page())}", content_type="text/javascript"
    )
    origin.serve("/news/harbour-bridge", story_page(title=TITLES[0]))
    url = origin.serve("/", "<body><script src=/app.js></script>")

    assert batch(url, "--full-text", "--render").exit_code == 0

    feed = json.loads(Path(f"{hashed(url)}.json").read_bytes())
    assert titles(feed) == TITLES
    assert PARAGRAPHS[0] in feed["items"][0]["content"]


def test_when_all_fail_the_old_files_stay(origin):
    url = origin.url("/gone")
    old = Path(f"{hashed(url)}.json")
    old.write_text("yesterday's")
    assert batch(url, "--failure-policy", "partial-success").exit_code == 3
    assert old.read_text() == "yesterday's"


def test_wrong_input_is_found_before_anything_is_fetched(origin):
    Path("file").touch()
    assert batch().exit_code == batch(lines=["# None yet"]).exit_code == 2
    for arguments, cause in {
        ("--urls-file", "missing.txt"): "Cannot read",
        (origin.url(), "-d", "file/out"): "Cannot write to the folder",
        (origin.url(), "--manifest", "file/m.json"): "Cannot write file/m.json",
    }.items():
        result = batch(*arguments)
        assert (result.exit_code, cause in result.stderr) == (1, True)
    assert not origin.requests


@pytest.mark.skipif(os.name != "posix", reason="It needs a pseudo-terminal.")
def test_files_appear_as_they_finish_and_survive_ctrl_c_on_a_terminal(origin):
    quick, stuck = origin.serve("/", news_page()), origin.script("/stuck", Reply(delay=120))
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "feedwright", "batch", stuck, quick, "--manifest", "m.json"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        shown, deadline = b"", time.monotonic() + 60
        while b"1/2" not in shown and time.monotonic() < deadline:
            shown += os.read(screen, 4096)
        is_written = Path(f"{hashed(quick)}.json").exists()
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert b"1/2" in shown
    assert is_written
    assert process.returncode == 1
    assert [row["source"] for row in manifest()] == [quick]


def test_neither_the_manifest_nor_a_files_name_holds_a_secret_from_an_address(origin):
    token = "d41f0b3c54f9c2b7e8a6"
    urls = [origin.serve(f"/members/{token}/news", news_page()), origin.url(f"/gone/{token}?u={token}")]

    batch(*urls, f"no host/{token}", "-d", "out", "--names", "readable", "--manifest", "m.json")

    assert manifest()[0]["source"] == f"{urls[0].replace(token, '***')}#{hashed(urls[0])}"
    assert token not in Path("m.json").read_text() + published()


def published():
    return " ".join(f"{path.name} {path.read_text()}" for path in Path("out").iterdir())


def paid_feed(origin, link="/"):
    entry = "<item><title>Tide tables change</title><guid isPermaLink='false'>1</guid></item>"
    return f"<rss version='2.0'><channel><title>Tides</title><link>{origin.url(link)}</link>{entry}</channel></rss>"


@pytest.mark.parametrize("fmt", ["json", "atom"])
def test_a_secret_of_ordinary_words_is_nowhere_in_the_folder_whatever_its_address_answers(origin, fmt):
    stories = [
        {"title": title, "url": f"/news/{n}", "date": f"2024-05-0{n + 1}"} for n, title in enumerate(TITLES)
    ]
    origin.serve("/town/news", news_page())
    for path, target in (("/moved", "/town/news"), ("/lost", "/members/velvet-otter/ended")):
        origin.script(f"{path}/velvet-otter", Reply(status=302, headers={"Location": target}))
    lines = [
        origin.serve("/feed/velvet-otter.xml", paid_feed(origin)),
        origin.serve("/feed/velvet-heron.xml", paid_feed(origin, "/feed/velvet-heron.xml")),
        origin.serve("/rss?member=velvet", paid_feed(origin)),
        origin.serve("/api/velvet-otter", json.dumps(stories), content_type="application/json"),
        origin.serve("/ended/velvet-otter", "<html><p>Your subscription has ended."),
        origin.url("/moved/velvet-otter"),
        origin.url("/lost/velvet-otter"),
        origin.url("/gone/velvet otter"),
        "htps://127.0.0.1/ann's/velvet-otter",
    ]

    result = batch("-d", "out", "-f", fmt, "--names", "readable", "--manifest", "out/m.json", lines=lines)

    rows = json.loads(Path("out/m.json").read_bytes())
    assert [row["item_count"] for row in rows] == [1, 1, 1, 5, 0, 5, 0, 0, 0]
    assert not re.search("velvet|otter", published())
    assert [row["source"] for row in rows[:7]] == [origin.url(f"/***#{hashed(url)}") for url in lines[:7]]
    assert f"Skipped {lines[6]}:" in result.stderr


def test_a_feed_whose_address_says_no_more_than_its_link_keeps_it(origin):
    url = origin.serve("/town/harbour/rss.xml", paid_feed(origin, "/town/harbour/"))
    batch(url, "--names", "readable", "--manifest", "m.json")
    assert manifest()[0]["source"] == url
    assert Path(f"127.0.0.1-town-harbour-rss.xml-{hashed(url)[:8]}.json").exists()


@pytest.mark.parametrize("path", ["api/v2/stories.json", "feeds/posts/default?alt=rss", "podcast/rss"])
def test_an_address_of_usual_words_is_no_secret(path):
    source = f"https://port.example/{path}"
    assert SourceName(source, is_page=False).shown == source


def test_a_long_subdomain_is_shown_only_if_the_feeds_link_has_it():
    source = "https://velvet-otter-lamp.feeds.example/rss"
    assert SourceName(source).shown == f"https://***.feeds.example/***#{hashed(source)}"
    assert "otter" not in SourceName(source).message("The host velvet-otter-lamp.feeds.example is unknown.")
    assert SourceName(source, "https://velvet-otter-lamp.feeds.example/").shown == source


def test_an_earlier_file_with_a_secret_in_its_name_is_renamed_and_keeps_its_times(origin):
    url = origin.serve("/feed/velvet-otter", paid_feed(origin))
    earlier = Path(f"out/127.0.0.1-feed-velvet-otter-{hashed(url)[:8]}.atom")
    earlier.parent.mkdir()
    feed = feedwright.extract(paid_feed(origin), url)
    feed["items"][0]["revised"] = datetime(2020, 5, 1, tzinfo=UTC)
    earlier.write_text(render_feed(feed, "atom"))

    result = batch(url, "-d", "out", "-f", "atom", "--names", "readable")

    path = Path(f"out/127.0.0.1-{hashed(url)[:8]}.atom")
    assert list(Path("out").iterdir()) == [path]
    assert feedparser.parse(path.read_bytes()).entries[0].updated.startswith("2020")
    assert f"to {path.name}" in result.stderr


@pytest.mark.parametrize(
    "links", [["https://port.example/town/quay", ""], ["", "https://port.example/town/quay"]]
)
def test_a_pages_file_keeps_its_name_over_a_day_without_stories(links):
    for link in links:
        path = SourceName("https://port.example/town/quay", link).readable_file(Path)
        path.touch()
    assert [one.name for one in Path().glob("port.example*")] == [path.name]
    assert ("town-quay" in path.name) == bool(links[0])

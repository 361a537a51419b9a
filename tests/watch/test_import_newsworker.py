"""The file was written by newsworker 1.4.0, which last saw notices 6 to 3 and had failed to deliver 6."""

import json
import shutil

import pytest
from click.testing import CliRunner

from feedwright.cli import main
from tests.support.postgres import new_database
from tests.watch.newsworker.record import FEED, HOOK, LISTING, SEEN, feed, listing


@pytest.fixture(autouse=True)
def _through_proxy(home, origin, monkeypatch):
    monkeypatch.setenv("FEEDWRIGHT_PROXY", origin.url(""))
    monkeypatch.setenv("FEEDWRIGHT_TRUSTED_PROXY", "true")


def run(*arguments, exits=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result


def records(*arguments):
    return [json.loads(line) for line in run(*arguments).stdout.splitlines()]


def numbers(items):
    return [int(item["title"].split()[-1]) for item in items]


@pytest.mark.parametrize("backend", ["sqlite", "postgresql"])
def test_only_what_newsworker_never_delivered_is_sent(origin, backend, monkeypatch):
    monkeypatch.setenv("FEEDWRIGHT_DATABASE_URL", new_database() if backend == "postgresql" else "")
    assert "Sources: 2. Items added: 9." in run("db", "import-newsworker", SEEN).stdout
    origin.serve(HOOK)
    origin.serve(LISTING, listing(7, 5, 4, 3, 1))
    origin.serve(FEED, feed(24, 23, 21, 20))
    run("watch", LISTING, FEED, "--once", "--deliver-updates", "--webhook", HOOK)
    sent = {
        number: item
        for post in origin.hits(HOOK)
        for item in post.json()["items"]
        for number in numbers([item])
    }
    # 6 has left the page, 1 and 21 are back, 3 has another title, and 20 is old although nobody had seen it.
    assert (sorted(sent), len(origin.hits(HOOK))) == ([6, 7, 24], 3)
    assert sent[6]["unique_id"] == "043a48eccf9dc28845a5bbf4a069282d"


def test_standard_output_does_not_print_the_page_again_and_saving_keeps_the_history(origin):
    run("db", "import-newsworker", SEEN)
    origin.serve(FEED, feed(23, 22))
    run("sources", "add", FEED, "--as-is")
    assert records("watch", "--once") == []
    origin.serve(FEED, feed(24, 23, 22))
    assert numbers(records("watch", "--once")) == [24]


def test_the_history_keeps_ids_versions_and_times_and_importing_again_changes_nothing(home):
    folder = home / ".newsworker/cache"
    folder.mkdir(parents=True)
    copy = shutil.copy(SEEN, folder)
    run("db", "import-newsworker")
    history = records("history", LISTING)
    assert numbers(history) == [1, 2, 3, 4, 5, 6]
    assert (history[2]["uid"], history[2]["version"]) == ("1a67e3ad1d98a76af725f999a82c314b", 2)
    assert (
        history[0]["last_seen"]
        == history[0]["first_seen"]
        < history[1]["last_seen"]
        < history[2]["last_seen"]
    )
    assert "Items added: 0." in run("db", "import-newsworker", copy).stdout
    assert records("history", LISTING) == history
    assert [file.read_bytes() for file in folder.iterdir()] == [SEEN.read_bytes()]


def test_a_source_that_is_watched_already_only_learns_the_older_stories(origin):
    origin.serve(LISTING, listing(6, 5, 4, 3))
    assert numbers(records("watch", LISTING, "--once")) == [3, 4, 5, 6]
    assert "Items added: 5." in run("db", "import-newsworker", SEEN).stdout
    origin.serve(LISTING, listing(7, 6, 5, 2))
    assert numbers(records("watch", LISTING, "--once")) == [7]


@pytest.mark.parametrize(
    "content", [None, b"", b"url\nharbour.example\n" * 50, SEEN.read_bytes()[:9000]], ids=range(4)
)
def test_another_file_is_refused_with_its_name(tmp_path, content):
    file = tmp_path / "what? #1.sqlite3"
    if content is not None:
        file.write_bytes(content)
    assert file.name in run("db", "import-newsworker", file, exits=1).stderr

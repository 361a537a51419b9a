import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from feedwright.cli import main
from feedwright.model.article import Record, Scope
from feedwright.query.syntax import parse_query
from feedwright.settings import Settings
from feedwright.store import Store, sources
from feedwright.store.archive import finding, records
from feedwright.store.copying import all_tables
from tests.support.origin import Reply
from tests.support.postgres import new_database
from tests.support.stories import rss, stories

NOW = datetime(2026, 3, 2, tzinfo=UTC)


def run(*arguments, exits=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result


def record(number, text):
    names = {"title": f"Story {number}", "link": f"https://harbour.example/{number}", "source": "Harbour"}
    times = {"published_at": NOW, "crawled_at": NOW, "created_at": NOW}
    return Record(
        **names, **times, summary=None, full_content=text, content_html=None, word_count=3, source_id=2
    )


def contents(database_url):
    """Every row, less the archive's places in the search index."""
    with Store(Settings(database_url=database_url)) as store, store.reading() as connection:
        return {
            table.name: connection.execute(
                select(*(column for column in table.c if column.name != "entry")).order_by(*table.primary_key)
            ).all()
            for table in all_tables()
        }


@pytest.fixture
def watch(origin, monkeypatch):
    """A SQLite store in use: story 1 was the baseline, 2 is sent, 3 waits, and the latest source is removed."""
    monkeypatch.setenv("FEEDWRIGHT_DELIVERY_RETRIES", "1")
    url = origin.script("/feed", *(Reply(rss(stories(*range(last, 0, -1)))) for last in (1, 2, 3, 4)))
    hook = origin.script("/hook", Reply(), Reply(status=503), Reply())
    run("sources", "add", url, "--tag", "local", "--name", "Hafen ⚓", "--as-is")
    run("sources", "add", origin.url("/gone"), "--as-is")
    run("sources", "remove", origin.url("/gone"))

    def watch(exits=0):
        run("watch", "--once", "--webhook", hook, exits=exits)

    for exits in (0, 0, 1):
        watch(exits)
    with Store(Settings()) as store, store.writing() as connection:
        records.save(connection, record(1, "The old wording"))
        records.save(connection, record(2, "東京の港 reopens"))
        records.save(connection, record(1, "The night ferry sails"), correcting=True)
    return watch


def test_the_copy_is_whole_and_sends_nothing_again(watch, origin, monkeypatch):
    target, before = new_database(), contents("")
    run("db", "copy", target)
    assert contents(target) == before == contents("")
    assert all(before[name] for name in ("sources", "source_tags", "items", "outbox", "articles"))

    monkeypatch.setenv("FEEDWRIGHT_DATABASE_URL", target)
    watch()
    posts = origin.hits("/hook")
    assert [post.json()["items"][0]["title"][-1] for post in posts] == ["2", "3", "3", "4"]
    assert posts[1].headers["Idempotency-Key"] == posts[2].headers["Idempotency-Key"]
    assert json.loads(run("status", "-f", "json").stdout)["due_messages"] == 0

    with Store(Settings(database_url=target)) as store, store.writing() as connection:
        assert sources.ensure_source(connection, "https://new.example/", NOW).id == 3
        records.save(connection, record(3, "A second ferry"))
        queries = "ferry", '"night ferry"', "東京", "wording"
        found = [finding.ids_in(connection, Scope(query=parse_query(query))) for query in queries]
        titles = [sorted(one.title for one in records.by_ids(connection, list(ids))) for ids in found]
    assert titles == [["Story 1", "Story 3"], ["Story 1"], ["Story 2"], []]
    assert "is not empty" in run("db", "copy", exits=1).stderr


def test_a_copy_that_would_not_be_whole_leaves_the_target_empty(watch, home):
    target, file = new_database(), home / ".feedwright/feedwright.db"
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.execute("CREATE TABLE notes (text)")
        assert "Another process is using" in run("db", "copy", target, exits=1).stderr
    assert "The table notes" in run("db", "copy", target, exits=1).stderr
    assert not any(contents(target).values())


def test_a_wrong_source_or_target_is_named(tmp_path):
    assert "no PostgreSQL database" in run("db", "copy", exits=1).stderr
    assert "no PostgreSQL database" in run("db", "copy", tmp_path / "other.db", exits=1).stderr
    missing = tmp_path / "missing.db"
    assert str(missing) in run("db", "copy", new_database(), "--from", missing, exits=1).stderr
    assert not list(tmp_path.iterdir())

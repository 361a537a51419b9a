"""The archive's commands, on the same selection of stories."""

import asyncio
import csv
import io
import json
from datetime import UTC, datetime, timedelta

import pytest
from alembic import command
from alembic.config import Config
from click.testing import CliRunner
from sqlalchemy import create_engine, text

from feedwright.cli import main
from feedwright.settings import Settings
from feedwright.store import Store, schema
from feedwright.store.archive import records
from feedwright.watch.history import delete_old
from tests.support.newsroom import crawl, exported, page_of, run
from tests.support.postgres import new_database
from tests.support.stories import rss


@pytest.fixture
def archive(site, _each_database):
    """Stories 1 and 2 are the Post's, 3 the Star's, and 4 is from a source without a tag."""
    days = {1: (1, 23), 2: (2, 9), 3: (4, 9), 4: (4, 10)}
    for name, numbers, tags in (("Post", [1, 2], "Local,sea"), ("Star", [3], "sea"), ("=Sun", [4], "")):
        drafts = [site.draft(n, pubdate=datetime(2026, 3, *days[n], tzinfo=UTC)) for n in numbers]
        for number in numbers:
            site.origin.serve(f"/story/{number}", page_of(number))
        url = site.origin.serve(f"/feed/{numbers[0]}", rss(drafts))
        run("sources", "add", "--as-is", url, "--name", name, "--tag", tags)
    assert crawl()["archived"] == 4


def counted(*arguments):
    return [
        tuple(row.values()) for row in json.loads(run("archive", "stats", *arguments, "-f", "json").stdout)
    ]


def test_every_command_takes_a_query_tags_and_sources(archive, monkeypatch):
    assert list(exported("report1 OR report3 OR report4", "--tag", "SEA")) == [1, 3]
    assert list(exported("--source", "Star", "--source", "Post", "--tag", "local")) == [1, 2]
    assert list(exported("whole town", "report1 OR report2")) == [1, 2]
    assert exported()[1]["tags"] == ["Local", "sea"]
    assert "report1" in exported()[1]["keywords"]
    (row,) = csv.DictReader(io.StringIO(run("archive", "export", "report2", "-f", "csv").stdout))
    assert row["tags"] == "Local, sea" and row["group"].isdecimal()
    assert "1 to 2 of 3 stories" in run("archive", "search", "towns", "--tag", "sea", "-n", "2").stderr
    assert "no source has the tag" in run("archive", "search", "--tag", "see", exits=1).stderr.lower()
    assert "character 6" in run("archive", "stats", "quay (town", exits=1).stderr

    assert counted("quay", "--by", "source") == [("Post", 2), ("=Sun", 1), ("Star", 1)]
    assert counted("quay -report2", "--by", "tag") == [("sea", 2), (None, 1), ("Local", 1)]
    assert counted() == [("2026-03-01", 1), ("2026-03-02", 1), ("2026-03-04", 2)]
    assert "'=Sun,1" in run("archive", "stats", "--by", "source", "-f", "csv").stdout
    assert "(no tag)" in run("archive", "stats", "--by", "tag").stdout
    monkeypatch.setenv("FEEDWRIGHT_DEFAULT_TIMEZONE", "Asia/Tokyo")
    days = counted("--since", "2026-03-02", "--until", "2026-03-04")
    assert days == [("2026-03-02", 2), ("2026-03-03", 0), ("2026-03-04", 2)]


def test_deleted_stories_are_not_fetched_or_archived_again(archive, site):
    for unclear in ([], [" "], ["--source", ""], ["quay", "--all"]):
        run("archive", "delete", *unclear, "--yes", exits=2)
    refused = CliRunner().invoke(main, ["archive", "delete", "--all"], input="n\n")
    assert (refused.exit_code, len(exported())) == (1, 4)
    assert "Deleted 2 stories" in run("archive", "delete", "quay -report2", "--tag", "sea", "--yes").stderr

    assert crawl("--retry-failed")["archived"] == 0
    run("watch", "--once", "--full-text")
    assert site.fetched() == [1, 2, 3, 4]
    assert list(exported("quay")) == [2, 4]


def test_retention_counts_from_the_day_of_archiving(archive, site):
    now, settings = datetime.now(UTC), Settings.resolve().replace(archive_retention_days=30)
    with Store(settings) as store:
        for days, left in ((29, 4), (31, 0)):
            asyncio.run(delete_old(store, settings, now + timedelta(days)))
            assert len(exported()) == left
        with store.reading() as connection:
            assert records.deleted_among(connection, [site.origin.url("/story/1"), "other"])
    assert crawl()["archived"] == 0


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_an_archive_of_the_first_release_is_indexed_anew(database, tmp_path, monkeypatch, site):
    url = new_database() if database == "postgresql" else f"sqlite:///{tmp_path / 'old.db'}"
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(schema._MIGRATIONS))
        command.upgrade(config, "0004")
        if database == "postgresql":
            connection.execute(text("SELECT setval('article_terms_entry_seq', 1202)"))
        connection.execute(
            text(
                "INSERT INTO articles (entry, source_id, dated_at, created_at, attempts, word_count, link, host,"
                " source, title, language, full_content) VALUES (2 * :n, 9, '2026-01-01 00:00:00', "
                "'2026-01-01 00:00:00', 1, 4, :link, 'h', 'Old', :title, 'de', 'Häuser am Hafen, Häuser.')"
            ),
            [{"n": n, "link": f"https://old.example/{n}", "title": f"Alt {n}"} for n in range(1, 602)],
        )
    engine.dispose()
    monkeypatch.setenv("FEEDWRIGHT_DATABASE_URL", url)
    assert counted("haus", "--by", "source") == [("Old", 601)]
    assert "Häuser" in exported('"alt 601"')[601]["keywords"]
    run("archive", "delete", "title:601", "--yes")
    crawl("--source", site.publish(1))
    assert counted("haus OR quay", "--by", "tag") == [(None, 601)]


@pytest.mark.parametrize("command", ["extract", "watch", "source"])
def test_a_feeds_query_reads_the_full_text_and_spares_what_the_title_rules_out(site, command):
    url, query = site.publish(1, 2, 3), ("--query", "(report1 OR report3) -title:3", "--full-text")
    if command == "source":
        run("sources", "add", "--as-is", url, *query)
        shown = run("watch", "--once", "--backfill", "9").stdout
    else:
        shown = run(
            command, url, *query, *(["--once", "--backfill", "9"] if command == "watch" else [])
        ).stdout
    assert [n for n in (1, 2, 3) if f"number {n}" in shown] == [1]
    assert site.fetched() == [1, 2]


def test_a_feeds_query_is_stemmed_in_the_feeds_language(site):
    items = "".join(
        f"<item><title>{t}</title><link>https://a.example/{t}</link></item>" for t in ("Häuser", "Hafen")
    )
    url = site.origin.serve(
        "/de", f"<rss><channel><title>A</title><language>de</language>{items}</channel></rss>"
    )
    assert [item["title"] for item in json.loads(run("extract", url, "--query", "haus").stdout)["items"]] == [
        "Häuser"
    ]
    shown = run("watch", url, "--query", "haus", "--once", "--backfill", "9").stdout
    assert ("Häuser" in shown, "Hafen" in shown) == (True, False)

"""Keep what this release writes, for every later one to open: python -m tests.compat.release

Run it once for each release, and never change an earlier release's folder.
"""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from feedwright import __version__
from feedwright.cli import main
from tests.support.gazette import HEADLINES, NEWS, front_page, serve_gazette
from tests.support.origin import Origin
from tests.support.postgres import find_programs, new_database
from tests.support.stories import rss, stories, story

RELEASES = Path(__file__).with_name("releases")
SITE = "http://gazette.example"
FILES = ("config.yaml", "spec.yaml", "news.html", "notices.xml")
SETTINGS = """\
default_timezone: Europe/Paris
content_ttl: 0
crawl_delay: 0
extra_headers: {Accept-Language: en}
trusted_proxy: true
deliver_updates: true
delivery_retries: 1
# The store is opened years later, and nothing in it may have expired by then.
delivery_retry_days: 36500
delivered_retention_days: 0
history_retention_days: 0
"""
SAVED_PAGE = f"--file news.html --base-url {SITE}/news"
QUESTIONS = (
    "sources list -f json",
    "history",
    "outbox list -f json",
    "archive export",
    "topics list -f json",
    "archive search ferry -f json",
)
READINGS = (
    f"extract {SAVED_PAGE}",
    f"extract {SAVED_PAGE} --spec spec.yaml",
    f"extract --file notices.xml --base-url {SITE}/notices.xml",
)


def run(line, origin, exits=0):
    """Runs a command with this folder as its home. `origin` is its proxy, so that addresses hold no port."""
    variables = {
        name: None for name in os.environ if name.startswith(("FEEDWRIGHT_", "NEWSWORKER_", "MONGODB_"))
    }
    variables |= {
        "FEEDWRIGHT_HOME": ".",
        "FEEDWRIGHT_PROXY": origin.url(),
        "FEEDWRIGHT_WEBHOOK_URL": origin.url("/hook"),
    }
    result = CliRunner().invoke(main, line, env=variables, catch_exceptions=False)
    assert result.exit_code == exits, result.output
    return result.stdout


def answer(question, origin):
    text = run(question, origin)
    rows = json.loads(text) if "-f json" in question else map(json.loads, text.splitlines())
    # A later release may rank better.
    return [{key: value for key, value in row.items() if key != "score"} for row in rows]


def item_ids(reading, origin):
    return {item["link"]: item["unique_id"] for item in json.loads(run(reading, origin))["items"]}


def fill_store(origin):
    """Leaves stories with several versions and texts, a learned spec, and sent, parked and waiting messages."""
    serve_gazette(origin)
    Path("config.yaml").write_text(SETTINGS)
    run(f"analyze {SITE}/news -o spec.yaml", origin)
    run(f"sources add {SITE}/news --as-is --name Gazette --tag town --tag harbour --channel webhook", origin)
    run(f"sources add {SITE}/notices.xml --as-is -i 2h --exclude title:draft --channel webhook", origin)
    run(f"sources add {SITE}/news?paused --as-is --spec spec.yaml --header 'X-Edition: late'", origin)
    run(f"sources pause {SITE}/news?paused", origin)
    origin.serve("/hook")
    run("watch --once --backfill 1", origin)
    run("crawl 2 --source Gazette", origin)
    run("topics add Ferries ferry --tag town", origin)

    notices = rss(
        [story(4, native_id="tag:gazette.example,2026:4", title="Причал закрыт"), *stories(1, 2, 3)]
    )
    Path("notices.xml").write_text(notices, "utf-8")
    origin.serve("/notices.xml", notices)
    origin.serve("/hook", status=400)
    run("watch --once", origin, exits=1)

    page = front_page([(HEADLINES[0], "Only cyclists may cross it before the weekend."), *NEWS[1:]])
    Path("news.html").write_text(page, "utf-8")
    origin.serve("/news", page)
    origin.serve("/hook", status=503)
    run("watch --once", origin, exits=1)


def dump_postgresql(url):
    """The database as plain statements, without comments or psql's own commands."""
    command = [find_programs() / "pg_dump", "--no-owner", "--inserts", url]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines(keepends=True)
    return gzip.compress(b"".join(line for line in lines if not line.startswith((b"--", b"\\"))))


def record(folder):
    with TemporaryDirectory() as home, chdir(home), Origin() as origin:
        fill_store(origin)
        expected = {
            "answers": {question: answer(question, origin) for question in QUESTIONS},
            "ids": {reading: item_ids(reading, origin) for reading in READINGS},
        }
        with closing(sqlite3.connect("feedwright.db")) as database:
            database.execute("VACUUM INTO 'whole.db'")
        folder.mkdir(parents=True)
        (folder / "feedwright.db.gz").write_bytes(gzip.compress(Path("whole.db").read_bytes()))
        (folder / "expected.json").write_text(
            json.dumps(expected, indent=1, ensure_ascii=False) + "\n", "utf-8"
        )
        run(f"db copy {(url := new_database())}", origin)
        (folder / "postgresql.sql.gz").write_bytes(dump_postgresql(url))
        for name in FILES:
            shutil.copy(name, folder)


if __name__ == "__main__":
    record(RELEASES / __version__)
